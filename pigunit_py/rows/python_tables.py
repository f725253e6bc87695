"""The rows of a table in Python: any iterable, an array, or a table of pandas, Polars or Arrow."""

from collections.abc import Iterable, Mapping
from typing import Any

from pigkit.schema import UNTYPED
from pigkit.values import Misfit
from pigkit.values.arrays import listed, plain


def rows_of(table: Any) -> list[Any]:
    """Each row is a dict where the table names its columns. Raises Misfit."""
    if hasattr(table, "itertuples"):
        return _frame_rows(table.reset_index() if any(table.index.names) else table)
    if by_name := getattr(table, "to_dicts", None) or getattr(table, "to_pylist", None):
        return listed(by_name())
    if isinstance(table, str | bytes | Mapping) or not isinstance(table, Iterable):
        raise Misfit(f"expected a list of rows, found {type(table).__name__}")
    names = getattr(getattr(table, "dtype", None), "names", None)
    if names and names[0] != "f0":  # numpy's own name for a field that was given none
        return [dict(zip(names, plain(row, UNTYPED))) for row in table]
    return listed(table)


def _frame_rows(frame: Any) -> list[Any]:
    labels = list(frame.columns)
    if len(set(labels)) < len(labels):
        raise Misfit("the DataFrame has two columns of one name")
    rows = list(zip(*(listed(frame[label]) for label in labels)))
    return [dict(zip(labels, row)) for row in rows] if any(isinstance(each, str) for each in labels) else rows
