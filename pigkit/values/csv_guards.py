"""The apostrophe that keeps a spreadsheet from running or converting text, and how it is taken off again."""

from __future__ import annotations

import re
from functools import cache

from pigkit.type_names import Callable
from pigkit.values.csv_header import Header

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_FIGURES = r"[\d\s.,:/%$€£¥()+-]"
# Text that a spreadsheet would run, or would turn into a number, a date, a time or a truth value.
_NOT_KEPT_AS_TEXT = (
    r"[\t\r\n]|\s*(?!\s)(?:[=+@＝＋－＠-]|(?:true|false|#[a-z/0]+[!?]?)\s*\Z"
    rf"|(?={_FIGURES}|{_MONTH})(?=\D{{0,20}}\d){_FIGURES}*(?:(?:e(?=[\d+-])|[ap]m?|{_MONTH}){_FIGURES}*)?\Z)"
)
_DECIMAL_COMMA = r"-?\d+,\d+(?:e[-+]\d+)?"


@cache
def guard_test() -> Callable[[str], object]:
    """A function that says whether a text needs an apostrophe in front.

    Text that already looks guarded gets one more, so that taking one off always restores the original.
    """
    return re.compile(f"'*(?!')(?:{_NOT_KEPT_AS_TEXT})", re.IGNORECASE).match


def unguarded(text: str | None) -> str | None:
    return text[1:] if text and text[0] == "'" and guard_test()(text) else text


def is_guarded(header: Header, start: str) -> bool:
    """Whether a file with a BOM is as the spreadsheet storer writes it, going by its header and its start.

    Other programs quote their header too, but they leave quoted numbers and dates with no apostrophe.
    """
    if not (header.record.raw.endswith("\r\n") and header.record.is_all_quoted(header.separator)):
        return False
    cells = set(re.findall(r'"([^"]*(?:""[^"]*)*)"', start))
    at_risk = filter(guard_test(), cells)
    return all(cell[0] == "'" or re.fullmatch(_DECIMAL_COMMA, cell) for cell in at_risk)
