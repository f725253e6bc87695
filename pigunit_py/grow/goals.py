"""What rows should achieve. Each goal is a small change to the script that they should make visible.

These change the plan, and mutation/ changes the text. Pig would have to parse each of its mutants again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pigkit.schema import Field
from pigunit_py.grow.functions import BUILTIN, builtin_name
from pigunit_py.grow.texts import neighbours
from pigunit_py.model import Row
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

# In the order in which they are tried.
REACH, BRANCH, BUG, COLUMN, LIMIT = range(5)
LARGEST_LIMIT = 25  # that is worth the rows to exceed it
_SIGNS = {"<": ["<=", "!="], "<=": ["<", "=="], ">": [">=", "!="], ">=": [">", "=="], "==": ["<=", ">="]}
_SIGNS |= {"+": ["-"], "-": ["+"], "*": ["/", "+"], "/": ["*"], "%": ["/"]}
_FUNCTIONS = {"SUM": ["MAX", "AVG"], "AVG": ["MAX", "MIN"], "MIN": ["MAX", "AVG"], "MAX": ["MIN", "SUM"]}
_FUNCTIONS |= {"COUNT": ["COUNT_STAR"], "COUNT_STAR": ["COUNT"]}


@dataclass(frozen=True)
class Test:
    """One term of the condition of a FILTER or `?:`."""

    condition: ex.Expression
    term: ex.Expression
    others: tuple[tuple[ex.Expression, bool], ...] = ()  # the term decides if the others have these verdicts


@dataclass(eq=False)
class Goal:
    kind: int
    operator: op.Operator  # that is changed, or that holds the change in its block
    old: Any  # an expression or operator
    new: Any = None
    then: Callable[[list[Row]], list[Row]] = lambda rows: rows  # changes the operator's rows afterwards
    test: Test | None = None  # if the change is in a condition


def goals(results: Sequence[op.Operator]) -> list[Goal]:
    found = []
    for step in op.upstream(results):
        if isinstance(step, op.Filter):
            never = _always(False, step.condition)
            found.append(Goal(REACH, step, step.condition, never, test=Test(step.condition, step.condition)))
        else:
            found.append(Goal(REACH, step, step, then=lambda rows: []))
        if step.statement and step.statement.verb in ("ASSERT", "SAMPLE"):  # no row may be dropped by these
            continue
        for each in [*(step.nested if isinstance(step, op.Foreach) else ()), step]:
            found += [Goal(kind, step, each, new) for kind, new in _operators(each)]
            test = Test(each.condition, each.condition) if isinstance(each, op.Filter) else None
            found += [goal for root in each.expressions for goal in _inside(step, root, test)]
        found += [Goal(BUG, step, step, then=then) for then in _losses(step, step in results)]
    return sorted(found, key=lambda goal: goal.kind)


def _losses(step: op.Operator, is_result: bool) -> Iterator[Callable[[list[Row]], list[Row]]]:
    """To show these, there must be several rows, equal rows, and keys that differ in only one part."""
    if is_result or isinstance(step, op.Group | op.Load):
        yield lambda rows: rows[:1]
    if is_result or isinstance(step, op.Union | op.Load):
        yield lambda rows: list(dict.fromkeys(rows))
    if isinstance(step, op.Group) and len(step.keys[0]) > 1:
        for at in range(len(step.keys[0])):
            yield lambda rows, at=at: list({_without(row[0], at): row for row in rows}.values())  # type: ignore[misc]


def _operators(step: op.Operator) -> Iterator[tuple[int, op.Operator]]:
    match step:
        case op.Join() | op.Group() if len(step.inputs) > 1:
            for at in range(len(step.inputs)):
                yield BRANCH, replace(step, is_inner=_flipped(step.is_inner, at))
            if isinstance(step, op.Join):
                yield from _other_keys(step)
        case op.Sort() | op.Rank():
            for at in range(len(step.descending)):
                yield BUG, replace(step, descending=_flipped(step.descending, at))
            if isinstance(step, op.Rank):
                yield BUG, replace(step, is_dense=not step.is_dense)
        case op.Limit(count=int(count)) if count <= LARGEST_LIMIT:
            yield LIMIT, replace(step, count=count + 1)
        case op.Distinct():
            yield BUG, op.Union(**vars(step))
        case op.Union():
            for at in range(len(step.inputs)):
                yield BUG, replace(step, inputs=_without(step.inputs, at))


def _other_keys(step: op.Join) -> Iterator[tuple[int, op.Operator]]:
    null = ex.Constant(value=None, type=None, operands=(), node=None)
    yield BRANCH, replace(step, keys=[[null]] * len(step.keys))
    for at in range(len(step.keys[0])):
        yield BUG, replace(step, keys=[_without(key, at) for key in step.keys])


def _inside(step: op.Operator, old: ex.Expression, test: Test | None) -> Iterator[Goal]:
    if test and old is test.condition:
        yield from (Goal(BRANCH, step, old, _always(verdict, old), test=test) for verdict in (False, True))
    elif test and old is test.term and not _is_logic(old):
        yield from (Goal(BUG, step, old, _always(verdict, old), test=test) for verdict in (False, True))
    yield from (Goal(BUG, step, old, new, test=test) for new in _expressions(old))
    yield from (Goal(COLUMN, step, old, new, test=test) for new in _other_columns(old))
    for at, operand in enumerate(old.operands):
        yield from _inside(step, operand, _test_of(old, at, test))


def _test_of(whole: ex.Expression, at: int, test: Test | None) -> Test | None:
    """For one operand."""
    operand = whole.operands[at]
    if isinstance(whole, ex.Choice) and not at:
        return Test(operand, operand)
    if test and isinstance(whole, ex.Operation) and _is_logic(whole):
        others = ((each, whole.sign == "AND") for each in _without(whole.operands, at))
        return Test(test.condition, operand, (*test.others, *others))
    return test


def _is_logic(expression: ex.Expression) -> bool:
    return isinstance(expression, ex.Operation) and expression.sign in ("AND", "OR", "NOT")


def _expressions(old: ex.Expression) -> Sequence[ex.Expression]:
    match old:
        case ex.Operation(sign="MATCHES", operands=[text, ex.Constant(value=str(pattern)) as constant]):
            others = [pattern.removeprefix(".*"), pattern.removesuffix(".*"), f"(?:{pattern}).*"]
            choices = [] if "(" in pattern else pattern.split("|")
            others += ["|".join(_without(choices, at)) for at in range(len(choices))]
            constants = [replace(constant, value=each) for each in others if each != pattern]
            return [replace(old, operands=[text, each]) for each in constants]
        case ex.Operation(sign="==", operands=[ex.Expression(type=Field(type="chararray")), _]):
            return []
        case ex.Operation():
            return [replace(old, sign=each) for each in _SIGNS.get(old.sign, ())]
        case ex.Constant():
            return [replace(old, value=each) for each in neighbours(old.value)]
        case ex.Call():
            return [replace(old, function=BUILTIN + each) for each in _FUNCTIONS.get(builtin_name(old), ())]
    return []


def _other_columns(old: ex.Expression) -> Sequence[ex.Expression]:
    """The two nearest columns of the same type."""
    match old:
        case ex.Column(index=index):
            fields = old.relation.schema or ()
        case ex.Fields(indexes=[index], operands=[whole]) if whole.type:
            fields = whole.type.fields
        case _:
            return []
    types = [(each.type, each.fields) for each in fields]
    near = (at for step in range(1, 9) for at in (index + step, index - step))
    alike = [at for at in near if 0 <= at < len(types) > index and types[at] == types[index]]
    if isinstance(old, ex.Column):
        return [replace(old, index=at) for at in alike[:2]]
    return [replace(old, indexes=[at]) for at in alike[:2]]


def _always(verdict: bool, condition: ex.Expression) -> ex.Constant:
    return ex.Constant(value=verdict, type=condition.type, operands=(), node=None)


def _without(items: Sequence[Any], at: int) -> tuple[Any, ...]:
    return (*items[:at], *items[at + 1 :])


def _flipped(flags: Sequence[bool], at: int) -> list[bool]:
    return [each != (place == at) for place, each in enumerate(flags)]
