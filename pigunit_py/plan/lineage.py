"""Follows a value of the plan back to the loaded columns that it depends on.

It may name a column too many, but never one too few: a function depends on all of its arguments, and
where a missing schema hides a column's position, every column that could be there counts.
"""

import enum
import functools
import graphlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pigkit.schema import UNTYPED
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

# Leads into a row or value. (2,) is column 2, (2, 0) the first field of its tuples, and () all of it.
# A text is a map's key.
Path = tuple[int | str, ...]
Thing = op.Operator | ex.Expression
ROWS = -1  # ends a path that asks only which rows a relation or bag has, and in what order

_COUNTING = {ex.BUILTIN + each for each in ("COUNT", "COUNT_STAR", "IsEmpty", "BagSize")}
_FIELD_FOR_FIELD = {ex.BUILTIN + each for each in ("TOTUPLE", "CubeDimensions", "RollupDimensions")}
_MAY_SPREAD = ("bag", "tuple", "map", UNTYPED.type)  # FLATTEN leaves other types as they are


class Role(enum.IntEnum):
    """How one value bears on another. From COUNT on, it only chooses rows or their order."""

    COPY, CAST, MIN_OR_MAX, COMPUTED, AGGREGATED, CONDITION = range(6)
    COUNT, FLATTEN, FILTER, LIMIT, JOIN, GROUP, DISTINCT, ORDER = range(6, 14)

    @property
    def chooses(self) -> bool:
        return self >= Role.COUNT

    def through(self, earlier: "Role") -> "Role":
        """The role of two steps in a row. Of two that choose, the one nearer to the LOAD counts."""
        return earlier if earlier.chooses else max(self, earlier)


_ROLE_OF_KEYS = {op.Limit: Role.LIMIT, op.Join: Role.JOIN, op.Group: Role.GROUP, op.Filter: Role.FILTER}


class Place(NamedTuple):
    thing: Thing
    path: Path = ()


Use = tuple[Place, Role]
_Step = tuple[Thing, Path, Role]
# A stretch of a row: what gives it, its number of columns if known, and whether they are its fields.
_Piece = tuple[Thing, int | None, bool]
_Width = Callable[[Thing], int | None]  # the number of columns of a relation, or fields of a value


def rows_of(relation: op.Operator) -> Place:
    """Each of its columns depends on this too."""
    return Place(relation, (ROWS,))


def counts_rows(call: ex.Call) -> bool:
    return call.function in _COUNTING and [each.type_name for each in call.operands] == ["bag"]


class Lineage:
    """An origin is a place in a LOAD, which is the whole row only if that has no schema."""

    def __init__(
        self, is_origin: Callable[[ex.Call], bool] = lambda call: False, width: _Width = lambda thing: None
    ) -> None:
        """`is_origin` picks the calls to report as origins too. `width` may know what no schema says."""
        self._is_wanted = is_origin
        self._uses = functools.cache(functools.partial(_uses, width))
        self._origins: dict[Place, dict[Use, None]] = {}

    def origins(self, place: Place) -> Iterable[Use]:
        """Each answer builds on the earlier ones, so this suits asking about many places one by one."""
        unsolved: dict[Place, list[Place]] = {}
        pending = [place]
        for each in pending:  # grows. A long script is deeper than Python's limit on recursion
            if each not in unsolved and each not in self._origins:
                unsolved[each] = [used for used, _ in self._uses(each)]
                pending += unsolved[each]
        for each in filter(unsolved.__contains__, graphlib.TopologicalSorter(unsolved).static_order()):
            found = self._origins[each] = {(each, Role.COPY): None} if self._is_origin(each) else {}
            for used, role in self._uses(each):
                earlier = self._origins[used]
                found |= {(it, role.through(how)): None for it, how in earlier} if role else earlier
        return self._origins[place].keys()

    def all_origins(self, places: Iterable[Place]) -> list[Use]:
        """Of all these together, in one pass."""
        return [use for use in self._reached(places) if self._is_origin(use[0])]

    def ways(self, places: Iterable[Place]) -> dict[Use, set[Thing]]:
        """Each origin, with what it passes through. If it chooses rows, its way ends where it does so."""
        found: dict[Use, set[Thing]] = defaultdict(set)
        for place, later in self._reached(places):
            if self._is_origin(place):
                found[place, later].add(place.thing)
            for used, role in self._uses(place):
                for origin, earlier in self.origins(used):
                    if not earlier.chooses:
                        found[origin, later.through(role).through(earlier)].add(place.thing)
        return found

    def _reached(self, places: Iterable[Place]) -> Iterable[Use]:
        pending = [(place, Role.COPY) for place in places]
        seen: dict[Use, None] = {}
        for place, later in pending:  # grows
            if (place, later) not in seen:
                seen[place, later] = None
                pending += [(used, later.through(role)) for used, role in self._uses(place)]
        return seen

    def _is_origin(self, place: Place) -> bool:
        thing, path = place
        if isinstance(thing, op.Load):
            return path != (ROWS,) if path else not thing.schema
        return isinstance(thing, ex.Call) and self._is_wanted(thing)


def _uses(width: _Width, place: Place) -> list[Use]:
    """What it depends on directly."""
    thing, path = place
    if isinstance(thing, ex.Expression):
        steps = _of_value(thing, path)
    else:
        steps = _of_rows(thing) if path == (ROWS,) else _of_columns(thing, path, width)
    return [(Place(used, inside), role) for used, inside, role in steps]


def _of_rows(step: op.Operator) -> Iterator[_Step]:
    if isinstance(step, op.BagRows):
        yield step.inputs[0], (step.column, ROWS), Role.COPY
        return
    yield from ((each, (ROWS,), Role.COPY) for each in step.inputs)
    match step:
        case op.Foreach():
            spread = [item for item, is_flat in zip(step.items, step.flattened) if _spreads(item, is_flat)]
            yield from ((item, (ROWS,), Role.FLATTEN) for item in spread if item.type_name != "tuple")
        case op.Distinct():
            yield step, (), Role.DISTINCT
        case op.Stream() | op.Native() | op.Unknown():
            yield step, (), Role.FILTER
        case _:
            yield from ((each, (), _ROLE_OF_KEYS.get(type(step), Role.ORDER)) for each in step.expressions)


def _of_columns(step: op.Operator, path: Path, width: _Width) -> Iterator[_Step]:
    match step:
        case op.Load():
            yield from _of_loaded(step, path)
        case op.BagRows(inputs=[outer]):  # Pig takes a tuple here as one field, not as a row of fields
            is_tuple = outer.schema and outer.schema[step.column].type == "tuple"
            yield outer, (step.column,) if is_tuple else (step.column, *path), Role.COPY
        case op.Foreach() | op.Join() | op.Cross():
            yield from _side_by_side(_pieces(step), path, width)
        case op.Group():
            yield from _of_groups(step, path)
        case op.Rank():
            at = _position(path)
            yield from ((each, (), Role.COMPUTED) for each in step.key if not at)
            if at != 0:
                yield step.inputs[0], (at - 1, *path[1:]) if at else (), Role.COPY
        case op.Stream() | op.Native() | op.Unknown():
            yield from ((each, (), Role.COMPUTED) for each in step.inputs)
        case _:
            yield from ((each, path, Role.COPY) for each in step.inputs)


def _of_groups(group: op.Group, path: Path) -> Iterator[_Step]:
    at, inside = _position(path), path[1:]
    for key in () if at else group.keys:
        yield from _side_by_side(map(_piece, key), inside) if key[1:] else [(key[0], inside, Role.COPY)]
    role = Role.COPY if inside else Role.AGGREGATED
    yield from ((each, inside, role) for bag, each in enumerate(group.inputs, 1) if at in (None, bag))


def _of_loaded(load: op.Load, path: Path) -> Iterator[_Step]:
    """Also follows the rows back into the STORE or program that wrote the location."""
    if not path:
        yield from ((load, (at,), Role.COMPUTED) for at in range(len(load.schema or ())))
    for writer in load.inputs:
        if isinstance(writer, op.Store) and not writer.is_guess and _format(writer) == _format(load):
            yield writer, path[:1], Role.COPY
        else:
            yield writer, (), Role.COMPUTED


def _format(file: op.Load | op.Store) -> object:
    return file.function, file.arguments, file.is_guess


def _of_value(value: ex.Expression, path: Path) -> Iterator[_Step]:
    match value:
        case ex.Column():
            yield value.relation, (value.index, *path), Role.COPY
        case ex.Scalar():
            yield value.relation, (value.index, *path), Role.COPY
            yield value.relation, (ROWS,), Role.FILTER
        case ex.NestedRows():  # which is no bag if a tuple was given to the nested statement
            yield value.relation, path if value.type_name == "bag" else (), Role.COPY
            yield value.relation, (ROWS,), Role.FILTER
        case ex.Columns():
            yield from _of_range(value, path)
        case ex.Fields(operands=[whole]):
            yield from _of_fields(whole, value.indexes, path)
        case ex.Lookup(operands=[whole]):
            yield whole, (value.key or "", *path), Role.COPY
        case ex.Cast(operands=[whole]):
            yield whole, path, Role.CAST
        case ex.Choice(operands=[condition, *values]):
            yield from ((each, path, Role.COPY) for each in values)
            yield condition, (), Role.CONDITION
        case ex.Call():
            yield from _of_call(value, path)
        case _:
            yield from ((each, (), Role.COMPUTED) for each in value.operands)


def _of_call(call: ex.Call, path: Path) -> Iterator[_Step]:
    if call.function == ex.SAME_COLUMN:
        yield call.operands[0], path, Role.COPY
    elif call.function in _FIELD_FOR_FIELD:
        yield from _side_by_side(map(_piece, call.operands), path) if path != (ROWS,) else ()
    elif call.function.startswith(ex.BUILTIN) and call.function.lower().endswith(("min", "max")):
        yield call.operands[0], (0,), Role.MIN_OR_MAX
    elif counts_rows(call):
        yield call.operands[0], (ROWS,), Role.AGGREGATED
        if call.function == f"{ex.BUILTIN}COUNT":  # which skips a row whose first field is null
            yield call.operands[0], (0,), Role.COUNT
    else:
        for each in call.operands:
            yield each, (), Role.AGGREGATED if each.type_name == "bag" else Role.COMPUTED


def _side_by_side(
    pieces: Iterable[_Piece], path: Path, guess: _Width = lambda thing: None
) -> Iterator[_Step]:
    at = _position(path)
    for thing, known, spreads in pieces:
        width = known or (None if at is None else guess(thing))
        if at is None:
            yield thing, (), Role.COMPUTED
        elif width is not None and at >= width:
            at -= width
        else:
            yield thing, (at, *path[1:]) if spreads else path[1:], Role.COPY
            if width is not None:
                return
            at = None  # this piece may end sooner, and then any later column can be in that position


def _pieces(step: op.Operator) -> list[_Piece]:
    if not isinstance(step, op.Foreach):
        return [(each, len(each.schema or ()) or None, True) for each in step.inputs]
    pieces = list(map(_piece, step.items, step.flattened))
    return [(item, width, spreads) for (item, _, spreads), width in zip(pieces, step.widths or ())] or pieces


def _piece(item: ex.Expression, is_flattened: bool = False) -> _Piece:
    if isinstance(item, ex.Columns):
        return item, None if item.last is None else item.last + 1 - item.first, True
    if not _spreads(item, is_flattened):
        return item, 1, False
    return item, 2 if item.type_name == "map" else len((item.type or UNTYPED).fields) or None, True


def _of_range(columns: ex.Columns, path: Path) -> list[_Step]:
    relation = columns.relation
    if (at := _position(path)) is not None:
        return [(relation, (columns.first + at, *path[1:]), Role.COPY)]
    end = len(relation.schema or ()) if columns.last is None else columns.last + 1
    paths: list[Path] = [(each,) for each in range(columns.first, end)]
    return [(relation, each, Role.COMPUTED) for each in paths or [()]]


def _of_fields(whole: ex.Expression, indexes: Sequence[int], path: Path) -> list[_Step]:
    if len(indexes) == 1 and whole.type_name != "bag":
        return [(whole, (indexes[0], *path), Role.COPY)]
    if path == (ROWS,):
        return [(whole, path, Role.COPY)]
    if (at := _position(path)) is None:
        return [(whole, (each,), Role.COMPUTED) for each in indexes]
    return [(whole, (each, *path[1:]), Role.COPY) for each in indexes[at : at + 1]]


def _position(path: Path) -> int | None:
    """None if the path picks no single column."""
    return path[0] if path and isinstance(path[0], int) and path[0] != ROWS else None


def _spreads(item: ex.Expression, is_flattened: bool) -> bool:
    return is_flattened and item.type_name in _MAY_SPREAD
