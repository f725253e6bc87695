"""Cuts CSV text into records and cells. Runs on Python 3."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from itertools import accumulate, compress, count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

MAX_CELL = 256 << 20

# No decoded text holds a lone high surrogate, so these can serve as marks. The first tells `""`, the empty
# string, from a cell with nothing in it, which is null. It is taken out wherever it lands.
_QUOTED_EMPTY = "\ud800"
_NUL = "\ud801"  # before Python 3.11, the csv module refuses NUL


class CsvError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def separator_of(option: str) -> str:
    """The character that a `separator=` option means."""
    separator = "\t" if option.lower() in ("tab", "\\t") else option
    if len(separator) != 1 or separator.isalnum() or separator in '"\r\n.+-':
        raise ValueError(f"the separator is one character, such as , or ; or the word tab; not '{option}'")
    return separator


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Record:
    """One record. `raw` is its text with the line end. If its quoting is bad, `problem` says how."""

    __slots__ = ("line", "marked", "problem", "raw")

    def __init__(self, line: int, marked: list[str], raw: str, problem: str = "") -> None:
        self.line = line
        self.marked = marked
        self.raw = raw
        self.problem = problem

    @property
    def cells(self) -> list[str]:
        return _unmarked(self.marked)

    @property
    def texts(self) -> list[str | None]:
        """The cells, with None for one that has nothing in it, not even quotes."""
        return _texts(self.marked)

    def is_blank(self) -> bool:
        return len(self.marked) == 1 and not self.raw.strip()

    def is_all_quoted(self, separator: str) -> bool:
        return self.raw.rstrip("\r\n") == separator.join(map(quoted, self.cells))

    def as_block(self) -> Block:
        return Block(self.marked, len(self.marked), [self.line])


class Block:
    """Records of one width, as one flat list of cells, so that a column is a slice of it.

    Each record takes `stride` items. `lines` holds the number of the line on which each starts.
    """

    def __init__(self, cells: list[str], stride: int, lines: Sequence[int], has_marks: bool = True) -> None:
        self.lines = lines
        self._cells = cells
        self._stride = stride
        self._has_marks = has_marks

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, span: slice) -> Block:
        start, stop, _ = span.indices(len(self))
        if stop - start == len(self):
            return self
        cells = self._cells[start * self._stride : stop * self._stride]
        return Block(cells, self._stride, self.lines[span], self._has_marks)

    def column(self, at: int) -> list[str]:
        cells = self._cells[at :: self._stride]
        return _unmarked(cells) if self._has_marks else cells

    def texts(self, at: int) -> Sequence[str | None]:
        """The column, with None for a cell that has nothing in it, not even quotes."""
        cells = self._cells[at :: self._stride]
        if self._has_marks:
            return _texts(cells)
        return cells if all(cells) else [cell or None for cell in cells]


class Reader:
    """Reads one file's records, in order. `line` is the number of the next line.

    skips_spaces: spaces after a separator are not part of the cell.
    one_line_each: a quote that is still open at the end of its line is bad quoting.
    """

    def __init__(
        self, separator: str, line: int = 1, skips_spaces: bool = False, one_line_each: bool = False
    ) -> None:
        self.line = line
        self._separator = separator
        self._skips_spaces = skips_spaces
        self._one_line_each = one_line_each

    def records(self, text: str, more: Iterable[str] = ()) -> Iterator[Record]:
        """Every record of `text`, blank lines too. Where it ends inside quotes, reading goes on in `more`."""
        lines, later = deque(io.StringIO(text, newline="")), iter(more)
        taken: list[str] = []
        inner = rf"[^{re.escape(self._separator)}\r\n]"
        empty_quotes = re.compile(rf'""(?<!{inner}"")(?!{inner})')

        def next_line() -> str:
            if taken and self._one_line_each:
                raise csv.Error("a quote is still open at the end of the line")
            while not lines:
                lines.extend(io.StringIO(next(later), newline=""))
            taken.append(line := lines.popleft())
            return (empty_quotes.sub(_QUOTED_EMPTY + '""', line) if '""' in line else line).replace(
                "\0", _NUL
            )

        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        reader = csv.reader(
            iter(next_line, None), delimiter=self._separator, skipinitialspace=self._skips_spaces, strict=True
        )
        while lines:
            first, problem = self.line, ""
            try:
                cells = next(reader) or [""]
            except csv.Error as error:
                extent = f", in a record that runs to line {first + len(taken) - 1}" * (len(taken) > 1)
                cells, problem = [taken[0]], f"bad quoting: {error}{extent}"
            raw = "".join(taken)
            if '""' in raw or "\0" in raw:
                cells = [_QUOTED_EMPTY if c == _QUOTED_EMPTY + '""' else c.replace(_NUL, "\0") for c in cells]
            self.line += len(taken)
            taken.clear()
            yield Record(first, cells, raw, problem)

    def blocks(
        self, texts: Iterable[str], width: int, watched_column: int = 0, watched: frozenset[str] = frozenset()
    ) -> Iterator[Block | Record]:
        """Reads runs of whole lines. Blank lines are left out, unless there is only one column.

        A record comes alone if the caller must look at it: its quoting is bad, it has not `width` cells,
        or its cell in `watched_column` is one of `watched`.
        """
        texts = iter(texts)
        for text in filter(None, texts):
            first = self.line
            block = self._cut_at_once(text, width)
            if block is None:
                yield from self._gather(self.records(text, texts), width, watched_column, watched)
                continue
            column, start = block.column(watched_column) if watched else [], 0
            if not watched.isdisjoint(column):
                lines = text.split("\n")
                for at in compress(count(), map(watched.__contains__, column)):
                    yield block[start:at]
                    line, start = block.lines[at], at + 1
                    end = block.lines[start] if start < len(block) else self.line
                    raw = "\n".join(lines[line - first : end - first]) + "\n"
                    yield from Reader(self._separator, line).records(raw)
            yield block[start:]

    @staticmethod
    def _gather(
        records: Iterable[Record], width: int, watched_column: int, watched: frozenset[str]
    ) -> Iterator[Block | Record]:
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

    def _cut_at_once(self, text: str, width: int) -> Block | None:
        """Cuts regular text with a few string operations, twice as fast as the csv module.

        Gives None for anything else, such as a blank line or a stray quote. On the way, \\0 stands between
        cells, and a cell of \\1 ends each record.
        """
        if self._skips_spaces or "\0" in text or "\1" in text:
            return None
        text += "\n" * (text[-1] != "\n")
        line_end = "\r\n" if "\r" in text else "\n"
        if line_end != "\n" and text.count("\r") != text.count(line_end):
            return None
        height, stride = text.count("\n"), width + 1
        lines: Sequence[int] = range(self.line, self.line + height)
        if text[0] == '"' and text.count('"') == 2 * width * height and text.endswith('"' + line_end):
            between = f'"{self._separator}"'
            cells = f'{between}{text[1:]}"'.replace(f'"{line_end}"', f"{between}\1{between}").split(between)
            has_marks = '""' in text
            if has_marks:
                cells = [cell or _QUOTED_EMPTY for cell in cells]
        else:
            joined, has_marks = _without_quotes(text, self._separator)
            cells = joined.split("\0")
            if "\n" in joined and not self._one_line_each:
                heights = (1 + record.count("\n") for record in joined.split("\1")[:-2])
                lines = list(accumulate(heights, initial=self.line))
        cells = cells[1:-1]
        if len(cells) != len(lines) * stride or cells[width::stride].count("\1") != len(lines):
            return None
        self.line += height
        return Block(cells, stride, lines, has_marks)


def _without_quotes(text: str, separator: str) -> tuple[str, bool]:
    """The cells, each between two \\0, and whether any is marked. No cells if a quote is out of place."""
    parts = text.split('"')
    inside = parts[1::2]
    # In the outline, one quote stands for each quoted stretch. Two in a row had a quote between them.
    outline = "\0" + '"'.join(parts[::2]).replace("\r", "").replace(separator, "\0").replace("\n", "\0\1\0")
    if not inside:
        return outline, False
    quoted_cells = len(inside) - parts[2:-1:2].count("")
    if len(parts) % 2 == 0 or not quoted_cells == outline.count('\0"') == outline.count('"\0'):
        return "", False
    has_marks = not all(inside)
    if has_marks:
        inside = [stretch or _QUOTED_EMPTY for stretch in inside]
    return outline.replace("%", "%%").replace('"', '"%s').replace('\0"', "\0") % tuple(inside), has_marks


def _unmarked(cells: list[str]) -> list[str]:
    return [cell.replace(_QUOTED_EMPTY, "") for cell in cells] if _QUOTED_EMPTY in "".join(cells) else cells


def _texts(cells: list[str]) -> list[str | None]:
    return [cell.replace(_QUOTED_EMPTY, "") if cell else None for cell in cells]
