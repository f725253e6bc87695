"""Writes Pig's types as text and as JSON, a column at a time."""

from __future__ import annotations

import json
import re
from datetime import datetime
from json.encoder import encode_basestring
from math import isfinite

from pigkit.streams.errors import StreamError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from pigkit.schema import Field

    Columns = Sequence[Sequence[Any]]

NUMBERS = ("int", "long", "float", "double")
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def column_names(fields: Sequence[Field]) -> list[str]:
    """A name for each column: `a::x` is `x` where that clashes with no other, and `$2` has none."""
    if not fields:
        raise StreamError("the relation has no schema; name its columns with AS (name:type, ...)")
    full = [field.name or f"${position}" for position, field in enumerate(fields)]
    short = [name.rpartition("::")[2] for name in full]
    return [name if short.count(name) == 1 else long for name, long in zip(short, full)]


def separator_of(option: str) -> str:
    separator = "\t" if option.lower() in ("tab", "\\t") else option
    if len(separator) != 1 or separator.isalnum() or separator in '"\r\n.+-':
        raise StreamError(f"the separator is one character, such as , or ; or the word tab; not '{option}'")
    return separator


def columns_of(rows: Sequence[Sequence[Any]], width: int) -> Columns:
    """The rows' columns. Pig lets a row be shorter than its schema, with the rest null."""
    lengths = set(map(len, rows))
    if max(lengths) > width:
        raise StreamError(f"a row has {max(lengths)} fields, but its schema has {width}")
    if lengths != {width}:
        rows = [(*row, *[None] * (width - len(row))) for row in rows]
    return list(zip(*rows))


def scalar_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    text = str(value)
    return _NOT_FINITE.get(text, text)


def json_text(value: Any, field: Field | None) -> str:
    return _dumps(_for_json(value, field))


def _for_json(value: Any, field: Field | None) -> Any:
    """Numbers that JSON lacks, or that its readers would round, become strings."""
    inside = field.fields if field else ()
    if isinstance(value, dict):
        return {key: _for_json(item, inside[0] if inside else None) for key, item in value.items()}
    if isinstance(value, list):
        return [_for_json(item, field) for item in value]
    if isinstance(value, tuple):
        if len(inside) != len(value):
            return [_for_json(item, None) for item in value]
        items = list(map(_for_json, value, inside))
        # TOTUPLE(start.x, end.x) names both fields x, and an object would keep only one.
        is_named = inside and len({inner.name for inner in inside if inner.name}) == len(inside)
        return dict(zip(column_names(inside), items)) if is_named else items
    if isinstance(value, float) and isfinite(value):
        return value
    if value is None or (isinstance(value, int) and not (field and field.type == "biginteger")):
        return value
    return scalar_text(value)


def number_texts(values: Sequence[Any], null: str) -> list[str] | None:
    """The column as text, unless it holds anything but finite numbers and nulls."""
    if not {int, float, type(None)}.issuperset(map(type, values)):
        return None
    text = repr(list(values))[1:-1].replace("None", "\0")
    return None if "n" in text else text.replace("\0", null).split(", ")


def is_text(values: Sequence[Any]) -> bool:
    return {str, type(None)}.issuperset(map(type, values))


def json_lines(fields: Sequence[Field]) -> Callable[[Columns], str]:
    """Writes columns as an object a row."""
    keys = [encode_basestring(name).replace("%", "%%") for name in column_names(fields)]
    template = "{" + ",".join(f"{key}:%s" for key in keys) + "}\n"

    def texts(values: Sequence[Any], field: Field) -> list[str]:
        if is_text(values):
            return ["null" if value is None else encode_basestring(value) for value in values]
        numbers = number_texts(values, "null") if field.type in NUMBERS else None
        return numbers or [json_text(value, field) for value in values]

    def write(columns: Columns) -> str:
        text = "".join(map(template.__mod__, zip(*map(texts, columns, fields))))
        try:
            text.encode()
        except UnicodeEncodeError:  # bytes that are not UTF-8 stand as lone surrogates
            return re.sub("[\ud800-\udfff]", lambda found: json.dumps(found[0])[1:-1], text)
        return text

    return write


def pig_lines(fields: Sequence[Field]) -> Callable[[Columns], str]:
    """Writes columns as PigStorage would, but with tabs, line breaks and backslashes escaped."""

    def texts(values: Sequence[Any], field: Field) -> list[str]:
        cells = number_texts(values, "") if field.type in NUMBERS else None
        cells = cells or list(map(_pig_text, values))
        needs_escapes = re.search(r"[\\\t\n\r]", "".join(cells))
        return [cell.translate(_ESCAPES) for cell in cells] if needs_escapes else cells

    return lambda columns: "\n".join(map("\t".join, zip(*map(texts, columns, fields)))) + "\n"


def _pig_text(value: Any) -> str:
    if isinstance(value, dict):
        return "[" + ",".join(f"{key}#{_pig_text(item)}" for key, item in value.items()) + "]"
    if isinstance(value, (list, tuple)):
        return ",".join(map(_pig_text, value)).join("{}" if isinstance(value, list) else "()")
    return "" if value is None else scalar_text(value)
