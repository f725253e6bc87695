"""Reads numbers with a decimal comma or thousands separators, unless they could mean two things."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from pigkit.values.csv_header import Header

_OTHER = {".": ",", ",": "."}
# By decimal mark. The other mark may separate thousands.
_NUMBER = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?")
    for mark, other in _OTHER.items()
}
_QUOTED_WITH_COMMA = re.compile(r'"[-+ \d.]+,[\d.,]+ *"')
# How a spreadsheet saves a whole number of 12 digits or more, such as an id, after rounding it to 6.
_ROUNDED = re.compile(r"-?\d(\.\d{1,5})?E\+1[1-9]")


def check_mark(option: str) -> str:
    if option not in ("", ".", ","):
        raise ValueError(f"decimal is '.' or ',', not '{option}'")
    return option


class DecimalMark:
    """A file's decimal mark: the one `given`, or the one that its `numbers` columns show in `head`.

    It never changes afterwards, so that every split of a file reads a number alike. `undeclared` columns
    may hold anything, so they can cast doubt on a mark but not prove one. `usual` is the mark of a file
    that shows none. `advice` ends each message.
    """

    def __init__(
        self,
        header: Header,
        head: str,
        numbers: Collection[int],
        undeclared: Collection[int] = (),
        given: str = "",
        usual: str = "",
        advice: str = "Name the decimal mark with the option 'decimal=,' or 'decimal=.'",
    ) -> None:
        self.mark, self.has_thousands = given or ".", bool(given)  # the mark is empty where it is in doubt
        self._advice, self._separator = advice, header.separator
        if numbers and not given and (header.separator != "," or _QUOTED_WITH_COMMA.search(head)):
            rows = [
                row for row in (each.cells for each in header.rows(head)) if len(row) == len(header.names)
            ]
            self._learn(_marked(rows, numbers), _marked(rows, undeclared), usual)

    def _learn(self, numbers: set[str], others: set[str], usual: str) -> None:
        clear = {text: marks[0] for text in numbers if len(marks := _marks_that_fit(text)) == 1}
        if shown := set(clear.values()):
            self.mark = shown.pop() if len(shown) == 1 else ""
            self.has_thousands = any(_OTHER[mark] in text for text, mark in clear.items() if self.mark)
        elif any("." in text for text in numbers):
            has_commas = any("," in text and "," in _marks_that_fit(text) for text in numbers | others)
            self.mark = "" if has_commas and self._separator != "," else "."
        else:
            self.mark = usual or ("" if self._separator == ";" else ".")

    def plain(self, cells: list[str], is_whole: bool = False) -> list[str]:
        """A column of numbers as Python reads them. Raises ValueError."""
        joined = "".join(cells)
        if is_whole and "E" in joined:
            _refuse_rounded(cells)
        # A whole number such as 1.000 has a decimal mark only in the plainest CSV.
        mark = (
            "" if is_whole and not self.has_thousands and self._separator + self.mark != ",." else self.mark
        )
        found = {each for each in ".,'" if each in joined}
        if found <= {mark}:
            return [cell.replace(",", ".") for cell in cells] if "," in found else cells
        return [self._plain(cell.strip() or cell, mark) for cell in cells]

    def _plain(self, text: str, sure_mark: str) -> str:
        if text[:1] == "'":  # the spreadsheet storer puts that before a long number
            return text[1:] or text
        if not (("." in text or "," in text) and (marks := _marks_that_fit(text))):
            return text
        if len(marks) > 1 and not (self.has_thousands or (sure_mark and sure_mark in text)):
            raise ValueError(f"{text} could have a thousands separator or a decimal mark. {self._advice}")
        mark = self.mark or marks[0]
        if mark not in marks:
            raise ValueError(f"{text} does not have the file's decimal mark '{mark}'. {self._advice}")
        return text.replace(_OTHER[mark], "").replace(",", ".")


def _marks_that_fit(text: str) -> list[str]:
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]


def _marked(rows: list[list[str]], columns: Collection[int]) -> set[str]:
    return {row[at].strip() for row in rows for at in columns if "." in row[at] or "," in row[at]}


def _refuse_rounded(cells: list[str]) -> None:
    for cell in cells:
        if _ROUNDED.fullmatch(cell.replace(",", ".")):
            raise ValueError(
                f"{cell} has lost digits, as when a spreadsheet rounds a long number. "
                "Save the column as text, or declare it double."
            )
