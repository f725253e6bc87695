"""Arrays and tables as Python's own values. They are duck-typed, so no package is imported before its use.

numpy's and pandas' objects are read directly. Every other library's are read through Arrow's C interface.
"""

from __future__ import annotations

from pigkit.schema import Field
from pigkit.type_names import Any
from pigkit.values import Misfit, if_installed
from pigkit.values.records import positions

_MISSING = ("NAType", "NaTType", "MaskedConstant")
_LAZY = "sink_parquet"  # a method of polars' LazyFrame
_EXACT_BELOW = 2.0**53  # from here up, several whole numbers share each float
_forms: dict[type, str] = {}  # `plain` is called for single values, so it must be quick


def plain(value: Any, field: Field) -> Any:
    """A scalar as Python's own, a missing value as None, and an array or a table as a list."""
    form = _form_of(value)
    if not form:
        return _from_array(value, field) if hasattr(value, "ndim") else value
    if table := columns_of(value):
        labels, columns = table
        return list(zip(*[listed(columns[at]) for at in positions(tuple(labels), field.names)]))
    if form == "other table":  # iterating over it may give columns, not rows
        package, name = type(value).__module__.partition(".")[0], type(value).__name__
        raise ValueError(f"pigkit cannot read a {package} {name}; give its rows, or an Arrow table")
    if form == "Arrow column":
        return listed(value)
    if form == "Arrow scalar":
        return value.as_py(maps_as_pydicts="strict")
    if form == "enum":
        return plain(value.value, field)
    return value.to_pydatetime(warn=False) if form == "Timestamp" else None


def _form_of(value: Any) -> str:
    """It goes by the class, since a table may have an attribute for each column."""
    kind = type(value)
    if kind not in _forms:
        if len(_forms) > 1000:  # a function may make a class at each call
            _forms.clear()
        names = set(dir(kind))
        is_exported = names & {"__arrow_c_stream__", "__arrow_c_array__"} and "iloc" not in names
        forms = {
            "missing": kind.__name__ in _MISSING,
            "DataFrame": "itertuples" in names,
            "enum": "_member_map_" in vars(kind),
            "Arrow table": (is_exported and names & {"columns", "read_all"}) or _LAZY in names,
            "Arrow column": is_exported,
            "Arrow scalar": "as_py" in names,
            "other table": "columns" in names and names & {"shape", "collect"},
            "Timestamp": "to_pydatetime" in names and "ndim" not in names,
        }
        _forms[kind] = next((form for form, fits in forms.items() if fits), "")
    return _forms[kind]


def is_arrow(value: Any) -> bool:
    """Whether it is a table or a column to be read through Arrow."""
    return _form_of(value) in ("Arrow table", "Arrow column")


def as_arrow(value: Any) -> Any:
    """A ChunkedArray, which for a table holds a struct for each row."""
    package = type(value).__module__.partition(".")[0]
    if not (pyarrow := if_installed("pyarrow")):
        raise Misfit(f"reading what {package} made needs pyarrow. Install it with: pip install pyarrow")
    value = value.collect() if hasattr(type(value), _LAZY) else value
    if package == "polars" and "Object" in map(str, getattr(value, "dtypes", [getattr(value, "dtype", "")])):
        raise Misfit("polars hands over only the addresses of an Object column's values; give it a type")
    is_stream = hasattr(type(value), "__arrow_c_stream__")
    try:
        return pyarrow.chunked_array(value if is_stream else [pyarrow.array(value)])
    except pyarrow.ArrowInvalid as error:
        raise Misfit(f"pyarrow cannot read what {package} made: {error}") from None


def columns_of(table: Any) -> tuple[list[Any], list[Any]] | None:
    """A table's labels, and its columns for `listed`. None for what is not a table."""
    if _form_of(table) == "DataFrame":
        return list(table.columns), [table.iloc[:, at] for at in range(table.shape[1])]
    if _form_of(table) == "Arrow table":
        rows = as_arrow(table)
        return [field.name for field in rows.type], rows.flatten()
    return None


def _from_array(value: Any, field: Field) -> Any:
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

    NaN is how numpy and pandas spell a null among floats. Arrow has both, and gives a dict for a struct.
    """
    if is_arrow(values):
        return _from_arrow(as_arrow(values))
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if kind == "f" and hasattr(values, "iloc"):
        values = values.to_numpy("float64", na_value=float("nan"))
    # For times, tolist() would give numbers of nanoseconds.
    items: list[Any] = values.tolist() if kind and kind in "biufOUS" and values.ndim else list(values)
    if kind != "f" and not (kind == "O" and hasattr(values, "iloc")):
        return items
    return _with_nulls(items, values, kind == "f")


def _from_arrow(column: Any) -> list[Any]:
    if str(column.type).startswith("timestamp[ns"):  # without pandas, pyarrow refuses to drop nanoseconds
        column = column.cast(if_installed("pyarrow").timestamp("us", column.type.tz), safe=False)
    try:
        return column.to_pylist(maps_as_pydicts="strict")  # type: ignore[no-any-return]
    except (KeyError, OverflowError, ValueError) as error:  # a repeated key, or a year past 9999
        raise Misfit(f"a value of Arrow's {column.type} cannot be read: {error}") from None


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
