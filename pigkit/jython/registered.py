"""Wraps decorated functions so that they work under plain `REGISTER ... USING jython`, with no jar."""

from __future__ import absolute_import

import sys

from org.apache.pig.impl.logicalLayer.schema import Schema
from org.apache.pig.impl.util import UDFContext
from org.apache.pig.scripting.jython import JythonFunction

from pigkit.jython import objects, private
from pigkit.jython.namespace import has_own_globals, publish, shared
from pigkit.options import Signature
from pigkit.schema import Field, parse_schema  # noqa: F401
from pigkit.type_names import TYPE_CHECKING, Any, Dict  # noqa: F401
from pigkit.values import Misfit
from pigkit.values.policies import EXACT

if TYPE_CHECKING:
    from pigkit.function.declaration import Declaration  # noqa: F401

# Pig reads a function's parameters, and a call through *args costs as much as a small function's work.
# So each wrapper is compiled with the parameters of the function that it wraps. It reads `x.__class__`,
# since in Jython `type(x)` is a slow call.
_WRAPPER = """
def make(_function, _read, _convert, _exact, _foreign):
    def pigkit_wrapper(%(parameters)s):
        %(reading)s
        _result = _function(%(parameters)s)
        return _result if _result.__class__ is _exact else _convert(_result)
    return pigkit_wrapper
"""
_makers = {}  # type: Dict[str, Any]
_calls_pig = {}  # type: Dict[Any, bool]


def wrap(declared, function, frame):
    # type: (Declaration, Any, Any) -> Any
    """The function that Pig is to call. `frame` runs the code that defines it."""
    field = declared.field
    # The key leaves out the file's folder, which differs between the launcher and a task.
    key = "%s %d %s" % (frame.f_code.co_filename.rpartition("/")[2], frame.f_lineno, declared.name)
    uses = _Uses(declared, key)
    wrapper = _maker(function)(
        function,
        objects.reader(declared.raw, declared.joda),
        _converter(declared, field) if field else uses.convert,
        field and EXACT.get(field.type),
        objects.FOREIGN,
    )
    wrapper.__defaults__ = function.__defaults__
    # Only a schema function can leave the result unnamed, which lets a script make two calls without AS.
    # But unless the file has its own globals, Pig runs all of it again each time that it calls one.
    if field and not declared.check and (field.name or not has_own_globals(frame)):
        wrapper.outputSchema = str(field)
    else:
        wrapper.outputSchemaFunction = _publish_schema_function(uses)
    if has_own_globals(frame):
        publish(declared.name, wrapper, frame.f_code.co_filename)
    return wrapper


def _maker(function):
    # type: (Any) -> Any
    signature = Signature(function)
    names = [
        name if name.replace("_", "a").isalnum() else "_%d" % i for i, name in enumerate(signature.names)
    ]
    reading = ["if %s.__class__ in _foreign: %s = _read(%s)" % (name, name, name) for name in names]
    if signature.takes_more:
        names.append("*_more")
        reading.append("_more = [_read(_one) if _one.__class__ in _foreign else _one for _one in _more]")
    if signature.takes_keywords:
        names.append("**_keywords")
    source = _WRAPPER % {"parameters": ", ".join(names), "reading": "\n        ".join(reading)}
    if source not in _makers:
        made = {}  # type: Dict[str, Any]
        eval(compile(source, "<pigkit>", "exec"), made)
        _makers[source] = made["make"]
    return _makers[source]


def _converter(declared, field):
    # type: (Declaration, Field) -> Any
    for_python = declared.result(field).convert
    if field.type in EXACT or field.type == "long":
        return for_python
    for_pig = declared.result(field, objects.WRAPPERS).convert
    return lambda result: for_pig(result) if _called_by_pig() else for_python(result)


def _called_by_pig():
    # type: () -> bool
    """Whether Pig called the wrapper that is two frames up. Other Python code must get Python values."""
    caller = sys._getframe(2).f_back
    if caller is None:
        return True
    # An embedded script is Python code that runs Pig, so only Java's stack tells. Reading that is slow.
    if caller.f_code not in _calls_pig:
        _calls_pig[caller.f_code] = private.pig_called("pigkit_wrapper")
    return _calls_pig[caller.f_code]


def _publish_schema_function(uses):
    # type: (_Uses) -> str
    def schema_function(schema):
        # type: (Any) -> Any
        return objects.schema_of([uses.plan(schema)])

    name = "__schema of " + uses.key
    schema_function.schemaFunction = name  # type: ignore[attr-defined]
    shared()[name] = schema_function
    return name


class _Uses(object):
    """The calls that a script makes of a function whose schema is itself a function.

    Pig shows a Jython function its arguments' schema only while it builds the plan, so the result's field
    travels to the tasks in the UDFContext. Nothing there says which call is running, so a result must come
    out the same for all the calls whose types can hold it.
    """

    def __init__(self, declared, key):
        # type: (Declaration, str) -> None
        self.declared, self.key = declared, key
        self._for_python = declared.result(declared.plan(None, {})).convert
        self._for_pig = None  # type: Any
        self._exact = None  # type: Any  # the class of result that needs no conversion

    def _record(self, subject):
        # type: (str) -> Any
        return UDFContext.getUDFContext().getUDFProperties(JythonFunction, ["pigkit", self.key, subject])

    def plan(self, schema):
        # type: (Any) -> Field
        """Checks one call, and gives its result's field. `schema` is Pig's, or None if that is unknown."""
        declared = self.declared
        if schema is None:
            return declared.plan(None, {})
        call = private.signature_of_call(schema)
        inputs = objects.fields_of(self._as_written(call, schema))
        try:
            field = declared.plan(inputs if declared.kind == "Udf" else inputs[:1], {})  # then come options
        except ValueError as error:
            raise ValueError("%s: %s" % (declared.name, error.args[0] if error.args else error))
        if declared.field is None:
            self._keep_result(call, field)
        return field

    def _as_written(self, call, schema):
        # type: (str, Any) -> Any
        """The schema with the names that the script gave the arguments, as in org.pigkit.Adapter."""
        first_seen = self._record("arguments")
        if not Schema.equals(schema, first_seen.get(call), False, True):
            first_seen.put(call, schema)
        return first_seen.get(call)

    def _keep_result(self, call, field):
        # type: (str, Field) -> None
        """Keeps the results of the plan that Pig validated last. Only that has its final types, and runs."""
        results, outdated = self._record("results"), self._record("outdated")
        if not private.is_validating():
            outdated.put("results", "yes")
            return
        if outdated.remove("results"):
            results.clear()
        results.put(call, str(field))
        self._for_pig = self._exact = None

    def convert(self, result):
        # type: (Any) -> Any
        if result is None or result.__class__ is self._exact:
            return result
        if not _called_by_pig():
            return self._for_python(result)
        return (self._for_pig or self._load())(result)

    def _load(self):
        # type: () -> Any
        fields = [parse_schema(text)[0] for text in self._record("results").values()]
        converters = {
            _without_names(field): self.declared.result(field, objects.WRAPPERS).convert
            for field in fields or [self.declared.plan(None, {})]
        }
        if len(converters) > 1:
            self._for_pig = lambda result: self._convert_for_all(result, converters)
        else:
            type_name, self._for_pig = converters.popitem()
            self._exact = EXACT.get(type_name)
        return self._for_pig

    def _convert_for_all(self, result, converters):
        # type: (Any, Dict[str, Any]) -> Any
        result, outcomes = list(result) if hasattr(result, "next") else result, {}
        for type_name, convert in converters.items():
            try:
                outcomes[type_name] = convert(result)
            except Misfit as error:
                failure = error
        if not outcomes:
            raise failure
        if len(outcomes) > 1 and len(set(map(repr, outcomes.values()))) > 1:
            raise Misfit(
                "%s: its result could be %s, and USING jython cannot tell which of the script's calls is "
                "running. REGISTER the file USING python3, or DEFINE it with org.pigkit.%s."
                % (self.declared.name, " or ".join(sorted(outcomes)), self.declared.kind)
            )
        return outcomes.popitem()[1]


def _without_names(field):
    # type: (Field) -> str
    return (
        "%s(%s)" % (field.type, ", ".join(map(_without_names, field.fields))) if field.fields else field.type
    )
