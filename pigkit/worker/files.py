"""Runs the Python files that a script names."""

from __future__ import annotations

import sys
from types import ModuleType


class _CacheOnlyPigkit:
    """An import hook that finds no module, and only turns the writing of .pyc files on and off.

    That keeps __pycache__ out of the user's folders, yet lets pigkit start fast.
    """

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        sys.dont_write_bytecode = not name.startswith("pigkit.")


def run_file(
    path: str, folders: list[str], name: str = "", names: dict[str, object] | None = None
) -> ModuleType:
    """The file as a module that starts with `names`. `name` is the script's name for it.

    Every task gives the module the same name, as pickles need.
    """
    if _CacheOnlyPigkit not in sys.meta_path:
        sys.path[:0] = folders
        sys.meta_path.insert(0, _CacheOnlyPigkit)
    module = ModuleType("pigkit:" + name.replace(".", ":"))
    sys.modules[module.__name__] = module
    vars(module).update(names or {}, __file__=path)
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module
