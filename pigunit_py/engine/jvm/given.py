"""Puts a test's given rows or statements in place of the definitions that they name."""

from java.io import BufferedReader, ByteArrayOutputStream, PrintStream, StringReader
from java.lang import Exception as JavaException
from java.lang import LinkageError, System
from org.apache.log4j import Level, LogManager
from org.apache.pig import PigServer
from org.apache.pig.impl.util import ObjectSerializer

from pigkit.jython.objects import fields_of, schema_of
from pigkit.schema import from_fields, to_fields
from pigkit.type_names import Any, List, Optional, Tuple  # noqa: F401

from . import messages
from .macros import Scope  # noqa: F401
from .statements import Passage, Statement  # noqa: F401


class Given(object):
    def __init__(self, server, job, ask):
        # type: (Any, messages.Run, Any) -> None
        self.unused = dict(job.given or {})  # by name: a statement, or None for rows
        self.places = []  # type: List[messages.Place]
        self._server, self._ask = server, ask

    def replace(self, alias, statement, scope):
        # type: (str, Statement, Scope) -> None
        """Changes the statement, if anything is given for this definition of the alias."""
        names = self._names(alias, statement, scope)
        given = [name for name in names if name in self.unused]
        if len(given) > 1:
            self._refuse("'%s' and '%s' are both given, and are the same rows." % tuple(given[:2]))
        if given and self.unused[given[0]] is not None:
            text = self._statement(given[0], alias, statement, scope)
        elif given:
            text = self._rows(given[0], alias, statement, scope)
        else:
            if statement.as_clause is not None:
                self.note("load", statement, names[0])
            return
        if statement.is_assignment:
            statement.replace(text)
        else:
            scope.append(statement, text)

    def note(self, use, statement, name=""):
        # type: (str, Statement, str) -> None
        self.places.append(
            messages.Place(use=use, path=statement.path, function=statement.function, name=name)
        )

    def _names(self, alias, statement, scope):
        # type: (str, Statement, Scope) -> List[str]
        """The names in given/ that can mean this definition. There, `a` alone means `a@1`.

        Rows given for a macro's result replace the statement inside the macro, in case that is a LOAD that
        cannot even be parsed.
        """
        name = scope.name(alias)
        number = self._server.definitions.counts.get(name, 0) + 1
        names = [name] * (number == 1) + ["%s@%d" % (name, number)]
        if scope.caller and scope.returned(alias, statement):
            outer = self._names(alias, scope.call, scope.caller)
            return [each for each in outer if self.unused.get(each) is None] + names
        return names

    def _statement(self, name, alias, statement, scope):
        # type: (str, str, Statement, Scope) -> str
        source = BufferedReader(StringReader(self.unused.pop(name)))
        given = Passage(self._server.getPigContext().doParamSubstitution(source) + "\n;")
        if given.tree is None:
            return given.original
        if not any(alias in each.defines for each in given.statements):
            self._refuse("The statement given for '%s' does not define it." % name)
        for call in [each for each in given.statements if each.macro]:
            if scope.call:
                self._refuse("The statement given for '%s' is in a macro, and calls one." % name)
            self._server.macros.expand(call)
        statement.added.append(given)
        return given.on_one_line()

    def _rows(self, name, alias, statement, scope):
        # type: (str, str, Statement, Scope) -> str
        del self.unused[name]
        try:
            schema = self._schema(scope.in_plan(alias))
        except (JavaException, LinkageError):
            if statement.as_clause is None:
                raise
            # The loader needs its real input, or a jar that only the cluster has.
            plain = "%s = LOAD 'absent' USING PigStorage() %s;" % (alias, statement.as_clause)
            schema = self._schema(alias, [(plain, self._server.batches[-1].passages[-1][1])])
        declared = None if schema is None else from_fields(fields_of(schema))
        answer = self._ask(messages.RowsWanted(name=name, schema=declared))
        if answer.schema is not None:
            schema = schema_of(to_fields(answer.schema))
        loader = "org.pigkit.engine.GivenRows('%s')" % ObjectSerializer.serialize(schema)
        return "%s = LOAD '%s' USING %s;" % (alias, answer.path, loader)

    def _schema(self, alias, script=None):
        # type: (str, Optional[List[Tuple[str, int]]]) -> Any
        """What DESCRIBE would say after the script so far, found in a batch that is then thrown away."""
        server, stdout, logging = self._server, System.out, LogManager.getLoggerRepository()
        System.setOut(PrintStream(ByteArrayOutputStream()))
        logging.setThreshold(Level.OFF)
        PigServer.setBatchOn(server)
        try:
            for text, line in script or [(each.text(), at) for each, at in server.batches[-1].passages]:
                PigServer.registerQuery(server, text, line)
            return server.dumpSchema(alias)
        finally:
            PigServer.discardBatch(server)
            logging.setThreshold(Level.ALL)
            System.setOut(stdout)

    def _refuse(self, text):
        # type: (str) -> None
        self._ask(messages.Mistake(text=text))
