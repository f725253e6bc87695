"""Pig's values as Arrow's arrays. This needs pyarrow, so import it only when needed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

import pyarrow as pa

from pigkit.schema import Field
from pigkit.values import Misfit
from pigkit.values.arrow_types import PIG_TYPE, arrow_fields
from pigkit.values.coercion import Converter
from pigkit.values.json_writing import json_writer
from pigkit.values.pig_text import to_bytes, to_text
from pigkit.values.policies import Policy


def arrow_batch(fields: Sequence[Field], columns: Sequence[Sequence[Any]]) -> Any:
    """The columns as they would be stored in Parquet. Raises Misfit."""
    schema = pa.schema(arrow_fields(fields, None))
    makers = map(array_maker, fields, schema)
    return pa.record_batch([make(column) for make, column in zip(makers, columns)], schema=schema)


class _Stored(Policy):
    """Pig trusts functions, so a value may not be of its declared type. An untyped one may be of any."""

    scalars = {  # noqa: RUF012
        **Policy.scalars,
        "bytearray": lambda value: value if isinstance(value, bytes) else to_bytes(to_text(value)),
    }
    untyped_nests = False

    def misfit(self, converter: Any, value: Any, words: dict[str, Any]) -> Misfit:
        return Misfit("{path} is declared {declared}, but holds {value}: {why}".format(**words))


def array_maker(field: Field, arrow_field: Any) -> Callable[[Sequence[Any]], Any]:
    """A function from a column of that field to its array, which raises Misfit."""
    # pyarrow alone would turn 1.5 into 1 for an int.
    check, prepare = Converter(field, _Stored()).column, _as_stored(field, arrow_field)

    def make(column: Sequence[Any]) -> Any:
        try:
            values = check(column)
            return pa.array(list(map(prepare, values)) if prepare else values, arrow_field.type)
        except (pa.ArrowInvalid, OverflowError) as error:
            advice = "; with no option 'scale', every digit is kept" * ("decimal" in str(arrow_field.type))
            raise Misfit(
                f"a value of {field.name} does not fit {arrow_field.type}: {error}{advice}"
            ) from None

    return make


def _as_stored(field: Field, arrow_field: Any) -> Callable[[Any], Any] | None:
    """A function that turns into text the parts of a value that are stored as text. None if no part is."""
    if arrow_field.metadata and PIG_TYPE in arrow_field.metadata:
        write = to_text if field.type.startswith("big") else json_writer(field)
        return lambda value: None if value is None else write(value)
    if field.type == "map":
        inner = _as_stored(field.fields[0], arrow_field.type.item_field)
        return inner and (lambda entries: entries and {key: inner(each) for key, each in entries.items()})
    if field.type == "bag":
        row = _as_stored(Field(None, "tuple", field.fields), arrow_field.type.value_field)
        return row and (lambda bag: bag and list(map(row, bag)))
    return _each_as_stored(list(map(_as_stored, field.fields, arrow_field.type))) if field.fields else None


def _each_as_stored(parts: list[Any]) -> Callable[[Any], Any] | None:
    """As `_as_stored` for a tuple, given that function for each of its fields."""
    if not any(parts):
        return None
    return lambda items: items and tuple(part(each) if part else each for part, each in zip(parts, items))
