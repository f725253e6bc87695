"""Reads numbers with a decimal comma or thousands separators, unless they could mean two things."""

from __future__ import annotations

import re

from pigkit.type_names import Collection
from pigkit.values.csv_header import Header

_OTHER = {".": ",", ",": "."}
# By decimal mark. The other mark may separate thousands.
_NUMBER = {
    mark: re.compile(rf"[-+]?(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?")
    for mark, other in _OTHER.items()
}
_QUOTED_WITH_COMMA = re.compile(r',(?<=\d,)\d+(?:\.\d+)?"')  # the end of "2,5" or "1,234.75"
# How a spreadsheet saves a whole number of 12 digits or more, such as an id, after rounding it to 6.
_ROUNDED = re.compile(r"-?\d(\.\d{1,5})?E\+1[1-9]")


class DecimalMark:
    """A file's decimal mark: the one `given`, or the one that its `numbers` columns show in `head`.

    It never changes afterwards, so that every split of a file reads a number alike. `undeclared` columns
    may hold anything, so they can cast doubt on a mark but not prove one. With `trusts_marks`, a file that
    shows none is taken to have no thousands separators. `advice` ends each message.
    """

    def __init__(
        self,
        header: Header,
        head: str,
        numbers: Collection[int],
        undeclared: Collection[int] = (),
        given: str = "",
        trusts_marks: bool = False,
        advice: str = "Name the decimal mark with the option 'decimal=,' or 'decimal=.'",
    ) -> None:
        # The marks that are decimal in 1.234 or 1,234: usually one, and none where that is in doubt.
        self.marks, self.has_thousands = given or ".", bool(given)
        self._advice, self._separator = advice, header.separator
        may_have_commas = header.separator != "," or (
            numbers and '"' in head and _QUOTED_WITH_COMMA.search(head)
        )
        if may_have_commas and not given:
            cells = (record.cells for record in header.rows(head))
            rows = [row for row in cells if len(row) == len(header.names)]
            self._learn(_marked(rows, numbers), _marked(rows, undeclared), trusts_marks)

    def _learn(self, numbers: set[str], others: set[str], trusts_marks: bool) -> None:
        clear = {text: marks for text in numbers if len(marks := _marks_that_fit(text)) == 1}
        if len(shown := set(clear.values())) == 1:
            self.marks = shown.pop()
            self.has_thousands = _OTHER[self.marks] in "".join(clear)
        elif shown:
            self.marks = ""
        elif "." in "".join(numbers):
            with_commas = (_NUMBER[","].fullmatch(text) for text in numbers | others if "," in text)
            # Semicolons are the custom where 1.250 means 1250.
            is_doubted = any(with_commas) or (self._separator == ";" and not trusts_marks)
            self.marks = "" if is_doubted and self._separator != "," else "."
        elif trusts_marks or self._separator == ";":
            self.marks = ".," if trusts_marks else ""

    def plain(self, cells: list[str], is_whole: bool = False) -> list[str]:
        """A column of numbers as Python reads them. Raises ValueError."""
        joined = "".join(cells)
        if is_whole and "E" in joined:
            _refuse_rounded(cells)
        # A whole number such as 1.000 has a decimal mark only in the plainest CSV.
        is_doubted = is_whole and not self.has_thousands and (self._separator, self.marks) != (",", ".")
        decimal = set("" if is_doubted else self.marks)
        if decimal.issuperset(each for each in ".,'" if each in joined):
            return [cell.replace(",", ".") for cell in cells] if "," in joined else cells
        return [self._plain(cell.strip() or cell, decimal) for cell in cells]

    def _plain(self, text: str, decimal: set[str]) -> str:
        if text[:1] == "'":  # the spreadsheet storer puts that before a long number
            return text[1:] or text
        if not (("." in text or "," in text) and (fitting := _marks_that_fit(text))):
            return text
        if len(fitting) > 1 and not self.has_thousands:
            if decimal.isdisjoint(text):
                raise ValueError(f"{text} could have a thousands separator or a decimal mark. {self._advice}")
            return text.replace(",", ".")
        mark = self.marks if len(self.marks) == 1 else fitting
        if mark not in fitting:
            raise ValueError(f"{text} does not have the file's decimal mark '{mark}'. {self._advice}")
        return text.replace(_OTHER[mark], "").replace(",", ".")


def _marks_that_fit(text: str) -> str:
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(text))


def _marked(rows: list[list[str]], columns: Collection[int]) -> set[str]:
    return {row[at].strip() for row in rows for at in columns if "." in row[at] or "," in row[at]}


def _refuse_rounded(cells: list[str]) -> None:
    for cell in cells:
        if _ROUNDED.fullmatch(cell.replace(",", ".")):
            raise ValueError(
                f"{cell} has lost digits, as when a spreadsheet rounds a long number. "
                "Save the column as text, or declare it double."
            )
