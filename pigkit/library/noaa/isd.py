"""Integrated Surface Database: fixed-width lines, and the global-hourly CSV files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pigkit.layout import Column, FixedWidth, Place, Request, at, cell, integer, number, text, timestamp
from pigkit.layout.columns import checked
from pigkit.layout.delimited import Cells
from pigkit.library.noaa import isd_groups
from pigkit.library.noaa.common import ISD_PASSED, UNKNOWN_ELEVATIONS, NoaaCsv, ceiling, station

_MANDATORY_WIDTH = 105
_PLACE_VALUES = (1000, 100, 10, 1)  # of the four digits that give the variable part's length

_WIND_SPEED = at(66, 69, "WND", 4)
_CEILING, _UNLIMITED = ceiling(at(71, 75, "CIG", 1), "null when unlimited", "stored as 22000")
_CEILING_QUALITY = at(76, 76, "CIG", 2)
_TIME = timestamp(
    "time", at(16, 23), "of the report; a station can have several at one time", time=at(24, 27)
)
_passed = ISD_PASSED.__contains__


def _with_quality(column: Column, quality: Place) -> list[Column]:
    """A measurement, and the column for its quality code."""
    subject = column.name.rpartition("_")[0]
    return [checked(column, _passed, quality), text(f"{subject}_quality", quality, "quality code")]


def _yes_or_no(name: str, place: Place, doc: str, yes: str) -> Column:
    return Column(name, "boolean", (place,), {yes: True, "N": False}.get, doc)


def _wind_type(code: str, speed: str) -> str | None:
    if code in ("9", ""):
        return "C" if speed == "0000" else None
    return code


COLUMNS = [
    station(at(5, 10), at(11, 15)),
    _TIME,
    *_with_quality(
        number("temperature_c", at(88, 92, "TMP", 1), "air", scale=10, missing=9999), at(93, 93, "TMP", 2)
    ),
    *_with_quality(number("dew_point_c", at(94, 98, "DEW", 1), scale=10, missing=9999), at(99, 99, "DEW", 2)),
    *_with_quality(
        number("sea_level_pressure_hpa", at(100, 104, "SLP", 1), scale=10, missing=99999),
        at(105, 105, "SLP", 2),
    ),
    *_with_quality(
        integer("wind_direction_deg", at(61, 63, "WND", 1), "1-360; null when calm or variable", missing=999),
        at(64, 64, "WND", 2),
    ),
    Column(
        "wind_type",
        "chararray",
        (at(65, 65, "WND", 3), _WIND_SPEED),
        _wind_type,
        "N normal, C calm, V variable, Q squall, A or B Beaufort, H, R, T 5-, 60-, 180-minute mean",
    ),
    *_with_quality(number("wind_speed_mps", _WIND_SPEED, scale=10, missing=9999), at(70, 70, "WND", 5)),
    *_with_quality(_CEILING, _CEILING_QUALITY),
    checked(_UNLIMITED, _passed, _CEILING_QUALITY),
    text("ceiling_method", at(77, 77, "CIG", 3), "how the ceiling was found", missing="9"),
    _yes_or_no("cavok", at(78, 78, "CIG", 4), "ceiling and visibility OK", yes="Y"),
    *_with_quality(
        integer("visibility_m", at(79, 84, "VIS", 1), "at most 160000", missing=999999), at(85, 85, "VIS", 2)
    ),
    checked(
        _yes_or_no("visibility_variable", at(86, 86, "VIS", 3), "", yes="V"), _passed, at(87, 87, "VIS", 4)
    ),
    text("visibility_variable_quality", at(87, 87, "VIS", 4), "quality code"),
    number("latitude", at(29, 34), "degrees north; can vary within a station", scale=1000, missing=99999),
    number("longitude", at(35, 41), "degrees east", scale=1000, missing=999999),
    number("elevation_m", at(47, 51), missing=9999),
    text(
        "report_type",
        at(42, 46, "REPORT_TYPE"),
        "FM-12 synop, FM-15 METAR, FM-16 special, and others; SOD and SOM sum up a day and a month",
        missing="99999",
    ),
    text("source", at(28, 28, "SOURCE"), "NOAA's code for the source", missing="9"),
    text("call_sign", at(52, 56, "CALL_SIGN"), missing="99999"),
    text("quality_process", at(57, 60, "QUALITY_CONTROL"), "which checks were run, as V020"),
    *isd_groups.COLUMNS,
]


class _Lines(FixedWidth):
    def check(self, lines: list[bytes]) -> tuple[bytes, list[str] | None]:
        """Also finds two records on one line, as where `cat` joined a file that lacks its last line end."""
        grid, decoded = super().check(lines)
        digits = (grid[place : len(lines) * self._width : self._width] for place in range(4))
        declared = sum(
            (sum(each) - len(lines) * ord("0")) * worth for each, worth in zip(digits, _PLACE_VALUES)
        )
        if declared + len(lines) * _MANDATORY_WIDTH != sum(map(len, lines)):
            for line in lines:
                length = _MANDATORY_WIDTH + int(line[:4])
                if len(line) >= length + _MANDATORY_WIDTH and line[length : length + 4].isdigit():
                    raise ValueError(f"a second record starts at position {length + 1}, with no line end")
        return grid, decoded

    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        values = super().parse(lines, request)
        if isd_groups.any_wanted(request):
            rests = [line[_MANDATORY_WIDTH:].decode("latin-1").rstrip() for line in lines]
            values.update(isd_groups.from_lines(rests, request))
        return values


class _Rows(NoaaCsv):
    def cells_read(self, names: list[str], request: Request) -> Iterable[str]:
        return names if isd_groups.any_wanted(request) else super().cells_read(names, request)

    def parse(self, cells: Cells, request: Request) -> dict[str, Any]:
        values = super().parse(cells, request)
        if isd_groups.any_wanted(request):
            names = list(filter(isd_groups.is_id, cells.positions))
            values.update(isd_groups.from_cells(names, cells.column, len(cells.block), request))
        return values


LAYOUTS = (
    # The length in positions 1-4 is too great in some real lines, so a short line is no error.
    _Lines(
        COLUMNS,
        shortest=_MANDATORY_WIDTH,
        longest=_MANDATORY_WIDTH + 9999,
        marks={**dict.fromkeys((1, 2, 3, 4), "0123456789"), **dict.fromkeys((29, 35, 47, 88, 94), "+-")},
        encoding="latin-1",
    ),
    _Rows(
        COLUMNS,
        differing=[
            station(cell("STATION")),
            timestamp("time", cell("DATE"), time=cell("DATE")),
            number("latitude", cell("LATITUDE"), missing=99.999),
            number("longitude", cell("LONGITUDE"), missing=999.999),
            number("elevation_m", cell("ELEVATION"), missing=UNKNOWN_ELEVATIONS),
        ],
        encoding="latin-1",
    ),
)
