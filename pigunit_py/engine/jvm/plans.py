"""Reads schemas and sort order from Pig's logical plan."""

from org.apache.pig.data import DataType
from org.apache.pig.newplan.logical.expression import ProjectExpression
from org.apache.pig.newplan.logical.relational import (
    LOFilter,
    LOForEach,
    LOLimit,
    LOSort,
    LOSplit,
    LOSplitOutput,
)

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional  # noqa: F401

_KEEP_ORDER = (LOFilter, LOForEach, LOLimit, LOSplit, LOSplitOutput)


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


def describe_order(plan, store):
    # type: (Any, Any) -> Optional[Dict[str, Any]]
    """None unless the stored rows come from ORDER; else the columns that hold the whole sort key, if any."""
    steps = [plan.getPredecessors(store)[0]]
    while isinstance(steps[0], _KEEP_ORDER):
        steps.insert(0, plan.getPredecessors(steps[0])[0])
    sort = steps[0]
    if not isinstance(sort, LOSort):
        return None
    key = [_sorted_column(expression) for expression in sort.getSortColPlans()]
    for before, step in zip(steps, steps[1:]):  # noqa: RUF007
        if isinstance(step, LOForEach):
            key = [_carried_column(column, before.getSchema(), step.getSchema()) for column in key]
    return {"key": None if None in key else key}


def _sorted_column(expression):
    # type: (Any) -> Optional[int]
    project = expression.getSources()[0]
    is_one_column = isinstance(project, ProjectExpression) and not project.isRangeOrStarProject()
    return project.getColNum() if is_one_column else None


def _carried_column(column, before, after):
    # type: (Optional[int], Any, Any) -> Optional[int]
    if column is None or before is None or after is None:
        return None
    wanted = before.getField(column)
    for index, field in enumerate(after.getFields()):
        # A cast keeps the uid, but may make unequal keys equal.
        if field.uid == wanted.uid and field.type == wanted.type:
            return index
    return None
