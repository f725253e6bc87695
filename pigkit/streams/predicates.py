"""Decides whether any row of a partition, or of any part with known bounds, may pass a FILTER.

Pig leaves the casts out of the filter that it hands over. So a column stands for every value that casts
could make of it, and for null, which a cast can make of anything.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from struct import pack, unpack
from typing import Any, Optional

from pigkit.schema import Field
from pigkit.streams.folders import folder_values

# The least and the greatest of a column's whole numbers or texts. None if it holds only nulls.
Bounds = Optional[tuple[Any, Any]]
_Outcomes = tuple[bool, bool]  # whether a condition may be true, and whether it may be false

_UNDECIDED, _ALWAYS_NULL = (True, True), (False, False)
# Whether a value that is below, equal to or above the constant passes each comparison.
_PASSING = {"OP_LT": "<", "OP_LE": "<=", "OP_EQ": "=", "OP_NE": "<>", "OP_GE": "=>", "OP_GT": ">"}
_MIRRORED = {"OP_LT": "OP_GT", "OP_LE": "OP_GE", "OP_GE": "OP_LE", "OP_GT": "OP_LT"}
_EXACT_IN_FLOAT = 1 << 24
# Patterns that mean the same to Python and to both of Pig's matchers.
_CHARACTER = r"(?:[\w .:/=-]|\\[d.]|\[(?:\w-\w|[\w.])+\])"
_PORTABLE_BRANCH = rf"(?=.)((?:{_CHARACTER}(?![*+?]))*)(?:{_CHARACTER}[*+?]?)*"  # group 1 has a fixed width


def failing_folders(
    steps: Sequence[Any], folders: Iterable[str], fields: Mapping[str, Field]
) -> Iterator[str]:
    """The folders in which no row can pass. `fields` are the partition columns, by the folders' names."""
    used = {name: field for name, field in fields.items() if ["TERM_COL", field.name] in steps}

    @cache  # a filter on the year has one answer for all its days
    def fails(*values: tuple[str, str | None]) -> bool:
        bounds: dict[str, Bounds] = {}
        for name, text in values:
            column, type = str(used[name].name), used[name].type
            if text is None or type == "chararray":
                bounds[column] = (text, text) if text else None
            elif type in ("int", "long") and re.fullmatch("-?[0-9]{1,18}", text):
                bounds[column] = int(text), int(text)
        return not may_pass(steps, bounds)

    for folder in folders:
        if fails(*(pair for pair in folder_values(folder + "/").items() if pair[0] in used)):
            yield folder


def may_pass(steps: Iterable[Sequence[Any]], bounds: Mapping[str, Bounds]) -> bool:
    """`steps` is the filter in postfix order, as pairs of Pig's OpType and a column's name or a constant.

    A column that `bounds` lacks may hold anything.
    """
    nulls = [("TERM_COL", name) for name, each in bounds.items() if each is None]
    stack: list[Any] = []
    for operator, operand in steps:
        if operator.startswith("TERM_"):
            stack.append((operator, operand))
        elif operator == "OP_NULL":
            stack.append((True, stack.pop() not in nulls))
        elif operator == "OP_NOT":
            stack.append(_as_condition(stack.pop())[::-1])
        elif operator in ("OP_AND", "OP_OR"):
            true, false = zip(_as_condition(stack.pop()), _as_condition(stack.pop()))
            stack.append((all(true), any(false)) if operator == "OP_AND" else (any(true), all(false)))
        else:
            right, left = stack.pop(), stack.pop()
            stack.append(
                _ALWAYS_NULL if left in nulls or right in nulls else _compare(operator, left, right, bounds)
            )
    return _as_condition(stack.pop())[0]


def _as_condition(term: Any) -> _Outcomes:
    return _UNDECIDED if isinstance(term[0], str) else term  # a boolean column or constant


def _compare(operator: str, left: Any, right: Any, bounds: Mapping[str, Bounds]) -> _Outcomes:
    """Decides only for a column and a constant, since only a constant shows the type that Pig compares."""
    if left[0] == "TERM_CONST" and operator != "OP_MATCH":
        left, right, operator = right, left, _MIRRORED.get(operator, operator)
    known, constant = bounds.get(left[1]), right[1]
    if (left[0], right[0]) != ("TERM_COL", "TERM_CONST") or not known or type(known[0]) is not type(constant):
        return _UNDECIDED
    if not (ranges := _after_casts(*known)):
        return _UNDECIDED
    if operator == "OP_MATCH":
        return _matches(ranges, constant) if known[0].isprintable() else _UNDECIDED
    orders: set[str] = set()
    for low, high in ranges:
        orders.update("<" * (low < constant), "=" * (low <= constant <= high), ">" * (high > constant))
    return not orders.isdisjoint(_PASSING[operator]), not orders.issubset(_PASSING[operator])


def _matches(ranges: list[tuple[str, str]], pattern: str) -> _Outcomes:
    branches = [re.fullmatch(_PORTABLE_BRANCH, branch, re.ASCII) for branch in pattern.split("|")]
    spans = re.findall(r"(\w)-(\w)(?=[^[]*])", pattern)  # Python refuses [z-a]
    if not all(branches) or any(first > last for first, last in spans):
        return _UNDECIDED
    openings = [re.findall(_CHARACTER, branch[1]) for branch in filter(None, branches)]
    results: set[bool] = set()
    for low, high in ranges:
        if low == high:
            results.add(bool(re.fullmatch(pattern, low, re.ASCII)))
        else:  # these are all the texts that start with `low`
            results |= {False, any(re.match("".join(each[: len(low)]), low) for each in openings)}
    return True in results, False in results


def _after_casts(low: Any, high: Any) -> list[tuple[Any, Any]] | None:
    """Ranges that hold whatever casts to other types and back make of these values. None if unknown."""
    if isinstance(low, str):
        return _texts_after_casts(low) if low == high else None
    if max(-low, high) <= _EXACT_IN_FLOAT:
        return [(low, high)]
    return [(number, number) for number in _numbers_after_casts(low)] if low == high else None


def _numbers_after_casts(number: int) -> set[int]:
    """A float rounds, a cast of that to int or long saturates, and a cast of a long to int wraps."""
    found, waiting = set[int](), {number}
    while waiting:
        found.add(number := waiting.pop())
        waiting.add((number + 2**31) % 2**32 - 2**31)
        for rounded in (float(number), *unpack("f", pack("f", number))):
            waiting.update(max(-limit, min(int(rounded), limit - 1)) for limit in (2**31, 2**63))
        waiting -= found
    return found


def _texts_after_casts(text: str) -> list[tuple[str, str]] | None:
    """`(chararray) (int)` makes '1' of '01', a double makes '1.0', and a datetime '0001-01-01T...'."""
    whole, starts = [text], []
    if re.fullmatch("[0-9]{1,18}", text):
        numbers = _numbers_after_casts(int(text))
        whole += map(str, numbers)
        starts += [f"{int(text):04}-", *(f"{number}." for number in numbers)]
        # From ten million on, Java writes 1.0E7.
        starts += [
            f"{n:.{places}e}".partition(".")[0] + "."
            for n in numbers
            if abs(n) >= 10**7
            for places in (5, 18)
        ]
    elif re.match("[0-9]{4}-[0-9]{2}($|-[0-9]{2}($|T))", text):
        starts.append((text + "-01")[:10] + "T")
    elif text.lower() in ("true", "false"):
        whole.append(text.lower())
    elif re.match(r"\s*[-+]?(\.?\d|NaN|Infinity)", text) or max(text) >= "\ud800":
        return None  # another kind of number or time, or text that Java orders differently
    return [*zip(whole, whole), *((start, start + "~") for start in starts)]
