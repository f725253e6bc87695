"""Times in any of Pig's forms: ranges of them, and sessions."""

from __future__ import absolute_import

from hashlib import md5
from itertools import compress
from operator import add, is_, is_not, sub

from pigkit import warn
from pigkit.library import remember, rows
from pigkit.library.dates import parse_millis
from pigkit.library.encoding import to_bytes
from pigkit.values import Long, Text, as_text

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional  # noqa: F401

    from pigkit.library.rows import Bag  # noqa: F401

_UNIT_MILLIS = {"s": 1000, "m": 60000, "h": 3600000, "d": 86400000}
_bounds = {}  # type: Dict[Any, Any]
_gaps = {}  # type: Dict[Any, Any]


def millis(time):
    # type: (Any) -> Any
    """Milliseconds since 1970; None for null, and with a warning for text that is no date."""
    kind = time.__class__
    if kind is Long or time is None:
        return time
    if kind is Text or kind is bytes:
        found = parse_millis(time)
        if found is None:
            warn("cannot read the time %.100r" % time)
        return found
    try:
        return time.getMillis()
    except AttributeError:
        # An int is too small for milliseconds, and might be seconds or a date such as 20130105.
        raise ValueError("a time is a datetime, text or milliseconds as a long, not %r" % (time,))


def in_range(time, start, end):
    # type: (Any, Any, Any) -> Optional[bool]
    start, end = _bounds.get(start) or _bound(start), _bounds.get(end) or _bound(end)
    time = millis(time)
    if time is None:
        return None
    return (start is None or start <= time) and (end is None or time < end)


def _bound(time):
    # type: (Any) -> Any
    found = millis(time)
    if found is None and time is not None:
        raise ValueError("cannot read the bound %.100r as a time" % time)
    return remember(_bounds, time, found)


def _gap_millis(gap):
    # type: (Any) -> Any
    spaced = (as_text(gap) or "").lower()
    for unit in _UNIT_MILLIS:
        spaced = spaced.replace(unit, " %s " % unit)
    amounts, units = spaced.split()[::2], spaced.split()[1::2]
    if len(amounts) != len(units) or not "".join(amounts).isdigit() or not set(units) <= set(_UNIT_MILLIS):
        raise ValueError("expected a gap such as '90s', '1h30m' or '2d', found '%s'" % gap)
    return remember(_gaps, gap, sum([int(n) * _UNIT_MILLIS[unit] for n, unit in zip(amounts, units)]))


def sessionize(bag, gap, position):
    # type: (Bag, Any, int) -> Bag
    longest_pause = _gaps.get(gap) or _gap_millis(gap)
    times = rows.column(bag, position)
    timeless = []  # type: Bag
    if type(times[0]) is not Long or None in times:
        times = list(map(millis, times))
        nulls = [None] * len(times)
        timeless = [row + (None,) for row in compress(bag, map(is_, times, nulls))]
        if timeless:
            timed = list(map(is_not, times, nulls))
            bag, times = list(compress(bag, timed)), list(compress(times, timed))
    if not bag:
        return timeless
    bag = list(map(bag.__getitem__, sorted(range(len(bag)), key=times.__getitem__)))
    times.sort()
    ends = [place for place, pause in enumerate(map(sub, times[1:], times[:-1]), 1) if pause > longest_pause]
    ids = []  # type: List[Any]
    for end in ends + [len(bag)]:
        start = tied = len(ids)
        while tied < end and times[tied] == times[start]:
            tied += 1
        ids += [(Text(md5(to_bytes(rows.pick(min, bag[start:tied]))).hexdigest()),)] * (end - start)
    return list(map(add, bag, ids)) + timeless
