"""Date patterns and time zones on Jython, from the Joda-Time that Pig carries. Parsers give milliseconds."""

from __future__ import absolute_import

from java.util import Locale
from org.joda.time import DateTimeFieldType, DateTimeZone, IllegalInstantException
from org.joda.time.format import DateTimeFormat, DateTimeFormatterBuilder

from pigkit.library.times import from_wall_clock
from pigkit.type_names import Any, Tuple  # noqa: F401


def zone_rule(name):
    # type: (str) -> Any
    """A function from the time on a zone's clocks to the instant."""
    zone = DateTimeZone.forID(name)

    def in_zone(wall):
        # type: (int) -> Any
        offset = zone.getOffsetFromLocal(wall)
        return from_wall_clock(wall, offset, zone.getOffset(wall - offset) - offset)

    return in_zone


def pattern_parser(pattern, zone):
    # type: (str, str) -> Tuple[Any, Any]
    """Joda's own parser, and one that also reads a midnight which summer time skips."""
    formatter = DateTimeFormat.forPattern(pattern).withLocale(Locale.ENGLISH)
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
    new, fields = DateTimeFormatterBuilder, DateTimeFieldType

    def parser(pattern):
        # type: (str) -> Any
        return DateTimeFormat.forPattern(pattern).getParser()

    # A pattern would also read fewer digits, such as the 12 of 12-01-05 as a year.
    compact = new().appendFixedDecimal(fields.monthOfYear(), 2).appendFixedDecimal(fields.dayOfMonth(), 2)
    date = new().appendFixedDecimal(fields.year(), 4).append(None, [parser("-MM-dd"), compact.toParser()])
    seconds = new().appendPattern(":ss").appendOptional(parser(".SSSSSSSSS")).toParser()
    clock = new().append(None, [parser(" "), parser("'T'")]).appendPattern("HH:mm").appendOptional(seconds)
    formatter = date.appendOptional(clock.appendOptional(parser("ZZ")).toParser()).toFormatter()
    return formatter.withZone(DateTimeZone.forID(zone)).parseMillis
