"""Sums and means over a moving window, with no drift.

A double is a whole number divided by a power of two. With all values brought to one denominator, the running
totals are exact whole numbers, and a window's sum is the difference of two of them.
"""

from __future__ import absolute_import, division

from operator import sub

from pigkit.library.statistics.doubles import INFINITY
from pigkit.type_names import Any, Iterable, List, Tuple  # noqa: F401
from pigkit.values import Long, is_decimal

UNBOUNDED = -1


def sums(values, reach, mean):
    # type: (List[Any], Tuple[int, int], bool) -> List[Any]
    """Each window's sum or mean. `reach` is the number of rows before and after the current one."""
    counts = _window_sums([value is not None for value in values], reach)
    first = next((value for value in values if value is not None), 0)  # a column has one type
    if type(first) in (int, Long):
        totals, places = _window_sums([value or 0 for value in values], reach), 0
    elif is_decimal(first):
        totals, places = _decimal_sums(values, type(first)(0), reach)
    else:
        return _of_doubles(values, counts, reach, mean)
    if mean:
        return _quotients(totals, counts, 10**places, mean)
    if is_decimal(first):
        totals = [type(first)("%dE-%d" % (total, places)) for total in totals]
    return [total if count else None for total, count in zip(totals, counts)]


def _of_doubles(values, counts, reach, mean):
    # type: (List[Any], List[int], Tuple[int, int], bool) -> List[Any]
    doubles = [0.0 if value is None else float(value) for value in values]
    ratios = [each.as_integer_ratio() if each - each == 0 else (0, 1) for each in doubles]  # 0 unless finite
    scale = max([denominator for _, denominator in ratios])
    totals = _window_sums([numerator * (scale // denominator) for numerator, denominator in ratios], reach)
    found = _quotients(totals, counts, scale, mean)
    return found if abs(sum(doubles)) < INFINITY else _with_infinities(found, doubles, reach)


def _with_infinities(found, doubles, reach):
    # type: (List[Any], List[float], Tuple[int, int]) -> List[Any]
    """Corrects the windows that hold an infinity. A NaN counts as one of each sign, whose sum is NaN."""
    above = _window_sums([not each < INFINITY for each in doubles], reach)
    below = _window_sums([not each > -INFINITY for each in doubles], reach)
    return [
        (up and INFINITY) - (down and INFINITY) if up or down else finite
        for up, down, finite in zip(above, below, found)
    ]


def _window_sums(numbers, reach):
    # type: (Iterable[Any], Tuple[int, int]) -> List[Any]
    so_far, total = [0], 0
    for number in numbers:
        total += number
        so_far.append(total)
    size = len(so_far) - 1
    before, after = [size if rows == UNBOUNDED else min(rows, size) for rows in reach]
    return list(map(sub, so_far[after + 1 :] + [total] * after, [0] * before + so_far[: size - before]))


def _decimal_sums(decimals, zero, reach):
    # type: (List[Any], Any, Tuple[int, int]) -> Tuple[List[int], int]
    """The sums in units of the finest decimal place, and that place. Decimal's sums keep 28 digits."""
    parts = [(each or zero).as_tuple() for each in decimals]
    places = max(0, -min([exponent for _, _, exponent in parts]))
    units = [int("-" * sign + "".join(map(str, digits))) * 10 ** (e + places) for sign, digits, e in parts]
    return _window_sums(units, reach), places


def _quotients(totals, counts, scale, mean):
    # type: (List[int], List[int], int, bool) -> List[Any]
    found = []  # type: List[Any]
    for total, count in zip(totals, counts):
        try:
            found.append(total / (scale * count if mean else scale) if count else None)
        except OverflowError:
            found.append(INFINITY if total > 0 else -INFINITY)
    return found
