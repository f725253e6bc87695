"""Arrow's values in forms that DuckDB and Python take whole. Both drop nanoseconds and refuse far dates."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyarrow import compute, types

from pigkit.values.arrow_types import kind_of


def exact(array: Any) -> Any:
    """Times, as text in UTC, and the widest decimals are spelled out. A duration is its nanoseconds."""
    uniform = array.cast(_at_each_depth(_uniform, array.type))
    spelled = uniform.cast(_at_each_depth(_spelled, uniform.type))
    if types.is_timestamp(uniform.type) or types.is_time(uniform.type):  # the unit must not show
        return compute.ascii_rtrim(compute.ascii_rtrim(spelled, "0"), ".")
    return spelled


def _uniform(kind: Any) -> Any:
    if types.is_timestamp(kind):
        return pa.timestamp("ms" if kind.unit == "s" else kind.unit)
    if types.is_time(kind):
        return pa.time64("ns")
    return pa.duration("ns") if types.is_duration(kind) else pa.float32() if types.is_float16(kind) else kind


def _spelled(kind: Any) -> Any:
    return pa.string() if types.is_temporal(kind) or types.is_decimal256(kind) else kind


def _at_each_depth(change: Callable[[Any], Any], kind: Any) -> Any:
    if types.is_dictionary(kind):
        return change(kind.value_type)
    if not types.is_nested(kind):
        return change(kind)
    inside = [it.with_type(_at_each_depth(change, it.type)) for it in map(kind.field, range(kind.num_fields))]
    if kind_of(kind) == "map":
        return pa.map_(*inside[0].type)
    return pa.struct(inside) if types.is_struct(kind) else pa.list_(inside[0])
