"""Compares, counts and combines the rows of bags."""

from __future__ import absolute_import

from itertools import chain, combinations, compress
from operator import add, eq, itemgetter, ne

from pigkit.values import Long, Text

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, List, Optional, Sequence, Tuple  # noqa: F401

    Row = Tuple[Any, ...]
    Bag = List[Row]

MAX_PAIRED = 10000
_WHOLE_DOUBLES = 2.0**53  # from here up, a double skips whole numbers
PLAIN = frozenset([type(None), bool, int, Long, float, Text, bytes])


def keys(rows):
    # type: (Sequence[Row]) -> Sequence[Any]
    """Something hashable for each row, equal where Pig's DISTINCT finds the rows equal."""
    if not rows:
        return rows
    # A column has one type, so a row without nulls shows them all.
    kinds = set(map(type, chain.from_iterable(rows) if None in rows[0] else rows[0]))
    if not kinds <= PLAIN or (float in kinds and has_nan(list(chain.from_iterable(rows)))):
        return list(map(_frozen, rows))
    return rows


def has_nan(values):
    # type: (Sequence[Any]) -> bool
    return any(map(ne, values, values))


def _frozen(value):
    # type: (Any) -> Any
    kind = type(value)
    if kind is tuple:
        return tuple(map(_frozen, value))
    if kind is list:
        return frozenset(counted(map(_frozen, value)).items())
    if kind is dict:
        return frozenset(map(_frozen, value.items()))
    if kind not in PLAIN and hasattr(value, "getMillis"):
        return value.getMillis()  # Joda finds one instant in two zones unequal
    return value if value == value else frozenset(["NaN"])


def order(value):
    # type: (Any) -> Any
    """A sort key for any value: nulls first, NaN last, bags and maps by their sorted contents."""
    kind = type(value)
    if kind is tuple:
        return 1, list(map(order, value))
    if kind is list or kind is dict:
        return 1, sorted(map(order, value if kind is list else value.items()))
    if value is None:
        return (0,)
    if kind not in PLAIN:
        value = _frozen(value)
    return (1, value) if value == value else (2,)


def pick(choose, rows):
    # type: (Any, Sequence[Row]) -> Row
    """The `min` or `max` of whole rows, which does not depend on their order."""
    if len(rows) == 1:
        return rows[0]
    plain = keys(rows) is rows and None not in set(chain.from_iterable(rows))
    return choose(rows) if plain else choose(rows, key=order)  # type: ignore[no-any-return]


def column(rows, *positions):
    # type: (Sequence[Row], int) -> List[Any]
    try:
        if min(positions) >= 0:
            return list(map(itemgetter(*positions), rows))
    except (IndexError, TypeError):
        pass
    found = ["the text '%s'" % each if type(each) is Text else str(each) for each in positions]
    raise ValueError("expected positions of fields, counted from 0, found %s" % ", ".join(found))


def _size(value):
    # type: (Any) -> Any
    """As `order`, but an untyped field that spells a number is that number, as it is to Pig's MAX."""
    if type(value) is tuple:
        return 1, list(map(_size, value))
    if type(value) is not bytes:
        return order(value)
    if value.strip(b" +-.0123456789eE") not in (b"", b"Infinity"):
        return 2, value
    try:
        number = float(value)
    except ValueError:
        return 2, value
    is_long = abs(number) >= _WHOLE_DOUBLES and len(value) < 100 and value.strip(b" +-").isdigit()
    return 1, int(value) if is_long else number, value


class Extreme(object):
    """A state is a list of the best row so far, which is empty while no row has had a value."""

    choose = None  # type: Any

    def __init__(self, position=0):
        # type: (int) -> None
        self.position = position

    def initial(self, rows):
        # type: (Bag) -> Bag
        values = column(rows, self.position)
        if None in values or has_nan(values):
            return self.initial(
                [row for row, value in zip(rows, values) if value is not None and value == value]
            )
        if values and type(values[0]) is bytes and b"NaN" in values:
            return self.initial([row for row, value in zip(rows, values) if value != b"NaN"])
        if values and (type(values[0]) is bytes or type(values[0]) not in PLAIN):
            values = list(map(_size, values))
        best = [self.choose(values)] if values else []
        return best and [pick(self.choose, list(compress(rows, map(eq, values, best * len(values)))))]

    def intermediate(self, states):
        # type: (Sequence[Bag]) -> Bag
        return self.initial(list(chain.from_iterable(states)))

    def final(self, state):
        # type: (Bag) -> Optional[Row]
        return state[0] if state else None


def counted(items):
    # type: (Iterable[Any]) -> Dict[Any, int]
    counts = {}  # type: Dict[Any, int]
    get = counts.get
    for item in items:
        counts[item] = get(item, 0) + 1
    return counts


def first_of_each(rows, row_keys):
    # type: (Sequence[Row], Sequence[Any]) -> Bag
    firsts = dict(zip(row_keys[::-1], range(len(rows) - 1, -1, -1)))
    return list(map(rows.__getitem__, sorted(firsts.values())))


def distinct_by(rows, positions):
    # type: (Bag, Sequence[int]) -> Bag
    if not positions:
        raise ValueError("expected the position of at least one field, as in bag_distinct_by(rows, 0)")
    chosen = column(rows, *positions)
    return first_of_each(rows, keys(chosen if len(positions) > 1 else list(zip(chosen))))


def concat(bags):
    # type: (Sequence[Optional[Bag]]) -> Optional[Bag]
    present = [bag for bag in bags if bag is not None]
    return list(chain.from_iterable(present)) if present else None


def as_bag(row):
    # type: (Any) -> Optional[Bag]
    if row is None:
        return None
    return [row if type(row) is tuple else (row,)]


def union(bags):
    # type: (Sequence[Optional[Bag]]) -> Optional[Bag]
    rows = concat(bags)
    return rows and first_of_each(rows, keys(rows))


def narrowed(narrow, bags):
    # type: (Any, Sequence[Optional[Bag]]) -> Optional[Bag]
    """The first bag's distinct rows that remain once `narrow`, a method of `set`, has met each other bag."""
    rows = bags[0]
    if not rows:
        return None if bags.count(None) == len(bags) else []
    row_keys = keys(rows)
    kept = set(row_keys)
    for bag in bags[1:]:
        kept = narrow(kept, keys(bag or []))
    wanted = list(map(kept.__contains__, row_keys))
    rows = list(compress(rows, wanted))
    return rows if len(rows) == len(kept) else first_of_each(rows, list(compress(row_keys, wanted)))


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
    # org.pigkit.Udf pours a generator into a bag that can spill.
    return (pair for pair in combinations(rows, 2))
