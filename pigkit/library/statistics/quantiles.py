"""Exact quantiles."""

from __future__ import absolute_import, division

from pigkit.library.comparing import has_nan
from pigkit.library.statistics.doubles import INFINITY, floats
from pigkit.type_names import Any, Iterable, List, Optional, Sequence, Tuple  # noqa: F401

NAN = float("nan")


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
        found.append(values[above] if below == above else _midpoint(values[below], values[above]))
    return tuple(found)


def _midpoint(low, high):
    # type: (float, float) -> float
    """Adding first can overflow, and halving first can round the smallest numbers to 0."""
    total = low + high
    return total / 2 if abs(total) < INFINITY else low / 2 + high / 2


def bag_quantiles(bag, wanted):
    # type: (Optional[List[Tuple[Any, ...]]], Sequence[float]) -> Optional[Tuple[float, ...]]
    values = [value for (value,) in bag or () if value is not None]
    return quantiles(floats(values), wanted) if values else None
