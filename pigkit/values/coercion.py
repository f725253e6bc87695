"""Brings what a function returns to its declared type, at every depth. Pig itself trusts whatever comes."""

from __future__ import absolute_import

from itertools import chain

from pigkit.schema import Field
from pigkit.values import JYTHON, Long, Text, as_text, is_decimal, lenient_text

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Optional  # noqa: F401

    Convert = Callable[[Any], Any]

_FLOAT_LIMIT = 2.0**128 - 2.0**103  # the least number that rounds to an infinite float
_INFINITY = float("inf")
_NO_CONTAINERS = (Text, bytes, bytearray, dict)


class ResultError(ValueError):
    """A function returned what its schema cannot hold."""


def _whole(value):
    # type: (Any) -> Any
    number = Long(value)
    if number != value and not isinstance(value, (Text, bytes)):
        raise ValueError("it is not a whole number")
    return number


def _int(value):
    # type: (Any) -> Any
    number = _whole(value)
    if not -2147483648 <= number <= 2147483647:
        raise ValueError("it needs more than 32 bits")
    return int(number)


def _long(value):
    # type: (Any) -> Any
    number = value if value.__class__ is Long else _whole(value)
    if not _LEAST_LONG <= number <= _MOST_LONG:
        raise ValueError("it needs more than 64 bits")
    return number


def _float(value):
    # type: (Any) -> Any
    number = float(value)
    if _FLOAT_LIMIT <= abs(number) < _INFINITY:
        raise ValueError("it is too large; declare double")
    return number


def _boolean(value):
    # type: (Any) -> Any
    word = as_text(value).lower() if isinstance(value, (int, Long, Text, bytes)) else None
    if word not in ("true", "false", "1", "0"):
        raise ValueError("it is neither true nor false")
    return word in ("true", "1")


def _bytearray(value):
    # type: (Any) -> Any
    if value.__class__ is bytes:
        return value
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    if JYTHON and getattr(value, "typecode", None) == "b":  # Java's byte[]
        return value.tostring()
    return as_text(value).encode("utf-8")


def _bigdecimal(value):
    # type: (Any) -> Any
    from decimal import Decimal

    number = value if is_decimal(value) else Decimal(repr(value) if isinstance(value, float) else Text(value))
    if not number.is_finite():
        raise ValueError("it is not finite")
    return number


def _datetime(value):
    # type: (Any) -> Any
    if _is_joda(value):
        return value
    import datetime

    if isinstance(value, datetime.datetime):
        return value
    if isinstance(value, datetime.date):
        return datetime.datetime(value.year, value.month, value.day)
    raise ValueError("it is not a datetime or a date")


def _is_joda(value):
    # type: (Any) -> bool
    return type(value).__name__ == "DateTime"


_SCALARS = {
    "boolean": _boolean,
    "int": _int,
    "long": _long,
    "biginteger": _whole,
    "float": _float,
    "double": float,
    "bigdecimal": _bigdecimal,
    "chararray": as_text,
    "bytearray": _bytearray,
    "datetime": _datetime,
}  # type: Dict[str, Convert]

# A value of just this type needs no work. Jython's int has 32 bits.
EXACT = {"boolean": bool, "double": float, "chararray": Text, "int": int if JYTHON else None}
# A value of just this type needs no work if what it holds needs none.
_CONTAINED = {"long": Long, "tuple": tuple, "bag": list}  # type: Dict[str, Any]
_LEAST_LONG, _MOST_LONG = -(2**63), 2**63 - 1


class Result(object):
    """A place in a function's result: the whole of it, or a field at any depth.

    `convert` takes any value for that place. `parts` are a tuple's fields, a bag's row or a map's value.
    The type "any" is a place that the schema leaves open, where the Python value decides.
    """

    def __init__(self, owner, field, path=None, wrappers=None, raw=False):
        # type: (str, Field, Optional[str], Optional[Dict[str, Convert]], bool) -> None
        """`wrappers` has the last step for the types that need one to reach Pig; the key "map value"
        has it for what lies directly in a map. With `raw`, Jython's `str` in an open place is bytes."""
        self.owner, self.field, self.type = owner, field, field.type
        self.path = path or field.name or ""
        self.wrappers, self.raw = wrappers or {}, raw
        self.parts = []  # type: List[Result]
        self._by_type = {}  # type: Dict[str, Result]
        if field.type in _SCALARS:
            self.convert = self._scalar()
            return
        self.convert = getattr(self, "_" + field.type)
        if field.type == "bag":
            self.parts = [self._part(Field(None, "tuple", field.fields))]
        elif field.type == "map":
            self.parts = [self._part(field.fields[0] if field.fields else Field(None, "any"))]
        elif field.type == "tuple":
            self.parts = [self._part(part, part.name or "$%d" % i) for i, part in enumerate(field.fields)]
        self._converters = [part.convert for part in self.parts]
        self._exact_types = tuple([EXACT.get(part.type) for part in self.parts])

    def _part(self, field, name=""):
        # type: (Field, str) -> Result
        path = self.path + "." + name if self.path and name else self.path or name
        return Result(self.owner, field, path, self.wrappers, self.raw)

    def _unfit(self, value, why):
        # type: (Any, Any) -> ResultError
        place = "field '%s'" % self.path if self.path else "its result"
        shown = repr(value)
        shown = shown if len(shown) <= 200 else shown[:200] + "..."
        declared = "a Pig value" if self.type == "any" else str(Field(None, self.type, self.field.fields))
        return ResultError("%s: %s must be %s, but is %s: %s" % (self.owner, place, declared, shown, why))

    def _scalar(self):
        # type: () -> Convert
        exact, coerce, wrap = EXACT.get(self.type), _SCALARS[self.type], self.wrappers.get(self.type)
        # To Pig, bytearray also means "type unknown", and such a field may hold a tuple, a bag or a map.
        containers = (tuple, list, dict) if self.type == "bytearray" else ()

        def convert(value):
            # type: (Any) -> Any
            if value is None or value.__class__ is exact:
                return value
            if containers and value.__class__ is not bytes and isinstance(value, containers):
                return self._any(value)
            try:
                return wrap(coerce(value)) if wrap else coerce(value)
            except UnicodeError:
                if self.raw and self.type == "chararray":  # an untyped field handed on: cast it as Pig does
                    return lenient_text(bytes(value))
                raise self._unfit(value, "it is not UTF-8" if self.type == "chararray" else "it is not ASCII")
            except (ValueError, TypeError, ArithmeticError, AttributeError) as error:
                raise self._unfit(value, error)

        return convert

    def _tuple(self, value):
        # type: (Any) -> Any
        if value.__class__ is not tuple:
            if value is None:
                return None
            value = tuple(self._items(value))
        exact_types, index = self._exact_types, 0
        if not exact_types:
            return tuple(map(self._any, value))
        if len(value) != len(exact_types):
            raise self._unfit(value, "it has %d fields, not %d" % (len(value), len(exact_types)))
        for each in value:
            if each.__class__ is not exact_types[index] and each is not None:
                return tuple([convert(item) for convert, item in zip(self._converters, value)])
            index += 1  # noqa: SIM113  # Jython's enumerate costs more than the check
        return value

    def _bag(self, value):
        # type: (Any) -> Any
        if value is None:
            return None
        rows, row = value if value.__class__ is list else list(self._items(value)), self.parts[0]
        # Pig makes rows of bare values itself.
        bare = self.wrappers and len(row.parts) == 1 and row.parts[0].type in _SCALARS
        if not rows or (row.parts[0] if bare and type(rows[0]) is not tuple else row)._all_fit(rows):
            return rows
        return list(map(row.convert_row, rows))

    def _all_fit(self, values):
        # type: (Any) -> bool
        """Whether no value needs converting. Asking by column spares a Python call for each one.

        In Jython these plain loops are three times as fast as a set of `map(type, values)`.
        """
        kind = self.type
        if kind in EXACT:
            exact = EXACT[kind]
            for value in values:  # noqa: SIM110
                if value.__class__ is not exact and value is not None:
                    return False
            return True
        if kind not in _CONTAINED:
            return False
        exact, width = _CONTAINED[kind], len(self.parts) if kind == "tuple" else None
        for value in values:
            if value.__class__ is not exact or (width is not None and len(value) != width):
                return False
        if kind == "long":
            return not values or (min(values) >= _LEAST_LONG and max(values) <= _MOST_LONG)
        if kind == "tuple":
            return all(map(Result._all_fit, self.parts, zip(*values)))
        return self.parts[0]._all_fit(list(chain.from_iterable(values)))

    def convert_row(self, value):
        # type: (Any) -> Any
        """As `convert`, for a bag's tuple: that is never null, and a bare value is a row of one field."""
        if not isinstance(value, tuple):
            holds_bag = len(self.parts) == 1 and self.parts[0].type == "bag"
            if holds_bag or not isinstance(value, list):
                value = (value,)
        return self._tuple(value)

    def _map(self, value):
        # type: (Any) -> Any
        if value is None:
            return None
        if type(value) is dict and set(map(type, value)) == {Text}:
            if self.parts[0].type in EXACT and self.parts[0]._all_fit(value.values()):
                return value
        elif not hasattr(value, "items"):
            raise self._unfit(value, "it is not a dict")
        try:
            keys = [as_text(key) for key, _ in value.items()]
        except (TypeError, UnicodeError) as error:
            raise self._unfit(value, "of its keys, %s" % error)
        items = map(self._converters[0], [item for _, item in value.items()])
        wrap = self.wrappers.get("map value")
        converted = dict(zip(keys, map(wrap, items) if wrap else items))
        if None in converted or len(converted) < len(keys):
            raise self._unfit(value, "its keys must be distinct as text, and not None")
        return converted

    def _items(self, value):
        # type: (Any) -> Any
        if isinstance(value, _NO_CONTAINERS) or not hasattr(value, "__iter__"):
            raise self._unfit(value, "it is not a tuple, list, set or generator")
        return value

    def _any(self, value):
        # type: (Any) -> Any
        if value is None:
            return None
        kind = self._type_of(value)
        if kind not in self._by_type:
            self._by_type[kind] = self._part(Field(None, kind))
        return self._by_type[kind].convert(value)

    def _type_of(self, value):
        # type: (Any) -> str
        if isinstance(value, Text) or (JYTHON and isinstance(value, str) and not self.raw):
            return "chararray"
        if isinstance(value, (int, Long)) and not isinstance(value, bool):
            if JYTHON and isinstance(value, int):
                return "int"
            return "long" if -(2**63) <= value < 2**63 else "biginteger"
        for types, kind in (
            (float, "double"),
            (bool, "boolean"),
            (tuple, "tuple"),
            (dict, "map"),
            ((bytes, bytearray), "bytearray"),
        ):
            if isinstance(value, types):
                return kind
        if is_decimal(value):
            return "bigdecimal"
        if _is_joda(value) or hasattr(value, "toordinal"):
            return "datetime"
        if hasattr(value, "__iter__"):
            return "bag"
        raise self._unfit(value, "Pig has no such type")
