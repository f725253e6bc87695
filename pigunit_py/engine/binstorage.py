"""Writes given rows in the format of Pig's BinStorage, in which every value carries its own type."""

import struct
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigkit.values.times import millis_of
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema

_RECORD = b"\x01\x02\x03"

# From org.apache.pig.data.DataType.
_NULL, _BOOLEAN, _INT, _LONG, _FLOAT, _DOUBLE, _DATETIME = 1, 5, 10, 15, 20, 25, 30
_BYTES, _BIG_TEXT, _BIG_INTEGER, _BIG_DECIMAL, _MAP, _TUPLE, _BAG = 50, 60, 65, 70, 100, 110, 120


def encode(rows: Iterable[Row], schema: Schema | None) -> bytes:
    return b"".join(_RECORD + _tuple(row, schema or ()) for row in rows)


def _tuple(values: Row, fields: Sequence[Field]) -> bytes:
    cells = map(_value, values, [*fields, *[UNTYPED] * (len(values) - len(fields))])
    return struct.pack(">Bi", _TUPLE, len(values)) + b"".join(cells)


def _value(value: Any, field: Field) -> bytes:
    """Python's type decides, and the field settles what it leaves open, such as int or long."""
    match value:
        case None:
            return bytes([_NULL])
        case bytes():
            return _sized(_BYTES, value)
        case str():
            return _sized(_BIG_TEXT, value.encode())
        case int() | float():
            return _number(value, field.type)
        case Decimal():
            return _sized(_BIG_DECIMAL, str(value).encode())
        case datetime():
            minutes = (value.utcoffset() or timedelta()) // timedelta(minutes=1)
            return struct.pack(">Bqh", _DATETIME, millis_of(value), minutes)
        case tuple():
            return _tuple(value, field.fields)
        case list():
            return struct.pack(">Bq", _BAG, len(value)) + b"".join(_tuple(row, field.fields) for row in value)
        case dict():
            inside = field.fields[0] if field.fields else UNTYPED
            entries = (_value(key, UNTYPED) + _value(item, inside) for key, item in value.items())
            return struct.pack(">Bi", _MAP, len(value)) + b"".join(entries)
    raise PigkitError(f"Pig has no type for {value!r}.")


def _number(value: float, kind: str) -> bytes:
    if isinstance(value, bool):
        return struct.pack(">B?", _BOOLEAN, value)
    if not isinstance(value, int):
        return struct.pack(">Bf", _FLOAT, value) if kind == "float" else struct.pack(">Bd", _DOUBLE, value)
    if kind == "biginteger":
        return _sized(_BIG_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
    is_int = kind != "long" and -(2**31) <= value < 2**31
    return struct.pack(">Bi", _INT, value) if is_int else struct.pack(">Bq", _LONG, value)


def _sized(code: int, data: bytes) -> bytes:
    return struct.pack(">Bi", code, len(data)) + data
