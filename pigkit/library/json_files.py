"""Loads a file of JSON objects: one a line, or all in one array."""

from __future__ import annotations

from pigkit.library.json_columns import JsonColumns
from pigkit.streams import Source, StreamError, WrongFormat
from pigkit.streams.choices import check_order
from pigkit.streams.inputs import SPLIT_BY_STREAMING
from pigkit.type_names import Any, Iterator
from pigkit.values.json_reading import array_items

_BLOCK = 256 << 10


def read_objects(source: Source, date_order: str, keys: str) -> Iterator[Any]:
    order = check_order(date_order)
    columns = JsonColumns(source.fields, source.wanted, source.defaults, _keys(source, keys), order)
    opening = b"".join(source.sample_line.split())
    if opening == b"{":
        raise WrongFormat("this is one JSON object, not an object a line or an array; `jq -c` can convert it")
    if opening == b"[" or opening.startswith((b"[{", b"[]")):
        return _array(source, columns)
    return source.parse_blocks(columns.of_lines, shortcut=columns.of_block)


def _keys(source: Source, option: str) -> dict[str, str]:
    pairs = [pair.partition(":") for pair in option.split(",") if pair.strip()]
    known = [field.name for field in source.fields]
    for name, colon, _ in pairs:
        if not colon or name.strip() not in known:
            raise StreamError(f"keys takes COLUMN:KEY for declared columns, as in price:price%; not '{name}'")
    return {name.strip(): key for name, _, key in pairs}


def _array(source: Source, columns: JsonColumns) -> Iterator[Any]:
    if source.start:  # Pig splits no such file
        raise WrongFormat(f"a JSON array must be read whole, but {SPLIT_BY_STREAMING}")
    lines: list[int] = []
    objects: list[Any] = []
    held = 0
    try:
        for line, size, item in array_items(iter(lambda: source.stream.read(_BLOCK), b"")):
            lines.append(line)
            objects.append(item)
            held += size
            if held > _BLOCK:
                yield from source.parse_records(objects, columns.of_objects, lines.__getitem__)
                lines, objects, held = [], [], 0
    except ValueError as error:  # no later item can be found, so `bad_records=skip` cannot help
        raise WrongFormat(str(error)) from None
    yield from source.parse_records(objects, columns.of_objects, lines.__getitem__)
