"""Matches values that have names, such as a namedtuple's or a DataFrame's, to a tuple's fields."""

from __future__ import absolute_import

from pigkit.schema import Field  # noqa: F401
from pigkit.type_names import Any, Dict, List, Optional, Sequence, Tuple  # noqa: F401
from pigkit.values import JYTHON

_MOST_REMEMBERED = 1000
_positions = {}  # type: Dict[Any, Sequence[int]]


def is_record(value):
    # type: (Any) -> bool
    return bool(_labels(value))


def in_order(record, names):
    # type: (Any, Tuple[Optional[str], ...]) -> Any
    """A record's values as a list in the order of those names. Any other value passes unchanged."""
    labels = _labels(record)
    if not labels:
        return record
    values = record if isinstance(record, tuple) else [getattr(record, label) for label in labels]
    return [values[at] for at in positions(tuple(labels), names)]


def keys_by_field(fields, keys):
    # type: (Sequence[Field], Sequence[Any]) -> List[Any]
    """The key of a dict for each field, or None. On Python 3, `end` also fills `end_`, and `x` `a::x`."""
    found = [field.name if field.name in keys else None for field in fields]
    if JYTHON or all(key in found for key in keys):
        return found
    from pigkit.values.names import column_names, pig_names

    others = [key for key in keys if isinstance(key, str) and key not in found]
    spelled = dict(zip(pig_names(others, keeps_case=True) + others, others * 2))
    return [key or spelled.get(name) for key, name in zip(found, column_names(fields))]


def _labels(value):
    # type: (Any) -> Any
    kind = value.__class__
    if isinstance(value, tuple) and not hasattr(kind, "_fields"):
        return getattr(value, "__fields__", ())  # Spark's row
    # SQLAlchemy's row has labels only as an instance.
    return value._fields if hasattr(kind, "_fields") else labels_of_class(kind)


def labels_of_class(kind):
    # type: (Any) -> Any
    """The fields of a namedtuple, a dataclass, a TypedDict, or a class of attrs or pydantic."""
    if hasattr(kind, "_fields"):
        return kind._fields if isinstance(kind._fields, tuple) else ()
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return [field.name for field in dataclasses.fields(kind)]
    if hasattr(kind, "__attrs_attrs__"):
        return [field.name for field in kind.__attrs_attrs__]
    return list(kind.__annotations__ if hasattr(kind, "__total__") else getattr(kind, "model_fields", ()))


def positions(labels, names):
    # type: (Tuple[Any, ...], Tuple[Optional[str], ...]) -> Sequence[int]
    """The position of the label for each name, if all have one. Otherwise the labels' own order counts."""
    found = _positions.get((labels, names))
    if found is None:
        if len(_positions) > _MOST_REMEMBERED:
            _positions.clear()
        found = _positions[labels, names] = _match(labels, names)
    return found


def _match(labels, names):
    # type: (Tuple[Any, ...], Tuple[Optional[str], ...]) -> Sequence[int]
    exact, loose = {}, {}  # type: Tuple[Dict[Any, List[int]], Dict[Any, List[int]]]
    for at, label in enumerate(labels):
        exact.setdefault(label, []).append(at)
        loose.setdefault(_loosely(label), []).append(at)
    matches = [exact.get(name) or loose.get(_loosely(name), []) for name in names]
    only = [found[0] for found in matches if len(found) == 1]
    if names and len(set(only)) == len(names):
        return only
    if any(found and at not in found for at, found in enumerate(matches)):
        raise ValueError("its labels %s are neither the fields' names nor in their order" % list(labels))
    return range(len(labels))


def _loosely(name):
    # type: (Any) -> Any
    """`userId`, `User ID` and `a::user_id` are one name."""
    if not hasattr(name, "lower"):
        return name
    return "".join(filter(type(name).isalnum, name.rpartition("::")[2].lower()))
