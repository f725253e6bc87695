"""The variable part of an ISD report: its groups, and the columns that are read from them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import compress, repeat
from typing import Any, Callable

from pigkit.layout import Column, Request, cell, integer, number
from pigkit.library.noaa.common import ISD_PASSED
from pigkit.streams import Lookup
from pigkit.streams.batches import Checked

Groups = dict[str, str]
Contents = Callable[[str], Iterable[str]]  # one group of every record, empty where a record lacks it
Reading = tuple[Any, ...]
Reader = Callable[[str, str, bool], Reading]

# Each group's ids, and its length without the id.
_LENGTH_TABLE = """
    AA1-4:8 AB1:7 AC1:3 AD1:19 AE1:12 AG1:4 AH1-6:15 AI1-6:15 AJ1:14 AK1:12 AL1-4:7 AM1:18 AN1:9 AO1-4:8
    AP1-4:6 AT1-8:9 AU1-9:8 AW1-6:3 AX1-6:6 AY1-2:5 AZ1-2:5 CB1-2:10 CF1-3:6 CG1-3:8 CH1-2:15 CI1:28 CN1-2:18
    CN3:16 CN4:19 CO1:5 CO2-9:8 CR1:7 CT1-3:7 CU1-3:13 CV1-3:26 CW1:14 CX1-3:26 ED1:8 GA1-6:13 GD1-6:12 GE1:19
    GF1:23 GG1-6:15 GH1:28 GJ1:5 GK1:4 GL1:6 GM1:30 GN1:28 GO1:19 GP1:31 GQ1:14 GR1:14 HL1:4 IA1:3 IA2:9
    IB1:27 IB2:13 IC1:25 KA1-4:10 KB1-3:10 KC1-2:14 KD1-2:9 KE1:12 KF1:6 KG1-2:11 MA1:12 MD1:11 ME1:6 MF1:12
    MG1:12 MH1:12 MK1:24 MV1-7:3 MW1-8:3 OA1-3:8 OB1-2:28 OC1:5 OD1-3:11 OE1-3:16 RH1-3:9 SA1:5 ST1:17 UA1:10
    UG1-2:9 WA1:6 WD1:20 WG1:11 WJ1:19
"""
LENGTHS = {
    f"{ids[:2]}{digit}": int(length)
    for ids, length in (entry.split(":") for entry in _LENGTH_TABLE.split())
    for digit in range(int(ids[2]), int(ids[-1]) + 1)
}
# Each value repeats its id, so that all records share one string object for it, which is sent to Java once.
_SIZES = {group: (group, length) for group, length in LENGTHS.items()}
_REMARK_SIZES = {f"{length:03}": 6 + length for length in range(1000)}  # quicker than int()
_TEXT_SECTIONS = ("REM", "EQD", "QNN")
_UNREAD = "unread"
_EQD_ITEM = 16


def walk(rests: Iterable[str]) -> Iterator[Groups]:
    """Each record's groups and sections by id. It goes by lengths, because remarks can hold anything."""
    size_of, remark_size = _SIZES.get, _REMARK_SIZES.get
    for rest in rests:
        groups, at = {}, 0
        if rest[:3] == "ADD":
            at = 3
            while known := size_of(rest[at : (start := at + 3)]):
                group, size = known
                groups[group] = rest[start : (at := start + size)]
            if at > len(rest):  # the last group is cut off
                at -= 3 + size
                del groups[group]
        remarks = rest[at + 3 :]
        if rest[at : at + 3] == "REM" and (
            remark_size(remarks[3:6]) == len(remarks)  # one remark, which ends the line
            or not ("EQD" in remarks or "QNN" in remarks or "REM" in remarks)
        ):
            groups["REM"] = remarks
        elif at < len(rest):
            _add_sections(groups, rest, at)
        yield groups


def _add_sections(groups: Groups, rest: str, at: int) -> None:
    end = len(rest)
    if rest[at : at + 3] == "REM":
        start = at = at + 3
        while at < end and rest[at : at + 3] not in _TEXT_SECTIONS:
            at += _REMARK_SIZES.get(rest[at + 3 : at + 6], end)
        groups["REM"] = rest[start:at].rstrip()
    if rest[at : at + 3] == "EQD":
        start = at = at + 3
        while at < end and rest[at : at + 3] != "QNN":
            at += _EQD_ITEM
        groups["EQD"] = rest[start:at].rstrip()
    if rest[at : at + 3] == "QNN":
        groups["QNN"] = rest[at + 3 :]
    elif at < end:
        groups[_UNREAD] = rest[at:]


@cache
def is_id(name: str) -> bool:
    """Whether a CSV column holds a group, known or not, or a section."""
    return name in _TEXT_SECTIONS or bool(re.fullmatch("[A-Z]{2}[0-9]", name))


def _field(column: Callable[..., Column], **options: Any) -> Callable[[str], Any]:
    return column("", cell(""), **options).read


_hours = _field(integer, missing=99)
_tenths = _field(number, scale=10, missing=9999)
_tenths_of_hours = _field(number, scale=10, missing=999)
_centimetres_as_mm = _field(number, missing=9999, convert=lambda centimetres: centimetres * 10)


def _depth(depth: float | None, trace: bool, passed: bool) -> tuple[float | None, bool | None]:
    if not passed or (depth is None and not trace):
        return None, None
    return depth, trace


def _precipitation(group: str, raw: str, keep_failed: bool) -> Reading:
    condition, quality = raw[6], raw[7]
    depth = _depth(_tenths(raw[2:6]), condition == "2", keep_failed or quality in ISD_PASSED)
    return (_hours(raw[:2]), *depth, quality, None if condition == "9" else condition)


def _snow_depth(group: str, raw: str, keep_failed: bool) -> Reading:
    return (*_depth(_centimetres_as_mm(raw[:4]), raw[4] == "3", keep_failed or raw[5] in ISD_PASSED), raw[5])


def _gust(group: str, raw: str, keep_failed: bool) -> Reading:
    return _tenths(raw[:4]) if keep_failed or raw[4] in ISD_PASSED else None, raw[4]


def _extreme(group: str, raw: str, keep_failed: bool) -> Reading:
    kinds = {"M": ("max", False), "N": ("min", False), "P": ("max", True), "O": ("min", True)}
    kind, estimated = kinds.get(raw[3], (None, None))
    temperature = _tenths(raw[4:9]) if keep_failed or raw[9] in ISD_PASSED else None
    return kind, _tenths_of_hours(raw[:3]), temperature, raw[9], estimated


# The fields of an AU group, and METAR's word for each code from 1 up.
_METAR_WORDS = (
    (slice(0, 1), ("-", "", "+", "VC")),
    (slice(1, 2), ("MI", "PR", "BC", "DR", "BL", "SH", "TS", "FZ")),
    (slice(2, 4), ("DZ", "RA", "SN", "SG", "IC", "PL", "GR", "GS", "UP")),
    (slice(4, 5), ("BR", "FG", "FU", "VA", "DU", "SA", "HZ", "PY")),
    (slice(5, 6), ("PO", "SQ", "FC", "SS", "DS")),
)


def _present_weather(group: str, raw: str, keep_failed: bool) -> Reading:
    if group[:2] == "AU":
        codes = ((int(raw[field]), words) for field, words in _METAR_WORDS)
        kind, code = "metar", "".join(words[code - 1] for code, words in codes if 1 <= code <= len(words))
    elif group[:2] == "AT":
        kind, code = "daily", raw[4:8].strip()
    else:
        kind, code = "manual" if group[:2] == "MW" else "automated", raw[:2]
    return kind, code or None if keep_failed or raw[-1] in ISD_PASSED else None, raw[-1]


class _Family:
    """Groups that are read alike. A record's key is their ids and contents, a line each.

    Where a block has only the family's first group, the key is just its content.
    """

    def __init__(self, prefixes: str, read: Reader) -> None:
        self._ids = [group for group in LENGTHS if group[:2] in prefixes.split()]
        self._read = read

    def keys(self, count: int, present: Collection[str], contents: Contents) -> list[str]:
        ids = [group for group in self._ids if group in present]
        if not ids:
            return [""] * count
        if ids == self._ids[:1]:
            return list(contents(ids[0]))
        return list(map("\n".join, zip(repeat(" ".join(ids)), *map(contents, ids))))

    def readings(self, key: str, keep_failed: bool) -> Iterator[Any]:
        lines = key.replace(",", "").split("\n")  # CSV has commas between a group's fields
        ids, *contents = lines if len(lines) > 1 else (self._ids[0], *lines)
        for group, raw in zip(ids.split(), contents):
            if not raw:
                continue
            try:
                if len(raw) != LENGTHS[group]:
                    raise ValueError(f"it should have {LENGTHS[group]} characters")
                yield self._read(group, raw, keep_failed)
            except ValueError as error:
                raise ValueError(f"group {group} is {raw!r}: {error}") from None


_PRECIPITATION = _Family("AA", _precipitation)
_SNOW_DEPTH = _Family("AJ", _snow_depth)
_GUST = _Family("OC", _gust)
_FAMILY_OF: dict[str, _Family] = {}


def _column(family: _Family, name: str, type: str, pick: Callable[[Iterator[Any]], Any], doc: str) -> Column:
    _FAMILY_OF[name] = family
    return Column(
        name,
        type,
        (),
        lambda key: pick(family.readings(key, False)),
        doc,
        lambda key: pick(family.readings(key, True)),
    )


def _first(index: int, hours: int | None = None) -> Callable[[Iterator[Any]], Any]:
    return lambda readings: next((each[index] for each in readings if hours in (None, each[0])), None)


def _period(hours: int) -> list[Column]:
    name = f"precipitation_{hours}h"
    period = "hour" if hours == 1 else f"{hours} hours"
    return [
        _column(_PRECIPITATION, f"{name}_mm", "double", _first(1, hours), f"in the last {period}"),
        _column(_PRECIPITATION, f"{name}_trace", "boolean", _first(2, hours), "too little to measure"),
        _column(_PRECIPITATION, f"{name}_quality", "chararray", _first(3, hours), "quality code"),
    ]


COLUMNS = [
    *_period(1),
    *_period(6),
    *_period(24),
    _column(
        _PRECIPITATION,
        "precipitation",
        "{(hours:int, depth_mm:double, trace:boolean, quality:chararray, condition:chararray)}",
        list,
        "AA1-4: every period that was reported, with NOAA's condition code",
    ),
    _column(_SNOW_DEPTH, "snow_depth_mm", "double", _first(0), "AJ1"),
    _column(_SNOW_DEPTH, "snow_depth_trace", "boolean", _first(1), "too little to measure"),
    _column(_SNOW_DEPTH, "snow_depth_quality", "chararray", _first(2), "quality code"),
    _column(_GUST, "wind_gust_mps", "double", _first(0), "OC1"),
    _column(_GUST, "wind_gust_quality", "chararray", _first(1), "quality code"),
    _column(
        _Family("KA", _extreme),
        "extreme_temperatures",
        "{(kind:chararray, hours:double, temperature_c:double, quality:chararray, estimated:boolean)}",
        list,
        "KA1-4: the `max` or `min` over the last `hours`",
    ),
    _column(
        _Family("AT AU AW MW", _present_weather),
        "present_weather",
        "{(kind:chararray, code:chararray, quality:chararray)}",
        list,
        "`manual` (MW) and `automated` (AW) have WMO's two digits; "
        "`metar` (AU) and `daily` (AT) have words such as `-SN`",
    ),
    Column(
        "groups",
        "map[chararray]",
        (),
        str,
        "every group as it is stored, by id, as `groups#'MA1'`; also the sections `REM`, `EQD` and `QNN`",
    ),
    Column(
        _UNREAD,
        "chararray",
        (),
        str,
        "the rest of the line from an unknown or cut-off group on, which Pig counts as a warning; else null",
    ),
]


def any_wanted(request: Request) -> bool:
    return any(column.name in request.source.wanted for column in COLUMNS)


def from_lines(rests: Iterable[str], request: Request) -> dict[str, Any]:
    """The wanted columns, from what follows the fixed part of each line."""
    records = list(walk(rests))
    present, unread = set().union(*records), [None] * len(records)
    if _UNREAD in present:
        unread = [groups.pop(_UNREAD, None) for groups in records]  # type: ignore[misc]
        for _ in filter(None, unread):
            request.source.warn("ISD group unknown or cut off: see the column unread")

    def contents(group: str) -> Iterable[str]:
        return map(dict.get, records, repeat(group), repeat(""))

    return {
        "groups": Checked(records),
        _UNREAD: unread,
        **_readings(len(records), present, contents, request),
    }


def from_cells(
    names: list[str], column: Callable[[str], list[str]], count: int, request: Request
) -> dict[str, Any]:
    """As `from_lines`, but from the CSV columns of these names."""
    columns = {_UNREAD: [None] * count, **_readings(count, names, column, request)}
    if "groups" in request.source.wanted:
        records: list[Groups] = [{} for _ in range(count)]
        for group in names:
            cells, is_text = column(group), group in _TEXT_SECTIONS
            for record, raw in zip(compress(records, cells), filter(None, cells)):
                record[group] = raw.rstrip() if is_text else raw.replace(",", "")
        columns["groups"] = Checked(records)
    return columns


def _readings(count: int, present: Collection[str], contents: Contents, request: Request) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    keys: dict[_Family, list[str]] = {}
    for column in COLUMNS:
        family = _FAMILY_OF.get(column.name)
        if family and column.name in request.source.wanted:
            if family not in keys:
                keys[family] = family.keys(count, present, contents)
            columns[column.name] = Lookup(keys[family], column.reader(request.keep_failed))
    return columns
