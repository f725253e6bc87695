"""A PigServer that puts given rows in place of some aliases, and stores the rows of those asked for."""

import contextlib

from java.io import BufferedReader, ByteArrayOutputStream, PrintStream, StringReader
from java.lang import Exception as JavaException
from java.lang import System
from org.apache.log4j import Level, LogManager
from org.apache.pig import PigServer
from org.apache.pig.impl.util import ObjectSerializer, Utils
from org.apache.pig.tools.pigstats import PigStats

from . import internals, schemas
from .statements import Statement

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple  # noqa: F401


class _Batch(object):
    def __init__(self):
        # type: () -> None
        self.statements = []  # type: List[Tuple[str, int]]  # each with its line
        self.aliases = set()  # type: Set[str]


class Server(PigServer):  # type: ignore[misc]
    storer = "org.apache.pig.builtin.BinStorage()"  # of the rows that are kept

    def __init__(self, context, job, ask):
        # type: (Any, Any, Callable[[Dict[str, Any]], Any]) -> None
        PigServer.__init__(self, context)
        self.folder = job["folder"]
        self.ask = ask
        self.to_replace = dict(job["given"])
        self.wanted = set(job["aliases"])
        self.wants_stored = job["wants_stored"]
        self.defined = []  # type: List[str]
        self.unstored = set()  # type: Set[str]
        self.is_untouched = False
        self.last_relation = None  # type: Optional[str]  # `@`, after the statement last described
        self.all_parsed = True
        self.unkept = set()  # type: Set[str]  # wanted aliases whose latest definition has yet to run
        self.kept = []  # type: List[Tuple[str, str]]  # alias and location
        self.batches = [_Batch()]  # `exec` runs a script in a batch of its own, inside the main one

    def setBatchOn(self):
        # type: () -> None
        PigServer.setBatchOn(self)
        self.batches.append(_Batch())

    def discardBatch(self):
        # type: () -> None
        try:
            self.keep(self.unkept & self.batches[-1].aliases)  # they end with the script that `exec` ran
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
        if self.is_untouched:
            PigServer.registerQuery(self, text, line)
            return
        statement = Statement(text)
        self.all_parsed &= statement.is_valid
        self.defined += statement.defines
        self.batches[-1].aliases.update(statement.defines)
        self.unstored.update(statement.defines)
        self.unstored.discard(statement.stores)
        self.unkept.update(self.wanted.intersection(statement.defines))
        for alias in statement.defines:
            if alias in self.to_replace:
                replacement = self._replacement(alias, statement, text, line)
                text = replacement if statement.is_assignment else text + replacement
                if self.last_relation in statement.defines and self.last_relation != alias:
                    text += " %s = %s;" % (
                        self.last_relation,
                        self.last_relation,
                    )  # so that `@` keeps its meaning
        if statement.stores and self.wants_stored and statement.stores not in self.wanted:
            self.wanted.add(statement.stores)
            self.unkept.add(statement.stores)
        # Rows are kept beside the script's own STORE where it has one. An extra STORE anywhere else would
        # split the plan, which can change what LIMIT or a merge join does.
        if statement.stores in self.unkept:
            location = self._location_for(statement.stores)
            text += " STORE %s INTO '%s' USING %s;" % (statement.stores, location, self.storer)
        self.batches[-1].statements.append((text, line))
        PigServer.registerQuery(self, text, line)

    def executeBatch(self, parse=True):
        # type: (bool) -> Any
        self.parseAndBuild()
        plan = internals.LOGICAL_PLAN.get(self.getCurrentDAG())
        used = {operator.getAlias() for operator in plan.getOperators()}
        jobs = PigServer.executeBatch(self, False)
        stats = PigStats.get()
        # They run now, because the script may go on to move or remove what these aliases load.
        self.keep(self.unkept & used)
        internals.SET_STATS.invoke(None, [stats])
        return jobs

    def keep(self, aliases):
        # type: (Set[str]) -> None
        """Runs each alias in a plan of its own, as DUMP would."""
        for alias in sorted(aliases):
            self.store(alias, self._location_for(alias), self.storer)

    def _location_for(self, alias):
        # type: (str) -> str
        self.unkept.remove(alias)
        self.kept.append((alias, "%s/kept/%d" % (self.folder, len(self.kept))))
        return self.kept[-1][1]

    def _replacement(self, alias, statement, text, line):
        # type: (str, Statement, str, int) -> str
        given, self.last_relation = self.to_replace.pop(alias), None
        if given is not None:
            given = self.getPigContext().doParamSubstitution(BufferedReader(StringReader(given))) + ";"
            parsed = Statement(given)
            if parsed.is_valid and alias not in parsed.defines:
                self.ask({"mistake": "The statement given for '%s' does not define it." % alias})
            if len(statement.defines) > 1:
                self._schema_after(text, line, alias)
            return given  # type: ignore[no-any-return]
        try:
            schema = self._schema_after(text, line, alias)
        except JavaException:
            if statement.as_clause is None:
                raise
            # The loader needs its real input, or a jar that only the cluster has.
            plain = "%s = LOAD 'absent' USING PigStorage() %s;" % (alias, statement.as_clause)
            schema = self._schema_after(plain, line, alias)
        answer = self.ask({"rows_for": alias, "schema": schemas.as_lists(schema)})
        if answer["schema"] is not None:
            schema = Utils.getSchemaFromString(answer["schema"])
        loader = "org.pigkit.engine.GivenRows('%s')" % ObjectSerializer.serialize(schema)
        return "%s = LOAD '%s' USING %s;" % (alias, answer["path"], loader)

    def _schema_after(self, text, line, alias):
        # type: (str, int, str) -> Any
        """What DESCRIBE would say after this statement, found in a batch that is then thrown away."""
        stdout, logging = System.out, LogManager.getLoggerRepository()
        System.setOut(PrintStream(ByteArrayOutputStream()))
        logging.setThreshold(Level.OFF)
        PigServer.setBatchOn(self)
        try:
            for earlier_text, earlier_line in self.batches[-1].statements + [(text, line)]:
                PigServer.registerQuery(self, earlier_text, earlier_line)
            schema = self.dumpSchema(alias)
            self.last_relation = self.getLastRel()
            return schema
        finally:
            PigServer.discardBatch(self)
            logging.setThreshold(Level.ALL)
            System.setOut(stdout)
