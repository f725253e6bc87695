"""The logic behind udfs/, loaders/ and scripts/, by topic. Not an API for authors.

Each folder says on which Python it runs. The files beside this one run on Jython and on Python 3.
"""

import sys

from pigkit.type_names import TYPE_CHECKING, Any, Callable, Iterable, List, TypeVar  # noqa: F401

if TYPE_CHECKING:
    T = TypeVar("T")

_MOST_REMEMBERED = 1000
# From Python 3.12 on, `sum` corrects its rounding, but only if it starts from a plain int or float.
_ZERO = False if sys.version_info >= (3, 12) else 0


def add_up(values):
    # type: (Iterable[Any]) -> Any
    """Adds one value after another, as Pig's SUM does, so that every Python gives the same digits."""
    return sum(values, _ZERO)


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


class Cached(dict):  # type: ignore[type-arg]
    """Decorates a function, which is then called as `function[a, b]` and remembers its results.

    Jython has no `lru_cache`, and on the way to each row a look-up costs less than a call.
    """

    def __init__(self, compute):
        # type: (Callable[..., Any]) -> None
        self._compute = compute

    def __missing__(self, key):
        # type: (Any) -> Any
        if len(self) >= _MOST_REMEMBERED:  # the key may differ from row to row
            self.clear()
        value = self[key] = self._compute(*key) if type(key) is tuple else self._compute(key)
        return value
