"""Reads a date, with or without a pattern, in a time zone."""

from __future__ import absolute_import

from pigkit.library import Cached
from pigkit.library.times import DAY
from pigkit.type_names import Any, Optional  # noqa: F401
from pigkit.values import JYTHON, as_text
from pigkit.values.times import epoch_day, parse_parts

if JYTHON:  # under USING jython, Pig sends to the tasks only the modules that are imported at the top
    from java.lang import IllegalArgumentException

    from pigkit.library.times import joda


# What a bad pattern, zone or date raises.
_REFUSAL = IllegalArgumentException if JYTHON else ValueError  # type: Any
_UNREADABLE = (_REFUSAL, TypeError, ValueError, OverflowError)


def parse_millis(text, pattern=None, zone=None):
    # type: (Any, Optional[str], Optional[str]) -> Any
    """Milliseconds since 1970, or None for a date that is impossible or unreadable."""
    quick, thorough = _parsers[pattern, zone]
    try:
        return quick(text)
    except _UNREADABLE:
        pass
    try:
        return thorough(as_text(text).strip())  # the value may be a number, such as 20130105
    except _UNREADABLE:
        return None


@Cached
def _parsers(pattern, zone):
    # type: (Optional[str], Optional[str]) -> Any
    """One parser that is quick for the usual text, and one that reads all the rest."""
    if JYTHON:
        reader = joda  # type: Any
    else:  # imported here, so that a script with no dates starts sooner
        from pigkit.library.times import patterns as reader
    name = zone or "UTC"
    try:
        in_zone = reader.zone_rule(name)
        if pattern:
            return reader.pattern_parser(pattern, name)
        return reader.iso_parser(name), lambda text: _without_pattern(text, in_zone)
    except _REFUSAL as error:
        raise ValueError("bad date pattern or time zone: %s" % (error.getMessage() if JYTHON else error))


def _without_pattern(text, in_zone):
    # type: (str, Any) -> Any
    year, month, day, hour, minute, second, micros, offset = parse_parts(text)
    wall = epoch_day(year, month, day) * DAY + (hour * 3600 + minute * 60 + second) * 1000 + micros // 1000
    return in_zone(wall) if offset is None else wall - offset * 1000
