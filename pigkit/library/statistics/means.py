"""Means other than the plain one."""

from __future__ import absolute_import, division

from functools import reduce
from math import exp, log
from operator import mul, truediv

from pigkit.library import add_up
from pigkit.library.statistics.doubles import INFINITY, floats, merge, quotient, summarize
from pigkit.type_names import Any, Iterable, List, Optional, Sequence, Tuple  # noqa: F401

# The sum of the logarithms, or None after a zero; the count; the least value; the greatest.
State = Tuple[Optional[float], int, float, float]

_SAFE_LOG = 700.0  # a double holds from e**-708 to e**709 at full precision


class GeometricMean(object):
    """Works with the mean of the logarithms, which cannot overflow."""

    def initial(self, values):
        # type: (List[Any]) -> State
        values = floats(values)
        least, greatest = min(values), max(values)
        if not 0 < least <= greatest < INFINITY:
            return _state_of_special_values(values)
        # A logarithm costs as much as eight multiplications. So multiply runs of values that are too short to
        # overflow, and take one logarithm for each run.
        run = max(1, int(_SAFE_LOG / max(-log(least), log(greatest), 1.0)))
        products = [reduce(mul, values[start : start + run]) for start in range(0, len(values), run)]
        return add_up(map(log, products)), len(values), least, greatest

    def intermediate(self, states):
        # type: (List[State]) -> State
        logs, sizes, least, greatest = zip(*states)
        return None if None in logs else add_up(logs), sum(sizes), min(least), max(greatest)

    def final(self, state):
        # type: (State) -> float
        logs, size, least, greatest = state
        if logs is None:
            return 0.0
        # Rounding must not carry the mean outside the values: that of 5 alone is 5.
        return min(max(exp(min(logs / size, log(greatest))), least), greatest)


def _state_of_special_values(values):
    # type: (List[float]) -> State
    """For values that include a negative number, a zero, an infinity or NaN."""
    for value in values:
        if value < 0:
            raise ValueError("geometric_mean takes no negative values, but found %r" % value)
    return None if 0 in values else add_up(map(log, values)), len(values), min(values), max(values)


class HarmonicMean(object):
    """A state is the number of zeros, the count, and the sum of the reciprocals."""

    def initial(self, values):
        # type: (Sequence[Any]) -> Any
        numbers = _not_negative(values, "values")
        return summarize(_reciprocals, numbers) if all(numbers) else (1, len(numbers), 1.0)

    def intermediate(self, states):
        # type: (Sequence[Any]) -> Any
        return merge(_sums, states)

    def final(self, state):
        # type: (Any) -> float
        zeros, count, reciprocals = state
        if zeros:
            return 0.0
        return quotient(count, reciprocals) if reciprocals else INFINITY


def _reciprocals(values):
    # type: (Sequence[Any]) -> Any
    return 0, len(values), add_up(map(truediv, [type(values[0])(1)] * len(values), values))


class WeightedMean(object):
    """A state is the sum of the weights, and that of the weighted values."""

    def initial(self, values, weights):
        # type: (Sequence[Any], Sequence[Any]) -> Any
        return summarize(_weighted_sums, floats(values), _not_negative(weights, "weights"))

    def intermediate(self, states):
        # type: (Sequence[Any]) -> Any
        return merge(_sums, states)

    def final(self, state):
        # type: (Any) -> Optional[float]
        weight, total = state
        return quotient(total, weight) if weight else None


def _weighted_sums(values, weights):
    # type: (Sequence[Any], Sequence[Any]) -> Any
    return add_up(weights), add_up(map(mul, values, weights))


class VectorMean(object):
    """A state is the count, then the sum of each dimension; it is empty until there is a whole vector."""

    def initial(self, *columns):
        # type: (*Sequence[Any]) -> Any
        if len(columns) == 1 and type(columns[0][0]) is tuple:
            vectors = [vector for vector in columns[0] if None not in vector]
            _one_length(map(len, vectors))
            columns = tuple(zip(*vectors))
        return (len(columns[0]),) + summarize(_sums, *map(floats, columns)) if columns else ()

    def intermediate(self, states):
        # type: (Sequence[Any]) -> Any
        states = [state for state in states if state]
        _one_length([len(state) - 1 for state in states])
        return merge(_sums, states) if states else ()

    def final(self, state):
        # type: (Any) -> Optional[Tuple[float, ...]]
        return tuple([quotient(total, state[0]) for total in state[1:]]) or None


def _one_length(lengths):
    # type: (Iterable[int]) -> None
    found = sorted(set(lengths))
    if len(found) > 1:
        raise ValueError("expected vectors of one length, found %d and %d" % (found[0], found[-1]))


def _not_negative(values, what):
    # type: (Iterable[Any], str) -> List[float]
    numbers = floats(values)
    lowest = min([0.0] + numbers)  # a NaN in first place would hide the rest
    if lowest < 0:
        raise ValueError("expected no negative %s, found %r" % (what, lowest))
    return numbers


def _sums(*columns):
    # type: (*Sequence[Any]) -> Tuple[Any, ...]
    return tuple(map(add_up, columns))
