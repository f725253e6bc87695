"""Reads schemas from Pig's logical plan."""

from org.apache.pig.data import DataType

MYPY = False
if MYPY:
    from typing import Any, List, Optional  # noqa: F401


def describe_schema(schema):
    # type: (Any) -> Optional[List[Any]]
    """A LogicalSchema as nested [name, type, fields] lists."""
    if schema is None:
        return None
    return [_describe_field(field) for field in schema.getFields()]


def _describe_field(field):
    # type: (Any) -> List[Any]
    inside = field.schema
    if field.type == DataType.BAG and inside is not None and inside.size():
        inside = inside.getField(0).schema
    is_untyped = field.type in (DataType.NULL, DataType.UNKNOWN)
    kind = "bytearray" if is_untyped else DataType.findTypeName(field.type)
    return [field.alias, kind, describe_schema(inside) or []]
