"""Rebuilds a file's bytes from the lines that Hadoop Streaming hands to a mapper."""

from __future__ import annotations

from pigkit.streams.errors import StreamError
from pigkit.streams.inputs import ARCHIVES, SPLIT_BY_STREAMING, Input, chunks_of
from pigkit.type_names import IO, Iterator, Mapping

FILE = "mapreduce_map_input_file"
_EXACT_LINES = r"-D textinputformat.record.delimiter=$'\n'"
_HADOOP_DECOMPRESSES = (".gz", ".bz2", ".deflate")
_BOM_SIZE = 3


def from_stdin(stdin: IO[bytes], job: Mapping[str, str], path: str, may_split: bool) -> Input:
    """`job` is the environment, in which Hadoop Streaming puts every setting of the job."""
    if not job.get(FILE):
        return Input(path, chunks_of(stdin), is_plain=True)
    start, name = int(job.get("mapreduce_map_input_start", 0)), path.lower()
    is_archive = name.endswith(ARCHIVES)
    if start and (is_archive or not may_split):
        raise StreamError(f"{path} must be read whole, but {SPLIT_BY_STREAMING}")
    chunks = chunks_of(stdin)
    # By default Hadoop turns every CR and CRLF into LF.
    if job.get("textinputformat_record_delimiter") != "\n":
        if is_archive:
            raise StreamError(f"{path}: Hadoop would change the archive's bytes. Give the job {_EXACT_LINES}")
        return Input(path, chunks, start, is_plain=True)
    is_plain = name.endswith(_HADOOP_DECOMPRESSES)
    size = None if is_plain else int(job.get("mapreduce_map_input_length", 0))
    return Input(path, _without_added_break(chunks, size, is_archive), start, is_plain=is_plain)


def _without_added_break(chunks: Iterator[bytes], size: int | None, is_archive: bool) -> Iterator[bytes]:
    """Hadoop drops a BOM, and ends the last line whether or not the file did."""
    last, received = b"", 0
    for chunk in chunks:
        if last:
            yield last
        last, received = chunk, received + len(chunk)
    # A decompressed file has no known size, but a tar ends in zeros.
    was_added = is_archive if size is None else received - 1 in (size, size - _BOM_SIZE)
    if was_added:
        last = last.removesuffix(b"\n")
    if last:
        yield last
