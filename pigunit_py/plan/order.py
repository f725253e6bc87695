"""Works out which rows and bags a plan sorts, and by which columns.

Pig's own record of sort order is lost at the first FOREACH or FILTER, and never covers bags.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pigkit.schema import Field
from pigunit_py.model import Order
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

# Positions that lead to a value. () is a relation or bag itself, and (2, 0) is field 0 inside its field 2.
Path = tuple[int, ...]
Orders = Mapping[Path, Order]
# The paths that hold the whole key of a GROUP, and then those for each of its parts. Empty for GROUP ALL.
_GroupKey = Sequence[Sequence[Path]]


def orders(operator: op.Operator) -> Orders:
    """Each sorted thing in the operator's rows."""
    return orders_of_all(op.upstream([operator]))[operator]


def orders_of_all(operators: Iterable[op.Operator]) -> dict[op.Operator, Orders]:
    """Each operator must come after its sources."""
    walk = _Walk()
    for each in operators:
        walk.visit(each)
    return {each: rows.orders for each, rows in walk.known.items()}


@dataclass(frozen=True)
class _Rows:
    orders: Orders = field(default_factory=dict)
    group_key: _GroupKey | None = None  # if there is one row for each group of a GROUP


class _Walk:
    def __init__(self) -> None:
        self.known: dict[op.Operator, _Rows] = {}

    def visit(self, step: op.Operator) -> None:
        self.known[step] = self._after(step, [self.known[each] for each in step.inputs])

    def _after(self, step: op.Operator, before: Sequence[_Rows]) -> _Rows:
        match step:
            case op.Filter() | op.Limit() | op.Store():
                return before[0]
            case op.Sort():
                key = _whole([each.index if isinstance(each, ex.Column) else None for each in step.key])
                return replace(
                    before[0], orders={**before[0].orders, (): Order(key, (), tuple(step.descending))}
                )
            case op.Foreach():
                return self._generated(step, before[0])
            case op.Group():
                return _Rows(_side_by_side({}, *(_bags(each.orders) for each in before)), _group_key(step))
            case _:
                return _Rows(_reordered(step, [each.orders for each in before]))

    def _generated(self, foreach: op.Foreach, rows: _Rows) -> _Rows:
        for each in foreach.nested:
            self.visit(each)
        if not foreach.widths:  # the columns' places are unknown
            own = rows.orders.get(())
            return _Rows({(): replace(own, key=None)} if own and not own.within else {})
        found: dict[Path, Order] = {}
        copies: dict[Path, int] = {}  # where the input's values go
        bags = []  # the order of each flattened bag, by the columns that it becomes
        start = 0
        for item, is_flat, width in zip(foreach.items, foreach.flattened, foreach.widths, strict=True):
            kind, value = item.type.type if item.type else "", self._value(item)
            is_spread = is_flat and kind in ("bag", "tuple", "map")
            found |= _shifted(value if is_spread else _side_by_side(value), start)
            copies = _copies(item, is_spread, start, width) | copies
            if is_spread and kind != "tuple":
                bags.append(_moved_right(value.get(()), start))
            start += width
        key = rows.group_key and [list(_carried(paths, copies)) for paths in rows.group_key]
        order = _after_flatten(rows.orders.get(()), key, bags, copies)
        return _Rows(found | ({(): order} if order else {}), None if bags else key)

    def _value(self, expression: ex.Expression) -> Orders:
        match expression:
            case ex.Column():
                return _inside(self.known[expression.relation].orders, expression.index)
            case ex.NestedRows():
                return self.known[expression.relation].orders
            case ex.Fields(operands=[whole]):
                return _picked(self._value(whole), whole.type, expression.indexes)
            case ex.Cast(operands=[value]):
                return _cast(self._value(value), value.type, expression.type)
            case ex.Choice(operands=[_, *values]):
                return _shared([self._value(each) for each in values if not _is_empty_constant(each)])
            case ex.Call(function="org.apache.pig.builtin.TOTUPLE"):
                return _side_by_side(*map(self._value, expression.operands))
            case ex.Call(operands=[value]) if expression.function == ex.SAME_COLUMN:
                return self._value(value)
        return {}


def _reordered(step: op.Operator, before: Sequence[Orders]) -> Orders:
    own = before[0].get(()) if before else None
    match step:
        case op.BagRows():
            return _inside(before[0], step.column)
        case op.Rank():
            own = Order((0,), (), tuple(step.descending)) if step.key else _moved_right(own, 1)
            return _shifted(before[0], 1) | ({(): own} if own else {})
        case op.Stream() if own and not own.within:  # the command may do anything to the columns
            return {(): replace(own, key=None)}
        case op.Distinct() | op.Union():
            return _shared([_bags(each) for each in before])
        case op.Join() | op.Cross():
            # A replicated join does not shuffle: it looks up each row of its first input in turn.
            keeps_order = isinstance(step, op.Join) and step.method == "replicated"
            return _joined(step.inputs, before) | ({(): own} if own and keeps_order else {})
    return {}


def _after_flatten(
    own: Order | None,
    group_key: _GroupKey | None,
    bags: Sequence[Order | None],
    copies: Mapping[Path, int],
) -> Order | None:
    """The order of a FOREACH's rows. Rows made of one input row tie, unless they are one sorted bag's."""
    if own:
        within, key = (_whole([copies.get((each,)) for each in part or ()]) for part in (own.within, own.key))
        if own.within and not within:
            return None
        own = replace(own, key=key, within=within or ())
    bag = bags[0] if len(bags) == 1 else None
    if not bag or group_key is None:
        return own
    if not group_key:  # there is one row, so the bag becomes the relation
        return bag
    group = _group_columns(group_key)
    if not own:
        return replace(bag, within=group) if group else None
    if not (group and own.key and set(group) <= set(own.key)):  # groups may tie
        return own
    return Order(bag.key and own.key + bag.key, own.within, own.descending + bag.descending)


def _group_key(group: op.Group) -> _GroupKey:
    """A part that is a plain column is also in each tuple of its input's bag."""
    if all(isinstance(each, ex.Constant) and each.value == "all" for each in group.expressions):
        return []
    in_bags = [
        [(bag, each.index) for bag, each in enumerate(parts, 1) if isinstance(each, ex.Column)]
        for parts in zip(*group.keys, strict=False)
    ]
    if len(in_bags) == 1:
        return [[(0,), *in_bags[0]]]
    return [[(0,)], *([(0, index), *paths] for index, paths in enumerate(in_bags))]


def _group_columns(group_key: _GroupKey) -> tuple[int, ...] | None:
    """The columns that tell the groups apart: the whole key's, or else those of all its parts."""
    whole, *parts = [min((path[0] for path in paths if len(path) == 1), default=None) for paths in group_key]
    return _whole([whole]) or _whole(parts)


def _copies(item: ex.Expression, is_spread: bool, start: int, width: int) -> dict[Path, int]:
    """The columns of a FOREACH's item that hold a value of the input unchanged, by that value's path."""
    fields: Sequence[int] = range(width)
    if is_spread and isinstance(item, ex.Fields) and _path_of(item) is None:
        fields, item = item.indexes, item.operands[0]
    if (path := _path_of(item)) is None:
        return {}
    return {(*path, each): start + at for at, each in enumerate(fields)} if is_spread else {path: start}


def _path_of(expression: ex.Expression) -> Path | None:
    match expression:
        case ex.Column():
            return (expression.index,)
        case ex.NestedRows(relation=rows):
            while isinstance(rows, op.Filter | op.Sort | op.Limit | op.Distinct):
                rows = rows.inputs[0]
            return (rows.column,) if isinstance(rows, op.BagRows) else None
        case ex.Fields(operands=[whole], indexes=[index]) if whole.type and whole.type.type == "tuple":
            return (path := _path_of(whole)) and (*path, index)
        case ex.Cast(operands=[value]) if _type_at(value.type, ()) == _type_at(expression.type, ()):
            return _path_of(value)
        case ex.Call(operands=[value]) if expression.function == ex.SAME_COLUMN:
            return _path_of(value)
    return None


def _carried(paths: Sequence[Path], copies: Mapping[Path, int]) -> Iterator[Path]:
    """Where values are after a FOREACH, which copies each by itself or inside a tuple or bag."""
    for path in paths:
        yield from ((copies[path[:at]], *path[at:]) for at in range(1, len(path) + 1) if path[:at] in copies)


def _whole(columns: Sequence[int | None]) -> tuple[int, ...] | None:
    """None if any is missing."""
    return None if None in columns else tuple(each for each in columns if each is not None) or None


def _moved_right(order: Order | None, columns: int) -> Order | None:
    if not order:
        return None
    key = order.key and tuple(each + columns for each in order.key)
    return replace(order, key=key, within=tuple(each + columns for each in order.within))


def _inside(found: Orders, column: int) -> dict[Path, Order]:
    return {path[1:]: order for path, order in found.items() if path[:1] == (column,)}


def _side_by_side(*values: Orders) -> dict[Path, Order]:
    """Of a tuple of these values."""
    return {(index, *path): order for index, each in enumerate(values) for path, order in each.items()}


def _shifted(found: Orders, columns: int) -> dict[Path, Order]:
    """Only the bags inside the rows, moved that many columns to the right."""
    return {(path[0] + columns, *path[1:]): order for path, order in found.items() if path}


def _bags(found: Orders) -> dict[Path, Order]:
    return _shifted(found, 0)


def _joined(inputs: Iterable[op.Operator], before: Iterable[Orders]) -> dict[Path, Order]:
    found: dict[Path, Order] = {}
    start = 0
    for each, orders in zip(inputs, before, strict=True):
        found |= _shifted(orders, start)
        if each.schema is None:
            break
        start += len(each.schema)
    return found


def _shared(alternatives: Sequence[Orders]) -> Orders:
    """What is sorted the same way in all of them."""
    pairs = alternatives[0].items() if alternatives else ()
    return {path: order for path, order in pairs if all(each.get(path) == order for each in alternatives)}


def _picked(whole: Orders, kind: Field | None, chosen: Sequence[int]) -> Orders:
    if len(chosen) == 1 and not (kind and kind.type == "bag"):
        return _inside(whole, chosen[0])
    found = _side_by_side(*(_inside(whole, column) for column in chosen))
    if own := whole.get(()):
        found[()] = replace(
            own, key=_whole([chosen.index(at) if at in chosen else None for at in own.key or ()])
        )
    return found


def _cast(found: Orders, before: Field | None, after: Field | None) -> Orders:
    """A cast keeps the order, but a key of another type may tie where the original did not."""

    def keeps_types(path: Path, order: Order) -> bool:
        return all(_type_at(before, (*path, at)) == _type_at(after, (*path, at)) for at in order.key or ())

    return {
        path: order if keeps_types(path, order) else replace(order, key=None) for path, order in found.items()
    }


def _type_at(value: Field | None, path: Path) -> str | None:
    for index in path:
        value = value.fields[index] if value and index < len(value.fields) else None
    return value.type if value else None


def _is_empty_constant(expression: ex.Expression) -> bool:
    """Whether it is `null` or `{}`, which are in every order."""
    while isinstance(expression, ex.Cast):
        expression = expression.operands[0]
    is_bag = _type_at(expression.type, ()) == "bag"
    return isinstance(expression, ex.Constant) and expression.value in (None, "{}" if is_bag else None)
