"""Treats bags as sets of rows, which keep the order of their first appearance."""

from __future__ import absolute_import

from itertools import compress

from pigkit.library.bags.reshaping import concat
from pigkit.library.comparing import Bag, Row, column, keys  # noqa: F401
from pigkit.type_names import Any, Optional, Sequence  # noqa: F401


def _first_of_each(rows, row_keys):
    # type: (Sequence[Row], Sequence[Any]) -> Bag
    firsts = dict(zip(row_keys[::-1], range(len(rows) - 1, -1, -1)))
    return list(map(rows.__getitem__, sorted(firsts.values())))


def distinct_by(rows, positions):
    # type: (Bag, Sequence[int]) -> Bag
    if not positions:
        raise ValueError("expected the position of at least one field, as in bag_distinct_by(rows, 0)")
    chosen = column(rows, *positions)
    return _first_of_each(rows, keys(chosen if len(positions) > 1 else list(zip(chosen))))


def union(bags):
    # type: (Sequence[Optional[Bag]]) -> Optional[Bag]
    rows = concat(bags)
    return rows and _first_of_each(rows, keys(rows))


def first_bag_after(operation, bags):
    # type: (Any, Sequence[Optional[Bag]]) -> Optional[Bag]
    """The first bag's distinct rows that are left after `set.intersection` or `set.difference`."""
    rows = bags[0]
    if not rows:
        return None if bags.count(None) == len(bags) else []
    row_keys = keys(rows)
    kept = set(row_keys)
    for bag in bags[1:]:
        kept = operation(kept, keys(bag or []))
    wanted = list(map(kept.__contains__, row_keys))
    rows = list(compress(rows, wanted))
    return rows if len(rows) == len(kept) else _first_of_each(rows, list(compress(row_keys, wanted)))
