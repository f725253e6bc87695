"""Reads numbers with a decimal comma, and refuses those that could mean two things. Runs on Python 3."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


_WITH_MARKS = re.compile(r"[-+]?[\d.,]*([.,])\d+(?:[eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
# How a spreadsheet saves a whole number of 12 digits or more, such as an id, after rounding it to 6.
_ROUNDED = re.compile(r"-?\d(\.\d{1,5})?E\+1[1-9]")
_IN_THOUSANDS = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


class DecimalMark:
    """A file's decimal mark: the one `given`, or else the one that a `sample` of its numbers shows.

    It never changes afterwards, so that every split of a file reads a number alike.
    """

    def __init__(
        self,
        separator: str,
        sample: Iterable[str],
        given: str = "",
        advice: str = "Write the numbers with one decimal mark and no separators.",
    ) -> None:
        if given not in ("", ".", ","):
            raise ValueError(f"decimal is '.' or ',', not '{given}'")
        self._given, self._advice = given, advice
        # The mark that counts as decimal in an ambiguous 1.234 or 1,234; empty if neither does
        self._mark = given or "."
        self.reads_commas = given == ","
        if not given and separator != ",":
            numbers = list(filter(None, map(_WITH_MARKS.fullmatch, map(str.strip, sample))))
            commas = [number[0] for number in numbers if number[1] == ","]
            has_points = len(commas) < len(numbers)
            self.reads_commas = bool(commas) or (separator == ";" and not has_points)
            if self.reads_commas:
                is_sure = separator == ";" or not all(map(_MAYBE_THOUSANDS.fullmatch, commas))
                self._mark = "," if is_sure and not has_points else ""
        self._doubts_whole_numbers = not given and separator != ","

    def plain(self, cells: list[str], is_whole: bool = False) -> list[str]:
        """A column of numbers as Python reads them. Raises ValueError."""
        joined = "".join(cells)
        if is_whole and "E" in joined:
            for cell in (cell for cell in cells if _ROUNDED.fullmatch(cell.replace(",", "."))):
                raise ValueError(
                    f"{cell} has lost digits, as when a spreadsheet rounds a long number. "
                    "Save the column as text, or declare it double."
                )
        is_doubted = is_whole and self._doubts_whole_numbers
        if "'" not in joined and ("." not in joined or (self._mark == "." and not is_doubted)):
            if "," not in joined:
                return cells
            if self._mark == "," and not is_doubted:
                return [cell.replace(",", ".") for cell in cells]
        return [self._plain(cell, is_doubted) for cell in cells]

    def _plain(self, cell: str, is_doubted: bool) -> str:
        text = cell.strip().removeprefix("'") or cell  # the spreadsheet storer puts ' before a long number
        if self._given and _IN_THOUSANDS[self._given].fullmatch(text):
            return text.replace("," if self._given == "." else ".", "").replace(",", ".")
        doubtful = _MAYBE_THOUSANDS.fullmatch(text)
        if doubtful and (is_doubted or doubtful[1] != self._mark):
            raise ValueError(f"{text} could have a thousands separator or a decimal mark. {self._advice}")
        if "," not in text or not _WITH_MARKS.fullmatch(text):
            return text
        if not self.reads_commas or "." in text or text.count(",") > 1:
            raise ValueError(f"{text} has a decimal comma or a thousands separator. {self._advice}")
        return text.replace(",", ".")
