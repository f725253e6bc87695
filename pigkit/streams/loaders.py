"""The `@loader` decorator."""

from __future__ import annotations

import os

from pigkit.streams import standalone
from pigkit.streams.definitions import Definition, Function, Options
from pigkit.type_names import Any, Callable, Iterator, Sequence


def loader(
    schema: str | Callable[[Options], str] | None = None,
    *,
    split: bool | Callable[[Options], bool] = True,
    dot_folders: bool = False,
    infer_schema: Callable[..., str | None] | None = None,
    whole_if_starts_with: str = "",
    seeks: bool = False,
) -> Callable[[Function], Loader]:
    """Makes a generator of rows from a `Source` into a loader for `org.pigkit.Loader`.

    With no `schema`, the AS clause gives the columns. With neither, `infer_schema(source, **options)`
    is asked for the schema of each input in turn, until it gives one that is no `Draft`. Failing that
    too, a hint such as `-> Iterator[Visit]` gives them.
    `split=False` asks for whole files.
    `schema` and `split` may be functions of the options. `dot_folders` enters folders such as `.Sent` too.
    A file whose text starts with `whole_if_starts_with` is not split. With `seeks`, Hadoop sends only the
    bytes that the loader reads from `source.seekable()`, and splits files anywhere, not at line ends.
    """
    traits = dict(locals())  # the arguments, by name
    return lambda function: Loader(function, **traits)


class Loader(Definition):
    def rows(self, data: str | os.PathLike[str] | bytes, **options: Any) -> Iterator[dict[str, Any]]:
        """Reads a local file, a folder or some bytes with no Pig, and gives a dict for each row."""
        return standalone.read_rows(self, data, options)

    def main(self, arguments: Sequence[str] | None = None) -> None:
        """Runs as a program: under STREAM, as a Hadoop Streaming mapper, or in a shell pipe."""
        standalone.main(self, arguments)
