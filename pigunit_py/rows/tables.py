"""Rows as a user wrote them, in a file or in Python, waiting for the schema that gives them types."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pigkit.schema import Field, parse_schema
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema
from pigunit_py.rows.inference import infer
from pigunit_py.rows.names import column_names, positions
from pigunit_py.rows.scalars import Misfit, to_bytes
from pigunit_py.rows.text import text_reader, unquoted
from pigunit_py.rows.values import read_json, row_converter

SUFFIXES = (".tsv", ".csv", ".jsonl")
_FRACTIONS = ("float", "double", "bigdecimal")
_NESTED = ("tuple", "bag", "map")
_COLUMN = re.compile(r"[A-Za-z](\w|::)*|\$\d+", re.ASCII)


@dataclass
class Table:
    """Rows of Python's or JSON's values."""

    source: str  # what messages call it, up to the row's number
    records: list[tuple[int, Any]]

    def columns(self, schema: Schema) -> list[int] | None:
        """The columns that `typed` gives, unless it gives all."""
        return None

    def typed(self, schema: Schema) -> list[Row]:
        return self._each(row_converter(schema))

    def own_schema(self) -> Schema:
        """For an alias to which the script gives none."""
        rows = [row for _, row in self.records]
        if not all(isinstance(row, Mapping) for row in rows):
            return ()
        names = list(dict.fromkeys(name for row in rows for name in row))
        for number, row in self.records:
            for name in row:
                if not (isinstance(name, str) and _COLUMN.fullmatch(name)):
                    raise PigkitError(f"{self.source} {number}: Pig cannot call a column {name!r}")
        named = tuple(Field(None if name.startswith("$") else name, "bytearray") for name in names)
        return infer(named, [[row.get(name) for name in names] for row in rows], widen=True)

    def given(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        """A RowSource for the engine."""
        schema = declared or self.own_schema()
        rows = self.typed(schema)
        if (columns := self.columns(schema)) is not None:
            filled = (dict(zip(columns, row)) for row in rows)
            rows = [tuple(map(cells.get, range(len(schema)))) for cells in filled]
        return schema or None, rows

    def _each(self, convert: Callable[[Any], Any]) -> list[Any]:
        rows = []
        for number, record in self.records:
            try:
                rows.append(convert(record))
            except Misfit as error:
                raise PigkitError(f"{self.source} {number}: {error}") from error
        return rows


class _Tsv(Table):
    def typed(self, schema: Schema) -> list[Row]:
        try:
            return self._typed(schema)
        except PigkitError as error:
            first = [cell.strip().lower() for cell in self.records[0][1]]
            if first != [name.rpartition("::")[2].lower() for name in column_names(schema)]:
                raise
            raise PigkitError(f"{error}. A .tsv has no header: remove it, or use a .csv.") from error

    def _typed(self, schema: Schema) -> list[Row]:
        widest = max((len(cells) for _, cells in self.records), default=0)
        if (len(schema) or widest) < 2:
            return self._each(cells_reader(schema))
        # Only in a single column is a blank line a row.
        filled = [(number, cells) for number, cells in self.records if len(cells) > 1 or cells[0].strip()]
        for number, cells in filled:
            if len(cells) == 1 and schema:  # a title, or spaces typed for tabs
                names = ", ".join(column_names(schema))
                raise PigkitError(f"{self.source} {number}: found no tabs between the columns {names}")
        return Table(self.source, filled)._each(cells_reader(schema))

    def own_schema(self) -> Schema:
        return ()

    def given(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        """Pig may write text in quotes, but never a nested value, so that gives a spreadsheet away."""
        if declared and any(self._quoted(declared, _NESTED)):
            for line, cell in self._quoted(declared, ("chararray", "bytearray")):
                raise PigkitError(
                    f"{self.source} {line}: the quotes of {cell} would be data, but a spreadsheet added "
                    "them, as it did around this file's nested values. Save it as a .csv with a header."
                )
        return super().given(declared)

    def _quoted(self, schema: Schema, types: Sequence[str]) -> Iterator[tuple[int, str]]:
        for index in (index for index, field in enumerate(schema) if field.type in types):
            for line, cells in self.records:
                if index < len(cells) and unquoted(cells[index]) != cells[index]:
                    yield line, cells[index]


@dataclass
class _Csv(Table):
    header_line: int
    header: list[str]
    decimal_comma: bool

    def columns(self, schema: Schema) -> list[int] | None:
        if not schema or not self.header:
            return None
        try:
            return positions(schema, [re.split(r"(?<!:):(?!:)", cell)[0] for cell in self.header])
        except Misfit as error:
            raise PigkitError(f"{self.source} {self.header_line} (the header): {error}") from error

    def typed(self, schema: Schema) -> list[Row]:
        names = column_names(schema)
        chosen = tuple(Field(names[i], schema[i].type, schema[i].fields) for i in self.columns(schema) or ())
        if self.decimal_comma:
            self._refuse_thousands(chosen)
        return self._each(cells_reader(chosen, self.decimal_comma))

    def _refuse_thousands(self, schema: Schema) -> None:
        """Beside 2,5 the number 1.234 may well be a thousand and more, and so may 1,234 beside 2.5."""
        numbers = [
            (line, cell.strip())
            for line, cells in self.records
            for field, cell in zip(schema, cells)
            if field.type in _FRACTIONS
        ]
        marks = {mark for _, cell in numbers for mark in ".," if mark in cell}
        for line, cell in numbers if len(marks) == 2 else ():
            if re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell):
                raise PigkitError(
                    f"{self.source} {line}: {cell} could have a thousands separator, since the numbers "
                    "here have both '.' and ','. Write them with one decimal mark and no separators."
                )

    def own_schema(self) -> Schema:
        """A header may declare types, as in `age:int`."""
        try:
            return parse_schema(",".join(re.sub(r"^\$\d+$", "bytearray", cell) for cell in self.header))
        except ValueError as error:
            raise PigkitError(f"{self.source} {self.header_line} (the header): {error}") from error


def cells_reader(schema: Schema, decimal_comma: bool = False) -> Callable[[list[str]], Row]:
    """Reads a row's cells of text. An empty cell is null, and so are absent ones at the end, as in Pig."""
    names = column_names(schema)
    readers = [_comma_reader(field) if decimal_comma else text_reader(field) for field in schema]

    def read(cells: list[str]) -> Row:
        if not schema:
            return tuple([to_bytes(cell) if cell else None for cell in cells])
        if len(cells) > len(schema) and any(cells[len(schema) :]):
            raise Misfit(f"found {len(cells)} cells, but the columns are {', '.join(names)}")
        values: list[Any] = []
        try:
            for to_type, cell in zip(readers, cells):
                values.append(to_type(cell) if cell else None)
        except Misfit as error:
            raise Misfit(f"column {names[len(values)]}: {error}") from None
        return tuple(values) + (None,) * (len(schema) - len(values))

    return read


def _comma_reader(field: Field) -> Callable[[str], Any]:
    read = text_reader(field)
    if field.type in _FRACTIONS:
        return lambda text: read(text.replace(",", "."))
    return read


def from_python(source: str, rows: Iterable[Any]) -> Table:
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise PigkitError(f"{source}: expected a list of rows, found {type(rows).__name__}")
    return Table(f"{source}, row", list(enumerate(rows, 1)))


def from_file(path: Path, label: str) -> Table:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise PigkitError(f"{label}: a file of rows must end in {', '.join(SUFFIXES)}")
    return from_bytes(_read_bytes(path, label), suffix, label)


def from_bytes(data: bytes, suffix: str, label: str) -> Table:
    source = f"{label}, line"
    text = _decode(data, label, strict=suffix != ".tsv")
    if suffix == ".csv":
        return _read_csv(source, text)
    lines = list(enumerate(split_lines(text), 1))
    if suffix == ".tsv":
        return _Tsv(source, [(number, line.split("\t")) for number, line in lines])
    lines = [(number, line) for number, line in lines if line.strip()]
    return Table(source, list(zip(dict(lines), Table(source, lines)._each(read_json))))


def read_text(path: Path, label: str, strict: bool = True) -> str:
    """A file's text, without its byte order mark and with Unix line ends."""
    return _decode(_read_bytes(path, label), label, strict)


def _read_bytes(path: Path, label: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise PigkitError(f"{label}: {error.strerror}") from error


def _decode(data: bytes, label: str, strict: bool) -> str:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding, "strict" if strict else "surrogateescape")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PigkitError(
            f"{label}, line {line}: the text is not UTF-8. Save it as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from error
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, breaks only where Pig does."""
    return text.removesuffix("\n").split("\n") if text else []


def _read_csv(source: str, text: str) -> _Csv:
    hint = re.match(r"sep=(.)(?=\n)", text)
    text = text[hint.end() :] if hint else text
    # No column's name has one of these in it, so the header tells which the file uses.
    first = re.search(r"[,;\t|]", text.lstrip().partition("\n")[0])
    delimiter = hint[1] if hint else first[0] if first else ","
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    records = []
    line = 1
    try:
        for cells in reader:
            records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise PigkitError(f"{source} {line}: bad quoting ({error})") from error
    start = next((index for index, (_, cells) in enumerate(records) if "".join(cells).strip()), None)
    if start is None:
        return _Csv(source, [], 1, [], False)
    header_line, header = records[start]
    while not header[-1].strip():
        header.pop()
    body = records[start + 1 :]
    if len(header) > 1:
        body = [(number, cells) for number, cells in body if len(cells) > 1 or "".join(cells).strip()]
    return _Csv(source, body, header_line, header, decimal_comma=delimiter == ";")
