"""Rules about nulls and types."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pigunit_py.check.columns import WHOLE, Origins, Place, bare, item_of, place_of, side_of
from pigunit_py.check.rule import Hit, Subject, at, rule
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

_ORDERINGS = ("<", "<=", ">", ">=")
_COMPARISONS = ("==", "!=", *_ORDERINGS)
_PASS_NULL_ON = (*_COMPARISONS, "MATCHES", "NOT", "+", "-", "*", "/", "%")
_FRACTIONS = ("float", "double", "bigdecimal")
_NUMBERS = (*WHOLE, *_FRACTIONS, "biginteger")
_OUTER_JOIN = " j = JOIN sales BY shop RIGHT, shops BY name;"


@rule("-out = FILTER sales BY sold == null;", "+out = FILTER sales BY sold IS NULL;")
def null_comparison(subject: Subject) -> Iterator[Hit]:
    """A comparison with `null` is never true."""
    for step, each in subject.expressions:
        operands = map(bare, each.operands if _sign(each) in _COMPARISONS else ())
        if any(isinstance(it, ex.Constant) and it.value is None for it in operands):
            test = "IS NULL" if _sign(each) == "==" else "IS NOT NULL"
            yield at(step, f"A comparison with null is never true. Use {test}.", each)


def _sign(value: ex.Expression) -> str:
    return value.sign if isinstance(value, ex.Operation) else ""


def _builtin(value: ex.Expression) -> str:
    return value.function.removeprefix(ex.BUILTIN) if isinstance(value, ex.Call) else ""


@rule(
    "-out = FOREACH sales GENERATE (double)(sold / days);",
    "+out = FOREACH sales GENERATE (double)sold / days;",
)
def integer_division(subject: Subject) -> Iterator[Hit]:
    """Whole numbers are divided, and only then made a fraction."""
    floored = {each.operands[0] for _, each in subject.expressions if _builtin(each) == "FLOOR"}
    with_remainder = {step for step, each in subject.expressions if _sign(each) == "%"}
    factors = {  # of what is multiplied by a constant
        bare(one): _constant(other)
        for _, each in subject.expressions
        for one, other in itertools.permutations(each.operands if _sign(each) == "*" else (), 2)
    }
    for step, cast in subject.expressions:
        if isinstance(cast, ex.Cast) and cast.type_name in _FRACTIONS and cast not in floored:
            value = cast.operands[0]
            if not step.node and (place := place_of(value)) and (item := item_of(place)):
                step, value = place[0], item  # Pig has added a step after it, for `AS n:double`
            division = step not in with_remainder and _truncated(value, factors)
            if division and step not in subject.unsure and not subject.is_made_up(step.statement):
                yield at(step, "Dividing whole numbers drops the fraction. Cast one side first.", division)


def _constant(value: ex.Expression) -> Any:
    return getattr(bare(value), "value", None)


def _truncated(value: ex.Expression, factors: Mapping[ex.Expression, Any]) -> ex.Expression | None:
    """The division in `a / b` or `a / b * 100`. `a / 10 * 10` rounds on purpose, and `6 / 2` is exact."""
    factor = None
    if _sign(value) == "*":
        factor, value = sorted(value.operands, key=lambda each: _sign(each) == "/")
    if _sign(value) != "/" or value.type_name not in WHOLE:
        return None
    (top, bottom), times = map(_constant, value.operands), factors.get(value)
    is_meant = (factor and times is None) or (bottom and (times == bottom or (top and not top % bottom)))
    return None if is_meant else value


@rule(
    " dear = FILTER sales BY price > 5;",
    "-out = ORDER dear BY price;",
    "+typed = FOREACH dear GENERATE (int)price;",
    "+out = ORDER typed BY price;",
)
def untyped_order(subject: Subject) -> Iterator[Hit]:
    """A column with no type, used elsewhere as a number, is sorted or compared as bytes: 10 before 9."""
    origins = Origins()

    def loaded(value: ex.Expression) -> Place | None:
        """Where an untyped column, or a bag of one, was loaded as text."""
        types = {each.type for each in value.type.fields or [value.type]} if value.type else ()
        if types != {"bytearray"} or not (place := place_of(value)):
            return None
        load, index = origins.of(place)
        is_text = (
            isinstance(load, op.Load) and load.function == ex.BUILTIN + "PigStorage" and not load.is_guess
        )
        return (load, index) if is_text else None

    numbers = {
        loaded(each.operands[0])
        for step, each in subject.expressions
        if (isinstance(each, ex.Cast) and each.type_name in _NUMBERS) or _builtin(each) in ("SUM", "AVG")
        if not subject.is_made_up(step.statement)
    } - {None}
    message = "This column has no type, so 10 comes before 9, but it is used elsewhere as a number. Type it."
    for step in subject.model.operators:
        for sort in step.nested if isinstance(step, op.Foreach) else [step]:
            keys = sort.key if isinstance(sort, op.Sort | op.Rank) else ()
            yield from (at(step, message, key) for key in keys if loaded(key) in numbers)
    for step, each in subject.expressions:
        sides = set(map(loaded, each.operands if _sign(each) in _ORDERINGS else ()))
        if None not in sides and sides & numbers:
            yield at(step, message, each)


@rule(
    _OUTER_JOIN,
    "-out = FILTER j BY sold > 0;",
    "+out = FILTER j BY sold > 0 OR sold IS NULL;",
)
def undone_outer_join(subject: Subject) -> Iterator[Hit]:
    """A FILTER drops every unmatched row that an outer JOIN kept."""
    origins = Origins(lambda place: _is_last_stop(place) or len(subject.consumers[place[0]]) > 1)

    def needed(condition: ex.Expression) -> set[tuple[op.Operator, int]]:
        """The optional sides without which it cannot be true."""
        if (sign := _sign(condition)) in ("AND", "OR"):
            terms = [condition]
            for term in terms:  # grows. A long IN is deeper than the limit on recursion
                terms += term.operands if _sign(term) == sign else ()
            sides = [needed(each) for each in terms if _sign(each) != sign]
            return set.union(*sides) if sign == "AND" else set.intersection(*sides)
        operands = [condition]
        for each in map(bare, operands):  # grows
            operands += each.operands if _sign(each) in _PASS_NULL_ON else ()
        places = [origins.of(place) for each in operands if (place := place_of(bare(each)))]
        return {side for side in map(_optional_side, places) if side and len(subject.consumers[side[0]]) == 1}

    advice = "Filter before the JOIN, allow for null, or make the JOIN inner."
    for step in subject.model.operators:
        if isinstance(step, op.Filter) and step.statement and step.statement.verb == "FILTER":
            for join, side in needed(step.condition):
                message = f"This drops every row with no match in '{join.inputs[side].alias}'. {advice}"
                yield at(step, message, step.condition)


@rule(
    _OUTER_JOIN,
    "-out = FOREACH (GROUP j ALL) GENERATE COUNT(j);",
    "+out = FOREACH (GROUP j ALL) GENERATE COUNT_STAR(j);",
)
def count_skips_nulls(subject: Subject) -> Iterator[Hit]:
    """COUNT skips rows whose first column an outer JOIN left null."""
    origins = Origins(lambda at: _is_last_stop(at) or (isinstance(at[0], op.Join) and all(at[0].is_inner)))

    def sources(keys: Iterable[ex.Expression]) -> set[Place]:
        return {origins.of(place) for each in keys if (place := place_of(bare(each)))}

    knows_both = {step for step, each in subject.expressions if _builtin(each) == "COUNT_STAR"}
    for step, each in subject.expressions:
        match each.operands if _builtin(each) == "COUNT" and step not in knows_both else ():
            case [ex.Column(relation=op.Group() as group, index=bag)] if bag:
                side = _optional_side(origins.of((group.inputs[bag - 1], 0)))
                # For each key of the kept input, COUNT rightly gives the number of matches.
                if side and sources(group.keys[bag - 1]).isdisjoint(sources(side[0].expressions)):
                    message = "COUNT skips the rows whose first column is null after the outer JOIN."
                    yield at(step, f"{message} Use COUNT_STAR, or name the column to count.", each)


def _optional_side(place: Place) -> tuple[op.Operator, int] | None:
    """The outer JOIN and its input, if the column is null where that input has no match."""
    join = place[0]
    if isinstance(join, op.Join) and (side := side_of(place)) and not join.is_inner[side[0]]:
        return join, side[0]
    return None


def _is_last_stop(place: Place) -> bool:
    """Whether the column's nulls arise here, or the script may have dealt with them."""
    return isinstance(place[0], op.Filter | op.Group) or bool(_optional_side(place))


@rule(
    " a = FOREACH sales GENERATE (float)price AS price;",
    "-b = FOREACH sales GENERATE (double)price AS price;",
    "+b = FOREACH sales GENERATE (float)price AS price;",
    " out = JOIN a BY price, b BY price;",
)
def mismatched_types(subject: Subject) -> Iterator[Hit]:
    """A JOIN matches a float with a double, or a UNION's inputs differ in width."""
    for step in (each for each in subject.model.operators if each not in subject.unsure):
        if isinstance(step, op.Join | op.Group):
            for keys in zip(*step.keys, strict=False):
                if {"float", "double"} <= {(each if each.node else bare(each)).type_name for each in keys}:
                    yield at(step, "One key is a float and another a double, so 0.1 does not match 0.1.")
        widths = sorted({len(each.schema) for each in step.inputs if each.schema})
        if isinstance(step, op.Union) and not step.schema and len(widths) > 1:
            yield at(step, f"The inputs have {widths[0]} and {widths[-1]} columns. Try UNION ONSCHEMA.")
