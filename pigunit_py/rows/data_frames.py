"""A relation as a table of pandas or Arrow. Both are optional."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from pigkit.schema import UNTYPED, Field
from pigkit.values import Misfit, frames
from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema


class Exportable(ABC):
    """Rows that can become a table."""

    schema: Schema | None

    @abstractmethod
    def __len__(self) -> int: ...

    def to_pandas(self) -> Any:
        """A DataFrame with the same names, nulls, longs, decimals and time zones."""
        return self._as(frames.FRAME)

    def to_arrow(self) -> Any:
        """A pyarrow Table, in the types that Parquet would store."""
        return self._as("pyarrow.Table")

    def _columns(self, for_pandas: bool) -> Sequence[Any]:
        """Sequences of Python's values; for pandas, also arrays of numbers and finished Series."""
        rows: Sequence[Row] = self  # type: ignore[assignment]
        return list(itertools.zip_longest(*rows))  # as in Pig, a short row ends in nulls

    def _as(self, container: str) -> Any:
        package, for_pandas = container.partition(".")[0], container == frames.FRAME
        try:
            __import__(package)
        except ImportError:
            raise PigkitError(f"That needs {package}. Install it with: pip install {package}") from None
        columns, schema = self._columns(for_pandas), self.schema or ()
        fields = [*schema, *[UNTYPED] * (len(columns) - len(schema))]
        columns = [*columns, *([None] * len(self) for _ in fields[len(columns) :])]
        try:
            zoned = list(map(_with_zones, columns, fields)) if for_pandas else columns
            return frames.table_as(container, zoned, fields, len(self))
        except Misfit as error:
            raise PigkitError(str(error)) from None


def in_zone(times: Any, offset: timedelta) -> Any:
    """A Series of times in UTC, moved to the zone that they share."""
    return times.dt.tz_convert(timezone(offset)) if offset else times


def _with_zones(values: Any, field: Field) -> Any:
    if hasattr(values, "dtype") or frames.type_of(values, field) != "datetime":
        return values
    offsets = {datetime.utcoffset(value) for value in values if value}
    if len(offsets) > 1:  # pandas' own type has one zone for the whole column
        return frames.series(values, "any")
    return in_zone(frames.series(values, "datetime"), next(iter(offsets), None) or timedelta())
