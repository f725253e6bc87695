"""Reads dates with Joda-Time, which Pig carries. Jython's own strptime is ten times as slow."""

from __future__ import absolute_import

from pigkit.library import remember
from pigkit.values import JYTHON, as_text

if JYTHON:
    from java.lang import IllegalArgumentException
    from java.util import Locale
    from org.joda.time import DateTimeFieldType, DateTimeZone, IllegalInstantException
    from org.joda.time.format import DateTimeFormat, DateTimeFormatterBuilder, ISODateTimeFormat

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional  # noqa: F401

_parsers = {}  # type: Dict[Any, Any]


def parse_millis(text, pattern=None, zone=None):
    # type: (Any, Optional[str], Optional[str]) -> Any
    """Milliseconds since 1970, or None for a date that is impossible or unreadable."""
    parse = _parsers.get((pattern, zone)) or _new_parser(pattern, zone)
    try:
        return parse(text)
    except (IllegalArgumentException, TypeError):
        pass
    try:
        text = as_text(text).strip()  # a number such as 20130105, or stray spaces
        return parse(text)
    except IllegalInstantException:
        return _late_midnight(parse.__self__, text)
    except (IllegalArgumentException, UnicodeError):
        return None


def _late_midnight(formatter, text):
    # type: (Any, str) -> Any
    """Where summer time skips midnight, as in Chile and Egypt, the day still starts. Other gaps give None."""
    local = formatter.parseLocalDateTime(text)
    start = local.toLocalDate().toDateTimeAtStartOfDay(formatter.getZone())
    same_day = start.getDayOfMonth() == local.getDayOfMonth()
    return start.getMillis() if same_day and not local.getMillisOfDay() else None


def _new_parser(pattern, zone):
    # type: (Optional[str], Optional[str]) -> Any
    if not JYTHON:
        raise RuntimeError("dates are read with Joda-Time, so this runs only inside Pig")
    try:
        formatter = DateTimeFormat.forPattern(pattern) if pattern else _common_formats()
        formatter = formatter.withZone(DateTimeZone.forID(zone or "UTC")).withLocale(Locale.ENGLISH)
    except IllegalArgumentException as error:
        raise ValueError("bad date pattern or time zone: %s" % error.getMessage())
    return remember(_parsers, (pattern, zone), formatter.parseMillis)


def _common_formats():
    # type: () -> Any
    """Only forms with a four-digit year, and in which no day could be a month."""
    year = _digits(DateTimeFieldType.year(), 4)
    hour, minute, second, month, day = [
        _digits(getattr(DateTimeFieldType, field)(), 2)
        for field in ("hourOfDay", "minuteOfHour", "secondOfMinute", "monthOfYear", "dayOfMonth")
    ]
    fraction = DateTimeFormatterBuilder().appendFractionOfSecond(1, 9).toParser()
    offset = DateTimeFormatterBuilder().appendTimeZoneOffset("Z", True, 2, 4).toParser()
    seconds = _join(second, _maybe(_either(".", ","), fraction))
    clock = _either(
        ISODateTimeFormat.timeElementParser().getParser(),
        _join(hour, minute, _maybe(seconds)),
    )
    day_of_year = _digits(DateTimeFieldType.dayOfYear(), 3)
    week = _join(_digits(DateTimeFieldType.weekyear(), 4), _either("-'W'ww-e", "'W'wwe"))
    date = _either(
        _join(year, "-MM-dd"),
        _join(year, month, day),
        _join("MMM d", _maybe(","), " ", year),
        _join("d MMM ", year),
        _join(year, "-", day_of_year),
        _join(year, "-", month),
        week,
    )
    time = _join(_either(" ", "'T'"), clock, _maybe(_maybe(" "), offset))
    return DateTimeFormatterBuilder().append(date).append(_maybe(time)).toFormatter()


def _digits(field, count):
    # type: (Any, int) -> Any
    return DateTimeFormatterBuilder().appendFixedDecimal(field, count).toParser()


def _join(*parts):
    # type: (*Any) -> Any
    """A parser of these parsers and Joda patterns, one after another."""
    builder = DateTimeFormatterBuilder()
    for part in parts:
        builder.append(DateTimeFormat.forPattern(part).getParser() if isinstance(part, str) else part)
    return builder.toParser()


def _either(*choices):
    # type: (*Any) -> Any
    return DateTimeFormatterBuilder().append(None, [_join(choice) for choice in choices]).toParser()


def _maybe(*parts):
    # type: (*Any) -> Any
    return DateTimeFormatterBuilder().appendOptional(_join(*parts)).toParser()
