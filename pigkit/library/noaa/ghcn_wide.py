"""GHCN-Daily's wide CSV: a line for each day, with two cells for each element. A row is one day's value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from operator import not_
from typing import Any, Callable

from pigkit.layout import Column, Request, cell, layout_loader, number
from pigkit.layout.columns import checked
from pigkit.layout.csv_source import CsvSource
from pigkit.layout.delimited import Cells, name_key
from pigkit.library.noaa import ghcn
from pigkit.library.noaa.common import NoaaCsv, celsius
from pigkit.streams import StreamError, WrongFormat
from pigkit.values.csv_header import Header
from pigkit.values.csv_records import Block

_ADVICE = (
    "give the option 'units=standard' (°F, inches, mph), 'units=metric' (°C, mm, m/s) "
    "or 'units=stored' (tenths, as in NCEI's files by station)"
)
_FROM_STANDARD: dict[str | None, Callable[[float], float]] = {
    "C": celsius,
    "mm": lambda inches: round(inches * 25.4, 10),
    "cm": lambda inches: round(inches * 2.54, 10),
    "m/s": lambda mph: round(mph * 0.44704, 10),
    "km": lambda miles: round(miles * 1.609344, 10),
}
# An "order" is a file ordered from NOAA's Climate Data Online, in the units that its user chose. There these
# elements have no documented unit, so they are given as written.
_UNSURE_IN_ORDERS = ("ADPT", "AWBT", "ASLP", "ASTP")
_BY_STATION_HEADER = ["STATION", "DATE", "LATITUDE", "LONGITUDE", "ELEVATION", "NAME"]
_AIR_TEMPERATURES = ("TMAX", "TMIN", "TAVG", "TOBS")
_BEYOND_FAHRENHEIT = 140  # no air has been so hot, or so far below zero
_LONG_POSITIONS = {name_key(name): at for at, name in enumerate(ghcn.CSV_NAMES)}
_NUMBER = number("value", cell("VALUE"), missing=-9999)


def _elements(names: Iterable[str]) -> list[str]:
    present = dict.fromkeys(names)
    return [
        name
        for name in present
        if re.fullmatch("[A-Z][A-Z0-9]{3}", name)
        and name != "DATE"
        and (
            ghcn.unit_and_scale(name)[0]
            or re.fullmatch(r"W[TV]\d\d", name)
            or f"{name}_ATTRIBUTES" in present
        )
    ]


def _columns(units: str) -> list[Column]:
    """The columns that depend on the file's units."""

    def unit(element: str) -> str | None:
        return None if units != "stored" and element in _UNSURE_IN_ORDERS else ghcn.unit_and_scale(element)[0]

    def value(element: str, raw: str) -> float | None:
        written: float = _NUMBER.read(raw)
        if units != "stored":
            return _FROM_STANDARD.get(unit(element), float)(written) if units == "standard" else written
        if not written.is_integer():
            raise ValueError(f"{element} is {raw}, but stored values are whole numbers; {_ADVICE}")
        return written / ghcn.unit_and_scale(element)[1]

    values = Column("value", "double", (cell("ELEMENT"), *_NUMBER.places), value)
    return [checked(values, not_, cell("QFLAG")), Column("unit", "chararray", (cell("ELEMENT"),), unit)]


@lru_cache(maxsize=4096)
def _flags(attributes: str) -> list[str]:
    """The three flags and the time of observation."""
    parts = attributes.split(",") if attributes.strip() else [""] * 3
    if len(parts) not in (3, 4):
        raise ValueError(f"the attributes {attributes!r} are not three flags and perhaps a time")
    return [*parts[:3], "" if parts[3:] in ([], ["null"]) else parts[3]]


class _Days(NoaaCsv):
    def __init__(self, units: str) -> None:
        super().__init__(ghcn.COLUMNS, differing=_columns(units or "stored"), required=["STATION", "DATE"])
        self._units = units

    def header(self, file: CsvSource) -> Header | str:
        header = super().header(file)
        if isinstance(header, str):
            return header
        names = self.names_in(header.names)
        if not _elements(names) or "TEMP" in names or "FRSHTT" in names:  # those two are GSOD's
            return "a CSV header would name elements such as TMAX"
        if not self._units and not _is_in_stored_units(names, [row.cells for row in header.rows(file.head)]):
            raise WrongFormat(f"nothing in this file tells its units; {_ADVICE}")
        return header

    def numbers_in(self, names: list[str]) -> list[str]:
        return _elements(names)

    def cells_read(self, names: list[str], request: Request) -> Iterable[str]:
        return names

    def parse(self, cells: Cells, request: Request) -> dict[str, Any]:
        stations, days = cells.column("STATION"), cells.column("DATE")

        def rows_of(element: str) -> Iterator[list[str]]:
            values = cells.mark.plain(cells.column(element)) if cells.mark else cells.column(element)
            for station, day, value, flags in zip(
                stations, days, values, cells.column(f"{element}_ATTRIBUTES")
            ):
                is_missing = value.strip() in ("", "-9999", "-9999.0")
                yield [] if is_missing else [station, day, element, value, *_flags(flags)]

        by_day = zip(*map(rows_of, _elements(sorted(cells.positions, key=cells.positions.__getitem__))))
        long = list(chain.from_iterable(chain.from_iterable(by_day)))
        width = len(_LONG_POSITIONS)
        block = Block(long, width, range(len(long) // width), has_marks=False)
        return super().parse(Cells(block, _LONG_POSITIONS, None), request)


def _is_in_stored_units(names: list[str], rows: list[list[str]]) -> bool:
    """Whether the first rows prove that values are in stored units (tenths), unlike those of an order."""
    if not rows:
        return True
    numbers = list(_numbers(names, rows))
    values = [(name, float(raw.replace(",", "."))) for name, raw in numbers if "9999" not in raw]
    if not all(value.is_integer() for _, value in values):
        return False
    too_large = [abs(value) > _BEYOND_FAHRENHEIT for name, value in values if name in _AIR_TEMPERATURES]
    return sum(too_large) > len(too_large) / 4 or _is_by_station(names, numbers)  # a few may be errors


def _numbers(names: list[str], rows: list[list[str]]) -> Iterator[tuple[str, str]]:
    """Each element's name with the text of each of its numbers."""
    for element in _elements(names):
        at = names.index(element)
        cells = (row[at] for row in rows if len(row) == len(names) and row[at])
        yield from ((element, raw) for raw in cells if re.fullmatch(r" *-?\d+([.,]\d*)? *", raw))


def _is_by_station(names: list[str], numbers: list[tuple[str, str]]) -> bool:
    """NCEI's files by station have their own header, and pad their numbers. An order's rain has decimals."""
    if list(filter(None, names))[:6] != _BY_STATION_HEADER or any(
        "." in raw or "," in raw for _, raw in numbers
    ):
        return False
    is_padded = any(len(raw) == 5 and raw[0] == " " for _, raw in numbers)
    return is_padded or any(int(raw) for name, raw in numbers if name == "PRCP" and "9999" not in raw)


@cache
def loader_for(units: str) -> Any:
    """The loader of every form of GHCN-Daily, where wide files are in these units."""
    if units not in ("", "stored", "metric", "standard"):
        raise StreamError(f"there are no units '{units}'; {_ADVICE}")
    return layout_loader("GHCN-Daily", ghcn.MONTHS, _Days(units), ghcn.BY_YEAR)
