"""The one namespace in which Pig runs every registered file, and looks its functions up.

Pig's defence against two files sharing a name is to compile and run a file again before each look-up,
which is hundreds of times for a long script. A file with its own namespace needs that only while another
file has one of its functions' names. Otherwise it goes on Pig's list of files that need no running.
"""

from __future__ import absolute_import

import sys

from java.lang import Class, Throwable
from org.apache.pig.scripting.jython import JythonScriptEngine
from org.python.core import Py, PyFrame

from pigkit.function.classes import for_pig

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Set  # noqa: F401

_OWN = "__pigkit_own_namespace__"
_published = {}  # type: Dict[str, Dict[str, Any]]
_contested = set()  # type: Set[str]
_set_aside = []  # type: List[Any]


def _pigs(name):
    # type: (str) -> Any
    """A static field of the class that holds Pig's interpreter."""
    holder = "org.apache.pig.scripting.jython.JythonScriptEngine$Interpreter"
    field = Class.getDeclaredField(
        Class.forName(holder, True, Class.getClassLoader(JythonScriptEngine)), name
    )
    field.setAccessible(True)
    return field.get(None)


def shared():
    # type: () -> Any
    return _pigs("interpreter").getLocals()


def leave(frame):
    # type: (Any) -> None
    """Makes the rest of a running file read and write new globals."""
    before = frame.f_globals
    # Other files' functions keep the namespace as it is, and Pig moves on to a copy.
    names = shared().copy()
    if any(call.getMethodName() == "registerFunctions" for call in Throwable().getStackTrace()):
        # REGISTER takes every function in sight for this file's, and a task would then look for it here.
        _set_aside.append(names)
        _pigs("filesLoaded").removeAll(_published.keys())
        names = Py.newStringMap()
    names["__pigkit_watch__"] = _RegisterWatch()
    _pigs("interpreter").setLocals(names)
    own = Py.newStringMap()
    # The file keeps what it has imported so far, but no other file's idea of a builtin.
    builtins = vars(sys.modules["__builtin__"])
    own.update({name: value for name, value in before.items() if name not in builtins})
    own.update({"__name__": "__lib__", _OWN: True})
    for name in ("f_globals", "f_locals"):
        Class.getField(PyFrame, name).set(frame, own)


def has_left(frame):
    # type: (Any) -> bool
    return _OWN in frame.f_globals and frame.f_locals is frame.f_globals


def make_room_for_class(frame):
    # type: (Any) -> bool
    """Lets a running file keep a class under a name at which Pig is to find a function, if that can be."""
    if has_left(frame) or isinstance(frame.f_locals, _Mirror):
        return True
    if frame.f_globals.get("__name__") not in ("__lib__", "__main__") or frame.f_locals is not shared():
        return False
    _pigs("interpreter").setLocals(shared().copy())
    Class.getField(PyFrame, "f_locals").set(frame, _Mirror(frame.f_globals))
    return True


class _Mirror(object):
    """Takes a file's top-level assignments both to its functions' globals and to Pig's copy of those."""

    def __init__(self, names):
        # type: (Any) -> None
        self._names = names

    def __getattr__(self, name):
        # type: (str) -> Any
        return getattr(self._names, name)

    def __iter__(self):
        # type: () -> Any
        return iter(self._names)

    def __getitem__(self, name):
        # type: (str) -> Any
        return self._names[name]

    def __setitem__(self, name, value):
        # type: (str, Any) -> None
        self._names[name] = value
        shared()[name] = for_pig(value)

    def __delitem__(self, name):
        # type: (str) -> None
        del self._names[name]
        shared().pop(name, None)


def publish(name, function, path):
    # type: (str, Any, str) -> None
    """Puts a function of the file at `path` where Pig looks for it."""
    functions = _published.setdefault(path, {})
    if any(name in names and names[name] is not functions.get(name) for names in [shared()] + _set_aside):
        _contested.add(path)
    shared()[name] = functions[name] = function


class _RegisterWatch(object):
    """After running a file for REGISTER, Pig asks every value in the namespace for its Java form."""

    def __tojava__(self, _):
        # type: (Any) -> str
        names, need_no_running = shared(), _pigs("filesLoaded")
        while _set_aside:  # Pig has its list of functions by now
            names.update({name: value for name, value in _set_aside.pop().items() if name not in names})
        for path, functions in _published.items():
            if any(names.get(name) is not function for name, function in functions.items()):
                _contested.add(path)
            need_no_running.removeAll([path])
            if path not in _contested:
                need_no_running.add(path)
        return ""
