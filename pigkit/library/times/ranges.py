"""Times in any of Pig's forms as milliseconds, and ranges of them."""

from __future__ import absolute_import

from pigkit import warn
from pigkit.library import Cached
from pigkit.library.comparing import millis_of
from pigkit.library.times.parsing import parse_millis
from pigkit.type_names import Any, Optional  # noqa: F401
from pigkit.values import Long, Text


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
        return millis_of(time)
    except AttributeError:
        raise ValueError("a time is a datetime, text or milliseconds as a long, not %r" % (time,))


def in_range(time, start, end):
    # type: (Any, Any, Any) -> Optional[bool]
    start, end = _bound[start], _bound[end]
    time = millis(time)
    if time is None:
        return None
    return (start is None or start <= time) and (end is None or time < end)


@Cached
def _bound(time):
    # type: (Any) -> Any
    found = millis(time)
    if found is None and time is not None:
        raise ValueError("cannot read the bound %.100r as a time" % time)
    return found
