"""Finds a CSV file's separator and header, below any `sep=` line, title or comment. Runs on Python 3.

Loaders and the files of tests all start with `Opening`. Where two readings fit, it refuses the file.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from pigkit.type_names import Callable, Collection, Iterable, Iterator, Sequence
from pigkit.values.csv_records import CsvError, Reader, Record, line_breaks

SEPARATORS = ",;\t|"
BOM = "\ufeff"
_RECORDS_SEARCHED = 100
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_SEP_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\t]*(?:\r|\n|\Z)')


class Header:
    """The record that names the columns. `above` holds the records before it that are not blank."""

    def __init__(
        self, record: Record, separator: str, above: Sequence[Record] = (), quoting: str = ""
    ) -> None:
        self.record, self.separator, self.above = record, separator, above
        self.names = record.cells
        self.line = record.line
        self.last_line = record.line + line_breaks(record.raw.rstrip("\r\n"))
        # Quotes in the header show that the file's writer quotes cells.
        self.quoting = quoting or "double" * ('"' in record.raw)
        # Someone who types `name, age` does not mean the space, there or in the rows.
        self.skips_spaces = len(self.names) > 1 and all(name[:1] == " " for name in self.names[1:])

    @classmethod
    def absent(cls, separator: str, names: list[str], last_line: int, quoting: str = "") -> Header:
        """Stands in for the header of a file that has none, and whose rows start below `last_line`."""
        return cls(Record(last_line, names, ""), separator, (), quoting)

    def reader(self, line: int = 1, one_line_each: bool = False) -> Reader:
        return Reader(self.separator, line, self.quoting, len(self.names), self.skips_spaces, one_line_each)

    def rows(self, text: str) -> Iterator[Record]:
        """The records below the header, in the text in which it was found."""
        below = (record for record in self.reader().records(text) if record.line > self.last_line)
        return (record for record in below if len(self.names) == 1 or not record.is_blank())

    @property
    def has_gap_above(self) -> bool:
        return self.line > self.above[-1].line + 1


class Opening:
    """The start of a file, and what the user has said about it.

    With `skip_lines`, the header is the first record below that many lines, so there is no title.
    """

    def __init__(
        self, text: str, separator: str = "", quoting: str = "", skip_lines: int | None = None
    ) -> None:
        sep_line = _SEP_LINE.match(text)
        present = [each for each in SEPARATORS if each in ",;" or each in text]  # to save time
        self._is_separator_known = bool(separator or sep_line)
        self._separators = separator or (sep_line[1] if sep_line else present)
        self._text, self._quoting = text, quoting
        self._may_have_titles = skip_lines is None
        self.skipped = max(skip_lines or 0, bool(sep_line))

    def named(self, is_header: Callable[[list[str]], bool], checks_titles: bool = True) -> Header | None:
        """The first record that `is_header` recognises. Raises CsvError if a line above may be no title."""
        narrow = []  # a title of one cell can be a column's name too, so wider records go first
        for header in self._candidates():
            if header.record.filled == 1:
                narrow.append(header)
            elif is_header(header.names):
                break
        else:
            narrow.sort(key=lambda each: (each.line, -len(each.names)))
            if not (found := next((each for each in narrow if is_header(each.names)), None)):
                return None
            header = self._with_separator(found)
        for record in header.above if checks_titles else ():
            if _may_be_row(record, header) or (is_header(record.cells) and self._starts_table(record, ",")):
                raise _two_headers(record, header)
        return header

    def by_shape(self, widths: Collection[int] = (), prefers_comma: bool = False) -> Header | None:
        """The first record that is as wide as most are, and has one of any `widths`. None for a blank file.

        Raises CsvError if another separator or another line fits too.
        """
        fits = dict(filter(None, map(self._shape, self._separators)))
        fits = {header: fit for header, fit in fits.items() if len(header.names) in widths} or fits
        if not fits:
            return None
        header = _best(fits, prefers_comma)
        for record in header.above:
            if self._may_be_header(record, header, allows_one_column=not widths or 1 in widths):
                raise _two_headers(record, header)
        return self._with_separator(header)

    def _records(self, separator: str) -> Iterator[Record]:
        found = Reader(separator, quoting=self._quoting).records(self._text)
        return islice((each for each in found if each.line > self.skipped and each.filled), _RECORDS_SEARCHED)

    def _candidates(self) -> Iterator[Header]:
        for separator in self._separators:
            above: list[Record] = []
            for record in islice(self._records(separator), None if self._may_have_titles else 1):
                yield Header(record, separator, tuple(above), self._quoting)
                above.append(record)

    def _shape(self, separator: str) -> tuple[Header, tuple[int, ...]] | None:
        """The header under this separator, and how well that fits: first of all, whether every row does."""
        if not (records := list(self._records(separator))):
            return None
        uncommented = [record for record in records if not re.match(r"#[\s#]", record.raw)] or records
        widths = Counter(len(record.cells) for record in uncommented)
        width = max(widths, key=lambda each: (widths[each], each))
        # A spreadsheet pads a title with separators.
        wide = (r for r in uncommented if len(r.cells) >= width and (width == 1 or any(r.cells[1:])))
        record = next(wide, uncommented[0]) if self._may_have_titles else records[0]
        size = len(record.cells)
        # A tie goes against the comma, since `Price, EUR` and decimal commas put one in every line.
        fit = (len(widths) == 1, widths[size], size, separator in ";\t") if size > 1 else ()
        return Header(record, separator, records[: records.index(record)], self._quoting), fit

    def _may_be_header(self, record: Record, header: Header, allows_one_column: bool) -> bool:
        """Whether `record` may be the real header, so that taking it for a title would lose a row."""
        if any(re.fullmatch(r"[\W\d]*\d[\W\d]*", name) for name in header.names):  # a number or a date
            return True
        if header.has_gap_above and record.filled < header.record.filled:
            return False
        if self._starts_table(record, header.separator):
            return True
        if record.is_comment:
            return False
        has_cells = record.filled > 1 or re.search(r"[,;\t|][^\s,;|]", record.raw)
        unused = ";" if header.skips_spaces and header.separator == "," else ","  # `Doe, Jo` may be one cell
        return bool(has_cells) or (allows_one_column and self._starts_table(record, unused))

    def _starts_table(self, first: Record, separator: str) -> bool:
        """Whether all records from this one on have one width, under a separator that the file may have."""
        widths = {len(record.cells) for record in self._records(separator) if record.line >= first.line}
        return separator in self._separators and len(widths) == 1

    def _with_separator(self, header: Header) -> Header:
        """One column shows no separator. Where the decimal mark is a comma, it would be a semicolon."""
        if len(header.names) == 1 and not self._is_separator_known:
            wider = [row.raw.strip() for row in header.rows(self._text) if len(row.cells) > 1]
            if wider and all(map(_DECIMAL_COMMA.fullmatch, wider)):
                header.separator = ";"
        return header


def _best(fits: dict[Header, tuple[int, ...]], prefers_comma: bool) -> Header:
    regular = [header for header, fit in fits.items() if fit and fit[0]]
    if len(regular) > 1 and not prefers_comma:
        both = " and ".join(repr(each.separator) for each in regular)
        raise CsvError(regular[0].line, f"more than one separator fits: {both}", "separator=;")
    return regular[0] if regular else max(fits, key=fits.__getitem__)


def _may_be_row(record: Record, header: Header) -> bool:
    """Whether a record above a recognised header may be data, as in a file that was sorted."""
    if record.is_comment or (header.has_gap_above and record.filled == 1):
        return False
    is_short = header.has_gap_above or record.filled == 1 or len(record.cells) < len(header.names)
    return not (is_short and record.filled < header.record.filled)


def _two_headers(record: Record, header: Header) -> CsvError:
    cause = f"the header could be line {record.line} or line {header.line}"
    return CsvError(record.line, cause, f"skip_lines={header.line - 1}")


class Lookalikes:
    """Recognises the records that repeat a header's names, in any order and letter case.

    As a quick first test, a record can be one only if its cell at index `column` is among `spellings`.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = plain_names(names)
        self.column = next((at for at, name in enumerate(self.names) if name), 0)
        self.spellings = _spellings(tuple(names))

    def __contains__(self, cells: Iterable[str]) -> bool:
        return sorted(plain_names(cells)) == sorted(self.names)


@lru_cache(maxsize=16)  # a task may read thousands of files with one header
def _spellings(names: tuple[str, ...]) -> frozenset[str]:
    # In a single column, `Word` under `word` is far more likely a value.
    cases = (str, str.strip, str.lower, str.upper, str.title) if len(names) > 1 else (str,)
    words = {case(name) for name in names if name.strip() for case in cases}
    forms = ("{}", BOM + "{}", BOM + '"{}"')  # after a BOM in mid-file, quotes are read as text
    return frozenset(form.format(word) for word in words for form in forms)


def plain_names(cells: Iterable[str]) -> list[str]:
    return [cell.strip(f' "{BOM}').upper() for cell in cells]
