"""The names of the `typing` module, for annotations, type comments and aliases.

Jython has no such module, and importing it would slow each worker's start. So only type checkers see the
real names, and at run time each is a placeholder.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import *  # noqa: F403
else:

    class _Placeholder(object):
        def __getitem__(self, _):
            return self

    Any = BinaryIO = IO = NoReturn = Optional = Protocol = TypeVar = Union = _Placeholder()
    Callable = Collection = Dict = Iterable = Iterator = List = Mapping = Sequence = Set = Tuple = Any
