"""Numbers the definitions of each alias, and stores the rows of those that are asked for.

A test names a definition as `a`, `a@2`, `MACRO.a` or `MACRO.a@2`.
"""

import itertools

from java.io import File
from java.lang import System
from java.net import URLClassLoader
from org.pigkit.engine import BatchStorer

from pigkit.type_names import Dict, List, Set  # noqa: F401

from .macros import Batch, Scope  # noqa: F401
from .messages import Run  # noqa: F401
from .statements import Statement  # noqa: F401

BatchStorer.library = URLClassLoader([File(System.getProperty("python.path")).toURI().toURL()])


class Definition(object):
    def __init__(self, name, number, in_plan, batch):
        # type: (str, int, str, Batch) -> None
        self.name, self.batch = name, batch
        self.numbered = "%s@%d" % (name, number)
        self.in_plan = in_plan  # Pig's name for the alias, which differs inside a macro
        self.handle = in_plan  # an alias that still refers to its rows when the script ends
        self.location = ""  # where its rows are kept
        self.is_stored = False


class Definitions(object):
    def __init__(self, job):
        # type: (Run) -> None
        self.all = []  # type: List[Definition]
        self.counts = {}  # type: Dict[str, int]
        self.unkept = set()  # type: Set[Definition]  # wanted, and yet to run
        # A test gets a float's exact value, and a real run the double that prints alike.
        style = "FOR_STORERS" if job.real else "BYTES"
        self.storer = "org.pigkit.engine.BatchStorer('%d', '%s')" % (job.most_rows, style)
        self.folder = job.folder  # where the storer writes
        self.stores_run = True  # false while a real run passes over the script's STOREs
        self._job, self._wanted = job, set(job.aliases)
        self._numbers = itertools.count()

    def add(self, alias, statement, scope, batch):
        # type: (str, Statement, Scope, Batch) -> None
        name = scope.name(alias)
        self.counts[name] = self.counts.get(name, 0) + 1
        new = scope.current[alias] = Definition(name, self.counts[name], scope.in_plan(alias), batch)
        self.all.append(new)
        if self._wanted & {name, new.numbered}:  # `a` alone means the last definition of `a`
            self.unkept = {each for each in self.unkept if each.name != name or each.numbered in self._wanted}
            self.unkept.add(new)
        if new.numbered in self._wanted:
            handle = "pigkit_kept_%d" % next(self._numbers)
            scope.append(statement, "%s = %s;" % (handle, new.in_plan))
            new.handle = scope.in_plan(handle)

    def store(self, alias, statement, scope):
        # type: (str, Statement, Scope) -> None
        """Keeps rows beside the script's own STORE.

        An extra STORE anywhere else would split the plan, which can change what LIMIT or a merge join does.
        """
        stored = scope.current[alias]
        stored.is_stored = True
        if self.stores_run and (stored in self.unkept or (self._job.wants_stored and not stored.location)):
            statement.append("STORE %s INTO '%s' USING %s;" % (alias, self.location_for(stored), self.storer))

    def location_for(self, definition):
        # type: (Definition) -> str
        self.unkept = self.unkept - {definition}
        definition.location = "%s/kept/%d" % (self.folder, next(self._numbers))
        return definition.location
