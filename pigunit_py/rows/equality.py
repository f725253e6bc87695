"""The rules for when two values are equal, and the search for rows that have no equal on the other side."""

import bisect
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import starmap
from typing import Any, NamedTuple

from pigkit.values.scalars import Single, Written
from pigunit_py.model import Row
from pigunit_py.rows.pairing import Pairing

FLOAT_TOLERANCE = 1e-6
DOUBLE_TOLERANCE = 1e-9
# Of the digits that an expected number spells out, so many must agree. Later ones may be rounding errors.
FLOAT_DIGITS = 7
DOUBLE_DIGITS = 12
ABSENT = object()  # fills the place of a cell that a row does not have; unlike null, it is not data


class WrittenSingle(Written, Single):
    """A `float` that keeps the digits with which it was written."""


_INEXACT = frozenset([float, Single, Written, WrittenSingle, tuple, list, dict])
_SOME_FLOAT = object()
_ROUNDING = 1e-11  # more than the error of a logarithm


class _InBag(float):
    """A double from a bag. Sorting may line it up with another's partner, so its own digits say nothing."""


class _Point(NamedTuple):
    """A row as a point in space, whose coordinates are its floats."""

    floats: list[float]
    position: int
    expected: bool


@dataclass(frozen=True)
class Equality:
    tolerance: float | None = None  # relative; None means the default of each type
    ordered_bags: bool = False

    def same(self, one: Any, other: Any) -> bool:
        """`one` is the expected value, or in a comparison of two results the older."""
        if one == other:
            return True
        if isinstance(one, float) and isinstance(other, float):
            return self._same_number(one, other)
        kind = type(one)
        if kind is not type(other) or kind not in _INEXACT:
            return False
        if len(one) != len(other):
            return False
        if kind is dict:
            return all(key in other and self.same(value, other[key]) for key, value in one.items())
        if kind is tuple or self.ordered_bags:
            return all(map(self.same, one, other))
        return not self.unmatched(one, other)[0]

    def unmatched(self, expected: Sequence[Row], actual: Sequence[Row]) -> tuple[list[int], list[int]]:
        """Pairs as many rows as possible with an equal one. Returns the positions left over on each side."""
        by_shape: defaultdict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((expected, actual)):
            for position, row in enumerate(rows):
                by_shape[self._shape(row)][side].append(position)
        missing: list[int] = []
        extra: list[int] = []
        for lefts, rights in by_shape.values():
            pairs = ((expected[left], actual[right]) for left, right in zip(lefts, rights))
            if len(lefts) == len(rights) and all(starmap(self.same, pairs)):
                continue
            points = [_Point(self._floats(expected[left]), left, True) for left in lefts]
            points += [_Point(self._floats(actual[right]), right, False) for right in rights]
            for cluster in self._clusters(points):
                for point in self._left_over(cluster, expected, actual):
                    (missing if point.expected else extra).append(point.position)
        return sorted(missing), sorted(extra)

    def place(self, row: Row) -> tuple[int, float, float]:
        """For sorting rows that do not fit in memory: a hash, a spot on a line, and a reach.

        Equal rows have the same hash, and their spots are within reach of each other.
        """
        spot = reach = 0.0
        for index, number in enumerate(self._floats(row), 2):
            weight = math.log(index)  # so that (1, 2) and (2, 1) lie apart
            spot += weight * math.log(abs(number) or 1)
            reach += weight * (_ROUNDING - math.log1p(-self._tolerance_of(number)))
        return hash(self._shape(row)), spot, reach

    def _same_number(self, expected: float, actual: float) -> bool:
        if not self._close(expected, actual):
            return math.isnan(expected) and math.isnan(actual)
        if self.tolerance is not None:
            return True
        if self._is_exact(expected) and self._is_exact(actual):
            return False
        return abs(expected - actual) <= _half_of_last_digit(expected)

    def _tolerance_of(self, number: float) -> float:
        if self.tolerance is not None:
            return self.tolerance
        return FLOAT_TOLERANCE if isinstance(number, Single) else DOUBLE_TOLERANCE

    def _is_exact(self, number: float) -> bool:
        """A whole number that its type holds exactly is likely a count or an id, and gets no tolerance."""
        limit = 2**24 if isinstance(number, Single) else 2**53
        return self.tolerance is None and number.is_integer() and abs(number) <= limit

    def _close(self, one: float, other: float) -> bool:
        return math.isclose(one, other, rel_tol=self._tolerance_of(one))

    def _shape(self, value: Any) -> Hashable:
        """The value with a placeholder for each finite float. Equal values have the same shape."""
        kind = type(value)
        if kind is tuple:
            return tuple([self._shape(each) if type(each) in _INEXACT else each for each in value])
        if kind is list:
            shapes = map(self._shape, value)
            return tuple(shapes) if self.ordered_bags else frozenset(Counter(shapes).items())
        if kind is dict:
            return frozenset((key, self._shape(each)) for key, each in value.items())
        if kind in _INEXACT:
            return _SOME_FLOAT if math.isfinite(value) else repr(value)
        return value  # type: ignore[no-any-return]

    def _floats(self, value: Any) -> list[float]:
        """The floats that `_shape` leaves out, in an order in which those of equal values line up."""
        kind = type(value)
        if kind not in _INEXACT:
            return []
        if isinstance(value, float):
            return [value] if math.isfinite(value) else []
        parts = [value[key] for key in sorted(value)] if kind is dict else value
        floats = [number for part in parts if type(part) in _INEXACT for number in self._floats(part)]
        if kind is list and not self.ordered_bags:
            # Sorting mixes the columns, so all get the wider tolerance of a `float`.
            return sorted(map(Single if any(isinstance(x, Single) for x in floats) else _InBag, floats))
        return floats

    def _clusters(self, points: list[_Point]) -> Iterator[list[_Point]]:
        """Splits the points at each gap that is wider than the tolerance, since no pair can cross one."""
        pending = [(points, 0)]
        while pending:
            points, axis = pending.pop()
            if len(points) <= 2 or axis == len(points[0].floats):
                yield points
                continue
            points.sort(key=lambda point: point.floats[axis])
            is_exact = all(self._is_exact(point.floats[axis]) for point in points)
            close = operator.eq if is_exact else self._close
            start = 0
            for end in range(1, len(points)):
                if not close(points[end - 1].floats[axis], points[end].floats[axis]):
                    pending.append((points[start:end], axis + 1))
                    start = end
            pending.append((points[start:], axis + 1))

    def _left_over(
        self, points: list[_Point], expected: Sequence[Row], actual: Sequence[Row]
    ) -> list[_Point]:
        lefts, rights = ([point for point in points if point.expected == side] for side in (True, False))
        if not all((lefts, rights, points[0].floats)):
            return lefts[len(rights) :] + rights[len(lefts) :]
        axis = max(range(len(points[0].floats)), key=lambda axis: self._spread(points, axis))
        lefts.sort(key=lambda point: (point.floats[axis], point.floats))
        rights.sort(key=lambda point: (point.floats[axis], point.floats))
        line = [point.floats[axis] for point in rights]
        pairing = Pairing(
            [self._window(line, point.floats[axis]) for point in lefts],
            lambda left, right: self.same(expected[lefts[left].position], actual[rights[right].position]),
            # Along one axis, pairing in sorted order is already the best that can be done.
            likely=_near_twins(lefts, rights) if len(points[0].floats) > 1 else (),
        )
        while len(pairing.left_of) < len(rights) and pairing.improve():
            pass
        free = [point for index, point in enumerate(rights) if index not in pairing.left_of]
        return [lefts[index] for index in pairing.stranded] + free

    def _spread(self, points: list[_Point], axis: int) -> float:
        """How far the points spread along an axis, as a multiple of the tolerance."""
        numbers = [point.floats[axis] for point in points]
        reach = max(map(abs, numbers)) * self._tolerance_of(numbers[0])
        return (max(numbers) - min(numbers)) / reach if reach else 0

    def _window(self, line: list[float], number: float) -> range:
        """The positions in a sorted list of the numbers that may equal the expected `number`."""
        counts_digits = self.tolerance is None and not isinstance(number, _InBag | Single)
        reach = _half_of_last_digit(number) if counts_digits else math.inf

        def is_near(each: float) -> bool:
            return abs(number - each) <= reach and self._close(number, each)

        middle = bisect.bisect_left(line, number)
        return range(
            bisect.bisect_left(line, True, hi=middle, key=is_near),
            bisect.bisect_left(line, True, lo=middle, key=lambda each: not is_near(each)),
        )


def _half_of_last_digit(number: float) -> float:
    spelled = Decimal(repr(number))  # a Written number keeps the zeros at its end
    most = FLOAT_DIGITS if isinstance(number, Single) else DOUBLE_DIGITS
    last = min(int(spelled.as_tuple().exponent), -2)  # cents count, though Pig writes 12.30 as 12.3
    return float(10.0 ** max(last, spelled.adjusted() + 1 - most) / 2)


def _near_twins(lefts: list[_Point], rights: list[_Point]) -> Iterator[tuple[int, int]]:
    """Pairs of points that differ by no more than rounding."""

    def rounded(point: _Point) -> tuple[str, ...]:
        return tuple(f"{number:.11e}" for number in point.floats)

    waiting = defaultdict(list)
    for index, point in enumerate(rights):
        waiting[rounded(point)].append(index)
    for index, point in reversed(list(enumerate(lefts))):
        if twins := waiting.get(rounded(point)):
            yield index, twins.pop()
