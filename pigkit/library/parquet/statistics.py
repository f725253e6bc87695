"""What is known of a column's values in a row group, a stripe or a batch, before Pig gets them."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from math import inf
from typing import Any

from pyarrow import types

from pigkit.library.parquet.calendars import DAY, YEAR_1900, Calendar
from pigkit.library.parquet.values import python_values
from pigkit.streams.predicates import Spans
from pigkit.values import if_installed
from pigkit.values.arrow_types import pig_fields

Ends = Spans  # as the file records them, before `spans` allows for what they leave out

_ORDERED = ("boolean", "int", "long", "float", "double", "biginteger", "bigdecimal", "chararray", "datetime")
_PER_MILLISECOND = {"milliseconds": 1, "microseconds": 1000, "nanoseconds": 1_000_000}
_EPOCH_DAY = date(1970, 1, 1).toordinal()


def keeps_order(column: Any, type: str) -> bool:
    """Whether loading Arrow's field as this Pig type gives the values that its statistics describe."""
    (own,) = pig_fields([column])
    stored = column.type.value_type if types.is_dictionary(column.type) else column.type
    is_text = str(stored) in ("string", "large_string", "string_view")
    is_converted = (
        is_text != (own.type == "chararray") or types.is_duration(stored) or types.is_float16(stored)
    )
    is_same = own.type == type or (own.type, type) in (("int", "long"), ("float", "double"))
    return is_same and type in _ORDERED and not is_converted


def spans(ends: Ends, type: str) -> Spans:
    known = list(filter(None, ends or ()))
    if ends is None or not all(low <= high for low, high in known):  # some writers record NaN
        return None
    if type == "datetime" and any(low < YEAR_1900 for low, _ in known):  # these may be in another calendar
        return None
    # Statistics leave out NaN, which Pig puts above every number.
    return [*ends, (inf, inf)] if type in ("float", "double") and known else ends


def of_row_group(group: Any, column: Any) -> Ends:
    """pyarrow gives no statistics where their writer is known to have ordered values wrongly."""
    chunks = [
        chunk for chunk in map(group.column, range(group.num_columns)) if chunk.path_in_schema == column.name
    ]
    found = chunks[0].statistics if len(chunks) == 1 else None  # a nested field a.b has the path of `a.b`
    if found is None:
        return None
    nulls = found.null_count if found.has_null_count else None
    if not found.has_min_max:
        return [None] if nulls == group.num_rows else None
    if found.logical_type.type == "DATE":
        low, high = found.min_raw * DAY, found.max_raw * DAY
    elif found.logical_type.type == "TIMESTAMP":
        divisor = _PER_MILLISECOND[json.loads(found.logical_type.to_json())["timeUnit"]]
        low, high = found.min_raw // divisor, found.max_raw // divisor
    else:
        try:
            low, high = found.min, found.max
        except UnicodeDecodeError:  # a long text was cut in the middle of a character
            return None
    return [(low, high)] if nulls == 0 else [(low, high), None]


def of_batch(batch: Any, column: Any) -> Ends:
    """Measured, since a row group may hold a million rows, and Pig takes far longer to drop them."""
    from pyarrow import compute, repeat

    array, (field,) = batch.column(column.name), pig_fields([column])
    try:
        found = compute.min_max(array)
        low, high = (python_values(repeat(end, 1), field, Calendar({}))[0] for end in found.values())
    except (NotImplementedError, ValueError):  # a type that has no such function, or damaged text
        return None
    return [None] if low is None else [(low, high), *[None] * bool(array.null_count)]


class Stripes:
    """An ORC file's statistics. pyarrow has no call for them, so they come from pyorc, where installed."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    @cached_property
    def _file(self) -> Any:
        return if_installed("pyorc").Reader(self._stream)

    def ends(self, index: int, column: Any) -> Ends:
        if types.is_decimal(column.type) or not if_installed("pyorc"):  # ORC 1.5 recorded decimals wrongly
            return None
        with suppress(Exception):  # reading the stripe will report any damage
            if not self._file.row_index_stride:
                return None
            stripe = self._file.read_stripe(index)
            # Of each 10,000 rows. `statistics` merges these, and overlooks any that has no bounds.
            parts = stripe[self._file.schema.fields[column.name].column_id]._stats
            filled = [part for part in parts if part["number_of_values"]]
            ends = [(_number(part["minimum"], -1), _number(part["maximum"], 1)) for part in filled]
            has_nulls = sum(part["number_of_values"] for part in parts) < len(stripe)
            return [*ends, *[None] * has_nulls] if parts else None
        return None


def _number(value: Any, outwards: int) -> Any:
    """A time as milliseconds. Writers record a timestamp in various zones, so it is moved by two days."""
    if not isinstance(value, date):
        return value
    return (value.toordinal() - _EPOCH_DAY + 2 * outwards * isinstance(value, datetime)) * DAY
