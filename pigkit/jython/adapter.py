"""What org.pigkit.Udf, Aggregate and Accumulate ask of Python."""

from __future__ import absolute_import

import sys
from _collections import deque  # type: ignore[import-not-found]

import copy_reg
import cPickle
from java.io import File
from org.joda.time import DateTime, DateTimeZone

import pigkit
from pigkit.function.decorators import ADAPTED
from pigkit.jython import objects
from pigkit.options import parse_options
from pigkit.values import as_text

MYPY = False
if MYPY:
    from typing import Any, Dict, List  # noqa: F401

_DECORATORS = {"Udf": "@outputSchema", "Aggregate": "@algebraic", "Accumulate": "@accumulator"}
_versions = {}  # type: Dict[str, Any]


class Refusal(Exception):
    """A script's mistake, which Java reports without a traceback."""

    def __init__(self, error):
        # type: (ValueError) -> None
        self.refusal = as_text(error.args[0]) if len(error.args) == 1 else str(error)


class Binding(object):
    """One DEFINE: a function of a file, with its options."""

    def __init__(self, kind, definition, path, import_path):
        # type: (str, List[str], str, List[str]) -> None
        names = vars(_load(definition[0], path, import_path))
        try:
            self._bind(kind, names, definition[1], definition[2:])
        except ValueError as error:
            raise Refusal(error)

    def _bind(self, kind, names, name, options):
        # type: (str, Dict[str, Any], str, List[str]) -> None
        self.declared = declared = getattr(names.get(name), "pigkit", None)  # type: Any
        if name not in names:
            known = sorted(key for key, value in names.items() if hasattr(value, "pigkit"))
            raise ValueError("the file has no such function; it has: %s" % (", ".join(known) or "none"))
        if declared is None:
            raise ValueError("it needs pigkit's %s" % _DECORATORS[kind])
        if declared.kind != kind:
            raise ValueError("it has %s, so use org.pigkit.%s" % (_DECORATORS[declared.kind], declared.kind))
        self.options = parse_options(declared.target, options)
        self.read = objects.reader(declared.raw, declared.joda)
        if kind != "Udf":
            for option in declared.signature.names:
                if option not in self.options and option not in declared.signature.defaults:
                    raise ValueError("it needs the option '%s=...'" % option)
            self.instance = self.new()

    def new(self):
        # type: () -> Any
        return self.declared.new((), self.options)

    def _field(self, schema):
        # type: (Any) -> Any
        try:
            return self.declared.plan(None if schema is None else objects.fields_of(schema), self.options)
        except ValueError as error:
            raise Refusal(error)

    def output_schema(self, schema):
        # type: (Any) -> Any
        return objects.schema_of([self._field(schema)])

    def result(self, schema):
        # type: (Any) -> Any
        return self.declared.result(self.declared.field or self._field(schema), objects.WRAPPERS)

    def dump(self, state):
        # type: (Any) -> Any
        try:
            return cPickle.dumps(state, 2)
        except Exception as error:
            raise _unfit_state(error)

    def load(self, data):
        # type: (Any) -> Any
        try:
            return cPickle.loads(data)
        except Exception as error:  # Jython pickles a lambda or a generator by a name that it cannot find
            raise _unfit_state(error)


def _unfit_state(error):
    # type: (Exception) -> Refusal
    advice = "its state must pickle, so it can hold no lambda, generator or open file"
    return Refusal(ValueError("%s: %r" % (advice, error)))


def _load(file, path, import_path):
    # type: (str, str, List[str]) -> Any
    """The file as a module of its own, run once. Every task gives it the same name, as pickles need."""
    name = ADAPTED + repr(file.replace(".", ":"))[2:-1]
    version = path, File(path).lastModified()
    if _versions.get(name) != version:
        sys.path.extend([folder for folder in import_path if folder not in sys.path])
        module = sys.modules[str(name)] = type(pigkit)(str(name))
        # A file that was written for USING jython has outputSchema without importing it.
        vars(module).update(__file__=path, outputSchema=pigkit.outputSchema)
        execfile(path, vars(module))  # type: ignore[name-defined]  # noqa: F821
        _versions[name] = version
    return sys.modules[str(name)]


def joda_time(millis, offset):
    # type: (int, int) -> Any
    return DateTime(millis, DateTimeZone.forOffsetMillis(offset))


copy_reg.pickle(DateTime, lambda time: (joda_time, (time.getMillis(), time.getZone().getOffset(time))))
copy_reg.pickle(deque, lambda items: (deque, ((), items.maxlen), None, iter(items)))  # Jython forgets maxlen
