"""Reads a date, with or without a pattern, in a time zone."""

from __future__ import absolute_import

from pigkit.library import remember
from pigkit.library.times import DAY
from pigkit.values import JYTHON, as_text

if JYTHON:
    from pigkit.library.times.joda import UNREADABLE, iso_parser, pattern_parser, zone_rule
else:
    from pigkit.library.times.patterns import UNREADABLE, iso_parser, pattern_parser, zone_rule

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional  # noqa: F401

_parsers = {}  # type: Dict[Any, Any]


def parse_millis(text, pattern=None, zone=None):
    # type: (Any, Optional[str], Optional[str]) -> Any
    """Milliseconds since 1970, or None for a date that is impossible or unreadable."""
    quick, thorough = _parsers.get((pattern, zone)) or _new_parsers(pattern, zone)
    try:
        return quick(text)
    except UNREADABLE:
        pass
    try:
        return thorough(as_text(text).strip())  # which may be a number such as 20130105
    except UNREADABLE:
        return None


def _new_parsers(pattern, zone):
    # type: (Optional[str], Optional[str]) -> Any
    """One parser that is quick for the usual text, and one that reads all the rest."""
    name = zone or "UTC"
    try:
        in_zone = zone_rule(name)
        both = (
            pattern_parser(pattern, name)
            if pattern
            else (iso_parser(name), lambda text: _plain(text, in_zone))
        )
    except ValueError as error:
        raise ValueError("bad date pattern or time zone: %s" % error.args[0])
    return remember(_parsers, (pattern, zone), both)


def _plain(text, in_zone):
    # type: (str, Any) -> Any
    from pigkit.values.times import epoch_day, parse_parts  # Jython is slow to import its `re`

    year, month, day, hour, minute, second, micros, offset = parse_parts(text)
    wall = epoch_day(year, month, day) * DAY + (hour * 3600 + minute * 60 + second) * 1000 + micros // 1000
    return in_zone(wall) if offset is None else wall - offset * 1000
