"""A relation as a pandas DataFrame, and the schema that a DataFrame's types imply. pandas is optional."""

import itertools
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigkit.values import frames
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema

# By the name of the dtype, in lower case. Other columns are typed by their values.
_TYPES = {
    **dict.fromkeys(("int8", "int16", "int32", "uint8", "uint16"), "int"),
    **dict.fromkeys(("int64", "uint32"), "long"),
    **dict.fromkeys(("bool", "boolean"), "boolean"),
    **dict.fromkeys(("str", "string"), "chararray"),
    "float32": "float",
    "float64": "double",
    "datetime64": "datetime",
}


def import_pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise PigkitError("to_pandas() needs pandas. Install it with: pip install pandas") from None
    return pandas


def from_rows(schema: Schema | None, rows: Sequence[Row]) -> Any:
    """As in Pig, a row that is shorter than the others ends in nulls."""
    return from_columns(schema, list(itertools.zip_longest(*rows)), len(rows))


def from_columns(schema: Schema | None, columns: Sequence[Any], count: int) -> Any:
    """A column is a sequence of Python's values, an array of numbers, or a finished Series."""
    pandas = import_pandas()
    fields = [*(schema or ()), *[UNTYPED] * (len(columns) - len(schema or ()))]
    columns = [*columns, *([None] * count for _ in fields[len(columns) :])]
    series = [
        column if isinstance(column, pandas.Series) else _series(column, field)
        for column, field in zip(columns, fields)
    ]
    frame = pandas.DataFrame(dict(enumerate(series)), index=range(count), copy=False)
    frame.columns = frames.labels(fields)
    return frame


def in_zone(times: Any, offset: timedelta) -> Any:
    """A Series of times in UTC, moved to the zone that they share."""
    return times.dt.tz_convert(timezone(offset)) if offset else times


def _series(values: Any, field: Field) -> Any:
    kind = frames.type_of(values, field)
    if kind != "datetime":
        return frames.series(values, kind)
    offsets = {datetime.utcoffset(value) for value in values if value}
    if len(offsets) > 1:  # pandas' own type has one zone for the whole column
        return frames.series(values, "any")
    return in_zone(frames.series(values, kind), next(iter(offsets), None) or timedelta())


def declared_types(table: Any) -> dict[str, str]:
    """What a DataFrame's dtypes say of its columns, even if they hold no value. Nothing for other tables."""
    if not hasattr(table, "itertuples"):
        return {}
    dtypes = (table.head(0).reset_index() if any(table.index.names) else table).dtypes
    return {
        name: _TYPES.get(str(dtype).lower().partition("[")[0], "bytearray")
        for name, dtype in dtypes.items()
        if isinstance(name, str)
    }
