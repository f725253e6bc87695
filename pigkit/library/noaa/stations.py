"""NOAA's station lists: isd-history.csv, the older ish-history.csv, and those of GHCN-Daily and GHCNh."""

from __future__ import annotations

from pigkit.layout import Column, FixedWidth, Place, at, cell, number, text, timestamp
from pigkit.library.noaa.common import UNKNOWN_ELEVATIONS, NoaaCsv, station


def _coordinates(latitude: Place, longitude: Place, scale: int = 1) -> list[Column]:
    north = number("latitude", latitude, "degrees north; 0,0 stands for unknown", scale=scale, missing=-99999)
    east = number("longitude", longitude, "degrees east", scale=scale, missing=-999999)

    def known(column: Column, other: Column) -> Column:
        def read(raw: str, other_raw: str) -> float | None:
            value: float | None = column.read(raw)
            return None if value == 0 == other.read(other_raw) else value

        return column._replace(places=column.places + other.places, read=read)

    return [known(north, east), known(east, north)]


def _wmo_id(raw: str) -> str | None:
    """WMO's ids run from 01001 and may have lost that zero. GHCNh's list has other numbers in their place."""
    return raw.zfill(5) if raw.isdigit() and 1000 < int(raw) < 100_000 else None


# Where its readme promises the ICAO code, GHCNh 1.1.0's fixed-width list has the country's two letters.
_ICAO = Column("icao", "chararray", (at(87, 90, "ICAO"),), lambda raw: raw if len(raw) > 2 else None)

COLUMNS = [
    text("station", at(1, 11), "`USAF-WBAN`, or GHCN's id"),
    text("name", at(42, 71, "STATION NAME")),
    *_coordinates(at(13, 20, "LAT"), at(22, 30, "LON")),
    number("elevation_m", at(32, 37, "ELEV(M)"), missing=UNKNOWN_ELEVATIONS),
    text("country", at(1, 2, "CTRY"), "FIPS code, not ISO: `GM` is Germany, `SZ` Switzerland"),
    text("state", at(39, 40, "STATE")),
    _ICAO._replace(doc="not in GHCN-Daily's list"),
    timestamp("first_day", cell("BEGIN"), "ISD's lists only", missing=""),
    timestamp("last_day", cell("END"), "ISD's lists only", missing=""),
    Column("wmo_id", "chararray", (at(81, 85),), _wmo_id, "GHCN's lists only"),
    text("gsn", at(73, 75), "GHCN's lists only: `GSN` in the GCOS Surface Network"),
    text("us_network", at(77, 79), "GHCN's lists only: `HCN` or `CRN`"),
]

_USAF_WBAN = station(cell("USAF"), cell("WBAN"))

LAYOUTS = (
    # GHCNh's newer lists end in an ISO country code.
    FixedWidth(COLUMNS, longest=100, marks={12: " ", 16: ".", 26: ".", 36: "."}),
    NoaaCsv(COLUMNS, differing=[_USAF_WBAN]),
    NoaaCsv(
        COLUMNS,
        differing=[
            _USAF_WBAN,
            *_coordinates(cell("LAT"), cell("LON"), scale=1000),
            number("elevation_m", cell("ELEV(.1M)"), scale=10, missing=(-99999, -999999, -9999, -9990)),
            text("country", cell("FIPS")),
            text("icao", cell("CALL")),
        ],
    ),
    NoaaCsv(
        COLUMNS,
        differing=[
            text("station", cell("GHCN_ID")),
            text("name", cell("NAME")),
            *_coordinates(cell("LATITUDE"), cell("LONGITUDE")),
            number("elevation_m", cell("ELEVATION"), missing=UNKNOWN_ELEVATIONS),
            Column("country", "chararray", (cell("GHCN_ID"),), lambda id: id[:2] or None),
            Column("wmo_id", "chararray", (cell("WMO_ID"),), _wmo_id),
            text("gsn", cell("GSN")),
            text("us_network", cell("(US)HCN_(US)CRN")),
        ],
        required=["GHCN_ID", "LATITUDE", "LONGITUDE", "ELEVATION", "NAME"],
    ),
)
