"""Pig's syntax tree. Edit a script at these spans: the plan turns IN into OR, and CASE into `?:`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pigunit_py.script.source_map import Span

CALL, RENAME, MACRO = "MACRO_INLINE", "REALIAS", "MACRO_DEF"
_NO_ROWS = ("DEFINE", "IMPORT", "REGISTER", MACRO, RENAME)
_BRANCHES = ("SPLIT_BRANCH", "OTHERWISE")
_MANY_INPUTS = ("COGROUP", "CROSS", "GROUP", "JOIN", "MAPREDUCE", "UNION")
_ONE_INPUT = (
    "CUBE",
    "DISTINCT",
    "FILTER",
    "FOREACH",
    "JOIN_ITEM",
    "LIMIT",
    "ORDER",
    "RANK",
    "SAMPLE",
    "STORE",
    "STREAM",
)


@dataclass(eq=False)
class Node:
    """A node of the tree that Pig's QueryParser.g builds, with two changes.

    A function's node has its whole name as `text`, and only its arguments as children. The PERIOD of `a.b`
    and the POUND of `a#'b'` have `a` as their first child.
    """

    kind: str  # the grammar's name for it, such as FILTER, NUM_OP_GT, FUNC_EVAL or BIN_EXPR
    text: str  # of its own token, with parameters filled in
    source: str = field(repr=False)  # all of it, with parameters filled in
    span: Span | None = field(repr=False)  # all of it. None if the engine added the statement
    token: Span | None = field(repr=False)  # its keyword, sign or name, if it has one
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def child(self, *kinds: str) -> "Node | None":
        return next((each for each in self.children if each.kind in kinds), None)


@dataclass(eq=False)
class Statement:
    """A statement of Pig Latin. One in a macro has a Statement for each call."""

    node: Node = field(repr=False)
    span: Span | None  # None if the engine added it
    is_replaced: bool = False  # if so, `node` is what the test gave in its place
    caller: "Statement | None" = field(default=None, repr=False)  # the call or IMPORT that brought it in
    body: list["Statement"] = field(default_factory=list, repr=False)  # what this call or IMPORT brings in

    @property
    def clause(self) -> Node:
        """What follows `alias =`."""
        if self.node.kind != "STATEMENT":
            return self.node
        return next(each for each in self.node.children if each.kind != "IDENTIFIER")

    @property
    def verb(self) -> str:
        """Such as LOAD, SPLIT or DEFINE; or CALL, RENAME, or MACRO for a macro's definition."""
        return MACRO if self.clause.child(MACRO) else self.clause.kind

    @property
    def handles_rows(self) -> bool:
        return self.verb not in _NO_ROWS

    @property
    def outputs(self) -> list[Node]:
        """The aliases that it defines, as written: Pig renames those inside a macro only later."""
        if self.verb == "SPLIT":
            return [each.children[0] for each in self.node.children if each.kind in _BRANCHES]
        if self.verb == CALL:
            return self.node.children[1].children
        first = self.node.children[:1] if self.node.kind in ("STATEMENT", RENAME) else []
        return [each for each in first if each.kind == "IDENTIFIER" and each.text != "____RESERVED____"]

    @property
    def inputs(self) -> list[Node]:
        """The aliases that it takes rows from, `@` among them. For a call, every argument."""
        if self.verb in (CALL, RENAME):
            return self.node.children[2].children if self.verb == CALL else self.node.children[1:]
        found, pending = [], [self.clause] if self.handles_rows else []
        for clause in pending:  # grows, as a statement in brackets can be an input
            parts = clause.children if clause.kind in _MANY_INPUTS else clause.children[:1]
            found += [each for each in parts if each.kind in ("IDENTIFIER", "ARROBA")]
            pending += [each for each in parts if each.kind in (*_MANY_INPUTS, *_ONE_INPUT)]
        return found

    @property
    def name(self) -> str:
        """Of the macro that it calls or defines, or the function or command that it defines."""
        return self.clause.children[0].text if self.verb in (CALL, MACRO, "DEFINE") else ""

    def walk(self) -> Iterator["Statement"]:
        """This statement, and then all that it brings in."""
        yield self
        for each in self.body:
            yield from each.walk()

    @property
    def calls(self) -> list["Statement"]:
        """The calls of macros that led here, from the outermost."""
        if not self.caller:
            return []
        return self.caller.calls + [self.caller] * (self.caller.verb == CALL)
