"""ISD-Lite: eight hourly values in fixed-width lines, with the station only in the file's name."""

from __future__ import annotations

import re
from typing import Any

from pigkit.layout import Column, FixedWidth, Place, Request, at, integer, number, timestamp
from pigkit.library.noaa.common import station
from pigkit.streams import Lookup, WrongFormat

_MISSING = -9999
_TRACE = -1
_CALM = 0
_STATION_IN_NAME = re.compile(r"(?<![0-9A-Z])[0-9A-Z]{6}-[0-9]{5}(?![0-9])")


def _tenths(name: str, place: Place, doc: str = "") -> Column:
    return number(name, place, doc, scale=10, missing=_MISSING)


def _precipitation(hours: int, place: Place, doc: str) -> list[Column]:
    name = f"precipitation_{hours}h"
    stored = integer(name, place, missing=_MISSING)

    def depth(raw: str) -> float | None:
        tenths = stored.read(raw)
        return None if tenths is None else 0.0 if tenths == _TRACE else tenths / 10

    def is_trace(raw: str) -> bool | None:
        tenths = stored.read(raw)
        return None if tenths is None else tenths == _TRACE

    return [
        Column(f"{name}_mm", "double", stored.places, depth, doc),
        Column(f"{name}_trace", "boolean", stored.places, is_trace, "too little to measure"),
    ]


COLUMNS = [
    station()._replace(doc="`USAF-WBAN`, from the file's name"),
    timestamp("time", at(1, 10), "rounded to the hour", time=at(12, 13)),
    _tenths("temperature_c", at(14, 19), "air"),
    _tenths("dew_point_c", at(20, 25)),
    _tenths("sea_level_pressure_hpa", at(26, 31)),
    integer("wind_direction_deg", at(32, 37), "1-360; null when calm", missing=(_MISSING, _CALM)),
    _tenths("wind_speed_mps", at(38, 43)),
    integer(
        "sky_cover",
        at(44, 49),
        "0-8 oktas, 9 obscured, 10 partly obscured, 11-19 descriptive",
        missing=_MISSING,
    ),
    *_precipitation(1, at(50, 55), "in the last hour"),
    *_precipitation(6, at(56, 61), "in the last 6 hours"),
]


class _Lines(FixedWidth):
    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        values = super().parse(lines, request)
        if "station" in request.source.wanted:
            match = _STATION_IN_NAME.search(request.source.name)
            if not match:
                raise WrongFormat("ISD-Lite has the station only in a file name such as 725300-94846-2014")
            values["station"] = Lookup([match[0]] * len(lines), str)
        return values


LAYOUTS = (
    _Lines(
        COLUMNS, marks={**dict.fromkeys((5, 8, 11), " "), **dict.fromkeys(range(19, 62, 6), "0123456789")}
    ),
)
