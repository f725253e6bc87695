"""What all layouts share, and the loader that picks one for each file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import add
from typing import Any, Callable, NamedTuple

from pigkit import loader
from pigkit.layout.columns import Column, Place
from pigkit.streams import Lookup, Source, WrongFormat
from pigkit.streams.choices import check_order, one_of

_MAX_REMEMBERED = 65536


class Request(NamedTuple):
    """The file that some lines come from, and how the script wants them read."""

    source: Source
    keep_failed: bool
    date_order: str | None = None
    decimal: str = ""


class Layout:
    """One way in which a table's columns are written down. A column that it has no place for is null."""

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns = tuple(columns)
        names = [column.name for column in self.columns]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"the layout has two columns named {name!r}")
        self._converters: dict[tuple[Column, bool, str | None], _Converter] = {}

    def open(self, request: Request, lines_tried: int) -> Iterator[Any] | str:
        """The file's batches of rows, or else why it is not in this layout.

        A layout with no header is recognised by any good line among the first `lines_tried`.
        """
        raise NotImplementedError

    def has(self, place: Place) -> bool:
        raise NotImplementedError

    def cutter(self, places: Sequence[Place], date_order: str | None) -> Callable[[Any], Iterable[str]]:
        """A function that cuts each place's text out of a key: the part of a record that spans them all."""
        raise NotImplementedError

    def _values(
        self, keys_at: Callable[[Sequence[Place]], Sequence[Any]], count: int, request: Request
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
        key = column, request.keep_failed, request.date_order
        if key not in self._converters:
            self._converters[key] = _Converter(self, *key)
        return self._converters[key]


class _Converter(dict):  # type: ignore[type-arg]
    """Turns a column's keys into values: `convert(key)` works one out, and `[key]` also remembers it."""

    def __init__(self, layout: Layout, column: Column, keep_failed: bool, date_order: str | None) -> None:
        read, cut = column.reader(keep_failed), layout.cutter(column.places, date_order)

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


def _open(request: Request, title: str, layouts: Sequence[Layout]) -> Iterator[Any]:
    source, objections = request.source, []
    # A damaged first line is a bad record, not the wrong kind of file, if good lines follow.
    for lines_tried in (1, 100):
        for layout in layouts:
            opened = layout.open(request, lines_tried)
            if not isinstance(opened, str):
                return opened
            objections.append(opened)
    if not any(map(bytes.strip, source.blocks())):  # this also refuses a file that is not text
        return iter(())
    start = source.first_line[:60].decode("utf-8", "replace")
    causes = "; ".join(dict.fromkeys(objections))
    raise WrongFormat(f"this is not {title}. Is it the right loader? The file starts {start!r}: {causes}")


def layout_loader(title: str, *layouts: Layout, columns: Sequence[Column] = ()) -> Any:
    """The loader for files in any of `layouts`. `title` names the format.

    The layouts have the same columns, or else `columns` lists those to load, which all must have.
    """

    def loaded(layout: Layout) -> Iterable[Column]:
        own = {column.name: column for column in layout.columns}
        return [own[column.name] for column in columns if column.name in own] or layout.columns

    schemas = {schema_of(loaded(layout)) for layout in layouts}
    if len(schemas) != 1:
        raise ValueError(f"{title} needs one or more layouts, with the same columns and types")

    def load(
        source: Source, keep_failed: bool = False, date_order: str = "", decimal: str = ""
    ) -> Iterator[Any]:
        request = Request(
            source, keep_failed, check_order(date_order), one_of("decimal", decimal, "", ".", ",")
        )
        yield from _open(request, title, layouts)

    return loader(schemas.pop())(load)
