"""Checks a Python 3 function's arguments against its hints, and brings them to what those ask for."""

from __future__ import annotations

from collections import abc
from datetime import date, datetime
from enum import EnumMeta
from itertools import chain, repeat

from pigkit.function.hints import ANY, Hint
from pigkit.options import Signature
from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.type_names import Any, Callable, Iterable, Mapping, Optional, Sequence
from pigkit.values import Misfit, lenient_text, shown
from pigkit.values.frames import CONTAINERS, column_as, value_as
from pigkit.values.records import positions
from pigkit.values.scalars import SCALARS, WHOLE_NUMBERS

Cast = Optional[Callable[[Any], Any]]  # None where a value needs no work

# The types that each hint takes, if not just its own.
_TAKES = {
    "biginteger": (*WHOLE_NUMBERS, "boolean"),
    "double": (*WHOLE_NUMBERS, "float", "double"),
    "bigdecimal": (*WHOLE_NUMBERS, "bigdecimal"),
    "list": ("bag", "tuple"),
    **dict.fromkeys(CONTAINERS, ("bag", "tuple")),
}
_OPEN = ("bytearray", "any")
_CLASSES = {"chararray": str, "map": dict}
_TEXT = Field(None, "chararray")
_NESTED: dict[Any, Field] = {tuple: Field(None, "tuple"), list: Field(None, "bag"), dict: Field(None, "map")}
_COLLECTIONS: dict[Any, Any] = {set: set, frozenset: frozenset, tuple: tuple, list: list, abc.Iterator: iter}


class Arguments:
    """With `takes_columns`, each parameter gets many rows' values. `raw`: unannotated fields stay bytes."""

    def __init__(
        self, signature: Signature, hints: Mapping[str, Hint], takes_columns: bool, raw: bool
    ) -> None:
        self._signature, self._takes_columns = signature, takes_columns
        self._hints = {
            name: hint.item if takes_columns and hint.type == "list" else hint
            for name, hint in hints.items()
            if name in (*signature.positional, signature.more)
        }
        self.wants_bytes = any(map(_wants_bytes, self._hints.values()))
        self._raw = raw
        self._casts: dict[Any, Cast] = {}

    def mismatch(self, fields: Sequence[Field]) -> str | None:
        """Why arguments of these types cannot be what the hints say."""
        try:
            for name, field in zip(self._names(), fields):
                self._cast_for(name, field)
        except Misfit as error:
            return f"{error}. Cast the argument, or change the hint"
        return None

    def arranged(self, columns: Sequence[Any], fields: Sequence[Field]) -> list[Any]:
        """Each column as its parameter wants it. For a function of one row, they are converted as it goes."""
        return list(map(self._column, columns, self._names(), chain(fields, repeat(UNTYPED))))

    def arrays(self, count: int) -> list[bool]:
        """Which of that many parameters want numpy's array."""
        hints = (self._hints.get(name, ANY) for name in self._names())
        return [hint.type == "numpy.ndarray" for hint, _ in zip(hints, range(count))]

    def _names(self) -> Iterable[str]:
        return chain(self._signature.positional, repeat(self._signature.more or ""))

    def _column(self, values: Any, name: str, field: Field) -> Any:
        if hasattr(values, "dtype"):  # the worker has made the array already
            return values
        key = name, field.type, field.fields
        if key not in self._casts:
            self._casts[key] = self._cast_for(name, field)
        if cast := self._casts[key]:
            values = list(map(cast, values)) if self._takes_columns else map(cast, values)
        container = self._hints.get(name, ANY).type
        if container not in CONTAINERS:
            return values
        if self._takes_columns:
            return column_as(container, values, field)
        return map(value_as, repeat(container), values, repeat(field))

    def _cast_for(self, name: str, field: Field) -> Cast:
        hint = self._hints.get(name, ANY)
        return self._cast(ANY if self._takes_columns and hint.type in CONTAINERS else hint, field, name)

    def _cast(self, hint: Hint, field: Field, name: str) -> Cast:
        """What brings a value of the field to the hint. Raises Misfit if nothing can."""
        if field.type in _OPEN:
            return self._untyped(hint, name)
        if not _takes(hint, field):
            raise Misfit(f"'{name}' is hinted {hint.cls.__name__}, but is given {field}")
        if field.type in SCALAR_TYPES:
            is_widened = hint.type == "bigdecimal" and field.type != hint.type
            return _unless_null(_as_class(hint, name) or (SCALARS["bigdecimal"] if is_widened else None))
        return _unless_null(getattr(self, f"_{field.type}")(hint, field, name))

    def _untyped(self, hint: Hint, name: str) -> Cast:
        """The field holds text or bytes, or whatever a function with no schema returned."""
        is_scalar = hint.type in SCALAR_TYPES
        kind = hint.type if is_scalar else "bytearray" if self._raw else "chararray"
        is_as_sent = kind == ("bytearray" if self._raw or self.wants_bytes else "chararray")
        takes_text, as_class = is_scalar or _takes(hint, _TEXT), _unless_null(_as_class(hint, name))
        if is_as_sent and takes_text and not (hint.fields or as_class):
            return None
        casts: dict[Any, Cast] = {}

        def cast(value: Any) -> Any:
            if isinstance(value, (str, bytes)):
                try:
                    if not takes_text:
                        raise ValueError(f"it is text, not a {hint.cls.__name__}. Declare its type")
                    is_text = kind == "chararray" and isinstance(value, bytes)
                    value = lenient_text(value) if is_text else SCALARS[kind](value)
                except ValueError as error:
                    raise Misfit(f"'{name}' cannot take the untyped {shown(value)}: {error}") from None
            if type(value) not in _NESTED:
                return _apply(as_class, value)
            if type(value) not in casts:
                casts[type(value)] = self._cast(hint, _NESTED[type(value)], name)
            nested = casts[type(value)]
            return nested(value) if nested else value

        return cast

    def _bag(self, hint: Hint, field: Field, name: str) -> Cast:
        item, row = hint.item, Field(None, "tuple", field.fields)
        only = field.fields[0] if len(field.fields) == 1 else None
        cast: Any
        if _is_bare(item, only):
            if len(field.fields) > 1:
                raise Misfit(f"'{name}' is hinted a bag of one column, but is given {field}")
            cast = _bare(self._cast(item, only or UNTYPED, name), name)
        else:
            cast = self._cast(item, row, name)
        collect = _COLLECTIONS.get(hint.cls, list)
        if not cast:
            return None if collect is list else collect
        return lambda rows: collect(list(map(cast, rows)))

    def _tuple(self, hint: Hint, field: Field, name: str) -> Cast:
        if hint.type != "tuple" or not hint.fields:
            each = self._cast(hint.item, UNTYPED, name)
            casts = [self._cast(hint.item, part, name) for part in field.fields]
            collect = _COLLECTIONS.get(hint.cls, tuple)
            if collect is tuple and not any(casts or [each]):
                return None
            return lambda items: collect(list(map(_apply, chain(casts, repeat(each)), items)))
        fields = field.fields or (UNTYPED,) * len(hint.fields)
        try:
            places = positions(tuple(each.name for each in fields), hint.names if any(hint.names) else ())
        except ValueError:
            places = ()
        parts = (it.name or getattr(it.cls, "__name__", "Any") for it in hint.fields)
        wanted = f"{hint.cls.__name__}({', '.join(parts)})"
        if len(places) != len(hint.fields):
            raise Misfit(f"'{name}' is hinted {wanted}, but is given {field}")
        names = [f"{name}.{it}" if it else f"{name}[{at}]" for at, it in enumerate(hint.names)]
        casts = list(map(self._cast, hint.fields, [fields[at] for at in places], names))
        if hint.cls is tuple and not any(casts):
            return None
        build: Any = tuple if hint.cls is tuple else _builder(hint.cls, hint.names)

        def cast(items: tuple[Any, ...]) -> Any:
            if len(items) != len(fields):
                raise Misfit(f"'{name}' is hinted {wanted}, but is given {shown(items)}")
            return build(map(_apply, casts, map(items.__getitem__, places)))

        return cast

    def _map(self, hint: Hint, field: Field, name: str) -> Cast:
        """A TypedDict has a hint for each key."""
        keys = hint.fields[1] if hint.type == "map" and hint.fields[1:] else ANY
        if not _takes(keys, _TEXT):
            raise Misfit(f"'{name}' is hinted to have other keys than str, but is given {field}")
        inside, is_record = field.value_field(""), hint.type == "tuple"
        by_key = {it.name: self._cast(it, inside, f"{name}.{it.name}") for it in hint.fields if is_record}
        other = self._cast(hint.item if hint.type == "map" else ANY, inside, name)
        as_key = _as_class(keys, name)
        if not (other or as_key or any(by_key.values())):
            return None
        return lambda entries: {
            _apply(as_key, key): _apply(by_key.get(key, other), it) for key, it in entries.items()
        }


def _as_class(hint: Hint, name: str) -> Cast:
    """What makes a scalar of the hint's type into the hint's class, where Pig has no such class."""

    def member(value: Any) -> Any:
        try:
            return hint.cls(value)
        except ValueError:
            raise Misfit(f"'{name}' is hinted {hint.cls.__name__}, which has no {shown(value)}") from None

    if hint.cls is date:
        return lambda value: value.date() if isinstance(value, datetime) else value
    return member if isinstance(hint.cls, EnumMeta) else None


def _builder(cls: Any, labels: Sequence[Any]) -> Callable[[Iterable[Any]], Any]:
    """What makes a record of its values. The constructor may omit a field, or in attrs rename one."""
    fields = getattr(cls, "__attrs_attrs__", getattr(cls, "__dataclass_fields__", {}).values())
    renamed = {each.name: each.alias for each in fields if each.init and hasattr(each, "alias")}
    keywords = [renamed.get(label, label) for label in labels]
    omitted = [each.name for each in fields if not each.init]

    def build(values: Iterable[Any]) -> Any:
        named = dict(zip(keywords, values))
        later = omitted and [(label, named.pop(label)) for label in omitted]
        record = cls(**named)
        for label, value in later:
            object.__setattr__(record, label, value)  # the class may be frozen
        return record

    return build


def _takes(hint: Hint, field: Field) -> bool:
    if hint.type == "any" or hint.cls is None or field.type in _TAKES.get(hint.type, (hint.type,)):
        return True
    if hint.type == "tuple":
        return field.type == "map" and issubclass(hint.cls, dict)
    # Text is a Sequence, and a dict is an Iterable.
    return hint.type == "list" and issubclass(_CLASSES.get(field.type, object), hint.cls)


def _is_bare(item: Hint, only: Field | None) -> bool:
    """Whether the hint for a bag's items describes the value in a row's `only` field, rather than the row."""
    if only and only.type in ("bag", "tuple", "map") and item.type in ("list", "tuple"):
        return len(item.fields) > 1 if item.type == "tuple" else item.cls is not tuple
    return item.type in SCALAR_TYPES or item.type in ("scalar", "map")


def _bare(cast: Cast, name: str) -> Cast:
    def only_value(row: tuple[Any, ...]) -> Any:
        if len(row) != 1:
            raise Misfit(f"'{name}' is hinted a bag of one column, but is given the row {shown(row)}")
        return cast(row[0]) if cast else row[0]

    return only_value


def _apply(cast: Cast, value: Any) -> Any:
    return cast(value) if cast else value


def _unless_null(cast: Cast) -> Cast:
    return cast and (lambda value: None if value is None else cast(value))


def _wants_bytes(hint: Field) -> bool:
    return hint.type == "bytearray" or any(map(_wants_bytes, hint.fields))
