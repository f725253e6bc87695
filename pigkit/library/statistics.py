"""Spread, means and exact quantiles."""

from __future__ import absolute_import, division

from operator import mul, sub, truediv

from pigkit.library.rows import has_nan

MYPY = False
if MYPY:
    from typing import Any, Iterable, List, Optional, Sequence, Tuple  # noqa: F401

    Spread = Tuple[int, float, float, float]

NAN = float("nan")


def floats(values):
    # type: (Any) -> List[float]
    """A column has one type, so the first value shows whether there is anything to convert."""
    return values if type(values) is list and type(values[0]) is float else list(map(float, values))


class Moments(object):
    """The stages that the measures of spread share.

    A state is the count, an origin near the mean, the mean less that origin, and the sum of squared
    deviations. Measuring from the origin keeps the digits that a mean of 1e9 would round away.
    """

    def initial(self, values):
        # type: (Sequence[Any]) -> Spread
        values = floats(values)
        count = len(values)
        origin = sum(values) / count
        deviations = list(map(sub, values, [origin] * count))
        offset = sum(deviations) / count
        squares = sum(map(mul, deviations, deviations)) - count * offset * offset
        return count, origin, offset, 0.0 if squares < 0 else squares

    def intermediate(self, states):
        # type: (Sequence[Spread]) -> Spread
        """By the pairwise rule of Chan, Golub and LeVeque."""
        count, origin, offset, squares = states[0]
        for more, its_origin, its_offset, its_squares in states[1:]:
            gap = (its_origin - origin) + (its_offset - offset)
            share = more / (count + more)
            squares += its_squares + gap * gap * count * share
            offset += gap * share
            count += more
        return count, origin, offset, squares


class Sums(object):
    """The middle stage of an aggregate whose state is a tuple of sums."""

    def intermediate(self, states):
        # type: (Sequence[Tuple[float, ...]]) -> Tuple[float, ...]
        return tuple(map(sum, zip(*states)))


def not_negative(values, what):
    # type: (Iterable[Any], str) -> List[float]
    numbers = floats(values)
    lowest = min([0.0] + numbers)  # a NaN in first place would hide the rest
    if lowest < 0:
        raise ValueError("expected no negative %s, found %r" % (what, lowest))
    return numbers


def reciprocal_sum(values):
    # type: (Sequence[Any]) -> float
    numbers = not_negative(values, "values")
    return sum(map(truediv, [1.0] * len(numbers), numbers)) if all(numbers) else float("inf")


def weighted_sums(values, weights):
    # type: (Sequence[Any], Sequence[Any]) -> Tuple[float, float]
    weights = not_negative(weights, "weights")
    return sum(map(mul, floats(values), weights)), sum(weights)


class VectorMean(object):
    """A state is the count, then the sum of each dimension; it is empty until there is a whole vector."""

    def initial(self, *columns):
        # type: (*Sequence[Any]) -> List[float]
        if len(columns) == 1 and type(columns[0][0]) is tuple:
            vectors = [vector for vector in columns[0] if None not in vector]
            _one_length(map(len, vectors))
            columns = tuple(zip(*vectors))
        return [len(columns[0])] + [sum(floats(column)) for column in columns] if columns else []

    def intermediate(self, states):
        # type: (Sequence[List[float]]) -> List[float]
        states = [state for state in states if state]
        _one_length([len(state) - 1 for state in states])
        return list(map(sum, zip(*states)))

    def final(self, state):
        # type: (List[float]) -> Optional[Tuple[float, ...]]
        return tuple([total / state[0] for total in state[1:]]) or None


def _one_length(lengths):
    # type: (Iterable[int]) -> None
    found = sorted(set(lengths))
    if len(found) > 1:
        raise ValueError("expected vectors of one length, found %d and %d" % (found[0], found[-1]))


def fractions(given):
    # type: (Iterable[Any]) -> List[float]
    wanted = [NAN if fraction is None else float(fraction) for fraction in given]
    for fraction in wanted:
        if not 0 <= fraction <= 1:
            raise ValueError("expected fractions from 0 to 1, found %r" % fraction)
    return wanted


def quantiles(values, wanted):
    # type: (List[float], Sequence[float]) -> Tuple[float, ...]
    """Hyndman and Fan's second definition: a value from the data, or the mean of two neighbours."""
    if has_nan(values):
        return (NAN,) * len(wanted)
    values.sort()
    last = len(values) - 1
    found = []
    for fraction in wanted:
        place = fraction * len(values)
        fuzz = place * 1e-15  # 0.07 * 100 is not quite 7
        above = min(int(place + fuzz), last)
        below = int(place - fuzz)
        found.append(values[above] if below == above else values[below] / 2 + values[above] / 2)
    return tuple(found)


def bag_quantiles(bag, wanted):
    # type: (Optional[List[Tuple[Any, ...]]], Sequence[float]) -> Optional[Tuple[float, ...]]
    values = [value for (value,) in bag or () if value is not None]
    return quantiles(floats(values), wanted) if values else None
