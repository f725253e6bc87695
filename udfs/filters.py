"""Conditions for FILTER. A null gives null, which FILTER drops with or without NOT."""

if __name__ == "__lib__":  # Pig is registering this file: find pigkit, and share no names with other files
    import sys

    sys.path.append(sys._getframe().f_code.co_filename.rpartition("filters.py")[0] + "..")
    import pigkit

    pigkit.own_namespace()

from pigkit import as_text, outputSchema
from pigkit.library import geography, schemas
from pigkit.library.sampling.by_key import is_sampled
from pigkit.library.text.addresses import is_address
from pigkit.library.times.parsing import parse_millis
from pigkit.library.times.ranges import in_range

MYPY = False
if MYPY:
    from typing import Any, Optional  # noqa: F401

_INFINITY = float("inf")


@outputSchema("boolean")
def is_email(text):
    # type: (Optional[str]) -> Optional[bool]
    """Whether the text is one plain address, in any script, such as `ann.lee+pig@example.com`.

    Null and empty: null gives null; empty text gives false.

    Example:
        people = LOAD 'people' AS (email:chararray);
        -- (ann@example.com)
        -- (ann at example.com)
        reachable = FILTER people BY f.is_email(email);
        -- (ann@example.com)
    """
    return None if text is None else is_address(text)


@outputSchema("boolean")
def is_number(text):
    # type: (Any) -> Optional[bool]
    """Whether the text is a finite decimal number, such as `-12`, `.5` or `6.02e23`.

    Null and empty: null gives null; empty text gives false.

    Example:
        lines = LOAD 'lines' AS (reading:chararray);
        -- (-12.5)
        -- (NaN)
        readings = FILTER lines BY f.is_number(reading);
        -- (-12.5)
    """
    if text is None:
        return None
    text = as_text(text).strip()
    try:
        return not text.strip("+-.0123456789eE") and abs(float(text)) < _INFINITY
    except ValueError:
        return False


@outputSchema("boolean")
def is_date(text, pattern=None):
    # type: (Any, Optional[str]) -> Optional[bool]
    """Whether `date_to_millis` can read the text.

    Null and empty: null gives null; empty text gives false.

    Example:
        events = LOAD 'events' AS (day:chararray);
        -- (29/02/2024)
        -- (29/02/2023)
        dated = FILTER events BY f.is_date(day, 'dd/MM/yyyy');
        -- (29/02/2024)
    """
    return None if text is None else parse_millis(text, pattern) is not None


@outputSchema("boolean", untyped="bytes", joda=True)
def sample_by_key(key, rate, seed=0):
    # type: (Any, float, Any) -> Optional[bool]
    """Keeps about `rate` of the keys, from 0 to 1, and all the rows of each. A key may be a tuple.

    The choice depends only on the seed and the key's text, so samples of two relations still join, and a
    higher rate keeps all that a lower one does. A key is kept if the MD5 of `SEED:KEY`, read as a fraction
    of 1, is below the rate. Each type has [a fixed text](library.md#the-text-that-is-hashed).

    Null and empty: a null key gives null; empty text is a key. A null rate is an error.

    Example:
        views = LOAD 'views' AS (user:chararray, page:chararray);
        -- (u4,home)
        -- (u2,home)
        -- (u4,pay)
        some = FILTER views BY f.sample_by_key(user, 0.5);
        -- (u4,home)
        -- (u4,pay)
    """
    return None if key is None else is_sampled(key, rate, seed)


@outputSchema("boolean", check=schemas.numbers)
def in_bounding_box(lat, lon, south, west, north, east):
    # type: (Any, Any, Any, Any, Any, Any) -> Optional[bool]
    """Whether a place is inside a box or on its edge. If `west` is above `east`, the box spans the date line.

    Null and empty: any null gives null. A `south` above `north` is an error.

    Example:
        ports = LOAD 'ports' AS (name:chararray, lat:double, lon:double);
        -- (Suva,-18.1,178.4)
        -- (Apia,-13.8,-171.8)
        -- (Lima,-12.0,-77.0)
        pacific = FILTER ports BY f.in_bounding_box(lat, lon, -30, 170, 0, -160);
        -- (Suva,-18.1,178.4)
        -- (Apia,-13.8,-171.8)
    """
    if (
        lat.__class__
        is lon.__class__
        is south.__class__
        is west.__class__
        is north.__class__
        is east.__class__
        is float
    ):
        return geography.in_box(lat, lon, south, west, north, east)
    if lat is None or lon is None or south is None or west is None or north is None or east is None:
        return None
    return geography.in_box(float(lat), float(lon), float(south), float(west), float(north), float(east))


@outputSchema("boolean", check=schemas.times, joda=True)
def in_time_range(time, start, end):
    # type: (Any, Any, Any) -> Optional[bool]
    """Whether `start <= time < end`.

    Each is a datetime, milliseconds since 1970 as a long, or text that `date_to_millis` reads.

    Null and empty: a null time gives null, as does an unreadable one, with a warning. A null bound leaves
    that side open; an unreadable bound is an error.

    Example:
        orders = LOAD 'orders' AS (placed:chararray);
        -- (2024-05-31T23:59:59Z)
        -- (2024-06-01T00:00:00Z)
        may = FILTER orders BY f.in_time_range(placed, '2024-05-01', '2024-06-01');
        -- (2024-05-31T23:59:59Z)
    """
    return in_range(time, start, end)
