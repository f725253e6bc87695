"""Date patterns and time zones on Jython, from the Joda-Time that Pig carries. Parsers give milliseconds."""

from __future__ import absolute_import

from java.lang import IllegalArgumentException
from java.util import Locale
from org.joda.time import DateTimeFieldType, DateTimeZone, IllegalInstantException
from org.joda.time.format import DateTimeFormat, DateTimeFormatterBuilder

from pigkit.library.times import from_wall_clock

MYPY = False
if MYPY:
    from typing import Any, Tuple  # noqa: F401


def zone_rule(name):
    # type: (str) -> Any
    """A function from the time on a zone's clocks to the instant."""
    zone = _checked(DateTimeZone.forID, name)

    def in_zone(wall):
        # type: (int) -> Any
        offset = zone.getOffsetFromLocal(wall)
        return from_wall_clock(wall, offset, zone.getOffset(wall - offset) - offset)

    return in_zone


def pattern_parser(pattern, zone):
    # type: (str, str) -> Tuple[Any, Any]
    """Joda's own parser, and one that also reads a midnight which summer time skips."""
    formatter = _checked(DateTimeFormat.forPattern, pattern).withLocale(Locale.ENGLISH)
    parse, in_zone = formatter.withZone(DateTimeZone.forID(zone)).parseMillis, zone_rule(zone)

    def thorough(text):
        # type: (str) -> Any
        try:
            return parse(text)
        except IllegalInstantException:
            return in_zone(formatter.withZoneUTC().parseMillis(text))

    return parse, thorough


def iso_parser(zone):
    # type: (str) -> Any
    """Reads the usual forms of ISO 8601, many times as fast as a parser in Jython."""

    def digits(field, count=2):
        # type: (str, int) -> Any
        return (
            DateTimeFormatterBuilder()
            .appendFixedDecimal(getattr(DateTimeFieldType, field)(), count)
            .toParser()
        )

    year, month, day = digits("year", 4), digits("monthOfYear"), digits("dayOfMonth")
    fraction = DateTimeFormatterBuilder().appendFractionOfSecond(1, 9).toParser()
    offset = DateTimeFormatterBuilder().appendTimeZoneOffset("Z", True, 2, 2).toParser()
    seconds = _maybe(":", digits("secondOfMinute"), _maybe(".", fraction))
    clock = _join(
        _either(" ", "T"), digits("hourOfDay"), ":", digits("minuteOfHour"), seconds, _maybe(offset)
    )
    date = _join(year, _either(_join("-", month, "-", day), _join(month, day)))
    formatter = DateTimeFormatterBuilder().append(date).append(_maybe(clock)).toFormatter()
    return formatter.withZone(DateTimeZone.forID(zone)).parseMillis


def _join(*parts):
    # type: (*Any) -> Any
    """A parser of these parsers and literal texts, one after another."""
    builder = DateTimeFormatterBuilder()
    for part in parts:
        (builder.appendLiteral if isinstance(part, str) else builder.append)(part)
    return builder.toParser()


def _either(*choices):
    # type: (*Any) -> Any
    return DateTimeFormatterBuilder().append(None, [_join(choice) for choice in choices]).toParser()


def _maybe(*parts):
    # type: (*Any) -> Any
    return DateTimeFormatterBuilder().appendOptional(_join(*parts)).toParser()


def _checked(look_up, name):
    # type: (Any, str) -> Any
    try:
        return look_up(name)
    except IllegalArgumentException as error:
        raise ValueError(error.getMessage())
