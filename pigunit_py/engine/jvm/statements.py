"""What Pig's own parser says of one statement."""

from java.lang import Exception as JavaException
from org.antlr.runtime import CommonTokenStream
from org.apache.pig.parser import QueryLexer, QueryParser, QueryParserStringStream

from . import internals

MYPY = False
if MYPY:
    from typing import Any, List, Optional  # noqa: F401


class Statement(object):
    def __init__(self, text):
        # type: (str) -> None
        self.defines = []  # type: List[str]
        self.stores = None  # type: Optional[str]
        self.is_assignment = False  # defines one alias and does nothing else, unlike SPLIT or a macro
        self.as_clause = None  # type: Optional[str]  # of a LOAD; empty if it has none
        self.is_valid = True
        self._tokens = CommonTokenStream(QueryLexer(QueryParserStringStream(text, None)))
        try:
            trees = _children(internals.NEW_PARSER.invoke(None, [self._tokens]).query().getTree())
        except JavaException:  # Pig reports it, with the script's line numbers
            self.is_valid, trees = False, []
        for tree in trees:
            self._read(tree, len(trees) == 1)

    def _read(self, tree, is_alone):
        # type: (Any, bool) -> None
        kind, parts = tree.getType(), _children(tree)
        if kind == QueryParser.SPLIT:
            self.defines += [branch.getChild(0).getText() for branch in parts[1:] if _is_branch(branch)]
        elif kind == QueryParser.MACRO_INLINE:
            self.defines += [alias.getText() for alias in _children(parts[1])]
        elif kind in (QueryParser.STATEMENT, QueryParser.REALIAS):
            if parts[0].getType() == QueryParser.IDENTIFIER:
                self.defines.append(parts[0].getText())
                self.is_assignment = is_alone
                if parts[1].getType() == QueryParser.LOAD:
                    self.as_clause = self._as_clause(parts[1])
            elif parts[0].getType() == QueryParser.STORE and is_alone:
                stored = parts[0].getChild(0)
                self.stores = stored.getText() if stored.getType() == QueryParser.IDENTIFIER else None

    def _as_clause(self, load):
        # type: (Any) -> str
        clause = load.getFirstChildWithType(QueryParser.AS)
        return (
            self._tokens.toString(clause.getTokenStartIndex(), clause.getTokenStopIndex()) if clause else ""
        )


def _is_branch(tree):
    # type: (Any) -> bool
    return tree.getType() in (QueryParser.SPLIT_BRANCH, QueryParser.OTHERWISE)


def _children(tree):
    # type: (Any) -> List[Any]
    return [tree.getChild(index) for index in range(tree.getChildCount())]
