"""GHCN-hourly, which took over from ISD. Its header has changed several times, so cells go by name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Callable

from pigkit.layout import Column, Place, cell, integer, number, text, timestamp
from pigkit.layout.columns import checked
from pigkit.library.noaa.common import ISD_PASSED, UNKNOWN_ELEVATIONS, NoaaCsv, ceiling

_MISSING = -9999

# Each value names its source, and the source decides what the value's codes mean.
_ISD_SOURCES = frozenset(["313", "314", "315", "322", "335", "343", "344", "346"])
# The codes that pass. Those of failed checks change from version to version, so they are not listed.
_PASSED = {
    **dict.fromkeys(_ISD_SOURCES, ISD_PASSED),
    **dict.fromkeys(["220", "221", "222", "223", "347", "348"], frozenset("0149")),
}
_PASSED_ELSEWHERE = frozenset("01459")
_OVERFLOWS = (("345", "relative_humidity"), ("345", "wind_speed"))  # where 1 is a failure


def _code(raw: str) -> str:
    """Early files spell codes out, as in `C-Calm` and `9-Missing`."""
    return raw.partition("-")[0]


def _has_passed(variable: str, quality: str, source: str) -> bool:
    codes = set(_code(quality)) - {";"}  # a value can have several, and some files write `1;`
    is_overflow = "1" in codes and (source, variable) in _OVERFLOWS
    return codes <= _PASSED.get(source, _PASSED_ELSEWHERE) and not is_overflow


def _checked(variable: str, column: Column) -> Column:
    codes = cell(f"{variable}_Quality_Code"), cell(f"{variable}_Source_Code")
    return checked(column, partial(_has_passed, variable), *codes)


def _quality(variable: str, name: str) -> Column:
    place = cell(f"{variable}_Quality_Code")
    return Column(f"{name}_quality", "chararray", (place,), lambda raw: _code(raw) or None, "quality code")


def _with_quality(variable: str, column: Column) -> list[Column]:
    return [_checked(variable, column), _quality(variable, column.name.rpartition("_")[0])]


def _measured(variable: str, name: str, doc: str = "") -> list[Column]:
    return _with_quality(variable, number(name, cell(variable), doc, missing=_MISSING))


def _depth(variable: str, name: str, doc: str, is_trace: Callable[[str, str], bool]) -> list[Column]:
    """A depth of rain or snow, whether it is a trace, and its quality code."""
    stored = number(name, cell(variable), missing=_MISSING)
    places = (*stored.places, cell(f"{variable}_Measurement_Code"), cell(f"{variable}_Source_Code"))

    def trace(raw: str, code: str, source: str) -> bool | None:
        if is_trace(_code(code), source):
            return True
        return None if stored.read(raw) is None else False

    def depth(raw: str, code: str, source: str) -> float | None:
        return stored.read(raw) or 0.0 if trace(raw, code, source) is not None else None

    return [
        _checked(variable, Column(f"{name}_mm", "double", places, depth, doc)),
        _checked(variable, Column(f"{name}_trace", "boolean", places, trace, "too little to measure")),
        _quality(variable, name),
    ]


def _rain(hours: int, doc: str = "") -> list[Column]:
    variable = "precipitation" if hours == 1 else f"precipitation_{hours}_hour"
    doc = doc or f"in the last {hours} hours"
    return _depth(variable, f"precipitation_{hours}h", doc, lambda code, _: code in ("T", "2"))


def _is_trace_of_snow(code: str, source: str) -> bool:
    return code == "T" or (code == "3" and source in _ISD_SOURCES)


def _wind_type(code: str, direction: str) -> str | None:
    if _code(code) in ("", "9"):
        return "C" if direction and not direction.strip("0") else None
    return _code(code)


def _present_weather() -> Column:
    kinds = {"MW": "manual", "AU": "metar", "AW": "automated"}
    variables = {f"pres_wx_{group}{n}": kind for group, kind in kinds.items() for n in (1, 2, 3)}

    def readings(texts: Iterator[str], keep_failed: bool) -> Iterator[tuple[Any, ...]]:
        for (variable, kind), raw, quality, source in zip(variables.items(), texts, texts, texts):
            if raw:  # as in RA:61 or -SN:03
                digits = None if kind == "metar" else re.search("[0-9]+", raw)
                code = digits[0].zfill(2) if digits else raw.partition(":")[0]
                is_shown = keep_failed or _has_passed(variable, quality, source)
                yield kind, code if is_shown else None, _code(quality) or None

    return Column(
        "present_weather",
        "{(kind:chararray, code:chararray, quality:chararray)}",
        tuple(
            cell(variable + end) for variable in variables for end in ("", "_Quality_Code", "_Source_Code")
        ),
        lambda *texts: list(readings(iter(texts), False)),
        "`manual` and `automated` have WMO's two digits; `metar` has words such as `-SN`",
        lambda *texts: list(readings(iter(texts), True)),
    )


def _of_report(ending: str) -> tuple[Place, ...]:
    """The main variables' cells with this ending. The first that is filled applies to the whole report."""
    variables = "temperature dew_point_temperature sea_level_pressure wind_speed precipitation visibility"
    return tuple(cell(f"{variable}_{ending}") for variable in variables.split())


def _first(*texts: str) -> str | None:
    return next(filter(None, texts), None)


def _report_type(*texts: str) -> str | None:
    """Spelled as ISD does. Early files add a source flag, as in `FM15_7-ASO`."""
    return re.sub("^FM-?", "FM-", (_first(*texts) or "").partition("_")[0]) or None


_KILOMETRES = number("visibility_m", cell("visibility"), missing=(_MISSING, 999.999))
_CEILING, _UNLIMITED = ceiling(cell("ceiling_height"), "null when unlimited, and in early files")


def _metres(raw: str) -> int | None:
    kilometres = _KILOMETRES.read(raw)
    return None if kilometres is None else round(kilometres * 1000)


_DIRECTION = integer(
    "wind_direction_deg",
    cell("wind_direction"),
    "1-360; null when calm or variable",
    missing=(0, 999, _MISSING),
)

COLUMNS = [
    text("station", cell("STATION"), "GHCN's id, as `USW00094846`"),
    timestamp("time", cell("DATE"), "of the report", time=cell("DATE")),
    *_measured("temperature", "temperature_c", "air"),
    *_measured("dew_point_temperature", "dew_point_c"),
    *_measured("sea_level_pressure", "sea_level_pressure_hpa"),
    *_with_quality("wind_direction", _DIRECTION._replace(type="int")),
    Column(
        "wind_type",
        "chararray",
        (cell("wind_direction_Measurement_Code"), *_DIRECTION.places),
        _wind_type,
        "as in ISD",
    ),
    *_measured("wind_speed", "wind_speed_mps"),
    *_measured("wind_gust", "wind_gust_mps"),
    *_with_quality("ceiling_height", _CEILING),
    _checked("ceiling_height", _UNLIMITED),
    *_with_quality("visibility", Column("visibility_m", "int", _KILOMETRES.places, _metres)),
    number("latitude", cell("LATITUDE"), "degrees north"),
    number("longitude", cell("LONGITUDE"), "degrees east"),
    number("elevation_m", cell("ELEVATION"), missing=UNKNOWN_ELEVATIONS),
    Column("report_type", "chararray", _of_report("Report_Type"), _report_type, "as in ISD"),
    Column("source_code", "chararray", _of_report("Source_Code"), _first, "NOAA's number for the source"),
    *_rain(1, "so far in this hour, so the hour's last report has its total"),
    *_rain(3),
    *_rain(6),
    *_rain(12),
    *_rain(24),
    *_depth("snow_depth", "snow_depth", "", _is_trace_of_snow),
    _present_weather(),
    *_measured("relative_humidity", "relative_humidity_percent"),
    *_measured("wet_bulb_temperature", "wet_bulb_c"),
    *_measured("station_level_pressure", "station_pressure_hpa"),
    *_measured("altimeter", "altimeter_hpa"),
    *_measured("pressure_3hr_change", "pressure_change_3h_hpa"),
    text("remarks", cell("REM"), "the report as it was sent, such as METAR"),
]


def _time_from_parts() -> Column:
    year, month, day, hour, minute = (cell(name) for name in ("Year", "Month", "Day", "Hour", "Minute"))
    whole = timestamp("time", year, time=hour)
    assert whole.plus

    def joined(read: Callable[[str], Any], mark: str) -> Callable[..., Any]:
        return lambda *parts: read(mark.join(part and part.zfill(2) for part in parts))

    time_of_day = Column("time", "long", (hour, minute), joined(whole.plus.read, ":"))
    return Column("time", "datetime", (year, month, day), joined(whole.read, "-"), plus=time_of_day)


def _layout(time_cells: str, differing: Iterable[Column] = ()) -> NoaaCsv:
    return NoaaCsv(
        COLUMNS,
        differing=differing,
        required=["STATION", *time_cells.split(), "temperature", "temperature_Quality_Code"],
        other_names={"Station_ID": "STATION", "remarks": "REM"},
        encoding="latin-1",
    )


# Where a file has both, the parts are used: a spreadsheet may have respelled the date.
LAYOUTS = (_layout("Year Month Day Hour Minute", [_time_from_parts()]), _layout("DATE"))
