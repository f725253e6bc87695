"""Pig's values in a form that can be hashed, and a rough idea of its casts and operators."""

import math
import operator
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.values.pig_text import read_nested, to_bytes, to_text
from pigkit.values.scalars import WHOLE_NUMBERS
from pigkit.values.times import parse_datetime
from pigunit_py.model import Row

# What Python raises where Pig gives null, such as for a division by zero or a cast of 'x' to int.
NO_VALUE = (TypeError, ValueError, ArithmeticError, LookupError, AttributeError, re.error)


class Unfit(Exception):
    """With these rows the script would fail, or leave its result to chance."""


class Bag(list[Row]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


class Map(dict[str, Any]):
    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return Map({key: hashable(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return (Bag if isinstance(value, list) else tuple)(map(hashable, value))
    return value


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def cast(value: Any, field: Field) -> Any:
    """Raises one of NO_VALUE."""
    if value is None or field.type in SCALAR_TYPES:
        return as_type(field.type, value)
    if isinstance(value, bytes | str):
        return hashable(read_nested(to_text(value), field, lambda kind, text: as_type(kind, text)))
    if not field.fields:
        return value
    if field.type == "map":
        return Map({key: cast(item, field.fields[0]) for key, item in value.items()})
    if field.type == "bag":
        return Bag(cast(row, Field(None, "tuple", field.fields)) for row in value)
    return tuple(map(cast, (*value, *[None] * len(field.fields)), field.fields))


def as_type(kind: str, value: Any) -> Any:
    if value is None:
        return None
    value = to_text(value) if isinstance(value, bytes) else value
    try:
        return int(float(value)) if kind in WHOLE_NUMBERS else _CASTS.get(kind, _CASTS[UNTYPED.type])(value)
    except NO_VALUE:
        return None


_CASTS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "double": float,
    "bigdecimal": lambda value: Decimal(str(value)),
    "chararray": to_text,
    "bytearray": lambda value: to_bytes(to_text(value)),
    "boolean": lambda value: {"true": True, "false": False}[to_text(value).lower()],
    "datetime": lambda value: value if isinstance(value, datetime) else parse_datetime(value),
}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
COMPARISONS |= {">": operator.gt, ">=": operator.ge}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: int(left / right) if isinstance(left, int) else left / right,
    "%": lambda left, right: int(math.fmod(left, right)),
    "NEGATE": operator.neg,
    "NOT": operator.not_,
    "MATCHES": lambda text, pattern: bool(re.fullmatch(pattern, text)),
}
