"""Adds a column to an ordered bag, worked out from a second bag that holds some of its columns."""

from __future__ import absolute_import

from operator import add

from pigkit.library import schemas, whole
from pigkit.library.comparing import Bag, keys  # noqa: F401
from pigkit.library.statistics import moving
from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Callable, List, Optional, Sequence  # noqa: F401

_SUM_TYPES = {"int": "long", "long": "long", "biginteger": "biginteger", "bigdecimal": "bigdecimal"}


def adding(name, result):
    # type: (str, str) -> Callable[[Sequence[Field]], Field]
    """A schema function. `result` says what the new field is: a "rank", "value", "sum" or "mean"."""

    def schema(inputs):
        # type: (Sequence[Field]) -> Field
        schemas.columns(inputs[1])
        if result == "rank":
            return schemas.adding(name, "long")(inputs)
        value = schemas.one_column(inputs[1:])
        if result == "value":
            return schemas.adding(name, value.type, value.fields)(inputs)
        schemas.numbers(inputs[1].fields)
        kind = _SUM_TYPES.get(value.type, "double") if result == "sum" else "double"
        return schemas.adding(name, kind)(inputs)

    return schema


def extended(bag, columns, compute, *options):
    # type: (Optional[Bag], Optional[Bag], Callable[..., List[Any]], *Any) -> Optional[Bag]
    """The bag with the field that `compute(columns, *options)` gives for each row."""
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


def sums(rows, preceding, following, mean=False):
    # type: (Bag, Any, Any, bool) -> List[Any]
    reach = whole(preceding, "preceding", moving.UNBOUNDED), whole(following, "following", moving.UNBOUNDED)
    return moving.sums([value for (value,) in rows], reach, mean)
