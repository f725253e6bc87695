"""The Date field, by RFC 5322's rules for current and obsolete forms.

The standard library's parser turns 50-68 into years of this century, and raises on some real offsets.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date

from pigkit.library.mail.headers import without_comments

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# RFC 5322's names, and those that have one meaning in mail. BST, IST, AST, ADT, GST and SST have several.
_ZONES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "pdt mst",
    -6: "mdt cst",
    -5: "cdt est",
    -4: "edt",
    -3.5: "nst",
    -3: "brt",
    -2.5: "ndt",
    -2: "brst",
    0: "ut utc gmt z wet",
    1: "cet met mez west wat",
    2: "cest mest mesz eet sast cat",
    3: "eest idt eat msk",
    4: "msd",
    5: "pkt",
    6: "pkst",
    7: "wib",
    8: "awst hkt sgt wita",
    9: "jst kst awdt wit",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONE_MINUTES = {name: int(hours * 60) for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_MOSCOW_AN_HOUR_AHEAD = date(2011, 3, 27), date(2014, 10, 26)
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_YEAR_10000 = (date.max.toordinal() + 1 - _EPOCH_DAY) * 86400  # Python's datetime ends before this

_WEEKDAY = r"(?:[a-z]+ ?[, ] ?)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_TIME = r"(?P<hour>\d\d?) ?[:.] ?(?P<minute>[0-5]?\d)(?: ?[:.] ?(?P<second>60|[0-5]?\d)(?:\.\d+)?)?(?!\d)"
_HALF = r"(?: ?(?P<half>[ap]m)\b)?"
_ZONE = (
    r",? ?(?P<zone>[a-z]*)(?P<summer> (?:dst|daylight|summer)\b)? ?"
    r"(?:(?:[-+](?=-))?(?P<sign>[-+]) ?(?P<hours>\d\d??):?(?P<minutes>\d\d)?(?!\d))?"
)
_COMMENTED_ZONE = re.compile(r"\(([a-z]{3,4}(?:[-+][\d:]+)?)\)$", re.I)
# The rest of `10:20 0200`, `EST5EDT` or `West Pacific Standard Time`, which is not the zone WEST.
_UNREAD_ZONE = re.compile(r"[-+]?0*[1-9]|(?!standard time)(?:[a-z.]+ ){1,4}time\b")
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_WEEKDAY}(?P<day>\d\d?)[ -]?{_MONTH}[ -]?(?P<year>\d{{2,4}}),? {_TIME}{_HALF}{_ZONE}",
        rf"{_WEEKDAY}{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{2,4}}),? {_TIME}{_HALF}{_ZONE}",
        rf"{_WEEKDAY}{_MONTH} (?P<day>\d\d?) {_TIME}{_HALF} (?P<year>\d{{4}}){_ZONE}",
        rf"{_WEEKDAY}{_MONTH} (?P<day>\d\d?) {_TIME}{_HALF}{_ZONE} (?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)[t ]{_TIME}{_HALF}{_ZONE}",
    )
]


def is_zone(text: str) -> bool:
    return text.lower() in _ZONE_MINUTES or bool(re.fullmatch(r"[-+][01]\d:?[0-5]\d", text))


def to_millis(value: str, warn: Callable[[str], None], zone: str = "") -> int | None:
    """Milliseconds since 1970. None, after a warning, if the date is unreadable or its zone is in doubt.

    `zone` is assumed for a date that names no zone.
    """
    tidy = " ".join(without_comments(value).lower().split())
    match = next(filter(None, (form.match(tidy) for form in _FORMS)), None)
    if not match or not (local := _local_time(parts := match.groupdict(""))):
        warn("unreadable date")
        return None
    day, seconds = local
    if not parts["sign"] and _UNREAD_ZONE.match(tidy, match.end()):
        offset = None
    elif parts["sign"] or parts["zone"]:
        offset = _offset_minutes(parts, day)
    elif commented := _COMMENTED_ZONE.search(value):
        offset = _offset_minutes(_zone_parts(commented[1]), day)
    elif zone:
        offset = _offset_minutes(_zone_parts(zone), day)
    else:
        warn("date with no zone; give one with an option such as 'zone=UTC'")
        return None
    if offset is None:
        warn("date with an ambiguous or unknown zone")
        return None
    seconds += (day.toordinal() - _EPOCH_DAY) * 86400 - offset * 60
    if seconds >= _YEAR_10000:
        warn("unreadable date")
        return None
    return seconds * 1000


def _zone_parts(zone: str) -> dict[str, str]:
    match = re.match(_ZONE, zone.lower())
    return match.groupdict("") if match else {}


def _local_time(parts: dict[str, str]) -> tuple[date, int] | None:
    """The day, and the seconds since its midnight. None if there is no such day or hour."""
    year, month, hour = int(parts["year"]), parts["month"], int(parts["hour"])
    if year < 1000:
        year += 2000 if year < 50 else 1900
    try:
        day = date(year, int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(parts["day"]))
    except ValueError:
        return None
    if hour > 23:
        return None
    if parts["half"] and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    return day, (hour * 60 + int(parts["minute"])) * 60 + int(parts["second"] or 0)


def _offset_minutes(parts: dict[str, str], day: date) -> int | None:
    sign, named = parts["sign"], _ZONE_MINUTES.get(parts["zone"])
    # Bare hours after a name, as in JST-9, are POSIX's form, in which the sign is reversed.
    if sign and (parts["minutes"] or not named):
        return int(sign + parts["hours"]) * 60 + int(sign + (parts["minutes"] or "0"))
    if named is None:
        return None
    is_moved = parts["zone"] == "msk" and _MOSCOW_AN_HOUR_AHEAD[0] <= day < _MOSCOW_AN_HOUR_AHEAD[1]
    return named + 60 if parts["summer"] or is_moved else named
