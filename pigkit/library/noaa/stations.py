"""NOAA's station lists: isd-history.csv, the older ish-history.csv, and those of GHCN-Daily and GHCNh."""

from __future__ import annotations

from pigkit.layout import Column, FixedWidth, Place, at, cell, number, text, timestamp
from pigkit.library.noaa.common import NoaaCsv, station


def _coordinates(latitude: Place, longitude: Place, scale: int = 1) -> list[Column]:
    north = number("latitude", latitude, "degrees north; 0,0 stands for unknown", scale=scale, missing=-99999)
    east = number("longitude", longitude, "degrees east", scale=scale, missing=-999999)

    def known(column: Column, other: Column) -> Column:
        def read(raw: str, other_raw: str) -> float | None:
            value: float | None = column.read(raw)
            return None if value == 0 == other.read(other_raw) else value

        return column._replace(places=column.places + other.places, read=read)

    return [known(north, east), known(east, north)]


COLUMNS = [
    text("station", at(1, 11), "`USAF-WBAN`, or GHCN's id"),
    text("name", at(42, 71, "STATION NAME")),
    *_coordinates(at(13, 20, "LAT"), at(22, 30, "LON")),
    number("elevation_m", at(32, 37, "ELEV(M)"), missing=(-999, -999.9)),
    text("country", at(1, 2, "CTRY"), "FIPS code, not ISO: `GM` is Germany, `SZ` Switzerland"),
    text("state", at(39, 40, "STATE")),
    text("icao", at(87, 90, "ICAO"), "not in GHCN-Daily's list"),
    timestamp("first_day", cell("BEGIN"), "ISD's lists only", missing=""),
    timestamp("last_day", cell("END"), "ISD's lists only", missing=""),
    text("wmo_id", at(81, 85), "GHCN's lists only"),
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
            number("elevation_m", cell("ELEVATION"), missing=(-999, -999.9)),
            Column("country", "chararray", (cell("GHCN_ID"),), lambda id: id[:2] or None),
            # Spreadsheets and pandas drop leading zeros.
            Column("wmo_id", "chararray", (cell("WMO_ID"),), lambda raw: raw.zfill(5) if raw else None),
            text("gsn", cell("GSN")),
            text("us_network", cell("(US)HCN_(US)CRN")),
        ],
        required=["GHCN_ID", "LATITUDE", "LONGITUDE", "ELEVATION", "NAME"],
    ),
)
