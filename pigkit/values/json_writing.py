"""Writes Pig's values as JSON, for storers and for the files of a test."""

from __future__ import annotations

import re
from json.encoder import encode_basestring
from math import isfinite

from pigkit.schema import UNTYPED, Field
from pigkit.type_names import Any, Callable, Sequence
from pigkit.values.names import column_names
from pigkit.values.pig_text import Columns, number_texts, scalar_text

KeysOf = Callable[[Any], list[str]]


def json_writer(field: Field = UNTYPED, space: str = "") -> Callable[[Any], str]:
    """Writes one value of the field. `space` follows each comma and colon."""
    write = _writer(field, space, column_names)
    return lambda value: _encodable(write(value))


def json_lines(
    fields: Sequence[Field], space: str = "", keys_of: KeysOf = column_names
) -> Callable[[Columns], str]:
    """Writes columns as an object a row. `keys_of` names the fields of a row or tuple."""
    template = _object_template(keys_of(fields), space) + "\n"

    def texts(values: Sequence[Any], field: Field) -> list[str]:
        if is_text(values):
            return ["null" if value is None else encode_basestring(value) for value in values]
        numbers = field.type != "biginteger" and number_texts(values, "null", as_python=True)
        return numbers or list(map(_writer(field, space, keys_of), values))

    return lambda columns: _encodable("".join(map(template.__mod__, zip(*map(texts, columns, fields)))))


def is_text(values: Sequence[Any]) -> bool:
    return {str, type(None)}.issuperset(map(type, values))


def _encodable(text: str) -> str:
    """Bytes that are not UTF-8 stand in text as lone surrogates, which JSON can hold only as escapes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):x}", text)
    return text


def _object_template(names: Sequence[str], space: str) -> str:
    keys = [encode_basestring(name).replace("%", "%%") for name in names]
    return "{" + f",{space}".join(f"{key}:{space}%s" for key in keys) + "}"


def _row_template(fields: Sequence[Field], space: str, keys_of: KeysOf) -> str:
    # TOTUPLE(start.x, end.x) names both fields x, and an object would keep only one.
    if fields and len({field.name for field in fields if field.name}) == len(fields):
        return _object_template(keys_of(fields), space)
    return "[" + f",{space}".join(["%s"] * len(fields)) + "]"


def _writer(field: Field, space: str, keys_of: KeysOf) -> Callable[[Any], str]:
    """A value may not be of its declared type, since Pig trusts functions. Its own type then decides."""
    inside, join = [_writer(inner, space, keys_of) for inner in field.fields], f",{space}".join
    row = _row_template(field.fields, space, keys_of)
    by_key = {key: _writer(inner, space, keys_of) for key, inner in getattr(field, "by_key", {}).items()}
    unquoted = () if field.type == "biginteger" else int

    def write(value: Any) -> str:
        if isinstance(value, str):
            return encode_basestring(value)
        if value is None:
            return "null"
        if isinstance(value, tuple):
            if len(value) == len(inside):
                return row % tuple([each(item) for each, item in zip(inside, value)])
            return f"[{join(map(untyped, value))}]"
        if isinstance(value, list):
            return f"[{join(map(write, value))}]"
        if isinstance(value, dict):
            pairs = [f"{encode_basestring(k)}:{space}{by_key.get(k, usual)(v)}" for k, v in value.items()]
            return f"{{{join(pairs)}}}"
        if isinstance(value, float) and (isfinite(value) or hasattr(value, "digits")):
            return repr(value)
        # Numbers that JSON lacks, or that its readers would round, become strings.
        return scalar_text(value) if isinstance(value, unquoted) else encode_basestring(scalar_text(value))

    untyped = _writer(UNTYPED, space, keys_of) if inside else write
    usual = inside[0] if inside else untyped  # for a map's values
    return write
