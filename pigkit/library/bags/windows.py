"""Adds a column to an ordered bag, worked out from a second bag that holds some of its columns."""

from __future__ import absolute_import

from operator import add

from pigkit.library import schemas, whole
from pigkit.library.comparing import keys
from pigkit.library.statistics.moving import UNBOUNDED
from pigkit.schema import UNTYPED, Field

MYPY = False
if MYPY:
    from typing import Any, Callable, List, Optional, Sequence  # noqa: F401

    from pigkit.library.comparing import Bag  # noqa: F401

_SUM_TYPES = {"int": "long", "long": "long", "biginteger": "biginteger", "bigdecimal": "bigdecimal"}


def adding(name, kind):
    # type: (str, Any) -> Callable[[Sequence[Field]], Field]
    """A schema function. `kind` is the new field's type, or a function from the second bag to a Field."""

    def schema(inputs):
        # type: (Sequence[Field]) -> Field
        for bag in inputs[:2]:
            schemas.columns(bag)
        added = kind(inputs[1]) if callable(kind) else Field(None, kind)
        return schemas.with_column(inputs, name, added.type, added.fields)

    return schema


def same_type(values):
    # type: (Field) -> Field
    schemas.one_column([values])
    return values.fields[0] if values.fields else UNTYPED


def type_of_sum(values):
    # type: (Field) -> Field
    schemas.one_column_of_numbers([values])
    return Field(None, _SUM_TYPES.get(same_type(values).type, "double"))


def type_of_mean(values):
    # type: (Field) -> Field
    schemas.one_column_of_numbers([values])
    return Field(None, "double")


def extended(bag, columns, compute, *options):
    # type: (Optional[Bag], Optional[Bag], Callable[..., List[Any]], *Any) -> Optional[Bag]
    if bag is None or columns is None:
        return None
    if len(bag) != len(columns):
        words = "expected a bag and its own columns, as in (sorted, sorted.price), found %d rows and %d"
        raise ValueError(words % (len(bag), len(columns)))
    return bag and list(map(add, bag, zip(compute(columns, *options))))


def ranks(rows, dense):
    # type: (Bag, bool) -> List[int]
    found, rank, previous = [], 0, None
    for place, key in enumerate(keys(rows), 1):
        if key != previous:
            rank, previous = rank + 1 if dense else place, key
        found.append(rank)
    return found


def shifted(rows, offset, default):
    # type: (Bag, int, Any) -> List[Any]
    values = [value for (value,) in rows]
    beyond = [default] * min(abs(offset), len(values))
    return values[len(beyond) :] + beyond if offset > 0 else (beyond + values)[: len(values)]


def of_numbers(rows, moving, preceding, following):
    # type: (Bag, Callable[..., List[Any]], Any, Any) -> List[Any]
    reach = whole(preceding, "preceding", UNBOUNDED), whole(following, "following", UNBOUNDED)
    return moving([value for (value,) in rows], *reach)
