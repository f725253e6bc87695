"""What all layouts share, and the loader that picks one for each file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import add
from typing import Any, Callable, NamedTuple

from pigkit import loader
from pigkit.layout.columns import Column, Place
from pigkit.streams import Lookup, Source, WrongFormat

_LINES_TO_RECOGNISE = 100
_MAX_REMEMBERED = 65536


class Request(NamedTuple):
    """The file that some lines come from, and how the script wants them read."""

    source: Source
    keep_failed: bool


class Layout:
    """One way in which a table's columns are written down. A column that it has no place for is null."""

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns = tuple(columns)
        names = [column.name for column in self.columns]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"the layout has two columns named {name!r}")
        self._converters: dict[tuple[Column, bool], _Converter] = {}

    def objection(self, line: bytes) -> str | None:
        """Why a file of this layout cannot start with `line`, or None if it can."""
        raise NotImplementedError

    def header(self, first_line: bytes) -> tuple[bytes, ...]:
        """How the lines start that are not records."""
        raise NotImplementedError

    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        """The wanted columns of these records. Raises ValueError if any record is bad."""
        raise NotImplementedError

    def has(self, place: Place) -> bool:
        raise NotImplementedError

    def cutter(self, places: Sequence[Place]) -> Callable[[Any], Iterable[str]]:
        """Gives the text at each place, from the key that `parse` cut out of a record for them all."""
        raise NotImplementedError

    def _values(
        self, keys_at: Callable[[Sequence[Place]], list[Any]], count: int, request: Request
    ) -> dict[str, Any]:
        wanted = request.source.wanted
        values: dict[str, Any] = {self.columns[0].name: [None] * count}  # the row count, if none is wanted
        for column in self.columns:
            if column.name not in wanted:
                continue
            if not (column.places and all(map(self.has, column.places))):
                values[column.name] = [None] * count
            elif column.plus:
                days, times = (
                    map(self._converter(part, request).__getitem__, keys_at(part.places))
                    for part in (column, column.plus)
                )
                values[column.name] = list(map(add, days, times))
            else:
                values[column.name] = Lookup(keys_at(column.places), self._converter(column, request).convert)
        return values

    def _converter(self, column: Column, request: Request) -> _Converter:
        key = column, request.keep_failed
        if key not in self._converters:
            self._converters[key] = _Converter(self, column, request.keep_failed)
        return self._converters[key]


class _Converter(dict):  # type: ignore[type-arg]
    """Turns a column's keys into values: afresh through `convert`, or remembered through []."""

    def __init__(self, layout: Layout, column: Column, keep_failed: bool) -> None:
        read, cut = column.reader(keep_failed), layout.cutter(column.places)

        def convert(key: Any) -> Any:
            try:
                return read(*map(str.strip, cut(key)))
            except ValueError as error:
                raise ValueError(f"{column.name}: {error}") from None

        self.convert = convert

    def __missing__(self, key: Any) -> Any:
        if len(self) >= _MAX_REMEMBERED:
            self.clear()
        value = self[key] = self.convert(key)
        return value


def schema_of(columns: Iterable[Column]) -> str:
    return ", ".join(f"{column.name}:{column.type}" for column in columns)


def _read(source: Source, title: str, layouts: Sequence[Layout], keep_failed: bool) -> Iterator[Any]:
    sample = source.sample_line
    request = Request(source, keep_failed)
    chosen = next((layout for layout in layouts if layout.objection(sample) is None), None)

    def parse(lines: list[bytes]) -> dict[str, Any]:
        nonlocal chosen
        # A damaged first line is a bad record, not the wrong kind of file, if good lines follow.
        chosen = chosen or _recognise(lines[:_LINES_TO_RECOGNISE], title, layouts, source)
        return chosen.parse(lines, request)

    headers = [start for layout in ([chosen] if chosen else layouts) for start in layout.header(sample)]
    return source.parse_blocks(parse, header=tuple(headers))


def layout_loader(title: str, *layouts: Layout) -> Any:
    """The loader for files in any of `layouts`, which have the same columns. `title` names the format."""
    schemas = {schema_of(layout.columns) for layout in layouts}
    if len(schemas) != 1:
        raise ValueError(f"{title} needs one or more layouts, with the same columns and types")

    def load(source: Source, keep_failed: bool = False) -> Iterator[Any]:
        yield from _read(source, title, layouts, keep_failed)

    return loader(schemas.pop())(load)


def _recognise(lines: list[bytes], title: str, layouts: Sequence[Layout], source: Source) -> Layout:
    for layout in layouts:
        if any(layout.objection(line) is None for line in lines):
            return layout
    first_line = source.first_line
    objections = "; ".join(dict.fromkeys(str(layout.objection(first_line)) for layout in layouts))
    start = first_line[:60].decode("utf-8", "replace")
    raise WrongFormat(f"this is not {title}. Is it the right loader? The file starts {start!r}: {objections}")
