"""Brings Python values to the types that a schema declares, at every depth."""

from __future__ import annotations

from array import array
from datetime import date, datetime, timedelta, timezone
from itertools import chain
from operator import index

from pigkit.schema import Field
from pigkit.streams.errors import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from decimal import Decimal
    from typing import Any

    Convert = Callable[[Any], Any]

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)
_FLOAT_MAX = 3.4028235677973366e38  # from here up, a double rounds to an infinite float
_LIMITS = {"int": 2**31, "long": 2**63, "datetime": 2**63}
_ARRAY_CODES = {"int": "i", "long": "q", "datetime": "q", "double": "d"}
_NOT_ROWS = (str, bytes, bytearray)


def _whole(limit: float) -> Convert:
    def convert(value: Any) -> int:
        number = int(value) if isinstance(value, float) and value.is_integer() else index(value)
        if not -limit <= number < limit:
            raise OverflowError
        return int(number)

    return convert


def _double(value: Any) -> float:
    if isinstance(value, _NOT_ROWS):
        raise TypeError
    return float(value)


def _float(value: Any) -> float:
    number = _double(value)
    if _FLOAT_MAX <= abs(number) < float("inf"):
        raise OverflowError
    return number


def _boolean(value: Any) -> bool:
    if value is not True and value is not False:
        raise TypeError
    return value


def _bytes(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogateescape")
    return bytes(memoryview(value))


def _decimal(value: Any) -> Decimal:
    from decimal import Decimal

    if not isinstance(value, (int, float, Decimal)):
        raise TypeError
    number = Decimal(str(value))
    if not number.is_finite():
        raise OverflowError
    return number


def _datetime(value: Any) -> datetime:
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=timezone.utc)
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day, tzinfo=timezone.utc)
    return EPOCH + index(value) * _MILLISECOND


def _instant(value: Any) -> int | complex:
    moment = _datetime(value)
    millis, offset = (moment - EPOCH) // _MILLISECOND, moment.utcoffset()
    return complex(millis, offset // _MILLISECOND) if offset else millis


def _untyped(value: Any) -> Any:
    """A value where the schema is open, as in `map[]`. A list or set is a bag."""
    if value is None or type(value) in (str, bytes, bool, float):
        return value
    if isinstance(value, dict):
        return {str.__str__(key): _untyped(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_untyped, value))
    if isinstance(value, (list, set, frozenset)):
        return [_untyped(tuple(item) if isinstance(item, (tuple, list)) else (item,)) for item in value]
    if isinstance(value, date):
        return _datetime(value).isoformat()
    if isinstance(value, _NOT_ROWS):
        return str.__str__(value) if isinstance(value, str) else bytes(value)
    return int(value) if isinstance(value, int) else float(value)


class Dialect:
    """One way to hold Pig's values.

    `scalars` has a conversion for each scalar type, and one under "open" for what the schema leaves
    open. `ready` names, for a Pig type, the Python types that need no conversion. `by_name` picks a
    tuple's values from a dict.
    """

    def __init__(
        self,
        scalars: Mapping[str, Convert],
        ready: Mapping[str, Iterable[type]],
        by_name: Callable[[Any, Any], list[Any]] = lambda given, names: list(map(given.get, names)),
    ) -> None:
        self.scalars = scalars
        self.by_name = by_name
        self.ready = {kind: frozenset([*types, type(None)]) for kind, types in ready.items()}

    def converter(self, field: Field, within: str = "") -> Convert:
        """Converts one value. Its ValueError names the field and the value."""
        name = ".".join(filter(None, [within, field.name]))
        convert = self.scalars.get(field.type) or self._nested(field, name)

        def checked(value: Any) -> Any:
            if value is None:
                return None
            try:
                return convert(value)
            except Unfit:
                raise
            except (TypeError, ValueError, ArithmeticError) as error:
                raise Unfit(f"{name}:{field.type} cannot hold {shown(value)}") from error

        return checked

    def column_converter(self, field: Field) -> Callable[[Sequence[Any]], Sequence[Any]]:
        """Converts a column, with no Python call for each value where all are right already."""
        convert, limit = self.converter(field), _LIMITS.get(field.type)
        ready = self.ready.get(field.type)
        is_text_map = field.type == "map" and [inner.type for inner in field.fields] == ["chararray"]

        def checked(values: Sequence[Any]) -> Sequence[Any]:
            if is_text_map and {dict}.issuperset(map(type, values)):
                texts = chain.from_iterable(chain(values, map(dict.values, values)))
                if {str}.issuperset(map(type, texts)):
                    return list(values)
            if ready and ready.issuperset(map(type, values)):
                numbers = list(filter(None, values)) if limit else None
                if not (limit and numbers) or -limit <= min(numbers) <= max(numbers) < limit:
                    return list(values)
            return list(map(convert, values))

        return checked

    def _nested(self, field: Field, name: str) -> Convert:
        untyped = self.scalars["open"]
        if field.type == "map":
            item = self.converter(field.fields[0], name) if field.fields else untyped
            return lambda value: {str.__str__(k): item(v) for k, v in _as(dict, value).items()}

        names = [inner.name for inner in field.fields]
        converters = [self.converter(inner, name) for inner in field.fields]

        def to_tuple(value: Any) -> tuple[Any, ...]:
            if not converters:
                return tuple(map(untyped, _as((tuple, list), value)))
            if isinstance(value, dict):
                value = self.by_name(value, names)
            if len(_as((tuple, list), value)) != len(names):
                raise Unfit(f"{name} has {len(names)} fields, so it cannot hold {shown(value)}")
            return tuple([convert(item) for convert, item in zip(converters, value)])

        # In a bag of one field, an item may be that field's bare value.
        lone_type = field.fields[0].type if len(names) == 1 else None
        lone_names = [inner.name for inner in field.fields[0].fields] if lone_type == "tuple" else []

        def is_bare(item: Any) -> bool:
            if not isinstance(item, dict):
                return len(names) <= 1 and not isinstance(item, (tuple, list))
            if lone_names and self.by_name(item, names) == [None]:
                return any(cell is not None for cell in self.by_name(item, lone_names))
            return not names or (lone_type == "map" and list(item) != names)

        def to_row(item: Any) -> tuple[Any, ...]:
            if is_bare(item):
                return to_tuple((item,))
            try:
                return to_tuple(item)
            except Unfit:
                if lone_type not in ("bag", "tuple") or not isinstance(item, list):
                    raise
            return to_tuple((item,))  # a list that is no row is the field's own

        def to_bag(value: Any) -> list[tuple[Any, ...]]:
            if isinstance(value, (*_NOT_ROWS, dict)):
                raise TypeError
            return list(map(to_row, value))

        return to_bag if field.type == "bag" else to_tuple


class Unfit(ValueError):
    """A value that its field's type cannot hold."""


class _Wire(Dialect):
    """Sends a column with no nulls as one string or one array, which checks its values as it packs."""

    def column_converter(self, field: Field) -> Callable[[Sequence[Any]], Sequence[Any]]:
        one_by_one, code = super().column_converter(field), _ARRAY_CODES.get(field.type)

        def packed(values: Sequence[Any]) -> Sequence[Any]:
            try:
                if code:
                    return code, array(code, values).tobytes()
                if field.type == "chararray" and (text := "\0".join(values)).count("\0") == len(values) - 1:
                    return text
            except (TypeError, ValueError, OverflowError):
                pass
            return one_by_one(values)

        return packed


def _as(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


_READY: dict[str, list[type]] = {
    "boolean": [bool],
    "int": [int],
    "long": [int],
    "double": [float],
    "chararray": [str],
    "bytearray": [bytes],
}

# The values that Python code sees.
PYTHON = Dialect(
    {
        "boolean": _boolean,
        "int": _whole(_LIMITS["int"]),
        "long": _whole(_LIMITS["long"]),
        "biginteger": _whole(float("inf")),
        "float": _float,
        "double": _double,
        "bigdecimal": _decimal,
        "chararray": str.__str__,
        "bytearray": _bytes,
        "datetime": _datetime,
        "open": _untyped,
    },
    _READY,
)

# The values that org.pigkit.Unmarshaller reads: only what `marshal` can write.
WIRE = _Wire(
    {**PYTHON.scalars, "datetime": _instant, "bigdecimal": lambda value: frozenset([str(_decimal(value))])},
    {**_READY, "datetime": [int]},
)
