"""The rows of a table in Python: any iterable, an array, or a table of pandas, Arrow, polars and the like."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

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
_AS_TEXT = ("time", "UUID", "Interval", "Period")
_PLAIN = {str, int, float, bool, bytes, type(None)}


def rows_of(table: Any, as_loaded: bool = False) -> tuple[list[Any], dict[str, Field]]:
    """The rows, as dicts where the table names its columns, and those columns' types. Raises Misfit.

    With `as_loaded`, a table's names and times change as a loader would change a file's.
    """
    if not (found := _columns(table, as_loaded)):
        return _plain_rows(table), {}
    labels, columns = found
    values, fields = list(map(listed, columns)), list(map(_field, columns))
    for column, field in zip(values, fields):
        if as_loaded and not _PLAIN.issuperset(map(type, column)):
            column[:] = [_as_loaded(value, field) for value in column]
    rows = list(zip(*values))
    if all(isinstance(each, int) for each in labels):
        return rows, {f"${at}": field for at, field in enumerate(fields) if as_loaded}
    labels = _pig_names(labels) if as_loaded else labels
    if len(set(labels)) < len(labels):
        raise Misfit("the table has two columns of one name")
    types = {label: field for label, field in zip(labels, fields) if isinstance(label, str)}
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


def _columns(table: Any, as_loaded: bool) -> tuple[list[Any], list[Any]] | None:
    kind = type(table)  # a column may have any name
    if hasattr(kind, "iloc" if as_loaded else "itertuples") and any(table.index.names):
        return columns_of(table.reset_index(allow_duplicates=True))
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


def _as_loaded(value: Any, field: Field = UNTYPED) -> Any:
    """As from Parquet: times and durations in whole milliseconds, and text for what else Pig lacks.

    `field` is the value's type in Arrow, which gives a dict for a struct.
    """
    if field.type == "bag" and value is not None:
        if field.names == ("item",):
            return [_as_loaded(each, field.fields[0]) for each in value]
        rows = value.items() if isinstance(value, dict) else value  # a map whose keys are not text
        row = Field(None, "tuple", field.fields)
        return [_as_loaded(each or (None,) * len(row.fields), row) for each in rows]
    if field.type == "tuple" and value is not None:
        parts = map(_as_loaded, value.values() if isinstance(value, dict) else value, field.fields)
        return dict(zip(field.names, parts)) if isinstance(value, dict) else tuple(parts)
    if type(value) in (list, tuple):
        return type(value)(map(_as_loaded, value))
    if isinstance(value, dict):
        return {key: _as_loaded(each, field.value_field(key)) for key, each in value.items()}
    found = plain(value, UNTYPED)
    if isinstance(found, datetime):
        return found.replace(microsecond=found.microsecond // 1000 * 1000)
    if isinstance(found, timedelta):
        return found // timedelta(milliseconds=1)
    return str(found) if type(found).__name__ in _AS_TEXT else found
