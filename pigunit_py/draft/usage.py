"""Guesses the types of undeclared columns and missing functions from where they stand in the syntax tree."""

import itertools
import keyword
from collections.abc import Sequence

from pigkit.schema import Field, parse_schema
from pigunit_py.model import Schema
from pigunit_py.plan.model import Model
from pigunit_py.plan.syntax import Node

_TAKES_A_BAG = ("FLATTEN", "COUNT", "COUNT_STAR", "SUM", "AVG", "MIN", "MAX", "ISEMPTY", "BAGTOSTRING")
_NEEDED_BY = {"POUND": "map", "BOOL_COND": "boolean"}


class Usage:
    def __init__(self, model: Model) -> None:
        nodes = [each for one in model.statements() if one.handles_rows for each in one.node.walk()]
        self._parents = {child: node for node in nodes for child in node.children}
        self._defined = {
            each.name: each.clause.children[-1].text for each in model.statements() if each.verb == "DEFINE"
        }

    def column(self, name: str) -> Field:
        uses = [each for each in self._parents if each.kind == "IDENTIFIER" and short_name(each) == name]
        return self._field(name, uses)

    def result(self, function: str) -> Field:
        """What the script needs a function to return. Pig casts a bytearray to any other scalar."""
        calls = self.calls(function)
        named = [each for call in calls for each in self._as_clause(call)]
        guesses = [self._field(None, calls), *named, *(self.column(each.name or "") for each in named)]
        best = next((each for each in guesses if each.type != "bytearray"), guesses[0])
        return Field(None, best.type, best.fields)

    def parameters(self, function: str) -> str:
        """The parameter list for the `def` of a stub that stands in for `function`."""
        calls = [each.children for each in self.calls(function)]
        kinds = {argument.kind for each in calls for argument in each}
        if len(set(map(len, calls))) != 1 or kinds & {"STAR", "COL_RANGE"}:
            return "*arguments"
        names: list[str] = []
        for number, argument in enumerate(calls[0], 1):
            name = short_name([*argument.walk()][-1]).strip("'")
            is_good = name.isidentifier() and name not in names and not keyword.iskeyword(name)
            names.append(name if is_good else f"argument_{number}")
        return ", ".join(names)

    def calls(self, function: str) -> list[Node]:
        calls = (each for each in self._parents if each.kind == "FUNC_EVAL")
        return [each for each in calls if function in (each.text, self._defined.get(each.text))]

    def _field(self, name: str | None, uses: Sequence[Node]) -> Field:
        """`a#'k'` makes a map of `a`, `a.b` a tuple, and `COUNT(a.b)` or `FLATTEN(a)` a bag."""
        inside: dict[str | None, Field] = {}
        kind = "bytearray"
        for use in uses:
            if (parent := self._parents[use]).children[0] is not use:
                continue
            if parent.kind in _NEEDED_BY:
                return Field(name, _NEEDED_BY[parent.kind])
            if parent.kind == "PERIOD":
                parts = [each.text for each in parent.children[1:] if each.kind == "IDENTIFIER"]
                inside |= {each: Field(each, "bytearray") for each in parts}
                is_bag = kind == "bag" or self._parents[parent].text.upper() in _TAKES_A_BAG
                kind = "bag" if is_bag else "tuple"
            elif parent.kind == "FLATTEN":
                kind, inside = "bag", inside or {each.name: each for each in self._as_clause(parent)}
        return Field(name, kind, inside.values())

    def _as_clause(self, item: Node) -> Schema:
        """In Pig's tree, the fields after AS are the item's next siblings."""
        siblings = self._parents[item].children
        after = siblings[siblings.index(item) + 1 :]
        fields = [each.source for each in itertools.takewhile(lambda each: each.kind == "FIELD_DEF", after)]
        try:
            return parse_schema(", ".join(fields)) if fields else ()
        except ValueError:
            return ()


def short_name(node: Node) -> str:
    return node.text.rpartition("::")[2]
