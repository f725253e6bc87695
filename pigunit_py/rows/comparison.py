"""Compares a result with what was expected, under the rules of order and tolerance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.model import Order, Row, Schema
from pigunit_py.rows import diff
from pigunit_py.rows.equality import Equality
from pigunit_py.rows.inference import infer
from pigunit_py.rows.names import column_names
from pigunit_py.rows.values import row_converter


@dataclass(frozen=True)
class Rules:
    ordered: bool | None = None  # None: as the script implies
    tolerance: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.ordered, bool | None):
            raise PigkitError(f"'ordered' must be true or false, not {self.ordered!r}")
        tolerance = self.tolerance
        is_number = isinstance(tolerance, int | float) and not isinstance(tolerance, bool)
        if tolerance is not None and not (is_number and 0 <= tolerance < 1):
            raise PigkitError(f"'tolerance' is relative: a number from 0 to below 1, not {tolerance!r}")

    @cached_property
    def equality(self) -> Equality:
        return Equality(self.tolerance, ordered_bags=bool(self.ordered))


@dataclass(frozen=True)
class Actual:
    """A result, ready to be compared."""

    schema: Schema  # is empty where rows differ in length
    rows: list[Row]
    rules: Rules
    ties: list[slice] | None  # the stretches inside which order is free; None if it is free throughout

    @classmethod
    def of(cls, schema: Schema | None, rows: Sequence[Row], order: Order | None, rules: Rules) -> "Actual":
        schema = infer(schema, rows)
        return cls.of_typed(schema, list(map(row_converter(schema), rows)), order, rules)

    @classmethod
    def of_typed(cls, schema: Schema, rows: list[Row], order: Order | None, rules: Rules) -> "Actual":
        if rules.ordered is not None:
            order = Order(None) if rules.ordered else None
        return cls(schema, rows, rules, _ties(rows, order.key, rules.equality) if order else None)

    def only(self, columns: Sequence[int] | None) -> "Actual":
        if columns is None:
            return self
        rows = [tuple([row[index] for index in columns]) for row in self.rows]
        return replace(self, schema=tuple(self.schema[index] for index in columns), rows=rows)

    def difference(self, expected: list[Row]) -> str | None:
        """What sets the rows apart from `expected`, for a person to read. None if nothing does."""
        equality = self.rules.equality
        if len(expected) == len(self.rows) and all(map(equality.same, expected, self.rows)):
            return None
        names = column_names(self.schema)
        missing, extra = equality.unmatched(expected, self.rows)
        if missing or extra:
            return diff.unequal_rows(
                names,
                [self.tidy(expected[position]) for position in missing],
                [self.tidy(self.rows[position]) for position in extra],
                (len(expected), len(self.rows)),
                equality,
            )
        for tie in self.ties or ():
            missing, extra = equality.unmatched(expected[tie], self.rows[tie])
            if missing:
                position = tie.start + missing[0]
                rows = self.tidy(expected[position]), self.tidy(self.rows[tie.start + extra[0]])
                return diff.wrong_order(names, position, rows, equality)
        return None

    def stable_order(self) -> list[int]:
        """The rows' positions, sorted wherever their order does not count."""
        keys = [_sort_key(self.tidy(row)) for row in self.rows]
        everything = range(len(keys))
        return [
            position
            for tie in self.ties or [slice(None)]
            for position in sorted(everything[tie], key=keys.__getitem__)
        ]

    def tidy(self, value: Any) -> Any:
        """The value with its bags sorted, unless their order counts."""
        kind = type(value)
        if kind is tuple:
            return tuple([self.tidy(each) if type(each) in _NESTED else each for each in value])
        if kind is list:
            rows = list(map(self.tidy, value))
            return rows if self.rules.ordered else sorted(rows, key=_sort_key)
        return {key: self.tidy(value[key]) for key in sorted(value)} if kind is dict else value


_NESTED = frozenset([tuple, list, dict])


def _ties(rows: list[Row], key: tuple[int, ...] | None, equality: Equality) -> list[slice]:
    if not key or any(len(row) <= max(key) for row in rows):
        return [slice(index, index + 1) for index in range(len(rows))]
    keys = [tuple([row[column] for column in key]) for row in rows]
    starts: list[int] = []
    for index, each in enumerate(keys):
        if not starts or not equality.same(keys[starts[-1]], each):
            starts.append(index)
    return list(map(slice, starts, [*starts[1:], len(rows)]))


def _sort_key(value: Any) -> tuple[Any, ...]:
    """Null comes first, and NaN last."""
    kind = type(value)
    if kind in _NESTED:
        return (1, *map(_sort_key, value.items() if kind is dict else value))
    if value is None:
        return (0,)
    return (2,) if isinstance(value, float) and math.isnan(value) else (1, value)
