"""The logic behind udfs/, loaders/ and scripts/, by topic. Not an API for authors.

Each folder says on which Python it runs. The files beside this one run on Jython and on Python 3.
"""

MYPY = False
if MYPY:  # Jython has no typing module
    from typing import Any, Callable, Dict, List, TypeVar  # noqa: F401

    T = TypeVar("T")

_MOST_REMEMBERED = 1000


def once(make):
    # type: (Callable[[], T]) -> Callable[[], T]
    """Puts off slow set-up until first use, so that merely registering a file stays quick."""
    made = []  # type: List[T]

    def get():
        # type: () -> T
        if not made:
            made.append(make())
        return made[0]

    return get


@once
def numpy_if_there():
    # type: () -> Any
    """None on Jython, and on a node that lacks it. A plain loop then gives the same results more slowly."""
    try:
        import numpy
    except ImportError:
        return None
    return numpy


def whole(value, name, least=None, most=None):
    # type: (Any, str, Any, Any) -> int
    """An argument as a whole number. It is text if it came from a DEFINE and has no default."""
    try:
        number = int(value)
    except (TypeError, ValueError, OverflowError):
        number = None
    if number is None or (isinstance(value, float) and number != value):
        raise ValueError("%s must be a whole number, not %s" % (name, "null" if value is None else value))
    if least is not None and number < least:
        raise ValueError("%s must be at least %d, not %d" % (name, least, number))
    if most is not None and number > most:
        raise ValueError("%s must be at most %d, not %d" % (name, most, number))
    return number


def remember(known, key, value):
    # type: (Dict[Any, T], Any, T) -> T
    """Caches a value in `known`, which stays small even if the key differs from row to row."""
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[key] = value
    return value
