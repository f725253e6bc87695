"""numpy's and pandas' objects as Python's own. They are duck-typed, so neither package is imported."""

from __future__ import annotations

from pigkit.schema import Field
from pigkit.type_names import Any
from pigkit.values.records import positions

_MISSING = ("NAType", "NaTType", "MaskedConstant")
_EXACT_BELOW = 2.0**53  # from here up, several whole numbers share each float


def plain(value: Any, field: Field) -> Any:
    """A scalar as Python's own, a missing value as None, and an array as a list. Others pass unchanged."""
    kind = type(value)
    if kind.__name__ in _MISSING:
        return None
    if hasattr(value, "ndim"):
        return _from_array(value, field)
    if hasattr(kind, "columns") and hasattr(kind, "shape"):  # iterating over these gives columns, not rows
        package = kind.__module__.partition(".")[0]
        raise ValueError(f"pigkit cannot read a {package} {kind.__name__}; give its rows, or use pandas")
    return value.to_pydatetime(warn=False) if hasattr(value, "to_pydatetime") else value


def _from_array(value: Any, field: Field) -> Any:
    if hasattr(value, "itertuples"):
        return list(zip(*[listed(value.iloc[:, at]) for at in positions(tuple(value.columns), field.names)]))
    if not hasattr(value, "dtype"):  # a memoryview
        return value
    if not value.ndim:
        return _scalar(value, field)
    items = listed(value)
    if field.type == "map" and hasattr(value, "iloc"):
        if not value.index.is_unique:
            raise ValueError("its keys must be distinct")
        return dict(zip(value.index, items))
    if field.type == "tuple" and hasattr(value, "iloc"):
        return [items[at] for at in positions(tuple(value.index), field.names)]
    return items


def listed(values: Any) -> list[Any]:
    """The items of any iterable. Those of an array may still need `plain`, but its NaNs are None.

    NaN is how numpy and pandas spell a null among floats.
    """
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if kind == "f" and hasattr(values, "iloc"):
        values = values.to_numpy("float64", na_value=float("nan"))
    # For times, tolist() would give numbers of nanoseconds.
    items: list[Any] = values.tolist() if kind and kind in "biufOUS" and values.ndim else list(values)
    if kind != "f" and not (kind == "O" and hasattr(values, "iloc")):
        return items
    return _with_nulls(items, values, kind == "f")


def _with_nulls(items: list[Any], values: Any, is_float: bool) -> list[Any]:
    missing = values.isna() if hasattr(values, "isna") else values != values
    has_large = is_float and (abs(values) >= _EXACT_BELOW).any()
    if not (has_large or missing.any()):
        return items
    if values.ndim > 1:
        return list(map(listed, values))
    if has_large:  # these stay numpy's own floats, which `plain` refuses for a long
        items = [item and own for item, own in zip(items, values)]
    return [None if is_missing else item for item, is_missing in zip(items, missing.tolist())]


def _scalar(value: Any, field: Field) -> Any:
    if field.type in ("long", "biginteger") and value.dtype.kind == "f" and abs(value) >= _EXACT_BELOW:
        raise ValueError(
            "as a float it may have been rounded. numpy and pandas make floats of whole numbers that lie"
            " beside a null or a float; keep them as Int64"
        )
    if value.dtype.names:  # a record of a structured array
        return tuple([value[at] for at in positions(value.dtype.names, field.names)])
    if value.dtype.kind in "Mm":
        unit = "datetime64[ms]" if value.dtype.kind == "M" else "timedelta64[ms]"
        return value.astype(unit).item()
    return value.item()
