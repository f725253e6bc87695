"""Completes a schema from values, where Pig does not know a type or a function did not keep to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pigkit.schema import Field
from pigunit_py.model import Schema
from pigunit_py.rows.scalars import INTEGER_BITS, holds_integer

UNTYPED = Field(None, "bytearray")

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


class MixedMap(Field):
    """A `map[]` whose keys hold values of different types."""

    def __init__(self, name: str | None, by_key: dict[str, Field]) -> None:
        super().__init__(name, "map")
        self.by_key = by_key


def map_value(field: Field, key: str) -> Field:
    if isinstance(field, MixedMap):
        return field.by_key.get(key, UNTYPED)
    return field.fields[0] if field.fields else UNTYPED


def infer(declared: Schema | None, rows: Sequence[Sequence[Any]], widen: bool = False) -> Schema:
    """A schema that holds `rows`, as near to `declared` as can be. It is empty if their lengths differ.

    `widen` is for rows that a person wrote, to whom 1 and 2.5 are numbers of one kind.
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
    values = [cell for cell in cells if cell is not None]
    found = {_type_name(kind) for kind in set(map(type, values))}
    if not found:
        return declared
    if widen and found == {"int", "double"}:
        found = {"double"}
    name, type_name, inside = declared.name, declared.type, declared.fields
    if found - {type_name} - _ALSO_HOLDS.get(type_name, set()):
        type_name, inside = found.pop() if len(found) == 1 else "bytearray", ()
    if type_name in INTEGER_BITS:
        ends = min(values), max(values)
        wider = [type_name, "long", "biginteger"]
        return Field(name, next(each for each in wider if all(holds_integer(each, end) for end in ends)))
    if type_name == "tuple":
        return Field(name, "tuple", infer(inside, values, widen))
    if type_name == "bag":
        rows = [row if isinstance(row, tuple | list) else (row,) for bag in values for row in bag]
        return Field(name, "bag", infer(inside, rows, widen))
    if type_name == "map":
        return _map_field(name, inside[0] if inside else UNTYPED, values)
    return Field(name, type_name)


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
