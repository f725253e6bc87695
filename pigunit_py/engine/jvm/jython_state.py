"""Puts Jython back as it was, so that no test sees what an earlier one did.

Most modules are simply imported afresh. The rest were loaded before the first test or are written in Java,
and their contents are compared with a copy.
"""

import sys

from org.python.core import CompilerFlags

from pigkit.type_names import Any, List, Set  # noqa: F401

from . import imports, internals

_MODULE = type(imports)
_WRITTEN_IN_PYTHON = 1 << 9  # Py_TPFLAGS_HEAPTYPE


class JythonState(object):
    def __init__(self):
        # type: () -> None
        self.interpreter = internals.quickest_interpreter()
        for name in [name for name in sys.modules if name.startswith("pigkit")]:
            del sys.modules[name]  # Pig inspects every module at each REGISTER
        self.globals = self.interpreter.getLocals()
        self.folder = sys.getCurrentWorkingDir()  # type: ignore[attr-defined]
        self.encoding = sys.getdefaultencoding()
        self.recursion_limit = sys.getrecursionlimit()
        self.copies = []  # type: List[Any]
        self.copied = set()  # type: Set[int]
        self.uncopied_modules = set(sys.builtin_module_names) - {"sys"}
        sys.meta_path.append(self)  # type: ignore[arg-type]
        self.lists = [
            (name, list(getattr(sys, name))) for name in ("path", "meta_path", "path_hooks", "argv")
        ]
        for table in (sys.modules, sys.__dict__, self.globals):
            self._copy(table)
        self.copies.append(_DictCopy(sys.modules["os"].environ))
        for name, module in sys.modules.items():
            if name in self.uncopied_modules or type(module) is _MODULE:
                self.uncopied_modules.discard(name)
                self._copy_module(module)

    def find_module(self, name, path=None):
        # type: (str, Any) -> None
        """An import hook that copies a module written in Java before the first test can change it."""
        if name in self.uncopied_modules:
            self.uncopied_modules.remove(name)
            self._copy_module(__import__(name))

    def restore(self):
        # type: () -> bool
        """Returns whether the test ran any Python."""
        changed = [copy for copy in self.copies if copy.differs()]
        for copy in changed:
            copy.restore()
        for name, items in self.lists:
            setattr(sys, name, list(items))
        sys.path_importer_cache.clear()
        imports.forget_users_archives()
        sys.setCurrentWorkingDir(self.folder)  # type: ignore[attr-defined]
        if sys.getdefaultencoding() != self.encoding:  # setting it imports a codec
            sys.getCodecState().setDefaultEncoding(self.encoding)
        sys.setrecursionlimit(self.recursion_limit)
        self.interpreter.setLocals(self.globals)
        internals.FUTURE_IMPORTS.set(self.interpreter, CompilerFlags())
        return bool(changed)

    def _copy_module(self, module):
        # type: (Any) -> None
        """Copies the module, and the classes, dicts and lists at its top level."""
        if type(module) is _MODULE:
            self._copy(module.__dict__)
            # A private dict tends to be a cache, such as that of compiled patterns, which is worth keeping.
            members = [member for name, member in module.__dict__.items() if not name.startswith("_")]
        else:
            self.copies.append(_ClassCopy(module))
            members = [getattr(module, name, None) for name in dict(module.__dict__)]
        for member in members:
            self._copy(member)

    def _copy(self, thing):
        # type: (Any) -> None
        kind = type(thing).__name__
        is_fixed = kind == "type" and not thing.__flags__ & _WRITTEN_IN_PYTHON  # such as `int`
        if kind in _COPIERS and not is_fixed and id(thing) not in self.copied:
            self.copied.add(id(thing))
            self.copies.append(_COPIERS[kind](thing))


class _DictCopy(object):
    def __init__(self, table):
        # type: (Any) -> None
        self.table, self.original, self.items = table, dict(table), table.items()

    def differs(self):
        # type: () -> bool
        return bool(self.table.items() != self.items)  # to compare the dicts themselves, Jython sorts them

    def restore(self):
        # type: () -> None
        self.table.update(self.original)  # never emptied, since it may hold the builtins that this code needs
        for added in [name for name in self.table.keys() if name not in self.original]:  # noqa: SIM118
            del self.table[added]
        self.items = self.table.items()  # their order may have changed


class _ListCopy(object):
    def __init__(self, items):
        # type: (List[Any]) -> None
        self.items, self.original = items, list(items)

    def differs(self):
        # type: () -> bool
        return self.items != self.original

    def restore(self):
        # type: () -> None
        self.items[:] = self.original


class _ClassCopy(object):
    """Of a class, or of a module written in Java, which Jython shows as a class."""

    def __init__(self, owner):
        # type: (Any) -> None
        self.owner, self.original, self.items = owner, dict(owner.__dict__), owner.__dict__.items()
        # Assigning to a Java field, such as math.pi, leaves the dict as it was.
        fields = [name for name, member in self.items if type(member).__name__ == "reflectedfield"]
        self.fields = [(name, getattr(owner, name)) for name in fields]

    def differs(self):
        # type: () -> bool
        return bool(self.owner.__dict__.items() != self.items or (self.fields and self._changed_fields()))

    def restore(self):
        # type: () -> None
        present = dict(self.owner.__dict__)
        for added in set(present).difference(self.original):
            delattr(self.owner, added)
        for name, member in self.original.items():
            if present.get(name) is not member:
                setattr(self.owner, name, member)
        for name, value in self._changed_fields():
            setattr(self.owner, name, value)
        self.items = self.owner.__dict__.items()

    def _changed_fields(self):
        # type: () -> List[Any]
        return [(name, value) for name, value in self.fields if getattr(self.owner, name) != value]


_COPIERS = {
    "dict": _DictCopy,
    "stringmap": _DictCopy,
    "list": _ListCopy,
    "type": _ClassCopy,
    "classobj": _ClassCopy,
}  # type: Any
