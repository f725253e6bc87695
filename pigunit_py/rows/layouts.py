"""How each storer's text is cut into records, and a record into typed cells."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from pigkit.schema import SCALAR_TYPES
from pigkit.values import Misfit
from pigkit.values.csv_records import Reader
from pigkit.values.json_reading import read_json
from pigkit.values.pig_text import from_bytes, read_commas, to_text
from pigunit_py.model import Row, Schema, Store
from pigunit_py.rows.fixture_columns import positions, without_counts
from pigunit_py.rows.tables import split_lines
from pigunit_py.rows.typed import Fixture, cells_reader, row_converter

PIG_STORAGE = "org.apache.pig.builtin.PigStorage"
_EXPECTED = Fixture(is_expected=True)


class Delimited:
    """PigStorage's text. With no schema, it is any text, compared letter for letter."""

    def __init__(self, schema: Schema = (), delimiter: str = "\t") -> None:
        self.schema = schema
        self.delimiter = delimiter
        self._read = cells_reader(schema, is_expected=True)
        self._nests_commas = delimiter == "," and any(field.type not in SCALAR_TYPES for field in schema)

    def records(self, text: str) -> list[str]:
        return split_lines(text)

    def is_header(self, record: str) -> bool:
        return False

    def is_fragment(self, record: str) -> bool:
        """Whether this is only a piece of a row that has a line break in it."""
        return record.count(self.delimiter) + 1 < len(self.schema)

    def row(self, record: str) -> Row:
        """Raises Misfit."""
        if not self._nests_commas:
            return self._row([cell or None for cell in record.split(self.delimiter)])
        try:
            return read_commas(record, self.schema, _EXPECTED.from_text)
        except ValueError as error:
            raise Misfit(str(error)) from None

    def _row(self, cells: list[str | None]) -> Row:
        if self.schema and len(cells) != len(self.schema):
            raise Misfit(
                f"expected {len(self.schema)} cells parted by {self.delimiter!r}, found {len(cells)}"
            )
        return self._read(cells)


class _Csv(Delimited):
    def records(self, text: str) -> list[str]:
        return [record.raw.removesuffix("\n") for record in Reader(self.delimiter).records(text)]

    def is_header(self, record: str) -> bool:
        try:
            return positions(self.schema, map(str, self._cells(record))) == list(range(len(self.schema)))
        except Misfit:
            return False

    def is_fragment(self, record: str) -> bool:
        return False

    def row(self, record: str) -> Row:
        return self._row(self._cells(record))

    def _cells(self, text: str) -> list[str | None]:
        record = next(Reader(self.delimiter).records(text + "\n"))
        if record.problem:
            raise Misfit(record.problem)
        return record.texts


class _Json(Delimited):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema)
        self._convert = row_converter(schema, is_expected=True)
        self._keys: set[str] | None = None

    def is_fragment(self, record: str) -> bool:
        return False

    def row(self, record: str) -> Row:
        """Every record must have the keys of the first one read, which is one that the script stored."""
        entries = read_json(record, unique_keys=True)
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
        return Delimited(schema, delimiter_of(arguments[0]) if arguments else "\t")
    name = store.storer.rpartition(".")[2]
    if store.storer == "org.pigkit.Storer" and arguments:
        name = PurePosixPath(arguments[0]).name
    delimiters = _delimiters(arguments)
    if name in ("CSVExcelStorage", "csv_file.py", "spreadsheet.py"):
        return _Csv(schema, [*delimiters, ","][0])
    if name in ("JsonStorage", "jsonl.py") and schema:
        return _Json(schema)
    candidates = (Delimited(schema, delimiter) for delimiter in [*delimiters, "\t"])
    return next((layout for layout in candidates if _is_pigs_own(layout, text)), Delimited())


def _delimiters(arguments: Iterable[str]) -> list[str]:
    """A delimiter is an argument of its own, or an option's value."""
    values = (re.sub(r"^\w+=", "", argument) for argument in arguments)
    return [delimiter_of(each) for each in values if re.fullmatch(r"\W|\\t|\\u\d+|\\x[\da-fA-F]+", each)]


def _is_pigs_own(layout: Delimited, text: str) -> bool:
    """Whether the text is exactly what PigStorage would write, as with storers such as MultiStorage."""
    try:
        return all(
            layout.delimiter.join(map(to_text, layout.row(line))) == line for line in split_lines(text)
        )
    except Misfit:
        return False


def delimiter_of(argument: str) -> str:
    """As Pig's StorageUtil.parseFieldDel reads it, in which the digits after \\u are decimal."""
    if len(argument) > 2 and argument[0] == argument[-1] == "'":
        argument = argument[1:-1]
    if len(argument) == 1:
        return from_bytes(bytes([ord(argument) & 0xFF]))
    if argument.startswith(("\\x", "\\u")):
        return from_bytes(bytes([int(argument[2:], 16 if argument[1] == "x" else 10) & 0xFF]))
    return "\t"
