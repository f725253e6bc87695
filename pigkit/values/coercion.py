"""Brings values to the types that a schema declares, at every depth. Pig itself trusts whatever comes."""

from __future__ import absolute_import

from itertools import chain

from pigkit.schema import Field, MixedMap
from pigkit.type_names import Any, Callable, Dict, List, Optional  # noqa: F401
from pigkit.values import JYTHON, Long, Misfit, Text, lenient_text, shown
from pigkit.values.policies import RESULT, Policy  # noqa: F401
from pigkit.values.records import in_order, is_record
from pigkit.values.scalars import RANGES

if not JYTHON:
    from pigkit.values.arrays import listed, plain


Convert = Callable[[Any], Any]

_BUILT_IN = frozenset([Text, bytes, bool, int, Long, float, tuple, list, dict])
_CONTAINERS = {"tuple": tuple, "bag": list, "map": dict}
_CAUSES = (ValueError, TypeError, ArithmeticError, AttributeError)
_NULL = type(None)
_MAX_SHAPES = 1000


class Converter(object):
    """Converts the values of one field. Each method raises Misfit, which names the field and the value.

    `convert` takes one value, and `column` many. `parts` are the converters of a tuple's fields, a bag's
    row or a map's value. The type "any" is a place that the schema leaves open.
    """

    def __init__(self, field, policy=RESULT, owner="", wrappers=None, raw=False, path=None):
        # type: (Field, Policy, str, Optional[Dict[str, Convert]], bool, Optional[str]) -> None
        """`wrappers` has a last step for the types that need one to reach Pig, and under "map value" one for
        what lies directly in a map. With `raw`, Jython's `str` in an open place is bytes."""
        self.field, self.type, self.policy, self.owner = field, field.type, policy, owner
        self.wrappers, self.raw, self.path = wrappers or {}, raw, path or field.name or ""
        self.parts = []  # type: List[Converter]
        self._made = {}  # type: Dict[Any, Any]  # a cache, by type, map key or tuple of keys
        is_wrapped = self.type in self.wrappers
        self._exact = None if is_wrapped else policy.exact.get(self.type)
        self._fits = frozenset([self._exact, _NULL])
        self._ranged = None if is_wrapped else policy.ranged.get(self.type)
        if self.type in policy.scalars:
            self.convert = self._scalar(self.wrappers.get(self.type))
            return
        self.convert = getattr(self, "_" + self.type)
        self.parts = self._parts_of(field)
        self._key_class = policy.exact.get("chararray")
        self._converters = [part.convert for part in self.parts]
        self._exact_classes = tuple([part._exact for part in self.parts])
        self._needs_no_copy = not policy.copies or all(part.type in policy.scalars for part in self.parts)
        self._only_type = self.parts[0].type if len(self.parts) == 1 else None
        self._only_scalar = self.parts[0] if self._only_type in policy.scalars else None

    def _parts_of(self, field):
        # type: (Field) -> List[Converter]
        if field.type == "bag":
            return [self._part(Field(None, "tuple", field.fields))]
        if field.type == "map":
            return [self._part(field.fields[0] if field.fields else Field(None, "any"))]
        return [self._part(part, part.name or "$%d" % i) for i, part in enumerate(field.fields)]

    def _part(self, field, name=""):
        # type: (Field, str) -> Converter
        path = self.path + "." + name if self.path and name else self.path or name
        return Converter(field, self.policy, self.owner, self.wrappers, self.raw, path)

    def misfit(self, value, why):
        # type: (Any, Any) -> Misfit
        declared = "a Pig value" if self.type == "any" else str(Field(None, self.type, self.field.fields))
        words = {"path": self.path, "declared": declared, "value": shown(value), "why": why}
        return self.policy.misfit(self, value, words)

    def column(self, values):
        # type: (Any) -> List[Any]
        """Converts any iterable, with no Python call for each value where all fit. For Python 3."""
        items = listed(values)
        if self._all_fit(items):
            return items
        converted = []  # type: List[Any]
        try:
            converted.extend(map(self.convert, items))
        except Misfit as error:
            error.row = len(converted)
            raise
        return converted

    def _all_fit(self, values):
        # type: (Any) -> bool
        """Whether no value needs converting. Asking by column spares a Python call for each one."""
        kind = self.type
        if self._exact:
            return _all_are(self._exact, values, True) if JYTHON else self._fits.issuperset(map(type, values))
        if self._ranged:
            return _all_are(self._ranged, values, not JYTHON) and _all_within(RANGES[kind], values)
        if not _all_are(_CONTAINERS.get(kind), values, False):
            return False
        if not values:
            return True
        if kind == "tuple":
            has_width = set(map(len, values)) == {len(self.parts)}
            return has_width and all(map(Converter._all_fit, self.parts, zip(*values)))
        inside = list(chain.from_iterable(values))
        if kind == "map":
            if "map value" in self.wrappers or not _all_are(self._key_class, inside, False):
                return False
            inside = list(chain.from_iterable(map(dict.values, values)))
        return self.parts[0]._all_fit(inside)

    def _scalar(self, wrap):
        # type: (Optional[Convert]) -> Convert
        exact, coerce, field = self._exact, self.policy.scalars[self.type], self.field
        containers = (tuple, list, dict) if self.type == "bytearray" and self.policy.untyped_nests else ()
        nan_is_null, has_arrays = self.type not in self.policy.nan_is_a_value_of, not JYTHON
        # Jython's int has 32 bits, so these types hold it with no check.
        widen = {"long": Long, "double": float}.get(self.type) if JYTHON and not wrap else None

        def convert(value):
            # type: (Any) -> Any
            kind = value.__class__
            if kind is exact or value is None:
                return value
            if kind is int and widen:
                return widen(value)
            try:
                if has_arrays and kind not in _BUILT_IN:
                    value = plain(value, field)
                    kind = value.__class__
                if value is None or (kind is float and nan_is_null and value != value):
                    return None
                if containers and (kind in containers or (kind not in _BUILT_IN and _is_nested(value))):
                    return self._any(value)
                return wrap(coerce(value)) if wrap else coerce(value)
            except _CAUSES as error:
                return self._after_error(value, error)

        return convert

    def _after_error(self, value, error):
        # type: (Any, Exception) -> Any
        """Raises Misfit, except for untyped bytes that return as text. Those are cast as Pig does."""
        if isinstance(error, Misfit):
            raise error
        if not isinstance(error, UnicodeError):
            raise self.misfit(value, error)
        if self.raw and self.type == "chararray":
            return lenient_text(bytes(value))
        raise self.misfit(value, "it is not UTF-8")

    def _container(self, value):
        # type: (Any) -> Any
        """Prepares a tuple, bag or map: text is parsed, an array or a record becomes a list, NaN None."""
        if value is None or value.__class__ is list or value.__class__ is dict:
            return value
        try:
            found = in_order(value, self.field.names) if self.type == "tuple" else value
            found = found if JYTHON or found.__class__ is list else plain(found, self.field)
            found = self.policy.nested_from_text(found, self.field) if isinstance(found, Text) else found
        except ValueError as error:
            raise self.misfit(value, error)
        return None if found.__class__ is float and found != found else found

    def _items(self, value):
        # type: (Any) -> Any
        if isinstance(value, (Text, bytes, bytearray, dict)) or not hasattr(value, "__iter__"):
            raise self.misfit(value, "it is not a tuple, list, set or generator")
        return value

    def _tuple(self, value):
        # type: (Any) -> Any
        if value.__class__ is not tuple:
            value = self._container(value)
            if value is None:
                return None
            value = tuple(value if value.__class__ is list else self._values_in(value))
        exact_classes, index = self._exact_classes, 0
        if not exact_classes:
            return tuple(map(self._any, value))
        if len(value) != len(exact_classes):
            raise self.misfit(value, "it has %d fields, not %d" % (len(value), len(exact_classes)))
        for each in value:
            if each.__class__ is not exact_classes[index] and each is not None:
                return tuple([convert(item) for convert, item in zip(self._converters, value)])
            index += 1  # noqa: SIM113  # Jython's enumerate costs more than the check
        return value

    def _values_in(self, value):
        # type: (Any) -> Any
        if self.parts and hasattr(value, "keys"):
            return [None if key is None else value[key] for key in self._keys_for(value)]
        return self._items(value)

    def _keys_for(self, entries):
        # type: (Any) -> Any
        keys = tuple(entries.keys())
        if keys not in self._made:
            if len(self._made) > _MAX_SHAPES:
                self._made.clear()
            try:
                self._made[keys] = self.policy.keys_for(self.field.fields, keys)
            except ValueError as error:
                raise self.misfit(entries, error)
        return self._made[keys]

    def _bag(self, value):
        # type: (Any) -> Any
        rows, row, bare = value, self.parts[0], self.parts[0]._only_scalar
        if value.__class__ is not list:
            value = self._container(value)
            if value is None:
                return None
            rows = list(self._items(value))
        if JYTHON:
            # Pig itself wraps each bare value of a bag in a tuple.
            if row._all_fit(rows) or (self.wrappers and bare and bare._all_fit(rows)):
                return rows
        elif len(rows) > 4 and row._needs_no_copy and row._all_fit(rows):
            return list(rows)
        elif bare and bare._all_fit(rows):
            return list(zip(rows))
        return list(map(row.convert_row, rows))

    def convert_row(self, value):
        # type: (Any) -> Any
        """As `convert`, for a bag's tuple: that is never null, and a bare value is a row of one field."""
        if isinstance(value, tuple):
            return self._tuple(value)
        items = self._container(value) if value.__class__ not in _BUILT_IN and _holds_a_row(value) else value
        if isinstance(items, (tuple, list)):
            return self._row_or_bare(items, value)
        if self.parts and hasattr(value, "keys") and not self._is_bare_dict(value, self._only_type):
            return self._tuple(value)
        if len(self.parts) > 1:
            raise self.misfit(value, "it has 1 fields, not %d" % len(self.parts))
        return self._tuple((value,))

    def _row_or_bare(self, items, value):
        # type: (Any, Any) -> Any
        """The `items` of a value may be the row. Or the value may be the bag or tuple in its only field."""
        if self._only_type not in ("bag", "tuple"):
            return self._tuple(items)
        if len(items) != 1 or (self._only_type == "bag" and not self.policy.lists_are_rows):
            return self._tuple((value,))
        try:
            return self._tuple(items)
        except Misfit as error:
            try:
                return self._tuple((value,))
            except Misfit:
                raise error

    def _is_bare_dict(self, entries, lone):
        # type: (Any, Optional[str]) -> bool
        """Whether a dict is the value of the row's only field, rather than the row by its fields' names."""
        if lone == "tuple" or (lone == "map" and self.policy.lists_are_rows and len(entries) == 1):
            try:
                return self._keys_for(entries)[0] is None
            except Misfit:
                return True
        return lone == "map" or (lone == "bytearray" and self.policy.untyped_nests)

    def _map(self, value):
        # type: (Any) -> Any
        item = self.parts[0]
        if value.__class__ is not dict:
            value = self._container(value)
            if value is None:
                return None
            if not hasattr(value, "items"):
                raise self.misfit(value, "it is not a dict")
        elif item._exact and _all_are(self._key_class, value, False) and item._all_fit(value.values()):
            return dict(value) if self.policy.copies else value
        return self._converted_entries(value)

    def _converted_entries(self, value):
        # type: (Any) -> Any
        keys, items = [key for key, _ in value.items()], [item for _, item in value.items()]
        try:
            keys = list(map(self.policy.scalars["chararray"], keys if JYTHON else map(self._plain, keys)))
        except _CAUSES as error:
            raise self.misfit(value, "of its keys, %s" % error)
        if isinstance(self.field, MixedMap):
            items = [self._for_key(key).convert(item) for key, item in zip(keys, items)]
        else:
            items = list(map(self._converters[0], items))
        wrap = self.wrappers.get("map value")
        converted = dict(zip(keys, map(wrap, items) if wrap else items))
        if None in converted or len(converted) < len(keys):
            raise self.misfit(value, "its keys must be distinct as text, and not None")
        return converted

    def _plain(self, value):
        # type: (Any) -> Any
        return value if value.__class__ in _BUILT_IN else plain(value, self.field)

    def _for_key(self, key):
        # type: (str) -> Any
        if key not in self._made:
            self._made[key] = self._part(self.field.value_field(key))
        return self._made[key]

    def _any(self, value):
        # type: (Any) -> Any
        value = value if JYTHON else self._plain(value)
        if value is None:
            return None
        try:
            is_text = JYTHON and isinstance(value, str) and not self.raw
            kind = "chararray" if is_text else self.policy.open_type(value)
        except TypeError as error:
            raise self.misfit(value, error)
        if kind not in self._made:
            self._made[kind] = self._part(Field(None, kind)).convert
        return self._made[kind](value)


def _all_are(kind, values, or_null):
    # type: (Any, Any, bool) -> bool
    """Whether each value has exactly that class. In Jython, a plain loop is three times as fast as a set."""
    if not JYTHON:
        return ({kind, _NULL} if or_null else {kind}).issuperset(map(type, values))
    for value in values:  # noqa: SIM110
        if value.__class__ is not kind and not (or_null and value is None):
            return False
    return True


def _all_within(bounds, numbers):
    # type: (Any, Any) -> bool
    try:
        return not numbers or bool(min(numbers) >= bounds[0] and max(numbers) <= bounds[1])
    except TypeError:  # there is a null
        return _all_within(bounds, list(filter(None, numbers)))


def _is_nested(value):
    # type: (Any) -> bool
    return isinstance(value, (tuple, list, dict)) or is_record(value)


def _holds_a_row(value):
    # type: (Any) -> bool
    """Whether it is an array, a record of numpy's, or any other record."""
    return bool(value.ndim or value.dtype.names) if hasattr(value, "ndim") else is_record(value)
