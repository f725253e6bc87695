"""What NOAA's archives share."""

from __future__ import annotations

import re

from pigkit.layout import Column, Csv, Place

_STATION = re.compile(r"[0-9A-Z]{6}-[0-9]{5}")


class NoaaCsv(Csv):
    has_numeric_codes = True


def celsius(fahrenheit: float) -> float:
    return round((fahrenheit - 32) * 5 / 9, 10)  # so that 33.8 gives 1.0, not 0.9999999999999984


def station(*places: Place) -> Column:
    """The key that joins ISD, ISD-Lite, GSOD and their station list, from one place or two."""
    return Column("station", "chararray", places, station_key, "`USAF-WBAN`, as `725300-94846`")


def station_key(usaf: str, wban: str | None = None) -> str:
    if wban is None:
        usaf, wban = usaf[:-5], usaf[-5:]
    # zfill restores the leading zeros that a spreadsheet drops.
    key = f"{usaf.zfill(6)}-{wban.zfill(5)}"
    if not (usaf and wban and _STATION.fullmatch(key)):
        raise ValueError(f"{usaf + wban!r} is not a USAF id and a WBAN number")
    return key
