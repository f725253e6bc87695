"""The `@storer` decorator, and the rows that a storer is given."""

from __future__ import annotations

from itertools import chain

from pigkit.schema import Field, parse_schema
from pigkit.streams.definitions import Definition
from pigkit.streams.errors import StreamError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from pigkit.streams.definitions import Function


def storer(suffix: str = "") -> Callable[[Function], Storer]:
    """Makes a generator of bytes or text from `Rows` into a storer for `org.pigkit.Storer`.

    `suffix` ends the name of each part file.
    """
    if not isinstance(suffix, str):
        raise StreamError("write @storer(), or @storer(suffix='.txt')")
    return lambda function: Storer(function, suffix)


class Rows:
    """What a storer reads: tuples, once. `fields` is their schema, and is empty if Pig has none."""

    def __init__(self, fields: Sequence[Field], batches: Iterable[list[tuple[Any, ...]]]) -> None:
        self.fields = tuple(fields)
        self._batches = iter(batches)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(self._batches)

    def batches(self) -> Iterator[list[tuple[Any, ...]]]:
        """The rows in lists of many, none empty."""
        return self._batches


class Storer(Definition):
    def __init__(self, function: Function, suffix: str) -> None:
        super().__init__(function)
        self.suffix = suffix

    def chunks(self, rows: Rows, options: Mapping[str, Any]) -> Iterator[bytes]:
        for piece in self.function(rows, **self.bind(options)):
            if isinstance(piece, str):
                yield piece.encode("utf-8", "surrogateescape")
            elif isinstance(piece, (bytes, bytearray, memoryview)):
                yield bytes(piece)
            else:
                raise StreamError(f"a storer yields bytes or str, not {type(piece).__name__}")

    def dumps(self, columns: str, rows: Iterable[Sequence[Any]], /, **options: Any) -> bytes:
        """The part file that these rows, of the schema `columns`, would make. It needs no Pig."""
        batch = [tuple(row) for row in rows]
        return b"".join(self.chunks(Rows(parse_schema(columns), [batch] if batch else []), options))
