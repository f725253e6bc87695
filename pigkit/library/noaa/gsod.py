"""Global Surface Summary of the Day: legacy .op lines, and the CSV files that replaced them."""

from __future__ import annotations

from pigkit.layout import Column, FixedWidth, Place, at, cell, integer, number, text, timestamp
from pigkit.layout.columns import checked
from pigkit.library.noaa.common import NoaaCsv, celsius, station

_WEATHER = at(133, 138, "FRSHTT")._replace(characters="01", holds="six digits, 0 or 1")
_PRECIPITATION_FLAG = at(124, 124, "PRCP_ATTRIBUTES")
_STATION_PRESSURE_COUNT = at(65, 66, "STP_ATTRIBUTES")


def _temperature(name: str, place: Place, doc: str) -> Column:
    return number(name, place, doc, missing=9999.9, convert=celsius)


def _speed(name: str, place: Place, doc: str) -> Column:
    return number(name, place, doc, missing=999.9, convert=lambda knots: knots * 1852 / 3600)


def _depth(name: str, place: Place, doc: str, missing: float) -> Column:
    return number(name, place, doc, missing=missing, convert=lambda inches: round(inches * 25.4, 3))


def _count(of: str, place: Place) -> Column:
    return integer(f"{of}_count", place, "how many observations are in that mean")


def _from_hourly(of: str, place: Place) -> Column:
    doc = "it was taken from hourly readings, not from a report of the extreme"
    return Column(f"{of}_from_hourly", "boolean", (place,), lambda flag: flag == "*", doc)


def _station_pressure() -> Column:
    stored = number("station_pressure_hpa", at(58, 63, "STP"), "mean", missing=9999.9)

    def read(raw: str, count: str) -> float | None:
        # The CSV form drops the thousands digit, so its 999.9 is either missing or real.
        value: float | None = stored.read(raw)
        if value is None or (value == 999.9 and not count.strip("0")):
            return None
        return round(value + 1000, 1) if value < 100 else value

    return stored._replace(places=(*stored.places, _STATION_PRESSURE_COUNT), read=read)


def _weather_flags(raw: str) -> str:
    if not 0 < len(raw) <= 6 or raw.strip("01"):
        raise ValueError(f"{raw!r} is not {_WEATHER.holds}")
    return raw.zfill(6)


def _occurred(index: int, name: str, doc: str) -> Column:
    return Column(name, "boolean", (_WEATHER,), lambda raw: _weather_flags(raw)[index] == "1", doc)


COLUMNS = [
    station(at(1, 6), at(8, 12)),
    timestamp("time", at(15, 22, "DATE"), "the start of the UTC day"),
    _temperature("temperature_c", at(25, 30, "TEMP"), "mean"),
    _count("temperature", at(32, 33, "TEMP_ATTRIBUTES")),
    _temperature("max_temperature_c", at(103, 108, "MAX"), "highest"),
    _from_hourly("max", at(109, 109, "MAX_ATTRIBUTES")),
    _temperature("min_temperature_c", at(111, 116, "MIN"), "lowest"),
    _from_hourly("min", at(117, 117, "MIN_ATTRIBUTES")),
    _temperature("dew_point_c", at(36, 41, "DEWP"), "mean"),
    _count("dew_point", at(43, 44, "DEWP_ATTRIBUTES")),
    number("sea_level_pressure_hpa", at(47, 52, "SLP"), "mean", missing=9999.9),
    _count("sea_level_pressure", at(54, 55, "SLP_ATTRIBUTES")),
    _station_pressure(),
    _count("station_pressure", _STATION_PRESSURE_COUNT),
    number(
        "visibility_m", at(69, 73, "VISIB"), "mean", missing=999.9, convert=lambda miles: miles * 1609.344
    ),
    _count("visibility", at(75, 76, "VISIB_ATTRIBUTES")),
    _speed("wind_speed_mps", at(79, 83, "WDSP"), "mean"),
    _count("wind_speed", at(85, 86, "WDSP_ATTRIBUTES")),
    _speed("max_wind_speed_mps", at(89, 93, "MXSPD"), "highest sustained"),
    _speed("wind_gust_mps", at(96, 100, "GUST"), "highest gust"),
    checked(
        _depth("precipitation_mm", at(119, 123, "PRCP"), "total; GSOD writes a trace as 0", missing=99.99),
        {"", *"ABCDEFG"}.__contains__,
        _PRECIPITATION_FLAG,
    ),
    text(
        "precipitation_flag",
        _PRECIPITATION_FLAG,
        "A-D: one to four 6-hour reports; E, F: one or two 12-hour reports; G: one 24-hour report. "
        "Failed: H, zero although hourly reports showed some; I, no report at all",
    ),
    _depth("snow_depth_mm", at(126, 130, "SNDP"), "often null on days without snow", missing=999.9),
    Column("weather_flags", "chararray", (_WEATHER,), _weather_flags, "FRSHTT: the next six, as digits"),
    _occurred(0, "fog", "in all six, false means no, or not reported"),
    _occurred(1, "rain", "or drizzle"),
    _occurred(2, "snow", "or ice pellets"),
    _occurred(3, "hail", ""),
    _occurred(4, "thunder", ""),
    _occurred(5, "tornado", "or funnel cloud"),
]

_DECIMAL_POINTS = (29, 40, 51, 62, 72, 82, 92, 99, 107, 115, 121, 129)

LAYOUTS = (
    FixedWidth(COLUMNS, header="STN---", marks=dict.fromkeys(_DECIMAL_POINTS, ".")),
    NoaaCsv(COLUMNS, differing=[station(cell("STATION"))]),
)
