"""The logic behind the functions in udfs/. Not an API for authors."""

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
    """Keeps what was worked out from an argument that is usually a constant."""
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[key] = value
    return value
