"""Date patterns and time zones on Python 3, read as Joda-Time reads them. Parsers give milliseconds."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

from pigkit.library.times import DAY, from_wall_clock

_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
_EPOCH_ORDINAL = _EPOCH.toordinal()
_CYCLE_DAYS = 146097  # after 400 years, the calendar repeats
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d{3})?)?(Z)?", re.ASCII)
_OFFSET = r"[+-](?:[01]\d|2[0-3])(?:(?::[0-5]\d){1,2}|(?:[0-5]\d){1,2})?"
_TOKEN = re.compile(r"(([A-Za-z])\2*)|''|'((?:[^']|'')*)'?|.", re.DOTALL)

_NAMES = {
    "M": "January February March April May June July August September October November December",
    "E": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "a": "AM PM",
}
_AMERICAN = {"E": "New_York", "C": "Chicago", "M": "Denver", "P": "Los_Angeles"}
_ZONE_NAMES = {"UTC": "UTC", "UT": "UTC", "GMT": "UTC"} | {
    letter + season: f"America/{city}" for letter, city in _AMERICAN.items() for season in ("ST", "DT")
}
# For each letter that stands for a small number: the least and the most that it can be.
_RANGES = {"M": (1, 12), "d": (1, 31), "D": (1, 366), "w": (1, 53), "e": (1, 7), "m": (0, 59), "s": (0, 59)}
_RANGES |= {"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12)}

Parser = Callable[[str], Any]


@cache
def zone_rule(name: str) -> Callable[[int], Any]:
    """A function from the time on a zone's clocks to the instant."""
    if name == "UTC" or re.fullmatch(_OFFSET, name, re.ASCII):
        offset = 0 if name == "UTC" else _offset_millis(name)
        return lambda wall: wall - offset
    from zoneinfo import ZoneInfo

    try:
        offset_at = ZoneInfo(name).utcoffset
    except (KeyError, ValueError, OSError):
        raise ValueError(f"'{name}' is no zone in this machine's time zone database (tzdata)") from None

    def in_zone(wall: int) -> Any:
        time = _EPOCH + wall * _MILLISECOND
        before, after = (offset_at(each) // _MILLISECOND for each in (time, time.replace(fold=1)))  # type: ignore[operator]
        return from_wall_clock(wall, before, after - before)

    return in_zone


def iso_parser(zone: str) -> Parser:
    """Reads the usual forms of ISO 8601, many times as fast as the parser of all forms."""
    in_zone, is_utc = zone_rule(zone), zone == "UTC"
    read_date, read_time, is_time = date.fromisoformat, datetime.fromisoformat, _ISO_TIME.fullmatch

    def parse(text: str) -> Any:
        if len(text) == 10 and text[7] == "-":
            wall = (read_date(text).toordinal() - _EPOCH_ORDINAL) * DAY
            return wall if is_utc else in_zone(wall)
        match = is_time(text)
        if not match:
            raise ValueError(text)
        wall = (read_time(text.rstrip("Z")) - _EPOCH) // _MILLISECOND
        return wall if is_utc or match[1] else in_zone(wall)

    return parse


def pattern_parser(pattern: str, zone: str) -> tuple[Parser, Parser]:
    """A quick and a thorough parser, as in joda.py. Here they are the same one."""
    tokens = list(_TOKEN.finditer(pattern))
    expression, letters, readers = "", [], []
    for token, following in zip(tokens, [each[1] for each in tokens[1:]] + [None]):
        if token[1]:
            field, read = _field(token[1], following)
            expression += f"({field})"
            letters.append("z" if token[1][:3] == "ZZZ" else {"Y": "y", "E": "e"}.get(token[2], token[2]))
            readers.append(read)
        else:
            expression += re.escape((token[3] or token[0]).replace("''", "'"))
    fullmatch = re.compile(expression, re.ASCII | re.IGNORECASE).fullmatch

    def parse(text: str) -> Any:
        match = fullmatch(text)
        if not match:
            raise ValueError(text)
        fields = {letter: read(part) for letter, read, part in zip(letters, readers, match.groups())}
        wall = _days(fields) * DAY + _millis_of_day(fields)
        return wall - fields["Z"] if "Z" in fields else zone_rule(fields.get("z", zone))(wall)

    return parse, parse


def _field(token: str, following: str | None) -> tuple[str, Parser]:
    """A regular expression for a run of one letter, and the function that reads what it matches."""
    letter, length = token[0], len(token)
    if letter in "yYx":
        return _year_field(token, following or " ")
    if letter in "Ea" or token.startswith("MMM"):
        return _choice(_NAMES[letter])
    if letter in _RANGES:
        least, most = _RANGES[letter]
        return _digits(len(str(most))), lambda text: range(least, most + 1).index(int(text)) + least
    if letter == "S":
        return _digits(length), lambda text: int((text + "00")[:3])
    if letter == "Z":
        return (r"[\w/+-]+", str) if length > 2 else ("Z|" + _OFFSET, _offset_millis)
    if letter == "z" and length < 4:
        return "(?-i:" + "|".join(_ZONE_NAMES) + ")", _ZONE_NAMES.__getitem__
    raise ValueError(f"Python 3 cannot read '{token}'" + (", but Jython can" if letter in "GC" else ""))


def _year_field(token: str, following: str) -> tuple[str, Parser]:
    """A year takes all the digits that it can, unless another number follows at once."""
    is_followed = following[0] in "yYxMdDwemsHkKhS" and not following.startswith("MMM")
    if len(token) == 2:
        return (r"\d\d" if is_followed else "[+-]?" + _digits(9)), _short_year
    return ("" if token[0] == "Y" else "[+-]?") + _digits(len(token) if is_followed else 9), int


def _digits(most: int) -> str:
    """As many digits as there are, up to `most`. It never backtracks to let a later field match."""
    return rf"(?:\d{{{most}}}|\d{{1,{most}}}(?!\d))"


def _choice(names: str) -> tuple[str, Parser]:
    """Reads one of these names, or its first three letters, as its number from 1."""
    forms = {form: number for number, name in enumerate(names.split(), 1) for form in (name, name[:3])}
    spellings = {case(form): number for form, number in forms.items() for case in (str, str.lower, str.upper)}
    return "(?-i:" + "|".join(spellings) + ")", spellings.__getitem__


def _short_year(text: str) -> int:
    """Two digits mean a year from 80 years ago to 19 years ahead."""
    if len(text) != 2 or not text.isdigit():
        return int(text)
    first = date.today().year - 80
    return first + (int(text) - first) % 100


def _offset_millis(text: str) -> int:
    digits = text[1:].replace(":", "").ljust(6, "0")
    seconds = int(digits[:2]) * 3600 + int(digits[2:4]) * 60 + int(digits[4:])
    return seconds * (-1000 if text[0] == "-" else 1000)


def _days(fields: dict[str, Any]) -> int:
    """Days since 1970. A pattern with a day or a month but no year means 2000, which is a leap year."""
    get = fields.get
    given = get("y", get("x", 1970 if fields.keys().isdisjoint("MdDwe") else 2000))
    cycles, year = divmod(given - 2000, 400)
    year += 2000
    if "w" in fields or "x" in fields:
        day = date.fromisocalendar(year, get("w", 1), 1)
    elif "D" in fields:
        day = date(year, 1, 1) + timedelta(fields["D"] - 1)
        if day.year != year:
            raise ValueError("the year has no such day")
    else:
        day = date(year, get("M", 1), get("d", 1))
    # As in Pig's ToDate, a weekday that disagrees with the date moves it within its week.
    shift = fields["e"] - day.isoweekday() if "e" in fields else 0
    return day.toordinal() - _EPOCH_ORDINAL + cycles * _CYCLE_DAYS + shift  # type: ignore[no-any-return]


def _millis_of_day(fields: dict[str, Any]) -> int:
    get = fields.get
    hour = get("H", get("k", get("K", get("h", 0)) % 12 + 12 * (get("a") == 2))) % 24  # 2 is PM
    return ((hour * 60 + get("m", 0)) * 60 + get("s", 0)) * 1000 + get("S", 0)  # type: ignore[no-any-return]
