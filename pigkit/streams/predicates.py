"""Decides whether any row of a partition, or of any part with known bounds, may pass a FILTER.

A filter comes from org.pigkit.streams.Filters, in postfix order. Each step holds the name of one of Pig's
operators, the type that it gives, and a column's name or a constant.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from math import inf, isfinite, nextafter
from typing import Any, NamedTuple, Optional

from pigkit.schema import Field
from pigkit.streams.folders import folder_values

# The values that a column or expression may have: pairs of a least and a greatest, and None if it may be
# null. Times are milliseconds. None in place of the list means that it may have any value.
Spans = Optional[list[Optional[tuple[Any, Any]]]]

# Whether a value that is below, equal to or above the constant passes each comparison.
_PASSING = {
    "LessThan": "<",
    "LessThanEqual": "<=",
    "Equal": "=",
    "NotEqual": "<>",
    "GreaterThanEqual": "=>",
    "GreaterThan": ">",
}
_UNARY = ("Cast", "IsNull", "Negative", "Not")
# The casts that keep the order of values.
_WIDENINGS = {
    ("int", "long"): int,
    **{(narrow, "double"): float for narrow in ("int", "long", "float")},
    **{(narrow, "biginteger"): int for narrow in ("int", "long")},
}
# Patterns that mean the same to Python and to both of Pig's matchers.
_CHARACTER = r"(?:[\w .:/=-]|\\[d.]|\[(?:\w-\w|[\w.])+\])"
_PORTABLE_BRANCH = rf"(?:{_CHARACTER}[*+?]?)+"


class _Term(NamedTuple):
    type: str
    spans: Spans
    is_constant: bool = False

    def may_be(self, truth: bool) -> bool:
        return self.spans is None or any(span and truth in span for span in self.spans)


def failing_folders(
    steps: Sequence[Any], folders: Iterable[str], fields: Mapping[str, Field]
) -> Iterator[str]:
    """The folders in which no row can pass. `fields` are the partition columns, by the folders' names."""
    used = {name: field for name, field in fields.items() if ["Column", field.type, field.name] in steps}

    @cache  # a filter on the year has one answer for all its days
    def fails(*values: tuple[str, str | None]) -> bool:
        known: dict[str, Spans] = {}
        for name, text in values:
            column, type = str(used[name].name), used[name].type
            if text is None or type == "chararray":
                known[column] = [(text, text) if text else None]
            elif type in ("int", "long") and re.fullmatch("-?[0-9]{1,18}", text):
                known[column] = [(int(text), int(text))]
        return not may_pass(steps, known.get)

    for folder in folders:
        if fails(*(pair for pair in folder_values(folder + "/").items() if pair[0] in used)):
            yield folder


def may_pass(steps: Iterable[Sequence[Any]], spans_of: Callable[[str], Spans]) -> bool:
    spans_of = cache(spans_of)
    stack: list[_Term] = []
    for operator, type, detail in steps:
        if operator == "Constant":
            value = Decimal(detail) if type == "bigdecimal" else detail
            stack.append(_Term(type, [(value, value)], is_constant=True))
        elif operator in ("Column", "Unknown"):
            stack.append(_Term(type, spans_of(detail) if operator == "Column" else None))
        elif operator in _UNARY:
            stack.append(_unary(operator, type, stack.pop()))
        else:
            right, left = stack.pop(), stack.pop()
            stack.append(_Term(type, _binary(operator, left, right)))
    return not stack or stack.pop().may_be(True)


def _condition(may_be_true: bool, may_be_false: bool) -> Spans:
    return [None, *[(True, True)] * may_be_true, *[(False, False)] * may_be_false]


def _unary(operator: str, type: str, term: _Term) -> _Term:
    if operator == "Not":
        return _Term(type, _condition(term.may_be(False), term.may_be(True)))
    if operator == "IsNull" and term.spans is not None:
        return _Term(type, _condition(None in term.spans, any(term.spans)))
    if operator == "Cast" and term.spans is not None and (widen := _WIDENINGS.get((term.type, type))):
        return term._replace(type=type, spans=[s and (widen(s[0]), widen(s[1])) for s in term.spans])
    return _Term(type, None)


def _binary(operator: str, left: _Term, right: _Term) -> Spans:
    if operator in ("And", "Or"):
        true, false = ([left.may_be(truth), right.may_be(truth)] for truth in (True, False))
        return _condition(all(true), any(false)) if operator == "And" else _condition(any(true), all(false))
    if left.type != right.type or left.spans is None or right.spans is None:
        return None
    if operator == "Regex" and right.is_constant:
        return _matches(list(filter(None, left.spans)), right.spans[0][0])  # type: ignore[index]
    if operator not in _PASSING or not (left.is_constant or right.is_constant):
        return None
    orders: set[str] = set()
    for low, high in _as_java_orders(left):
        for least, greatest in _as_java_orders(right):
            is_shared = low <= greatest and least <= high
            orders.update("<" * (low < greatest), "=" * is_shared, ">" * (high > least))
    return _condition(not orders.isdisjoint(_PASSING[operator]), not orders.issubset(_PASSING[operator]))


def _as_java_orders(term: _Term) -> Iterator[tuple[Any, Any]]:
    """Java puts -0.0 below 0.0, and NaN above infinity. So the spans of such numbers are made wider."""
    for low, high in filter(None, term.spans or ()):
        if term.type not in ("float", "double"):
            yield low, high
        elif term.is_constant and not isfinite(low):
            yield -inf, inf
        else:
            yield nextafter(low, -inf), nextafter(high, inf)


def _matches(spans: list[tuple[str, str]], pattern: str) -> Spans:
    is_portable = all(re.fullmatch(_PORTABLE_BRANCH, branch, re.ASCII) for branch in pattern.split("|"))
    classes = re.findall(r"(\w)-(\w)(?=[^[]*])", pattern)  # Python refuses [z-a]
    if not is_portable or any(first > last for first, last in classes):
        return None
    # Pig's two matchers disagree on line breaks, and one counts UTF-16's units.
    if not all(low == high and low.isprintable() and max(low, default="") < "\ud800" for low, high in spans):
        return None
    results = {bool(re.fullmatch(pattern, low, re.ASCII)) for low, _ in spans}
    return _condition(True in results, False in results)
