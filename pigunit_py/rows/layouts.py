"""How each storer's text is cut into records, and a record into typed cells."""

import re
from pathlib import PurePosixPath

from pigkit.schema import Field
from pigunit_py.model import Row, Schema, Store
from pigunit_py.rows.names import positions, without_counts
from pigunit_py.rows.scalars import READERS, Misfit, from_bytes
from pigunit_py.rows.tables import cells_reader, split_lines
from pigunit_py.rows.text import read_commas, to_text, unquoted
from pigunit_py.rows.values import read_json, row_converter

PIG_STORAGE = "org.apache.pig.builtin.PigStorage"


class Delimited:
    """PigStorage's text. With no schema, it is any text, compared letter for letter."""

    def __init__(self, schema: Schema = (), delimiter: str = "\t") -> None:
        self.schema = schema
        self.delimiter = delimiter
        self._read = cells_reader(schema)
        self._nests_commas = delimiter == "," and any(field.type not in READERS for field in schema)

    def records(self, text: str) -> list[str]:
        return split_lines(text)

    def is_header(self, record: str) -> bool:
        return False

    def is_fragment(self, record: str) -> bool:
        """Whether this is only a piece of a row that has a line break in it."""
        return record.count(self.delimiter) + 1 < len(self.schema)

    def row(self, record: str) -> Row:
        """Raises Misfit."""
        if self._nests_commas:
            return read_commas(record, self.schema)
        return self._read(self._all_cells(record.split(self.delimiter)))

    def _all_cells(self, cells: list[str]) -> list[str]:
        if self.schema and len(cells) != len(self.schema):
            raise Misfit(
                f"expected {len(self.schema)} cells parted by {self.delimiter!r}, found {len(cells)}"
            )
        return cells


class _Csv(Delimited):
    """Unlike Python's `csv`, this tells a null from a quoted empty string."""

    _RECORD = re.compile(r'((?:"[^"]*"|[^\n])*+)\n')

    def __init__(self, schema: Schema, delimiter: str) -> None:
        # Storers differ in how they write nested values, so those stay text.
        flat = tuple(each if each.type in READERS else Field(each.name, "chararray") for each in schema)
        super().__init__(flat, delimiter)
        mark = re.escape(delimiter)
        self._cell = re.compile(f'("(?:[^"]|"")*+"|[^{mark}]*){mark}')

    def records(self, text: str) -> list[str]:
        return self._RECORD.findall(text.removesuffix("\n") + "\n") if text else []

    def is_header(self, record: str) -> bool:
        try:
            return positions(self.schema, map(unquoted, self._cells(record))) == list(range(len(self.schema)))
        except Misfit:
            return False

    def is_fragment(self, record: str) -> bool:
        return False

    def row(self, record: str) -> Row:
        cells = self._all_cells(self._cells(record))
        row = self._read(list(map(unquoted, cells)))
        return tuple(self._empty(index) if cell == '""' else row[index] for index, cell in enumerate(cells))

    def _empty(self, index: int) -> object:
        return READERS[self.schema[index].type if self.schema else "bytearray"]("")

    def _cells(self, record: str) -> list[str]:
        return self._cell.findall(record + self.delimiter)


class _Json(Delimited):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self._convert = row_converter(schema)
        self._keys: set[str] | None = None

    def is_fragment(self, record: str) -> bool:
        return False

    def row(self, record: str) -> Row:
        """The first record read, which is a stored one, shows how the storer spells the keys."""
        entries = read_json(record)
        if not isinstance(entries, dict):
            raise Misfit("expected a JSON object")
        keys = set(map(without_counts, entries))
        self._keys = self._keys or keys
        if keys != self._keys:
            raise Misfit(f"expected the keys {', '.join(sorted(self._keys))}")
        return self._convert(entries)


def choose(store: Store, text: str) -> Delimited:
    """The layout of what `store` wrote."""
    schema, arguments = store.schema or (), store.storer_arguments
    if store.storer == PIG_STORAGE:
        return Delimited(schema, _delimiter(arguments[0]) if arguments else "\t")
    name = store.storer.rpartition(".")[2]
    if store.storer == "org.pigkit.Storer" and arguments:
        name = PurePosixPath(arguments[0]).name
    # A delimiter is an argument of its own, or an option's value.
    values = (re.sub(r"^\w+=", "", argument) for argument in arguments)
    delimiters = [_delimiter(each) for each in values if re.fullmatch(r"\W|\\t|\\u\d+|\\x[\da-fA-F]+", each)]
    if name in ("CSVExcelStorage", "csv_file.py", "spreadsheet.py"):
        return _Csv(schema, [*delimiters, ","][0])
    if name in ("JsonStorage", "jsonl.py") and schema:
        return _Json(schema)
    candidates = (Delimited(schema, delimiter) for delimiter in [*delimiters, "\t"])
    return next((layout for layout in candidates if _is_pigs_own(layout, text)), Delimited())


def _is_pigs_own(layout: Delimited, text: str) -> bool:
    """Whether PigStorage would have written just this, as MultiStorage and others of its kin do."""
    try:
        return all(
            layout.delimiter.join(map(to_text, layout.row(line))) == line for line in split_lines(text)
        )
    except Misfit:
        return False


def _delimiter(argument: str) -> str:
    """As Pig's StorageUtil.parseFieldDel reads it, in which the digits after \\u are decimal."""
    if len(argument) > 2 and argument[0] == argument[-1] == "'":
        argument = argument[1:-1]
    if len(argument) == 1:
        return from_bytes(bytes([ord(argument) & 0xFF]))
    if argument.startswith(("\\x", "\\u")):
        return from_bytes(bytes([int(argument[2:], 16 if argument[1] == "x" else 10) & 0xFF]))
    return "\t"
