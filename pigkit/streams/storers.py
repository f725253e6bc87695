"""The `@storer` decorator, and the rows that a storer is given."""

from __future__ import annotations

from itertools import chain, groupby

from pigkit.schema import Field, parse_schema
from pigkit.streams.definitions import Definition, Function
from pigkit.streams.errors import StreamError
from pigkit.type_names import Any, Callable, Iterable, Iterator, Mapping, Sequence


def storer(suffix: str = "", *, compressible: bool = True) -> Callable[[Function], Storer]:
    """Makes a generator of bytes or text from `Rows` into a storer for `org.pigkit.Storer`.

    `suffix` ends the name of each part file. `compressible=False` keeps Hadoop from compressing that file.
    """
    if not isinstance(suffix, str):
        raise StreamError("write @storer(), or @storer(suffix='.txt')")
    return lambda function: Storer(function, suffix=suffix, compressible=compressible)


class Rows:
    """What a storer reads: tuples, once. `fields` is their schema, and is empty if Pig has none."""

    def __init__(self, fields: Sequence[Field], batches: Iterable[tuple[int, list[Any]]]) -> None:
        """Each batch is a count of rows and their columns, which is how Java sends it."""
        self.fields = tuple(fields)
        self._batches = iter(batches)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[list[tuple[Any, ...]]]:
        """The rows in lists of many, none empty."""
        return (list(zip(*columns)) or [()] * count for count, columns in self._batches)

    @property
    def names(self) -> list[str]:
        """A name for each column: `a::x` is `x` unless another is too."""
        from pigkit.values.names import column_names  # slow to import, and only storers ask

        self._need_schema()
        return column_names(self.fields)

    def columns(self) -> Iterator[list[Sequence[Any]]]:
        """Each batch as a list of columns. Pig lets a row be shorter than its schema, with the rest null."""
        self._need_schema()
        width = len(self.fields)
        for count, columns in self._batches:
            if len(columns) > width:
                raise StreamError(f"a row has {len(columns)} fields, but its schema has {width}")
            yield columns + [[None] * count] * (width - len(columns))

    def _need_schema(self) -> None:
        if not self.fields:
            raise StreamError("the relation has no schema; name its columns with AS (name:type, ...)")


class Storer(Definition):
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
        runs = (list(run) for _, run in groupby(map(tuple, rows), len))
        batches = ((len(run), list(zip(*run))) for run in runs)
        return b"".join(self.chunks(Rows(parse_schema(columns), batches), options))
