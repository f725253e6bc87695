"""Which of Pig's types stands for which of Arrow's, in both directions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import types

from pigkit.schema import Field, parse_schema
from pigkit.values.names import column_names, pig_names

# A column that is stored as text, for want of a Parquet type, names its Pig type in its metadata.
PIG_TYPE = b"pigkit.type"

TIMESTAMP = pa.timestamp("ms", "UTC")
_ARROW_TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "chararray": pa.string(),
    "bytearray": pa.binary(),
}
# By the name of Arrow's type, up to any bracket. What is not here is bytes.
_PIG_TYPES = {
    name: pig_type
    for pig_type, names in {
        "boolean": "bool",
        "int": "int8 int16 int32 uint8 uint16",
        "long": "int64 uint32 duration",
        "biginteger": "uint64",
        "float": "halffloat float",
        "double": "double",
        "bigdecimal": "decimal32 decimal64 decimal128 decimal256",
        "datetime": "timestamp date32 date64",
        "chararray": "string large_string string_view time32 time64",
    }.items()
    for name in names.split()
}


class Unknown(Field):
    """A column or field that holds only nulls, so that its file records no type for it."""


def kind_of(arrow_type: Any) -> str:
    """The Pig type of a value in this place."""
    if types.is_dictionary(arrow_type) or types.is_run_end_encoded(arrow_type):
        return kind_of(arrow_type.value_type)
    if isinstance(arrow_type, pa.BaseExtensionType):
        return "chararray" if is_uuid(arrow_type) else kind_of(arrow_type.storage_type)
    if types.is_struct(arrow_type):
        return "tuple"
    if types.is_map(arrow_type) and kind_of(arrow_type.key_type) == "chararray":
        return "map"
    if types.is_nested(arrow_type):
        return "bag"
    return _PIG_TYPES.get(str(arrow_type).replace("(", "[").partition("[")[0], "bytearray")


def is_uuid(arrow_type: Any) -> bool:
    return getattr(arrow_type, "extension_name", "") == "arrow.uuid"


def pig_fields(arrow_fields: Iterable[Any]) -> list[Field]:
    fields = list(arrow_fields)
    return list(map(_pig_field, pig_names([field.name for field in fields], keeps_case=True), fields))


def spellings(arrow_fields: Iterable[Any], above: str = "") -> Iterator[tuple[str, str]]:
    """Pig's name and the file's own, for each field at any depth."""
    fields = list(arrow_fields)
    for name, field in zip(pig_names([field.name for field in fields], keeps_case=True), fields):
        yield above + name, field.name
        if count := field.type.num_fields:
            yield from spellings(map(field.type.field, range(count)), f"{above}{name}.")


def _pig_field(name: str | None, field: Any) -> Field:
    kind, inside = kind_of(field.type), getattr(field.type, "storage_type", field.type)
    if types.is_null(field.type):
        return Unknown(name, kind)
    if kind == "chararray" and PIG_TYPE in (field.metadata or ()):
        (stored,) = parse_schema(field.metadata[PIG_TYPE].decode())
        return Field(name, stored.type, stored.fields)
    if kind == "tuple":
        return Field(name, kind, pig_fields(inside))
    if kind == "map":
        return Field(name, kind, [_pig_field(None, inside.item_field)])
    if kind == "bag":
        item = inside.field(0)
        return Field(
            name, kind, pig_fields(item.type) if types.is_struct(item.type) else [_pig_field("item", item)]
        )
    return Field(name, kind)


def arrow_fields(fields: Sequence[Field], scale: int | None, time: Any = TIMESTAMP) -> list[Any]:
    """With a `scale`, big numbers become Parquet's decimals. With none they are text, with every digit."""
    names = column_names(fields)
    # TOTUPLE(start.x, end.x) names both fields x.
    names = names if len(set(names)) == len(names) else pig_names(names, keeps_case=True)
    return [_arrow_field(name, field, scale, time) for name, field in zip(names, fields)]


def _arrow_field(name: str, field: Field, scale: int | None, time: Any) -> Any:
    if field.type == "datetime":
        return pa.field(name, time)
    if field.type in _ARROW_TYPES:
        return pa.field(name, _ARROW_TYPES[field.type])
    if field.type in ("bigdecimal", "biginteger") and scale is not None:
        return pa.field(name, pa.decimal128(38, scale if field.type == "bigdecimal" else 0))
    if not field.fields:
        return pa.field(name, pa.string(), metadata={PIG_TYPE: str(Field("x", field.type))})
    if field.type == "map":
        return pa.field(name, pa.map_(pa.string(), _arrow_field("value", field.fields[0], scale, time)))
    row = pa.struct(arrow_fields(field.fields, scale, time))
    return pa.field(name, pa.list_(row) if field.type == "bag" else row)
