"""Files as runs of byte chunks: those that Hadoop reads, local ones, and the members of archives."""

from __future__ import annotations

import io
import os
from itertools import chain

from pigkit.streams.errors import Damaged, StreamError, WrongFormat
from pigkit.type_names import IO, Any, BinaryIO, Callable, Iterable, Iterator

CHUNK = 256 << 10
# org.pigkit.streams.InputFiles holds the same endings, and such a file is never split.
_COMPRESSED = (".gz", ".tgz", ".bz2", ".deflate")
_FOR_HADOOP = (".zst", ".lz4", ".snappy", ".lzo", ".lzo_deflate")
_LZO_INDEX = (".lzo.index", ".lzo.index.tmp")  # hadoop-lzo writes one beside the data
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2")
_GZIP_WBITS = 31
SPLIT_BY_STREAMING = (
    f"Hadoop Streaming split it. Give the job -D mapreduce.input.fileinputformat.split.minsize={2**63 - 1}"
)


class Input:
    """A file or a split of one. Iterating gives its bytes in chunks, none empty, once.

    A split that starts in mid-file brings the file's `head`, except under Hadoop Streaming.
    """

    end: int | None = None  # set only for a loader that seeks, in a split that is not its file's last

    def __init__(
        self,
        path: str,
        chunks: Iterable[bytes],
        start: int = 0,
        head: bytes | None = None,
        is_plain: bool = False,
    ) -> None:
        self.path = path
        self.is_plain = is_plain  # its bytes are not compressed, whatever its name says
        self.start = start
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
                raise StreamError("ask for source.head or source.first_line before reading the source")
            while len(self._ahead) < size and (chunk := next(self._chunks, b"")):
                self._ahead += chunk
            self._head = self._ahead[:size]
        return self._head

    def open(self) -> BinaryIO:
        return io.BufferedReader(_ChunkReader(self), 64 << 10)

    def seekable(self) -> BinaryIO:
        """The whole file. Bytes that come only once, as from a pipe or an archive, are copied to disk."""
        import tempfile
        import weakref

        if self.start or self.size_read:
            raise StreamError("source.seekable() needs @loader(seeks=True), and must come before any reading")
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        copy.writelines(self)
        copy.seek(0)
        return copy

    def previewed(self) -> tuple[Input, Input]:
        """Two views of the file: one to peek at, and one that replays what was peeked at and reads on."""
        kept: list[bytes] = []

        def preview() -> Iterator[bytes]:
            for chunk in self:
                kept.append(chunk)
                yield chunk

        first, second = (
            Input(self.path, each, self.start, None, self.is_plain) for each in (preview(), chain(kept, self))
        )
        return first, second

    def decompressed(self) -> Input:
        """The file's content, if the ending of its name says that it is compressed. Otherwise itself."""
        name = self.path.lower()
        return (
            Input(self.path, _decompress(self, name))
            if name.endswith(_COMPRESSED) and not self.is_plain
            else self
        )


class FileInput(Input):
    """An open file, or the split of it from `start` to `end`."""

    def __init__(self, path: str, stream: BinaryIO, start: int = 0, end: int | None = None) -> None:
        super().__init__(path, chunks_of(stream), start)
        self.end = end
        self._stream = stream

    def seekable(self) -> BinaryIO:
        self._chunks, self._ahead = iter(()), b""  # what the loader passes over is never read
        self._stream.seek(0)
        return self._stream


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


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def _decompress(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Reads streams that `cat` or pbzip2 has joined, and passes over zeros that pad them.

    `bz2.open` takes damage early in a later stream for the end, and `gzip.open` accepts an empty file.
    """
    import zlib

    def start_stream() -> Any:
        if name.endswith(".bz2"):
            from bz2 import BZ2Decompressor  # some builds of Python lack it

            return BZ2Decompressor()
        return zlib.decompressobj(zlib.MAX_WBITS if name.endswith(".deflate") else _GZIP_WBITS)

    stream = start_stream()
    for data in chunks:
        while True:
            if stream.eof:
                if not (data := data.lstrip(b"\0")):
                    break
                stream = start_stream()
            try:
                chunk = stream.decompress(data, CHUNK)
            except (OSError, zlib.error) as error:
                raise Damaged(str(error)) from error
            # zlib hands back the input that it had no room to decompress, and bz2 keeps it.
            data = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
            if chunk:
                yield chunk
            elif not data:
                break
    if not stream.eof:
        raise Damaged("the file ends in the middle of its compressed data")


def is_hidden(name: str, is_folder: bool, dot_folders: bool) -> bool:
    if is_folder and "=" in name:  # a partition, as of Spark's column _c0
        return False
    if name.endswith(_LZO_INDEX):
        return True
    return name.startswith("_" if is_folder and dot_folders else ("_", "."))


def local_inputs(path: str, dot_folders: bool) -> Iterator[Input]:
    """The file, or those in the folder at any depth, in order of name."""
    if not os.path.isdir(path):
        with open(path, "rb") as stream:
            name = _unless_for_hadoop(os.path.abspath(path))
            yield FileInput(name, stream) if stream.seekable() else Input(name, chunks_of(stream))
        return
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if not is_hidden(entry.name, entry.is_dir(), dot_folders):
            yield from local_inputs(entry.path, dot_folders)


def _unless_for_hadoop(path: str) -> str:
    if path.endswith(_FOR_HADOOP):
        raise WrongFormat(f"{path}: this compression is read only under Pig, and not inside an archive")
    return path


def _member_path(archive: str, member: str, dot_folders: bool) -> str | None:
    """None for a member that is hidden."""
    parts = [part for part in member.split("/") if part.strip(".")]
    hidden = (is_hidden(part, at < len(parts), dot_folders) for at, part in enumerate(parts, 1))
    return None if any(hidden) else "/".join([archive, *parts])


def members(archive: Input, dot_folders: bool, on_link: Callable[[str], None]) -> Iterator[Input]:
    """The files in a tar archive. It is read in one pass, so links cannot be followed."""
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

    def content(stream: IO[bytes]) -> Iterator[bytes]:
        try:
            yield from chunks_of(stream)
        except tarfile.TarError as error:
            raise Damaged(str(error)) from error

    try:
        # With ignore_zeros, archives that `cat` has joined are all read.
        with tarfile.open(fileobj=archive.open(), mode="r|", tarinfo=Header, ignore_zeros=True) as tar:
            while member := tar.next():
                tar.members.clear()  # type: ignore[attr-defined]  # tarfile would remember every member
                if not (path := _member_path(archive.path, member.name, dot_folders)):
                    continue
                if member.islnk() or member.issym():
                    on_link(path)
                elif member.isfile() and (stream := tar.extractfile(member)):
                    yield Input(_unless_for_hadoop(path), content(stream))
    except tarfile.TarError as error:
        raise Damaged(str(error)) from error
