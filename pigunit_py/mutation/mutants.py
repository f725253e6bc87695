"""The bugs to plant in a script. Their places come from Pig's syntax tree, and their types from its plan."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from pigkit.schema import Field
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model
from pigunit_py.plan.syntax import Node, Statement
from pigunit_py.script.source_map import Span

Edit = tuple[Span | None, str | None]  # a place and its new text; None where a parameter hides either
Change = tuple[str, Sequence[Edit]]  # a kind of bug, and its edits from left to right

_NEGATED = {"EQ": "!=", "NE": "==", "GT": "<=", "GTE": "<", "LT": ">=", "LTE": ">"}
_OTHER_BOUND = {"GT": ">=", "GTE": ">", "LT": "<=", "LTE": "<"}
_OTHER_SIGN = {"PLUS": "-", "MINUS": "+", "STAR": "/", "DIV": "*", "PERCENT": "/"}
_OTHER_AGGREGATE = {"SUM": "MAX", "AVG": "MAX", "MIN": "MAX", "MAX": "MIN"}
_OTHER_AGGREGATE |= {"COUNT": "COUNT_STAR", "COUNT_STAR": "COUNT"}
_NUMBERS = ("INTEGER", "LONGINTEGER", "FLOATNUMBER", "DOUBLENUMBER", "BIGINTEGERNUMBER", "BIGDECIMALNUMBER")
_SUFFIXES = "LlFfBbIiDd"  # of numbers, as in 1L and 1.5BD
_COLUMNS = ("IDENTIFIER", "DOLLARVAR", "GROUP")
_SIDES = ("LEFT", "RIGHT", "FULL")
# A changed ASSERT changes no row, and a SAMPLE's rows are left to chance.
_LEFT_ALONE = ("ASSERT", "SAMPLE")


@dataclass(frozen=True)
class Mutant:
    span: Span  # in the user's file
    replacement: str
    kind: str = field(compare=False)
    statements: list[Statement] = field(compare=False, repr=False)  # in a macro, one for each call

    @property
    def path(self) -> Path:
        assert self.span.path
        return self.span.path

    @property
    def script_text(self) -> str:
        """The whole file, with the bug."""
        text = self.span.script.text
        return text[: self.span.start] + self.replacement + text[self.span.end :]


def mutants(model: Model, operators: Iterable[op.Operator] | None = None) -> list[Mutant]:
    """Those in the statements of these operators. By default, that is all that leads to a STORE or DUMP."""
    if operators is None:
        operators = op.upstream(each for each in model.operators if isinstance(each, op.Store))
    found: dict[Mutant, Mutant] = {}
    for operator in operators:
        statement = operator.statement
        if not statement or statement.is_replaced or statement.verb in _LEFT_ALONE:
            continue
        changes = [each for node in statement.node.walk() for each in _of_syntax(node)]
        for kind, edits in [*changes, *_of_plan(operator, statement)]:
            if mutant := _mutant(kind, edits):
                statements = found.setdefault(mutant, mutant).statements
                statements += [statement] * (statement not in statements)
    return sorted(found, key=lambda each: (each.path, each.span.start, each.span.end, each.replacement))


def _mutant(kind: str, edits: Sequence[Edit]) -> Mutant | None:
    known = [(span, text) for span, text in edits if span and span.is_whole and text is not None]
    if len(known) < len(edits):
        return None
    first = known[0][0]
    script, replacement, end = first.script, "", first.start
    for span, text in known:
        replacement, end = replacement + script.text[end : span.start] + text, span.end
    whole = Span(script, script.path, first.start, end)
    if not script.path or replacement == whole.text or script.has_pragma("no mutate", whole.start, end):
        return None
    return Mutant(whole, replacement, kind, [])


def _written(node: Node, form: str = "{}") -> str | None:
    return form.format(node.span.text) if node.span and node.span.is_whole else None


def _without(nodes: Sequence[Node], index: int) -> Edit:
    """Takes one out of a list, along with the comma or the word between it and its neighbour."""
    kept = nodes[index - 1 if index else 1]
    left, right = (each.span for each in ((kept, nodes[index]) if index else (nodes[0], kept)))
    if not (left and right and left.is_whole and right.is_whole):
        return None, None
    return Span(left.script, left.path, left.start, right.end), _written(kept)


def _of_syntax(node: Node) -> Iterator[Change]:
    for rule in (_comparisons, _logic, _values, _branches, _relations, _joins, _sorts):
        yield from rule(node)


def _comparisons(node: Node) -> Iterator[Change]:
    sign = node.kind.partition("_OP_")[2]
    if sign in _OTHER_BOUND:
        yield "bound", [(node.token, _OTHER_BOUND[sign])]
    if sign in _NEGATED:
        yield "comparison", [(node.token, _NEGATED[sign])]
    if sign == "MATCHES" or node.kind == "IN":
        yield "comparison", [(node.span, _written(node, "(NOT {})"))]
    if node.kind == "NULL" and node.children:
        yield "null test", [(node.token, "NOT NULL") if not (no := node.child("NOT")) else (no.token, "")]


def _logic(node: Node) -> Iterator[Change]:
    if node.kind in ("AND", "OR"):
        yield from ((f"term of {node.kind}", [_without(node.children, index)]) for index in (0, 1))
    if node.kind == "NOT" and node.children:
        yield "NOT", [(node.token, "")]


def _values(node: Node) -> Iterator[Change]:
    if node.kind in _OTHER_SIGN and node.children and not _is_neutral(node.kind, node.children[1]):
        yield "arithmetic", [(node.token, _OTHER_SIGN[node.kind])]
    if node.kind == "NEG":
        yield "arithmetic", [(node.span, _written(node.children[0]))]


def _is_neutral(sign: str, right: Node) -> bool:
    """`n * 1.0` is a common way to get a double, and `n / 1.0` gives the same."""
    neutral = {"PLUS": 0, "MINUS": 0, "STAR": 1, "DIV": 1}.get(sign)
    return right.kind in _NUMBERS and Decimal(right.text.rstrip(_SUFFIXES)) == neutral


def _branches(node: Node) -> Iterator[Change]:
    parts = node.children
    if node.kind in ("BIN_EXPR", "SPLIT_BRANCH"):
        condition, kind = (
            (parts[0], "branch of ?:") if node.kind == "BIN_EXPR" else (parts[1], "branch of SPLIT")
        )
        yield from ((kind, [(condition.span, always)]) for always in ("true", "false"))
    if node.kind == "WHEN":
        yield from (("branch of CASE", [(condition.span, "false")]) for condition in parts)
    if (
        node.kind == "CASE_EXPR"
    ):  # its parts are the subject, a WHEN and a THEN for each branch; then the ELSE
        results = [*parts[2::3], *parts[len(parts) // 3 * 3 :]]
        for result, following in itertools.pairwise(results):
            yield "branch of CASE", [(result.span, _written(following))]


def _relations(node: Node) -> Iterator[Change]:
    parts = node.children
    if node.kind == "FILTER":
        yield "FILTER", [(parts[1].span, "true")]
    if node.kind == "DISTINCT":
        yield "DISTINCT", [(node.span, _written(parts[0], "FILTER {} BY true"))]
    if node.kind == "LIMIT" and len(parts) == 2:
        yield "LIMIT", [(parts[1].span, _one_more(parts[1]))]
    for side in parts if node.kind == "UNION" else ():
        if side.kind == "IDENTIFIER":
            yield "side of UNION", [(side.span, _written(side, "(FILTER {} BY false)"))]


def _joins(node: Node) -> Iterator[Change]:
    if node.kind not in ("JOIN", "GROUP", "COGROUP"):
        return
    keys = [
        each.children for holder in (node, *node.children) for each in holder.children if each.kind == "BY"
    ]
    for index in range(len(keys[0])) if keys and len(keys[0]) > 1 else ():
        yield "join key" if node.kind == "JOIN" else "group key", [_without(key, index) for key in keys]
    yield from _join_kinds(node)


def _join_kinds(node: Node) -> Iterator[Change]:
    side, outer = node.child(*_SIDES), [(each.token, "") for each in node.children if each.kind == "OUTER"]
    if side and side.kind == "FULL":
        yield from (("join kind", [(side.token, each)]) for each in ("LEFT", "RIGHT"))
    elif side:
        yield "join kind", [(side.token, ""), *outer]
        yield "join kind", [(side.token, "FULL")]
    elif node.kind == "JOIN" and len(items := [it for it in node.children if it.kind == "JOIN_ITEM"]) == 2:
        for each in ("LEFT", "RIGHT"):
            yield "join kind", [(items[0].span, _written(items[0], f"{{}} {each} OUTER"))]
    yield from (("join kind", [(each.token, "OUTER")]) for each in node.children if each.kind == "INNER")


def _sorts(node: Node) -> Iterator[Change]:
    by = node.child("BY") if node.kind == "RANK" else node if node.kind == "ORDER" else None
    parts = by.children[by is node :] if by else []
    for part, following in itertools.zip_longest(parts, parts[1:]):
        if part.kind in ("ASC", "DESC"):
            yield "sort direction", [(part.token, "ASC" if part.kind == "DESC" else "DESC")]
        elif part.kind in (*_COLUMNS, "STAR", "COL_RANGE") and getattr(following, "kind", "") not in (
            "ASC",
            "DESC",
        ):
            yield "sort direction", [(part.span, _written(part, "{} DESC"))]


def _one_more(node: Node) -> str | None:
    if node.kind not in _NUMBERS or _written(node) != node.text:  # such as a parameter
        return _written(node, "({} + 1)")
    digits = node.text.rstrip(_SUFFIXES)
    return f"{Decimal(digits) + 1}{node.text[len(digits) :]}"


def _of_plan(operator: op.Operator, statement: Statement) -> Iterator[Change]:
    """Only the plan tells a constant from a path, a column from an alias, and Pig's SUM from a user's."""
    for expression in operator.walk():
        if not (node := expression.node):
            continue
        if isinstance(expression, ex.Constant) and not isinstance(operator, op.Limit):
            yield "constant", [(node.span, _other_constant(node))]
        elif isinstance(expression, ex.Call) and expression.function.startswith("org.apache.pig.builtin."):
            yield "aggregate", [(node.token, _OTHER_AGGREGATE.get(node.text.rpartition(".")[2]))]
        elif isinstance(expression, ex.Column) and node.kind in _COLUMNS:
            kind = {"Join": "join key", "Group": "group key"}.get(type(operator).__name__, "column")
            other = _other_column(expression.relation.schema or (), expression.index)
            yield kind, [(node.span, other and other + _kept_name(expression, statement))]
        elif isinstance(expression, ex.Fields) and node.kind == "PERIOD" and len(node.children) == 2:
            whole = expression.operands[0].type
            other = _other_column(whole.fields if whole else (), expression.indexes[0])
            yield "column", [(node.children[1].span, other and other + _kept_name(expression, statement))]


def _other_constant(node: Node) -> str | None:
    if node.kind == "QUOTEDSTRING":
        text = _written(node) or ""
        return f"{text[:-1]}x'" if text.endswith("'") else "'x'"
    return _one_more(node) if node.kind in _NUMBERS else {"TRUE": "false", "FALSE": "true"}.get(node.kind)


def _other_column(schema: Sequence[Field], index: int) -> str | None:
    """The next one of the same type. After a join, one of the same name is likely to hold the same value."""
    for at in [*range(index + 1, len(schema)), *range(index)] if index < len(schema) else ():
        one, other = schema[index], schema[at]
        is_twin = one.name and other.name and one.name.split("::")[-1] == other.name.split("::")[-1]
        if (one.type, one.fields) == (other.type, other.fields) and not is_twin:
            # Pig renames a macro's aliases for each call, and calls a relation in brackets `null`.
            is_pigs_name = any(each in (other.name or "") for each in ("macro_", "null::"))
            return other.name if other.name and not is_pigs_name else f"${at}"
    return None


def _kept_name(column: ex.Expression, statement: Statement) -> str:
    """A column that GENERATE passes on must keep its name, or Pig would refuse the statements after it."""
    node, is_bag = column.node, isinstance(column, ex.Fields) and getattr(column.type, "type", "") == "bag"
    generated = [
        it for each in statement.node.walk() if each.kind == "GENERATE" for it in [*each.children, each]
    ]
    if (
        not node
        or is_bag
        or node not in generated
        or "FIELD_DEF" in generated[generated.index(node) + 1].kind
    ):
        return ""
    name = (node.children or [node])[-1]
    return (name.kind == "IDENTIFIER" and _written(name, " AS {}")) or ""
