"""Finds each row's result in what a function with batch=True returned."""

from __future__ import annotations

from pigkit.failures import PlainError
from pigkit.values import shown
from pigkit.values.arrays import listed, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pigkit.schema import Field

_NOT_COLUMNS = (str, bytes, dict, set, frozenset)
_NESTED = ("tuple", "bag", "map", "bytearray", "any")


def results_of(returned: Any, field: Field, count: int | None = None) -> list[Any]:
    """`count` is the number of rows that Pig passed. It is None for a call from Python."""
    if field.type == "tuple" and type(returned) is tuple and returned and all(map(_is_column, returned)):
        return list(zip(*[_checked(column, column, count) for column in returned]))
    column = returned
    if getattr(returned, "shape", ())[1:] == (1,) and field.type not in _NESTED:  # as many models predict
        column = returned.iloc[:, 0] if hasattr(returned, "iloc") else returned[:, 0]
    elif hasattr(returned, "itertuples"):
        column = plain(returned, field)
    return _checked(returned, column, count)


def _is_column(value: Any) -> bool:
    return isinstance(value, list) or getattr(value, "ndim", 0) > 0


def _checked(returned: Any, column: Any, count: int | None) -> list[Any]:
    dimensions = getattr(column, "ndim", 1)
    is_many = hasattr(column, "__iter__") and dimensions > 0 and not isinstance(column, _NOT_COLUMNS)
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
