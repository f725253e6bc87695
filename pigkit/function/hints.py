"""Reads annotations as types, alike on every Python 3.

A hint is a Field. Its type is one of Pig's scalars; "tuple"; "list" or "map", with one field for the items;
one of CONTAINERS; or "any" where the annotation says nothing that pigkit knows.
"""

from __future__ import annotations

import ast
import linecache
import sys
import typing
from typing import Any, Union

from pigkit.schema import Field

ANY = Field(None, "any")
CONTAINERS = ("ndarray", "Series", "DataFrame")
# Each class by its module and name, so that no module need be imported to recognize one.
_TYPES = {
    "builtins": {"bool": "boolean", "int": "biginteger", "float": "double", "str": "chararray"}
    | {"bytes": "bytearray", "tuple": "tuple", "list": "list", "dict": "map"},
    "collections.abc": {"Sequence": "list", "Iterable": "list", "Collection": "list", "Mapping": "map"},
    "decimal": {"Decimal": "bigdecimal"},
    "datetime": {"datetime": "datetime"},
    "numpy": {"ndarray": "ndarray"},
    "pandas": {"Series": "Series", "DataFrame": "DataFrame"},
}


def hints_of(function: Any) -> dict[str, Field]:
    """The hint for each annotated parameter, and for "return"."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    try:
        annotations = function.__annotations__
    except Exception:
        if sys.version_info < (3, 14):
            raise
        # Python 3.14 evaluates them only now, and one may use a name that only a type checker imports.
        import annotationlib  # type: ignore[import-not-found]

        annotations = annotationlib.get_annotations(function, format=annotationlib.Format.STRING)
    names = _Names(getattr(function, "__globals__", {}))
    return {parameter: _hint(annotation, names) for parameter, annotation in annotations.items()}


def _hint(annotation: Any, names: _Names, depth: int = 0) -> Field:
    kind = _resolved(annotation, names)
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if depth > 10:  # an alias can contain itself
        return ANY
    if origin is typing.Annotated:
        return _hint(arguments[0], names, depth + 1)
    for alias in ("__supertype__", "__value__"):  # NewType, and the `type` statement
        if hasattr(origin, alias):
            return _hint(getattr(origin, alias), names, depth + 1)
    if origin is Union or origin is getattr(sys.modules["types"], "UnionType", Union):
        return _either([_hint(each, names, depth + 1) for each in arguments if each is not type(None)])
    name = "list" if origin is tuple and Ellipsis in arguments else _type_of(origin)
    inside = {"tuple": arguments, "list": arguments[:1], "map": arguments[1:]}.get(name, ())
    return Field(None, name, [_hint(each, names, depth + 1) for each in inside])


def _type_of(kind: Any) -> str:
    for module, types in _TYPES.items():
        for name, found in types.items():
            if kind is getattr(sys.modules.get(module), name, ANY):
                return found
    return "any"


def _either(hints: list[Field]) -> Field:
    if {hint.type for hint in hints} == {"biginteger", "double"}:
        return Field(None, "double")
    return hints[0] if len(hints) == 1 else next((hint for hint in hints if hint.type in CONTAINERS), ANY)


def _resolved(annotation: Any, names: _Names) -> Any:
    """An annotation in quotes as the object that it stands for."""
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if not isinstance(annotation, str):
        return annotation
    try:
        return _evaluated(ast.parse(annotation.strip(), mode="eval").body, names)
    except SyntaxError:
        return Any


def _evaluated(node: ast.expr, names: _Names) -> Any:
    """As `eval`, but it also takes what only type checkers do: `Series[int]`, and on 3.9 `int | None`."""
    if isinstance(node, ast.Tuple):
        return tuple([_evaluated(each, names) for each in node.elts])
    found: Any = Any
    try:
        if isinstance(node, ast.BinOp):
            return Union[_evaluated(node.left, names), _evaluated(node.right, names)]
        if isinstance(node, ast.Subscript):
            found = _evaluated(node.value, names)
            return found[_evaluated(node.slice, names)]
        return _resolved(eval(compile(ast.Expression(node), "<annotation>", "eval"), {}, names), names)
    except Exception as error:
        if isinstance(error, ImportError) and error.name in _TYPES:  # the function does need numpy or pandas
            raise
        return found


class _Names(dict[str, Any]):
    """A file's globals, and on demand what it imports in a function or defines for type checkers alone."""

    def __missing__(self, name: str) -> Any:
        if name in vars(sys.modules["builtins"]):
            raise KeyError(name)
        tree = ast.parse("".join(linecache.getlines(self.get("__file__", ""))))
        for node in ast.walk(tree):
            if statement := _definition(node, name):
                exec(compile(ast.Module([statement], []), "<annotation>", "exec"), dict(self), self)
                break
        if name not in self:
            raise KeyError(name)
        return self[name]


def _definition(node: ast.AST, name: str) -> ast.stmt | None:
    """The node if it imports the name. In a TYPE_CHECKING block, the statement that sets the name."""
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return node if name in [(each.asname or each.name).partition(".")[0] for each in node.names] else None
    if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
        for statement in node.body:
            names = [each for each in ast.walk(statement) if isinstance(each, ast.Name)]
            if any(each.id == name and isinstance(each.ctx, ast.Store) for each in names):
                return statement
    return None
