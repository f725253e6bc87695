"""Text that looks like a date, or that fits a regular expression."""

import contextlib
import functools
import random
import re
import string
from datetime import UTC, datetime, timedelta
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from pigunit_py.grow.values import is_number

DAY = "%Y-%m-%d"
MOMENT = "%Y-%m-%dT%H:%M:%S.000Z"
_FORMATS = (DAY, MOMENT, "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d", "%Y%m%d")
_JODA = {"yy": "%y", "YY": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "ZZ": "+00:00"}
_JODA |= dict(zip("yYMdDHkhKmsEa", ("%" + each for each in "YYmdjHHIIMSap"), strict=True))
_JODA |= {"S": "000", "Z": "+0000", "z": "UTC"}
_LETTERS = string.ascii_lowercase + string.digits + string.ascii_uppercase + " " + string.punctuation
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w"}


_parsed = functools.lru_cache(_parser.parse)


@functools.lru_cache
def from_joda(pattern: str) -> str:
    """The format for strftime that means what one of ToDate's does."""

    def part(found: re.Match[str]) -> str:
        return _JODA.get(found[0]) or _JODA.get(found[1]) or found[0].strip("'")

    return re.sub(r"'.*?'|([A-Za-z])\1*", part, pattern)


def read_date(text: str, form: str) -> datetime | None:
    with contextlib.suppress(ValueError, re.error):
        if (moment := datetime.strptime(text, form)).strftime(form) == text:
            return moment.replace(tzinfo=UTC)
    return None


def date_format(text: Any) -> str:
    """Empty unless the text is a date."""
    return next((each for each in _FORMATS if isinstance(text, str) and read_date(text, each)), "")


def neighbours(value: Any) -> list[Any]:
    """The values just below and above a number or date."""
    if form := date_format(value):
        return [each.strftime(form) for each in neighbours(read_date(value, form))]
    if isinstance(value, datetime):
        return [value - timedelta(1), value + timedelta(1)]
    if isinstance(value, float):
        step = 0.01 if abs(value) > 0.01 or not value else value / 10
        return [round(value - step, 12), round(value + step, 12)]
    return [value - 1, value + 1] if is_number(value) else []


def fitting(pattern: str, chance: random.Random) -> str:
    """Short text that the pattern is likely to match. Empty if Python cannot read the pattern."""
    try:
        return _fitting(_parsed(pattern), chance)
    except re.error:
        return ""


def _fitting(parts: Any, chance: random.Random) -> str:
    return "".join(_part(str(kind), detail, chance) for kind, detail in parts)


def _part(kind: str, detail: Any, chance: random.Random) -> str:
    if kind == "LITERAL":
        return chr(detail)
    if kind.endswith("_REPEAT"):
        least, most, parts = detail
        return "".join(_fitting(parts, chance) for _ in range(min(most, least + chance.choice([0, 2]))))
    if kind in ("BRANCH", "SUBPATTERN"):
        return _fitting(chance.choice(detail[1]) if kind == "BRANCH" else detail[-1], chance)
    classes = {"IN": detail, "ANY": [("NEGATE", 0)], "NOT_LITERAL": [("NEGATE", 0), ("LITERAL", detail)]}
    return chance.choice(_letters(tuple(classes[kind]))) if kind in classes else ""


@functools.lru_cache
def _letters(items: tuple[tuple[object, Any], ...]) -> list[str]:
    """The plainest in a class of characters."""
    is_negated = str(items[0][0]) == "NEGATE"
    letters = [each for each in _LETTERS if any(_is_in(each, *item) for item in items) != is_negated]
    return letters[:26] or ["?"]


def _is_in(letter: str, kind: object, detail: Any) -> bool:
    if str(kind) == "CATEGORY":
        return bool(re.match(_CATEGORIES.get(str(detail).removeprefix("CATEGORY_"), r"\W"), letter))
    return bool(detail[0] <= ord(letter) <= detail[1] if str(kind) == "RANGE" else detail == ord(letter))
