"""The rows of a layout's table: where a column's text stands, and how it becomes a value."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import lru_cache
from typing import Any, Callable, NamedTuple, Union

from pigkit.values.times import millis_of, parse_millis

DIGITS = "0123456789"
Codes = Union[str, float, Collection[Union[str, float]]]

_NUMBER = re.compile(r"[-+]? *([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_INTEGER = re.compile(r"[-+]? *[0-9]+")
DAY = re.compile(r"([0-9]{4})[- ]?([0-9]{2})[- ]?([0-9]{2})")
_TIME_OF_DAY = re.compile(r"([0-9]{2})(?::?([0-5][0-9])(?::?([0-5][0-9]))?)?")


class Place(NamedTuple):
    """Where some text stands in a fixed-width line, in a CSV row, or in both."""

    first: int | None
    last: int | None
    csv: str | None = None
    part: int | None = None
    # The characters allowed here, and their name in messages. They are checked even in unused columns.
    characters: str = ""
    holds: str = ""
    is_date: bool = False  # a CSV cell may then spell it in any plain way


class Column(NamedTuple):
    """A Pig column. `read` is given the stripped text of each place, and raises ValueError if it is bad.

    `read` must depend on nothing else: it runs once for each distinct text.
    """

    name: str
    type: str
    places: tuple[Place, ...]
    read: Callable[..., Any]
    doc: str = ""
    # Stands in for `read` under the option keep_failed=true.
    read_keeping_failed: Callable[..., Any] | None = None
    # The time of day, as milliseconds to add. It is read separately, so that each distinct day and each
    # distinct time is parsed only once.
    plus: Column | None = None

    @property
    def all_places(self) -> tuple[Place, ...]:
        return self.places + (self.plus.places if self.plus else ())

    def reader(self, keep_failed: bool) -> Callable[..., Any]:
        return self.read_keeping_failed or self.read if keep_failed else self.read


def at(first: int, last: int, csv: str | None = None, part: int | None = None) -> Place:
    """Characters `first` to `last`, counted from 1 and inclusive, as format documents give them.

    `csv` and `part` say where a CSV form of the same data has that text: see `cell`.
    """
    if not 1 <= first <= last:
        raise ValueError(f"at({first}, {last}): positions count from 1, and the last is included")
    return Place(first, last, csv, part)


def cell(name: str, part: int | None = None) -> Place:
    """The CSV cell under the header `name`, or one of its comma-separated parts, counted from 1."""
    return Place(None, None, name, part)


def text(name: str, place: Place, doc: str = "", *, missing: Codes = ()) -> Column:
    """A chararray without its padding. Blank is null, and so is `missing`."""
    absent = {"", *_texts(missing)}
    return Column(name, "chararray", (place,), lambda raw: None if raw in absent else raw, doc)


def integer(name: str, place: Place, doc: str = "", *, missing: Codes = ()) -> Column:
    """An int, or a long where the place is over 9 wide. Blank is null, and so is `missing`."""
    absent = _numbers(name, missing)

    def read(raw: str) -> int | None:
        if not raw:
            return None
        if not _INTEGER.fullmatch(raw):
            raise ValueError(f"{raw!r} is not a whole number")
        value = int(raw.replace(" ", ""))
        return None if value in absent else value

    wide = place.first is None or place.last is None or place.last - place.first >= 9
    place = place._replace(characters=DIGITS + " +-", holds="a whole number")
    return Column(name, "long" if wide else "int", (place,), read, doc)


def number(
    name: str,
    place: Place,
    doc: str = "",
    *,
    scale: float = 1,
    missing: Codes = (),
    convert: Callable[[float], float | None] = float,
) -> Column:
    """A double: the stored number divided by `scale`, then passed through `convert`.

    Blank is null, and so is `missing`, which is compared with the number as it is stored.
    """
    absent = _numbers(name, missing)

    def read(raw: str) -> float | None:
        if not raw:
            return None
        if not _NUMBER.fullmatch(raw):
            raise ValueError(f"{raw!r} is not a number")
        value = float(raw.replace(" ", "")) + 0.0  # Pig groups -0.0 apart from 0.0
        return None if value in absent else convert(value / scale)

    return Column(name, "double", (place._replace(characters=DIGITS + " +-.", holds="a number"),), read, doc)


def timestamp(
    name: str,
    place: Place,
    doc: str = "",
    *,
    time: Place | None = None,
    format: str | None = None,
    missing: Codes = (),
) -> Column:
    """A datetime, in UTC unless `format` reads an offset.

    `place` holds year, month and day, as 20130105 or 2013-01-05, or else what the strptime `format` says.
    `time` holds HH, HHMM or HHMMSS, with or without colons; 2400 ends the day. Only `missing` is null.
    """
    absent = _texts(missing)

    def read(day: str, time_of_day: str = "00") -> int | None:
        return None if day in absent else _millis(day, format) + _millis_into_day(time_of_day)

    place = place._replace(is_date=format is None)
    if format is None and not absent:
        place = place._replace(characters=DIGITS + " -", holds="a date")
    if time is None:
        return Column(name, "datetime", (place,), read, doc)
    if absent:
        return Column(name, "datetime", (place, time), read, doc)
    time = time._replace(characters=DIGITS + " :", holds="a time of day")
    return Column(name, "datetime", (place,), read, doc, plus=Column(name, "long", (time,), _millis_into_day))


def flagged(column: Column, flag: Place, failed: Codes) -> Column:
    """`column`, but null where `flag` holds one of the codes in `failed`, unless keep_failed=true."""
    codes = _texts(failed)
    if isinstance(failed, str):  # one code, or several of one character
        codes |= set(failed.strip())

    if column.plus:
        raise ValueError(f"{column.name}: a timestamp with a time of day cannot be flagged")
    return checked(column, lambda code: code not in codes, flag)


def checked(column: Column, has_passed: Callable[..., bool], *codes: Place) -> Column:
    """`column`, but null unless `has_passed` accepts the texts at `codes`, or keep_failed=true."""
    count = len(column.places)

    def read_any(*texts: str) -> Any:
        return column.read(*texts[:count])

    def read_passed(*texts: str) -> Any:
        value = column.read(*texts[:count])
        return value if has_passed(*texts[count:]) else None

    return column._replace(places=column.places + codes, read=read_passed, read_keeping_failed=read_any)


def column_table(columns: Iterable[Column]) -> str:
    """The columns as a Markdown table, for documentation."""
    rows = [f"| `{column.name}` | `{column.type}` | {column.doc} |" for column in columns]
    return "\n".join(["| column | type | meaning |", "|---|---|---|", *rows, ""])


def _texts(codes: Codes) -> set[str]:
    return {str(code).strip() for code in ([codes] if isinstance(codes, (str, int, float)) else codes)}


def _numbers(name: str, missing: Codes) -> set[float]:
    texts = _texts(missing) - {""}
    try:
        return {int(code) if _INTEGER.fullmatch(code) else float(code) for code in texts}
    except ValueError:
        raise ValueError(
            f"{name}: missing takes numbers, not {missing!r}; a Column can read others"
        ) from None


@lru_cache(maxsize=4096)
def _millis(raw: str, format: str | None) -> int:
    if format is not None:
        return millis_of(datetime.strptime(raw, format))
    match = DAY.fullmatch(raw)
    if not match:
        raise ValueError(f"{raw!r} is not a date as year, month and day")
    try:
        return int(parse_millis("".join(match.groups())))
    except ValueError as error:
        raise ValueError(f"{raw!r} is not a date: {error}") from None


@lru_cache(maxsize=4096)
def _millis_into_day(raw: str) -> int:
    match = _TIME_OF_DAY.fullmatch(raw)
    if match:
        hours, minutes, seconds = map(int, match.groups("0"))
        if (hours, minutes, seconds) <= (24, 0, 0):
            return ((hours * 60 + minutes) * 60 + seconds) * 1000
    raise ValueError(f"{raw!r} is not a time of day")
