"""Variance and standard deviation."""

from __future__ import absolute_import, division

from operator import mul, sub

from pigkit.library import add_up
from pigkit.library.statistics.doubles import floats, merge, quotient, summarize
from pigkit.type_names import Any, Optional, Sequence, Tuple  # noqa: F401
from pigkit.values import Long

State = Tuple[Any, Any, Any, Any]

_LARGE_WHOLE = 2**50  # close to 2**53, beyond which doubles skip whole numbers


class Spread(object):
    """A state is the count, an origin near the mean, the mean less that origin, and the sum of squared
    deviations. Measuring from the origin keeps the digits that a mean of 1e9 would round away.
    """

    of_sample = False  # whether to divide by n - 1
    root = False

    def initial(self, values):
        # type: (Sequence[Any]) -> State
        first = values[0]
        if type(first) is Long and _LARGE_WHOLE < abs(first) < 2**64:
            count, origin, offset, squares = _moments(floats([value - first for value in values]))
            return count, first + Long(origin), offset + (origin - Long(origin)), squares
        return summarize(_moments, floats(values))  # type: ignore[no-any-return]

    def intermediate(self, states):
        # type: (Sequence[State]) -> State
        return merge(_combined, states)  # type: ignore[no-any-return]

    def final(self, state):
        # type: (State) -> Optional[float]
        count, _, _, squares = state
        divisor = int(count) - self.of_sample
        return quotient(squares, divisor, self.root) if divisor else None


def _moments(values):
    # type: (Sequence[Any]) -> State
    count = len(values)
    origin = add_up(values) / count
    deviations = list(map(sub, values, [origin] * count))
    offset = add_up(deviations) / count
    squares = add_up(map(mul, deviations, deviations)) - count * offset * offset
    return count, origin, offset, type(squares)(0) if squares < 0 else squares


def _combined(*columns):
    # type: (*Sequence[Any]) -> State
    """By the pairwise rule of Chan, Golub and LeVeque."""
    states = list(zip(*columns))
    count, origin, offset, squares = states[0]
    for more, its_origin, its_offset, its_squares in states[1:]:
        gap = (its_origin - origin) + (its_offset - offset)
        share = more / (count + more)
        squares += its_squares + gap * gap * count * share
        offset += gap * share
        count += more
    return count, origin, offset, squares
