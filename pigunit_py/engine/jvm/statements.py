"""What Pig's own parser says of a piece of Pig Latin."""

from binascii import hexlify

from java.lang import Exception as JavaException
from org.antlr.runtime import CommonTokenStream, Token
from org.apache.pig.parser import QueryLexer, QueryParser, QueryParserStringStream

from pigkit.type_names import Any, Dict, List, Optional  # noqa: F401

from . import internals
from .export_syntax import children

_BRANCHES = (QueryParser.SPLIT_BRANCH, QueryParser.OTHERWISE)
_UNNAMED = "____RESERVED____"  # the alias that Pig gives a statement that starts with `=>`
_RELATIONS = (QueryParser.IDENTIFIER, QueryParser.ARROBA)


class Passage(object):
    """What Grunt hands over at a time, or the body of a macro at one call."""

    def __init__(self, text):
        # type: (str) -> None
        self.original = text
        self.statements = []  # type: List[Statement]
        self.shown = None  # type: Optional[int]  # how many statements Pig gets to see, if not all
        self._tokens = CommonTokenStream(QueryLexer(QueryParserStringStream(text, None)))
        try:
            self.tree = internals.NEW_PARSER.invoke(None, [self._tokens]).query().getTree()
        except JavaException:  # Pig reports it, with the script's line numbers
            self.tree = None
        start = 0
        for tree in children(self.tree) if self.tree else ():
            self.statements.append(Statement(tree, self._tokens, start))
            start = tree.getTokenStopIndex() + 1

    def text(self):
        # type: () -> str
        """With the changes made to its statements."""
        if self.shown is None and all(each.text == each.original for each in self.statements):
            return self.original
        return "".join(each.before + each.text for each in self.statements[: self.shown])

    def on_one_line(self):
        # type: () -> str
        """Without comments and line breaks, so that it moves no statement after it to another line."""
        tokens = [token for token in self._tokens.getTokens() if token.getType() != Token.EOF]
        return "".join(" " if token.getChannel() == Token.HIDDEN_CHANNEL else token.text for token in tokens)


class Statement(object):
    def __init__(self, tree, tokens, start):
        # type: (Any, Any, int) -> None
        self._tokens = tokens
        first = tree.getTokenStartIndex()
        self.before = tokens.toString(start, first - 1) if start < first else ""  # spaces and comments
        self.text = self.original = self._text_of(tree)
        self.defines = [each.getText() for each in defined_aliases(tree) if each.getText() != _UNNAMED]
        self.is_store = False
        self.stores = None  # type: Optional[str]  # the alias or `@`, unless it is a statement in brackets
        self.is_assignment = False  # defines one alias and does nothing else, unlike SPLIT or a macro
        self.as_clause = None  # type: Optional[str]  # of a LOAD; empty if it has none
        self.path = self.function = ""  # of a LOAD or STORE
        self.brings_macros = tree.getType() == QueryParser.IMPORT or defined_macro(tree) is not None
        self.macro = ""  # the name of the macro that it calls, if any
        self.arguments = []  # type: List[str]
        self.body = None  # type: Optional[Passage]  # macros.py sets these two
        self.earlier_calls = 0
        self.added = []  # type: List[Passage]  # the statements that a test gave in its place
        self._read(tree.getType(), children(tree))

    def replace(self, text):
        # type: (str) -> None
        self.text = own(text, self.original) + "\n" * self.original.count("\n")

    def append(self, text):
        # type: (str) -> None
        self.text += " " + own(text)

    def _read(self, kind, parts):
        # type: (int, List[Any]) -> None
        if kind == QueryParser.MACRO_INLINE:
            self.macro, self.arguments = parts[0].getText(), _texts(parts[2])
        elif self.defines and kind != QueryParser.SPLIT:
            self.is_assignment = True
            if parts[1].getType() == QueryParser.LOAD:
                clause = parts[1].getFirstChildWithType(QueryParser.AS)
                self.as_clause = self._text_of(clause) if clause else ""
                self._read_place(children(parts[1]))
        elif kind == QueryParser.STATEMENT and parts[0].getType() == QueryParser.STORE:
            self.is_store, stored = True, parts[0].getChild(0)
            self.stores = stored.getText() if stored.getType() in _RELATIONS else None
            self._read_place(children(parts[0]))

    def _read_place(self, parts):
        # type: (List[Any]) -> None
        for part in parts:
            if part.getType() == QueryParser.QUOTEDSTRING:
                self.path = part.getText()[1:-1]
            elif part.getType() in (QueryParser.FUNC, QueryParser.FUNC_REF):
                self.function = "".join(text for text in _texts(part) if not text.startswith("'"))

    def _text_of(self, tree):
        # type: (Any) -> str
        return self._tokens.toString(tree.getTokenStartIndex(), tree.getTokenStopIndex())  # type: ignore[no-any-return]


def own(text, replaced=""):
    # type: (str, str) -> str
    """Marks Pig Latin as the engine's own, with what it replaces, for script/source_map.py."""
    return "/*pigkit %s*/ %s /*pigkit end*/" % (hexlify(replaced.encode("utf-8")).decode("ascii"), text)


def returned_names(script):
    # type: (Any) -> Dict[str, List[str]]
    """For each macro that a parsed script defines, the names after RETURNS."""
    macros = filter(None, map(defined_macro, children(script)))
    return {each.getChild(0).getText(): _texts(each.getChild(1).getChild(1)) for each in macros}


def defined_macro(statement):
    # type: (Any) -> Any
    define = statement.getFirstChildWithType(QueryParser.DEFINE)
    return define if define and define.getFirstChildWithType(QueryParser.MACRO_DEF) else None


def defined_aliases(statement):
    # type: (Any) -> List[Any]
    """The nodes that name them."""
    parts = children(statement)
    if statement.getType() == QueryParser.SPLIT:
        return [each.getChild(0) for each in parts if each.getType() in _BRANCHES]
    if statement.getType() == QueryParser.MACRO_INLINE:
        return children(parts[1])
    is_assignment = statement.getType() in (QueryParser.STATEMENT, QueryParser.REALIAS)
    return [each for each in parts[:1] if is_assignment and each.getType() == QueryParser.IDENTIFIER]


def _texts(tree):
    # type: (Any) -> List[str]
    return [child.getText() for child in children(tree)]
