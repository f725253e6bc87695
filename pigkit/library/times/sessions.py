"""Cuts a user's events into sessions."""

from __future__ import absolute_import

from hashlib import md5
from operator import add, sub

from pigkit.library import Cached, schemas
from pigkit.library.comparing import Bag, column, pick  # noqa: F401
from pigkit.library.spelling import to_bytes
from pigkit.library.times.ranges import millis
from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Dict, List, Sequence, Set, Tuple  # noqa: F401
from pigkit.values import Long, Text, as_text

_UNIT_MILLIS = {"s": 1000, "m": 60000, "h": 3600000, "d": 86400000}
# An int is refused as a time, but Python 3 cannot tell it from a long, and the plan hides a position that is
# given in the call. So `schema` notes each int column here, as (the bag's width, the position).
_int_columns = set()  # type: Set[Tuple[int, int]]


def schema(inputs, options):
    # type: (Sequence[Field], Dict[str, Any]) -> Field
    columns = schemas.columns(inputs[0])
    if len(inputs) < 3:
        schemas.times(columns[options["position"] :][:1])
    else:
        _int_columns.update([(len(columns), at) for at, field in enumerate(columns) if field.type == "int"])
    return schemas.adding("session_id", "chararray")(inputs)


@Cached
def _gap_millis(gap):
    # type: (Any) -> Any
    spaced = (as_text(gap) or "").lower()
    for unit in _UNIT_MILLIS:
        spaced = spaced.replace(unit, " %s " % unit)
    amounts, units = spaced.split()[::2], spaced.split()[1::2]
    if len(amounts) != len(units) or not "".join(amounts).isdigit() or not set(units) <= set(_UNIT_MILLIS):
        raise ValueError("expected a gap such as '90s', '1h30m' or '2d', found '%s'" % gap)
    return sum([int(n) * _UNIT_MILLIS[unit] for n, unit in zip(amounts, units)])


def sessionize(bag, gap, position):
    # type: (Bag, Any, int) -> Bag
    longest_pause, times = _gap_millis[gap], column(bag, position)
    if (len(bag[0]), position) in _int_columns:
        _refuse_ints(times)
    timeless = []  # type: Bag
    if type(times[0]) is not Long or None in times:
        times = list(map(millis, times))
        if None in times:
            timeless = [row + (None,) for row, time in zip(bag, times) if time is None]
            bag = [row for row, time in zip(bag, times) if time is not None]
            times = [time for time in times if time is not None]
    if not bag:
        return timeless
    bag = list(map(bag.__getitem__, sorted(range(len(bag)), key=times.__getitem__)))
    times.sort()
    return list(map(add, bag, _session_ids(bag, times, longest_pause))) + timeless


def _refuse_ints(times):
    # type: (List[Any]) -> None
    for time in times:
        if type(time) is int and -2147483648 <= time <= 2147483647:
            raise ValueError("a time is a datetime, text or milliseconds as a long, not the int %s" % time)


def _session_ids(rows, times, longest_pause):
    # type: (Bag, List[int], int) -> Bag
    """For each of the sorted rows, the hash of its session's first row. Of tied rows, that is the least."""
    ends = [place for place, pause in enumerate(map(sub, times[1:], times[:-1]), 1) if pause > longest_pause]
    ids = []  # type: Bag
    for end in ends + [len(rows)]:
        start = tied = len(ids)
        while tied < end and times[tied] == times[start]:
            tied += 1
        ids += [(Text(md5(to_bytes(pick(min, rows[start:tied]))).hexdigest()),)] * (end - start)
    return ids
