"""Reading dates, time ranges and sessions. Runs on Jython and on Python 3.

Patterns and time zones are the work of joda.py on Jython, and of patterns.py on Python 3.
"""

from __future__ import absolute_import

from pigkit.type_names import Optional  # noqa: F401

DAY = 86400000


def from_wall_clock(wall, offset, skipped):
    # type: (int, int, int) -> Optional[int]
    """The instant at which a zone's clocks show `wall`, or None if they never do. All are milliseconds.

    `skipped` is how far the clocks jump, if they jump over that time, and `offset` is then the earlier one.
    Where summer time skips midnight, as in Chile and Egypt, midnight stands for the start of the day.
    """
    return wall - offset if skipped <= 0 or (wall % DAY == 0 and skipped < DAY) else None
