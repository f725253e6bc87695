"""The `@loader` and `@storer` decorators, and the options that a script gives to what they make."""

from __future__ import annotations

from itertools import chain

from pigkit.options import Signature, parse_options
from pigkit.schema import Field, parse_schema
from pigkit.streams.errors import StreamError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, Union

    from pigkit.streams.source import Source

    Options = dict[str, Any]
    Function = Callable[..., Iterable[Any]]
    Schema = Union[str, Callable[[Options], str], None]
    Split = Union[bool, Callable[[Options], bool]]


def loader(
    schema: Schema = None, *, split: Split = True, dot_folders: bool = False
) -> Callable[[Function], Loader]:
    """Makes a generator of rows from a `Source` into a loader for `org.pigkit.Loader`.

    With no `schema`, the script's AS clause gives the columns. `split=False` asks for whole files.
    Either may be a function of the options. `dot_folders` enters folders such as `.Sent` too.
    """
    return lambda function: Loader(function, schema, split, dot_folders)


def storer(suffix: str = "") -> Callable[[Function], Storer]:
    """Makes a generator of bytes or text from `Rows` into a storer for `org.pigkit.Storer`.

    `suffix` ends the name of each part file.
    """
    if not isinstance(suffix, str):
        raise StreamError("write @storer(), or @storer(suffix='.txt')")
    return lambda function: Storer(function, suffix)


class Definition:
    """A decorated function. Calling it calls the function, so that one can build on another."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.__doc__ = function.__doc__

    def __call__(self, *args: Any, **options: Any) -> Iterable[Any]:
        return self.function(*args, **options)

    def bind(self, given: Mapping[str, Any], other_options: str = "") -> Options:
        """Every option's value, with text brought to the type of the option's default."""
        function = getattr(self.function, "__wrapped__", self.function)
        signature = Signature(function, skip=1)
        try:
            options = parse_options(function, [f"{name}={value}" for name, value in given.items()], skip=1)
        except ValueError as error:
            is_unknown = given.keys() - signature.names
            raise StreamError(f"{error}{other_options if is_unknown else ''}") from None
        for name in signature.names:
            if name not in options and name not in signature.defaults:
                raise StreamError(f"the option '{name}=...' is needed")
        from_python = {name: value for name, value in given.items() if not isinstance(value, str)}
        return {**signature.defaults, **options, **from_python}


class Loader(Definition):
    def __init__(self, function: Function, schema: Schema, split: Split, dot_folders: bool) -> None:
        super().__init__(function)
        self.schema = schema
        self.split = split
        self.dot_folders = dot_folders

    def rows(self, data: str | os.PathLike[str] | bytes, **options: Any) -> Iterator[dict[str, Any]]:
        """Reads a local file, a folder or some bytes with no Pig, and gives a dict for each row."""
        from pigkit.streams.standalone import read_rows

        return read_rows(self, data, options)

    def main(self, arguments: Sequence[str] | None = None) -> None:
        """Runs as a program: under STREAM, as a Hadoop Streaming mapper, or in a shell pipe."""
        from pigkit.streams.standalone import main

        main(self, arguments)


class LoadPlan:
    """A loader with its options. `fields` are the columns that it may be asked for."""

    def __init__(
        self,
        loader: Loader,
        given: Mapping[str, Any],
        declared: str | None = None,
        partition_names: Iterable[str] = (),
    ) -> None:
        options = dict(given)
        bad_records = options.pop("bad_records", "fail")
        if bad_records not in ("fail", "skip"):
            raise StreamError(f"bad_records is 'fail' or 'skip', not '{bad_records}'")
        if loader.schema is None:
            declared = options.pop("schema", declared)
        partitions = options.pop("partitions", None)
        self.partitions = None if partitions is None else _columns(partitions) if partitions else ()
        self.loader = loader
        self.skips_bad_records = bad_records == "skip"
        self.options = loader.bind(options, " (and any loader takes bad_records and partitions)")
        self.splits = bool(loader.split(self.options) if callable(loader.split) else loader.split)
        schema = loader.schema(self.options) if callable(loader.schema) else loader.schema
        self.is_declared = schema is None and "schema" not in given
        self.partition_names = frozenset(partition_names)
        self.fields = _columns(schema or declared)

    def start(self, source: Source) -> Iterable[Any]:
        return self.loader.function(source, **self.options)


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


def _columns(schema: str | None) -> tuple[Field, ...]:
    if not schema:
        raise StreamError(
            "this loader reads the columns that you declare: add AS (name:type, ...) to the LOAD,"
            " or give the option 'schema=name:type, ...'"
        )
    try:
        fields = parse_schema(schema)
    except ValueError as error:
        raise StreamError(str(error)) from None
    names = {field.name for field in fields}
    if None in names or len(names) < len(fields):
        raise StreamError(f"each column needs a name of its own in '{schema}'")
    return fields
