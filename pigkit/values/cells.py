"""Gives Pig's types to what a file holds: cells of text, and values from JSON."""

from __future__ import annotations

import re
from functools import lru_cache

from pigkit.schema import Field
from pigkit.type_names import Any, Callable, Collection, Iterable, Sequence
from pigkit.values import shown
from pigkit.values.coercion import Converter
from pigkit.values.json_reading import read_json
from pigkit.values.json_writing import json_writer
from pigkit.values.names import folded
from pigkit.values.pig_text import OPENERS, read_nested, to_bytes
from pigkit.values.policies import Loaded
from pigkit.values.scalars import NUMBERS, SCALARS, Written
from pigkit.values.times import parse_datetime

_QUICK_READERS = {"int": int, "long": int, "biginteger": int, "float": float, "double": float}
_write_json = json_writer(space=" ")


class FileData(Loaded):
    """The policy for a file's values. Text is read as its type, and a text column keeps JSON as written."""

    copies = False
    lists_are_rows = True

    def __init__(self, date_order: str | None = None) -> None:
        def time(value: Any) -> Any:
            if not isinstance(value, str):
                raise TypeError("a time must be text, as a number may count seconds or milliseconds")
            return parse_datetime(value, date_order)

        self.scalars = {
            **{kind: _number(kind) for kind in NUMBERS},
            "boolean": SCALARS["boolean"],
            "chararray": _as_written,
            "bytearray": lambda value: to_bytes(_as_written(value)),
            "datetime": time,
        }

    def keys_for(self, fields: Sequence[Field], keys: Sequence[Any]) -> list[Any]:
        names = [field.name for field in fields]
        others, present = other_spellings(names, keys), set(keys)
        return [name if name in present else only_key(name, others.get(name, ())) for name in names]

    def nested_from_text(self, text: str, field: Field) -> Any:
        if is_pig_text(text, field):
            return read_nested(text, field, lambda _, scalar: scalar)
        return read_json(text) if text.strip() else None


def is_pig_text(text: str, field: Field) -> bool:
    """Tells Pig's text from JSON, which opens no tuple with (, no bag with { and no map with [."""
    return text.lstrip().startswith(OPENERS[field.type])


def _number(kind: str) -> Callable[[Any], Any]:
    convert, needs_digits = SCALARS[kind], _QUICK_READERS.get(kind) is not float

    def number(value: Any) -> Any:
        if isinstance(value, (bool, list, dict)):
            raise TypeError("it is not a number")
        return convert(_as_written(value) if needs_digits and isinstance(value, float) else value)

    return number


def _as_written(value: Any) -> str:
    if isinstance(value, str):
        return value
    _check_digits(value)
    return _write_json(value)


def _check_digits(value: Any) -> None:
    """Raises ValueError for a float whose written digits were not kept.

    JSON Lines are first read with plain floats, which is quicker. After this error they are read again.
    """
    if isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            _check_digits(item)
    elif isinstance(value, float) and not isinstance(value, Written) and value == value:
        raise ValueError("its digits were rounded")


@lru_cache(maxsize=4096)
def _spelling(key: str) -> str | None:
    """`userId`, `user-id` and `@user_id` are one name, but a symbol, as in `price%`, makes another."""
    return None if re.search(r"""[^\w\s.,:;/'"()\[\]?!-]""", key.lstrip("@$")) else folded(key)


def other_spellings(names: Collection[Any], keys: Iterable[str]) -> dict[Any, list[str]]:
    """For each name, those of the keys that may stand in for it."""
    taken = set(names)
    by_spelling: dict[str | None, list[str]] = {}
    for key in keys:
        if key not in taken:
            by_spelling.setdefault(_spelling(key), []).append(key)
    return {name: by_spelling[folded(name)] for name in names if name and folded(name) in by_spelling}


def only_key(name: str | None, keys: Sequence[str]) -> str | None:
    if len(keys) > 1:
        raise ValueError(f"{name} could be any of the keys {shown(sorted(keys))}")
    return keys[0] if keys else None


def cell_parser(field: Field, date_order: str | None = None) -> Callable[[str | None], Any]:
    """Reads one cell, where None is null, and so is blank text for any type but text. Raises Misfit."""
    convert = Converter(field, FileData(date_order)).convert
    if field.type in ("chararray", "bytearray"):
        return convert
    return lambda text: convert(text) if text and not text.isspace() else None


def column_parser(field: Field, date_order: str | None = None) -> Callable[[Sequence[str]], list[Any]]:
    """Reads a column of cells, where the empty cell is null. Raises Misfit.

    To save a pass, it may leave a number's range unchecked: every loader's columns are checked later.
    """
    parse, number = cell_parser(field, date_order), _QUICK_READERS.get(field.type)
    if field.type == "chararray":
        return lambda cells: list(cells) if all(cells) else [cell or None for cell in cells]
    if field.type == "bytearray":
        return lambda cells: [cell.encode("utf-8", "surrogateescape") if cell else None for cell in cells]

    def parse_column(cells: Sequence[str]) -> list[Any]:
        if number and "_" not in "".join(cells):
            try:
                if all(cells):
                    return list(map(number, cells))
                return [number(cell) if cell else None for cell in cells]
            except ValueError:
                pass
        if field.type in OPENERS:
            return list(map(parse, cells))
        distinct = {cell: parse(cell) for cell in dict.fromkeys(cells)}  # dates and booleans repeat
        return list(map(distinct.__getitem__, cells))

    return parse_column
