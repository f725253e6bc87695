"""Cuts a user's events into sessions."""

from __future__ import absolute_import

from hashlib import md5
from itertools import compress
from operator import add, is_, is_not, sub

from pigkit.library import remember, schemas
from pigkit.library.comparing import column, pick
from pigkit.library.spelling import to_bytes
from pigkit.library.times.ranges import millis
from pigkit.values import Long, Text, as_text

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Sequence, Set, Tuple  # noqa: F401

    from pigkit.library.comparing import Bag  # noqa: F401
    from pigkit.schema import Field  # noqa: F401

_UNIT_MILLIS = {"s": 1000, "m": 60000, "h": 3600000, "d": 86400000}
_gaps = {}  # type: Dict[Any, Any]
# The width of a bag and the position of each of its int columns. Python 3 cannot tell an int from a long by
# its value, and the plan does not show a position that is given in the call.
_int_columns = set()  # type: Set[Tuple[int, int]]


def schema(inputs, options):
    # type: (Sequence[Field], Dict[str, Any]) -> Field
    columns = schemas.columns(inputs[0])
    if len(inputs) < 3:
        schemas.times(columns[options["position"] :][:1])
    else:
        _int_columns.update([(len(columns), at) for at, field in enumerate(columns) if field.type == "int"])
    return schemas.with_column(inputs, "session_id", "chararray")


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
    times = column(bag, position)
    if (len(bag[0]), position) in _int_columns:
        for time in times:
            if type(time) is int and -2147483648 <= time <= 2147483647:
                raise ValueError(
                    "a time is a datetime, text or milliseconds as a long, not the int %s" % time
                )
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
        ids += [(Text(md5(to_bytes(pick(min, bag[start:tied]))).hexdigest()),)] * (end - start)
    return list(map(add, bag, ids)) + timeless
