"""Pig schemas as plain values, for Jython and CPython alike."""

from __future__ import absolute_import

from pigkit.type_names import Any, Dict, Iterable, List, Optional, Tuple  # noqa: F401

SCALAR_TYPES = frozenset(
    ["boolean", "int", "long", "float", "double", "biginteger", "bigdecimal"]
    + ["datetime", "chararray", "bytearray"]
)
MAX_DEPTH = 100

_BRACKETS = {"tuple": "()", "bag": "{}", "map": "[]"}
_OPENED_BY = {"(": "tuple", "{": "bag", "[": "map"}


class Field(object):
    """One column. `name` is None where the schema gives none.

    `fields` holds a tuple's fields, the fields of a bag's tuples, or a map's one value field. It is
    empty for a scalar, and where the schema leaves the inside open, as `bag{}` and `map[]` do.
    """

    __slots__ = ("fields", "name", "names", "type")

    def __init__(self, name, type, fields=()):
        # type: (Optional[str], str, Iterable[Field]) -> None
        self.name = name
        self.type = type
        self.fields = tuple(fields)
        self.names = tuple([field.name for field in self.fields])

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, Field) and str(self) == str(other)

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __hash__(self):
        # type: () -> int
        return hash(str(self))

    def __str__(self):
        # type: () -> str
        inside = schema_text(self.fields)
        if self.type == "bag":
            declared = "bag{(%s)}" % inside if inside else "bag{}"
        elif self.type in _BRACKETS:
            declared = self.type + inside.join(_BRACKETS[self.type])
        else:
            declared = self.type
        return "%s:%s" % (self.name, declared) if self.name else declared

    def __repr__(self):
        # type: () -> str
        return "<%s>" % self

    def value_field(self, key):
        # type: (str) -> Field
        """The type of what this map holds under `key`."""
        return self.fields[0] if self.fields else UNTYPED


UNTYPED = Field(None, "bytearray")


class MixedMap(Field):
    """A `map[]` whose values were seen to have a type for each key. Pig Latin cannot declare one."""

    __slots__ = ("by_key",)

    def __init__(self, name, by_key):
        # type: (Optional[str], Dict[str, Field]) -> None
        Field.__init__(self, name, "map")
        self.by_key = by_key

    def value_field(self, key):
        # type: (str) -> Field
        return self.by_key.get(key, UNTYPED)


def schema_text(fields):
    # type: (Iterable[Field]) -> str
    """The fields as an AS clause would declare them, without its parentheses."""
    return ", ".join([str(field) for field in fields])


def from_fields(fields):
    # type: (Iterable[Field]) -> List[Any]
    """A schema as it travels between processes: (name, type, fields inside) for each field.

    Its text would not do: a loader may give a column any name. Pig calls the type "any" bytearray.
    """
    return [(it.name, "bytearray" if it.type == "any" else it.type, from_fields(it.fields)) for it in fields]


def to_fields(lists):
    # type: (Any) -> Any
    return None if lists is None else tuple([Field(name, kind, to_fields(it)) for name, kind, it in lists])


def parse_schema(text):
    # type: (str) -> Tuple[Field, ...]
    """The fields of a schema such as `word:chararray, counts:{(n:long)}`. Raises ValueError."""
    spaced = text.replace("::", "\0")
    for mark in ":,(){}[]":
        spaced = spaced.replace(mark, " %s " % mark)
    tokens = [""] + spaced.replace("\0", "::").split()[::-1]
    try:
        return _fields(tokens, "", 0)
    except ValueError as error:
        raise ValueError("bad schema '%s': %s" % (text[:200], error))


def _fields(tokens, closer, depth):
    # type: (List[str], str, int) -> Tuple[Field, ...]
    if depth > MAX_DEPTH:
        raise ValueError("nested more than %d deep" % MAX_DEPTH)
    fields = []  # type: List[Field]
    while tokens[-1] != closer:
        if fields:
            if tokens[-1] != ",":
                raise _unexpected(tokens[-1], "a comma or " + (closer or "the end"))
            tokens.pop()
        fields.append(_field(tokens, depth))
    tokens.pop()
    return tuple(fields)


def _field(tokens, depth):
    # type: (List[str], int) -> Field
    name = None
    if tokens[-1][:1].isalpha() and (tokens[-2] == ":" or not _is_type(tokens[-1].lower())):
        name = tokens.pop()
        if tokens[-1] != ":":
            return Field(name, "bytearray")
        tokens.pop()
    kind = _OPENED_BY.get(tokens[-1]) or tokens.pop().lower()
    if not _is_type(kind):
        raise _unexpected(kind, "a type")
    if kind in SCALAR_TYPES:
        return Field(name, kind)
    return Field(name, kind, _inside(kind, tokens, depth))


def _inside(kind, tokens, depth):
    # type: (str, List[str], int) -> Tuple[Field, ...]
    opener, closer = list(_BRACKETS[kind])
    if tokens[-1] != opener:
        raise _unexpected(tokens[-1], "%s after %s" % (opener, kind))
    tokens.pop()
    inside = _fields(tokens, closer, depth + 1)
    if kind == "bag" and inside:
        if len(inside) > 1 or inside[0].type != "tuple":
            raise ValueError("a bag holds tuples, as in {(%s)}" % schema_text(inside))
        inside = inside[0].fields
    if kind == "map" and len(inside) > 1:
        raise ValueError("a map has one type of value, as in map[int]")
    return inside


def _is_type(word):
    # type: (str) -> bool
    return word in SCALAR_TYPES or word in _BRACKETS


def _unexpected(token, wanted):
    # type: (str, str) -> ValueError
    return ValueError("expected %s, found %s" % (wanted, "'%s'" % token if token else "the end"))
