"""What there is to cover in a file of Pig Latin: its statements, their branches, and the aliases they use.

It holds no syntax tree, so that xdist's workers can send it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pigunit_py.plan.syntax import CALL, MACRO, RENAME, Node, Statement
from pigunit_py.plan.written import UNPARSED
from pigunit_py.script.scan import Script
from pigunit_py.script.source_map import Span

_LONGEST_QUOTATION = 40
# A FILTER, JOIN, `?:`, CASE or branch of a SPLIT: its span, and its text if it is in a parameter's value.
Fork = tuple[int, int, str]


@dataclass(frozen=True)
class Branch:
    fork: Fork
    way: int  # the index of this branch's counter among those of its fork
    line: int = field(compare=False)
    missed: str = field(compare=False)  # completes "line 12 ..."


@dataclass
class Step:
    """A statement that makes or stores rows."""

    span: Span
    macro: str  # the name of the macro whose body it is in, or ""
    verb: str
    keyword: Span | None  # the verb, or the name of the macro that it calls
    callee: str  # that name
    outputs: list[Span]
    inputs: list[str]  # for a call, every argument
    dotted: list[str]  # each name that is used as in `total.n`
    location: str  # of a STORE
    is_counted: bool
    branches: list[Branch] = field(default_factory=list)

    @property
    def lines(self) -> range:
        return range(self.span.line, self.span.script.position(self.span.end - 1)[0] + 1)


class Outline:
    def __init__(self, script: Script, statements: Iterable[Statement]) -> None:
        self.script = script
        self.by_macro: dict[str, list[Step]] = {"": []}  # "" has the steps outside any macro
        self._by_start: dict[int, Step] = {}
        for statement in statements:
            if statement.verb == MACRO and statement.span:
                is_excluded = script.has_pragma("no cover", statement.span.start, statement.span.start)
                self.by_macro[statement.name] = list(self._steps(statement.body, statement.name, is_excluded))
            else:
                self.by_macro[""] += self._steps([statement], "", is_excluded=False)

    @property
    def steps(self) -> list[Step]:
        return list(self._by_start.values())

    def add_branches(self, start: int, branches: Iterable[Branch]) -> None:
        """A parameter's value can bring branches with it, so each run may find more."""
        if (step := self._by_start.get(start)) and step.is_counted:
            step.branches = list(dict.fromkeys([*step.branches, *branches]))

    def _steps(self, statements: Iterable[Statement], macro: str, is_excluded: bool) -> Iterator[Step]:
        for statement in statements:
            span, is_rename = statement.span, statement.verb == RENAME
            is_prose = statement.verb == UNPARSED and self.script.is_python
            if span and (statement.handles_rows or is_rename) and not is_prose:
                is_counted = not (
                    is_excluded or is_rename or self.script.has_pragma("no cover", span.start, span.end)
                )
                self._by_start[span.start] = step = _step(statement, span, macro, is_counted)
                self.add_branches(span.start, branches_of(statement))
                yield step


def _step(statement: Statement, span: Span, macro: str, is_counted: bool) -> Step:
    clause = statement.clause
    location = clause.child("QUOTEDSTRING") if statement.verb == "STORE" else None
    return Step(
        span=span,
        macro=macro,
        verb=statement.verb,
        keyword=(clause.children[0] if statement.verb == CALL else clause).token,
        callee=statement.name,
        outputs=[each.span or span for each in statement.outputs],
        inputs=[_written(each).strip("'") for each in statement.inputs],
        dotted=[_written(each.children[0]) for each in clause.walk() if each.kind == "PERIOD"],
        location=_written(location)[1:-1] if location else "",
        is_counted=is_counted,
    )


def fork_of(node: Node | None) -> Fork | None:
    span = node and node.span
    return (span.start, span.end, "" if span.is_whole else node.source) if node and span else None


def branches_of(statement: Statement) -> Iterator[Branch]:
    for node in statement.node.walk():
        forking = node.children[0] if node.kind in ("SPLIT_BRANCH", "OTHERWISE") else node
        for way, (shown, missed) in enumerate(_ways(node) if fork_of(forking) else ()):
            fork, places = fork_of(forking), [each.span for each in (forking, shown) if each.span]
            is_excluded = any(each.script.has_pragma("no branch", each.start, each.start) for each in places)
            if fork and missed and not is_excluded:
                yield Branch(fork, way, places[-1].line, missed)


def _ways(node: Node) -> Sequence[tuple[Node, str]]:
    """For each counter of a fork, the node whose line reports it, and what to say if it stays at 0."""
    match node.kind, node.children:
        case "FILTER", _:
            return [(node, "never kept a row"), (node, "never dropped a row")]
        case "SPLIT_BRANCH" | "OTHERWISE", [alias, *_]:
            left_out = f"never kept a row out of {_written(alias)}" * (node.kind == "SPLIT_BRANCH")
            return [(alias, f"never sent a row to {_written(alias)}"), (alias, left_out)]
        case "JOIN", _:
            return [(node, missed) for missed in _join_ways(node)]
        case "BIN_EXPR", [condition, *_]:
            return [(condition, f"never found `{_quoted(condition)}` {truth}") for truth in ("true", "false")]
        case "CASE_COND", [whens, thens]:
            return _case_ways(node, whens.children, thens.children[len(whens.children) :])
        case "CASE_EXPR", parts:  # the value, a WHEN and its THEN; that again for each WHEN; and then ELSE
            return _case_ways(node, parts[1::3], parts[len(parts) // 3 * 3 :])
    return []


def _case_ways(case: Node, whens: Sequence[Node], otherwise: Sequence[Node]) -> list[tuple[Node, str]]:
    last = (otherwise[0], "never took ELSE") if otherwise else (case, "never had a row that fits no WHEN")
    return [*((when, f"never took `WHEN {_quoted(when)}`") for when in whens), last]


def _join_ways(join: Node) -> Iterator[str]:
    """An outer join needs an unmatched row on each side that it keeps, and an inner join on any side."""
    yield "never matched a row"
    yield "" if join.child("LEFT", "RIGHT", "FULL") else "never dropped a row without a match"
    inputs = [each.children[0] for each in join.children if each.kind == "JOIN_ITEM"]
    for side, relation in zip(("left", "right"), inputs, strict=False):
        name = _written(relation) if relation.kind == "IDENTIFIER" else f"its {side} side"
        yield f"never had a row of {name} without a match" if join.child(side.upper(), "FULL") else ""


def _written(node: Node) -> str:
    return node.span.text if node.span and node.span.is_whole else node.source


def _quoted(node: Node) -> str:
    text = " ".join(_written(node).split())
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[: _LONGEST_QUOTATION - 3]}..."
