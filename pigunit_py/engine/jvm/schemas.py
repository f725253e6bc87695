"""Sends Pig's schemas as JSON. Schema text would not do: a loader may give a column any name."""

from pigkit.jython.objects import fields_of

MYPY = False
if MYPY:
    from typing import Any, List, Optional  # noqa: F401


def as_lists(schema):
    # type: (Any) -> Optional[List[Any]]
    """One of Pig's Schema objects as nested [name, type, fields] lists."""
    return None if schema is None else _lists(fields_of(schema))


def _lists(fields):
    # type: (Any) -> List[Any]
    return [[field.name, field.type, _lists(field.fields)] for field in fields]
