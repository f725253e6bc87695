"""Reads Pig's types from text and from JSON."""

from __future__ import annotations

import json
import re
from datetime import datetime
from functools import lru_cache
from itertools import repeat
from operator import itemgetter

from pigkit.streams.errors import shown
from pigkit.values.loaded import PYTHON, Dialect, Unfit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence
    from typing import Any

    from pigkit.schema import Field
    from pigkit.values.loaded import Convert

_BOOLEANS = {"true": True, "false": False}
_NUMBERS = {"int": int, "long": int, "biginteger": int, "float": float, "double": float}
_ISO_8601 = (
    r"(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))?"
    r" ?(?:[Zz]|UTC|([+-]\d\d):?(\d\d)?(:\d\d)?)?)?"
)


class _Written(float):
    """A JSON number that keeps its digits, for the types that hold more of them than a double does."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


class _Rounded(Exception):
    """A number was read as a plain float, which is quicker, and then its digits were needed."""


_read_quickly = json.JSONDecoder().decode
_read_exactly = json.JSONDecoder(parse_float=_Written, parse_constant=_Written).decode


def _digits(number: Any) -> str:
    if type(number) is float:
        raise _Rounded
    return str(number)


def _datetime(text: str) -> datetime:
    if len(text) in (20, 24) and text[10] == "T" and text[-1] == "Z":  # the usual form
        return datetime.fromisoformat(text[:-1] + "+00:00")
    # Before Python 3.11, fromisoformat() reads only what isoformat() writes.
    match = re.fullmatch(_ISO_8601, text.strip())
    if not match:
        raise ValueError
    day, time, fraction, hours, minutes, seconds = match.groups()
    fraction = "." + fraction[:6].ljust(6, "0") if fraction else ""
    offset = f"{hours or '+00'}:{minutes or '00'}{seconds or ''}"
    return datetime.fromisoformat(f"{day}T{time or '00:00'}{fraction}{offset}")


def _decimal(text: str) -> Any:
    from decimal import Decimal

    if "_" in text:  # Python takes 1_000 for a number; no data format does
        raise ValueError
    return Decimal(text)


def _whole(text: str) -> int:
    """Also reads `7.0`, which is how pandas writes a column of whole numbers that has gaps."""
    number = _decimal(text)
    if number.adjusted() > 4000 or number != number.to_integral_value():
        raise ValueError
    return int(number)


def _double(text: str) -> float:
    if "_" in text:
        raise ValueError
    return float(text)


def _boolean(text: str) -> bool:
    if text.strip().lower() not in _BOOLEANS:
        raise ValueError
    return _BOOLEANS[text.strip().lower()]


def _from_json(kind: str, from_text: Convert) -> Convert:
    check = PYTHON.scalars[kind]

    def convert(value: Any) -> Any:
        if isinstance(value, str):
            return check(from_text(value))
        # A number says nothing of whether it counts seconds or milliseconds.
        if kind == "datetime" or isinstance(value, bool) != (kind == "boolean"):
            raise TypeError
        needs_digits = isinstance(value, float) and _NUMBERS.get(kind) is not float
        return check(from_text(_digits(value)) if needs_digits else value)

    return convert


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return _digits(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """Makes `First Name` and `first_name` alike, since a name in Pig holds no space or dash."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _by_name(given: dict[str, Any], names: Collection[str | None]) -> list[Any]:
    return [given[name] if name in given else _under_other_spelling(given, name, names) for name in names]


def _under_other_spelling(
    given: dict[str, Any], name: str | None, names: Collection[str | None], default: Any = None
) -> Any:
    keys = [key for key in given if name and folded(key) == folded(name) and key not in names]
    if len(keys) > 1:
        raise Unfit(f"{name} could be any of the keys {shown(keys)}")
    return given[keys[0]] if keys else default


_FROM_TEXT: dict[str, Convert] = {
    "boolean": _boolean,
    "int": _whole,
    "long": _whole,
    "biginteger": _whole,
    "float": _double,
    "double": _double,
    "bigdecimal": _decimal,
    "datetime": _datetime,
}

# From the values that `json.loads` gives to those that Python code sees.
JSON = Dialect(
    {
        **{kind: _from_json(kind, from_text) for kind, from_text in _FROM_TEXT.items()},
        "chararray": _text,
        "bytearray": lambda value: PYTHON.scalars["bytearray"](_text(value)),
        "open": PYTHON.scalars["open"],
    },
    {"boolean": [bool], "int": [int], "long": [int], "double": [float], "chararray": [str]},
    _by_name,
)


def _json_column_converter(field: Field) -> Callable[[list[Any]], list[Any]]:
    """Leaves ranges alone, as every column is checked on its way out."""
    convert, ready = JSON.converter(field), JSON.ready.get(field.type, frozenset())
    return lambda values: values if ready.issuperset(map(type, values)) else list(map(convert, values))


def json_lines_parser(
    fields: Sequence[Field], wanted: Collection[str], defaults: Mapping[str, str | None]
) -> Callable[[list[bytes]], dict[str, Any]]:
    """Reads lines, each of them an object, into a column for each wanted field."""
    read, names = _read_quickly, {field.name for field in fields}
    converters = {str(field.name): _json_column_converter(field) for field in fields if field.name in wanted}

    def column(objects: list[dict[str, Any]], name: str) -> list[Any]:
        try:
            return list(map(itemgetter(name), objects))
        except KeyError:
            default = defaults.get(name)
            if not any(folded(key) == folded(name) for key in set().union(*objects) - names):
                return list(map(dict.get, objects, repeat(name), repeat(default)))
            return [
                it[name] if name in it else _under_other_spelling(it, name, names, default) for it in objects
            ]

    def parse(lines: list[bytes]) -> dict[str, Any]:
        nonlocal read
        try:
            return columns(lines)
        except _Rounded:
            read = _read_exactly
            return columns(lines)

    def columns(lines: list[bytes]) -> dict[str, Any]:
        try:
            if len(lines) == 1:
                objects = [read(lines[0].decode("utf-8-sig"))]
            else:  # one call for the whole block is several times as fast as one for each line
                objects = read((b"[%b]" % b",\n".join(lines)).decode())
        except json.JSONDecodeError as error:
            raise ValueError(f"not JSON at character {error.pos + 1}: {error.msg}") from None
        if len(objects) != len(lines) or set(map(type, objects)) != {dict}:
            raise ValueError("not a JSON object")
        return {name: convert(column(objects, name)) for name, convert in converters.items()} or {"": objects}

    return parse


def text_parser(field: Field) -> Convert:
    """Reads one cell, where None is null and a nested value is JSON. Raises ValueError."""
    convert = JSON.converter(field)
    if field.type in ("chararray", "bytearray"):
        return convert

    def parse(text: str | None) -> Any:
        if not text or text.isspace():
            return None
        try:
            return convert(text if field.type in _FROM_TEXT else _read_exactly(text))
        except json.JSONDecodeError:
            raise Unfit(f"{field.name}:{field.type} needs JSON, not {shown(text)}") from None

    return parse


def text_column_parser(field: Field) -> Callable[[Sequence[str]], list[Any]]:
    """Reads a column of cells, where the empty cell is null."""
    parse, number = text_parser(field), _NUMBERS.get(field.type)

    def parse_column(cells: Sequence[str]) -> list[Any]:
        if field.type == "chararray":
            return list(cells) if all(cells) else [cell or None for cell in cells]
        if number and "_" not in "".join(cells):
            try:
                if all(cells):
                    return list(map(number, cells))
                return [number(cell) if cell else None for cell in cells]
            except ValueError:
                pass
        return [parse(cell or None) for cell in cells]

    return parse_column
