"""Reads CSV into declared columns, by the names in its header."""

from __future__ import annotations

import codecs
import csv
import io
import re
from itertools import accumulate, chain, islice
from operator import itemgetter

from pigkit.library.csv.headers import RepeatedHeaders
from pigkit.streams.errors import StreamError, WrongFormat, shown
from pigkit.streams.source import MAX_LINE
from pigkit.values.formatting import separator_of
from pigkit.values.parsing import folded, text_column_parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from pigkit.schema import Field
    from pigkit.streams.batches import Batch
    from pigkit.streams.source import Source

# The csv module hides whether a cell was quoted, and before Python 3.11 it refuses NUL. So the text is
# marked first, with high surrogates, which no decoded text holds alone. A mark that lands inside a
# quoted cell is taken out again.
_QUOTED_EMPTY = "\ud800"
_HEADER = "\ud801"
_NUL = "\ud802"
_EMPTY_TEXT = _QUOTED_EMPTY + '""'
_TEXT = ("chararray", "bytearray")
_ROWS_AT_ONCE = 2000


class CsvReader:
    def __init__(
        self,
        source: Source,
        separator: str,
        has_header: bool,
        encoding: str,
        repeated_headers: str,
        by_position: bool,
    ) -> None:
        if repeated_headers not in ("", "drop", "keep"):
            raise StreamError(f"repeated_headers is 'drop' or 'keep', not '{repeated_headers}'")
        self._repeated_headers = repeated_headers
        try:
            if b"a,\r\n".decode(encoding, "replace") != "a,\r\n":  # lines are cut before they are decoded
                raise StreamError(f"the encoding '{encoding}' cannot be read; save the file as UTF-8")
        except LookupError:
            raise StreamError(f"there is no encoding '{encoding}'") from None
        self._encoding = codecs.lookup(encoding).name
        self._source = source
        self._separator = separator_of(separator)
        self._header = self._decode(source.first_line) if has_header else None
        self._by_position = by_position
        self._width = len(source.fields)
        self._is_all_text = True
        self._constants: dict[str, tuple[str, Callable[[list[str]], list[Any]]]] = {}
        self._columns: dict[str, tuple[int, Callable[[list[str]], list[Any]]]] = {}

    def batches(self) -> Iterator[Batch]:
        source = self._source
        csv.field_size_limit(MAX_LINE)
        texts: Iterator[str] = map(self._decode, source.blocks())
        if self._header and self._repeated_headers != "keep":
            texts = RepeatedHeaders(self._header, self._separator).marked(texts, self._separator + _HEADER)
        lines = (io.StringIO(self._mark(text), newline="") for text in texts)
        reader = csv.reader(chain.from_iterable(lines), delimiter=self._separator, strict=True)
        if self._header == "":
            return
        self._find_columns(reader)
        while True:
            first_line = reader.line_num + 1
            rows: list[list[str]] = []
            problem = None
            try:
                rows.extend(islice(reader, _ROWS_AT_ONCE))
            except csv.Error as error:
                problem = f"bad quoting: {error}"
            line_of = _line_finder(rows, first_line)
            yield from source.parse_records(rows, self._parse, line_of)
            if problem:
                line = line_of(len(rows))
                extent = f", in a record that runs to line {reader.line_num}"
                source.bad(problem + (extent if reader.line_num > line else ""), line)
            elif not rows:
                return

    def _decode(self, data: bytes) -> str:
        return data.decode(self._encoding, "surrogateescape")

    def _mark(self, text: str) -> str:
        if '""' in text:
            inner = rf"[^{re.escape(self._separator)}\r\n]"
            text = re.sub(rf'""(?<!{inner}"")(?!{inner})', _EMPTY_TEXT, text)
        return text.replace("\0", _NUL)

    def _unmark(self, cell: str) -> str:
        if cell == _EMPTY_TEXT:
            return ""
        return cell.replace(self._separator + _HEADER, "").replace(_QUOTED_EMPTY, "").replace(_NUL, "\0")

    def _find_columns(self, reader: Iterator[list[str]]) -> None:
        source, defaults = self._source, self._source.defaults
        held = list(source.fields)
        if self._header is not None:
            if self._source.start:
                reader = csv.reader([self._header], delimiter=self._separator)
            try:
                cells = next(row for row in reader if not _is_blank(row))
            except csv.Error as error:
                raise WrongFormat(f"the header is not CSV ({error}): {shown(self._header)}") from None
            names = [self._unmark(cell) for cell in cells if cell != _HEADER]
            self._width = len(names)
        if self._header is not None and not self._by_position:
            spellings = set(map(folded, names))
            held = [field for field in held if field.name not in defaults or folded(field.name) in spellings]
            positions = {field.name: self._position(str(field.name), names) for field in held}
        else:
            without_folders = [field for field in held if field.name not in defaults]
            if without_folders != held and len(self._first_cells()) == len(without_folders):
                held = without_folders
            if self._header is not None and len(names) != len(held):
                raise WrongFormat(f"{len(held)} columns are declared, but the header names {shown(names)}")
            self._width = len(held)
            positions = {field.name: at for at, field in enumerate(held)}
        self._is_all_text = all(field.type in _TEXT for field in held)
        for field in source.fields:
            if field.name in source.wanted and field in held:
                self._columns[field.name] = positions[field.name], self._column_parser(field)
            elif field.name in source.wanted:
                self._constants[field.name] = defaults[field.name] or "", self._column_parser(field)

    def _first_cells(self) -> list[str]:
        """Those of the file's first line; none if a quote is still open at its end."""
        line = self._decode(self._source.sample_line).replace("\0", _NUL)
        try:
            return next(csv.reader([line], delimiter=self._separator, strict=True))
        except csv.Error:
            return []

    def _position(self, name: str, names: list[str]) -> int:
        found = [at for at, each in enumerate(names) if each == name]
        found = found or [at for at, each in enumerate(names) if folded(each) == folded(name)]
        if len(found) == 1:
            return found[0]
        problem = "more than one column" if found else "no column"
        advice = "; to go by position, give 'by_position=true', or 'header=false' if the file has no header"
        other = max(",;\t|", key=names[0].count)
        if len(names) == 1 and other in names[0]:
            advice = "; give the option 'separator={}'".format(other.replace("\t", "tab"))
        raise WrongFormat(f"the header has {problem} '{name}': it names {shown(names)}{advice}")

    def _column_parser(self, field: Field) -> Callable[[list[str]], list[Any]]:
        parse = text_column_parser(field)
        is_text = field.type in _TEXT

        def parse_marked(cells: list[str]) -> list[Any]:
            try:
                "".join(cells).encode()
            except UnicodeEncodeError:  # a mark, or bytes that were not decoded
                pass
            else:
                return parse(cells)
            texts = list(map(self._unmark, cells))
            if field.type != "bytearray" and re.search("[\udc80-\udcff]", "".join(texts)):
                advice = "name the file's own, as in 'encoding=cp1252'"
                raise ValueError(f"{field.name} is not in the encoding {self._encoding}; {advice}")
            return [text if cell else None for text, cell in zip(texts, cells)] if is_text else parse(texts)

        return parse_marked

    def _parse(self, rows: list[list[str]]) -> dict[str, Any]:
        if set(map(len, rows)) != {self._width}:
            rows = [row or [""] for row in rows if not self._is_filler(row)]
            for row in rows:
                if len(row) != self._width:
                    raise ValueError(f"expected {self._width} cells, but found {len(row)}")
        columns = {
            name: parse(list(map(itemgetter(at), rows))) for name, (at, parse) in self._columns.items()
        }
        for name, (text, parse) in self._constants.items():
            columns[name] = parse([text]) * len(rows)
        return columns or {"": rows}

    def _is_filler(self, row: list[str]) -> bool:
        """A repeated header, or a blank line, except where that is the only way to write null."""
        if row[-1:] != [_HEADER]:
            return self._width > 1 and _is_blank(row)
        if self._width == 1 and self._is_all_text and not self._repeated_headers:
            raise ValueError(
                f"{shown(row[0])} may be a value, or the header again; "
                "give the option 'repeated_headers=keep' or 'repeated_headers=drop'"
            )
        return True


def _is_blank(row: list[str]) -> bool:
    return len(row) < 2 and not "".join(row).strip()


def _line_finder(rows: list[list[str]], first_line: int) -> Callable[[int], int]:
    starts: list[int] = []

    def line_of(index: int) -> int:
        if not starts:
            lengths = (1 + len(re.findall(r"\r\n?|\n", ",".join(row))) for row in rows)
            starts.extend(accumulate(lengths, initial=first_line))
        return starts[index]

    return line_of
