"""Reads annotations as types, alike on every Python 3."""

from __future__ import annotations

import ast
import linecache
import sys
import typing
from enum import EnumMeta
from typing import Any, Iterable, Union

from pigkit.schema import SCALAR_TYPES, Field
from pigkit.values.frames import CONTAINERS
from pigkit.values.names import pig_names
from pigkit.values.records import labels_of_class


class Hint(Field):
    """What an annotation says. `cls` is the class that it names; None if there is a choice of several.

    Its type is one of Pig's scalars; "scalar" for a choice of them; "tuple"; "list" or "map", with a field
    for the items and then one for any keys; one of CONTAINERS; or "any" where the annotation says nothing
    that pigkit knows. A record, such as a dataclass, is a tuple whose fields have names.
    """

    __slots__ = ("cls",)
    fields: tuple[Hint, ...]

    def __init__(self, name: str | None, type: str, fields: Iterable[Hint] = (), cls: Any = None) -> None:
        super().__init__(name, type, fields)
        self.cls = cls

    @property
    def item(self) -> Hint:
        """What a list or a map holds."""
        return self.fields[0] if self.fields else ANY


ANY = Hint(None, "any")
# Each class by its module and name, so that no module need be imported to recognize one.
_TYPES = {
    "builtins.bool": "boolean",
    "builtins.int": "biginteger",
    "builtins.float": "double",
    "builtins.str": "chararray",
    "builtins.bytes": "bytearray",
    "decimal.Decimal": "bigdecimal",
    "builtins.tuple": "tuple",
    **dict.fromkeys(("datetime.datetime", "datetime.date"), "datetime"),
    **dict.fromkeys(("builtins.dict", "collections.abc.Mapping"), "map"),
    **dict.fromkeys(("builtins.list", "builtins.set", "builtins.frozenset"), "list"),
    **dict.fromkeys(("collections.abc.Sequence", "collections.abc.Collection"), "list"),
    **dict.fromkeys(("collections.abc.Iterable", "collections.abc.Iterator"), "list"),
    "collections.abc.Generator": "list",
    **{name: name for name in CONTAINERS},
}
_PACKAGES = {name.partition(".")[0] for name in CONTAINERS}
_MAX_DEPTH = 20


def hints_of(function: Any) -> dict[str, Hint]:
    """The hint for each annotated parameter, and for "return"."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    names = _Names(getattr(function, "__globals__", {}))
    return {parameter: _hint(annotation, names) for parameter, annotation in _annotations(function).items()}


def result_of(function: Any, name: str, is_column: bool = False) -> Field | None:
    """The field that the function returns, or a column of. None if its hint is no Pig type."""
    hint = hints_of(function).get("return", ANY)
    if is_column:
        hint = hint.item if hint.type == "list" else ANY
    field = pig_field(hint, pig_names([name], keeps_case=True)[0])
    return None if field.type == "any" else field


def pig_field(hint: Hint, name: str | None = None) -> Field:
    """The field that holds what the hint describes."""
    if hint.cls is None and hint.type not in SCALAR_TYPES:
        return Field(name, "any")
    if hint.type == "tuple":
        labels = [str(each) for each in hint.names if each]
        names = pig_names(labels, keeps_case=True) or hint.names
        return Field(name, "tuple", map(pig_field, hint.fields, names))
    if hint.type == "map":
        value = pig_field(hint.item)
        return Field(name, "map", [] if value.type == "any" else [value])
    if hint.type == "list" and hint.cls is tuple:  # of any length
        return Field(name, "tuple")
    if hint.type == "list" or hint.type in CONTAINERS:
        row = pig_field(hint.item, "item")
        return Field(name, "bag", row.fields if row.type in ("tuple", "any") else [row])
    return Field(name, "long" if hint.type == "biginteger" else hint.type)


def _annotations(owner: Any) -> dict[str, Any]:
    """Those of a function, or of one class without its bases."""
    if sys.version_info < (3, 14):
        is_class = isinstance(owner, type)
        return vars(owner).get("__annotations__", {}) if is_class else getattr(owner, "__annotations__", {})
    import annotationlib  # type: ignore[import-not-found]

    try:
        return annotationlib.get_annotations(owner)
    except Exception:
        # Python 3.14 evaluates them only now, and one may use a name that only a type checker imports.
        return annotationlib.get_annotations(owner, format=annotationlib.Format.STRING)


def _hint(annotation: Any, names: _Names, outer: tuple[Any, ...] = ()) -> Hint:
    """`outer` has the types that this one lies in."""
    kind = _resolved(annotation, names)
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    if len(outer) > _MAX_DEPTH or kind in outer:  # a record or an alias can contain itself
        return ANY
    outer = (*outer, kind)
    if (choices := _stands_for(origin, arguments)) is not None:
        return _either([_hint(each, names, outer) for each in choices if each is not type(None)])
    if isinstance(origin, EnumMeta):
        kinds = {_type_of(type(each.value)) for each in origin}  # type: ignore[var-annotated]
        return Hint(None, kinds.pop(), cls=origin) if len(kinds) == 1 and kinds <= SCALAR_TYPES else ANY
    if isinstance(origin, type) and (labels := labels_of_class(origin)):
        return _record(origin, labels, names, outer)
    name = "list" if origin is tuple and Ellipsis in arguments else _type_of(origin)
    inside = {"tuple": arguments, "list": arguments[:1], "map": arguments[::-1]}.get(name, ())
    return Hint(None, name, [_hint(each, names, outer) for each in inside], origin)


def _stands_for(origin: Any, arguments: tuple[Any, ...]) -> Iterable[Any] | None:
    """The types that a union or an alias allows. None for any other annotation."""
    if origin is Union or origin is getattr(sys.modules["types"], "UnionType", Union):
        return arguments
    if origin is typing.Literal:
        return dict.fromkeys(map(type, arguments))
    if origin is typing.Annotated or getattr(origin, "_name", None) in ("Required", "NotRequired", "Final"):
        return arguments[:1]
    # NewType, and the `type` statement
    return [getattr(origin, it) for it in ("__supertype__", "__value__") if hasattr(origin, it)] or None


def _record(cls: type, labels: Iterable[str], names: _Names, outer: tuple[Any, ...]) -> Hint:
    written = {}
    for base in reversed(cls.__mro__):
        is_own = base.__module__ == names.get("__name__")
        known = names if is_own else _Names(getattr(sys.modules.get(base.__module__), "__dict__", {}))
        written.update({label: (each, known) for label, each in _annotations(base).items()})
    hints = {label: _hint(*written[label], outer) if label in written else ANY for label in labels}
    return Hint(None, "tuple", [Hint(label, it.type, it.fields, it.cls) for label, it in hints.items()], cls)


def _type_of(kind: Any) -> str:
    for place, found in _TYPES.items():
        module, _, name = place.rpartition(".")
        if kind is getattr(sys.modules.get(module), name, ANY):
            return found
    return "any"


def _either(hints: list[Hint]) -> Hint:
    kinds = {hint.type for hint in hints}
    if kinds == {"biginteger", "double"}:
        return Hint(None, "double", cls=float)
    if len({(hint.cls, str(hint)) for hint in hints}) == 1:  # also for two Literals
        return hints[0]
    if kinds <= {"scalar", *SCALAR_TYPES}:
        return Hint(None, kinds.pop() if len(kinds) == 1 else "scalar")
    return next((Hint(None, hint.type) for hint in hints if hint.type in CONTAINERS), ANY)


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
            is_literal = found is typing.Literal  # whose quoted words are no names
            return found[ast.literal_eval(node.slice) if is_literal else _evaluated(node.slice, names)]
        return _resolved(eval(compile(ast.Expression(node), "<annotation>", "eval"), {}, names), names)
    except Exception as error:
        if isinstance(error, ImportError) and error.name in _PACKAGES:  # the function does need it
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
