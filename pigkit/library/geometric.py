"""The geometric mean, as a mean of logarithms."""

from __future__ import absolute_import

from functools import reduce
from math import exp, log
from operator import mul

MYPY = False
if MYPY:
    from typing import Any, List, Optional, Tuple  # noqa: F401

    # The sum of the logarithms, or None after a zero; the count; the least value; the greatest.
    State = Tuple[Optional[float], int, float, float]

_SAFE_LOG = 700.0  # a double holds from e**-708 to e**709 at full precision
_INFINITY = float("inf")


class GeometricMean(object):
    def initial(self, values):
        # type: (List[Any]) -> State
        if type(values[0]) is not float:
            values = list(map(float, values))
        least, greatest = min(values), max(values)
        if not 0 < least <= greatest < _INFINITY:
            return _unusual(list(map(float, values)))
        # A logarithm costs eight products, so take one of each run that is too short to overflow.
        run = max(1, int(_SAFE_LOG / max(-log(least), log(greatest), 1.0)))
        products = [reduce(mul, values[start : start + run]) for start in range(0, len(values), run)]
        return sum(map(log, products)), len(values), least, greatest

    def intermediate(self, states):
        # type: (List[State]) -> State
        logs, sizes, least, greatest = zip(*states)
        return None if None in logs else sum(logs), sum(sizes), min(least), max(greatest)

    def final(self, state):
        # type: (State) -> float
        logs, size, least, greatest = state
        if logs is None:
            return 0.0
        # Rounding must not carry the mean outside the values: that of 5 alone is 5.
        return min(max(exp(min(logs / size, log(greatest))), least), greatest)


def _unusual(values):
    # type: (List[float]) -> State
    """The state of values among which is a negative one, a zero, an infinity or NaN."""
    for value in values:
        if value < 0:
            raise ValueError("geometric_mean takes no negative values, but found %r" % value)
    return None if 0 in values else sum(map(log, values)), len(values), min(values), max(values)
