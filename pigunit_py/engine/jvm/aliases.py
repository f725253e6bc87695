"""A PigServer that shows each statement to given.py and definitions.py, which may change it."""

import contextlib

from org.apache.pig import PigServer
from org.apache.pig.tools.pigstats import PigStats

from pigkit.type_names import Any, Iterator  # noqa: F401

from . import internals
from .definitions import Definitions
from .given import Given
from .macros import Batch, Macros, Scope
from .messages import Run  # noqa: F401
from .statements import Passage


class Server(PigServer):  # type: ignore[misc]
    def __init__(self, context, job, stand_ins):
        # type: (Any, Run, Any) -> None
        PigServer.__init__(self, context)
        self.stand_ins = stand_ins
        self.batches = [Batch()]  # `exec` runs a script in a batch of its own, inside the main one
        self.macros = Macros(context, self.batches, stand_ins)
        self.definitions = Definitions(job)
        self.given = Given(self, job, stand_ins.ask)
        self.is_real = bool(job.real)
        self.is_untouched = False
        self.all_parsed = True

    def setBatchOn(self):
        # type: () -> None
        PigServer.setBatchOn(self)
        self.batches.append(Batch())

    def discardBatch(self):
        # type: () -> None
        try:
            self.keep(self.definitions.unkept)  # aliases vanish when a script under `exec` ends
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
            self.batches[-1].is_followed = False
            PigServer.registerQuery(self, text, line)
        else:
            self.register_passage(Passage(text), line)

    def register_passage(self, passage, line):
        # type: (Passage, int) -> None
        self.all_parsed &= passage.tree is not None
        self.batches[-1].passages.append((passage, line))
        self._follow(passage, self.batches[-1].scope)
        PigServer.registerQuery(self, passage.text(), line)

    def registerJar(self, path):
        # type: (str) -> None
        for each in self.stand_ins.to_register(path):
            PigServer.registerJar(self, each)

    def registerCode(self, path, language, namespace):
        # type: (str, str, Any) -> None
        for each in self.stand_ins.to_register(path):
            PigServer.registerCode(self, each, language, namespace)

    def executeBatch(self, parse=True):
        # type: (bool) -> Any
        self.parseAndBuild()
        plan = internals.LOGICAL_PLAN.get(self.getCurrentDAG())
        used = {operator.getAlias() for operator in plan.getOperators()}
        jobs = PigServer.executeBatch(self, False)
        stats = PigStats.get()
        # Compute the wanted aliases now, because the script may go on to move or remove their input.
        self.keep([each for each in self.definitions.unkept if each.in_plan in used])
        internals.SET_STATS.invoke(None, [stats])
        return jobs

    def keep(self, definitions):
        # type: (Any) -> None
        """Stores each definition that is in the current batch, in a plan of its own as for DUMP."""
        for each in sorted(definitions, key=lambda each: each.numbered):
            if each.batch is self.batches[-1]:
                self.store(each.handle, self.definitions.location_for(each), self.definitions.storer)

    def adapt(self, statement):
        # type: (Any) -> None
        """A subclass may change the statement here."""

    def _follow(self, passage, scope):
        # type: (Passage, Scope) -> None
        for count, statement in enumerate(passage.statements, 1):
            passage.shown = count  # what follows may parse only once this statement is replaced
            self.adapt(statement)
            if statement.macro and not scope.call:
                self.macros.expand(statement)
            if statement.body:
                inner = Scope(scope, statement, self.macros.returns.get(statement.macro, ()))
                self._follow(statement.body, inner)
                scope.last = inner.in_caller(inner.last) if inner.last else scope.last
            elif statement.defines:
                scope.last = statement.defines[-1]
            for alias in statement.defines:
                self.given.replace(alias, statement, scope)
                self.definitions.add(alias, statement, scope, self.batches[-1])
            stored = scope.last if statement.stores == "@" else statement.stores
            if stored in scope.current:
                self.given.note("store", statement)
                self.definitions.store(stored, statement, scope)
        passage.shown = None
