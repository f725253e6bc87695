"""Reads a loader's `Source` as CSV, so that its splits give the rows that the whole file gives."""

from __future__ import annotations

import codecs
from itertools import chain

from pigkit.streams import Source, StreamError, WrongFormat
from pigkit.streams.source import HEAD_SIZE
from pigkit.type_names import Any, Callable, Collection, Iterable, Iterator
from pigkit.values.csv_header import BOM, Header, Lookalikes
from pigkit.values.csv_records import Block, Record


class CsvSource:
    """A CSV file or split. Every guess about the format is made from `head`, which all splits share."""

    def __init__(self, source: Source, encoding: str) -> None:
        try:
            if b"a,\r\n".decode(encoding, "replace") != "a,\r\n":  # lines are cut before they are decoded
                raise StreamError(f"the encoding '{encoding}' cannot be read; save the file as UTF-8")
        except LookupError:
            raise StreamError(f"there is no encoding '{encoding}'") from None
        self.source = source
        self.encoding = codecs.lookup(encoding).name
        self.has_bom = source.head.startswith(codecs.BOM_UTF8)
        self.has_stray_bytes = False  # whether any so far were not in the encoding
        self._blocks = source.blocks()
        self._head = source.head.removeprefix(codecs.BOM_UTF8)
        if len(source.head) >= HEAD_SIZE:  # its last line is cut off
            self._head = self._head[: max(map(self._head.rfind, b"\r\n")) + 1]
        self.head = self._decode(self._head)

    def read_ahead(self) -> None:
        """Refuses a file that is not text, and reads further if the header is not within the first 64 KB."""
        ahead = [next(self._blocks, b"")]
        if len(self.source.head) >= HEAD_SIZE > 2 * len(self._head):
            if self.source.start:
                raise WrongFormat("the first lines are too long for the file to be split; give 'split=false'")
            while sum(map(len, ahead)) < HEAD_SIZE and (block := next(self._blocks, b"")):
                ahead.append(block)
            self._head = b"".join(ahead)
            self.head = self._decode(self._head)
        self._blocks = chain(ahead, self._blocks)

    def count_titles(self, titles: Iterable[Record]) -> None:
        for _ in () if self.source.start else titles:
            self.source.warn("lines above the CSV header left out")

    def batches(
        self,
        header: Header,
        parse: Callable[[Block], dict[str, Any]],
        lookalikes: Lookalikes,
        is_row: Callable[[Record], bool],
        used: Collection[int],
        one_line_each: bool,
        quoting_advice: str = "",
    ) -> Iterator[Any]:
        """The columns that `parse` makes of the rows below the header.

        `is_row` is asked about each record that may be a header, or has the wrong count of cells.
        It may raise ValueError for a bad record. `used` has the positions of the cells that `parse` reads.
        """
        source, width = self.source, len(header.names)
        reader = header.reader(1 if source.start else header.last_line + 1, one_line_each)
        texts = map(self._decode, self._blocks_below(header.last_line))
        for found in reader.blocks(texts, lookalikes.column, lookalikes.spellings, used):
            if not isinstance(found, Block):
                try:
                    if found.problem:
                        raise ValueError(found.problem + quoting_advice)
                    if not is_row(found):
                        continue
                    if len(found.cells) != width:
                        raise ValueError(f"expected {width} cells, but found {len(found.cells)}")
                except ValueError as error:
                    source.bad(str(error), found.line)
                    continue
                found = found.as_block()
            yield from source.parse_records(found, parse, found.lines.__getitem__)  # type: ignore[arg-type]

    def _blocks_below(self, line: int) -> Iterator[bytes]:
        left = sum(map(len, self._head.splitlines(keepends=True)[:line]))
        if self.source.start:
            left -= self.source.start - len(codecs.BOM_UTF8) * self.has_bom
        for block in self._blocks:
            yield block[max(left, 0) :]
            left -= len(block)

    def _decode(self, data: bytes) -> str:
        if self.encoding != "utf-8" and codecs.BOM_UTF8[0] in data:  # joined files each bring their BOM
            return BOM.join(map(self._text, data.split(codecs.BOM_UTF8)))
        return self._text(data)

    def _text(self, data: bytes) -> str:
        try:
            return data.decode(self.encoding)
        except UnicodeDecodeError:
            self.has_stray_bytes = True
            return data.decode(self.encoding, "surrogateescape")
