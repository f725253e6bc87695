"""When two of Pig's values are equal, and which comes first.

Values are equal however they are written: one instant in two time zones, 1.0 and 1.00, 0.0 and -0.0, and
bags with their rows in another order. NaN equals NaN, and null equals null.
"""

from __future__ import absolute_import

from itertools import chain
from operator import itemgetter, ne

from pigkit.type_names import Any, Dict, Iterable, List, Sequence, Set, Tuple  # noqa: F401
from pigkit.values import JYTHON, Long, Text, is_decimal, times

Row = Tuple[Any, ...]
Bag = List[Row]

# The types that hold no other values, and that Python can hash.
PLAIN = frozenset([type(None), bool, int, Long, float, Text, bytes])
# The types that Python sorts as Pig does. Pig and Jython sort text by UTF-16, and Python 3 by code point.
SORTED_ALIKE = PLAIN if JYTHON else PLAIN - {Text}
_NULL, _NUMBER, _NAN, _BYTES, _TEXT, _TUPLE, _BAG = range(7)
_MOST_ZEROS = 100


def kinds_in(rows):
    # type: (Sequence[Row]) -> Set[Any]
    """The types of the rows' fields. A column has one type, so a row without nulls shows them all."""
    return set(map(type, rows[0] if rows and None not in rows[0] else chain.from_iterable(rows)))


def has_nan(values):
    # type: (Sequence[Any]) -> bool
    return any(map(ne, values, values))


def millis_of(time):
    # type: (Any) -> Any
    """The milliseconds since 1970 of Joda's DateTime or Python's datetime."""
    return time.getMillis() if hasattr(time, "getMillis") else times.millis_of(time)


def keys(rows):
    # type: (Sequence[Row]) -> Sequence[Any]
    """Something hashable for each row, equal where the rows are. It is `rows` itself where possible."""
    kinds = kinds_in(rows)
    if not kinds <= PLAIN or (float in kinds and has_nan(list(chain.from_iterable(rows)))):
        return list(map(_hashable, rows))
    return rows


def _hashable(value):
    # type: (Any) -> Any
    kind = type(value)
    if kind is tuple:
        return tuple(map(_hashable, value))
    if kind is list:
        return frozenset(counted(map(_hashable, value)).items())
    if kind is dict:
        return frozenset(map(_hashable, value.items()))
    if kind not in PLAIN and hasattr(value, "year"):
        return millis_of(value)  # Joda finds one instant in two zones unequal
    return value if value == value else frozenset(["NaN"])


def canonical(value):
    # type: (Any) -> Any
    """One form for all the ways to write a value, so that equal values have one `repr` and one hash."""
    kind = value.__class__
    if kind is tuple:
        for each in value:
            if each.__class__ not in PLAIN or (each.__class__ is float and not each):
                return tuple(map(canonical, value))
        return value
    if kind in PLAIN:
        return value + 0.0 if kind is float else value  # which turns -0.0 into 0.0
    if kind is list or kind is dict:
        return sorted(map(canonical, value if kind is list else value.items()), key=repr)
    return _without_trailing_zeros(value) if is_decimal(value) else millis_of(value)


def _without_trailing_zeros(number):
    # type: (Any) -> Any
    """1.50 as 1.5, and both 100.0 and 1E+2 as 100. Decimal's own `normalize` rounds to 28 digits."""
    sign, digits, exponent = number.as_tuple()
    significant = "".join(map(str, digits)).rstrip("0")
    if not significant:
        return type(number)(0)
    exponent += len(digits) - len(significant)
    zeros = exponent if 0 < exponent <= _MOST_ZEROS else 0
    return type(number)("%s%s%sE%d" % ("-" * sign, significant, "0" * zeros, exponent - zeros))


def order(value):
    # type: (Any) -> Any
    """A sort key for any value: nulls first, NaN after numbers, bags and maps by their sorted contents."""
    kind = type(value)
    if kind is tuple:
        return _TUPLE, list(map(order, value))
    if kind is Text:
        return _TEXT, value if JYTHON else value.encode("utf-16-be", "surrogatepass")
    if kind is bytes:
        return _BYTES, value
    if kind is list or kind is dict:
        return _BAG, sorted(map(order, value if kind is list else value.items()))
    if value is None:
        return (_NULL,)
    if kind not in PLAIN:
        value = _hashable(value)
    return (_NUMBER, value) if value == value else (_NAN,)


def pick(choose, rows):
    # type: (Any, Sequence[Row]) -> Row
    """The `min` or `max` of whole rows, which does not depend on their order."""
    if len(rows) == 1:
        return rows[0]
    plain = (
        kinds_in(rows) <= SORTED_ALIKE and keys(rows) is rows and None not in set(chain.from_iterable(rows))
    )
    return choose(rows) if plain else choose(rows, key=order)  # type: ignore[no-any-return]


def column(rows, *positions):
    # type: (Sequence[Row], int) -> List[Any]
    try:
        if min(positions) >= 0:
            return list(map(itemgetter(*positions), rows))
    except (IndexError, TypeError):
        pass
    found = ["the text '%s'" % each if type(each) is Text else str(each) for each in positions]
    raise ValueError("expected positions of fields, counted from 0, found %s" % ", ".join(found))


def counted(items):
    # type: (Iterable[Any]) -> Dict[Any, int]
    counts = {}  # type: Dict[Any, int]
    get = counts.get
    for item in items:
        counts[item] = get(item, 0) + 1
    return counts
