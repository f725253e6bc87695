"""Brings a Python 3 function's arguments to the types and containers that its annotations ask for."""

from __future__ import annotations

from itertools import chain, repeat

from pigkit.function.hints import ANY, CONTAINERS, hints_of
from pigkit.options import Signature
from pigkit.schema import SCALAR_TYPES, UNTYPED, Field
from pigkit.type_names import Any, Iterable, Sequence
from pigkit.values import Misfit, lenient_text, shown
from pigkit.values.frames import column_as, value_as
from pigkit.values.scalars import SCALARS


class Arguments:
    """With `takes_columns`, each parameter gets many rows' values. `raw`: unannotated fields stay bytes."""

    def __init__(self, signature: Signature, takes_columns: bool, raw: bool) -> None:
        self._signature, self._takes_columns = signature, takes_columns
        self._hints = {
            name: hint.fields[0] if takes_columns and hint.type == "list" and hint.fields else hint
            for name, hint in hints_of(signature.function).items()
            if name in (*signature.positional, signature.more)
        }
        self.wants_bytes = any("bytearray" in _types_in(hint) for hint in self._hints.values())
        self._unannotated = "bytearray" if raw else "chararray"
        self._decodes = self.wants_bytes and not raw
        others = SCALAR_TYPES - {self._unannotated}
        self._cast_names = {name for name, hint in self._hints.items() if _types_in(hint) & others}

    def arranged(self, columns: Sequence[Any], fields: Sequence[Field]) -> list[Any]:
        """Each column as its parameter wants it. For a function of one row, they are converted as it goes."""
        return list(map(self._column, columns, self._names(), chain(fields, repeat(UNTYPED))))

    def arrays(self, count: int) -> list[bool]:
        """Which of that many parameters want numpy's array."""
        return [self._hints.get(name, ANY).type == "ndarray" for name, _ in zip(self._names(), range(count))]

    def _names(self) -> Iterable[str]:
        return chain(self._signature.positional, repeat(self._signature.more or ""))

    def _column(self, values: Any, name: str, field: Field) -> Any:
        if hasattr(values, "dtype"):  # the worker has made the array already
            return values
        hint = self._hints.get(name, ANY)
        if (self._decodes or name in self._cast_names) and _has_untyped(field):
            values = map(self._cast, values, repeat(hint), repeat(field), repeat(name))
            values = list(values) if self._takes_columns else values
        if hint.type not in CONTAINERS:
            return values
        if self._takes_columns:
            return column_as(hint.type, values, field)
        return map(value_as, repeat(hint.type), values, repeat(field))

    def _cast(self, value: Any, hint: Field, field: Field, name: str) -> Any:
        """Casts each untyped field in the value, at any depth."""
        if isinstance(value, (str, bytes)) and field.type in ("bytearray", "any"):
            kind = hint.type if hint.type in SCALAR_TYPES else self._unannotated
            try:
                is_text = kind == "chararray" and isinstance(value, bytes)
                return lenient_text(value) if is_text else SCALARS[kind](value)
            except ValueError as error:
                raise Misfit(f"'{name}' cannot take the untyped {shown(value)}: {error}") from None
        if not isinstance(value, (tuple, list, dict)):
            return value
        hints = chain(hint.fields, repeat(ANY if hint.type == "tuple" or not hint.fields else hint.fields[0]))
        if isinstance(value, dict):
            items = map(self._cast, value.values(), hints, repeat(field.value_field("")), repeat(name))
            return dict(zip(value, items))
        row = Field(None, "tuple", field.fields)
        fields = repeat(row) if isinstance(value, list) else chain(field.fields, repeat(UNTYPED))
        return type(value)(map(self._cast, value, hints, fields, repeat(name)))


def _types_in(field: Field) -> set[str]:
    return {field.type}.union(*map(_types_in, field.fields))


def _has_untyped(field: Field) -> bool:
    if field.fields:
        return any(map(_has_untyped, field.fields))
    return field.type == "bytearray" or field.type not in SCALAR_TYPES
