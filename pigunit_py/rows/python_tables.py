"""The rows of a table in Python: any iterable, an array, or a table of pandas, Arrow, polars and the like."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any
from uuid import UUID

from pigkit.schema import UNTYPED, Field
from pigkit.values import Misfit
from pigkit.values.arrays import columns_of, is_arrow, listed, plain
from pigkit.values.names import pig_names

# By the name of pandas' dtype, in lower case. Other columns are typed by their values.
_TYPES = {
    **dict.fromkeys(("int8", "int16", "int32", "uint8", "uint16"), "int"),
    **dict.fromkeys(("int64", "uint32"), "long"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
    **dict.fromkeys(("str", "string"), "chararray"),
    "float32": "float",
    "float64": "double",
    "datetime64": "datetime",
}
_PLAIN = {str, int, float, bool, bytes, type(None)}


def rows_of(table: Any, as_loaded: bool = False) -> tuple[list[Any], dict[str, Field]]:
    """The rows, as dicts where the table names its columns, and those columns' types. Raises Misfit.

    With `as_loaded`, a table's names and times change as a loader would change a file's.
    """
    if not (found := _columns(table)):
        return _plain_rows(table), {}
    labels, columns = found
    values = list(map(listed, columns))
    if as_loaded:
        values = [each if _PLAIN.issuperset(map(type, each)) else _as_loaded(each) for each in values]
    rows = list(zip(*values))
    if all(isinstance(each, int) for each in labels):
        return rows, {}
    labels = _pig_names(labels) if as_loaded else labels
    if len(set(labels)) < len(labels):
        raise Misfit("the table has two columns of one name")
    types = {label: _field(column) for label, column in zip(labels, columns) if isinstance(label, str)}
    return [dict(zip(labels, row)) for row in rows], types


def named_rows(table: Any) -> tuple[Sequence[str | None], list[Sequence[Any]]]:
    """The columns' names, and rows of that length. Raises Misfit."""
    rows, types = rows_of(table)
    if all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows or [types] for name in row))
        return names, [list(map(row.get, names)) for row in rows]
    rows = [row if isinstance(row, tuple | list) else [row] for row in rows]
    if len(set(map(len, rows))) > 1:
        raise Misfit("the rows differ in length")
    return [None] * len(rows[0]), rows


def _columns(table: Any) -> tuple[list[Any], list[Any]] | None:
    kind = type(table)  # a column may have any name
    if hasattr(kind, "itertuples") and any(table.index.names):
        return columns_of(table.reset_index())
    to_arrow = getattr(kind, "toArrow", None) or getattr(kind, "to_arrow_table", None)  # Spark, DuckDB
    return columns_of(to_arrow(table) if to_arrow else table)


def _plain_rows(table: Any) -> list[Any]:
    if isinstance(table, str | bytes | Mapping) or not isinstance(table, Iterable):
        raise Misfit(f"expected a list of rows, found {type(table).__name__}")
    names = getattr(getattr(table, "dtype", None), "names", None)
    if names and names[0] != "f0":  # numpy's own name for a field that was given none
        return [dict(zip(names, plain(row, UNTYPED))) for row in table]
    return listed(table)


def _field(column: Any) -> Field:
    """What a column's own type says, even if it holds no value."""
    if not is_arrow(column):
        return Field(None, _TYPES.get(str(column.dtype).lower().partition("[")[0], "bytearray"))
    import pyarrow

    from pigkit.values.arrow_types import pig_fields

    return pig_fields([pyarrow.field("column", column.type)])[0]


def _pig_names(labels: Sequence[Any]) -> list[str]:
    """`$2` stays, as the name of the column in that place."""
    texts = list(map(str, labels))
    spelled = pig_names(texts, keeps_case=True)
    return [text if re.fullmatch(r"\$\d+", text) else name for text, name in zip(texts, spelled)]


def _as_loaded(value: Any) -> Any:
    """As from Parquet: times and durations in whole milliseconds, and text for what else Pig lacks."""
    if type(value) in (list, tuple):
        return type(value)(map(_as_loaded, value))
    if isinstance(value, dict):
        return dict(zip(value, map(_as_loaded, value.values())))
    found = plain(value, UNTYPED)
    if isinstance(found, datetime):
        return found.replace(microsecond=found.microsecond // 1000 * 1000)
    if isinstance(found, timedelta):
        return found // timedelta(milliseconds=1)
    return str(found) if isinstance(found, time | UUID) else found
