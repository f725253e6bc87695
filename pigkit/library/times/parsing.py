"""Reads a date, with or without a pattern, in a time zone."""

from __future__ import absolute_import

from pigkit.library import remember
from pigkit.library.times import DAY
from pigkit.values import JYTHON, as_text
from pigkit.values.times import epoch_day, parse_parts

if JYTHON:  # under USING jython, Pig sends to the tasks only the modules that are imported at the top
    from java.lang import IllegalArgumentException

    from pigkit.library.times import joda

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional  # noqa: F401

_UNREADABLE = (TypeError, ValueError, OverflowError) + ((IllegalArgumentException,) if JYTHON else ())
_parsers = {}  # type: Dict[Any, Any]


def parse_millis(text, pattern=None, zone=None):
    # type: (Any, Optional[str], Optional[str]) -> Any
    """Milliseconds since 1970, or None for a date that is impossible or unreadable."""
    quick, thorough = _parsers.get((pattern, zone)) or _new_parsers(pattern, zone)
    try:
        return quick(text)
    except _UNREADABLE:
        pass
    try:
        return thorough(as_text(text).strip())  # which may be a number such as 20130105
    except _UNREADABLE:
        return None


def _new_parsers(pattern, zone):
    # type: (Optional[str], Optional[str]) -> Any
    """One parser that is quick for the usual text, and one that reads all the rest."""
    if JYTHON:
        reader = joda  # type: Any
    else:  # imported here, so that a script with no dates starts sooner
        from pigkit.library.times import patterns as reader
    name = zone or "UTC"
    try:
        in_zone = reader.zone_rule(name)
        both = (
            reader.pattern_parser(pattern, name)
            if pattern
            else (reader.iso_parser(name), lambda text: _plain(text, in_zone))
        )
    except ValueError as error:
        raise ValueError("bad date pattern or time zone: %s" % error.args[0])
    return remember(_parsers, (pattern, zone), both)


def _plain(text, in_zone):
    # type: (str, Any) -> Any
    year, month, day, hour, minute, second, micros, offset = parse_parts(text)
    wall = epoch_day(year, month, day) * DAY + (hour * 3600 + minute * 60 + second) * 1000 + micros // 1000
    return in_zone(wall) if offset is None else wall - offset * 1000
