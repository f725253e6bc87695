"""Checks a Python 3 function's arguments against its hints, and brings them to what those ask for."""

from __future__ import annotations

from datetime import date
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


class Arguments:
    """With `takes_columns`, each parameter gets many rows' values. `raw`: unannotated fields stay bytes."""

    def __init__(
        self, signature: Signature, hints: Mapping[str, Hint], takes_columns: bool, raw: bool
    ) -> None:
        self._positional, self._more, self._takes_columns = (
            signature.positional,
            signature.more,
            takes_columns,
        )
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
        return chain(self._positional, repeat(self._more or ""))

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
            return _unless_null(SCALARS["bigdecimal"] if is_widened else _DAY.get(hint.cls))
        return _unless_null(getattr(self, f"_{field.type}")(hint, field, name))

    def _untyped(self, hint: Hint, name: str) -> Cast:
        """The field holds text or bytes, or whatever a function with no schema returned."""
        is_scalar = hint.type in SCALAR_TYPES
        kind = hint.type if is_scalar else "bytearray" if self._raw else "chararray"
        is_as_sent = kind == ("bytearray" if self._raw or self.wants_bytes else "chararray")
        if is_as_sent and not hint.fields:
            return None
        casts: dict[Any, Cast] = {}

        def cast(value: Any) -> Any:
            if isinstance(value, (str, bytes)):
                try:
                    is_text = kind == "chararray" and isinstance(value, bytes)
                    value = lenient_text(value) if is_text else SCALARS[kind](value)
                except ValueError as error:
                    raise Misfit(f"'{name}' cannot take the untyped {shown(value)}: {error}") from None
                return value.date() if hint.cls is date else value
            if type(value) not in _NESTED:
                return value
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
        collect = _COLLECTIONS.get(hint.cls)
        return (lambda rows: (collect or list)(map(cast, rows))) if cast else collect

    def _tuple(self, hint: Hint, field: Field, name: str) -> Cast:
        if hint.type != "tuple" or not hint.fields:
            each = self._cast(hint.item, UNTYPED, name)
            casts = [self._cast(hint.item, part, name) for part in field.fields]
            if not any(casts if casts else [each]):
                return None
            return lambda items: tuple(map(_apply, chain(casts, repeat(each)), items))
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

        labels = list(map(str, hint.names))

        def cast(items: tuple[Any, ...]) -> Any:
            if len(items) != len(fields):
                raise Misfit(f"'{name}' is hinted {wanted}, but is given {shown(items)}")
            values = map(_apply, casts, map(items.__getitem__, places))
            return tuple(values) if hint.cls is tuple else hint.cls(**dict(zip(labels, values)))

        return cast

    def _map(self, hint: Hint, field: Field, name: str) -> Cast:
        """A TypedDict has a hint for each key."""
        inside, is_record = field.value_field(""), hint.type == "tuple"
        by_key = {it.name: self._cast(it, inside, f"{name}.{it.name}") for it in hint.fields if is_record}
        other = self._cast(hint.item if hint.type == "map" else ANY, inside, name)
        if not (other or any(by_key.values())):
            return None
        return lambda entries: {key: _apply(by_key.get(key, other), it) for key, it in entries.items()}


_DAY: dict[Any, Cast] = {date: lambda moment: moment.date()}
_NESTED: dict[Any, Field] = {tuple: Field(None, "tuple"), list: Field(None, "bag"), dict: Field(None, "map")}
_COLLECTIONS: dict[Any, Cast] = {set: set, frozenset: frozenset, tuple: tuple}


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
    return item.type in SCALAR_TYPES or item.type == "map"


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
