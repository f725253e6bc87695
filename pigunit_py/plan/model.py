"""A whole script: its statements as written, and the plan that Pig makes of them."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pigunit_py.plan.expressions import Call
from pigunit_py.plan.operators import Load, Operator, Unknown, upstream
from pigunit_py.plan.syntax import Statement
from pigunit_py.script.scan import Script
from pigunit_py.script.source_map import Span


@dataclass(frozen=True)
class Problem:
    """An error of Pig's. The model goes on after it, with an Unknown in place of the statement."""

    kind: str  # the name of the exception's class, such as UndefinedAliasException; or SyntaxError
    message: str
    span: Span | None
    statement: Statement | None = None  # None for text that does not parse
    named: Mapping[str, Operator] = field(default_factory=dict, repr=False)  # the aliases in the statement
    has_guess: bool = False  # whether the statement calls a function that is not there

    @property
    def is_certain(self) -> bool:
        """False if it may come of a guess: of a missing class or file, or of an earlier problem."""
        return not self.has_guess and not any(map(is_guess, upstream(self.named.values())))


@dataclass(frozen=True)
class Command:
    """A command of Grunt's, with its parameters filled in."""

    name: str  # of its method in GruntParser, without `process`: Register, Remove, FsCommand and so on
    arguments: Sequence[str]
    after: int  # how many of its batch's statements come before it
    batch: "Batch | None" = None  # that `exec FILE` runs


@dataclass(frozen=True)
class Batch:
    """What Pig parses as one script. A file that `exec` runs is a batch of its own."""

    statements: Sequence[Statement]  # each call and IMPORT has what it brings in as its `body`
    operators: Sequence[Operator]  # each after its sources. Those inside a FOREACH are not listed
    problems: Sequence[Problem] = ()
    commands: Sequence[Command] = ()

    def in_order(self) -> Iterator[Statement | Command]:
        """Its commands and statements, each followed by all that it brings in or runs."""
        done = 0
        for command in [*self.commands, None]:
            end = command.after if command else len(self.statements)
            yield from (each for outer in self.statements[done:end] for each in outer.walk())
            if command:
                yield command
                yield from command.batch.in_order() if command.batch else ()
            done = end


@dataclass(frozen=True)
class Model:
    batches: Sequence[Batch]  # the main one is last
    scripts: Sequence[Script]  # the main file, and then those that it imports or runs
    placeholders: Mapping[str, str]  # the made-up values of the parameters that had none
    # The names that it could call. A namespace is left out if a missing file may add to it.
    functions: Sequence[str] = ()

    def in_order(self) -> Iterator[Statement | Command]:
        return self.batches[-1].in_order()

    def statements(self) -> Iterator[Statement]:
        """Every statement, with those of imported files, and those of a macro once for each call."""
        return (each for each in self.in_order() if isinstance(each, Statement))

    @functools.cached_property
    def operators(self) -> list[Operator]:
        return [each for batch in self.batches for each in batch.operators]

    @property
    def problems(self) -> list[Problem]:
        return [each for batch in self.batches for each in batch.problems]


def is_guess(operator: Operator) -> bool:
    """Whether its columns may differ where the script has its jars and its data."""
    if isinstance(operator, Load):
        return operator.is_guess
    calls = (each for each in operator.walk() if isinstance(each, Call))
    return isinstance(operator, Unknown) or any(each.is_guess for each in calls)
