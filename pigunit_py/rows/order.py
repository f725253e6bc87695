"""The rules of order: where it counts, among rows and inside bags, and which rows tie.

A path names a bag by its position in each tuple on the way to it, as in `model.BagOrders`.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pigunit_py.model import BagOrders, Order, Relation, Row
from pigunit_py.rows.equality import ABSENT, Equality

_NESTED = frozenset([tuple, list, dict])


def by_group(rows: Sequence[Row], within: Sequence[int]) -> Sequence[int]:
    """The rows' positions, with each group's rows together and still in their order."""
    if not within:
        return range(len(rows))
    keys = [sort_key(tuple([row[column] for column in within])) for row in rows]
    return sorted(range(len(rows)), key=keys.__getitem__)


def ties(rows: Sequence[Row], order: Order, equality: Equality) -> list[slice]:
    """The runs of rows with equal sort keys. If the key is unknown, each row is a run of its own."""
    key = order.key and (*order.within, *order.key)
    if not key or any(len(row) <= max(key) for row in rows):
        return [slice(index, index + 1) for index in range(len(rows))]
    keys = [tuple([row[column] for column in key]) for row in rows]
    starts: list[int] = []
    for index, each in enumerate(keys):
        if not starts or not equality.same(keys[starts[-1]], each):
            starts.append(index)
    return list(map(slice, starts, [*starts[1:], len(rows)]))


def split_sorted_bags(value: Any, orders: BagOrders, equality: Equality, path: tuple[int, ...] = ()) -> Any:
    """Turns each sorted bag into a tuple of smaller bags, one for each run of ties.

    Order counts in a tuple and not in a bag, so ordinary equality then checks exactly the order that counts.
    """
    if type(value) is tuple:
        return tuple(
            split_sorted_bags(each, orders, equality, (*path, index)) if type(each) in _NESTED else each
            for index, each in enumerate(value)
        )
    if type(value) is not list:
        return value
    rows = [split_sorted_bags(row, orders, equality, path) for row in value]
    return tuple(rows[tie] for tie in ties(value, orders[path], equality)) if path in orders else rows


def canonical(value: Any, orders: BagOrders, equality: Equality, path: tuple[int, ...] = ()) -> Any:
    """Sorts maps and bags wherever order does not count, so that equal values are written alike."""
    kind = type(value)
    if kind is tuple:
        return tuple(
            [
                canonical(each, orders, equality, (*path, index)) if type(each) in _NESTED else each
                for index, each in enumerate(value)
            ]
        )
    if kind is dict:
        return {key: canonical(value[key], {}, equality) for key in sorted(value)}
    if kind is not list:
        return value
    rows = [canonical(row, orders, equality, path) for row in value]
    if equality.ordered_bags:
        return rows
    runs = ties(value, orders[path], equality) if path in orders else [slice(None)]
    return [row for run in runs for row in sorted(rows[run], key=sort_key)]


def sort_key(value: Any) -> tuple[Any, ...]:
    """Null comes first, and NaN last."""
    kind = type(value)
    if kind in _NESTED:
        return (1, *map(sort_key, value.items() if kind is dict else value))
    if value is None or value is ABSENT:
        return (0,)
    return (2,) if isinstance(value, float) and math.isnan(value) else (1, value)


def moved(wanted: Sequence[int], chosen: Sequence[int]) -> tuple[int, ...] | None:
    """Where the wanted columns are among the chosen ones. None if one is not."""
    return tuple(map(chosen.index, wanted)) if set(wanted) <= set(chosen) else None


def select(relation: Relation, columns: Sequence[int]) -> Relation:
    """Only these columns, with what is still known of the order."""
    order, schema = relation.order, relation.schema or ()
    if order:
        key, within = moved(order.key or (), columns), moved(order.within, columns)
        order = None if within is None else replace(order, key=key or None, within=within)
    return replace(
        relation,
        schema=tuple(schema[index] for index in columns),
        rows=[tuple([row[index] for index in columns]) for row in relation.rows],
        order=order,
        bag_orders={
            (columns.index(path[0]), *path[1:]): each
            for path, each in relation.bag_orders.items()
            if path[0] in columns
        },
    )
