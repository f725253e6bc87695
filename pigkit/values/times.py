"""Reads dates and times that need no pattern: ISO 8601, 2021/03/14, 14 Mar 2021 and Mar 14, 2021."""

from __future__ import absolute_import

from pigkit.type_names import Any, Dict, Optional, Tuple  # noqa: F401
from pigkit.values import JYTHON

if not JYTHON:  # Jython is slow to import datetime, and uses Joda's classes instead
    from datetime import datetime, timedelta, timezone

    EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
    _MILLISECOND = timedelta(milliseconds=1)


_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, len(name))
}
_MONTH_NUMBERS["sept"] = 9
_DAYS_BEFORE = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365)  # each month of a common year

_CLOCK = (
    r"(?:(?:t|,? +|_)(\d\d|\d(?!\d))(?:(\d\d|:\d\d?)(\d\d|:\d\d?)?)?(?:[.,](\d+))? ?([ap]m)?"
    r" ?(?:(z|utc|gmt)|([+-])(\d\d)(?::?(\d\d)(?::?(\d\d))?)?)?)?$"
)
# Each has three groups, and a name that says what they hold.
_FORMS = [
    (name, (date + _CLOCK).replace(r"\d", "[0-9]"))
    for name, date in [
        ("ymd", r"(\d{4})[-/.](\d\d?|[a-z]{3,9})[-/.](\d\d?)"),
        ("ymd", r"(\d{4})(\d\d)(\d\d)"),
        ("dmy", r"(\d\d?)[- /]([a-z]{3,9})\.?[- /](\d{4})"),
        ("mdy", r"([a-z]{3,9})\.? (\d\d?),? (\d{4})"),
        ("either", r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})"),
        ("ymd", r"(\d{4})-(\d\d)()"),
        ("week", r"(\d{4})-?w(\d\d)(?:-?([1-7]))?"),
        ("ordinal", r"(\d{4})-(\d{3})()"),
    ]
]
_matchers = {}  # type: Dict[str, Any]


def _new_matcher(pattern):
    # type: (str) -> Any
    import re  # late, as Jython is slow to import it and to compile a pattern

    return _matchers.setdefault(pattern, re.compile(pattern).match)


def parse_parts(text, order=None):
    # type: (str, Optional[str]) -> Tuple[Any, ...]
    """Year, month, day, hour, minute, second, microsecond, and the offset in seconds or None.

    `order` is "dmy" or "mdy", for a date such as 03/04/2021. Without it even 25/04/2021 is refused, so
    that whether a file loads does not depend on which days it holds. Raises ValueError with the cause.
    """
    text = text.strip().lower()
    for form, pattern in _FORMS:
        match = (_matchers.get(pattern) or _new_matcher(pattern))(text)
        if match:
            found = match.groups()
            if form == "either" and text[match.end(1)] == text[match.end(2)] == ".":
                order = order or "dmy"  # the convention wherever dates are written with dots
            if form == "either" and not order:
                raise ValueError(
                    "the day or the month could come first; write it as 2013-01-31, "
                    "or give the loader date_order=dmy or date_order=mdy"
                )
            return _date(order if form == "either" else form, *found[:3]) + _clock(*found[3:])
    raise ValueError("it is not a date; write it as 2013-01-31 or 2013-01-31T22:42:00Z")


def _date(form, first, second, third):
    # type: (Optional[str], str, str, str) -> Tuple[int, int, int]
    if form in ("week", "ordinal"):
        return _counted_date(form == "week", int(first), int(second), int(third or 1))
    if form == "ymd":
        year, month, day = int(first), second, int(third or 1)
    else:
        year, month, day = (
            (int(third), second, int(first)) if form == "dmy" else (int(third), first, int(second))
        )
    number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month, 0)
    if not 1 <= number <= 12:
        raise ValueError("there is no such month")
    if not 1 <= day <= _days_before(year, number + 1) - _days_before(year, number):
        raise ValueError("there is no such day")
    return year, number, day


def _days_before(year, month):
    # type: (int, int) -> int
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return _DAYS_BEFORE[month - 1] + (month > 2 and is_leap)


def epoch_day(year, month, day):
    # type: (int, int, int) -> int
    """Days since 1970-01-01."""
    past = year - 1
    return past * 365 + past // 4 - past // 100 + past // 400 + _days_before(year, month) + day - 719163


def _counted_date(is_week, year, count, weekday):
    # type: (bool, int, int, int) -> Tuple[int, int, int]
    """A day of the year's nth week, or else the year's nth day."""
    from datetime import date  # late, as Jython is slow to import it and these forms are rare

    anchor = date(year, 1, 4)  # it is always in week 1
    days_after = 7 * (count - 1) + weekday - anchor.isoweekday() if is_week else count - 4
    day = date.fromordinal(anchor.toordinal() + days_after)
    if (day.isocalendar()[0] if is_week else day.year) != year:
        raise ValueError("there is no such " + ("week" if is_week else "day"))
    return day.year, day.month, day.day


def _clock(hour, minute, second, fraction, half, utc, sign, *offset):
    # type: (Any, Any, Any, Any, Any, Any, Any, *Any) -> Tuple[Any, ...]
    if hour is None:
        return 0, 0, 0, 0, None
    unit = 1 if second else 60 if minute else 3600  # a fraction belongs to the last unit given
    seconds, micros = divmod(int(fraction[:12].ljust(12, "0")) * unit // 10**6, 10**6) if fraction else (0, 0)
    hour = int(hour)
    minute, second = [int(part.lstrip(":")) if part else 0 for part in (minute, second)]
    minute, second = minute + seconds // 60, second + seconds % 60
    if hour > (12 if half else 23) or max(minute, second) > 59:
        raise ValueError("there is no such time of day")
    if half:
        hour = hour % 12 + {"am": 0, "pm": 12}[half]
    return hour, minute, second, int(micros), _east(sign, *offset) if sign else 0 if utc else None


def _east(sign, *offset):
    # type: (str, *Any) -> int
    """An offset from UTC in seconds."""
    hours, minutes, seconds = [int(part or 0) for part in offset]
    if hours > 23 or minutes > 59 or seconds > 59:
        raise ValueError("there is no such offset from UTC")
    return (hours * 3600 + minutes * 60 + seconds) * (-1 if sign == "-" else 1)


def parse_millis(text, order=None):
    # type: (str, Optional[str]) -> Any
    """Milliseconds since 1970. A time with no offset is UTC."""
    year, month, day, hour, minute, second, micros, east = parse_parts(text, order)
    seconds = epoch_day(year, month, day) * 86400 + hour * 3600 + minute * 60 + second - (east or 0)
    return seconds * 1000 + micros // 1000


def parse_datetime(text, order=None):
    # type: (str, Optional[str]) -> Any
    """An aware datetime, or on Jython Joda's DateTime. A time with no offset is UTC."""
    if JYTHON:
        return from_millis(parse_millis(text, order), parse_parts(text, order)[7] or 0)
    # For the commonest forms, Python's own parser agrees with ours and is many times as fast.
    # From 3.14 on, it also takes 24:00.
    plain = text[:-1] if text[-1:] == "Z" else text
    if (
        plain[4:17:3] in ("--T::", "-- ::")
        and len(plain) in (19, 23)
        and plain[19:20] in ("", ".")
        and plain[11:13] < "24"
    ):
        try:
            return datetime.fromisoformat(plain + "+00:00")
        except ValueError:
            pass
    year, month, day, hour, minute, second, micros, east = parse_parts(text, order)
    zone = timezone(timedelta(seconds=east)) if east else timezone.utc
    return datetime(year, month, day, hour, minute, second, micros, zone)


def from_millis(millis, east=0):
    # type: (int, int) -> Any
    """The time that many milliseconds after 1970, `east` seconds from UTC, typed as by `parse_datetime`."""
    if JYTHON:
        from org.joda.time import DateTime, DateTimeZone

        return DateTime(millis, DateTimeZone.forOffsetMillis(east * 1000))
    moment = EPOCH + millis * _MILLISECOND
    return moment.astimezone(timezone(timedelta(seconds=east))) if east else moment


def aware(moment):
    # type: (datetime) -> datetime
    """A naive datetime is UTC. For Python 3."""
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def millis_of(moment):
    # type: (datetime) -> int
    """Milliseconds since 1970. For Python 3."""
    return (aware(moment) - EPOCH) // _MILLISECOND
