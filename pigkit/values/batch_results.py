"""Finds each row's result in what a function with batch=True returned."""

from __future__ import annotations

from pigkit.failures import PlainError
from pigkit.schema import Field
from pigkit.type_names import Any
from pigkit.values import shown
from pigkit.values.arrays import columns_of, listed, plain
from pigkit.values.records import in_order, is_record

_NOT_COLUMNS = (str, bytes, dict, set, frozenset)
_NESTED = ("tuple", "bag", "map", "bytearray", "any")


def results_of(returned: Any, field: Field, count: int | None = None) -> list[Any]:
    """`count` is the number of rows that Pig passed. It is None for a call from Python."""
    try:
        column = _column_of(returned, field, count)
    except ValueError as error:
        raise PlainError(f"its result does not fit {field}: {error}") from None
    return _checked(returned, column, count)


def _column_of(returned: Any, field: Field, count: int | None) -> Any:
    if field.type == "tuple" and (isinstance(returned, tuple) or is_record(returned)):
        columns = in_order(returned, field.names)
        if columns and all(map(_is_column, columns)):
            return list(zip(*[_checked(column, column, count) for column in columns]))
    table = columns_of(returned) if field.type not in _NESTED else None
    if table and len(table[1]) == 1:  # as many models predict
        return table[1][0]
    if not hasattr(returned, "ndim") or hasattr(returned, "itertuples"):
        return plain(returned, field)
    return returned[:, 0] if returned.shape[1:] == (1,) and field.type not in _NESTED else returned


def _is_column(value: Any) -> bool:
    """Whether an item of a tuple is a column, rather than one row's result."""
    return _is_many(value) and not isinstance(value, tuple) and not is_record(value)


def _is_many(value: Any) -> bool:
    return (
        hasattr(value, "__iter__") and getattr(value, "ndim", 1) > 0 and not isinstance(value, _NOT_COLUMNS)
    )


def _checked(returned: Any, column: Any, count: int | None) -> list[Any]:
    is_many = _is_many(column)
    results = listed(column) if is_many else []
    if not is_many or count not in (None, len(results)):
        rows = "row" if count is None else f"of {count} rows"
        found = f"{len(results)} results" if is_many else shown(returned)
        raise PlainError(f"with batch=True it must return a result for each {rows}, not {found}")
    # With any other index the rows are ambiguous: after a sort, the index says which row a result belongs to,
    # but after a look-up, the position does.
    if count and hasattr(returned, "iloc") and list(returned.index) != list(range(count)):
        raise PlainError(
            "with batch=True its result must have the index of its arguments, or results could go to the"
            " wrong rows. If the rows were reordered, add .sort_index(); if not, add .reset_index(drop=True)"
        )
    return results
