"""Sums and means over a moving window, with no drift.

Every double is a whole number over a power of two. Over one such denominator, running totals are exact, so
the difference of two is exactly the sum between them.
"""

from __future__ import absolute_import, division

from operator import sub

from pigkit.library.statistics.doubles import INFINITY
from pigkit.values import Long, is_decimal

MYPY = False
if MYPY:
    from typing import Any, Iterable, List, Tuple  # noqa: F401

UNBOUNDED = -1


def moving_sums(values, preceding, following):
    # type: (List[Any], int, int) -> List[Any]
    return _moving(values, preceding, following, False)


def moving_means(values, preceding, following):
    # type: (List[Any], int, int) -> List[Any]
    return _moving(values, preceding, following, True)


def _moving(values, preceding, following, mean):
    # type: (List[Any], int, int, bool) -> List[Any]
    def summed(numbers):
        # type: (Iterable[Any]) -> List[Any]
        return _window_sums(numbers, preceding, following)

    counts = summed([value is not None for value in values])
    first = next((value for value in values if value is not None), 0)  # a column has one type
    if type(first) in (int, Long):
        totals, scale = summed([value or 0 for value in values]), 1
        if not mean:
            return [total if count else None for total, count in zip(totals, counts)]
    elif is_decimal(first):
        numerators, places = _in_decimal_places([value or type(first)(0) for value in values])
        totals, scale = summed(numerators), 10**places
        if not mean:
            return [
                type(first)("%dE-%d" % (total, places)) if count else None
                for total, count in zip(totals, counts)
            ]
    else:
        doubles = [0.0 if value is None else float(value) for value in values]
        ratios = [each.as_integer_ratio() if each - each == 0 else (0, 1) for each in doubles]
        scale = max([denominator for _, denominator in ratios])
        totals = summed([numerator * (scale // denominator) for numerator, denominator in ratios])
        if not abs(sum(doubles)) < INFINITY:
            # A NaN counts as both +infinity and -infinity, because their sum is NaN.
            above = summed([not each < INFINITY for each in doubles])
            below = summed([not each > -INFINITY for each in doubles])
            return [
                (up and INFINITY) - (down and INFINITY) if up or down else finite
                for up, down, finite in zip(above, below, _quotients(totals, counts, scale, mean))
            ]
    return _quotients(totals, counts, scale, mean)


def _window_sums(numbers, preceding, following):
    # type: (Iterable[Any], int, int) -> List[Any]
    so_far, total = [0], 0
    for number in numbers:
        total += number
        so_far.append(total)
    size = len(so_far) - 1
    before, after = [size if rows == UNBOUNDED else min(rows, size) for rows in (preceding, following)]
    return list(map(sub, so_far[after + 1 :] + [total] * after, [0] * before + so_far[: size - before]))


def _in_decimal_places(decimals):
    # type: (List[Any]) -> Tuple[List[int], int]
    """The numbers in units of their finest decimal place. Decimal's own sums round to 28 digits."""
    parts = [each.as_tuple() for each in decimals]
    places = max(0, -min([exponent for _, _, exponent in parts]))
    return [
        int("-" * sign + "".join(map(str, digits))) * 10 ** (exponent + places)
        for sign, digits, exponent in parts
    ], places


def _quotients(totals, counts, scale, mean):
    # type: (List[int], List[int], int, bool) -> List[Any]
    found = []  # type: List[Any]
    for total, count in zip(totals, counts):
        try:
            found.append(total / (scale * count if mean else scale) if count else None)
        except OverflowError:
            found.append(INFINITY if total > 0 else -INFINITY)
    return found
