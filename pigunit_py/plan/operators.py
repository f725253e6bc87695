"""The operators of Pig's logical plan.

Pig's plumbing is left out: the splits before an alias that is used twice, and the files that hold scalars.
A statement can have several operators, such as a CUBE or a cast after `AS`, and `b = a;` has none.
"""

import graphlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pigkit.schema import Field
from pigunit_py.plan.expressions import Expression, NestedRows, Scalar
from pigunit_py.plan.syntax import Node, Statement


@dataclass(eq=False, kw_only=True)
class Operator:
    alias: str | None  # as Pig knows it. Inside a macro that is `macro_NAME_ALIAS_0`
    schema: tuple[Field, ...] | None
    inputs: Sequence["Operator"] = field(repr=False)
    node: Node | None = field(repr=False)  # its keyword's, or the alias of a SPLIT's branch
    statement: Statement | None = field(repr=False)  # both are None if Pig added the operator

    @property
    def expressions(self) -> Sequence[Expression]:
        return ()

    def walk(self) -> Iterator[Expression]:
        """Every expression in it, also in its nested operators."""
        for expression in self.expressions:
            yield from expression.walk()

    @property
    def sources(self) -> list["Operator"]:
        """Its inputs, and the relations that it takes scalars from."""
        return [*self.inputs, *(each.relation for each in self.walk() if isinstance(each, Scalar))]


@dataclass(eq=False, kw_only=True)
class _File(Operator):
    location: str  # made absolute by its function
    function: str  # the class's full name
    arguments: Sequence[str]
    is_guess: bool  # if the script's own function is not there or needs data, and PigStorage stands in


@dataclass(eq=False, kw_only=True)
class Load(_File):
    """Its input, if it has one, is the STORE that wrote the location in the same batch, or a Native."""


@dataclass(eq=False, kw_only=True)
class Store(_File):
    """In a Model, a DUMP is a Store too, whose statement `is_replaced`."""


@dataclass(eq=False, kw_only=True)
class Filter(Operator):
    """Also a SAMPLE, an ASSERT, and each branch of a SPLIT."""

    condition: Expression

    @property
    def expressions(self) -> Sequence[Expression]:
        return [self.condition]


@dataclass(eq=False, kw_only=True)
class Foreach(Operator):
    items: Sequence[Expression]
    flattened: Sequence[bool]  # for each item
    widths: Sequence[int] | None  # how many columns each item makes; None if there is no schema

    @property
    def expressions(self) -> Sequence[Expression]:
        return self.items

    @property
    def nested(self) -> list[Operator]:
        """The operators inside its block that lead to an item, each after its inputs."""
        used = [each.relation for item in self.items for each in item.walk() if isinstance(each, NestedRows)]
        return _in_order(used, lambda each: () if isinstance(each, BagRows) else each.inputs)

    def walk(self) -> Iterator[Expression]:
        for operator in self.nested:
            yield from operator.walk()
        yield from super().walk()


@dataclass(eq=False, kw_only=True)
class BagRows(Operator):
    """Inside a FOREACH: the tuples of the bag in one column of the row that its input is giving."""

    column: int


@dataclass(eq=False, kw_only=True)
class _ByKeys(Operator):
    keys: Sequence[Sequence[Expression]]  # for each input. GROUP ALL has the constant 'all'
    is_inner: Sequence[bool]  # for each input, whether a result needs a row of it. LEFT is (True, False)
    method: str  # in lower case: hash, regular, replicated, skewed, merge and so on

    @property
    def expressions(self) -> Sequence[Expression]:
        return [part for key in self.keys for part in key]


@dataclass(eq=False, kw_only=True)
class Group(_ByKeys):
    pass


@dataclass(eq=False, kw_only=True)
class Join(_ByKeys):
    pass


@dataclass(eq=False, kw_only=True)
class _Sorting(Operator):
    key: Sequence[Expression]
    descending: Sequence[bool]

    @property
    def expressions(self) -> Sequence[Expression]:
        return self.key


@dataclass(eq=False, kw_only=True)
class Sort(_Sorting):
    pass


@dataclass(eq=False, kw_only=True)
class Rank(_Sorting):
    """With no key, it numbers the rows as they come."""

    is_dense: bool


@dataclass(eq=False, kw_only=True)
class Limit(Operator):
    count: int | Expression

    @property
    def expressions(self) -> Sequence[Expression]:
        return [] if isinstance(self.count, int) else [self.count]


@dataclass(eq=False, kw_only=True)
class Distinct(Operator):
    pass


@dataclass(eq=False, kw_only=True)
class Union(Operator):
    """For ONSCHEMA, Pig has put a Foreach before each input whose columns need to move."""


@dataclass(eq=False, kw_only=True)
class Cross(Operator):
    pass


@dataclass(eq=False, kw_only=True)
class Stream(Operator):
    command: str


@dataclass(eq=False, kw_only=True)
class Native(Operator):
    """The program of a NATIVE or MAPREDUCE statement, between its Store and its Load."""


@dataclass(eq=False, kw_only=True)
class Unknown(Operator):
    """Takes the place of a statement that Pig refuses. Its inputs are the aliases that it names."""


def upstream(operators: Iterable[Operator]) -> list[Operator]:
    """These operators and all that they are computed from, each after its sources."""
    return _in_order(operators, lambda each: each.sources)


def _in_order(last: Iterable[Operator], before: Callable[[Operator], Sequence[Operator]]) -> list[Operator]:
    earlier: dict[Operator, Sequence[Operator]] = {}
    pending = list(last)
    for operator in pending:  # grows. A long script is deeper than Python's limit on recursion
        if operator not in earlier:
            earlier[operator] = before(operator)
            pending += earlier[operator]
    return list(graphlib.TopologicalSorter(earlier).static_order())
