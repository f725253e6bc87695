"""The Python types of Pig's values, named alike on Jython and on Python 3."""

from __future__ import absolute_import

import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

JYTHON = sys.platform.startswith("java")
Text = type(b"".decode("ascii"))  # type: Any
Long = type(2**64)  # type: Any


def is_decimal(value):
    # type: (Any) -> bool
    # Jython is slow to import decimal, and nobody holds a Decimal without having done so.
    return "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal)


def lenient_text(data):
    # type: (bytes) -> Any
    """UTF-8 as text, with U+FFFD for what is not UTF-8. It is slow, so try a strict decoding first."""
    if not JYTHON:
        return data.decode("utf-8", "replace")
    # Jython's own "replace" also drops the good characters that follow a bad byte.
    from java.lang import String
    from org.python.core.util import StringUtil

    return String(StringUtil.toBytes(data), "UTF-8").toString()


def as_text(value):
    # type: (Any) -> Any
    """Text, a number, a boolean or UTF-8 bytes as text. None stays None."""
    if value.__class__ is Text or value is None:  # to Jython, `type(value)` is a slow call
        return value
    if isinstance(value, Text):
        return Text(value)
    if isinstance(value, (bytes, bytearray)):
        return bytes(value).decode("utf-8")
    if isinstance(value, bool):
        return Text(value).lower()
    if isinstance(value, float):
        return Text(repr(value))  # Jython's str() keeps only 12 digits
    if isinstance(value, (int, Long)) or is_decimal(value):
        return Text(value)
    raise TypeError("expected text or a number, found a %s" % type(value).__name__)
