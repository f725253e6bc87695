"""The one form in which rows cross between the JVM and a worker, in both directions.

Values are in Python's `marshal` format, with a list for a bag and a dict for a map. Two of its types that
Pig has no use for stand in for those that it lacks:

    complex(milliseconds since 1970, zone's offset in milliseconds)   a datetime
    frozenset({digits})                                               a bigdecimal

A batch is `(number of rows, columns)`. Each column has the quickest of these forms that fits it:

    "a\\0b"                               texts, with NUL between them
    ("i" or "q" or "d", bytes)           numbers, as an `array` of that type holds them
    ("coded", start, entries, codes)     from Python: a code for each row, into a table that batches add to
    ("digits", "7\\0\\08")                 from Python: plain numbers as such a text, with nothing for null
    ("nulls", first, bits, column)       from Python: null where Arrow's bit is 0, counting from `first`
    ("offsets", offsets, bytes)          from Python: texts as Arrow holds them
    ("stand-ins", values)                from Java: a list in which there are stand-ins
    [values]                             anything
"""

from __future__ import annotations

from pigkit.type_names import Any


def values_of(column: Any, as_array: bool = False) -> Any:
    """A column from Java as a list of Python's values. With `as_array`, packed numbers become numpy's."""
    if type(column) is str:
        return column.split("\0")
    if type(column) is list:
        return column
    form, content = column
    if form == "stand-ins":
        return list(map(_restored, content))
    if not as_array:
        return memoryview(content).cast(form).tolist()
    import numpy

    return numpy.frombuffer(content, form).astype("float64" if form == "d" else "int64")


def rows_of(batch: Any) -> list[tuple[Any, ...]]:
    count, columns = batch
    return list(zip(*map(values_of, columns))) if columns else [()] * count


def part_of(batch: Any, start: int, end: int) -> Any:
    def part(column: Any) -> Any:
        has_stand_ins = type(column) is tuple and column[0] == "stand-ins"
        return (column[0], column[1][start:end]) if has_stand_ins else values_of(column)[start:end]

    return end - start, list(map(part, batch[1]))


def _restored(value: Any) -> Any:
    kind = type(value)
    if kind is complex:
        return _datetime(value.real, value.imag)
    if kind is tuple or kind is list:
        return kind(map(_restored, value))
    if kind is dict:
        return {key: _restored(item) for key, item in value.items()}
    if kind is frozenset:
        from decimal import Decimal

        return Decimal(*value)
    return value


def _datetime(millis: float, offset: float) -> Any:
    from datetime import datetime, timedelta, timezone

    zone = timezone(timedelta(0, 0, 0, offset)) if offset else timezone.utc
    try:
        return datetime(1970, 1, 1, tzinfo=zone) + timedelta(0, 0, 0, int(millis + offset))
    except OverflowError:
        raise ValueError(f"the datetime {millis:.0f} ms from 1970 is not in the years 1 to 9999") from None
