"""CSV with one record a line, whose cells are found by their names in the header."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from pigkit.layout.columns import DAY, Column, Place
from pigkit.layout.csv_source import CsvSource
from pigkit.layout.loading import Layout, Request
from pigkit.streams import WrongFormat
from pigkit.values.csv_header import Header, Lookalikes, Opening, plain_names
from pigkit.values.csv_numbers import DecimalMark
from pigkit.values.csv_records import Block, CsvError, Record
from pigkit.values.times import from_millis, parse_millis, parse_parts

_NUMBERS = ("a number", "a whole number")


class Cells(NamedTuple):
    """A block of rows, each column's position by its `name_key`, and the file's decimal mark."""

    block: Block
    positions: dict[str, int]
    mark: DecimalMark | None  # None where the cells can be read as they are

    def column(self, name: str) -> list[str]:
        """Blank where the file has no such column."""
        return self.block.column(self.positions[name]) if name in self.positions else [""] * len(self.block)


class Csv(Layout):
    """The CSV form of a table. Header names may come in any order and letter case.

    differing: columns that replace those of the same name, where the CSV form writes a value differently.
    required: the names that every header has; by default, all. A cell that a file lacks is read as blank.
    other_names: {a name that some files have: the name in `columns` that it stands for}.
    """

    # pandas writes 7 as 7.0 in a column that has gaps. That is undone in whole numbers and dates, and
    # with this set, in text too.
    has_numeric_codes = False

    def __init__(
        self,
        columns: Iterable[Column],
        *,
        differing: Iterable[Column] = (),
        required: Iterable[str] = (),
        other_names: Mapping[str, str] | None = None,
        encoding: str = "utf-8",
    ) -> None:
        replacements = {column.name: column for column in differing}
        super().__init__(replacements.get(column.name, column) for column in columns)
        self._encoding = encoding
        places = _places(self.columns)
        self._names = [*map(name_key, required)] or _cell_names(places)
        self._other_names = {name_key(old): name_key(new) for old, new in (other_names or {}).items()}
        self._number_names = _cell_names([p for p in places if p.holds in _NUMBERS and not p.part])
        self._stamps = set(map(_stamp_cell, self.columns)) - {None}

    def open(self, request: Request, lines_tried: int) -> Iterator[Any] | str:
        file = CsvSource(request.source, self._encoding)
        header = self.header(file)
        if isinstance(header, str):
            return header
        names, lookalikes = self.names_in(header.names), self.lookalikes(header)
        lookalikes.spellings |= {""}  # a spreadsheet saves an empty row as separators
        positions = {name: at for at, name in reversed(list(enumerate(names)))}
        # Searching NOAA's own files, which have commas inside most cells, would be slow.
        numbers = [positions[name] for name in self.numbers_in(names) if header.separator != ","]
        mark = DecimalMark(header, file.head, numbers, given=request.decimal)
        needed_mark = mark if mark.marks != "." or mark.has_thousands else None

        def is_row(record: Record) -> bool:
            return any(record.cells) and not self.is_header(self.names_in(record.cells), names)

        def parse(block: Block) -> dict[str, Any]:
            return self.parse(Cells(block, positions, needed_mark), request)

        used = {positions[name] for name in self.cells_read(names, request) if name in positions}
        return file.batches(header, parse, lookalikes, is_row, used, one_line_each=True)

    def names_in(self, cells: Iterable[str]) -> list[str]:
        """A header's names as `name_key` spells those of the columns."""
        return [self._other_names.get(name, name) for name in map(name_key, plain_names(cells))]

    def numbers_in(self, names: list[str]) -> list[str]:
        """The names in a header whose columns hold numbers."""
        return [name for name in self._number_names if name in names]

    def cells_read(self, names: list[str], request: Request) -> Iterable[str]:
        """The names of the cells that `parse` will ask for."""
        return _cell_names(_places(column for column in self.columns if column.name in request.source.wanted))

    def header(self, file: CsvSource) -> Header | str:
        """The file's header, or why it has none of this layout."""
        # A search that fails is slow, and a loader may try several layouts on each of many files.
        text = name_key(file.head)
        lacking = [
            name for name in self._names if name not in text and name not in self._other_names.values()
        ]
        try:
            header = None if lacking else Opening(file.head).named(self._has_names)
        except CsvError as error:
            raise WrongFormat(f"{error}; the CSV header must come before the rows") from None
        if header is None:
            lacking = lacking or self._names
            return f"a CSV header would name {', '.join(lacking[:3])}" + "..." * (len(lacking) > 3)
        file.source.first_line  # noqa: B018  # raises for a split that cannot see the file's start
        file.count_titles(header.above)
        return header

    def _has_names(self, cells: list[str]) -> bool:
        return set(self.names_in(cells)).issuperset(self._names)

    def lookalikes(self, header: Header) -> Lookalikes:
        return Lookalikes(header.names)

    def is_header(self, names: list[str], first: list[str]) -> bool:
        """Whether a later record with these `names` repeats the `first` header."""
        if names != first and set(names).issuperset(self._names):
            raise WrongFormat(
                "a later header differs from the first: load the files that were joined one by one"
            )
        return names == first

    def has(self, place: Place) -> bool:
        return place.csv is not None

    def parse(self, cells: Cells, request: Request) -> dict[str, Any]:
        """The wanted columns of these rows. Raises ValueError if any row is bad."""

        def column(name: str) -> list[str]:
            texts = cells.column(name)
            return cells.mark.plain(texts) if cells.mark and name in self._number_names else texts

        def keys_at(places: Sequence[Place]) -> list[Any]:
            columns = list(map(column, _cell_names(places)))
            if places[0].csv in self._stamps and len(places) == 1:
                stamps = _as_iso(columns[0], request.date_order)
                return [s[:10] for s in stamps] if places[0].is_date else [s[11:] for s in stamps]
            return columns[0] if len(columns) == 1 else list(zip(*columns))

        return self._values(keys_at, len(cells.block), request)

    def cutter(self, places: Sequence[Place], date_order: str | None) -> Callable[[Any], Iterable[str]]:
        names = _cell_names(places)
        indexes = [names.index(name_key(str(place.csv))) for place in places]

        def text_at(cell: str, place: Place) -> str:
            text = (_part(cell, place) if place.part else cell).strip()
            if not text.isascii():
                text.encode()  # raises for bytes that are not in the file's encoding
            if text.endswith((".0", ",0")) and text[:-2].lstrip("-").isdigit():
                is_code = place.holds or place.is_date or self.has_numeric_codes
                text = text[:-2] if is_code and place.holds != "a number" else text
            return _as_day(text, date_order) if place.is_date else text

        def cut(key: str | tuple[str, ...]) -> Iterator[str]:
            return map(
                text_at, repeat(key) if isinstance(key, str) else map(key.__getitem__, indexes), places
            )

        return cut


def _stamp_cell(column: Column) -> str | None:
    """The cell that holds both the column's date and its time of day, if one does."""
    if not column.plus:
        return None
    day, time = column.places[0], column.plus.places[0]
    return day.csv if day.is_date and day.csv == time.csv and not time.part else None


def _as_day(text: str, date_order: str | None) -> str:
    """A date in any plain spelling as YYYYMMDD. Text that may be a missing-value code stays as it is."""
    if DAY.fullmatch(text) or not re.search(r"\w\W+\w+\W+\w", text):
        return text
    year, month, day, *time, _ = _parsed(parse_parts, text, date_order)
    if any(time):
        raise ValueError(f"{text!r} has a time of day, where only a date is expected")
    return f"{year:04}{month:02}{day:02}"


def _as_iso(stamps: list[str], date_order: str | None) -> list[str]:
    """Dates with times, each as ten characters of date, a T or a space, and HH:MM:SS in UTC."""
    if set(map(len, stamps)) == {19} and not "".join(stamps)[10::19].strip("T "):
        return stamps
    return [from_millis(_parsed(parse_millis, stamp, date_order)).isoformat()[:19] for stamp in stamps]


def _parsed(parse: Callable[[str, str | None], Any], text: str, date_order: str | None) -> Any:
    try:
        return parse(text, date_order)
    except ValueError as error:
        raise ValueError(f"{text!r}: {error}") from None


def name_key(name: str) -> str:
    """Makes `Wind speed` and `WIND_SPEED` alike."""
    return name.upper().replace(" ", "_").replace("-", "_")


def _places(columns: Iterable[Column]) -> list[Place]:
    return [p for c in columns for p in c.all_places if p.csv]


def _cell_names(places: Sequence[Place]) -> list[str]:
    return list(dict.fromkeys(name_key(str(place.csv)) for place in places))


def _part(cell: str, place: Place) -> str:
    if place.part is None or not cell:
        return cell
    parts = cell.split(",")
    if len(parts) < place.part:
        raise ValueError(f"{place.csv} is {cell!r}, which has no part {place.part}")
    return parts[place.part - 1]
