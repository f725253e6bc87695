"""The Date field, by RFC 5322's rules for current and obsolete forms.

The standard library's parser turns 50-68 into years of this century, and raises on some real offsets.
"""

from __future__ import annotations

import re
from datetime import date

from pigkit.library.mail.headers import without_comments

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ZONE_HOURS = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_YEAR_10000 = (date.max.toordinal() + 1 - _EPOCH_DAY) * 86400  # no storer could be given such a time

_WEEKDAY = r"(?:[a-z]+ ?[, ] ?)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_TIME = r"(?P<hour>\d\d?) ?[:.] ?(?P<minute>[0-5]?\d)(?: ?[:.] ?(?P<second>60|[0-5]?\d)(?:\.\d+)?)?(?!\d)"
_HALF = r"(?: ?(?P<half>[ap]m)\b)?"
_ZONE = (
    r",? ?(?P<zone>[a-z]*) ?(?:(?:[-+](?=-))?(?P<sign>[-+]) ?(?P<hours>\d\d??):?(?P<minutes>\d\d)?(?!\d))?"
)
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


def to_millis(value: str) -> int | None:
    """Milliseconds since 1970, or None if unreadable. A missing or undefined zone counts as UTC."""
    tidy = " ".join(without_comments(value).lower().split())
    for form in _FORMS:
        if match := form.match(tidy):
            try:
                seconds = _seconds(**match.groupdict(""))
            except ValueError:
                return None
            return seconds * 1000 if seconds < _YEAR_10000 else None
    return None


def _seconds(
    year: str,
    month: str,
    day: str,
    hour: str,
    minute: str,
    second: str,
    half: str,
    zone: str,
    sign: str,
    hours: str,
    minutes: str,
) -> int:
    full_year = int(year)
    if full_year < 1000:
        full_year += 2000 if full_year < 50 else 1900
    month_number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
    days = date(full_year, month_number, int(day)).toordinal() - _EPOCH_DAY
    hour_of_day = int(hour)
    if hour_of_day > 23:
        raise ValueError(hour)
    if half and hour_of_day <= 12:
        hour_of_day = hour_of_day % 12 + (12 if half == "pm" else 0)
    offset = int(sign + hours) * 60 + int(sign + (minutes or "0")) if sign else _ZONE_HOURS.get(zone, 0) * 60
    return ((days * 24 + hour_of_day) * 60 + int(minute) - offset) * 60 + int(second or 0)
