"""The rows of a table in Python: any iterable, an array, or a table of pandas, Polars or Arrow."""

from collections.abc import Iterable, Mapping, Sequence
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


def named_rows(table: Any) -> tuple[Sequence[str | None], list[Sequence[Any]]]:
    """The columns' names, and rows of that length. Also takes a table of Spark or DuckDB. Raises Misfit."""
    # Not by `hasattr` on the table, since a column may have any name.
    if to_arrow := getattr(type(table), "toArrow", None) or getattr(type(table), "to_arrow_table", None):
        table = to_arrow(table)
    if hasattr(type(table), "column_names"):
        columns = (column.to_pylist(maps_as_pydicts="strict") for column in table.columns)
        return table.column_names, list(zip(*columns))
    rows = rows_of(table)
    if all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows or [getattr(table, "columns", ())] for name in row))
        return names, [list(map(row.get, names)) for row in rows]
    rows = [row if isinstance(row, tuple | list) else [row] for row in rows]
    if len(set(map(len, rows))) > 1:
        raise Misfit("the rows differ in length")
    return [None] * len(rows[0]), rows


def _frame_rows(frame: Any) -> list[Any]:
    labels = list(frame.columns)
    if len(set(labels)) < len(labels):
        raise Misfit("the DataFrame has two columns of one name")
    rows = list(zip(*(listed(frame[label]) for label in labels)))
    return [dict(zip(labels, row)) for row in rows] if any(isinstance(each, str) for each in labels) else rows
