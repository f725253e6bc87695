"""Pig's Java objects as Python's own, and back."""

from __future__ import absolute_import

from array import array

from java.lang import Float, Long
from java.math import BigDecimal, BigInteger
from org.apache.pig.data import DataByteArray, DataType
from org.apache.pig.impl.logicalLayer.schema import Schema
from org.joda.time import DateTime, DateTimeZone
from org.python.core.util import StringUtil

from pigkit import values
from pigkit.jython.private import carry
from pigkit.schema import Field
from pigkit.type_names import Any, Callable, Dict, List  # noqa: F401

# The classes of argument that need converting, or may hold a value that does.
FOREIGN = frozenset([array, DateTime, BigDecimal, list, tuple, dict])
_zones = {}  # type: Dict[int, Any]


def reader(raw, joda):
    # type: (bool, bool) -> Callable[[Any], Any]
    """A function that gives an argument with Python's own values at every depth."""
    foreign = dict.fromkeys(FOREIGN - {DateTime} if joda else FOREIGN)

    def are_plain(rows):
        # type: (Any) -> bool
        for row in rows:
            for value in row:
                if value.__class__ in foreign:
                    return False
        return True

    def read(value):
        # type: (Any) -> Any
        kind = value.__class__
        if kind is array and value.typecode == "b":
            return value.tostring() if raw else values.lenient_text(value.tostring())
        if kind is tuple:
            return value if are_plain((value,)) else tuple(map(read, value))
        if kind is list and value and value[0].__class__ is tuple:
            return value if are_plain(value) else map(read, value)
        if kind is dict and not are_plain((value.values(),)):
            return dict(zip(value.keys(), map(read, value.values())))
        return _read_scalar(value) if kind in foreign else value

    return read


def _read_scalar(value):
    # type: (Any) -> Any
    if value.__class__ is BigDecimal:
        from decimal import Decimal

        return Decimal(value.toString())
    return _from_joda(value) if value.__class__ is DateTime else value


def _from_joda(time):
    # type: (Any) -> Any
    from datetime import datetime

    offset = time.getZone().getOffset(time.getMillis())
    seconds, millis = divmod(time.getMillisOfDay(), 1000)
    if offset % 60000:  # as zones had before standard time; Python 2 takes only whole minutes
        return _from_joda(time.withZone(DateTimeZone.UTC))
    day = time.getYear(), time.getMonthOfYear(), time.getDayOfMonth()
    clock = seconds // 3600, seconds // 60 % 60, seconds % 60, millis * 1000
    return datetime(*(day + clock + (_zones.get(offset) or fixed_zone(offset),)))


def fixed_zone(millis):
    # type: (int) -> Any
    """Python 3's `datetime.timezone`, which Jython lacks."""
    import datetime

    offset = datetime.timedelta(milliseconds=millis)

    class Zone(datetime.tzinfo):
        def utcoffset(self, _):
            # type: (Any) -> Any
            return offset

        def dst(self, _):
            # type: (Any) -> Any
            return datetime.timedelta(0)

        def tzname(self, _):
            # type: (Any) -> str
            return str(DateTimeZone.forOffsetMillis(millis))

        def __repr__(self):
            # type: () -> str
            return self.tzname(None)

        def __reduce__(self):
            # type: () -> Any
            return fixed_zone, (millis,)

    return _zones.setdefault(millis, Zone())


def _to_joda(time):
    # type: (Any) -> Any
    if type(time) is DateTime:
        return time
    offset = time.utcoffset()
    zone = DateTimeZone.forOffsetMillis((offset.days * 86400 + offset.seconds) * 1000 if offset else 0)
    millis = time.microsecond // 1000
    return DateTime(time.year, time.month, time.day, time.hour, time.minute, time.second, millis, zone)


def _in_map(value):
    # type: (Any) -> Any
    """Pig leaves a map's values to Jython, which makes a BigInteger of a long and a byte[] of bytes."""
    if type(value) is values.Long:
        return carry(Long(value))
    return carry(DataByteArray(value)) if type(value) is array else value


# The last step for the values that Pig's own conversion refuses or gives the wrong type.
WRAPPERS = {
    "float": lambda number: carry(Float(number)),
    "biginteger": lambda number: carry(BigInteger(str(number))),
    "bigdecimal": lambda number: carry(BigDecimal(str(number))),
    "datetime": lambda time: carry(_to_joda(time)),
    "bytearray": StringUtil.toBytes,
    "map value": _in_map,
}  # type: Dict[str, Callable[[Any], Any]]


def fields_of(schema):
    # type: (Any) -> List[Field]
    """One of Pig's Schema objects as Fields."""
    fields = []
    for field in schema.getFields():
        kind = str(DataType.findTypeName(field.type))
        inside = fields_of(field.schema) if field.schema is not None else []
        if kind == "bag" and len(inside) == 1 and inside[0].type == "tuple":
            inside = list(inside[0].fields)
        known = kind not in ("NULL", "Unknown")
        fields.append(Field(field.alias, kind if known else "bytearray", inside))
    return fields


def schema_of(fields):
    # type: (Any) -> Any
    """Fields as one of Pig's Schema objects. Pig's own parser would make up names for those with none."""
    schema = Schema()
    for field in fields:
        kind = "bytearray" if field.type == "any" else field.type
        column = Schema.FieldSchema(field.name, DataType.findTypeByName(kind))
        if field.fields:
            column.schema = schema_of([Field(None, "tuple", field.fields)] if kind == "bag" else field.fields)
        schema.add(column)
    return schema
