"""Wraps decorated functions so that they work under plain `REGISTER ... USING jython`, with no jar."""

from __future__ import absolute_import

import sys

from org.apache.pig.impl.util import UDFContext
from org.apache.pig.scripting.jython import JythonFunction

from pigkit.jython import objects, private
from pigkit.jython.namespace import has_own_globals, publish, shared
from pigkit.options import Signature
from pigkit.schema import parse_schema, schema_text
from pigkit.values import Long, Misfit, Text
from pigkit.values.policies import EXACT

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Sequence  # noqa: F401

    from pigkit.function.declaration import Declaration  # noqa: F401
    from pigkit.schema import Field  # noqa: F401

# Pig reads a function's parameters, and a call through *args costs as much as a small function's work.
# So each wrapper is compiled with the parameters of the function that it wraps. It reads `x.__class__`,
# since in Jython `type(x)` is a slow call.
_WRAPPER = """
def make(_function, _read, _convert, _exact, _foreign):
    def pigkit_wrapper(%(parameters)s):
        %(reading)s
        _result = _function(%(parameters)s)
        return _result if _result.__class__ is _exact else _convert(_result%(arguments)s)
    return pigkit_wrapper
"""
_makers = {}  # type: Dict[str, Any]
_calls_pig = {}  # type: Dict[Any, bool]

_PIG_TYPES = {
    bool: "boolean",
    int: "int",
    Long: "long biginteger",
    float: "float double",
    Text: "chararray",
    str: "bytearray",
    tuple: "tuple",
    list: "bag",
    dict: "map",
}


def wrap(declared, function, frame):
    # type: (Declaration, Any, Any) -> Any
    """The function that Pig is to call. `frame` runs the code that defines it."""
    field = declared.field
    # The key leaves out the file's folder, which differs between the launcher and a task.
    key = "%s %d %s" % (frame.f_code.co_filename.rpartition("/")[2], frame.f_lineno, declared.name)
    uses = _Uses(declared, key)
    wrapper = _maker(function, field is None)(
        function,
        objects.reader(declared.raw, declared.joda),
        _converter(declared, field) if field else uses.convert,
        field and EXACT.get(field.type),
        objects.FOREIGN,
    )
    wrapper.__defaults__ = function.__defaults__
    # A field with no name lets a script make two calls without AS, and only a schema function can give one.
    # But each time that Pig asks such a function, it runs the file again, unless that has its own globals.
    if field and not declared.check and (field.name or not has_own_globals(frame)):
        wrapper.outputSchema = str(field)
    else:
        wrapper.outputSchemaFunction = _publish_schema_function(uses)
    if has_own_globals(frame):
        publish(declared.name, wrapper, frame.f_code.co_filename)
    return wrapper


def _maker(function, converts_by_arguments):
    # type: (Any, bool) -> Any
    signature = Signature(function)
    names = [
        name if name.replace("_", "a").isalnum() else "_%d" % i for i, name in enumerate(signature.names)
    ]
    reading = ["if %s.__class__ in _foreign: %s = _read(%s)" % (name, name, name) for name in names]
    arguments = "[%s]" % ", ".join(names)
    if signature.takes_more:
        names.append("*_more")
        reading.append("_more = [_read(_one) if _one.__class__ in _foreign else _one for _one in _more]")
        arguments += " + _more"
    if signature.takes_keywords:
        names.append("**_keywords")
    source = _WRAPPER % {
        "parameters": ", ".join(names),
        "reading": "\n        ".join(reading),
        "arguments": ", " + arguments if converts_by_arguments else "",
    }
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
        return objects.schema_of([uses.plan(None if schema is None else objects.fields_of(schema))])

    name = "__schema of " + uses.key
    schema_function.schemaFunction = name  # type: ignore[attr-defined]
    shared()[name] = schema_function
    return name


class _Uses(object):
    """The uses that a script makes of a function whose schema depends on its input.

    Pig tells a Jython function its input's schema only while it builds the plan, and never which use a
    call belongs to. So the uses travel in the UDFContext, and a call's arguments pick among them.
    """

    def __init__(self, declared, key):
        # type: (Declaration, str) -> None
        self.declared, self.key = declared, key
        self.uses = []  # type: List[Any]
        self.exact = None  # type: Any  # the class of result that needs no work in any use

    def _record(self):
        # type: () -> Any
        return UDFContext.getUDFContext().getUDFProperties(JythonFunction, ["pigkit", self.key])

    def plan(self, inputs):
        # type: (Any) -> Field
        declared = self.declared
        if inputs and declared.kind != "Udf":
            inputs = inputs[:1]  # the rest are options
        try:
            field = declared.plan(inputs, {})
        except ValueError as error:
            raise ValueError("%s: %s" % (declared.name, error.args[0] if error.args else error))
        if declared.field is None and inputs is not None:
            self._record().put(schema_text(inputs), str(field))
            self.uses, self.exact = [], None
        return field

    def _load(self):
        # type: () -> List[Any]
        converters = {}  # type: Dict[str, Any]
        uses = []
        for use in self._record().entrySet():
            field = parse_schema(use.getValue())[0]
            convert = converters.setdefault(
                _shape(field), self.declared.result(field, objects.WRAPPERS).convert
            )
            uses.append((parse_schema(use.getKey()), convert))
        if len(converters) == 1:
            self.exact = EXACT.get(field.type)
            return uses[:1]
        return uses or [((), self.declared.result(self.declared.plan(None, {}), objects.WRAPPERS).convert)]

    def convert(self, result, arguments):
        # type: (Any, List[Any]) -> Any
        if result is None or result.__class__ is self.exact:
            return result
        if not _called_by_pig():
            return self.declared.result(self.declared.plan(None, {})).convert(result)
        uses = self.uses = self.uses or self._load()
        if len(uses) == 1:
            return uses[0][1](result)
        # Defaults and options follow the arguments that the plan knows of.
        counted = self.declared.kind == "Udf" and self.declared.signature.takes_more
        fitting = [
            use for use in uses if _all_fit(arguments if counted else arguments[: len(use[0])], use[0])
        ]
        converters = {convert for _, convert in fitting or uses}
        if len(converters) == 1:
            return converters.pop()(result)
        return self._convert_alike(list(result) if hasattr(result, "next") else result, converters)

    def _convert_alike(self, result, converters):
        # type: (Any, Any) -> Any
        """The call could belong to several uses. Those that accept the result must give one value."""
        outcomes = []
        for convert in converters:
            try:
                outcomes.append(convert(result))
            except Misfit as error:
                failure = error
        if not outcomes:
            raise failure
        if len(set(map(repr, outcomes))) > 1:
            raise Misfit(
                "%s: the script uses it with inputs of several types, and USING jython cannot tell which "
                "this call has. DEFINE it with org.pigkit.%s." % (self.declared.name, self.declared.kind)
            )
        return outcomes[0]


def _shape(field):
    # type: (Field) -> str
    return "%s(%s)" % (field.type, ",".join(map(_shape, field.fields)))


def _all_fit(values, fields):
    # type: (Sequence[Any], Sequence[Field]) -> bool
    """Whether these values could have come from these fields."""
    if len(values) != len(fields):
        return False
    for value, field in zip(values, fields):
        if value is None:
            continue
        possible = _PIG_TYPES.get(type(value), "datetime" if hasattr(value, "year") else "bigdecimal")
        if field.type not in possible.split() and not (field.type == "bytearray" and type(value) is Text):
            return False
        if field.fields and field.type != "map":
            rows = value[:1] + value[-1:] if field.type == "bag" else [value]
            if not all(_all_fit(row, field.fields) for row in rows):
                return False
        elif field.fields and not all(_all_fit([item], field.fields) for item in value.values()):
            return False
    return True
