"""Files as runs of byte chunks: those that Hadoop reads, local ones, and the members of archives."""

from __future__ import annotations

import io
import os

from pigkit.streams.errors import Damaged, StreamError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from typing import IO, Any, BinaryIO

CHUNK = 256 << 10
COMPRESSED = (".gz", ".tgz", ".bz2")
# org.pigkit.Splits holds the same endings, and splits no such file.
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2")
SPLIT_BY_STREAMING = (
    f"Hadoop Streaming split it. Give the job -D mapreduce.input.fileinputformat.split.minsize={2**63 - 1}"
)


class Input:
    """A file or a split of one. Iterating gives its bytes in chunks, none empty, once.

    A split that starts in mid-file brings the file's `head`, except under Hadoop Streaming.
    `folders` holds its partition values.
    """

    def __init__(
        self,
        path: str,
        chunks: Iterable[bytes],
        start: int = 0,
        head: bytes | None = None,
        folders: Mapping[str, str | None] | None = None,
    ) -> None:
        self.path = path
        self.start = start
        self.folders = folders or {}
        self.size_read = 0
        self.has_head = head is not None or not start
        self._chunks = iter(chunks)
        self._head = head
        self._ahead = b""

    def __iter__(self) -> Input:
        return self

    def __next__(self) -> bytes:
        chunk, self._ahead = self._ahead or next(self._chunks), b""
        self.size_read += len(chunk)
        return chunk

    def head(self, size: int) -> bytes:
        """The first bytes of the file. This consumes none."""
        if self._head is None:
            if self.size_read:
                raise StreamError("ask for source.first_line before reading the source")
            while len(self._ahead) < size and (chunk := next(self._chunks, b"")):
                self._ahead += chunk
            self._head = self._ahead[:size]
        return self._head

    def open(self) -> BinaryIO:
        return io.BufferedReader(_ChunkReader(self), 64 << 10)


class _ChunkReader(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(rest), len(buffer))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def chunks_of(stream: IO[bytes], name: str = "") -> Iterator[bytes]:
    """The stream's bytes, decompressed as the ending of `name` says."""
    if not name.lower().endswith(COMPRESSED):
        yield from iter(lambda: stream.read(CHUNK), b"")
        return
    import gzip
    import zlib

    try:
        if name.lower().endswith(".bz2"):
            yield from _bunzipped(stream)
        else:
            with gzip.open(stream) as unpacked:
                yield from iter(lambda: unpacked.read(CHUNK), b"")
    except (EOFError, OSError, zlib.error) as error:
        raise Damaged(str(error)) from error


def _bunzipped(stream: IO[bytes]) -> Iterator[bytes]:
    """pbzip2 and `cat` join bzip2 streams. `bz2.open` takes damage early in a later one for the end."""
    from bz2 import BZ2Decompressor

    unpacker = BZ2Decompressor()
    for data in chunks_of(stream):
        while data or not (unpacker.eof or unpacker.needs_input):
            if unpacker.eof:
                if not data.strip(b"\0"):  # padding
                    break
                unpacker = BZ2Decompressor()
            if chunk := unpacker.decompress(data, CHUNK):
                yield chunk
            data = unpacker.unused_data
    # needs_input turns true when the input is used up, even where output is still to come.
    while not unpacker.eof:
        if not (chunk := unpacker.decompress(b"", CHUNK)):
            raise EOFError("the file ends in the middle of its bzip2 data")
        yield chunk


def is_hidden(name: str, dot_is_shown: bool = False) -> bool:
    return name.startswith("_" if dot_is_shown else ("_", "."))


def local_inputs(path: str, dot_folders: bool) -> Iterator[Input]:
    """The file, or those in the folder at any depth, in order of name."""
    if not os.path.isdir(path):
        with open(path, "rb") as stream:
            yield Input(os.path.abspath(path), chunks_of(stream, path))
        return
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if not is_hidden(entry.name, dot_folders and entry.is_dir()):
            yield from local_inputs(entry.path, dot_folders)


def members(archive: Input, dot_folders: bool, on_link: Callable[[str], None]) -> Iterator[Input]:
    """The files in a tar archive, read in one pass, which cannot go back to a link's target."""
    import tarfile

    class Header(tarfile.TarInfo):
        # tarfile takes a cut or corrupt header for the end of the archive, and says nothing.
        may_end = False

        @classmethod
        def fromtarfile(cls, tar: Any) -> Any:
            may_end, cls.may_end = cls.may_end, False
            try:
                return super().fromtarfile(tar)
            except tarfile.HeaderError as error:
                cls.may_end = type(error).__name__ == "EOFHeaderError"  # a block of zeros
                if cls.may_end or (may_end and type(error).__name__ == "EmptyHeaderError"):
                    raise
                raise Damaged(f"{error} in the tar archive") from error

    def content(stream: IO[bytes], name: str) -> Iterator[bytes]:
        try:
            yield from chunks_of(stream, name)
        except tarfile.TarError as error:
            raise Damaged(str(error)) from error

    try:
        # With ignore_zeros, archives that `cat` has joined are all read.
        with tarfile.open(fileobj=archive.open(), mode="r|", tarinfo=Header, ignore_zeros=True) as tar:
            while member := tar.next():
                tar.members.clear()  # type: ignore[attr-defined]  # or memory grows with each
                *folders, name = [part for part in member.name.split("/") if part.strip(".")] or [""]
                if is_hidden(name) or any(is_hidden(folder, dot_folders) for folder in folders):
                    continue
                path = "/".join([archive.path, *folders, name])
                if member.islnk() or member.issym():
                    on_link(path)
                elif member.isfile() and (stream := tar.extractfile(member)):
                    yield Input(path, content(stream, name), folders=archive.folders)
    except tarfile.TarError as error:
        raise Damaged(str(error)) from error
