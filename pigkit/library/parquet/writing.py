"""Stores rows as a Parquet file, holding one row group at a time."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from typing import Any, Callable

import pyarrow as pa
import pyarrow.parquet as pq

from pigkit.library.parquet.types import PIG_TYPE, TIMESTAMP, arrow_fields
from pigkit.schema import Field
from pigkit.streams import Rows, StreamError
from pigkit.values import Misfit
from pigkit.values.coercion import Converter
from pigkit.values.json_writing import json_writer
from pigkit.values.pig_text import to_bytes, to_text
from pigkit.values.policies import Policy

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


def arrow_table(fields: Sequence[Field], rows: Sequence[Sequence[Any]]) -> Any:
    """The rows as they would be stored."""
    schema = pa.schema(arrow_fields(fields, None))
    makers = map(_array_maker, fields, schema)
    return pa.table([make([row[at] for row in rows]) for at, make in enumerate(makers)], schema=schema)


def _row_groups(rows: Rows, fields: Sequence[Field], schema: Any) -> Iterator[Any]:
    makers = list(map(_array_maker, fields, schema))
    held: list[Any] = []
    size = count = 0
    for columns in rows.columns():
        held.append(pa.record_batch([make(column) for make, column in zip(makers, columns)], schema=schema))
        size, count = size + held[-1].get_total_buffer_size(), count + len(held[-1])
        if size >= _GROUP_BYTES or count >= _GROUP_ROWS:
            yield pa.Table.from_batches(held)
            held, size, count = [], 0, 0
    if held:
        yield pa.Table.from_batches(held)


class _Stored(Policy):
    """Pig trusts functions, so a value may not be of its declared type. An untyped one may be of any."""

    scalars = {  # noqa: RUF012
        **Policy.scalars,
        "bytearray": lambda value: value if isinstance(value, bytes) else to_bytes(to_text(value)),
    }
    untyped_nests = False

    def misfit(self, converter: Any, value: Any, words: dict[str, Any]) -> Misfit:
        return Misfit("{path} is declared {declared}, but holds {value}: {why}".format(**words))


def _array_maker(field: Field, arrow_field: Any) -> Callable[[Sequence[Any]], Any]:
    # pyarrow alone would turn 1.5 into 1 for an int.
    check, prepare = Converter(field, _Stored()).column, _as_stored(field, arrow_field)

    def make(column: Sequence[Any]) -> Any:
        try:
            values = check(column)
            return pa.array(list(map(prepare, values)) if prepare else values, arrow_field.type)
        except Misfit as error:
            raise StreamError(str(error)) from None
        except (pa.ArrowInvalid, OverflowError) as error:
            advice = "; with no option 'scale', every digit is kept" * ("decimal" in str(arrow_field.type))
            raise StreamError(
                f"a value of {field.name} does not fit {arrow_field.type}: {error}{advice}"
            ) from None

    return make


def _as_stored(field: Field, arrow_field: Any) -> Callable[[Any], Any] | None:
    """A function that turns into text the parts of a value that are stored as text. None if no part is."""
    if arrow_field.metadata and PIG_TYPE in arrow_field.metadata:
        write = to_text if field.type.startswith("big") else json_writer(field)
        return lambda value: None if value is None else write(value)
    if field.type == "map":
        inner = _as_stored(field.fields[0], arrow_field.type.item_field)
        return inner and (lambda entries: entries and {key: inner(each) for key, each in entries.items()})
    if field.type == "bag":
        row = _as_stored(Field(None, "tuple", field.fields), arrow_field.type.value_field)
        return row and (lambda bag: bag and list(map(row, bag)))
    return _each_as_stored(list(map(_as_stored, field.fields, arrow_field.type))) if field.fields else None


def _each_as_stored(parts: list[Any]) -> Callable[[Any], Any] | None:
    """As `_as_stored` for a tuple, given that function for each of its fields."""
    if not any(parts):
        return None
    return lambda items: items and tuple(part(each) if part else each for part, each in zip(parts, items))
