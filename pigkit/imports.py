"""Finds the local modules that a file imports, which travel with it. Runs on Jython and Python 3."""

from __future__ import absolute_import

import _ast  # Jython is slow to import `ast`
import sys
from os.path import isfile, join

from pigkit.type_names import Any, Dict, Iterator, List, Optional, Sequence  # noqa: F401

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def local_modules(path, folders):
    # type: (str, Sequence[str]) -> Dict[str, str]
    """The path of each module in the folders that the file imports, also in functions or through others."""
    found = {}  # type: Dict[str, str]
    pending = [(path, [])] if folders else []  # type: List[Any]
    while pending:
        file, package = pending.pop()
        for name in _imported(_parsed(file), package):
            for parts in [name[:size] for size in range(1, len(name) + 1)]:
                source = _source(parts, folders)
                if source and source != file and ".".join(parts) not in found:
                    found[".".join(parts)] = source
                    pending.append((source, parts if source.endswith("/__init__.py") else parts[:-1]))
    return found


def _parsed(file):
    # type: (str) -> Any
    try:
        with open(file, "rb") as source:
            return compile(source.read(), file, "exec", _ast.PyCF_ONLY_AST, True)
    except (SyntaxError, ValueError):  # importing the file will report that, if it is ever imported
        return None


def _imported(node, package):
    # type: (Any, List[str]) -> Iterator[List[str]]
    """Each dotted name that may be a module, for the statements in a node."""
    if isinstance(node, (_ast.Import, _ast.ImportFrom)):
        level, module = getattr(node, "level", 0), getattr(node, "module", None)
        bases = [package[: len(package) + 1 - level]] if level else [[]]
        if not level and sys.version_info < (3,):  # Python 2 also looks in the importing file's package
            bases.append(package)
        for base in bases:
            for alias in node.names:
                yield base + (module.split(".") if module else []) + alias.name.split(".")
    for block in ("orelse",) if _is_for_programs(node) else _BLOCKS:
        for statement in getattr(node, block, ()):
            for name in _imported(statement, package):
                yield name


def _is_for_programs(node):
    # type: (Any) -> bool
    """Whether this is `if __name__ == "__main__":`, whose body never runs in Pig."""
    test = getattr(node, "test", None)
    if not isinstance(test, _ast.Compare) or not isinstance(test.ops[0], _ast.Eq):
        return False
    right = test.comparators[0]
    text = getattr(right, "value" if sys.version_info >= (3,) else "s", None)
    return getattr(test.left, "id", None) == "__name__" and text == "__main__"


def _source(parts, folders):
    # type: (List[str], Sequence[str]) -> Optional[str]
    if parts[0] in ("pigkit", "pig_util"):  # a task has its own
        return None
    places = [join(folder, *parts) + end for folder in folders for end in ("/__init__.py", ".py")]
    return next((place for place in places if isfile(place)), None)
