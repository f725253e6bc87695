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


def remember(known, key, value):
    # type: (Dict[Any, T], Any, T) -> T
    """Caches a value in `known`, which stays small even if the key differs from row to row."""
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[key] = value
    return value
