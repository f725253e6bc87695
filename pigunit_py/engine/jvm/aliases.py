"""A PigServer that puts given rows in place of some aliases, and stores the rows of those asked for."""

import contextlib
import itertools

from java.io import BufferedReader, ByteArrayOutputStream, PrintStream, StringReader
from java.lang import Exception as JavaException
from java.lang import LinkageError, System
from org.apache.log4j import Level, LogManager
from org.apache.pig import PigServer
from org.apache.pig.impl.util import ObjectSerializer, Utils
from org.apache.pig.parser import QueryParserStringStream
from org.apache.pig.tools.pigstats import PigStats

from . import internals, messages, schemas
from .definitions import Definitions
from .macros import Batch, Macros, Scope
from .statements import Passage

MYPY = False
if MYPY:
    from typing import Any, Callable, Iterator, List, Optional, Set, Tuple  # noqa: F401

    from .definitions import Definition  # noqa: F401
    from .statements import Statement  # noqa: F401


class Server(PigServer):  # type: ignore[misc]
    storer = "org.apache.pig.builtin.BinStorage()"  # stores the aliases that a test asks for

    def __init__(self, context, job, ask):
        # type: (Any, Any, Callable[[messages.Message], Any]) -> None
        PigServer.__init__(self, context)
        self.folder = job.folder
        self.ask = ask
        self.to_replace = dict(job.given)
        self.gives_every_load = job.gives_every_load
        self.wanted = set(job.aliases)
        self.wants_stored = job.wants_stored
        self.defined = []  # type: List[str]  # outside macros
        self.definitions = Definitions()
        self.places = []  # type: List[messages.Place]  # each STORE, and each LOAD that is not replaced
        self.is_untouched = False
        self.all_parsed = True
        self.unkept = set()  # type: Set[Definition]  # wanted, and yet to run
        self.numbers = itertools.count()
        self.batches = [Batch()]  # `exec` runs a script in a batch of its own, inside the main one
        self.macros = Macros(context, self.batches)
        QueryParserStringStream.EDITORS.add(0, self.macros)

    @property
    def kept(self):
        # type: () -> List[Tuple[str, str]]
        return self.definitions.kept(self.wanted, self.wants_stored)

    def setBatchOn(self):
        # type: () -> None
        PigServer.setBatchOn(self)
        self.batches.append(Batch())

    def discardBatch(self):
        # type: () -> None
        try:
            self.keep(self.unkept)  # aliases vanish when a script under `exec` ends
        finally:
            PigServer.discardBatch(self)
            self.batches.pop()

    @contextlib.contextmanager
    def untouched(self):
        # type: () -> Iterator[None]
        """For a script that is only shown, as by `explain -script`, whose aliases never have rows."""
        self.is_untouched = True
        try:
            yield
        finally:
            self.is_untouched = False

    def registerQuery(self, text, line):
        # type: (str, int) -> None
        batch = self.batches[-1]
        if self.is_untouched:
            batch.is_followed = False
        else:
            passage = Passage(text)
            self.all_parsed &= passage.tree is not None
            batch.passages.append((passage, line))
            self._read(passage, batch.scope)
            text = passage.text()
        PigServer.registerQuery(self, text, line)

    def registerJar(self, path):
        # type: (str) -> None
        for each in _stand_in_for(path):
            PigServer.registerJar(self, each)

    def registerCode(self, path, language, namespace):
        # type: (str, str, str) -> None
        for each in _stand_in_for(path):
            PigServer.registerCode(self, each, language, namespace)

    def openIterator(self, alias):
        # type: (str) -> Any
        if alias in self.batches[-1].scope.current:
            self.batches[-1].scope.current[alias].is_dumped = True
        return PigServer.openIterator(self, alias)

    def executeBatch(self, parse=True):
        # type: (bool) -> Any
        self.parseAndBuild()
        plan = internals.LOGICAL_PLAN.get(self.getCurrentDAG())
        used = {operator.getAlias() for operator in plan.getOperators()}
        jobs = PigServer.executeBatch(self, False)
        stats = PigStats.get()
        # Compute the wanted aliases now, because the script may go on to move or remove their input.
        self.keep({each for each in self.unkept if each.in_plan in used})
        internals.SET_STATS.invoke(None, [stats])
        return jobs

    def keep(self, definitions):
        # type: (Set[Definition]) -> None
        """Stores each definition that is in the current batch, in a plan of its own as for DUMP."""
        for each in sorted(definitions, key=lambda each: each.numbered):
            if each.batch is self.batches[-1]:
                self.store(each.handle, self._location_for(each), self.storer)

    def _location_for(self, definition):
        # type: (Definition) -> str
        self.unkept.discard(definition)
        definition.location = "%s/kept/%d" % (self.folder, next(self.numbers))
        return definition.location

    def _read(self, passage, scope):
        # type: (Passage, Scope) -> None
        for count, statement in enumerate(passage.statements, 1):
            passage.shown = count  # what follows may parse only once this statement is replaced
            if statement.macro and not scope.call:
                self.macros.expand(statement)
            if statement.body:
                inner = Scope(scope, statement, self.macros.returns.get(statement.macro, ()))
                self._read(statement.body, inner)
                scope.last = inner.in_caller(inner.last) if inner.last else scope.last
            elif statement.defines:
                scope.last = statement.defines[-1]
            for alias in statement.defines:
                self._define(alias, statement, scope)
            statement.stores = scope.last if statement.stores == "@" else statement.stores
            if statement.stores in scope.current:
                self._store(statement, scope.current[statement.stores])
        passage.shown = None

    def _define(self, alias, statement, scope):
        # type: (str, Statement, Scope) -> None
        names = self._given_names(alias, statement, scope)
        definition = scope.current[alias] = self.definitions.add(scope.name(alias), self.batches[-1])
        definition.in_plan = scope.in_plan(alias)
        self.defined += [] if scope.call else [alias]
        given = [name for name in names if name in self.to_replace]
        if len(given) > 1:
            self.ask(
                messages.Mistake(
                    text="'%s' and '%s' are both given, and are the same rows." % tuple(given[:2])
                )
            )
        if given and self.to_replace[given[0]] is not None:
            replacement = self._given_statement(given[0], alias, statement, scope)  # type: Optional[str]
        elif given:
            del self.to_replace[given[0]]
            replacement = self._given_rows(given[0], alias, statement, scope)
        elif statement.as_clause is not None:
            replacement = self._load(names[0], alias, statement, scope)
        else:
            replacement = None
        if replacement and statement.is_assignment:
            statement.replace(replacement)
        elif replacement:
            self._add(replacement, statement, scope)
        if self.wanted & {definition.name, definition.numbered}:
            self._want(definition, statement, scope)

    def _given_names(self, alias, statement, scope):
        # type: (str, Statement, Scope) -> List[str]
        """The names in given/ that can mean this definition.

        Rows given for a macro's result replace the statement inside the macro, in case that is a LOAD that
        cannot even be parsed.
        """
        names = self.definitions.given_names(scope.name(alias))
        if scope.caller and scope.returned(alias, statement):
            outer = self._given_names(alias, scope.call, scope.caller)
            return [name for name in outer if self.to_replace.get(name) is None] + names
        return names

    def _add(self, text, statement, scope):
        # type: (str, Statement, Scope) -> None
        # The second statement keeps the meaning of `@`. Pig renames no alias on the right of such a `=`.
        statement.text += " %s %s = %s;" % (text, scope.last, scope.in_plan(scope.last))

    def _want(self, definition, statement, scope):
        # type: (Definition, Statement, Scope) -> None
        outdated = [each for each in self.unkept if each.name == definition.name]
        self.unkept.difference_update(each for each in outdated if each.numbered not in self.wanted)
        self.unkept.add(definition)
        definition.handle = definition.in_plan
        if definition.numbered in self.wanted:
            handle = "pigkit_kept_%d" % next(self.numbers)
            self._add("%s = %s;" % (handle, definition.in_plan), statement, scope)
            definition.handle = scope.in_plan(handle)

    def _store(self, statement, definition):
        # type: (Statement, Definition) -> None
        definition.is_stored = True
        self.places.append(messages.Place(use="store", path=statement.path, function=statement.function))
        # Rows are kept beside the script's own STORE where it has one. An extra STORE anywhere else would
        # split the plan, which can change what LIMIT or a merge join does.
        if definition in self.unkept or (self.wants_stored and not definition.location):
            location = self._location_for(definition)
            statement.text += " STORE %s INTO '%s' USING %s;" % (statement.stores, location, self.storer)

    def _load(self, name, alias, statement, scope):
        # type: (str, str, Statement, Scope) -> Optional[str]
        """A LOAD for which the test gives nothing. `pigkit new` gives rows to each that needs input."""
        stored = [each.path.rstrip("/") + "/" for each in self.places if each.use == "store"]
        reads_back = (statement.path + "/").startswith(tuple(stored))
        if self.gives_every_load and not (reads_back and self._parses(scope.in_plan(alias))):
            return self._given_rows(name, alias, statement, scope)
        self.places.append(
            messages.Place(use="load", path=statement.path, function=statement.function, name=name)
        )
        return None

    def _given_statement(self, name, alias, statement, scope):
        # type: (str, str, Statement, Scope) -> str
        text = self.getPigContext().doParamSubstitution(
            BufferedReader(StringReader(self.to_replace.pop(name)))
        )
        given = Passage(text + "\n;")
        if given.tree is None:
            return given.original
        if not any(alias in each.defines for each in given.statements):
            self.ask(messages.Mistake(text="The statement given for '%s' does not define it." % name))
        for call in [each for each in given.statements if each.macro]:
            if scope.call:
                self.ask(
                    messages.Mistake(text="The statement given for '%s' is in a macro, and calls one." % name)
                )
            self.macros.expand(call)
        statement.added.append(given)
        return given.on_one_line()

    def _given_rows(self, name, alias, statement, scope):
        # type: (str, str, Statement, Scope) -> str
        try:
            schema = self._schema_of(scope.in_plan(alias))
        except (JavaException, LinkageError):
            if statement.as_clause is None:
                raise
            # The loader needs its real input, or a jar that only the cluster has.
            plain = "%s = LOAD 'absent' USING PigStorage() %s;" % (alias, statement.as_clause)
            schema = self._schema_of(alias, [(plain, self.batches[-1].passages[-1][1])])
        answer = self.ask(
            messages.RowsWanted(
                name=name, schema=schemas.as_lists(schema), path=statement.path, statement=statement.original
            )
        )
        if answer.schema is not None:
            schema = Utils.getSchemaFromString(answer.schema)
        loader = "org.pigkit.engine.GivenRows('%s')" % ObjectSerializer.serialize(schema)
        return "%s = LOAD '%s' USING %s;" % (alias, answer.path, loader)

    def _parses(self, alias):
        # type: (str) -> bool
        try:
            self._schema_of(alias)
        except (JavaException, LinkageError):
            return False
        return True

    def _schema_of(self, alias, script=None):
        # type: (str, Optional[List[Tuple[str, int]]]) -> Any
        """What DESCRIBE would say after the script so far, found in a batch that is then thrown away."""
        stdout, logging = System.out, LogManager.getLoggerRepository()
        System.setOut(PrintStream(ByteArrayOutputStream()))
        logging.setThreshold(Level.OFF)
        PigServer.setBatchOn(self)
        try:
            for text, line in script or [(each.text(), at) for each, at in self.batches[-1].passages]:
                PigServer.registerQuery(self, text, line)
            return self.dumpSchema(alias)
        finally:
            PigServer.discardBatch(self)
            logging.setThreshold(Level.ALL)
            System.setOut(stdout)


def _stand_in_for(path):
    # type: (str) -> List[str]
    """What to register, if anything. A script that `run` or `exec` starts reaches Grunt unedited."""
    edited = QueryParserStringStream("REGISTER '%s'" % path, "REGISTER")
    return [edited.substring(len("REGISTER '"), edited.size() - 2)] if edited.size() else []
