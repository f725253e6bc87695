"""The expressions of Pig's logical plan, after Pig has checked their types and added its casts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pigkit.schema import UNTYPED, Field
from pigunit_py.plan.syntax import Node

if TYPE_CHECKING:
    from pigunit_py.plan.operators import Operator

BUILTIN = "org.apache.pig.builtin."
SAME_COLUMN = "org.apache.pig.impl.builtin.IdentityColumn"  # around a column that is generated twice
PIGS_OWN = (BUILTIN, "org.apache.pig.impl.")


@dataclass(eq=False, kw_only=True)
class Expression:
    type: Field | None  # None for `*` or a range where there is no schema
    operands: Sequence["Expression"]
    node: Node | None = field(repr=False)  # None if Pig added it

    @property
    def type_name(self) -> str:
        return (self.type or UNTYPED).type

    def walk(self) -> Iterator["Expression"]:
        """This expression and all inside it, each before its operands."""
        pending = [self]
        while pending:
            yield (expression := pending.pop())
            pending += reversed(expression.operands)


@dataclass(eq=False, kw_only=True)
class Column(Expression):
    """A column of the row that `relation` is giving."""

    relation: "Operator" = field(repr=False)
    index: int


@dataclass(eq=False, kw_only=True)
class Columns(Expression):
    """`*` or `a..b`. Where there is a schema, Pig has mostly turned these into a Column each."""

    relation: "Operator" = field(repr=False)
    first: int
    last: int | None  # None for all the rest


@dataclass(eq=False, kw_only=True)
class Scalar(Expression):
    """`totals.n`: a column of the only row of another relation."""

    relation: "Operator" = field(repr=False)
    index: int


@dataclass(eq=False, kw_only=True)
class NestedRows(Expression):
    """The bag that an operator inside a FOREACH gives."""

    relation: "Operator" = field(repr=False)


@dataclass(eq=False, kw_only=True)
class Constant(Expression):
    value: bool | int | float | str | None  # a big number, tuple, bag or map is Pig's text for it


@dataclass(eq=False, kw_only=True)
class Operation(Expression):
    """A sign such as `+` or `<=`; or AND, OR, NOT, MATCHES, IS NULL or NEGATE."""

    sign: str


@dataclass(eq=False, kw_only=True)
class Choice(Expression):
    """`?:`, whose operands are the condition and the two values. A CASE is a chain of these."""


@dataclass(eq=False, kw_only=True)
class Cast(Expression):
    pass


@dataclass(eq=False, kw_only=True)
class Call(Expression):
    function: str  # the class's full name. Pig has chosen it by the types, such as LongSum for SUM
    arguments: Sequence[str]  # of its constructor
    is_deterministic: bool
    is_guess: bool  # if the class is not there, so that its type is made up
    # Only in a Model, under `USING jython`: the function's file and first line, the fewest and the most
    # arguments that it takes (None for any number), and whether its `/` is Python 3's.
    jython: tuple[str, int, int, int | None, bool] | None = None


@dataclass(eq=False, kw_only=True)
class Fields(Expression):
    """`a.b` or `a.(b, c)`, of a tuple or of a bag's tuples."""

    indexes: Sequence[int]


@dataclass(eq=False, kw_only=True)
class Lookup(Expression):
    """`a#'key'`"""

    key: str | None
