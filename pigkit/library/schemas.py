"""Checks arguments and works out result schemas while Pig builds the plan."""

from __future__ import absolute_import

from pigkit.schema import Field
from pigkit.type_names import Any, Callable, Dict, Sequence, Tuple  # noqa: F401

Fields = Sequence[Field]

_WIDENING = ("int", "long", "float", "double")
_NUMERIC = _WIDENING + ("biginteger", "bigdecimal", "bytearray")
_TIMES = ("datetime", "long", "chararray", "bytearray")


def columns(bag):
    # type: (Field) -> Tuple[Field, ...]
    """A bag's columns: none where the script has not declared them."""
    if bag.type != "bag":
        raise ValueError("expected a bag, found %s" % bag)
    return bag.fields


def numbers(inputs):
    # type: (Fields) -> None
    for field in inputs:
        if field.type not in _NUMERIC:
            raise ValueError("expected a number, found %s" % field)


def bag_of_numbers(inputs):
    # type: (Fields) -> None
    numbers(columns(inputs[0]))


def one_column(inputs):
    # type: (Fields) -> Field
    if len(columns(inputs[0])) > 1:
        raise ValueError("expected a bag with one column, as in rows.price, found %s" % inputs[0])
    return one_value(inputs)


def one_column_of_numbers(inputs):
    # type: (Fields) -> None
    one_column(inputs)
    bag_of_numbers(inputs)


def common(first, second):
    # type: (Field, Field) -> Field
    """A field that can hold the values of both, under the first one's name."""
    kinds = (first.type, second.type)
    if first.type == second.type:
        if not (first.fields and second.fields):
            return Field(first.name, first.type)
        if len(first.fields) == len(second.fields):
            return Field(first.name, first.type, map(common, first.fields, second.fields))
    elif set(kinds) <= set(_WIDENING):
        return Field(first.name, max(kinds, key=_WIDENING.index))
    raise ValueError("expected matching types, found %s and %s" % (first, second))


def any_of(inputs):
    # type: (Fields) -> Field
    """A field that can hold any of the arguments."""
    if not inputs:
        raise ValueError("expected at least one argument")
    if any(field.type == "chararray" for field in inputs):
        inputs = [field for field in inputs if field.type != "bytearray"]  # untyped fields are text
    shared = inputs[0]
    for field in inputs[1:]:
        shared = common(shared, field)
    return Field(None, shared.type, shared.fields)


def same_bag(inputs):
    # type: (Fields) -> Field
    return Field(None, "bag", columns(inputs[0]))


def any_of_bags(inputs):
    # type: (Fields) -> Field
    return any_of([same_bag([bag]) for bag in inputs])


def bag_and_row(inputs):
    # type: (Fields) -> Field
    bag, row = inputs
    return any_of_bags([bag, Field(row.name, "bag", row.fields if row.type == "tuple" else [row])])


def one_row(inputs):
    # type: (Fields) -> Field
    return Field(None, "tuple", columns(inputs[0]))


def one_value(inputs):
    # type: (Fields) -> Field
    found = columns(inputs[0]) or (Field(None, "bytearray"),)
    return Field(None, found[0].type, found[0].fields)


def adding(name, kind, inside=()):
    # type: (str, str, Fields) -> Callable[[Fields], Field]
    """A schema function for the first bag with one more column. A name that is taken gains underscores."""

    def schema(inputs):
        # type: (Fields) -> Field
        found, free = columns(inputs[0]), name
        while free in [field.name for field in found]:
            free += "_"
        return Field(None, "bag", found and found + (Field(free, kind, inside),))

    return schema


def zipped(inputs):
    # type: (Fields) -> Field
    """The columns of all the bags. A name in more than one gets its bag's number: `bag1::id`."""
    if () in list(map(columns, inputs)):
        return Field(None, "bag")
    names = [field.name for bag in inputs for field in bag.fields]
    found = []
    for number, bag in enumerate(inputs, 1):
        for field in bag.fields:
            is_shared = field.name and names.count(field.name) > 1
            name = "bag%d::%s" % (number, field.name) if is_shared else field.name
            found.append(Field(name, field.type, field.fields))
    return Field(None, "bag", found)


def parts(inputs):
    # type: (Fields) -> Field
    return Field(None, "bag", [Field("part", "bag", columns(inputs[0])), Field("i", "long")])


def pairs(inputs):
    # type: (Fields) -> Field
    return Field(None, "bag", [Field(name, "tuple", columns(inputs[0])) for name in ("first", "second")])


def doubles(count):
    # type: (int) -> Field
    return Field(None, "tuple", [Field(None, "double")] * count)


def quantiles(inputs):
    # type: (Fields) -> Field
    one_column_of_numbers(inputs)
    if len(inputs) < 2:
        raise ValueError("expected a bag and at least one fraction, as in quantiles(rows.price, 0.5, 0.9)")
    numbers(inputs[1:])
    return doubles(len(inputs) - 1)


def vector(inputs):
    # type: (Fields) -> Field
    found = columns(inputs[0])
    if len(found) == 1 and found[0].type == "tuple":
        found = found[0].fields
    numbers(found)
    return Field(None, "tuple", [Field(field.name, "double") for field in found])


def times(inputs):
    # type: (Fields) -> None
    """Checks for times. An int is refused: it might be seconds, or a date such as 20130105."""
    for field in inputs:
        if field.type not in _TIMES:
            raise ValueError("a time is a datetime, text or milliseconds as a long, not %s" % field)


def row_by_position(inputs, options):
    # type: (Fields, Dict[str, Any]) -> Field
    if not 0 <= options["position"] < (len(columns(inputs[0])) or float("inf")):
        raise ValueError("no field %d in %s: positions count from 0" % (options["position"], inputs[0]))
    return one_row(inputs)
