"""CSV with one record a line, whose cells are found by their names in the header."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any

from pigkit.layout.columns import Column, Place
from pigkit.layout.loading import Layout, Request
from pigkit.streams import WrongFormat


class Csv(Layout):
    """The CSV form of a table. Header names may come in any order and letter case.

    differing: columns that replace those of the same name, where the CSV form writes a value differently.
    """

    def __init__(
        self, columns: Iterable[Column], *, differing: Iterable[Column] = (), encoding: str = "utf-8"
    ) -> None:
        replacements = {column.name: column for column in differing}
        super().__init__(replacements.get(column.name, column) for column in columns)
        self._encoding = encoding
        places = (p for c in self.columns for p in c.places + (c.plus.places if c.plus else ()))
        self.cell_names = tuple(dict.fromkeys(place.csv.upper() for place in places if place.csv))

    def names(self, first_line: bytes) -> tuple[str, ...]:
        """The upper-cased name of each cell in a file that starts with `first_line`."""
        return _header_names(first_line, self._encoding)

    def objection(self, line: bytes) -> str | None:
        names = self.names(line)
        lacking = [name for name in self.cell_names if name not in names]
        if not lacking:
            return None
        listed = ", ".join(lacking[:3]) + "..." * (len(lacking) > 3)
        return other_separator(line) or f"a CSV header would name {listed}"

    def header(self, first_line: bytes) -> tuple[bytes, ...]:
        return ()  # `rows` drops headers, after checking that they are the file's first one again

    def has(self, place: Place) -> bool:
        return place.csv is not None

    def cutter(self, places: Sequence[Place]) -> Callable[[str | tuple[str, ...]], Iterable[str]]:
        names = _cell_names(places)
        if len(names) == 1:  # the key is then the cell itself
            return lambda key: map(_part, repeat(str(key)), places)
        indexes = [names.index(str(place.csv).upper()) for place in places]
        return lambda key: map(_part, map(key.__getitem__, indexes), places)

    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        names = self.names(request.source.sample_line)
        if not set(self.cell_names).issubset(names):
            raise WrongFormat("the CSV header must be the file's first line")
        return self.parse_rows(self.rows(lines, names), names, request)

    def parse_rows(self, rows: list[list[str]], names: tuple[str, ...], request: Request) -> dict[str, Any]:
        def keys_at(places: Sequence[Place]) -> list[Any]:
            return list(map(itemgetter(*map(names.index, _cell_names(places))), rows))

        return self._values(keys_at, len(rows), request)

    def rows(self, lines: list[bytes], names: tuple[str, ...]) -> list[list[str]]:
        try:
            rows = list(csv.reader(b"\n".join(lines).decode(self._encoding).split("\n"), strict=True))
        except csv.Error as error:
            raise ValueError(f"the line is not CSV: {error}") from None
        if len(rows) != len(lines):
            raise ValueError("the line has a quote that is not closed")
        for first_cell in set(map(itemgetter(0), rows)):
            if not first_cell:
                rows = list(filter(any, rows))  # a spreadsheet saves an empty row as commas
            if _name(first_cell) == names[0]:
                rows = self._without_headers(rows, first_cell, names)
        for count in set(map(len, rows)) - {len(names)}:
            raise ValueError(f"the line has {count} cells, not {len(names)}")
        return rows

    def _without_headers(
        self, rows: list[list[str]], first_cell: str, names: tuple[str, ...]
    ) -> list[list[str]]:
        def is_header(row: list[str]) -> bool:
            found = tuple(map(_name, row))
            # pandas and R give their index no name, and an empty first cell alone marks no header.
            if not (names[0] or set(self.cell_names).issubset(found)):
                return False
            if found != names:
                raise WrongFormat(
                    "a later header differs from the first: load the files that were joined one by one"
                )
            return True

        return [row for row in rows if row[0] != first_cell or not is_header(row)]


def other_separator(line: bytes) -> str | None:
    """The objection to a line that was saved with semicolons or tabs."""
    most = max(",;\t", key=lambda separator: line.count(separator.encode()))
    return None if most == "," else f"its cells are separated by {most!r}, and must be by commas"


@lru_cache(maxsize=16)
def _header_names(line: bytes, encoding: str) -> tuple[str, ...]:
    try:
        return tuple(map(_name, next(csv.reader([line.decode(encoding, "replace")]))))
    except csv.Error:
        return ()


def _name(cell: str) -> str:
    return cell.strip(' "\ufeff').upper()


def _cell_names(places: Sequence[Place]) -> list[str]:
    return list(dict.fromkeys(str(place.csv).upper() for place in places))


def _part(cell: str, place: Place) -> str:
    if place.part is None or not cell:
        return cell
    parts = cell.split(",")
    if len(parts) < place.part:
        raise ValueError(f"{place.csv} is {cell!r}, which has no part {place.part}")
    return parts[place.part - 1]
