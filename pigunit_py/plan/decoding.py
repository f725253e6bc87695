"""Makes the model's dataclasses of what the JVM exports; see export_syntax.py and export_plan.py there."""

import bisect
import functools
import graphlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pigkit.schema import to_fields
from pigunit_py.plan import expressions, operators
from pigunit_py.plan.model import Batch, Command, Problem
from pigunit_py.plan.syntax import CALL, Node, Statement
from pigunit_py.script import source_map
from pigunit_py.script.scan import Script
from pigunit_py.script.source_map import SourceMap, Span, Written

Exported = Mapping[str, Any]

_TWO_JAVA_CHARACTERS = re.compile("[\U00010000-\U0010ffff]")
_PLACE_IN_MESSAGE = re.compile(r"at expanding macro .*\n|<(?:file .*?, )?line \d+(?:, column \d+)?> *")


class Text:
    """A script, an imported file, or a macro's body at one call."""

    def __init__(self, exported: Exported, readings: Sequence[Sequence[Written]]) -> None:
        self._text: str = exported["text"]
        self._map = SourceMap(self._text, readings)
        # Java counts in UTF-16, so each of these makes its later indexes one too large.
        self._wide = [
            found.start() + at for at, found in enumerate(_TWO_JAVA_CHARACTERS.finditer(self._text))
        ]
        self.statements: list[Statement] = []
        self._starts: list[int] = []
        self.nodes: list[tuple[Node, Statement]] = []  # by the number that the JVM gave each
        self.problem = exported["error"] and self._syntax_error(*exported["error"])
        self._decode(exported["nodes"])

    def _decode(self, rows: Sequence[Any]) -> None:
        nodes = [Node(kind, text, "", None, self._span(own)) for _, kind, text, own, _ in rows]
        ranges = {node: whole or own for node, (*_, own, whole) in zip(nodes, rows, strict=True)}
        for node, (parent, *_) in zip(nodes, rows, strict=True):
            if parent is None:
                self._starts.append(self._index(ranges[node][0]))
                origin = self._map.origin(self._starts[-1])
                self.statements.append(
                    Statement(node, origin.span if origin else None, bool(origin and origin.is_replaced))
                )
            else:
                nodes[parent].children.append(node)
            self.nodes.append((node, self.statements[-1]))
        for node in nodes:
            _attach_projections(node, ranges)
        for node in (each for root in self.statements for each in reversed([*root.node.walk()])):
            # The grammar gives a range only to the last node that a rule makes, as in `a + b + c`.
            ends = [end for each in (node, *node.children) for end in ranges[each] or ()]
            ranges[node] = ends and [min(ends), max(ends)]
            node.span = self._span(ranges[node])
            node.source = self._text[slice(*map(self._index, ranges[node]))] if ends else ""

    def statements_above(self, line: int) -> int:
        """How many start in the first so many lines of the parsed text."""
        return bisect.bisect_left(self._starts, self._line_starts[min(line, len(self._line_starts) - 1)])

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(each) + 1 for each in self._text.split("\n"))]

    def _index(self, java_index: int) -> int:
        return java_index - bisect.bisect_left(self._wide, java_index)

    def _span(self, ends: Sequence[int] | None) -> Span | None:
        return self._map.span(*map(self._index, ends)) if ends else None

    def _syntax_error(self, index: int | None, message: str) -> Problem:
        origin = self._map.origin(len(self._text) - len(self._text.lstrip()))
        span = None if index is None else self._span([index, index + 1])
        if origin and not span:  # at a `;` or in a macro's body, only the line is known
            above = origin.span.text.split("\n")[:-1][: self._text.count("\n", 0, index or 0)]
            span = replace(origin.span, start=origin.span.start + sum(len(each) + 1 for each in above))
        return Problem("SyntaxError", message, span)


def _attach_projections(node: Node, ranges: dict[Node, Any]) -> None:
    """In Pig's tree, `.b` and `#'b'` follow what they are taken from, as its siblings."""
    children: list[Node] = []
    for child in node.children:
        if child.kind in ("PERIOD", "POUND") and children:
            child.children.insert(0, whole := children.pop())
            # A call that has a projection gets no range of its own, and would lack its `)`.
            if whole.kind == "FUNC_EVAL":
                ranges[whole] = [*(ranges[whole] or ()), ranges[child][0]]
        children.append(child)
    node.children = children


class Decoder:
    """Decodes one parse of Pig's."""

    def __init__(self, exported: Exported, scripts: Sequence[Script], earlier: Sequence[Batch] = ()) -> None:
        """`earlier` has the batches that an `exec` in this one may name."""
        self._exported, self._scripts = exported, scripts
        self._texts: dict[int, Text] = {}
        self._bodies = iter(range(1, len(exported["texts"])))
        self._refused = {tuple(each["statement"] or ()) for each in exported.get("problems", ())}
        statements = self._statements(0, None)
        self.records = records(exported["records"], self)
        outer = [self.records[number] for number in exported["operators"]]
        problems = [self._problem(each) for each in exported.get("problems", ())]
        problems += self._unparsed(exported.get("unparsed", ()))
        commands = [
            Command(
                name,
                arguments,
                self._texts[0].statements_above(line),
                None if batch is None else earlier[batch],
            )
            for name, arguments, line, batch in exported.get("commands", ())
        ]
        self.batch = Batch(statements, operators.upstream(outer), problems, commands)

    def at(self, place: Sequence[int] | None) -> tuple[Node | None, Statement | None]:
        return self._texts[place[0]].nodes[place[1]] if place and place[0] in self._texts else (None, None)

    def _readings(self, text: Exported) -> list[list[Written]]:
        return source_map.readings(self._scripts, text["name"])

    def _unparsed(self, texts: Sequence[Exported]) -> Iterator[Problem]:
        """Each is sought after the one before, since two may be spelled alike."""
        left: dict[str, list[list[Written]]] = {}
        for each in texts:
            readings = left.get(each["name"]) or self._readings(each)
            problem = Text(each, readings).problem
            if not problem.span:  # an odd quote can make Grunt and the scan end it in different places
                firsts = ((it.script, it.statement.tokens[0]) for reading in readings for it in reading)
                spans = (Span.of(*first) for first in firsts if each["text"].startswith(first[1].text))
                problem = replace(problem, span=next(spans, None))
            left[each["name"]] = [_after(problem.span, reading) for reading in readings]
            yield problem

    def _statements(self, number: int, caller: Statement | None) -> list[Statement]:
        """Pig expands the calls in this order too, so the next body is always that of the next call."""
        exported, is_macro = self._exported["texts"][number], caller and caller.verb == CALL
        readings = source_map.macro_readings(self._scripts, caller.name) if caller and is_macro else None
        text = self._texts[number] = Text(
            exported, self._readings(exported) if readings is None else readings
        )
        refused = {text.nodes[place[1]][1] for place in self._refused if place[:1] == (number,)}
        for statement in text.statements:
            statement.caller = caller
            if statement.verb == CALL and statement not in refused:
                statement.body = self._statements(next(self._bodies), statement)
            elif statement.verb == "IMPORT":
                imported = self._exported["imports"].get(statement.node.children[0].text[1:-1], 0)
                statement.body = [] if imported in self._texts else self._statements(imported, statement)
        return text.statements

    def _problem(self, exported: Exported) -> Problem:
        node, statement = self.at(exported["node"])[0], self.at(exported["statement"])[1]
        span = node.token or node.span if node else statement.span if statement else None
        message = _PLACE_IN_MESSAGE.sub("", exported["message"]).strip()
        named = {name: self.records[at] for name, at in exported["named"].items()}
        return Problem(exported["kind"], message, span, statement, named, exported["has_guess"])


def _after(span: Span | None, reading: list[Written]) -> list[Written]:
    for at, each in enumerate(reading if span else (), 1):
        if span and each.script is span.script and span.start < each.statement.end:
            return reading[at:]
    return reading


def records(exported: Sequence[Exported], decoder: Decoder | None = None) -> dict[int, Any]:
    """Each operator and expression by its number. With no `decoder`, they have no nodes."""
    made: dict[int, Any] = {}

    def decoded(value: Any) -> Any:
        if isinstance(value, list):
            return [decoded(each) for each in value]
        return made[value["#"]] if isinstance(value, dict) else value

    needs = {number: list(_referred(list(each.values()))) for number, each in enumerate(exported)}
    for number in graphlib.TopologicalSorter(needs).static_order():
        fields = {name: decoded(value) for name, value in exported[number].items()}
        name = fields.pop("class")
        fields["node"], statement = decoder.at(fields["node"]) if decoder else (None, None)
        if "schema" in fields:
            fields |= {"schema": to_fields(fields["schema"]), "statement": statement}
            made[number] = getattr(operators, name)(**fields)
        else:
            made[number] = getattr(expressions, name)(
                **fields | {"type": (to_fields(fields["type"]) or [None])[0]}
            )
    return made


def _referred(value: Any) -> Iterator[int]:
    if isinstance(value, dict):
        yield value["#"]
    for each in value if isinstance(value, list) else ():
        yield from _referred(each)
