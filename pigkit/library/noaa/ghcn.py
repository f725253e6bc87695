"""GHCN-Daily: .dly lines of a month each, and the by-year CSV files. A row is one day's value."""

from __future__ import annotations

import re
from functools import cache
from operator import not_
from struct import Struct
from typing import Any

from pigkit.layout import Column, FixedWidth, Request, at, cell, integer, text, timestamp
from pigkit.layout.columns import checked
from pigkit.layout.csv_source import CsvSource
from pigkit.library.noaa.common import NoaaCsv
from pigkit.values.csv_header import Header, Lookalikes, Opening, plain_names
from pigkit.values.csv_records import Record

# The unit of each element, and what its stored value is divided by.
ELEMENTS = (
    ("C", 10, r"TMAX|TMIN|TAVG|TAXN|TOBS|ADPT|AWBT|MDTX|MDTN|MNPN|MXPN|S[NX]\d\d"),
    ("mm", 10, r"PRCP|EVAP|MDPR|MDEV|WESD|WESF|THIC"),
    ("mm", 1, r"SNOW|SNWD|MDSF"),
    ("m/s", 10, r"AWND|WSF."),
    ("hPa", 10, r"ASLP|ASTP"),
    ("degrees", 1, r"AWDR|WDF."),
    ("HHMM", 1, r"FMTM|PGTM"),
    ("minutes", 1, r"TSUN"),
    ("percent", 1, r"PSUN|AC..|RHAV|RHMN|RHMX"),
    ("cm", 1, r"FRGB|FRGT|FRTH|GAHT"),
    ("km", 1, r"WDMV|MDWM"),
    ("days", 1, r"DA..|DWPR"),
)

_MISSING = b"-9999"
_DAYS = [b"%02d" % day for day in range(1, 32)]
_MONTH_LINE = Struct("17s4s" + "8s" * len(_DAYS))
CSV_NAMES = ["ID", "DATE", "ELEMENT", "VALUE", "MFLAG", "QFLAG", "SFLAG", "OBS-TIME"]
# A by-year file has no header, but copies of it have these. pandas numbers columns that have no names.
_CSV_HEADERS = (["ID", "DATE", "ELEMENT"], ["STATION", "DATE", "ELEMENT"], ["0", "1", "2"])
_CSV_ROW = re.compile(r"\w{11}\n[\w ,./-]{6,20}\n\w{4}")

# Positions are those of a day's record, which `_Months` cuts out of a month's line.
_ELEMENT = at(20, 23, "ELEMENT")
_STORED = integer("value", at(24, 28, "VALUE"), missing=int(_MISSING))
_MEASUREMENT_FLAG = at(29, 29, "MFLAG")
_QUALITY_FLAG = at(30, 30, "QFLAG")


def _element(raw: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]{4}", raw):
        raise ValueError(f"{raw!r} is not an element, which is four letters or digits")
    return raw.upper()


@cache
def unit_and_scale(raw: str) -> tuple[str | None, int]:
    element = _element(raw)
    return next(((unit, scale) for unit, scale, names in ELEMENTS if re.fullmatch(names, element)), (None, 1))


def _value(element: str, raw: str) -> float | None:
    stored = _STORED.read(raw)
    return None if stored is None else stored / unit_and_scale(element)[1]


COLUMNS = [
    text("station", at(1, 11, "ID"), "GHCN's id, as `USW00094846`"),
    timestamp("time", at(12, 19, "DATE"), "the station's own date, as midnight UTC"),
    Column("element", "chararray", (_ELEMENT,), _element, "TMAX, TMIN, PRCP, SNOW, SNWD and others"),
    checked(Column("value", "double", (_ELEMENT, *_STORED.places), _value, "in `unit`"), not_, _QUALITY_FLAG),
    Column(
        "unit",
        "chararray",
        (_ELEMENT,),
        lambda element: unit_and_scale(element)[0],
        ", ".join(dict.fromkeys(unit for unit, _, _ in ELEMENTS))
        + "; null for weather types and unknown elements, whose values are as stored",
    ),
    Column("trace", "boolean", (_MEASUREMENT_FLAG,), lambda flag: flag == "T", "too little to measure"),
    text("measurement_flag", _MEASUREMENT_FLAG, "T trace, P missing and presumed zero, and others"),
    text("quality_flag", _QUALITY_FLAG, "null if good; any letter names a check that failed"),
    text("source_flag", at(31, 31, "SFLAG"), "case matters: `a` is Australia, `A` is ASOS"),
    Column(
        "observation_time",
        "chararray",
        (cell("OBS-TIME"),),
        lambda raw: raw.zfill(4) if raw.isdigit() else raw or None,  # spreadsheets drop leading zeros
        "local HHMM, up to 2400; .dly files do not have it",
    ),
]


class _Months(FixedWidth):
    _month = FixedWidth(
        [
            integer("year and month", at(12, 17)),
            *(integer(f"day {day}", at(14 + 8 * day, 18 + 8 * day)) for day in range(1, 32)),
        ],
        longest=_MONTH_LINE.size,
        marks=dict.fromkeys(range(26, _MONTH_LINE.size, 8), "0123456789"),
    )

    def objection(self, line: bytes) -> str | None:
        return self._month.objection(line)

    def parse(self, lines: list[bytes], request: Request) -> dict[str, Any]:
        self._month.check(lines)
        days: list[bytes] = []
        for line in lines:
            month, element, *cells = _MONTH_LINE.unpack_from(line.ljust(_MONTH_LINE.size))
            days += [month + day + element + cell for day, cell in zip(_DAYS, cells) if cell[:5] != _MISSING]
        return super().parse(days, request) if days else {column.name: [] for column in self.columns}


class _Rows(NoaaCsv):
    """The by-year files, whose columns go by position."""

    def header(self, file: CsvSource) -> Header | str:
        first = Opening(file.head).named(lambda cells: _indent(cells) is not None, checks_titles=False)
        indent = _indent(first.names) if first else None
        if first is None or indent is None:
            return "a CSV line would start with id, date and element"
        # A line above the first row that is not a title stays in the data, to be reported as a bad record.
        damaged = [record for record in first.above if not _is_title(record)]
        start = damaged[0].line if damaged else first.line
        file.count_titles(record for record in first.above if record.line < start)
        padding = [""] * (len(first.names) - indent - len(CSV_NAMES))
        return Header.absent(first.separator, [""] * indent + CSV_NAMES + padding, start - 1)

    def lookalikes(self, header: Header) -> Lookalikes:
        lookalikes = Lookalikes(header.names)
        lookalikes.spellings |= Lookalikes([names[0] for names in _CSV_HEADERS]).spellings
        return lookalikes

    def is_header(self, names: list[str], first: list[str]) -> bool:
        return names[first.index("ID") :][:3] in _CSV_HEADERS


def _indent(cells: list[str]) -> int | None:
    """How many cells stand before the id in a row or header: one is pandas' index. None for another line."""
    names = plain_names(cells[:4])
    starts = (names[:3], names[1:])
    return next(
        (at for at, s in enumerate(starts) if s in _CSV_HEADERS or _CSV_ROW.fullmatch("\n".join(s))), None
    )


def _is_title(record: Record) -> bool:
    is_words = " " in record.cells[0].strip() and sum(map(bool, record.cells)) < 3
    return is_words or record.raw.startswith("#")


MONTHS, BY_YEAR = _Months(COLUMNS), _Rows(COLUMNS)
