"""Joins bags, cuts them, and numbers or pairs their rows."""

from __future__ import absolute_import

from itertools import chain, combinations
from operator import add

from pigkit.library.comparing import Bag, Row  # noqa: F401
from pigkit.type_names import Any, Iterable, Optional, Sequence  # noqa: F401

MAX_PAIRED = 10000


def concat(bags):
    # type: (Sequence[Optional[Bag]]) -> Optional[Bag]
    present = [bag for bag in bags if bag is not None]
    return list(chain.from_iterable(present)) if present else None


def as_bag(row):
    # type: (Any) -> Optional[Bag]
    if row is None:
        return None
    return [row if type(row) is tuple else (row,)]


def zipped(bags):
    # type: (Sequence[Bag]) -> Bag
    if len(set(map(len, bags))) > 1:
        raise ValueError("expected bags of one size, found %s" % " and ".join([str(len(b)) for b in bags]))
    rows = bags[0]
    for bag in bags[1:]:
        rows = list(map(add, rows, bag))
    return rows


def numbered(rows, start):
    # type: (Bag, int) -> Bag
    return list(map(add, rows, zip(range(start, start + len(rows)))))


def split(rows, size):
    # type: (Bag, int) -> Bag
    if size < 1:
        raise ValueError("the size must be at least 1, not %s" % size)
    if size >= len(rows):  # Jython's range fails on a step of more than 32 bits
        return [(rows, 0)] if rows else []
    return [(rows[start : start + size], start // size) for start in range(0, len(rows), size)]


def pairs(rows):
    # type: (Bag) -> Iterable[Row]
    if len(rows) > MAX_PAIRED:
        raise ValueError("the bag has %d rows; the limit is %d" % (len(rows), MAX_PAIRED))
    if len(rows) <= 100:
        return list(combinations(rows, 2))
    # org.pigkit.Udf reads a generator's rows into a bag that can spill to disk.
    return (pair for pair in combinations(rows, 2))
