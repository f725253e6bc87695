"""Brings Python's values to their declared types, and to the forms of a batch that go to Java."""

from __future__ import annotations

import sys
from array import array

from pigkit.schema import Field
from pigkit.type_names import Any
from pigkit.values.arrays import listed
from pigkit.values.coercion import Converter
from pigkit.values.policies import Policy

_ARRAY_CODES = {"int": "i", "long": "q", "datetime": "q", "double": "d"}


def _datetime_stand_in(moment: Any) -> complex:
    from pigkit.values.times import millis_of

    offset = moment.utcoffset()
    return complex(millis_of(moment), offset.total_seconds() * 1000 if offset else 0)


_STAND_INS = {"datetime": _datetime_stand_in, "bigdecimal": lambda number: frozenset([str(number)])}


def _array_may_pack(kind: str, items: Any) -> bool:
    """`array` takes more than the Converter does: True as a time, and numpy's masked items as doubles."""
    if kind == "datetime":
        return {int}.issuperset(map(type, items))
    if kind == "double" and "numpy" in sys.modules:
        return all(issubclass(each, (float, int)) for each in set(map(type, items)))
    return True


class WireConverter(Converter):
    """Gives values that are ready for `marshal`."""

    def __init__(self, field: Field, policy: Policy, owner: str = "", raw: bool = False) -> None:
        super().__init__(field, policy, owner, _STAND_INS, raw)
        self._code = _ARRAY_CODES.get(field.type)

    def column(self, values: Any) -> Any:
        """A column with no nulls becomes one string or one array, which checks the values as it packs."""
        items = values if type(values) in (list, tuple) else listed(values)
        try:
            if self._code and _array_may_pack(self.type, items):
                return self._code, array(self._code, items).tobytes()
            if self.type == "chararray" and (text := "\0".join(items)).count("\0") == len(items) - 1:
                return text
        except (TypeError, ValueError, OverflowError):
            pass
        if self.type == "datetime" and {int, type(None)}.issuperset(map(type, items)):
            return list(items)  # Java takes milliseconds for a datetime
        return super().column(items)
