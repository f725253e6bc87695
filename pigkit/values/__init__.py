"""Pig's types in Python: converting values to them, and reading and writing them as text and JSON.

`coercion`, `policies`, `records`, `scalars` and `times` run on Jython and on Python 3, as this module does.
The rest need Python 3.
"""

from __future__ import absolute_import

import sys

from pigkit.type_names import Any, Dict  # noqa: F401

JYTHON = sys.platform.startswith("java")
Text = type(b"".decode("ascii"))  # type: Any
Long = type(2**64)  # type: Any

_INFINITY = float("inf")
_optional = {}  # type: Dict[str, Any]


class Misfit(ValueError):
    """A value that its type cannot hold. Where a column was converted, `row` is the value's index."""

    row = None  # type: Any


def shown(value):
    # type: (object) -> str
    """A value as an error message quotes it."""
    try:
        text = repr(value)
    except ValueError:  # Python limits the digits of an int's text
        return "a number with thousands of digits"
    return text if len(text) <= 80 else text[:77] + "..."


def if_installed(package):
    # type: (str) -> Any
    """A package that only makes things faster, such as numpy. None on Jython, and on a node that lacks it."""
    if package not in _optional:
        try:
            _optional[package] = __import__(package)
        except ImportError:
            _optional[package] = None
    return _optional[package]


def is_decimal(value):
    # type: (Any) -> bool
    # Jython is slow to import decimal, and nobody holds a Decimal without having done so.
    return "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal)


if JYTHON:
    # Jython's own "replace" also drops the good characters that follow a bad byte. Pig carries this class.
    from org.apache.commons.codec.binary import StringUtils

    lenient_text = StringUtils.newStringUtf8
else:

    def lenient_text(data):
        # type: (bytes) -> Any
        """UTF-8 as text, with U+FFFD for what is not UTF-8."""
        return data.decode("utf-8", "replace")


def as_text(value):
    # type: (Any) -> Any
    """Text, a number, a boolean or UTF-8 bytes as text, spelled as Pig does. None stays None."""
    if value.__class__ is Text or value is None:  # to Jython, `type(value)` is a slow call
        return value
    if isinstance(value, Text):
        return Text(value) if JYTHON else str.__str__(value)  # str() of an Enum would give its name
    if isinstance(value, (bytes, bytearray)):
        return bytes(value).decode("utf-8")
    if isinstance(value, bool):
        return Text(value).lower()
    if isinstance(value, float):
        return Text(_double_text(float(value)))
    if isinstance(value, (int, Long)) or is_decimal(value):
        try:
            return Text(value)
        except ValueError:  # Python limits the digits of an int's text, but not of a Decimal's
            from decimal import Decimal

            return Text(Decimal(value))
    raise TypeError("expected text or a number, found a %s" % type(value).__name__)


def _double_text(number):
    # type: (float) -> str
    """As Java's Double.toString: 0.001 and 9999999.0, but 1.0E-4 and 1.0E7."""
    size = abs(number)
    if 1e-3 <= size < 1e7 or not size:
        return repr(number)  # Jython's str() keeps only 12 digits
    sign = "-" if number < 0 else ""
    if not size < _INFINITY:
        return sign + "Infinity" if size == _INFINITY else "NaN"
    mantissa, _, power = repr(size).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    exponent = int(power or 0) + len(digits) - len(fraction) - 1
    return "%s%s.%sE%d" % (sign, digits[0], digits[1:].rstrip("0") or "0", exponent)
