"""ORC, which pyarrow turns into the same arrays as Parquet. A stripe is to ORC what a row group is to it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyarrow import orc

from pigkit.library.parquet import reading, statistics, writing
from pigkit.streams import Rows, Source
from pigkit.streams.choices import one_of

# Hive 3, and so OrcStorage, cannot open a file that has a timestamp with a zone.
_TIMESTAMP = pa.timestamp("ms")


def schema(source: Source) -> str | None:
    file, _ = _open(source)
    return file and reading.inferred_schema(source, file.schema)


def batches(source: Source, missing_columns: str) -> Iterator[Any]:
    file, stream = _open(source)
    if not file:
        return
    reader = reading.BatchReader(source, file.schema, missing_columns, {})
    columns = reader.columns or file.schema.names[:1]  # asked for none, pyarrow gives no rows
    stripes = statistics.Stripes(stream)
    for stripe in range(file.nstripes):
        # pyarrow does not tell where a stripe starts. An even spread is as good for sharing them out.
        if not source.holds(stripe * file.content_length // file.nstripes):
            continue
        if reader.skips(file.nrows // file.nstripes, partial(stripes.ends, stripe)):
            continue
        try:
            batch = file.read_stripe(stripe, columns)
        except (pa.ArrowException, OSError) as error:
            source.bad(f"stripe {stripe + 1} cannot be read: {error}")
        else:
            yield from reader.read(batch, 1, counted=f"stripe {stripe + 1}, row")


def _open(source: Source) -> tuple[Any, Any]:
    """The file and its bytes. None for a file that is empty, or is damaged and skipped."""
    try:
        stream = reading.opened(source, b"ORC", "ORC")
        return stream and orc.ORCFile(stream), stream
    except (pa.ArrowException, OSError) as error:
        source.bad(f"truncated or damaged: {error}")
        return None, None


def orc_bytes(rows: Rows, compression: str, scale: int | None) -> Iterator[bytes]:
    one_of("compression", compression.lower(), "zlib", "snappy", "lz4", "zstd", "none")
    codec = compression.lower().replace("none", "uncompressed")

    def writer(sink: Any, schema: Any) -> Any:
        opened = orc.ORCWriter(sink, compression=codec, dictionary_key_size_threshold=0.8)
        opened.write(schema.empty_table())  # the schema of a file with no rows
        return opened

    return writing.file_bytes(rows, scale, writer, _TIMESTAMP)
