"""Arithmetic on doubles that neither overflows nor underflows on the way to a result that fits.

Sums and squares of numbers beyond 1e100, or below 1e-100, are worked out as Decimals. That is slow and rare.
"""

from __future__ import absolute_import, division

from itertools import chain
from math import sqrt

from pigkit.type_names import Any, Callable, List, Sequence  # noqa: F401

INFINITY = float("inf")
_NUMBERS = frozenset([int, type(2**64), float])  # type: Any


def floats(values):
    # type: (Any) -> List[float]
    """The values as floats. A column has one type, so the first value shows whether they already are."""
    return values if type(values) is list and type(values[0]) is float else list(map(float, values))


def summarize(compute, *columns):
    # type: (Callable[..., Any], *Sequence[Any]) -> Any
    """Calls `compute` on columns of doubles, and again in Decimals if its tuple overflowed or underflowed.

    Only the tuple's last number is checked for underflow.
    """
    state = compute(*columns)
    if abs(state[-1]) > 1e-250 and sum(map(abs, state)) < 1e250:
        return state
    for number in chain.from_iterable(columns):
        if number and (abs(number) < 1e-100 or 1e100 < abs(number) < INFINITY):
            return _in_decimals(compute, columns)
    return state


def merge(compute, states):
    # type: (Callable[..., Any], Sequence[Any]) -> Any
    """Combines states, by calling `compute` with a column for each of their numbers."""
    columns = list(zip(*states))
    return (
        summarize(compute, *columns)
        if _NUMBERS.issuperset(map(type, columns[-1]))
        else _in_decimals(compute, columns)
    )


def quotient(dividend, divisor, root=False):
    # type: (Any, Any, bool) -> float
    """One of a state's numbers over another, or the square root of that, as a double."""
    if dividend.__class__ in _NUMBERS and divisor.__class__ in _NUMBERS:
        return sqrt(dividend / divisor) if root else dividend / divisor
    return float(
        _in_decimals(lambda a, b: (a[0] / b[0]).sqrt() if root else a[0] / b[0], [[dividend], [divisor]])
    )


def _in_decimals(compute, columns):
    # type: (Callable[..., Any], Sequence[Sequence[Any]]) -> Any
    from decimal import Context, Decimal, localcontext

    with localcontext(Context(prec=60, traps=[])):  # infinity and NaN then behave as they do for doubles
        return compute(*[[Decimal(repr(x) if type(x) is float else x) for x in each] for each in columns])
