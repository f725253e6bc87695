"""Writes CSV: verbatim for programs, or guarded for spreadsheets."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from math import isfinite

from pigkit.schema import Field
from pigkit.streams import Rows, StreamError
from pigkit.streams.choices import separator_of
from pigkit.type_names import Any, Iterator, Sequence
from pigkit.values import shown
from pigkit.values.csv_guards import guard_test
from pigkit.values.csv_header import BOM
from pigkit.values.csv_records import quoted
from pigkit.values.csv_writing import Writer
from pigkit.values.json_writing import is_text, json_writer
from pigkit.values.pig_text import number_texts, scalar_text

_NUMBERS = ("int", "long", "float", "double")
_DIGITS_KEPT = 15
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")


def csv_text(rows: Rows, separator: str, has_header: bool) -> Iterator[str]:
    writer = Writer(rows.names, separator_of(separator))

    def cells(values: Sequence[Any], field: Field) -> Sequence[str]:
        numbers = number_texts(values, "", as_python=True) if field.type in _NUMBERS else None
        return numbers or writer.cells(values if is_text(values) else _texts(values, field))

    if has_header:
        yield writer.header
    for columns in rows.columns():
        yield writer.lines(map(cells, columns, rows.fields))


def spreadsheet_text(rows: Rows, separator: str, decimal_mark: str) -> Iterator[str]:
    sheet = _Sheet(separator_of(separator), decimal_mark)
    writer = Writer(rows.names, sheet.separator, "\r\n")
    yield BOM + writer.lines([sheet.text(name)] for name in rows.names)  # by the BOM, Excel knows UTF-8
    for columns in rows.columns():
        yield writer.lines(map(sheet.cells, columns, rows.fields))


class _Sheet:
    """Text is quoted, and starts with an apostrophe where a spreadsheet would not keep it as text."""

    def __init__(self, separator: str, decimal_mark: str) -> None:
        self.separator, self._mark, self._is_at_risk = separator, decimal_mark, guard_test()

    def cells(self, values: Sequence[Any], field: Field) -> list[str]:
        is_short = field.type != "long" or max(map(abs, filter(None, values)), default=0) < 10**_DIGITS_KEPT
        if field.type in _NUMBERS and is_short and (numbers := number_texts(values, "", as_python=True)):
            return numbers if self._mark == "." else list(map(self._number, numbers))
        if is_text(values):
            return self._text_cells(values)
        try:
            return list(map(self._cell, values, _texts(values, field)))
        except UnicodeDecodeError as error:
            raise StreamError(
                f"the column '{field.name}' holds {shown(error.object)}, which is not UTF-8. Load the "
                "text with its encoding, or store the bytes with loaders/csv_file.py"
            ) from None

    def text(self, text: str) -> str:
        return quoted("'" + text if self._is_at_risk(text) else text)

    def _text_cells(self, texts: Sequence[str | None]) -> list[str]:
        at_risk = set(filter(self._is_at_risk, filter(None, set(texts))))
        return ["" if t is None else self.text(t) if t in at_risk or '"' in t else f'"{t}"' for t in texts]

    def _number(self, text: str) -> str:
        text = text.replace(".", self._mark)
        return quoted(text) if self.separator in text else text

    def _cell(self, value: Any, text: str | None) -> str:
        if text is None:
            return ""
        if isinstance(value, datetime):
            return str(value.astimezone(timezone.utc).replace(tzinfo=None)).removesuffix("000")
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, bytes):
            text = value.decode()
        if isinstance(value, float) and text[-1].isdigit():
            return self._number(text)
        # Untyped fields hold numbers too. A spreadsheet would round one with more digits than it keeps.
        is_kept = _PLAIN_NUMBER.fullmatch(text) and len(text.lstrip("-").replace(".", "")) <= _DIGITS_KEPT
        return self._number(text) if is_kept and not isinstance(value, str) else self.text(text)


def _texts(values: Sequence[Any], field: Field) -> list[str | None]:
    nested = json_writer(field)

    def text(value: Any) -> str:
        if isinstance(value, float) and isfinite(value):
            return repr(value)  # as `number_texts` writes it
        return nested(value) if isinstance(value, (tuple, list, dict)) else scalar_text(value)

    return [None if value is None else text(value) for value in values]
