"""What NOAA's archives share."""

from __future__ import annotations

import re

from pigkit.layout import Column, Csv, Place, integer

# ISD's quality codes for a value that passed, or that NOAA accepted. Any other code is not a pass.
ISD_PASSED = frozenset(["", *"01459ACIMPRU"])
UNKNOWN_ELEVATIONS = (-999, -999.9, 8191, 9999)
# A spreadsheet drops a number's leading zeros. Joined ids keep at least nine digits, as 007026-99999 does.
_SEPARATE_IDS = re.compile(r"([0-9]{1,5}|[0-9A-Z]{6})-([0-9]{1,5})")
_JOINED_IDS = re.compile(r"([0-9]{4,5}|[0-9A-Z]{6})([0-9]{5})")


class NoaaCsv(Csv):
    has_numeric_codes = True


def celsius(fahrenheit: float) -> float:
    return round((fahrenheit - 32) * 5 / 9, 10)  # so that 33.8 gives 1.0, not 0.9999999999999984


def ceiling(place: Place, doc: str, unlimited_doc: str = "") -> tuple[Column, Column]:
    """The ceiling's height, and whether it is unlimited, which NOAA stores as 22000."""
    stored = integer("ceiling_m", place, missing=(-9999, 99999))
    is_unlimited = {None: None, 22000: True}.get
    return (
        integer("ceiling_m", place, doc, missing=(-9999, 99999, 22000))._replace(type="int"),
        Column(
            "ceiling_unlimited",
            "boolean",
            stored.places,
            lambda raw: is_unlimited(stored.read(raw), False),
            unlimited_doc,
        ),
    )


def station(*places: Place) -> Column:
    """The key that joins ISD, ISD-Lite, GSOD and their station list, from one place or two."""
    return Column("station", "chararray", places, station_key, "`USAF-WBAN`, as `725300-94846`")


def station_key(*cells: str) -> str:
    match = (_JOINED_IDS if len(cells) == 1 else _SEPARATE_IDS).fullmatch("-".join(cells))
    if not match:
        raise ValueError(f"{''.join(cells)!r} is not a USAF id and a WBAN number")
    return f"{match[1]:0>6}-{match[2]:0>5}"
