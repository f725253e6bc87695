"""Says where in the text that Pig parsed an operator or an expression comes from.

Places are character indexes, since line numbers are ambiguous: Pig names the caller's file for a macro's
lines, and `run` mixes two scripts' lines.
"""

from org.antlr.runtime import CommonTokenStream
from org.apache.pig.parser import QueryLexer

MYPY = False
if MYPY:
    from typing import Any, Dict, List  # noqa: F401


def node_of(operator):
    # type: (Any) -> Any
    """The operator's node in the syntax tree. None for an operator that Pig added, such as a cast."""
    location = operator.getLocation()
    return location.node() if location else None


def keyword_of(node):
    # type: (Any) -> Any
    """An operator's node is its keyword, but that of a SPLIT's branch is the branch's alias."""
    return node.getParent().getParent() if node.getType() == QueryLexer.IDENTIFIER else node


class Places(object):
    def __init__(self):
        # type: () -> None
        self.texts = []  # type: List[str]  # scripts and macros' bodies, with their parameters filled in
        self._numbers = {}  # type: Dict[Any, int]  # of each character stream's text
        self._tokens = {}  # type: Dict[int, Any]

    def of_operator(self, node):
        # type: (Any) -> Dict[str, Any]
        """`at` is the index of its keyword, or of the alias for a branch of a SPLIT."""
        keyword = keyword_of(node)
        calls = [[call.getMacro(), call.getLine()] for call in keyword.getInvocationStack() or []]
        token = node.getToken()
        if node is not keyword:  # in a macro, Pig has renamed the alias and lost its token
            tokens, index = self._tokens_beside(keyword), node.getParent().getTokenStartIndex()
            while tokens.get(index).getType() == QueryLexer.COMMA or tokens.get(index).getChannel():
                index += 1
            token = tokens.get(index)
        return {"text": self._number(keyword), "at": token.getStartIndex(), "calls": calls}

    def span(self, node, keyword):
        # type: (Any, Any) -> List[int]
        """Where the node's first and last tokens start. `keyword` is that of its statement."""
        ends = node.getTokenStartIndex(), node.getTokenStopIndex()
        return [self._tokens_beside(keyword).get(index).getStartIndex() for index in ends]

    def _tokens_beside(self, keyword):
        # type: (Any) -> Any
        number = self._number(keyword)
        if number not in self._tokens:
            stream = keyword.getToken().getInputStream()
            stream.reset()
            self._tokens[number] = CommonTokenStream(QueryLexer(stream))
            self._tokens[number].fill()
        return self._tokens[number]

    def _number(self, node):
        # type: (Any) -> int
        stream = node.getToken().getInputStream()
        if stream not in self._numbers:
            text = stream.substring(0, stream.size() - 1)
            if text not in self.texts:
                self.texts.append(text)
            self._numbers[stream] = self.texts.index(text)
        return self._numbers[stream]
