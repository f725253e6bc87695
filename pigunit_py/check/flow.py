"""Rules about where rows go."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pigunit_py.check.rule import Hit, Subject, at, rule, with_calls
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import files
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Command
from pigunit_py.plan.order import orders_of_all
from pigunit_py.plan.syntax import Statement
from pigunit_py.script.locations import load_paths, without_file_scheme

_SHUFFLES = (op.Group, op.Join, op.Distinct, op.Union, op.Cross, op.Sort)
_NEED_SORTED_INPUT = ("merge", "mergesparse", "collected")
_WILDCARD_ON = re.compile(r"[*?\[{].*")


@rule(
    "-a = ORDER sales BY sold DESC;",
    "-out = DISTINCT a;",
    "+a = DISTINCT sales;",
    "+out = ORDER a BY sold DESC;",
)
def lost_order(subject: Subject) -> Iterator[Hit]:
    """A later step loses the order of an ORDER before anything uses it."""
    orders = orders_of_all(subject.model.operators)
    lost_at: dict[op.Operator, op.Operator] = {}

    def loser(step: op.Operator, source: op.Operator) -> op.Operator | None:
        if isinstance(step, op.Filter | op.Foreach):  # a function of the user's may count on the order
            calls = (each.function for each in step.walk() if isinstance(each, ex.Call))
            is_plain = all(each.startswith(ex.PIGS_OWN) for each in calls)
            return lost_at.get(step) if is_plain and source in step.inputs else None
        keeps_order = isinstance(step, op.Join) and () in orders[step] and step.inputs[0] is source
        is_used = keeps_order or getattr(step, "method", "") in _NEED_SORTED_INPUT
        return step if isinstance(step, _SHUFFLES) and not is_used else None

    for step in reversed(subject.model.operators):
        losers = [loser(each, step) for each in subject.consumers[step]]
        if losers and losers[0] and all(losers):
            lost_at[step] = first = losers[0]
            if isinstance(step, op.Sort) and first.node and first.node.span:
                where = f"{first.node.kind} in line {first.node.span.line}"
                yield at(step, f"Nothing uses this order before the {where} loses it. Sort afterwards.")


@rule(
    " big = FILTER sales BY sold > 5;",
    "-out = DISTINCT sales;",
    "+out = DISTINCT big;",
)
def unused_alias(subject: Subject) -> Iterator[Hit]:
    """An alias leads to no STORE or DUMP, in a script that has one. The last statement is exempt."""
    for statement, later in _dead_ends(subject):
        # A test or a program that runs the script often reads its last alias.
        if not later and statement is not subject.model.batches[-1].statements[-1]:
            message = f"Nothing uses '{statement.outputs[0].text}', so Pig never computes it."
            yield Hit(statement.span, message, statement)


@rule(
    " a = FILTER sales BY sold > 5;",
    "-a = FILTER sales BY days > 1;",
    "+a = FILTER a BY days > 1;",
    " out = DISTINCT a;",
)
def redefined_alias(subject: Subject) -> Iterator[Hit]:
    """An alias is defined again before anything uses it."""
    for statement, later in _dead_ends(subject):
        if later and later.span:
            message = f"Line {later.span.line} defines '{statement.outputs[0].text}' again before it is used."
            yield Hit(statement.span, message, statement)


def _dead_ends(subject: Subject) -> Iterator[tuple[Statement, Statement | None]]:
    """Each statement that no other uses, with the next one that defines its alias. A call counts as one."""
    model = subject.model
    if model.problems or not any(isinstance(each, op.Store) for each in model.operators):
        return
    owners: dict[op.Operator, Statement | None] = {}
    used: set[Statement | None] = set()
    for step in model.operators:
        added_to = next(map(owners.get, step.inputs), None)  # for a step of Pig's own, such as a cast
        owner = owners[step] = with_calls(step.statement)[0] if step.statement else added_to
        used |= {owners[each] for each in step.sources} - {owner}
        used |= {owner} if isinstance(step, op.Store) else set()
    unused = set(owners.values()) - used
    shown = {word for each in model.in_order() if isinstance(each, Command) for word in each.arguments}
    for batch in model.batches:
        later: dict[str, Statement] = {}
        for statement in reversed([each for outer in batch.statements for each in outer.walk()]):
            names = [] if statement.calls else [each.text for each in statement.outputs]
            if statement in unused and names and shown.isdisjoint(names):
                yield statement, later.get(names[0])
            later |= dict.fromkeys(names, statement)


@rule(
    " out = DISTINCT sales;",
    "-rmf sales",
    "-STORE out INTO 'sales';",
    "+STORE out INTO 'new_sales';",
)
def store_over_input(subject: Subject) -> Iterator[Hit]:
    """A STORE writes over a path that the script loads. Pig refuses, unless `rmf` has deleted the input."""
    steps = defaultdict(list)
    for step in subject.model.operators:
        if isinstance(step, op.Load | op.Store) and not step.is_guess:
            steps[step.statement].append(step)
    loads: list[tuple[str, op.Load]] = []  # with the start of a path, which spares most calls of `overlap`
    for each in subject.model.in_order():
        if isinstance(each, Command):
            loads = [] if each.name in ("Move", "CD") or "-mv" in each.arguments else loads
            continue
        for step in [] if each.is_replaced else steps[each]:
            starts = [_WILDCARD_ON.sub("", it) for it in load_paths(without_file_scheme(step.location))]
            if isinstance(step, op.Load):
                loads += [(start, step) for start in starts if not step.inputs]
                continue
            for load in (
                it for start, it in loads if start.startswith(starts[0]) or starts[0].startswith(start)
            ):
                is_known = _made_up(subject, load) == _made_up(subject, step)
                if is_known and files.overlap(load.location, step.location):
                    yield at(step, f"This STORE writes where the LOAD of '{load.alias}' reads.")


def _made_up(subject: Subject, step: op.Operator) -> set[str]:
    """Two parameters may have got the same made-up value."""
    return {use.name for each in with_calls(step.statement) for use in subject.made_up_in(each.span)}
