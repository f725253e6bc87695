"""Rows in the format of Pig's BinStorage, in which every value carries its own type."""

import struct
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigkit.values.times import EPOCH, millis_of
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema

_RECORD = b"\x01\x02\x03"

# From org.apache.pig.data.DataType.
_NULL, _BOOLEAN, _INT, _LONG, _FLOAT, _DOUBLE, _DATETIME = 1, 5, 10, 15, 20, 25, 30
_BYTES, _TEXT, _BIG_TEXT, _BIG_INTEGER, _BIG_DECIMAL, _MAP, _TUPLE, _BAG = 50, 55, 60, 65, 70, 100, 110, 120

_NUMBERS = {
    code: struct.Struct(">" + letter)
    for code, letter in {_BOOLEAN: "?", _INT: "i", _LONG: "q", _FLOAT: "f", _DOUBLE: "d"}.items()
}
_COUNT, _SHORT_COUNT, _MOMENT = _NUMBERS[_INT], struct.Struct(">H"), struct.Struct(">qh")
_FROM_BYTES: dict[int, Callable[[bytes], Any]] = {
    _BYTES: bytes,
    _TEXT: bytes.decode,
    _BIG_TEXT: bytes.decode,
    _BIG_INTEGER: lambda data: int.from_bytes(data, signed=True),
    _BIG_DECIMAL: lambda data: Decimal(data.decode()),
}


def encode(rows: Iterable[Row], schema: Schema | None) -> bytes:
    return b"".join(_RECORD + _tuple(row, schema or ()) for row in rows)


def decode(data: bytes) -> list[Row]:
    rows = []
    position = 0
    while position < len(data):
        row, position = _read(data, position + len(_RECORD))
        rows.append(row)
    return rows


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
        case bool():
            return _number(_BOOLEAN, value)
        case int() if field.type == "biginteger":
            return _sized(_BIG_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
        case int():
            return _number(_LONG if field.type == "long" or not -(2**31) <= value < 2**31 else _INT, value)
        case float():
            return _number(_FLOAT if field.type == "float" else _DOUBLE, value)
        case Decimal():
            return _sized(_BIG_DECIMAL, str(value).encode())
        case datetime():
            minutes = (value.utcoffset() or timedelta()) // timedelta(minutes=1)
            return bytes([_DATETIME]) + _MOMENT.pack(millis_of(value), minutes)
        case tuple():
            return _tuple(value, field.fields)
        case list():
            return struct.pack(">Bq", _BAG, len(value)) + b"".join(_tuple(row, field.fields) for row in value)
        case dict():
            inside = field.fields[0] if field.fields else UNTYPED
            entries = (_value(key, UNTYPED) + _value(item, inside) for key, item in value.items())
            return struct.pack(">Bi", _MAP, len(value)) + b"".join(entries)
    raise PigkitError(f"Pig has no type for {value!r}.")


def _number(code: int, value: float) -> bytes:
    return bytes([code]) + _NUMBERS[code].pack(value)


def _sized(code: int, data: bytes) -> bytes:
    return struct.pack(">Bi", code, len(data)) + data


def _read(data: bytes, position: int) -> tuple[Any, int]:
    """The value at `position`, and the position after it."""
    code = data[position]
    position += 1
    if convert := _FROM_BYTES.get(code):
        count = _SHORT_COUNT if code == _TEXT else _COUNT
        start = position + count.size
        end = start + count.unpack_from(data, position)[0]
        return convert(data[start:end]), end
    if number := _NUMBERS.get(code):
        return number.unpack_from(data, position)[0], position + number.size
    if code == _NULL:
        return None, position
    if code == _DATETIME:
        return _moment(*_MOMENT.unpack_from(data, position)), position + _MOMENT.size
    if code not in (_TUPLE, _BAG, _MAP):
        raise PigkitError(f"A row holds a value of Pig's internal type {code}, which cannot be read.")
    count = _NUMBERS[_LONG] if code == _BAG else _COUNT
    (size,) = count.unpack_from(data, position)
    position += count.size
    items = []
    for _ in range(2 * size if code == _MAP else size):
        item, position = _read(data, position)
        items.append(item)
    if code == _MAP:
        return dict(zip(items[::2], items[1::2])), position
    return tuple(items) if code == _TUPLE else items, position


def _moment(milliseconds: int, offset_minutes: int) -> datetime:
    offset = timedelta(minutes=offset_minutes)
    try:  # by way of local time, since 9999-12-31T23:00-05:00 has no datetime in UTC
        return (EPOCH + (timedelta(milliseconds=milliseconds) + offset)).replace(tzinfo=timezone(offset))
    except OverflowError:
        raise PigkitError(f"A datetime {milliseconds} ms from 1970 is outside the years 1 to 9999.") from None
