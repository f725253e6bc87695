"""The row with the largest or smallest value."""

from __future__ import absolute_import

from itertools import chain, compress
from operator import eq

from pigkit.library.comparing import SORTED_ALIKE, Bag, Row, column, has_nan, order, pick  # noqa: F401
from pigkit.type_names import Any, Optional, Sequence  # noqa: F401

_WHOLE_DOUBLES = 2.0**53  # from here up, a double skips whole numbers


def _order_as_number(value):
    # type: (Any) -> Any
    """As `order`, but an untyped field that spells a number is that number, as it is to Pig's MAX."""
    if type(value) is tuple:
        return order(()) + tuple(map(_order_as_number, value))
    if type(value) is not bytes or value.strip(b" +-.0123456789eE") not in (b"", b"Infinity"):
        return order(value)
    try:
        number = float(value)
    except ValueError:
        return order(value)
    is_long = abs(number) >= _WHOLE_DOUBLES and len(value) < 100 and value.strip(b" +-").isdigit()
    return order(int(value) if is_long else number) + (value,)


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
            return self.initial([row for row, each in zip(rows, values) if each is not None and each == each])
        if not values:
            return []
        is_untyped = type(values[0]) is bytes
        if is_untyped and b"NaN" in values:
            return self.initial([row for row, value in zip(rows, values) if value != b"NaN"])
        if is_untyped or type(values[0]) not in SORTED_ALIKE:
            values = list(map(_order_as_number, values))
        is_best = map(eq, values, [self.choose(values)] * len(values))
        return [pick(self.choose, list(compress(rows, is_best)))]

    def intermediate(self, states):
        # type: (Sequence[Bag]) -> Bag
        return self.initial(list(chain.from_iterable(states)))

    def final(self, state):
        # type: (Bag) -> Optional[Row]
        return state[0] if state else None
