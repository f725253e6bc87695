"""Brings Python's values to their declared types, and to the forms of a batch that go to Java."""

from __future__ import annotations

import sys
from array import array

from pigkit.values.arrays import listed
from pigkit.values.coercion import Converter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pigkit.schema import Field
    from pigkit.values.policies import Policy

_ARRAY_CODES = {"int": "i", "long": "q", "datetime": "q", "double": "d"}


def _datetime_stand_in(moment: Any) -> complex:
    from pigkit.values.times import millis_of

    offset = moment.utcoffset()
    return complex(millis_of(moment), offset.total_seconds() * 1000 if offset else 0)


_STAND_INS = {"datetime": _datetime_stand_in, "bigdecimal": lambda number: frozenset([str(number)])}


def _are_real(items: Any) -> bool:
    """`array` would make a double of numpy's masked items, times and complex numbers too."""
    return "numpy" not in sys.modules or all(issubclass(kind, (float, int)) for kind in set(map(type, items)))


class WireConverter:
    """As a Converter, but what it gives is ready for `marshal`."""

    def __init__(self, field: Field, policy: Policy, owner: str = "", raw: bool = False) -> None:
        self._converter = Converter(field, policy, owner, _STAND_INS, raw)
        self._type, self._code = field.type, _ARRAY_CODES.get(field.type)
        self.convert = self._converter.convert

    def column(self, values: Any) -> Any:
        """A column with no nulls becomes one string or one array, which checks the values as it packs."""
        items = values if type(values) in (list, tuple) else listed(values)
        try:
            if self._code and (self._code != "d" or _are_real(items)):
                return self._code, array(self._code, items).tobytes()
            if self._type == "chararray" and (text := "\0".join(items)).count("\0") == len(items) - 1:
                return text
        except (TypeError, ValueError, OverflowError):
            pass
        if self._type == "datetime" and {int, type(None)}.issuperset(map(type, items)):
            return list(items)  # Java takes milliseconds for a datetime
        return self._converter.column(items)
