"""Completes a schema from values, where Pig does not know a type or a function did not keep to it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pigkit.schema import UNTYPED, Field, MixedMap
from pigkit.values.arrays import plain
from pigkit.values.scalars import RANGES, WHOLE_NUMBERS
from pigunit_py.model import Schema

# A subclass stands before its base.
_TYPES: dict[type, str] = {
    bool: "boolean",
    int: "int",
    float: "double",
    Decimal: "bigdecimal",
    datetime: "datetime",
    date: "datetime",
    str: "chararray",
    tuple: "tuple",
    list: "bag",
    set: "bag",
    dict: "map",
}
_ALSO_HOLDS = {"long": {"int"}, "biginteger": {"int"}, "float": {"double", "int"}, "double": {"int"}}


def infer(declared: Schema | None, rows: Sequence[Sequence[Any]], widen: bool = False) -> Schema:
    """A schema that holds `rows`, as near to `declared` as can be. It is empty if their lengths differ.

    With `widen`, a column with both 1 and 2.5 gets one numeric type, as a person who wrote them expects.
    """
    declared = declared or ()
    if not rows:
        return declared
    if len(set(map(len, rows))) > 1:
        return ()
    return tuple(
        _field(declared[index] if index < len(declared) else UNTYPED, [row[index] for row in rows], widen)
        for index in range(len(rows[0]))
    )


def _field(declared: Field, cells: Iterable[Any], widen: bool = False) -> Field:
    converted = (cell if type(cell) in _TYPES else plain(cell, UNTYPED) for cell in cells if cell is not None)
    values = [value for value in converted if value is not None]
    found = set(map(_type_name, set(map(type, values))))
    if widen and found == {"int", "double"}:
        return Field(declared.name, _holding_all(values))
    if found - {declared.type} - _ALSO_HOLDS.get(declared.type, set()):
        declared = Field(declared.name, found.pop() if len(found) == 1 else "bytearray")
    return _completed(declared, values, widen) if values else declared


def _completed(field: Field, values: list[Any], widen: bool) -> Field:
    """Widens a whole number's type as far as the values need, and fills in what a nested type holds."""
    if field.type in WHOLE_NUMBERS:
        least, most = min(values), max(values)
        wider = WHOLE_NUMBERS[WHOLE_NUMBERS.index(field.type) : -1]
        fitting = (each for each in wider if RANGES[each][0] <= least and most <= RANGES[each][1])
        return Field(field.name, next(fitting, "biginteger"))
    if field.type == "bag":
        values = [row if isinstance(row, tuple | list) else (row,) for bag in values for row in bag]
    if field.type in ("tuple", "bag"):
        return Field(field.name, field.type, infer(field.fields, values, widen))
    if field.type == "map":
        return _map_field(field.name, field.fields[0] if field.fields else UNTYPED, values)
    return Field(field.name, field.type)


def _holding_all(numbers: list[Any]) -> str:
    """A type that rounds none of these whole numbers and fractions."""
    if all(abs(number) <= 2**53 for number in numbers if isinstance(number, int)):
        return "double"
    return (
        "bigdecimal" if all(isinstance(each, int) or math.isfinite(each) for each in numbers) else "bytearray"
    )


def _map_field(name: str | None, declared: Field, maps: list[dict[str, Any]]) -> Field:
    common = _field(declared, (value for each in maps for value in each.values()))
    if common.type != "bytearray":
        return Field(name, "map", [common])
    by_key = defaultdict(list)
    for each in maps:
        for key, value in each.items():
            by_key[key].append(value)
    return MixedMap(name, {key: _field(UNTYPED, values) for key, values in by_key.items()})


def _type_name(kind: type) -> str:
    return next((name for base, name in _TYPES.items() if issubclass(kind, base)), "bytearray")
