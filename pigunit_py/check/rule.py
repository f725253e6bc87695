"""What a rule is, and what it is given."""

import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model, is_guess
from pigunit_py.plan.syntax import Statement
from pigunit_py.script import placeholders, scan
from pigunit_py.script.scan import REFERENCE, Kind, Reference
from pigunit_py.script.source_map import Span

_OPEN = {"bytearray", "map", "tuple", "bag"}  # types that a missing loader could make more exact


class Subject:
    """A script's model, with the facts that several rules need."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.consumers: defaultdict[op.Operator, list[op.Operator]] = defaultdict(list)
        self.unsure: set[op.Operator] = set()  # whose columns may differ with the real jars and parameters
        self.unread: set[op.Operator] = set()  # the part of those where even the columns' names may differ
        for step in model.operators:
            sources = step.sources
            for source in sources:
                self.consumers[source].append(step)
            is_made_up = isinstance(step, op.Load | op.Foreach | op.Stream) and self.is_made_up(
                step.statement
            )
            if is_made_up or isinstance(step, op.Unknown) or not self.unread.isdisjoint(sources):
                self.unread.add(step)
            is_typed = (
                isinstance(step, op.Load) and step.schema and _OPEN.isdisjoint(it.type for it in step.schema)
            )
            if (
                step in self.unread
                or (is_guess(step) and not is_typed)
                or not self.unsure.isdisjoint(sources)
            ):
                self.unsure.add(step)

    @functools.cached_property
    def expressions(self) -> list[tuple[op.Operator, ex.Expression]]:
        return [(step, each) for step in self.model.operators for each in step.walk()]

    def is_made_up(self, statement: Statement | None) -> bool:
        """Whether a parameter with no value supplies some of its Pig Latin, or a loader's argument."""
        return any(
            placeholders.matters(use) and (use.token.kind is not Kind.STRING or each.verb == "LOAD")
            for each in with_calls(statement)
            for use in self.made_up_in(each.span)
        )

    def made_up_in(self, span: Span | None) -> list[Reference]:
        """The uses of parameters whose values are not known, in the statement that has this span."""
        statement = span and span.script.statement_at(span.start)
        return self._made_up.get(statement, []) if statement else []

    @functools.cached_property
    def _made_up(self) -> dict[scan.Statement, list[Reference]]:
        names, uses = set(self.model.placeholders), defaultdict(list)
        for each in (each for script in self.model.scripts for each in script.declarations()):
            used = {found[1] or found[2] for found in REFERENCE.finditer(each.value.text)}
            names |= {each.name} if each.value.kind is Kind.BACKTICKS or used & names else set()
        for use in (use for script in self.model.scripts for use in script.references()):
            if use.name in names:
                uses[use.statement].append(use)
        return dict(uses)


def with_calls(statement: Statement | None) -> list[Statement]:
    """The calls of macros that led to it, from the outermost, and then the statement."""
    return [*statement.calls, statement] if statement else []


@dataclass(frozen=True)
class Hit:
    span: Span | None
    message: str
    statement: Statement | None  # a pragma counts on its lines too, and on those of the calls that led to it


def at(step: op.Operator, message: str, part: ex.Expression | None = None) -> Hit:
    """At the expression, if Pig did not add it, and otherwise at the step."""
    nodes = [*(each.node for each in (part.walk() if part else ())), step.node]
    spans = [*(node.span for node in nodes if node), step.statement.span if step.statement else None]
    return Hit(next(filter(None, spans), None), message, step.statement)


Find = Callable[[Subject], Iterable[Hit]]


@dataclass(frozen=True)
class Rule:
    name: str
    summary: str
    example: str  # its lines start with `-` if they are wrong, `+` if they are right, and otherwise a space
    find: Find


def rule(*example: str) -> Callable[[Find], Rule]:
    """The function gives the rule its name, and its docstring is the rule's entry in the reference."""
    return lambda find: Rule(
        find.__name__.replace("_", "-"), inspect.getdoc(find) or "", "\n".join(example), find
    )
