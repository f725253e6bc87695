"""Gives a registered file globals of its own. Pig runs all such files in one shared namespace.

In case two files define the same name, Pig compiles and runs a file again before each look-up of one of
its functions, which is hundreds of times for a long script. A file with its own globals needs that only
while another file has one of its functions' names. Otherwise it goes on the list of files that Pig skips.
"""

from __future__ import absolute_import

import sys

from org.python.core import Py

from pigkit.jython import private
from pigkit.type_names import Any, Dict, List, Set  # noqa: F401

_OWN = "__pigkit_own_namespace__"
_published = {}  # type: Dict[str, Dict[str, Any]]  # each file's functions, by its path
_clashing = set()  # type: Set[str]  # the files that share a function's name with another file
_hidden = []  # type: List[Any]  # the shared names, while REGISTER must not see them


def shared():
    # type: () -> Any
    return private.pigs_interpreter().getLocals()


def take_own_globals(frame):
    # type: (Any) -> None
    """Makes the rest of a running file read and write new globals."""
    before = frame.f_globals
    # Other files' functions keep the namespace as it is, and Pig moves on to a copy.
    names = shared().copy()
    if private.is_registering():
        # REGISTER attributes every function in the namespace to this file, so tasks would look for other
        # files' functions here. Hide them until REGISTER is done.
        _hidden.append(names)
        private.files_pig_skips().removeAll(_published.keys())
        names = Py.newStringMap()
    names["__pigkit_watch__"] = private.AfterRegister(_after_register)
    private.pigs_interpreter().setLocals(names)
    own = Py.newStringMap()
    # The file keeps what it has imported so far, except where another file has redefined a builtin.
    builtins = vars(sys.modules["__builtin__"])
    own.update({name: value for name, value in before.items() if name not in builtins})
    own.update({"__name__": "__lib__", _OWN: True})
    private.replace_globals(frame, own)


def has_own_globals(frame):
    # type: (Any) -> bool
    """Whether the frame runs the top level of a file that has taken its own globals."""
    return _OWN in frame.f_globals and frame.f_locals is frame.f_globals


def publish(name, function, path):
    # type: (str, Any, str) -> None
    """Puts a function of the file at `path` where Pig looks for it."""
    functions = _published.setdefault(path, {})
    if any(name in names and names[name] is not functions.get(name) for names in [shared()] + _hidden):
        _clashing.add(path)
    shared()[name] = functions[name] = function


def _after_register():
    # type: () -> None
    """Brings the hidden names back, and tells Pig which files it need not run again."""
    names, skipped = shared(), private.files_pig_skips()
    while _hidden:
        names.update({name: value for name, value in _hidden.pop().items() if name not in names})
    for path, functions in _published.items():
        if any(names.get(name) is not function for name, function in functions.items()):
            _clashing.add(path)
        skipped.removeAll([path])
        if path not in _clashing:
            skipped.add(path)
