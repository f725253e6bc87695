"""Finds the columns that a script takes from a LOAD or a function that declares none."""

import difflib
from collections.abc import Iterator, Sequence

from pigunit_py.draft.usage import short_name
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model, Problem
from pigunit_py.plan.syntax import Node

Source = op.Load | ex.Call

_MOST_POSITIONS = 200
# The first child of these is an alias, and the others name its columns.
_OF_AN_ALIAS = ("CUBE", "FILTER", "FOREACH", "JOIN_ITEM", "NESTED_PROJ", "ORDER", "PERIOD", "RANK")
_GROUPS = ("GROUP", "COGROUP")  # which have an alias before each BY
_WITHOUT_COLUMNS = ("FIELD_DEF", "FUNC", "FUNC_REF", "STREAM", "UNION", "CROSS", "DISTINCT", "LIMIT")


def missing(problem: Problem, may_have: Sequence[Source]) -> Iterator[tuple[Source, str]]:
    """Each column that a refused statement names in vain, with the one of `may_have` that should give it."""
    statement, earlier = problem.statement, op.upstream(problem.named.values())
    if not statement or any(isinstance(each, op.Unknown) for each in earlier):
        return
    relations = {name: each for each in earlier for name in _aliases(each)} | dict(problem.named)
    for alias, column in _columns(statement.clause, "", dict.fromkeys(relations, "")):
        relation = relations.get(alias)
        if isinstance(relation, op.Group) and column.text not in ("group", alias):  # as after `a = GROUP a`
            relation = next((each for each in relation.inputs if alias in _aliases(each)), relation)
        if relation and not any(
            f"::{each.name}".endswith(f"::{column.text}") for each in relation.schema or ()
        ):
            yield from ((each, short_name(column)) for each in _sources(relation, column.text, may_have))


def _columns(node: Node, alias: str, known: dict[str, str]) -> Iterator[tuple[str, Node]]:
    """The names of columns below a node, each with the alias that it is looked up in.

    `known` has the aliases. That of a nested statement maps to the bag that its rows come from.
    """
    children = [] if node.kind in _WITHOUT_COLUMNS else node.children
    if node.kind == "IDENTIFIER" and not known.get(node.text):
        yield alias, node
    for child in children[node.kind.startswith("NESTED_CMD") :]:
        takes_alias = node.kind in _GROUPS or (node.kind in _OF_AN_ALIAS and child is children[0])
        if not (takes_alias and child.text in known):
            yield from _columns(child, alias, known)
        if takes_alias and child.kind != "BY":  # in `a.b`, `a` may also be a column
            alias = known.get(child.text) or child.text
    if node.kind.startswith("NESTED_CMD"):
        first = next((each.text for each in children[1].walk() if each.kind == "IDENTIFIER"), "?")
        known[children[0].text] = known.get(first) or first


def _aliases(operator: op.Operator) -> set[str]:
    """As Pig knows it, and as it is written, which differs in a macro."""
    outputs = operator.statement.outputs if operator.statement else []
    return {operator.alias or "", *(each.text for each in outputs if len(outputs) == 1)} - {""}


def _sources(relation: op.Operator, name: str, may_have: Sequence[Source]) -> list[Source]:
    """Those from which a column of that name would reach the relation."""
    if isinstance(relation, op.Load | op.Group):
        return [each for each in may_have if each is relation]
    if isinstance(relation, op.Foreach):
        return _through_foreach(relation, name, may_have)
    found = {each: _sources(each, name, may_have) for each in relation.inputs}
    if isinstance(relation, op.Union):  # which has a schema only if its inputs agree
        return [each for sources in found.values() for each in sources]

    def likeness(side: op.Operator) -> tuple[bool, bool, float]:
        alias = side.alias or ""
        ratio = difflib.SequenceMatcher(None, alias, name).ratio()
        return bool(found[side]), not _aliases(side).isdisjoint(name.split("::")[:-1]), ratio

    return found[max(found, key=likeness)] if found else []


def _through_foreach(foreach: op.Foreach, name: str, may_have: Sequence[Source]) -> list[Source]:
    source = foreach.inputs[0]
    for item in (each for each, is_flattened in zip(foreach.items, foreach.flattened) if is_flattened):
        if isinstance(item, ex.Call) and item in may_have:
            return [item]
        if isinstance(item, ex.NestedRows):
            bags = [each.column for each in foreach.nested if isinstance(each, op.BagRows)]
        else:
            bags = [item.index] if isinstance(item, ex.Column) else []
        for bag in filter(None, bags) if isinstance(source, op.Group) else ():
            return _sources(source.inputs[bag - 1], name, may_have)
    generates = [each for each in foreach.node.walk() if each.kind == "GENERATE"] if foreach.node else []
    takes_all = any(each.child("STAR", "COL_RANGE") for each in generates)
    return _sources(source, name, may_have) if takes_all or not generates else []


def width(load: op.Operator, model: Model) -> int:
    """How many columns a LOAD needs that the script reads only by position."""
    unnamed, positions = {load}, [0]  # the relations that may hold its whole rows
    for operator in model.operators:
        if not unnamed.isdisjoint(operator.sources):
            unnamed |= set(operator.nested if isinstance(operator, op.Foreach) else ())
            positions += [at for each in operator.walk() for at in _positions(each, unnamed)]
            if not operator.schema or any(each.type == "bag" and not each.fields for each in operator.schema):
                unnamed.add(operator)
    return min(max(positions) + 1, _MOST_POSITIONS)


def _positions(value: ex.Expression, unnamed: set[op.Operator]) -> Sequence[int]:
    if isinstance(value, ex.Fields):
        whole = value.operands[0].type
        return () if whole and whole.fields else value.indexes
    if not isinstance(value, ex.Column | ex.Columns | ex.Scalar) or value.relation.schema:
        return ()
    at = value.last or value.first if isinstance(value, ex.Columns) else value.index
    return [at] if value.relation in unnamed else ()
