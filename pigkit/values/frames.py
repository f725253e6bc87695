"""Pig's values as arrays and tables: numpy's, pandas', Arrow's, and by way of Arrow polars'.

Each package is imported only when used. No null becomes a number, and no long is rounded.
"""

from __future__ import annotations

from importlib import import_module

from pigkit.schema import UNTYPED, Field
from pigkit.type_names import Any, Sequence
from pigkit.values.names import column_names

# A container is named by its class.
ARRAY, SERIES, FRAME = "numpy.ndarray", "pandas.Series", "pandas.DataFrame"
TABLES = (FRAME, "polars.DataFrame", "polars.LazyFrame", "pyarrow.Table", "pyarrow.RecordBatch")
CONTAINERS = (ARRAY, *TABLES, SERIES, "polars.Series", "pyarrow.Array", "pyarrow.ChunkedArray")

_REAL, _WHOLE = ("float", "double"), ("int", "long")
_ARRAY_TYPES = {"int": "int64", "long": "int64", "boolean": "bool"}
_SERIES_TYPES = {"int": "Int64", "long": "Int64", "boolean": "boolean", "chararray": "string"}
_SERIES_TYPES.update(dict.fromkeys(_REAL, "float64"))
_TYPE_BY_CLASS = {"float": "double", "int": "long", "bool": "boolean", "list": "bag"}
_TYPE_BY_CLASS.update(datetime="datetime", tuple="tuple")


def value_as(container: str, value: Any, field: Field | None) -> Any:
    """A bag or a tuple in one of the CONTAINERS. Any other value stays as it is."""
    fields = field.fields if field else ()
    if isinstance(value, list):
        return rows_as(container, value, fields)
    if not isinstance(value, tuple):
        return value
    if container in TABLES:
        return rows_as(container, [value], fields)
    if container not in (ARRAY, SERIES):
        return column_as(container, value, Field(None, _common_type({each.type for each in fields})))
    array = rows_as(ARRAY, [value], fields).reshape(-1)
    if container == ARRAY:
        return array
    import pandas

    return pandas.Series(array, labels(fields) if fields else None, dtype=array.dtype)


def column_as(container: str, values: Sequence[Any], field: Field | None) -> Any:
    """A column in such a container. Tuples are spread over the second dimension, and bags give a list."""
    field = field or UNTYPED
    kind = type_of(values, field)
    if kind == "bag":
        return [value_as(container, bag, field) for bag in values]
    if kind == "tuple" and container in (ARRAY, *TABLES):
        return _tuples_as(container, values, field.fields)
    if container == ARRAY:
        return _array(values, kind)
    if container == SERIES:
        return series(values, kind).rename(field.name)
    return table_as(container, [values], [field], len(values))


def _tuples_as(container: str, values: Sequence[Any], fields: Sequence[Field]) -> Any:
    width = len(fields) or max(map(len, filter(None, values)), default=0)
    table = rows_as(container, [row or (None,) * width for row in values], fields)
    return table.reshape(-1, 1) if container == ARRAY and width == 1 and table.ndim == 1 else table


def rows_as(container: str, rows: Sequence[tuple[Any, ...]], fields: Sequence[Field]) -> Any:
    """A bag in such a container. An array has one dimension if the rows have one field, and otherwise two."""
    if len(set(map(len, rows)) | ({len(fields)} if fields else set())) > 1:
        raise ValueError(f"rows that differ in their number of fields make no {container}")
    columns: list[Sequence[Any]] = list(zip(*rows)) if rows else [()] * len(fields)
    fields = fields or [UNTYPED] * len(columns)
    if container in TABLES:
        return table_as(container, columns, fields, len(rows))
    if len(columns) < 2:
        return column_as(container, columns[0] if columns else (), fields[0] if fields else None)
    if container != ARRAY:
        raise ValueError(f"a bag of {len(columns)} columns makes no {container}; ask for a table")
    import numpy

    kind = _common_type(set(map(type_of, columns, fields)))
    return numpy.column_stack([_array(column, kind) for column in columns])


def table_as(container: str, columns: Sequence[Any], fields: Sequence[Field], count: int) -> Any:
    """One of the TABLES, or Arrow's or polars' container for one column. pandas takes finished Series too."""
    package, _, name = container.partition(".")
    library = import_module(package)
    if container == FRAME:
        made = [
            column if isinstance(column, library.Series) else series(column, type_of(column, field))
            for column, field in zip(columns, fields)
        ]
        frame = library.DataFrame(dict(enumerate(made)), index=range(count), copy=False)
        frame.columns = labels(fields)
        return frame
    from pigkit.values.arrow_arrays import arrow_batch

    batch = arrow_batch(list(map(_for_arrow, columns, fields)), columns)
    if package == "polars":
        return library.DataFrame(batch).to_series() if name == "Series" else getattr(library, name)(batch)
    if container in TABLES:
        return library.table(batch) if name == "Table" else batch
    return batch[0] if name == "Array" else library.chunked_array([batch[0]])


def _for_arrow(values: Sequence[Any], field: Field) -> Field:
    """Arrow has no column of objects, so an untyped column needs a type: that of its values, or else text."""
    kind = type_of(values, field)
    if kind == "any":
        kind = "chararray" if {str, type(None)}.issuperset(map(type, values)) else "bytearray"
    return Field(field.name, kind, field.fields)


def _common_type(kinds: set[str]) -> str:
    """One type that holds all of these exactly. A double holds any int, but would round a long."""
    if len(kinds) < 2:
        return next(iter(kinds), "any")
    return "long" if kinds <= set(_WHOLE) else "double" if kinds <= {"int", *_REAL} else "any"


def labels(fields: Sequence[Field]) -> list[Any]:
    """Each column's name, without the `alias::` of a JOIN where no other column needs it, or its position."""
    return [name if field.name else at for at, (field, name) in enumerate(zip(fields, column_names(fields)))]


def type_of(values: Sequence[Any], field: Field) -> str:
    """The column's Pig type: the declared one, or else that of its values if all have one class."""
    if field.type not in ("bytearray", "any"):
        return field.type
    classes = {kind.__name__ for kind in set(map(type, values))} - {"NoneType"}
    kind = _TYPE_BY_CLASS.get(classes.pop(), "any") if len(classes) == 1 else "any"
    return "any" if kind == "long" and any(value and abs(value) >= 2**63 for value in values) else kind


def _array(values: Sequence[Any], kind: str) -> Any:
    import numpy

    if kind in _REAL:
        return numpy.array(values, "float64")
    if kind == "datetime":
        from pigkit.values.times import millis_of

        return numpy.array([value and millis_of(value) for value in values], "datetime64[ms]")
    if kind in _ARRAY_TYPES and None not in values:
        return numpy.array(values, _ARRAY_TYPES[kind])
    objects = numpy.empty(len(values), object)
    for at, value in enumerate(values):  # assigned at once, tuples and bags would be spread out
        objects[at] = value
    return objects


def series(values: Sequence[Any], kind: str) -> Any:
    import pandas

    if kind != "datetime":
        is_known = kind in _SERIES_TYPES
        return pandas.Series(
            values if is_known else _array(values, kind), dtype=_SERIES_TYPES.get(kind, object)
        )
    # A Series has one zone, so use UTC. A zone taken from the values would vary from batch to batch.
    return pandas.Series(_array(values, kind)).dt.tz_localize("UTC")
