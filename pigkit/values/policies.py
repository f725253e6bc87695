"""The rules in which a Converter's callers differ. docs/reference/values.md sets them side by side.

RESULT and LOADED are for values that Python code made. `cells.FileData` is for what a file holds,
and `pigunit_py.rows.typed.Fixture` for the rows of a test.
"""

from __future__ import absolute_import

from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Dict, List, Sequence  # noqa: F401
from pigkit.values import JYTHON, Long, Misfit, Text, shown
from pigkit.values.records import is_record, keys_by_field
from pigkit.values.scalars import SCALARS, type_of
from pigkit.values.times import aware

# A value of just this class needs no work. Jython's int has 32 bits, and its bytes are not yet Pig's.
EXACT = {"boolean": bool, "double": float, "chararray": Text}  # type: Dict[str, Any]
EXACT.update({"int": int} if JYTHON else {"bytearray": bytes})
_BUILT_IN = (Text, bytes, int, float, tuple, list, dict)


class Policy(object):
    """The rules for a function's result. Other policies override what differs."""

    scalars = SCALARS
    exact = EXACT
    # A value of just this class needs no work if it is in the type's range.
    ranged = {"long": Long} if JYTHON else {"int": int, "long": int, "float": float}  # type: Dict[str, Any]
    copies = False  # whether a list or dict that already fits must be copied
    lists_are_rows = False  # as in JSON, which has no tuples
    untyped_nests = True  # whether a bytearray, which to Pig also means "unknown", may be a tuple, bag or map
    nan_is_a_value_of = ("float", "double")  # type: Sequence[str]

    def open_type(self, value):
        # type: (Any) -> str
        """The type for a value where the schema is open, as in `map[]`."""
        is_dataclass = not JYTHON and not isinstance(value, _BUILT_IN) and is_record(value)
        return "tuple" if is_dataclass else type_of(value)

    def keys_for(self, fields, keys):
        # type: (Sequence[Field], Sequence[Any]) -> List[Any]
        """Which of a dict's keys each field of a tuple takes, or None."""
        found = keys_by_field(fields, keys)
        for key in keys:
            if key not in found:
                raise ValueError("there is no field %s" % shown(key))
        return found

    def nested_from_text(self, text, field):
        # type: (str, Field) -> Any
        """Parses text as a tuple, bag or map. Returning the text itself makes the Converter refuse it."""
        return text

    def misfit(self, converter, value, words):
        # type: (Any, Any, Dict[str, Any]) -> Misfit
        """The error for a value. `words` has its `path`, `declared` type, shown `value` and `why`."""
        place = "field '%s'" % converter.path if converter.path else "its result"
        problem = "must be %(declared)s, but is %(value)s: %(why)s" % words
        return Misfit("%s: %s %s" % (converter.owner, place, problem))


class Loaded(Policy):
    """For a loader's values: copied, as it may change one after yielding it, and with aware datetimes."""

    scalars = dict(SCALARS, datetime=lambda value: aware(SCALARS["datetime"](value)))  # noqa: RUF012
    copies = True
    untyped_nests = False

    def misfit(self, converter, value, words):
        # type: (Any, Any, Dict[str, Any]) -> Misfit
        return Misfit("%(path)s:%(type)s cannot hold %(value)s (%(why)s)" % dict(words, type=converter.type))


RESULT, LOADED = Policy(), Loaded()
