"""Pig's scalar types: what each can hold, and how to make one from text or from a value of another type.

Each function raises ValueError, TypeError or ArithmeticError with the cause.
"""

from __future__ import absolute_import

from pigkit.type_names import Any, Callable, Dict, Tuple  # noqa: F401
from pigkit.values import JYTHON, Long, Text, as_text, is_decimal
from pigkit.values.times import from_millis, parse_datetime

WHOLE_NUMBERS = ("int", "long", "biginteger")
NUMBERS = WHOLE_NUMBERS + ("float", "double", "bigdecimal")
MAX_DIGITS = 10000  # of a whole number in text; the time to read one grows with their square

_FLOAT_LIMIT = 2.0**128 - 2.0**103  # the least number that rounds to an infinite float
_LEAST_LONG, _MOST_LONG = -(2**63), 2**63 - 1
_INFINITY = float("inf")
_TEXTS = (Text, bytes, bytearray)

# The least and the greatest value.
RANGES = {
    "int": (-2147483648, 2147483647),
    "long": (_LEAST_LONG, _MOST_LONG),
    "float": (-3.4028234663852886e38, 3.4028234663852886e38),
}  # type: Dict[str, Tuple[Any, Any]]


class Single(float):
    """A value of Pig's 32-bit `float`, where it must be told from a `double`."""

    __slots__ = ()


class Written(float):
    """A number from JSON that keeps its digits, for the types that hold more of them than a double does."""

    __slots__ = ("digits",)

    def __init__(self, digits):
        # type: (str) -> None
        self.digits = digits

    def __repr__(self):
        # type: () -> str
        return self.digits


def _number_text(value, suffixes):
    # type: (Any, str) -> Any
    """Without the letter that Pig allows after a number, as in 7L and 1.5F."""
    text = as_text(value).strip()
    if "_" in text:  # Python takes 1_000 for a number; no data format does
        raise ValueError("it is not a number")
    return text[:-1] if text[-1:] in suffixes and text[-2:-1] in "0123456789." else text


def _whole(value):
    # type: (Any) -> Any
    if isinstance(value, _TEXTS):
        text = _number_text(value, "lL")
        if len(text) < 20 and text.isdigit():
            return Long(text)
        value = _bigdecimal(text)  # 7.0 is how pandas writes a column of whole numbers that has gaps
        if value.adjusted() >= MAX_DIGITS:
            raise ValueError("it has more than %d digits" % MAX_DIGITS)
    number = Long(value)
    if number != value:
        raise ValueError("it is not a whole number")
    return number


def _int(value):
    # type: (Any) -> Any
    number = value if value.__class__ is Long else _whole(value)
    if not -2147483648 <= number <= 2147483647:
        raise ValueError("it needs more than 32 bits")
    return int(number)


def _long(value):
    # type: (Any) -> Any
    number = value if value.__class__ is Long else _whole(value)
    if not _LEAST_LONG <= number <= _MOST_LONG:
        raise ValueError("it needs more than 64 bits")
    return number


def _double(value):
    # type: (Any) -> Any
    if value.__class__ is int or not isinstance(value, _TEXTS):
        return float(value)
    try:
        return float(_number_text(value, "fF"))
    except ValueError:
        raise ValueError("it is not a number")


def _float(value):
    # type: (Any) -> Any
    number = value if value.__class__ is float else _double(value)
    if _FLOAT_LIMIT <= abs(number) < _INFINITY:
        raise ValueError("it is too large; declare double")
    return number


def _bigdecimal(value):
    # type: (Any) -> Any
    from decimal import Decimal

    if isinstance(value, float):
        value = repr(value)
    try:
        number = value if isinstance(value, Decimal) else Decimal(_number_text(value, "fF"))
    except ArithmeticError:
        raise ValueError("it is not a number")
    if not number.is_finite():
        raise ValueError("it is not finite")
    size = abs(number.adjusted())  # Java keeps the exponent in an int
    if size > 2**30 and max(size, -int(number.as_tuple().exponent)) >= 2**31:
        raise ValueError("its exponent is too large")
    return number


def _boolean(value):
    # type: (Any) -> Any
    word = as_text(value).strip().lower() if isinstance(value, (int, Long, Text, bytes)) else None
    if word not in ("true", "false", "1", "0", "t", "f"):  # PostgreSQL writes t and f
        raise ValueError("it is neither true nor false")
    return word in ("true", "1", "t")


def _bytearray(value):
    # type: (Any) -> Any
    if value.__class__ is bytes:
        return value
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if JYTHON:
        is_java_array = getattr(value, "typecode", None) == "b"
        return value.tostring() if is_java_array else as_text(value).encode("utf-8")
    if hasattr(value, "tobytes"):  # a memoryview or an array
        return value.tobytes()
    return as_text(value).encode("utf-8", "surrogateescape")


def _datetime(value):
    # type: (Any) -> Any
    if is_joda(value):
        return value
    import datetime  # late, as Jython is slow to import it

    if isinstance(value, datetime.datetime):
        return value
    if isinstance(value, datetime.date):
        return datetime.datetime(value.year, value.month, value.day)
    if isinstance(value, _TEXTS):
        return parse_datetime(as_text(value))
    if isinstance(value, (int, Long)) and not isinstance(value, bool):
        return from_millis(value)
    raise ValueError("it is not a datetime, a date, text or whole milliseconds")


def is_joda(value):
    # type: (Any) -> bool
    return JYTHON and type(value).__name__ == "DateTime"


def type_of(value):
    # type: (Any) -> str
    """The Pig type of a value whose place has none declared."""
    if isinstance(value, Text):
        return "chararray"
    if isinstance(value, (int, Long)) and not isinstance(value, bool):
        if JYTHON and isinstance(value, int):
            return "int"
        return "long" if _LEAST_LONG <= value <= _MOST_LONG else "biginteger"
    for classes, kind in (
        (float, "double"),
        (bool, "boolean"),
        (tuple, "tuple"),
        (dict, "map"),
        ((bytes, bytearray), "bytearray"),
    ):
        if isinstance(value, classes):
            return kind
    if is_decimal(value):
        return "bigdecimal"
    if is_joda(value) or hasattr(value, "toordinal"):
        return "datetime"
    if hasattr(value, "__iter__"):
        return "bag"
    raise TypeError("Pig has no such type")


SCALARS = {
    "boolean": _boolean,
    "int": _int,
    "long": _long,
    "biginteger": _whole,
    "float": _float,
    "double": _double,
    "bigdecimal": _bigdecimal,
    "chararray": as_text,
    "bytearray": _bytearray,
    "datetime": _datetime,
}  # type: Dict[str, Callable[[Any], Any]]
