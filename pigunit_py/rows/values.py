"""Brings values from Python or JSON to the types of a schema."""

import functools
import json
import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from pigkit.schema import Field, schema_text
from pigunit_py.model import Row, Schema
from pigunit_py.rows.inference import UNTYPED, map_value
from pigunit_py.rows.names import column_names, positions
from pigunit_py.rows.scalars import (
    INTEGER_BITS,
    READERS,
    Misfit,
    holds_integer,
    instant,
    scalar_text,
    single,
    to_bytes,
)
from pigunit_py.rows.text import text_reader, to_text

Converter = Callable[[Any], Any]

_VALUE_TYPES = (numbers.Number, date, str, bytes, bytearray, Sequence, set, frozenset, Mapping)


class NotAValue(Misfit):
    """An object that stands for no Pig value at all, such as `pytest.approx(1)`."""


class _JsonNumber(float):
    """Keeps its digits, which a bigdecimal needs."""

    __slots__ = ("digits",)

    def __init__(self, digits: str) -> None:
        self.digits = digits


def _json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise Misfit("an object has the same key twice")
    return entries


def _json_integer(digits: str) -> int:
    return int(digits if len(digits) < 20 else Decimal(digits))  # int() limits the digits of text


_DECODER = json.JSONDecoder(parse_float=_JsonNumber, parse_int=_json_integer, object_pairs_hook=_json_object)


def read_json(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Misfit(f"bad JSON at character {error.colno}: {error.msg}") from None
    except RecursionError:
        raise Misfit("the JSON is nested too deeply") from None


def row_converter(schema: Schema) -> Callable[[Any], Row]:
    """Takes a sequence, or a mapping in which an absent column is null. Raises Misfit."""
    names = column_names(schema)
    converters = [_converter(field) for field in schema]
    find = functools.cache(functools.partial(positions, schema))
    is_one_map = [field.type for field in schema] == ["map"]

    def cells_of(row: Any) -> Sequence[Any]:
        if isinstance(row, tuple | list):
            return row
        if not isinstance(row, Mapping) or (is_one_map and list(row) != names):
            return (row,)
        if not schema:
            raise Misfit("the columns have no names here, so write each row as a list")
        cells = [None] * len(schema)
        for index, cell in zip(find(tuple(row)), row.values()):
            cells[index] = cell
        return cells

    def convert(row: Any) -> Row:
        cells = cells_of(row)
        if not schema:
            return tuple([None if cell is None else _untyped(cell) for cell in cells])
        if len(cells) != len(schema):
            raise _misfit(row, f"({schema_text(schema)})")
        values: list[Any] = []
        try:
            for to_type, cell in zip(converters, cells):
                values.append(None if cell is None else to_type(cell))
        except Misfit as error:
            raise type(error)(f"column {names[len(values)]}: {error}") from None
        return tuple(values)

    return convert


def _converter(field: Field) -> Converter:
    """For a value that is not null."""
    if field.type in INTEGER_BITS:
        return functools.partial(_integer, field.type)
    if field.type in _SCALARS:
        return _SCALARS[field.type]
    read = text_reader(field)
    takes: tuple[type, ...]
    if field.type == "map":
        takes, convert = (Mapping,), _map_converter(field)
    elif field.type == "tuple":
        takes, convert = (tuple, list, Mapping), row_converter(field.fields)
    else:
        to_row = row_converter(field.fields)
        takes, convert = (list, set, frozenset), lambda rows: list(map(to_row, rows))

    def nested(value: Any) -> Any:
        if isinstance(value, takes):
            return convert(value)
        if isinstance(value, str) and value:
            return read(value)
        raise _misfit(value, field.type)

    return nested


def _map_converter(field: Field) -> Converter:
    for_key = functools.lru_cache(1000)(lambda key: _converter(map_value(field, key)))

    def convert(entries: Mapping[Any, Any]) -> dict[str, Any]:
        return {
            _chararray(key): None if value is None else for_key(key)(value) for key, value in entries.items()
        }

    return convert


def _misfit(value: object, type_name: str) -> Misfit:
    return (Misfit if value is None or isinstance(value, _VALUE_TYPES) else NotAValue).of(value, type_name)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal | numbers.Real) and not isinstance(value, bool)


def _exact(number: Any) -> Any:
    return _bigdecimal(number) if isinstance(number, _JsonNumber) else number


def _integer(type_name: str, value: Any) -> int:
    if type(value) is int:
        number = value
    elif _is_number(value) and math.isfinite(value) and (exact := _exact(value)) == int(exact):
        number = int(exact)
    else:
        raise _misfit(value, type_name)
    if not holds_integer(type_name, number):
        raise _misfit(value, type_name)
    return number


def _double(value: Any, type_name: str = "double") -> float:
    if type(value) is float:
        return value
    try:
        if _is_number(value) or value in ("NaN", "Infinity", "-Infinity"):  # JSON has no numbers for these
            return float(value)
    except (OverflowError, TypeError):
        pass
    raise _misfit(value, type_name)


def _bigdecimal(value: Any) -> Decimal:
    if (isinstance(value, str) and value) or _is_number(value):
        text = scalar_text(value) if isinstance(value, int) else getattr(value, "digits", str(value))
        number: Decimal = READERS["bigdecimal"](text)
        return number
    raise _misfit(value, "bigdecimal")


def _boolean(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    raise _misfit(value, "boolean")


def _datetime(value: Any) -> Any:
    if isinstance(value, date):
        return instant(value if isinstance(value, datetime) else datetime.combine(value, time()))
    if isinstance(value, str):
        return text_reader(Field(None, "datetime"))(value)
    raise _misfit(value, "datetime")


def _chararray(value: Any) -> str:
    if not isinstance(value, str):
        raise _misfit(value, "chararray")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise Misfit.of(value, "chararray", "half of a surrogate pair is no character") from None
    return str.__str__(value)


def _untyped(value: Any) -> bytes:
    """An untyped field holds the text that PigStorage would have loaded."""
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if not isinstance(value, _VALUE_TYPES):
        raise _misfit(value, UNTYPED.type)
    try:
        return to_bytes(value.digits if isinstance(value, _JsonNumber) else to_text(_with_tuples(value)))
    except UnicodeEncodeError:
        raise _misfit(value, UNTYPED.type) from None


def _with_tuples(value: Any) -> Any:
    """JSON writes both a bag and the tuples in it as arrays."""
    if isinstance(value, list):
        rows = [row if isinstance(row, tuple | list) else [row] for row in value]
        return [tuple(map(_with_tuples, row)) for row in rows]
    return value


_SCALARS: dict[str, Converter] = {
    "boolean": _boolean,
    "float": lambda value: single(_double(value, "float")),
    "double": _double,
    "bigdecimal": _bigdecimal,
    "datetime": _datetime,
    "chararray": _chararray,
    "bytearray": _untyped,
}
