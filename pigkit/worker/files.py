"""Runs the Python files that a script names, and decides what their imports find.

This module is also the package of those files. A child process, as of joblib or multiprocessing, imports it
to unpickle one of their functions, and learns from the environment where they are.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from pigkit import data_files
from pigkit.imports import local_modules
from pigkit.type_names import Any
from pigkit.worker import other_engines

_FOR_CHILDREN = "_PIGKIT_WORKER_FILES"
_STANDARD_LIBRARY = [os.path.dirname(os.__file__) + folder for folder in ("", "/lib-dynload")]
_PACKAGES_IN_USE = ("numpy", "msgspec", "pandas", "pyarrow", "pyorc")
_ALREADY_IMPORTED = frozenset(sys.modules)  # as in any Python program, no file can take these names
_pythons_import = builtins.__import__

__path__: list[str] = []  # the user's folders, then the library
_files: dict[str, str] = {}  # the path of each file that the script names, by its module's name
_imports: dict[str, dict[str, str]] = {}  # for each of those paths, the same for its local modules
_own_code: set[str] = set()  # all of those paths
_first: set[str] = set()  # the names to look for in the user's folders before anywhere else
_clashing: dict[str, str] = {}  # the local modules that only the user's own code gets under their names


def run_file(request: dict[str, Any]) -> ModuleType:
    """The file that Java names, as a module. Every task gives the module the same name, as pickles need."""
    data_files.is_in_task = "data_files" in request
    data_files.found.update(request.get("data_files", ()))
    name = f"{__name__}.{request['name'].replace('.', ':')}"
    if name not in _files:
        path = _files[name] = request["path"]
        _imports[path] = local_modules(path, request["folders"][:-1])
        _prepare_imports(request["folders"])
    state = __path__, _files, _imports, data_files.is_in_task, data_files.found
    os.environ[_FOR_CHILDREN] = marshal.dumps(state).hex()
    return import_module(name)


def to_ship(request: dict[str, Any]) -> dict[str, Any]:
    """What must travel to the tasks with a file that has run, for org.pigkit.worker.PythonFile."""
    return {"data_files": data_files.found, "imports": tuple(_imports[request["path"]].values())}


def _prepare_imports(folders: list[str]) -> None:
    if not __path__:
        __path__.extend(folders)
        sys.path += folders  # last, so that a file named tokenize.py cannot break the standard library
        sys.meta_path.insert(0, _Importer)
        other_engines.provide_pig_util()
    modules = {name: path for each in _imports.values() for name, path in each.items()}
    _own_code.update(_files.values(), modules.values())
    for name in {name.partition(".")[0] for name in modules} - _ALREADY_IMPORTED:
        is_standard = name in sys.builtin_module_names or PathFinder.find_spec(name, _STANDARD_LIBRARY)
        if not is_standard and name not in _PACKAGES_IN_USE:
            _first.add(name)
        elif name in modules:
            _clashing[name] = modules[name]
            builtins.__import__ = _import


def _import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    """Gives the user's code its own `statistics.py`, as a part of this package, and other code Python's."""
    top = name.partition(".")[0]
    if top in _clashing and not level and globals:
        importer = globals.get("__file__")
        is_itself = importer == _clashing[top] and "__path__" not in globals  # csv.py may import Python's csv
        if not is_itself and importer in _own_code:
            return _pythons_import(name, {"__package__": __name__}, locals, fromlist, 1)
    return _pythons_import(name, globals, locals, fromlist, level)


class _Importer:
    """Python's finder and loader protocols."""

    @classmethod
    def find_spec(cls, name: str, path: object, target: object = None) -> ModuleSpec | None:
        # This keeps __pycache__ out of the user's folders, yet lets pigkit start fast.
        sys.dont_write_bytecode = not name.startswith("pigkit.") or name.startswith(__name__)
        if name in _files:
            return ModuleSpec(name, cls)  # type: ignore[arg-type]
        spec = PathFinder.find_spec(name, __path__) if name in _first else None
        if spec and spec.submodule_search_locations:  # a namespace package would go back to sys.path's order
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        """Asks for an ordinary module."""

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        path = _files[module.__name__]
        vars(module).update(other_engines.jython_globals(), __file__=path)
        with open(path, "rb") as file:
            exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))


if _FOR_CHILDREN in os.environ:
    _folders, _files, _imports, data_files.is_in_task, data_files.found = marshal.loads(
        bytes.fromhex(os.environ[_FOR_CHILDREN])
    )
    _prepare_imports(_folders)
