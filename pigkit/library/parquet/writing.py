"""Stores rows as a Parquet file, holding one row group at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from typing import Any, Callable

import pyarrow as pa
import pyarrow.parquet as pq

from pigkit.schema import Field
from pigkit.streams import Rows, StreamError
from pigkit.values import Misfit
from pigkit.values.arrow_arrays import array_maker
from pigkit.values.arrow_types import TIMESTAMP, arrow_fields

_GROUP_BYTES = 32 << 20
_GROUP_ROWS = 1_000_000  # pyarrow would split a group of more than 2**20
_COMPRESSIONS = ("snappy", "zstd", "gzip", "lz4", "brotli", "none")


def parquet_bytes(rows: Rows, compression: str, scale: int | None) -> Iterator[bytes]:
    if compression.lower() not in _COMPRESSIONS:
        raise StreamError(f"compression is one of {', '.join(_COMPRESSIONS)}; not '{compression}'")

    def writer(sink: Any, schema: Any) -> Any:
        return pq.ParquetWriter(sink, schema, compression=compression, write_page_checksum=True)

    return file_bytes(rows, scale, writer, TIMESTAMP)


def file_bytes(rows: Rows, scale: int | None, open_writer: Callable[..., Any], time: Any) -> Iterator[bytes]:
    """`open_writer` gets a file and a schema, in which each datetime has the type `time`."""
    if scale is not None and scale > 38:
        raise StreamError(f"scale is at most 38, not {scale}")
    named = [Field(name, field.type, field.fields) for name, field in zip(rows.names, rows.fields)]
    schema, sink = pa.schema(arrow_fields(named, scale, time)), io.BytesIO()
    with open_writer(sink, schema) as writer:
        for group in _row_groups(rows, named, schema):
            writer.write(group)
            del group  # before the next is gathered
            yield sink.getvalue()
            sink.seek(0)  # pyarrow keeps its own count of the bytes written
            sink.truncate()
    yield sink.getvalue()


def _row_groups(rows: Rows, fields: Sequence[Field], schema: Any) -> Iterator[Any]:
    makers = list(map(array_maker, fields, schema))
    held: list[Any] = []
    size = count = 0
    for columns in rows.columns():
        try:
            arrays = [make(column) for make, column in zip(makers, columns)]
        except Misfit as error:
            raise StreamError(str(error)) from None
        held.append(pa.record_batch(arrays, schema=schema))
        size, count = size + held[-1].get_total_buffer_size(), count + len(held[-1])
        if size >= _GROUP_BYTES or count >= _GROUP_ROWS:
            yield pa.Table.from_batches(held)
            held, size, count = [], 0, 0
    if held:
        yield pa.Table.from_batches(held)
