"""What org.pigkit.Udf, Aggregate and Accumulate ask of Python. Runs on Jython only."""

from __future__ import absolute_import

import sys
from _collections import deque  # type: ignore[import-not-found]

import copy_reg
from java.io import File
from org.joda.time import DateTime, DateTimeZone

from pigkit.function.binding import Binding
from pigkit.function.decorators import ADAPTED, outputSchema
from pigkit.imports import local_modules
from pigkit.jython import objects
from pigkit.type_names import Any, Dict, List  # noqa: F401

_versions = {}  # type: Dict[str, Any]


class JythonBinding(Binding):
    """A Binding whose methods take and give Pig's own objects."""

    def __init__(self, kind, definition, path, import_path):
        # type: (str, List[str], str, List[str]) -> None
        """`definition` holds DEFINE's arguments: a file, a function's name, then options."""
        names = vars(_load(definition[0], path, import_path))
        Binding.__init__(self, kind, names, definition[1], definition[2:])
        self._path, self._folders = path, import_path[:-1]
        self.read = objects.reader(self.declared.raw, self.declared.joda)

    def imports(self):
        # type: () -> List[str]
        return list(local_modules(self._path, self._folders).values())

    def output_schema(self, schema):
        # type: (Any) -> Any
        return objects.schema_of([self.plan(_inputs(schema))])

    def result(self, schema):
        # type: (Any) -> Any
        return self.declared.result(self.declared.field or self.plan(_inputs(schema)), objects.WRAPPERS)


def _inputs(schema):
    # type: (Any) -> Any
    return None if schema is None else objects.fields_of(schema)


def _load(file, path, import_path):
    # type: (str, str, List[str]) -> Any
    """The file as a module of its own, run once. Its name is the same in every task, as pickles need."""
    name = ADAPTED + repr(file.replace(".", ":"))[2:-1]
    version = path, File(path).lastModified()
    if _versions.get(name) != version:
        sys.path.extend([folder for folder in import_path if folder not in sys.path])
        module = sys.modules[str(name)] = type(sys.modules[__name__])(str(name))
        # A file that was written for USING jython has outputSchema without importing it.
        vars(module).update(__file__=path, outputSchema=outputSchema)
        execfile(path, vars(module))  # type: ignore[name-defined]  # noqa: F821
        _versions[name] = version
    return sys.modules[str(name)]


def joda_time(millis, offset):
    # type: (int, int) -> Any
    return DateTime(millis, DateTimeZone.forOffsetMillis(offset))


copy_reg.pickle(DateTime, lambda time: (joda_time, (time.getMillis(), time.getZone().getOffset(time))))
copy_reg.pickle(deque, lambda items: (deque, ((), items.maxlen), None, iter(items)))  # Jython forgets maxlen
