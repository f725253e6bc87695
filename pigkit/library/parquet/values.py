"""Turns an Arrow array into Python's values for a Pig field, a whole level of nesting at a time."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, repeat
from typing import Any
from uuid import UUID

import pyarrow as pa
from pyarrow import types

from pigkit.library.parquet.calendars import DAY, Calendar
from pigkit.schema import Field
from pigkit.streams.batches import Packed
from pigkit.values import shown
from pigkit.values.arrow_types import is_uuid, kind_of
from pigkit.values.cells import cell_parser
from pigkit.values.names import positions
from pigkit.values.scalars import NUMBERS
from pigkit.values.times import from_millis

_OPEN = Field(None, "any")
_NESTED = ("tuple", "bag", "map")
# pyarrow wraps each value in an object on the way to a list. A memoryview is many times as fast.
_CODES = {pa.int32(): "i", pa.int64(): "q", pa.float32(): "f", pa.float64(): "d"}
_PER_MILLISECOND = {"ms": 1, "us": 1000, "ns": 1_000_000}
_EXACT = {"int32": ("int", "long"), "int64": ("long",), "double": ("double",)}  # Pig's types for Arrow's


class _Buffers(Packed):
    """Numbers or text that need no conversion, in Arrow's own layout."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def values(self) -> list[Any]:
        return _scalars(self._array)

    def packed(self) -> tuple[Any, ...]:
        array, (bits, items, *text) = self._array, self._array.buffers()
        start, end = array.offset, array.offset + len(array)
        if text:
            offsets = memoryview(items)[4 * start : 4 * end + 4].cast("i")
            column: tuple[Any, ...] = "offsets", offsets, memoryview(text[0] or b"")[offsets[0] : offsets[-1]]
        else:
            column = _CODES[array.type], _numbers(array)
        if not array.null_count:
            return column
        return "nulls", start % 8, memoryview(bits)[start // 8 : (end + 7) // 8], column


def column_of(array: Any, field: Field, calendar: Calendar) -> list[Any] | Packed:
    """As `python_values`, but makes no Python objects where Java can read the array itself."""
    if field.type == "chararray" and types.is_string(array.type):
        with suppress(pa.ArrowInvalid):  # Python's error says more about text that is not UTF-8
            array.validate(full=True)
            return _Buffers(array)
    is_exact = field.type in _EXACT.get(str(array.type), ())
    return _Buffers(array) if is_exact else python_values(array, field, calendar)


def python_values(array: Any, field: Field, calendar: Calendar) -> list[Any]:
    """The array's values, which the loader later converts to the field's type. Raises ValueError."""
    if types.is_dictionary(array.type):
        return python_values(array.dictionary_decode(), field, calendar)
    if is_uuid(array.type):
        return [each and str(UUID(bytes=each)) for each in array.storage.to_pylist()]
    if isinstance(array.type, pa.BaseExtensionType):
        return python_values(array.storage, field, calendar)
    kind = kind_of(array.type)
    if kind == "tuple":
        return _with_nulls(_tuples(array, field.fields, calendar), array)
    if kind in _NESTED:
        return _with_nulls(_collections(array, field, calendar), array)
    if kind == "datetime":
        millis = calendar.gregorian(_milliseconds(array), array.type)
        return millis if field.type == kind else [None if at is None else from_millis(at) for at in millis]
    return _plain_values(array, field, kind)


def _plain_values(array: Any, field: Field, kind: str) -> list[Any]:
    if field.type == "datetime" and kind in NUMBERS:
        raise ValueError("a time cannot be a number, which may count seconds or milliseconds")
    if kind == "chararray" and field.type in _NESTED:  # as the storer writes one that has no schema
        return list(map(cell_parser(field), array.to_pylist()))
    if types.is_time(array.type):
        return _scalars(array.cast(pa.string()))
    if types.is_duration(array.type):
        return _milliseconds(array)
    return _scalars(array.cast(pa.float32()) if types.is_float16(array.type) else array)


def _scalars(array: Any) -> list[Any]:
    code = _CODES.get(array.type)
    if not code or array.null_count or not len(array):
        return array.to_pylist()  # type: ignore[no-any-return]
    return _numbers(array).cast(code).tolist()  # type: ignore[call-overload,no-any-return]


def _numbers(array: Any) -> memoryview:
    size = array.type.bit_width // 8
    return memoryview(array.buffers()[1])[array.offset * size : (array.offset + len(array)) * size]


def _milliseconds(array: Any) -> list[Any]:
    """Times as milliseconds, Pig's finest unit. Using the raw numbers is quick, and needs no time zones."""
    is_days = types.is_date32(array.type)
    numbers = _scalars(array.view(pa.int32() if is_days else pa.int64()))
    unit = getattr(array.type, "unit", "ms")
    if is_days or unit == "s":
        factor = DAY if is_days else 1000
        return [each and each * factor for each in numbers]
    divisor = _PER_MILLISECOND[unit]
    return numbers if divisor == 1 else [each and each // divisor for each in numbers]


def _tuples(array: Any, fields: Sequence[Field], calendar: Calendar) -> list[Any]:
    """A struct's fields are found by name. A null struct gives a tuple of nulls."""
    children, names = array.flatten(), [child.name for child in array.type]
    if not fields:
        return list(zip(*(python_values(child, _OPEN, calendar) for child in children)))
    found = positions([str(field.name) for field in fields], names, keeps_case=True)
    lacking = [name for name, places in found.items() if len(places) != 1]
    if not lacking:
        children = [children[found[str(field.name)][0]] for field in fields]
    elif len(fields) != len(children) or any(field.name for field in fields):
        raise ValueError(f"the file has no field '{lacking[0]}' here, but {shown(names)}")
    return list(zip(*map(python_values, children, fields, repeat(calendar))))


def _collections(array: Any, field: Field, calendar: Calendar) -> list[Any]:
    """Lists as bags. A map whose keys are not text is a bag of keys and values."""
    is_map = kind_of(array.type) == "map" and field.type != "bag"
    if types.is_map(array.type):
        array = array.view(pa.list_(array.type.field(0)))
    items, inner = array.flatten(), field.fields[0] if field.fields else _OPEN
    flat: list[Any]
    if is_map:
        keys, values = items.flatten()
        flat = list(zip(python_values(keys, _OPEN, calendar), python_values(values, inner, calendar)))
    elif types.is_struct(items.type):
        flat = _tuples(items, field.fields, calendar)
    else:
        flat = list(zip(python_values(items, inner, calendar)))
    ends = list(accumulate(length or 0 for length in _scalars(array.value_lengths())))
    found = map(flat.__getitem__, map(slice, [0, *ends], ends))
    return list(map(dict, found) if is_map else found)


def _with_nulls(values: list[Any], array: Any) -> list[Any]:
    if not array.null_count:
        return values
    return [value if is_valid else None for value, is_valid in zip(values, array.is_valid().to_pylist())]
