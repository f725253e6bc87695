"""Cuts CSV text into records and cells. Runs on Python 3."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter, deque
from functools import cache, partial
from itertools import accumulate, compress, count, repeat

from pigkit.type_names import Any, Callable, Collection, Iterable, Iterator, Sequence
from pigkit.values.csv_picking import pick_cells

# The cells, the indexes of those that hold a line break, and whether any cell is marked.
Cut = tuple[list[str], list[int], bool]

MAX_CELL = 256 << 20
QUOTINGS: dict[str, dict[str, Any]] = {
    "": {},
    "double": {},
    "none": {"quoting": csv.QUOTE_NONE},
    "backslash": {"escapechar": "\\"},
}

# No decoded text holds a lone high surrogate, so these can serve as marks. The first tells `""`, the empty
# string, from a cell with nothing in it, which is null. It is taken out wherever it lands.
_QUOTED_EMPTY = "\ud800"
_NUL = "\ud801"  # before Python 3.11, the csv module refuses NUL
_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"')


class CsvError(ValueError):
    """`option` is an example of the CSV loader's option that settles the matter."""

    def __init__(self, line: int, cause: str, option: str = "") -> None:
        super().__init__(cause)
        self.line, self.option = line, option


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Record:
    """One record, which starts on `line`. If its quoting is bad, `problem` says how."""

    __slots__ = ("_raw", "line", "marked", "problem")

    def __init__(self, line: int, marked: list[str], raw: str | Callable[[], str], problem: str = "") -> None:
        self.line = line
        self.marked = marked
        self.problem = problem
        self._raw = raw

    @property
    def raw(self) -> str:
        """The record's text, with its line end. Finding it in a block is slow, so that waits until now."""
        return self._raw if isinstance(self._raw, str) else self._raw()

    @property
    def cells(self) -> list[str]:
        return _unmarked(self.marked)

    @property
    def texts(self) -> list[str | None]:
        """The cells, with None for one that has nothing in it, not even quotes."""
        return _texts(self.marked)

    @property
    def filled(self) -> int:
        """How many cells are not blank."""
        return sum(map(bool, map(str.strip, self.cells)))

    @property
    def is_comment(self) -> bool:
        return self.raw.startswith("#")

    def is_blank(self) -> bool:
        return len(self.marked) == 1 and not self.raw.strip()

    def is_all_quoted(self, separator: str) -> bool:
        return self.raw.rstrip("\r\n") == separator.join(map(quoted, self.cells))

    def as_block(self) -> Block:
        return Block(self.marked, len(self.marked), [self.line])


class Block:
    """Records of one width, in one flat list of cells, so that a column is a slice of it.

    Each record takes `stride` items, from `start` on. `lines` holds the line on which each record starts.
    Where only some cells were cut out, `picked` has their positions in the record.
    """

    def __init__(
        self,
        cells: list[str],
        stride: int,
        lines: Sequence[int],
        has_marks: bool = True,
        start: int = 0,
        picked: Sequence[int] = (),
    ) -> None:
        self.lines = lines
        self.picked = picked
        self._cells = cells
        self._stride = stride
        self._has_marks = has_marks
        self._start, self._stop = start, start + len(lines) * stride

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, span: slice) -> Block:
        start = self._start + (span.start or 0) * self._stride
        return Block(self._cells, self._stride, self.lines[span], self._has_marks, start, self.picked)

    def marked_row(self, index: int, width: int) -> list[str]:
        start = self._start + index * self._stride
        return self._cells[start : start + width]

    def column(self, at: int) -> list[str]:
        cells = self._marked_column(at)
        return _unmarked(cells) if self._has_marks else cells

    def texts(self, at: int) -> Sequence[str | None]:
        """The column, with None for a cell that has nothing in it, not even quotes."""
        cells = self._marked_column(at)
        if self._has_marks:
            return _texts(cells)
        return cells if all(cells) else [cell or None for cell in cells]

    def _marked_column(self, at: int) -> list[str]:
        first = self._start + (self.picked.index(at) if self.picked else at)
        return self._cells[first : self._stop : self._stride]


class Reader:
    """Reads one file's records, in order. `line` is the number of the next line.

    quoting: "double" as in RFC 4180, "none" or "backslash". The default is "double", except that it refuses
        a quoted cell whose lines could as well be rows of `width` cells, if that is given.
    skips_spaces: spaces after a separator are not part of the cell.
    one_line_each: a quote that is still open at the end of its line is bad quoting.
    """

    def __init__(
        self,
        separator: str,
        line: int = 1,
        quoting: str = "",
        width: int = 0,
        skips_spaces: bool = False,
        one_line_each: bool = False,
    ) -> None:
        self.line = line
        self._separator, self._quoting, self._width = separator, quoting, width
        self._skips_spaces, self._one_line_each = skips_spaces, one_line_each
        inner = rf"[^{re.escape(separator)}\r\n]"
        self._empty_quotes = re.compile(rf'""(?<!{inner}"")(?!{inner})')

    def records(self, text: str, more: Iterable[str] = ()) -> Iterator[Record]:
        """Every record of `text`, blank lines too. Where it ends inside quotes, reading goes on in `more`."""
        lines, taken = deque(io.StringIO(text, newline="")), list[str]()
        reader = self._csv_reader(lines, iter(more), taken)
        while lines:
            first, problem = self.line, ""
            try:
                cells = next(reader) or [""]
                if len(taken) > 1 and self._may_hold_rows(cells):
                    raise csv.Error("a quoted cell holds lines that could as well be rows")
            except csv.Error as error:
                extent = f", in a record that runs to line {first + len(taken) - 1}" * (len(taken) > 1)
                cells, problem = [taken[0]], f"bad quoting: {error}{extent}"
            raw = "".join(taken)
            self.line += len(taken)
            taken.clear()
            yield Record(first, _restored(cells) if '""' in raw or "\0" in raw else cells, raw, problem)

    def _csv_reader(self, lines: deque[str], later: Iterator[str], taken: list[str]) -> Iterator[list[str]]:
        """Moves each line that it reads from `lines` to `taken`, which the caller empties after a record."""

        def next_line() -> str:
            if taken and self._one_line_each:
                raise csv.Error("a quote is still open at the end of the line")
            while not lines:
                lines.extend(io.StringIO(next(later), newline=""))
            taken.append(line := lines.popleft())
            return self._marked(line) if '""' in line or "\0" in line or "\\" in line else line

        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        dialect: dict[str, Any] = {"delimiter": self._separator, "skipinitialspace": self._skips_spaces}
        return csv.reader(iter(next_line, None), strict=True, **dialect, **QUOTINGS[self._quoting])

    def _marked(self, line: str) -> str:
        """The line, with marks on what the csv module would lose."""
        if self._quoting == "backslash":  # one that escapes nothing, as in \N or C:\data, stays
            escape = rf'(\\[\\"\r\n{re.escape(self._separator)}])|\\'
            line = re.sub(escape, lambda found: found[1] or "\\\\", line)
        if '""' in line and self._quoting != "none":
            line = self._empty_quotes.sub(_QUOTED_EMPTY + '""', line)
        return line.replace("\0", _NUL)

    def _may_hold_rows(self, cells: list[str]) -> bool:
        has_enough = "".join(cells).count(self._separator) >= self._width - 1
        return has_enough and any(map(self._may_be_rows, cells, count()))

    def _may_be_rows(self, cell: str, column: int) -> bool:
        """Whether the cell is what two stray quotes would make of the rows between them."""
        between = self._width - 1
        if self._quoting or not self._width or cell.count(self._separator) < between:
            return False
        lines = re.split(r"[\r\n]+", cell)
        # Two lines are a sentence or an address if a space follows a comma, as it follows no separator.
        is_prose = self._separator in ",;" and f"{self._separator} " in cell and not self._skips_spaces
        if len(lines) < (3 if is_prose else 2):
            return False
        counts = [line.count(self._separator) for line in lines]
        return counts == [between - column, *[between] * (len(lines) - 2), column]

    def blocks(
        self,
        texts: Iterable[str],
        watched_column: int = 0,
        watched: frozenset[str] = frozenset(),
        used: Collection[int] | None = None,
    ) -> Iterator[Block | Record]:
        """Reads runs of whole lines. Blank lines are left out, unless there is only one column.

        A Record comes outside any Block if the caller must look at it: its quoting is bad, its width is
        wrong, or its cell in `watched_column` is one of `watched`. A block may lack the columns not `used`.
        """
        texts, picked = iter(texts), sorted({*(range(self._width) if used is None else used), watched_column})
        for text in filter(None, texts):
            block = self._cut_at_once(text, picked)
            if block is None:
                yield from self._gather(self.records(text, texts), watched_column, watched)
            elif watched and not watched.isdisjoint(column := block.column(watched_column)):
                yield from self._around(compress(count(), map(watched.__contains__, column)), block, text)
            else:
                yield block

    def _around(self, indexes: Iterable[int], block: Block, text: str) -> Iterator[Block | Record]:
        """The records at these indexes alone, and the blocks between them."""
        lines = cache(lambda: list(io.StringIO(text, newline="")))

        def raw(index: int) -> str:
            start, *end = (line - block.lines[0] for line in block.lines[index : index + 2])
            return "".join(lines()[start : end[0] if end else None])

        start = 0
        for index in indexes:
            yield block[start:index]
            if block.picked:
                yield next(Reader(self._separator, block.lines[index]).records(raw(index)))
            else:
                yield Record(block.lines[index], block.marked_row(index, self._width), partial(raw, index))
            start = index + 1
        yield block[start:]

    def _gather(
        self, records: Iterable[Record], watched_column: int, watched: frozenset[str]
    ) -> Iterator[Block | Record]:
        width = self._width
        cells: list[str] = []
        lines: list[int] = []
        for record in records:
            fits = len(record.marked) == width and not record.problem
            if fits and record.marked[watched_column].strip(_QUOTED_EMPTY) not in watched:
                cells += record.marked
                lines.append(record.line)
            elif not record.is_blank():
                yield from (Block(cells, width, lines), record)
                cells, lines = [], []
            if len(cells) > 1 << 18:
                yield Block(cells, width, lines)
                cells, lines = [], []
        yield Block(cells, width, lines)

    def _cut_at_once(self, text: str, picked: list[int]) -> Block | None:
        """Cuts regular text with a few string operations, which is faster than the csv module.

        Gives None for anything else, such as a blank line or a stray quote. Each line end becomes a cell
        of its own, so that a record of the wrong width puts the later ones out of step.
        """
        special = {"none": '"', "backslash": "\\"}.get(self._quoting)
        if self._skips_spaces or (special and special in text):
            return None
        text, width = text + "\n" * (text[-1] != "\n"), self._width
        if found := pick_cells(text, self._separator, width, picked, _QUOTED_EMPTY):
            cells, picked, has_marks = found
            first, self.line = self.line, self.line + len(cells) // len(picked)
            return Block(cells, len(picked), range(first, self.line), has_marks, picked=picked)
        cut = _all_quoted(text, self._separator, width) or _some_quoted(text, self._separator, width)
        if cut is None:
            return None
        cells, broken, has_marks = cut
        breaks: Counter[int] = Counter()
        for place in broken:
            if self._one_line_each or self._may_be_rows(cells[place], place % (width + 1)):
                return None
            breaks[place // (width + 1)] += line_breaks(cells[place])
        rows, first = len(cells) // (width + 1), self.line
        self.line += rows + sum(breaks.values())
        lines: Sequence[int] = range(first, self.line)
        if breaks:
            lines = list(accumulate((1 + breaks.get(row, 0) for row in range(rows - 1)), initial=first))
        return Block(cells, width + 1, lines, has_marks)


def _all_quoted(text: str, separator: str, width: int) -> Cut | None:
    line_end = "\r\n" if "\r" in text else "\n"
    if text[0] != '"' or not text.endswith('"' + line_end):
        return None
    spaced = text.replace(line_end, f'{separator}"\n"{separator}')
    rows = (len(spaced) - len(text)) // (5 - len(line_end))
    if text.count('"') != 2 * width * rows:
        return None
    if line_end != "\n" and not rows == text.count("\r") == text.count("\n"):
        return None
    cells = spaced[1:-2].split(f'"{separator}"')
    if not _is_regular(cells, width, rows):
        return None
    return (cells, [], False) if all(cells) else ([cell or _QUOTED_EMPTY for cell in cells], [], True)


def _some_quoted(text: str, separator: str, width: int) -> Cut | None:
    """Cuts the text with one quote in place of each quoted cell, and then puts those cells back."""
    line_end = f"{separator}\n{separator}"
    spaced = text.replace("\n", line_end)
    outside, inside = _split_at_quotes(spaced)
    if len(outside) == len(inside):  # a quote is still open
        return None
    outline, all_inside = '"'.join(outside), "".join(inside)
    if "\r" in outline and "\r" in (outline := outline.replace("\r" + line_end, line_end)):
        return None
    cells = outline.split(separator)
    cells.pop()
    places = list(accumulate(map(str.count, outside[:-1], repeat(separator))))
    rows = (len(spaced) - len(text)) // 2 - all_inside.count("\n")
    if not _is_regular(cells, width, rows) or list(map(cells.__getitem__, places)).count('"') != len(places):
        return None
    return _put_back(inside, all_inside, cells, places, line_end)


def _put_back(inside: list[str], all_inside: str, cells: list[str], places: list[int], line_end: str) -> Cut:
    """Puts the quoted cells, which are `inside`, at their places, with their line breaks as they were."""
    broken = []
    if "\n" in all_inside or "\r" in all_inside:
        inside = [cell.replace(line_end, "\n") for cell in inside]
        broken = [place for place, cell in zip(places, inside) if "\n" in cell or "\r" in cell]
    for place, cell in zip(places, inside):
        cells[place] = cell or _QUOTED_EMPTY
    return cells, broken, not all(inside)


def _split_at_quotes(text: str) -> tuple[list[str], list[str]]:
    """The pieces between quoted cells, and those cells."""
    parts = text.split('"')
    if len(parts) % 2 and not all(parts[2::2]):  # two quotes stand for one
        parts = _QUOTED_CELL.split(text)
        parts[1::2] = [cell.replace('""', '"') for cell in parts[1::2]]
    return parts[::2], parts[1::2]


def _is_regular(cells: list[str], width: int, rows: int) -> bool:
    return len(cells) == rows * (width + 1) and cells[width :: width + 1].count("\n") == rows


def line_breaks(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _restored(cells: list[str]) -> list[str]:
    return [_QUOTED_EMPTY if cell == _QUOTED_EMPTY + '""' else cell.replace(_NUL, "\0") for cell in cells]


def _unmarked(cells: list[str]) -> list[str]:
    return [cell.replace(_QUOTED_EMPTY, "") for cell in cells] if _QUOTED_EMPTY in "".join(cells) else cells


def _texts(cells: list[str]) -> list[str | None]:
    return [cell.replace(_QUOTED_EMPTY, "") if cell else None for cell in cells]
