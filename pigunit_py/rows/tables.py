"""Rows as a user wrote them, in a file or in Python, waiting for the schema that gives them types."""

import codecs
import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pigkit.schema import SCALAR_TYPES, UNTYPED, Field, parse_schema
from pigkit.values import Misfit
from pigkit.values.csv_guards import is_guarded, unguarded
from pigkit.values.csv_header import Header, Opening
from pigkit.values.csv_numbers import DecimalMark
from pigkit.values.csv_records import CsvError, Record, quoted
from pigkit.values.json_reading import array_items, read_json
from pigkit.values.names import folded
from pigkit.values.scalars import NUMBERS, WHOLE_NUMBERS
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema
from pigunit_py.rows.fixture_columns import column_names, positions
from pigunit_py.rows.inference import infer
from pigunit_py.rows.parquet import COLUMNAR, columnar_rows
from pigunit_py.rows.python_tables import rows_of
from pigunit_py.rows.typed import SAVE_AS_UTF_8, cells_reader, row_converter, unquoted

SUFFIXES = (".tsv", ".csv", ".jsonl", ".json", *COLUMNAR)
_ONE_DECIMAL_MARK = "Write the numbers with one decimal mark and no separators."
_T = TypeVar("_T")
_COLUMN = re.compile(r"[A-Za-z](\w|::)*|\$\d+", re.ASCII)


@dataclass
class Table:
    """Rows of Python's or JSON's values."""

    source: str  # what messages call it, up to the row's number
    records: list[tuple[int, Any]]
    types: Mapping[str, Field] = dataclasses.field(default_factory=dict, kw_only=True)  # a DataFrame's own

    def columns(self, schema: Schema) -> list[int] | None:
        """The columns that `typed` gives, unless it gives all."""
        return None

    def typed(self, schema: Schema, is_expected: bool = True) -> list[Row]:
        return self._each(row_converter(schema, is_expected), self.records)

    def own_schema(self) -> Schema:
        """For an alias to which the script gives none."""
        rows = [row for _, row in self.records]
        if self.types and not any(isinstance(row, Mapping) for row in rows):  # a table with no names
            rows = [dict(zip(self.types, row)) for row in rows]
        if not all(isinstance(row, Mapping) for row in rows):
            return ()
        names = list(dict.fromkeys(name for row in rows or [self.types] for name in row))
        self._each(_check_names, zip((number for number, _ in self.records), rows))
        return tuple(self._own_field(name, rows) for name in names)

    def _own_field(self, name: str, rows: Sequence[Mapping[str, Any]]) -> Field:
        known = self.types.get(name, UNTYPED)
        field = Field(None if name.startswith("$") else name, known.type, known.fields)
        # Arrow's nested types are complete, and its structs arrive as dicts, which would pass for maps.
        return field if known.fields else infer((field,), [[row.get(name)] for row in rows], widen=True)[0]

    def given(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        """A RowSource for the engine."""
        schema = declared or self.own_schema()
        rows = self.typed(schema, is_expected=False)
        if (columns := self.columns(schema)) is not None:
            filled = (dict(zip(columns, row)) for row in rows)
            rows = [tuple(map(cells.get, range(len(schema)))) for cells in filled]
        return schema or None, rows

    def _each(self, convert: Callable[[Any], Any], records: Iterable[tuple[int, Any]]) -> list[Any]:
        rows = []
        for number, record in records:
            try:
                rows.append(convert(record))
            except ValueError as error:
                raise PigkitError(f"{self.source} {number}: {error}") from error
            except RecursionError:
                raise PigkitError(f"{self.source} {number}: a value is nested too deeply") from None
        return rows


def _check_names(names: Iterable[object]) -> None:
    for name in names:
        if not (isinstance(name, str) and _COLUMN.fullmatch(name)):
            raise ValueError(f"Pig cannot call a column {name!r}")


@dataclass
class _Tsv(Table):
    has_unix_line_ends: bool

    def typed(self, schema: Schema, is_expected: bool = True) -> list[Row]:
        try:
            return self._typed(schema, is_expected)
        except PigkitError as error:
            first = [cell.strip().lower() for cell in self.records[0][1]]
            if first != [name.rpartition("::")[2].lower() for name in column_names(schema)]:
                raise
            raise PigkitError(f"{error}. A .tsv has no header: remove it, or use a .csv.") from error

    def _typed(self, schema: Schema, is_expected: bool) -> list[Row]:
        records = self.records
        # Only in a single column is a blank line a row.
        if (len(schema) or max((len(cells) for _, cells in records), default=0)) > 1:
            records = [(number, cells) for number, cells in records if len(cells) > 1 or cells[0].strip()]
            for number, cells in records:
                if len(cells) == 1 and schema:  # a title, or spaces typed for tabs
                    names = ", ".join(column_names(schema))
                    raise PigkitError(f"{self.source} {number}: found no tabs between the columns {names}")
        read = cells_reader(schema, is_expected)
        return self._each(lambda cells: read([cell or None for cell in cells]), records)

    def own_schema(self) -> Schema:
        return ()

    def given(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        """Refuses quotes that a spreadsheet seems to have added. In expected rows, the diff shows them."""
        nested = {at for at, field in enumerate(declared or ()) if field.type not in SCALAR_TYPES}
        cells = [(line, at, cell) for line, row in self.records for at, cell in enumerate(row) if '"' in cell]
        scalars = [(line, cell) for line, at, cell in cells if at not in nested]
        if scalars and self._are_from_spreadsheet([cell for _, _, cell in cells], len(scalars) < len(cells)):
            line, cell = scalars[0]
            raise PigkitError(
                f"{self.source} {line}: the quotes of {cell} would be data, but a spreadsheet seems "
                "to have added them. Save the file as a .csv with a header, where quotes are clear."
            )
        return super().given(declared)

    def _are_from_spreadsheet(self, cells: list[str], any_is_nested: bool) -> bool:
        """Pig would not quote a nested value or double a quote, and Excel writes no Unix line ends."""
        signs = ('""' in cell[1:-1] or ("," in cell and not self.has_unix_line_ends) for cell in cells)
        return all(cell == quoted(unquoted(cell)) for cell in cells) and (any_is_nested or any(signs))


@dataclass
class _Csv(Table):
    text: str
    is_guarded: bool = False  # the spreadsheet storer wrote it

    def columns(self, schema: Schema) -> list[int] | None:
        header = self._header(schema)
        if not header or not (schema or any(name[:1] != "$" for name in _names(header.names))):
            return None
        return self._in_header(header, lambda names: _columns(schema, names))

    def own_schema(self) -> Schema:
        return self._in_header(header, _declared) if (header := self._header(())) else ()

    def typed(self, schema: Schema, is_expected: bool = True) -> list[Row]:
        if not (header := self._header(schema)):
            return []
        chosen = tuple(schema[at] for at in self.columns(schema) or ())
        records = list(header.rows(self.text))
        self._each(partial(_check_title, header), [(each.line, each) for each in header.above if is_expected])
        read = self._reader(header, chosen, self._quoted_empty(header, records), is_expected)
        return self._each(read, ((record.line, record) for record in records))

    def _reader(
        self, header: Header, chosen: Schema, empty: str | None, is_expected: bool
    ) -> Callable[[Record], Row]:
        first = _has_row_labels(header.names)
        numbers = {at: f.type in WHOLE_NUMBERS for at, f in enumerate(chosen, first) if f.type in NUMBERS}
        # A test has no options, so between semicolons 1,234 has a decimal comma.
        trusts = header.separator == ";"
        mark = DecimalMark(header, self.text, numbers, trusts_marks=trusts, advice=_ONE_DECIMAL_MARK)
        read = cells_reader(chosen, is_expected)

        def cell(at: int, text: str | None) -> str | None:
            if text and at in numbers:
                return mark.plain([text], numbers[at])[0]
            return empty if text == "" else unguarded(text) if self.is_guarded else text

        def row(record: Record) -> Row:
            if record.problem:
                raise ValueError(record.problem)
            if is_expected and len(record.cells) < first + len(chosen):
                raise ValueError(f"expected {first + len(chosen)} cells, but found {len(record.cells)}")
            return read([cell(at, text) for at, text in enumerate(record.texts)][first:])

        return row

    def _quoted_empty(self, header: Header, records: list[Record]) -> str | None:
        """Programs write "" for null where they quote every cell, and in a single column."""
        quoting = records if self.is_guarded else [header.record] * (len(header.names) > 1)
        may_be_null = all(record.is_all_quoted(header.separator) for record in quoting)
        return None if may_be_null and not any(None in record.texts for record in records) else ""

    def _in_header(self, header: Header, read: Callable[[list[str]], _T]) -> _T:
        try:
            if header.record.problem:
                raise ValueError(header.record.problem)
            return read(header.names)
        except ValueError as error:
            raise PigkitError(f"{self.source} {header.line} (the header): {error}") from error

    def _header(self, schema: Schema) -> Header | None:
        """The line that names columns, which may stand below a title. Failing that, the first line."""

        def is_header(cells: list[str]) -> bool:
            with suppress(ValueError):
                return bool(_columns(schema, cells) if schema else _declared(cells))
            return False

        top, whole = (Opening(self.text, quoting="double", skip_lines=lines) for lines in (0, None))
        with suppress(CsvError):
            if header := top.named(is_header) or whole.named(is_header):
                return header
        return top.by_shape(prefers_comma=True)


def _check_title(header: Header, record: Record) -> None:
    """An expected row that is taken for a title would not be missed."""
    if not (record.is_comment or (record.filled == 1 and header.has_gap_above)):
        raise ValueError("this may be a row. Move it below the header, or if it is a title, start it with #")


def _has_row_labels(header: list[str]) -> bool:
    """pandas and R start each row with its label, in a column with no name."""
    return len(header) > 1 and not header[0].strip()


def _names(cells: list[str]) -> list[str]:
    """A header's cells, without the row labels' cell, or the empty ones with which a spreadsheet pads it."""
    names = [cell.strip() for cell in cells[_has_row_labels(cells) :]]
    while names and not names[-1]:
        names.pop()
    return names


def _declared(header: list[str]) -> Schema:
    """A header may declare types, as in `age:int`."""
    return parse_schema(",".join(re.sub(r"^\$\d+$", "bytearray", name) for name in _names(header)))


def _columns(schema: Schema, header: list[str]) -> list[int]:
    """As for the CSV loader, `Order ID` names the column `order_id`."""
    short = [name.rpartition("::")[2] for name in column_names(schema)]
    by_folded = {folded(name): name for name in short}
    is_clear = len(by_folded) == len(short)
    names = [re.sub(r"(?<!:):(?!:)\s*(\w*|.*[)}\]])$", "", name) for name in _names(header)]
    return positions(
        schema,
        [by_folded.get(folded(name), name) if is_clear and "$" not in name else name for name in names],
    )


def from_python(source: str, table: Any, as_loaded: bool = False) -> Table:
    """`as_loaded` is for real data: a table's names and times change as a loader would change a file's."""
    try:
        rows, types = rows_of(table, as_loaded)
    except Misfit as error:
        raise PigkitError(f"{source}: {error}") from None
    return Table(f"{source}, row", list(enumerate(rows, 1)), types=types)


def from_file(path: Path, label: str) -> Table:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise PigkitError(f"{label}: a file of rows must end in {', '.join(SUFFIXES)}")
    return from_bytes(_read_bytes(path, label), suffix, label)


def from_bytes(data: bytes, suffix: str, label: str) -> Table:
    if suffix in COLUMNAR:
        return Table(f"{label}, row", list(enumerate(columnar_rows(data, suffix, label), 1)))
    has_unix_line_ends = b"\r" not in data.partition(b"\n")[0]
    if suffix == ".csv":
        return _from_csv(data, label, has_unix_line_ends)
    text = _unix(_decode(data, label, strict=suffix != ".tsv"))
    if suffix == ".tsv":
        lines = [(number, line.split("\t")) for number, line in enumerate(split_lines(text), 1)]
        return _Tsv(f"{label}, line", lines, has_unix_line_ends)
    return _from_json(text, suffix, label)


def _from_csv(data: bytes, label: str, has_unix_line_ends: bool) -> Table:
    """In what our storers write, a cell may hold CR, and with Unix line ends any bytes."""
    text = _decode(data, label, strict=not has_unix_line_ends)
    header = data.startswith(codecs.BOM_UTF8) and Opening(text, skip_lines=0).by_shape(prefers_comma=True)
    guarded = bool(header and is_guarded(header, text))
    return _Csv(f"{label}, line", [], text if guarded or has_unix_line_ends else _unix(text), guarded)


def _from_json(text: str, suffix: str, label: str) -> Table:
    table = Table(f"{label}, line", [])
    # In a .jsonl, a line such as [1, 2] is one row.
    if re.match(r"\s*\[" if suffix == ".json" else r"\s*\[\s*(\n|\{.*[,{]\s*\n)", text):
        try:
            table.records = [(line, row) for line, _, row in array_items([text.encode()], True)]
        except ValueError as error:
            raise PigkitError(f"{label}, {error}") from error
    else:
        lines = {number: line for number, line in enumerate(split_lines(text), 1) if line.strip()}
        table.records = list(zip(lines, table._each(lambda line: read_json(line, True), lines.items())))
    return table


def read_text(path: Path, label: str, strict: bool = True) -> str:
    """A file's text, without its byte order mark and with Unix line ends."""
    return _unix(_decode(_read_bytes(path, label), label, strict))


def _read_bytes(path: Path, label: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise PigkitError(f"{label}: {error.strerror}") from error


def _decode(data: bytes, label: str, strict: bool) -> str:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding, "strict" if strict else "surrogateescape")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PigkitError(f"{label}, line {line}: the text is not UTF-8; {SAVE_AS_UTF_8}") from error


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, breaks only where Pig does."""
    return text.removesuffix("\n").split("\n") if text else []
