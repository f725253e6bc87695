"""Reads another program's columns as a script's: which column is which, and each value in Pig's type."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, timezone
from decimal import Decimal
from typing import Any

from pigkit.schema import Field
from pigkit.values import Misfit
from pigkit.values.coercion import Converter
from pigkit.values.names import folded, pig_names
from pigkit.values.pig_text import from_bytes, scalar_text, to_bytes
from pigkit.values.scalars import SCALARS
from pigkit.values.times import aware
from pigunit_py.model import Row, Schema
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.rows.typed import Fixture

_NANOSECONDS = re.compile(r"[.,][0-9]{6}([0-9]*[1-9])")
_NUMBER = re.compile(r"[-+.]?\d[\W\d]*")  # or a date


class Columns:
    """The columns that two results share. `pairs` has the position of each in the old and in the new."""

    def __init__(self, old: Schema, new: Schema, by_position: bool, types_of_new: bool = False) -> None:
        names = column_names(old), column_names(new)
        shared = range(min(len(old), len(new)))
        partners = dict(zip(shared, shared)) if by_position else _by_name(*names)
        self.pairs = sorted(partners.items())
        self.missing = [name for at, name in enumerate(names[0]) if at not in partners]
        self.extra = [name for at, name in enumerate(names[1]) if at not in partners.values()]
        self._fields = [(old[left], new[right]) for left, right in self.pairs]
        self.schema = tuple(_compared_as(*pair[:: -1 if types_of_new else 1]) for pair in self._fields)
        self._readers = list(map(_reader, self.schema))

    def differences(self) -> list[str]:
        kinds = {"missing": self.missing, "extra": self.extra}
        return [f"{kind} column{'s' * (len(it) > 1)}: {', '.join(it)}" for kind, it in kinds.items() if it]

    def notes(self, old: str, new: str) -> list[str]:
        """A line for each column whose type differs. `old` and `new` are what to call the results."""
        return [
            f"{name} is {one.type} in {old} and {other.type} in {new}"
            for name, (one, other) in zip(column_names(self.schema), self._fields)
            if one.type != other.type
        ]

    def row(self, values: Sequence[Any], is_new: bool) -> Row:
        return tuple([read(values[pair[is_new]]) for read, pair in zip(self._readers, self.pairs)])


def _by_name(old: list[str], new: list[str]) -> dict[int, int]:
    """A column with no name, such as `$2`, goes with the column in its place."""
    lefts, rights, partners = dict(enumerate(old)), dict(enumerate(new)), {}
    spellings = (str, _loosely, lambda name: _loosely(name.rpartition("::")[2]))
    # With a number among them, these may be the first rows of two CSV files that have no header.
    may_be_rows = all(any(_NUMBER.fullmatch(name) for name in names) for names in (old, new))
    for spell in spellings[:1] if may_be_rows else spellings:
        for left, name in list(lefts.items()):
            rivals, fitting = ([at for at in it if spell(it[at]) == spell(name)] for it in (lefts, rights))
            if len(rivals) == len(fitting) == 1:
                partners[left] = fitting[0]
                del lefts[left], rights[fitting[0]]
    unnamed = (at for at in lefts.keys() & rights.keys() if f"${at}" in (lefts[at], rights[at]))
    return partners | {at: at for at in unnamed}


def _loosely(name: str) -> str:
    """In a name with no letter, punctuation counts: -1.5 is not 15."""
    return folded(name) if any(map(str.isalpha, name)) else name


def _compared_as(own: Field, other: Field) -> Field:
    """Text can spell a time in many ways, so beside a real time it is read as one."""
    is_time = own.type in ("chararray", "bytearray") and other.type == "datetime"
    return Field(own.name or other.name, "datetime" if is_time else own.type, own.fields)


class _Ported(Fixture):
    """Text stands for any type, and a number or a date for its text."""

    nan_is_a_value_of = tuple(SCALARS)  # and so never a null

    def keys_for(self, fields: Sequence[Field], keys: Sequence[Any]) -> list[Any]:
        """A struct's field has the name that a loader gives it, such as `zip_code` for `Zip Code`."""
        names = {field.name for field in fields}
        spelled = zip(pig_names(list(map(str, keys)), keeps_case=True), keys)
        own = {name if name in names else key: key for name, key in spelled}
        return list(map(own.get, super().keys_for(fields, list(own))))

    def _scalar(self, kind: str, value: Any) -> Any:
        if kind == "datetime" and isinstance(value, str | datetime):  # may be finer than Pig's own
            moment, finer = aware(SCALARS[kind](value)), _NANOSECONDS.search(str(value))
            return to_bytes(f"{moment.astimezone(timezone.utc):%FT%T.%f}{finer[1]}Z") if finer else moment
        if kind == "chararray" and isinstance(value, int | float | Decimal | date):
            return scalar_text(value)
        converted = super()._scalar(kind, from_bytes(value) if isinstance(value, bytes) else value)
        if isinstance(value, int) and converted != value:
            raise ValueError("it would be rounded")
        return converted


def _reader(field: Field) -> Callable[[Any], Any]:
    """A value that the type cannot hold stays as bytes, which equal no value of that type."""
    convert = Converter(field, _Ported(reads_text=True, is_expected=True)).convert
    is_untyped, holds_nan = field.type == "bytearray", field.type in Fixture.nan_is_a_value_of

    def read(value: Any) -> Any:
        if isinstance(value, bytes) and not is_untyped:
            value = from_bytes(value)
        try:
            # The converter would take NaN for a null.
            if holds_nan or not isinstance(value, float) or value == value:
                return convert(value)
        except Misfit:
            pass
        text = value.isoformat() if isinstance(value, datetime) else str(value)
        # JSON may hold half of an emoji, which stands for no byte.
        return text.encode(
            "utf-8", "surrogatepass" if re.search("[\ud800-\udc7f\udd00-\udfff]", text) else "surrogateescape"
        )

    return read
