"""Finds a CSV file's separator and header, below any `sep=` line, title or comment. Runs on Python 3."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import chain, islice

from pigkit.values.csv_records import CsvError, Reader, Record, line_breaks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

SEPARATORS = ",;\t|"
BOM = "\ufeff"
_RECORDS_SEARCHED = 100
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
SEP_LINE = re.compile(r'(?i)"?sep=(.)"?[,;\t]*(?:\r|\n|\Z)')


class Header:
    """The record that names the columns. `above` holds the records before it that are not blank."""

    def __init__(self, record: Record, separator: str, above: Sequence[Record]) -> None:
        self.record = record
        self.names = record.cells
        self.line = record.line
        self.last_line = record.line + line_breaks(record.raw.rstrip("\r\n"))
        self.separator = separator
        self.above = above
        # Someone who types `name, age` does not mean the space, there or in the rows.
        self.skips_spaces = len(self.names) > 1 and all(name[:1] == " " for name in self.names[1:])

    @classmethod
    def absent(cls, separator: str, names: list[str], last_line: int) -> Header:
        """Stands in for the header of a file that has none, and whose rows start below `last_line`."""
        return cls(Record(last_line, names, ""), separator, ())

    def rows(self, text: str) -> Iterator[Record]:
        """The records below the header, in the text in which it was found."""
        records = Reader(self.separator, skips_spaces=self.skips_spaces).records(text)
        below = (record for record in records if record.line > self.last_line)
        return (record for record in below if len(self.names) == 1 or not record.is_blank())

    def check_titles(self, is_recognised: bool) -> None:
        """Raises CsvError where a line above may be data, or the real header, and not a title."""
        has_numbers = any(re.fullmatch(r"[-+]?[\d.,]+", name.strip()) for name in self.names)
        for record in self.above:
            lacking = _filled(self.record) - _filled(record)
            is_apart = self.line > self.above[-1].line + 1
            is_comment = record.raw.startswith("#")
            if is_recognised:
                is_title = is_apart or is_comment or lacking > 0
            elif is_apart or is_comment:
                is_title = lacking > 0 or (is_comment and not has_numbers)
            else:  # one word may well head a single column of values such as `a;b`
                is_one_word = len(record.cells) == len(record.raw.split()) == 1 and self.separator != ","
                is_title = lacking > (_filled(record) > 1) and not (has_numbers or is_one_word)
            if not is_title:
                raise CsvError(record.line, f"the header could be line {record.line} or line {self.line}")


def find_header(
    text: str,
    separator: str = "",
    is_header: Callable[[list[str]], bool] = lambda cells: False,
    skip_lines: int | None = None,
) -> Header | None:
    """The header in `text`, which is the start of a file. None if that is blank.

    It is the first record that `is_header` recognises, or else the first that is as wide as most are.
    With `skip_lines`, it is the first record below that many lines. See also `Header.check_titles`.
    """
    sep_line = SEP_LINE.match(text)
    separators = separator or (sep_line[1] if sep_line else SEPARATORS)
    skipped = max(skip_lines or 0, bool(sep_line))

    def records(separator: str) -> Iterator[Record]:
        found = Reader(separator).records(text)
        return islice((each for each in found if each.line > skipped and _filled(each)), _RECORDS_SEARCHED)

    def every(least_filled: int) -> Iterator[Header]:
        for each in separators:
            above: list[Record] = []
            for record in islice(records(each), None if skip_lines is None else 1):
                if _filled(record) >= least_filled:
                    yield Header(record, each, tuple(above))
                above.append(record)

    @cache
    def by_shape() -> list[Header]:
        tables = [(each, list(records(each))) for each in separators]
        guesses = [_by_shape(table, each, skip_lines is None) for each, table in tables if table]
        return [max(guesses, key=lambda guess: guess[0])[1]] if guesses else []

    def candidates() -> Iterator[Header]:
        yield from every(2)  # a title of one cell can be a column's name too, so wider records go first
        yield from chain(by_shape(), every(1))

    header = next((each for each in candidates() if is_header(each.names)), None)
    header = header or next(iter(by_shape()), None)
    if header and len(header.names) == 1 and len(separators) > 1:
        # One column shows no separator. Where the decimal mark is a comma, it would be a semicolon.
        wider = [row.raw.strip() for row in header.rows(text) if len(row.cells) > 1]
        if wider and all(map(_DECIMAL_COMMA.fullmatch, wider)):
            header.separator = ";"
    return header


def _by_shape(records: list[Record], separator: str, has_titles: bool) -> tuple[tuple[int, ...], Header]:
    """How well the separator fits, and the header that it gives."""
    uncommented = [record for record in records if not re.match(r"#[\s#]", record.raw)] or records
    widths = Counter(len(record.cells) for record in uncommented)
    width = max(widths, key=lambda each: (widths[each], each))
    # A spreadsheet pads a title with separators.
    wide = (r for r in uncommented if len(r.cells) >= width and (width == 1 or any(r.cells[1:])))
    record = next(wide, uncommented[0]) if has_titles else records[0]
    size = len(record.cells)
    # A tie goes against the comma, since `Price, EUR` and decimal commas put one in every line.
    fit = (len(widths) == 1, widths[size], size, separator in ";\t") if size > 1 else ()
    return fit, Header(record, separator, records[: records.index(record)])


def _filled(record: Record) -> int:
    return sum(map(bool, map(str.strip, record.cells)))


def read_csv(
    text: str, is_header: Callable[[list[str]], bool] = lambda cells: False
) -> tuple[Header | None, list[Record]]:
    """The header and the rows of a whole text. Rows may be of any width. Raises CsvError."""
    header = find_header(text, is_header=is_header)
    try:
        if header:
            header.check_titles(is_header(header.names))
    except CsvError:
        header = find_header(text, is_header=is_header, skip_lines=0)
    rows = list(header.rows(text)) if header else []
    for record in [header.record, *rows] if header else ():
        if record.problem:
            raise CsvError(record.line, record.problem)
    return header, rows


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
