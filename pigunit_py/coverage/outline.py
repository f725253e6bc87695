"""What there is to cover in a file of Pig Latin: its statements, their branches, and the aliases they use."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pigunit_py.script.scan import Kind, Script, Statement, Token

_MANY_INPUTS = ("cogroup", "cross", "group", "join", "union")
_ONE_INPUT = ("assert", "cube", "distinct", "filter", "foreach", "limit", "order", "rank", "sample", "split")
_VERBS = (*_MANY_INPUTS, *_ONE_INPUT, "load", "mapreduce", "store", "stream")
CALL, RENAME = "call", "rename"  # the verbs of a macro's call, and of `b = a;`
_PRAGMA = re.compile(r"pragma:? *no +(cover|branch)", re.IGNORECASE)
_LONGEST_QUOTATION = 40


@dataclass(frozen=True)
class Branch:
    at: int  # the index of the FILTER, JOIN, `?` or CASE, or of the alias in a SPLIT
    way: int  # which of the counts that the probes give for that place
    line: int
    missed: str  # completes "line 12 ..."


@dataclass
class Step:
    """A statement that makes or stores rows."""

    statement: Statement
    tokens: list[Token]  # without semicolons, which Pig drops and adds
    macro: str  # the name of the macro whose body it is in, or ""
    verb: str  # in lower case
    keyword: Token  # the verb, or the name of the macro that it calls
    outputs: list[Token]
    inputs: list[str] = field(default_factory=list)  # for a call, every argument
    branches: list[Branch] = field(default_factory=list)
    is_counted: bool = True

    @property
    def start(self) -> int:
        return self.statement.start

    @property
    def names(self) -> list[str]:
        """The aliases that it defines, or else the one that it stores or checks."""
        return [token.text for token in self.outputs] or self.inputs[:1]


class Outline:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.steps: list[Step] = []
        self.returns: dict[str, list[str]] = {}  # the names of each macro's results
        self._pragmas = {
            script.position(comment.start)[0]: found[1].lower()
            for comment in script.comments
            if (found := _PRAGMA.search(comment.text))
        }
        for statement in script.statements:
            if statement.body and statement.tokens[0].text.lower() == "define":
                self._add_macro(statement)
            else:
                self._add(statement, "", is_excluded=False)

    def line(self, index: int) -> int:
        return self.script.position(index)[0]

    def lines(self, step: Step) -> range:
        return range(self.line(step.start), self.line(step.statement.end - 1) + 1)

    @functools.cached_property
    def by_macro(self) -> dict[str, list[Step]]:
        """The steps of each macro, and under "" those outside any."""
        found: dict[str, list[Step]] = {"": []}
        for step in self.steps:
            found.setdefault(step.macro, []).append(step)
        return found

    def _add_macro(self, definition: Statement) -> None:
        words = [token.text for token in definition.tokens if token.kind is Kind.WORD]
        name, returns = words[1], words[[word.lower() for word in words].index("returns") + 1 :]
        self.returns[name] = [word for word in returns if word.lower() != "void"]
        for statement in definition.body:
            self._add(statement, name, self._pragmas.get(self.line(definition.start)) == "cover")

    def _add(self, statement: Statement, macro: str, is_excluded: bool) -> None:
        step = None if statement.command else _step(statement, macro)
        # An embedded script's strings also hold prose, such as "Load the points".
        if not step or (self.script.is_python and statement.tokens[-1].text not in (";", "}")):
            return
        is_excluded |= any(self._pragmas.get(line) == "cover" for line in self.lines(step))
        step.is_counted = not is_excluded and step.verb != RENAME
        if step.is_counted:
            for at, way, shown, missed in self._branches(step):
                if "branch" not in (self._pragmas.get(self.line(token.start)) for token in (at, shown)):
                    step.branches.append(Branch(at.start, way, self.line(shown.start), missed))
        self.steps.append(step)

    def _branches(self, step: Step) -> Iterator[tuple[Token, int, Token, str]]:
        """For each branch: its token, its `way`, the token whose line reports it, and its `missed` text."""
        tokens = step.tokens
        for index, token in enumerate(tokens):
            word, before = token.text.lower(), tokens[index - 1]
            if "." in [each.text for each in tokens[max(index - 1, 0) : index + 2]] and word in _VERBS:
                continue  # part of a function's name, such as text.join
            if word == "filter":
                yield token, 0, token, "never kept a row"
                yield token, 1, token, "never dropped a row"
            elif word in ("if", "otherwise") and step.verb == "split":
                yield before, 0, before, f"never sent a row to {before.text}"
                if word == "if":
                    yield before, 1, before, f"never kept a row out of {before.text}"
            elif word == "join":
                yield from ((token, way, token, missed) for way, missed in _join_ways(tokens, index))
            elif word == "?":
                condition = self._quote(tokens[_opening(tokens, index) + 1 : index])
                yield token, 0, token, f"never found `{condition}` true"
                yield token, 1, token, f"never found `{condition}` false"
            elif word == "case":
                yield from ((token, way, *each) for way, each in enumerate(self._case_ways(tokens, index)))

    def _case_ways(self, tokens: Sequence[Token], case: int) -> Iterator[tuple[Token, str]]:
        last = tokens[case], "never had a row that fits no WHEN"
        when = case
        for index in _level(tokens, case + 1):
            word = tokens[index].text.lower()
            if word == "when":
                when = index
            elif word == "then":
                yield tokens[when], f"never took `{self._quote(tokens[when:index])}`"
            elif word == "else":
                last = tokens[index], "never took ELSE"
        yield last

    def _quote(self, tokens: Sequence[Token]) -> str:
        text = " ".join(self.script.text[tokens[0].start : tokens[-1].end].split()) if tokens else ""
        return text if len(text) <= _LONGEST_QUOTATION else f"{text[: _LONGEST_QUOTATION - 3]}..."


def nesting(token: Token) -> int:
    """1 if the token opens a bracket or a CASE, and -1 if it closes one."""
    word = token.text.lower()
    return (word in ("(", "[", "{", "case")) - (word in (")", "]", "}", "end"))


def _level(tokens: Sequence[Token], start: int) -> Iterator[int]:
    """The indexes of the tokens at the bracket depth of `start`, up to the bracket that closes it."""
    depth = 0
    for index in range(start, len(tokens)):
        if not depth:
            yield index
        if (depth := depth + nesting(tokens[index])) < 0:
            return


def _opening(tokens: Sequence[Token], index: int) -> int:
    """The index of the bracket that this token is in."""
    depth = 0
    while index >= 0 and depth <= 0:
        index -= 1
        depth += nesting(tokens[index])
    return index


def _step(statement: Statement, macro: str) -> Step | None:
    tokens = [token for token in statement.tokens if token.text != ";"]
    texts = [token.text for token in tokens]
    head = 0
    while texts[head + 1 : head + 2] == [","]:
        head += 2
    outputs = tokens[: head + 1 : 2] if texts[head + 1 : head + 2] == ["="] else []
    head = head + 2 if outputs or texts[:2] == ["=", ">"] else 0
    head += texts[head : head + 1] == ["("]
    if head >= len(tokens) or tokens[head].kind is not Kind.WORD:
        return None
    verb, rest = texts[head].lower(), tokens[head + 1 :]
    if verb in _VERBS:
        inputs = list(_inputs(tokens, head))
    elif rest and rest[0].text == "(":
        verb, inputs = CALL, [token.value for token in rest if token.kind is not Kind.MARK]
    elif outputs and not rest:
        verb, inputs = RENAME, [texts[head]]
    else:
        return None
    if verb == "split":
        ends = [index for index, text in enumerate(texts) if text.lower() in ("if", "otherwise")]
        outputs = [tokens[index - 1] for index in ends]
    return Step(statement, tokens, macro, verb, tokens[head], outputs, inputs)


def _operands(tokens: Sequence[Token], verb: int) -> list[int]:
    """The index at which each relation after a verb starts: an alias, `@`, or a statement in brackets."""
    word, first = tokens[verb].text.lower(), verb + 1
    first += [token.text.lower() for token in tokens[first : first + 1]] == ["onschema"]
    starts = [] if word in ("load", "mapreduce") else [first]
    if word in _MANY_INPUTS:
        starts += [index + 1 for index in _level(tokens, first) if tokens[index].text == ","]
    return [index for index in starts if index < len(tokens)]


def _inputs(tokens: Sequence[Token], verb: int) -> Iterator[str]:
    pending = _operands(tokens, verb)
    for index in pending:  # grows as statements in brackets are opened
        if tokens[index].text != "(":
            yield tokens[index].text
        elif index + 1 < len(tokens):
            pending += _operands(tokens, index + 1)


def _join_ways(tokens: Sequence[Token], join: int) -> Iterator[tuple[int, str]]:
    """An outer join needs an unmatched row on each side that it keeps, and an inner join on any side."""
    yield 0, "never matched a row"
    words = {tokens[index].text.lower() for index in _level(tokens, join + 1)}
    if not words & {"left", "right", "full"}:
        yield 1, "never dropped a row without a match"
    for way, side, index in zip((2, 3), ("left", "right"), _operands(tokens, join), strict=False):
        if words & {side, "full"}:
            name = tokens[index].text if tokens[index].kind is Kind.WORD else f"its {side} side"
            yield way, f"never had a row of {name} without a match"
