"""What a loader reads from: one file, one split of a file, or one member of an archive."""

from __future__ import annotations

import io
from struct import Struct

from pigkit.schema import Field
from pigkit.streams.batches import Batch, Batcher
from pigkit.streams.errors import RECORD_ERRORS, StreamError, WrongFormat
from pigkit.streams.inputs import SPLIT_BY_STREAMING, Input
from pigkit.streams.plan import LoadPlan
from pigkit.streams.problems import Problems
from pigkit.type_names import Any, BinaryIO, Callable, Iterator, Mapping, Sequence, Union

Header = Union[bytes, tuple[bytes, ...]]
Columns = Mapping[str, Any]

BOM = b"\xef\xbb\xbf"
MAX_LINE = 256 << 20
HEAD_SIZE = 64 << 10  # as in org.pigkit.streams.Feeder
# How files start that are not lines of text. They are refused outright, because read as lines they would be
# nothing but bad records, which may be skipped.
_NOT_LINES: dict[Header, str] = {
    (b"\xff\xfe", b"\xfe\xff"): "the text is UTF-16; save it as UTF-8",
    b"\x1f\x8b\x08": "this is gzip data, so its name must end in .gz",
    tuple(
        b"BZh%d1AY&SY" % level for level in range(1, 10)
    ): "this is bzip2 data, so its name must end in .bz2",
    b"PK\x03\x04": "this is a zip archive or a workbook; unpack it, or save the sheet as CSV",
    b"\xfd7zXZ\0": "this is xz data; unpack it, or use gzip or bzip2",
    b"\x28\xb5\x2f\xfd": "this is zstd data, which only Pig reads, from a file whose name ends in .zst",
    b"\x89LZO\0": "this is lzop data, which only Pig reads, from a file whose name ends in .lzo",
    (b"\x04\x22\x4d\x18", b"\xff\x06\0\0sNaPpY"): "this is lz4 or framed Snappy data; unpack it",
}


class Block:
    """Whole lines, and where they lie. `line` numbers the first, and is None in a mid-file split."""

    __slots__ = ("count", "data", "line", "offset", "path")

    def __init__(self, path: str, data: bytes, offset: int, line: int | None) -> None:
        self.path = path
        self.data = data
        self.offset = offset
        self.line = line
        self.count = 0  # of its lines, once they have been read

    def lines(self) -> list[bytes]:
        if b"\r" in self.data or not self.data.endswith(b"\n"):
            lines = self.data.splitlines()
        else:
            lines = [line[:-1] for line in io.BytesIO(self.data)]  # faster than split() on long lines
        self.count = len(lines)
        return lines

    def place(self, index: int | None) -> str:
        if index is None:
            return self.path
        if self.line is not None:
            return f"{self.path}, line {self.line + index}"
        before = sum(map(len, self.data.splitlines(keepends=True)[:index]))
        return f"{self.path}, byte {self.offset + before}"


class Source:
    """A loader's input. Iterating gives its lines as bytes, with no line end or BOM.

    `path` and `name` say which file it is, and `start` is the offset of this split in it. `fields`
    are the loader's columns, and `wanted` names those that the script uses.
    `schema_is_inferred` says that the columns came from the loader's `infer_schema`.
    """

    def __init__(
        self, file: Input, plan: LoadPlan, fields: Sequence[Field], batcher: Batcher, problems: Problems
    ) -> None:
        self.path = file.path
        self.name = file.path.rpartition("/")[2]
        self.start = file.start
        self.fields = fields
        self.wanted = batcher.wanted
        self.schema_is_inferred = plan.schema_is_inferred
        self.block = Block(file.path, b"", 0, 1)
        self.index: int | None = None  # of the line in the block that the loader is working on
        self._file = file
        self._plan = plan
        self._batcher = batcher
        self._problems = problems
        self._stream: BinaryIO | None = None
        self._first_line: bytes | None = None
        self._defaults: dict[str, str | None] | None = None

    @property
    def head(self) -> bytes:
        """The file's first 64 KB, untouched, in every split. Under Hadoop Streaming, the split's own."""
        return self._file.head(HEAD_SIZE)

    @property
    def first_line(self) -> bytes:
        """The file's first line that is not blank, even where this split starts later."""
        if not self._file.has_head:
            raise StreamError(f"the loader needs the file's first line, but {SPLIT_BY_STREAMING}")
        return self.sample_line

    @property
    def sample_line(self) -> bytes:
        """A line to tell the format by: `first_line`, or under Hadoop Streaming this split's first."""
        if self._first_line is None:
            head = self.head.removeprefix(BOM)
            blank = head[: len(head) - len(head.lstrip())]
            start = max(blank.rfind(b"\n"), blank.rfind(b"\r")) + 1
            line = head[start:].partition(b"\n")[0].partition(b"\r")[0]
            self._first_line = line if line.strip() else b""
        return self._first_line

    @property
    def defaults(self) -> dict[str, str | None]:
        """Text from the path's `name=value` folders, for declared columns that the file may lack."""
        if self._defaults is None:
            self._defaults = self._plan.defaults(self.path)
        return self._defaults

    def check_spellings(self, own_names: Mapping[str, str]) -> None:
        """Gets the file's name for each inferred column. One such as `column_2` may fit another column."""
        from pigkit.values.names import folded  # slow to import

        known = self._plan.spellings
        for name, own in own_names.items():
            first = known.setdefault(name, own)
            if first != own and (folded(first) != folded(own) or own in known.values()):
                raise WrongFormat(
                    f"its column '{own}' and the first file's '{first}' would both be {name}; "
                    "load the files apart, or rename the columns"
                )

    @property
    def stream(self) -> BinaryIO:
        """The bytes, untouched, as a buffered file."""
        if self._stream is None:
            self._stream = self._file.open()
        return self._stream

    def read(self) -> bytes:
        """All the bytes, untouched."""
        return self._stream.read() if self._stream else b"".join(self._file)

    def seekable(self) -> BinaryIO:
        """The whole file, to read in any order. Of its records, this task reads those that it `holds`."""
        return self._file.seekable()

    def holds(self, offset: int) -> bool:
        """Whether this is the one split that holds the offset. The last also holds all beyond the file."""
        return self.start <= offset and (self._file.end is None or offset < self._file.end)

    def skips(self, count: int, spans_of: Callable[[str], Any]) -> bool:
        """Whether the script's FILTER drops all of `count` rows, given the `Spans` of each column it uses."""
        from pigkit.streams.predicates import may_pass  # slow to import

        if may_pass(self._plan.filter, spans_of):
            return False
        self._problems.good_records += count
        return True

    def __iter__(self) -> Iterator[bytes]:
        for block in self._placed_blocks():
            for self.index, line in enumerate(block.lines()):
                yield line
        self.index = None

    def parse_lines(self, parse: Callable[[bytes], Any], header: Header = ()) -> Iterator[Any]:
        """The row that `parse` makes of each line, unless that is None.

        Blank lines and those that start with `header` are left out. A line for which `parse` raises
        ValueError, LookupError or ArithmeticError is a bad record.
        """
        for line in self:
            if _is_record(line, header):
                try:
                    row = parse(line)
                except RECORD_ERRORS as error:
                    self._problems.bad(self._place(None), error)
                else:
                    if row is None:
                        self._problems.good_records += 1
                    else:
                        yield row

    def parse_blocks(
        self,
        parse: Callable[[list[bytes]], Columns],
        header: Header = (),
        shortcut: Callable[[bytes], Columns] | None = None,
    ) -> Iterator[Batch]:
        """As `parse_lines`, but `parse` makes a dict of the wanted columns from many lines.

        `shortcut` is tried first, on the lines uncut. It gives a row for every line, or raises ValueError.
        """
        for block in self._placed_blocks():
            if shortcut and (batch := self._batcher.attempt(block.data, shortcut)):
                block.count = batch.count
                yield batch
                continue
            lines = block.lines()
            records = _records(lines, header)
            indexes: list[int] = []

            def place(at: int, lines: list[bytes] = lines, indexes: list[int] = indexes) -> str:
                if not indexes:
                    indexes += [i for i, line in enumerate(lines) if _is_record(line, header)]
                return self.block.place(indexes[at])

            yield from self._batcher.batches(records, parse, place)

    def parse_records(
        self,
        records: Sequence[Any],
        parse: Callable[[Any], Columns],
        line_of: Callable[[int], int],
        counted: str = "",
    ) -> Iterator[Batch]:
        """As `parse_blocks`, for records that are not lines. `line_of(i)` locates `records[i]`.

        In a file that has no lines, `counted` says what that number counts from the file's start.
        """

        def place(at: int) -> str:
            return f"{self.path}, {counted} {line_of(at)}" if counted else self._place(line_of(at))

        return self._batcher.batches(records, parse, place)

    def bad(self, cause: str, line: int | None = None) -> None:
        """Fails the job, or under `bad_records=skip` counts a warning and returns."""
        self._problems.bad(self._place(line), cause)

    def warn(self, kind: str) -> None:
        """Counts a Pig warning."""
        self._problems.warn(kind, self._place(None))

    def _place(self, line: int | None) -> str:
        if line is None:
            return self.block.place(self.index)
        return f"{self.path}, line {line}" + (f" from byte {self.start}" if self.start else "")

    def _placed_blocks(self) -> Iterator[Block]:
        offset, number = self.start, 1
        for data in self.blocks():
            self.block = Block(self.path, data, offset, None if self.start else number)
            yield self.block
            offset += len(data)
            number += self.block.count

    def blocks(self) -> Iterator[bytes]:
        """The bytes in pieces that end where a line ends, with no BOM."""
        pending: list[bytes] = []
        size = 0
        at_start = not self.start
        for chunk in self._file:
            # A last CR waits, as its LF may start the next chunk.
            end = (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r", 0, -1) + 1)
            if end:
                data = b"".join([*pending, memoryview(chunk)[:end]])
                yield self._opening(data) if at_start else data
                pending, size, at_start = [], 0, False
            pending.append(chunk[end:])
            size += len(chunk) - end
            if size > MAX_LINE:
                raise WrongFormat(f"a line is longer than {MAX_LINE >> 20} MB")
        if size:
            data = b"".join(pending)
            yield self._opening(data) if at_start else data

    @staticmethod
    def _opening(data: bytes) -> bytes:
        for start, problem in _NOT_LINES.items():
            if data.startswith(start):
                raise WrongFormat(problem)
        return data.removeprefix(BOM)


def _is_record(line: bytes, header: Header) -> bool:
    return bool(line.strip()) and not (header and line.startswith(header))


def _records(lines: list[bytes], header: Header) -> list[bytes]:
    """The lines for which `_is_record` holds. For speed, most are passed by their first byte alone."""
    doubts = bytearray(256)
    for prefix in [b"\0", b" ", b"\t", b"\v", b"\f", *([header] if isinstance(header, bytes) else header)]:
        doubts[prefix[0] if prefix else 0] = 1
    in_doubt = Struct("1s" * len(lines)).pack(*lines).translate(doubts)  # an empty line packs as NUL
    if in_doubt.count(1) > len(lines) // 8:
        records = list(filter(bytes.strip, lines))
        return [line for line in records if not line.startswith(header)] if header else records
    records, at = list(lines), len(lines)
    while (at := in_doubt.rfind(1, 0, at)) >= 0:
        if not _is_record(lines[at], header):
            del records[at]
    return records
