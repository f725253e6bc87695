"""Every trick that depends on private parts of Pig or Jython. Runs on Jython only.

Each function says what it assumes, and raises BrokenAssumption where that no longer holds.
tests/functions/authored/assumptions.py tries them all, for when a new version is pinned.
"""

from __future__ import absolute_import

from java.lang import Class, ReflectiveOperationException, Throwable
from org.apache.pig.impl.util import UDFContext
from org.apache.pig.scripting.jython import JythonFunction, JythonScriptEngine
from org.python.core import PyFrame

from pigkit.type_names import Any, List, Tuple  # noqa: F401

KNOWN_VERSIONS = "Pig 0.17.0 and 0.18.0, with Jython 2.7.0 and 2.7.4"
_INTERPRETER = "org.apache.pig.scripting.jython.JythonScriptEngine$Interpreter"


class BrokenAssumption(RuntimeError):
    def __init__(self, assumption):
        # type: (str) -> None
        message = "pigkit assumes that %s, which is not so here. It knows %s."
        RuntimeError.__init__(self, message % (assumption, KNOWN_VERSIONS))


def field(class_name, name):
    # type: (str, str) -> Any
    """A Java class's field, opened even if it is private."""
    return _member(class_name, "field", Class.getDeclaredField, name)


def method(class_name, name, *parameter_types):
    # type: (str, str, *Any) -> Any
    """A Java class's method, opened even if it is private."""
    return _member(class_name, "method", Class.getDeclaredMethod, name, parameter_types)


def static(class_name, name):
    # type: (str, str) -> Any
    """The value of a static field."""
    return field(class_name, name).get(None)


def _member(class_name, kind, find, name, *more):
    # type: (str, str, Any, str, *Any) -> Any
    try:
        member = find(Class.forName(class_name, True, Class.getClassLoader(JythonScriptEngine)), name, *more)
    except ReflectiveOperationException:
        raise BrokenAssumption("%s has the %s %s" % (class_name, kind, name))
    member.setAccessible(True)
    return member


def pigs_interpreter():
    # type: () -> Any
    """The one PythonInterpreter in which Pig runs every registered file."""
    return static(_INTERPRETER, "interpreter")


def files_pig_skips():
    # type: () -> Any
    """The paths that Pig does not run again before it looks a function up. Pig itself never adds one."""
    return static(_INTERPRETER, "filesLoaded")


def replace_globals(frame, names):
    # type: (Any, Any) -> None
    """Makes the rest of a running file read and write `names`. Python's own attributes are read-only."""
    for name in ("f_globals", "f_locals"):
        field(Class.getName(PyFrame), name).set(frame, names)


def is_registering():
    # type: () -> bool
    """Whether Pig is running a file for REGISTER, rather than to look one of its functions up."""
    return any(name == "registerFunctions" for _, name in _java_stack())


def is_validating():
    # type: () -> bool
    """Whether Pig is checking a plan's types. That follows parsing, and ends by asking for each schema."""
    return ("org.apache.pig.newplan.logical.relational.LogicalPlan", "validate") in _java_stack()


def signature_of_call(schema):
    # type: (Any) -> Any
    """Pig's id for the call whose schema function has just been given this very object."""
    for entry in UDFContext.getUDFContext().getUDFProperties(JythonFunction).entrySet():
        if entry.getValue() is schema:
            return entry.getKey()
    raise BrokenAssumption("Pig puts a call's input schema in the UDFContext before it asks for the output's")


def pig_called(function_name):
    # type: (str) -> bool
    """Whether Pig, and not other Python code, made the innermost running call of that Python function.

    Assumes that Jython compiles a function to a Java method whose name starts with the function's.
    """
    calls = [
        call for call in _java_stack() if "org.python.core" not in call[0] and call[1] != "call_function"
    ]
    for (_, name), (calling_class, _) in zip(calls, calls[1:]):
        if name.startswith(function_name):
            return bool(calling_class == Class.getName(JythonFunction))
    raise BrokenAssumption("Java's stack shows the names of Python functions")


def _java_stack():
    # type: () -> List[Tuple[str, str]]
    """The class and method of each running call, innermost first."""
    return [(call.getClassName(), call.getMethodName()) for call in Throwable().getStackTrace()]


class _Carrier(str):
    __slots__ = ("java",)

    def __tojava__(self, _):
        # type: (Any) -> Any
        return self.java  # type: ignore[attr-defined]

    def __repr__(self):
        # type: () -> str
        return "%s(%s)" % (type(self.java).__name__, self.java)  # type: ignore[attr-defined]


def carry(java):
    # type: (Any) -> _Carrier
    """Wraps any Java object so that a function can return it to Pig.

    Assumes that Pig asks a `str` for its Java form, and does not check that the answer is a String.
    """
    carrier = _Carrier()
    carrier.java = java  # type: ignore[attr-defined]
    return carrier


class AfterRegister(object):
    """A value for Pig's namespace that runs `action` once REGISTER has listed the file's functions.

    Assumes that Pig takes a copy of the namespace's items, and then asks each value for its Java form.
    """

    def __init__(self, action):
        # type: (Any) -> None
        self._action = action

    def __tojava__(self, _):
        # type: (Any) -> str
        self._action()
        return ""
