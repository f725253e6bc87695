"""Pig's scalar types: the values that each can hold, and how text spells them."""

import contextlib
import math
import re
import struct
from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any

INTEGER_BITS = {"int": 32, "long": 64, "biginteger": None}

# Python's own parsers also take underscores and the digits of other scripts.
_INTEGER = re.compile(r"\s*([-+]?[0-9]+)[lL]?\s*")
_DECIMAL = re.compile(r"\s*([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[fF]?\s*")
_NOT_FINITE = re.compile(r"\s*[-+]?(?:nan|inf|infinity)\s*", re.IGNORECASE)
_FLOAT32 = struct.Struct("f")


class Misfit(ValueError):
    """A value that its type cannot hold."""

    @classmethod
    def of(cls, value: object, type_name: object, hint: str = "") -> "Misfit":
        try:
            shown = repr(value)
        except ValueError:  # Python limits the digits of an int's text
            shown = "a number with thousands of digits"
        shown = shown if len(shown) <= 80 else shown[:77] + "..."
        return cls(f"{type_name} cannot hold {shown}{hint and f' ({hint})'}")


class Single(float):
    """A value of Pig's 32-bit `float`, which has a wider tolerance than `double`."""

    __slots__ = ()


def single(number: float) -> Single:
    """The shortest decimal that names the 32-bit float nearest to `number`."""
    if not math.isfinite(number):
        return Single(number)
    (nearest,) = _FLOAT32.unpack(_FLOAT32.pack(number))
    if math.isinf(nearest):
        raise Misfit.of(number, "float")
    for digits in (6, 7, 8):
        short = Single(f"{nearest:.{digits}g}")
        if _FLOAT32.unpack(_FLOAT32.pack(short))[0] == nearest:
            return short
    return Single(f"{nearest:.9g}")


def holds_integer(type_name: str, number: int) -> bool:
    bits = INTEGER_BITS[type_name]
    return bits is None or (~number if number < 0 else number).bit_length() < bits


def instant(moment: datetime) -> datetime:
    if moment.microsecond % 1000:
        raise Misfit.of(moment.isoformat(), "datetime", "Pig keeps whole milliseconds")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _integer_reader(type_name: str) -> Callable[[str], int]:
    def read(text: str) -> int:
        if len(text) < 10 and text.isdigit() and text.isascii():
            return int(text)
        match = _INTEGER.fullmatch(text)
        if match and holds_integer(type_name, number := int(Decimal(match[1]))):  # int() limits digits
            return number
        raise Misfit.of(text, type_name)

    return read


def _read_double(text: str, type_name: str = "double") -> float:
    match = _DECIMAL.fullmatch(text)
    if match and math.isfinite(number := float(match[1])):
        return number
    if _NOT_FINITE.fullmatch(text):
        return float(text)
    raise Misfit.of(text, type_name)


def _read_bigdecimal(text: str) -> Decimal:
    if not (match := _DECIMAL.fullmatch(text)):
        raise Misfit.of(text, "bigdecimal")
    with contextlib.suppress(InvalidOperation):
        number = Decimal(match[1])
        # Java keeps the exponent in an int.
        if len(text) < 10 or max(number.adjusted(), -int(number.as_tuple().exponent)) < 2**31:
            return number
    raise Misfit.of(text, "bigdecimal", "the exponent is too large")


def _read_boolean(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "false"):
        raise Misfit.of(text, "boolean", "write true or false")
    return word == "true"


def _read_datetime(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise Misfit.of(text, "datetime", "write it as 2013-01-31 or 2013-01-31T22:42:00Z") from None
    return instant(moment)


def _read_chararray(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Misfit.of(to_bytes(text), "chararray", "save the file as UTF-8") from None
    return text


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    """Bytes that are not UTF-8 survive, since a bytearray may hold any."""
    return data.decode("utf-8", "surrogateescape")


READERS: dict[str, Callable[[str], Any]] = {
    **{name: _integer_reader(name) for name in INTEGER_BITS},
    "boolean": _read_boolean,
    "float": lambda text: single(_read_double(text, "float")),
    "double": _read_double,
    "bigdecimal": _read_bigdecimal,
    "datetime": _read_datetime,
    "chararray": _read_chararray,
    "bytearray": to_bytes,
}


def scalar_text(value: object) -> str:
    """As PigStorage writes it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case int() if value.bit_length() > 64:
            return str(Decimal(value))  # str() limits digits
        case float():
            return _java_double(value)
        case bytes():
            return from_bytes(value)
        case datetime():
            return instant(value).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return str(value)


def _java_double(number: float) -> str:
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    text = float.__repr__(number)
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return text
    digits, exponent = f"{Decimal(text).normalize():E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
