"""Turns Pig's syntax trees into flat lists, of which plan/decoding.py makes dataclasses."""

from java.lang import Exception as JavaException
from org.antlr.runtime import CommonTokenStream
from org.apache.pig.parser import QueryLexer, QueryParser, QueryParserStringStream

from pigkit.type_names import Any, Dict, List, Optional, Tuple  # noqa: F401

from . import internals

FUNCTIONS = (QueryParser.FUNC_EVAL, QueryParser.FUNC, QueryParser.FUNC_REF)


class Text(object):
    """A script, an imported file, or a macro's body at one call, as Pig parsed it."""

    def __init__(self, text, name=""):
        # type: (str, str) -> None
        self._tokens = CommonTokenStream(QueryLexer(QueryParserStringStream(text, None)))
        self._numbers = {}  # type: Dict[Any, int]
        self._statements = {}  # type: Dict[int, Any]  # by the index of the first token
        self.exported = {"text": text, "name": name, "nodes": [], "error": None}  # type: Dict[str, Any]
        parser = internals.NEW_PARSER.invoke(None, [self._tokens])
        try:
            tree = parser.query().getTree()
        except JavaException as error:
            token = getattr(error, "token", None)
            index = token.getStartIndex() if token else self._tokens.getTokenSource().getCharIndex()
            self.exported["error"] = [index, _message(parser, error)]
        else:
            self._add(tree)

    def number(self, statement, path):
        # type: (Any, List[int]) -> Optional[int]
        """Finds a node of the tree that Pig made its plan of, which is a copy with other aliases."""
        node = self._statements.get(statement.getTokenStartIndex())
        for index in path:
            node = node and node.getChild(index)
        while node is not None and node not in self._numbers:  # a part of a function's name
            node = node.getParent()
        return self._numbers.get(node)

    def _add(self, tree):
        # type: (Any) -> None
        """A node is its parent's number, its kind, its text, its own token's range and its whole range."""
        self._statements = {each.getTokenStartIndex(): each for each in children(tree)}
        pending = [(each, None) for each in reversed(children(tree))]  # type: List[Tuple[Any, Optional[int]]]
        while pending:  # a long condition is deeper than the limit on recursion
            node, parent = pending.pop()
            named, below = name_parts(node), children(node)
            own = [each.getToken().getTokenIndex() for each in named or [node]]
            text = "".join(each.getText() for each in named or [node])
            whole = self._range(node.getTokenStartIndex(), node.getTokenStopIndex())
            self._numbers[node] = number = len(self.exported["nodes"])
            kind = QueryParser.tokenNames[node.getType()]
            self.exported["nodes"].append([parent, kind, text, self._range(own[0], own[-1]), whole])
            pending += [(each, number) for each in reversed(below[len(named) :])]

    def _range(self, first, last):
        # type: (int, int) -> Optional[List[int]]
        if not 0 <= first <= last:  # the grammar made the node up
            return None
        return [self._tokens.get(first).getStartIndex(), self._tokens.get(last).getStopIndex() + 1]


class Texts(object):
    """All that went into one parse: the script, each macro's body in the order of the calls, and imports."""

    def __init__(self, context, streams):
        # type: (Any, List[Any]) -> None
        imports = [(name, _stream_of(tree)) for name, tree in context.macros.items()]
        streams = list(streams) + [stream for _, stream in imports if stream]
        self._numbers = {stream: number for number, stream in enumerate(streams)}
        self._texts = [Text(each.substring(0, each.size() - 1), each.getSourceName()) for each in streams]
        self._statements = {}  # type: Dict[Any, Optional[int]]  # the number of each one's text
        self.exported = {
            "texts": [each.exported for each in self._texts],
            "imports": {name: self._numbers[stream] for name, stream in imports if stream},
        }

    def place(self, node):
        # type: (Any) -> Optional[List[int]]
        """The number of the node's text, and its own number there."""
        path = []  # type: List[int]
        while node.getParent() is not None and node.getParent().getType() != QueryParser.QUERY:
            path.insert(0, node.getChildIndex())
            node = node.getParent()
        if node not in self._statements:
            self._statements[node] = self._numbers.get(_stream_of(node))
        text = self._statements[node]
        number = None if text is None else self._texts[text].number(node, path)
        return None if text is None or number is None else [text, number]


def children(node):
    # type: (Any) -> List[Any]
    return list(node.getChildren() or [])


def name_parts(node):
    # type: (Any) -> List[Any]
    """The children that spell a function's name, if it is a function."""
    below, count = children(node) if node.getType() in FUNCTIONS else [], 1
    while count < len(below) and below[count].getType() in (QueryParser.PERIOD, QueryParser.DOLLAR):
        count += 2
    return below[:count]


def below(node):
    # type: (Any) -> List[Any]
    """The node and all below it."""
    found = [node]
    for each in found:  # grows
        found += children(each)
    return found


def _stream_of(node):
    # type: (Any) -> Any
    pending = [node]
    for each in pending:  # grows, until a node has a token that is in the text
        if each.getToken() and each.getToken().getInputStream():
            return each.getToken().getInputStream()
        pending += children(each)
    return None


def _message(parser, error):
    # type: (Any, Any) -> str
    is_from_parser = hasattr(error, "token")  # and not from the lexer
    return "%s" % (
        parser.getErrorMessage(error, parser.getTokenNames()) if is_from_parser else error.getMessage()
    )
