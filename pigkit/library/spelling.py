"""Values as bytes or text to be hashed, alike on Jython and on Python 3.

Users keep the digests, session ids and samples that come from these, so no spelling may change.
"""

from __future__ import absolute_import

from codecs import utf_8_encode

from pigkit.library.comparing import PLAIN, kinds_in, millis_of
from pigkit.type_names import Any, List  # noqa: F401
from pigkit.values import JYTHON, Long, Text


def to_bytes(value):
    # type: (Any) -> bytes
    """Text as UTF-8, bytes as they are, a datetime as milliseconds, and tabs between a tuple's fields."""
    kind = value.__class__
    if kind is Text:
        return utf_8_encode(value)[0]
    if kind is bytes:
        return value  # type: ignore[no-any-return]
    if kind is int or kind is Long:  # Jython 2.7.0's %d gives the least int two minus signs
        return str(value) if JYTHON else b"%d" % value  # type: ignore[return-value]
    if kind is tuple:
        return b"\t".join(map(to_bytes, value))
    if kind is float:  # Pig's own text for a double depends on the version of Java
        return to_bytes("%.17g" % value)
    if kind is list:
        return b"\n".join(sorted(map(to_bytes, value)))
    if kind is dict:
        return to_bytes(list(value.items()))
    if value is None:
        return b""
    return to_bytes(str(millis_of(value) if hasattr(value, "year") else value))


def literals(rows):
    # type: (List[Any]) -> List[str]
    """Each row as Python 2 prints it. Unlike `to_bytes`, that gives different rows different text.

    Python 3 cannot tell a long from an int, so only a number of more than 32 bits ends in L.
    """
    kinds = kinds_in(rows)
    if not (JYTHON and kinds <= PLAIN):
        return list(map(_literal, rows))
    if Long in kinds:
        rows = [tuple([int(each) if each.__class__ is Long else each for each in row]) for row in rows]
    return list(map(repr, rows))


def _literal(value):
    # type: (Any) -> str
    kind = value.__class__
    if kind is Text:
        return repr(value) if JYTHON else "u" + ascii(value)
    if kind in (int, Long):
        return str(value) if -2147483648 <= value <= 2147483647 else "%dL" % value
    if kind is tuple:
        return ("(%s,)" if len(value) == 1 else "(%s)") % ", ".join(map(_literal, value))
    if kind is list:
        return "[%s]" % ", ".join(map(_literal, value))
    if kind is dict:
        return "{%s}" % ", ".join(sorted(["%s: %s" % (_literal(key), _literal(value[key])) for key in value]))
    if kind is bytes:
        return repr(value).lstrip("b")
    if not JYTHON and hasattr(value, "year"):  # as Joda prints it
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")  # type: ignore[no-any-return]
    return repr(value)
