"""The logic behind the functions in udfs/. Not an API for authors."""

MYPY = False
if MYPY:  # Jython has no typing module
    from typing import Callable, List, TypeVar  # noqa: F401

    T = TypeVar("T")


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
