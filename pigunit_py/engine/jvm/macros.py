"""Follows a script into its macros, which Pig expands anew each time that it parses the script.

We have Pig expand each call once on its own, to learn its body. The engine may then change the statements,
and every later parse gets the changed bodies, in the order in which Pig asks for them.
"""

from java.lang import Exception as JavaException
from java.util import HashMap
from org.apache.pig.parser import QueryParserDriver, QueryParserStringStream
from org.apache.pig.tools.pigstats import ScriptState

from pigkit.type_names import Any, Dict, Iterator, List, Optional, Tuple  # noqa: F401

from . import internals
from .stand_ins import StandIns  # noqa: F401
from .statements import Passage, Statement, returned_names  # noqa: F401


class Scope(object):
    """The script itself, or a macro at one call."""

    def __init__(self, caller=None, call=None, returns=()):
        # type: (Optional[Scope], Any, Any) -> None
        self.caller, self.call = caller, call
        self.last = ""  # the alias that `@` means
        self.current = {}  # type: Dict[str, Any]  # each alias's latest definition
        self._returned_as = dict(zip(call.defines, returns)) if call else {}
        if caller:
            self.current = {each: caller.current[each] for each in call.arguments if each in caller.current}

    def name(self, alias):
        # type: (str) -> str
        """What a test calls the alias."""
        return "%s.%s" % (self.call.macro, self._returned_as.get(alias, alias)) if self.call else alias

    def in_caller(self, alias):
        # type: (str) -> str
        """The alias's name in the caller. Pig renames a macro's own aliases: see its AliasMasker.g."""
        if alias in self.call.defines or alias in self.call.arguments:
            return alias
        return "macro_%s_%s_%d" % (self.call.macro, alias, self.call.earlier_calls)

    def in_plan(self, alias):
        # type: (str) -> str
        return self.caller.in_plan(self.in_caller(alias)) if self.caller else alias

    def append(self, statement, text):
        # type: (Statement, str) -> None
        """Adds a definition after the statement, and then `last = last`, so that `@` keeps its meaning."""
        # In a macro, Pig renames no alias on the right of such a `=`.
        statement.append("%s %s = %s;" % (text, self.last, self.in_plan(self.last)))

    def returned(self, alias, statement):
        # type: (str, Statement) -> bool
        """Whether the caller gets the alias as this statement defines it."""
        if not self.call or alias not in self.call.defines:
            return False
        return statement is [each for each in self.call.body.statements if alias in each.defines][-1]


class Batch(object):
    """The Pig Latin that Pig parses as one script."""

    def __init__(self):
        # type: () -> None
        self.passages = []  # type: List[Tuple[Passage, int]]  # each with its line
        self.scope = Scope()
        self.calls = {}  # type: Any  # calls by macro; Jython is slow to import Counter
        self.is_followed = True  # false from the first call whose bodies are unknown


class Macros(QueryParserStringStream.Editor):  # type: ignore[misc]
    """Edits what Pig parses: it brings in the changed bodies, and then applies the stand-ins."""

    def __init__(self, context, batches, stand_ins):
        # type: (Any, List[Batch], StandIns) -> None
        self.context, self.batches, self.stand_ins = context, batches, stand_ins
        QueryParserStringStream.editor = self
        self.returns = {}  # type: Dict[str, List[str]]
        self._seen = None  # type: Optional[List[str]]  # the bodies of the call that is being expanded
        self._due = iter(())  # type: Iterator[Passage]

    def edit(self, text, is_macro_body):
        # type: (str, bool) -> str
        if not is_macro_body:  # a parse begins
            self._due = _bodies([passage for passage, _ in self.batches[-1].passages])
        elif self._seen is not None:
            self._seen.append(text)
        else:
            body = next(self._due, None)
            if body and body.text() != body.original:
                text = body.text()
        return self.stand_ins.edit(text)

    def expand(self, call):
        # type: (Statement) -> None
        """Sets the body of a call in the script itself, and of each call inside that."""
        batch = self.batches[-1]
        if not batch.is_followed:
            return
        known = [each for passage, _ in batch.passages for each in passage.statements if each.brings_macros]
        text = "\n".join(each.original for each in known + [call])
        self._seen = []
        try:
            tree = internals.parse(text, ScriptState.get().getFileName())
            self.returns.update(returned_names(tree))
            internals.EXPAND_MACROS.invoke(QueryParserDriver(self.context, "scope", HashMap()), [tree])
        except JavaException:  # Pig reports it later, unless the macro is defined further down
            batch.is_followed = False
        else:
            for imported in self.context.macros.values():
                self.returns.update(returned_names(imported))
            self._attach(call, iter(self._seen))
        finally:
            self._seen = None

    def _attach(self, call, bodies):
        # type: (Statement, Iterator[str]) -> None
        calls = self.batches[-1].calls
        call.body, call.earlier_calls = Passage(next(bodies)), calls.get(call.macro, 0)
        calls[call.macro] = call.earlier_calls + 1
        for statement in call.body.statements:
            if statement.macro:
                self._attach(statement, bodies)


def _bodies(passages):
    # type: (List[Passage]) -> Iterator[Passage]
    for passage in passages:
        for statement in passage.statements[: passage.shown]:
            if statement.body:
                yield statement.body
                for inner in _bodies([statement.body]):
                    yield inner
            for inner in _bodies(statement.added):
                yield inner
