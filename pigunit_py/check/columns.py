"""Follows a column back through the steps that pass it on unchanged."""

from collections.abc import Callable

from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

Place = tuple[op.Operator, int]  # a relation, and the index of a column
WHOLE = ("int", "long")


class Origins:
    """It remembers each way that it has gone, so that a long script takes no more time for each step."""

    def __init__(self, stops_at: Callable[[Place], bool] = lambda _: False) -> None:
        self._stops_at = stops_at
        self._known: dict[Place, Place] = {}

    def of(self, place: Place) -> Place:
        way = [place]
        while place not in self._known and not self._stops_at(place) and (earlier := _before(place)):
            way.append(place := earlier)
        self._known |= dict.fromkeys(way, self._known.get(place, place))
        return self._known[place]


def bare(value: ex.Expression) -> ex.Expression:
    """Without the casts around it."""
    while isinstance(value, ex.Cast) or (isinstance(value, ex.Call) and value.function == ex.SAME_COLUMN):
        value = value.operands[0]
    return value


def place_of(value: ex.Expression) -> Place | None:
    """Of a column, or of one that is taken from the bag of a GROUP, as in `SUM(rows.n)`."""
    match value:
        case ex.Column():
            return value.relation, value.index
        case ex.Fields(operands=[ex.Column(relation=op.Group() as group, index=bag)], indexes=[index]) if bag:
            return group.inputs[bag - 1], index
    return None


def side_of(place: Place) -> tuple[int, int] | None:
    """For a column of a JOIN or CROSS: which input it is of, and its index there."""
    step, index = place
    for side, each in enumerate(step.inputs if step.schema else ()):
        if index < len(each.schema or ()):
            return side, index
        index -= len(each.schema or ())
    return None


def item_of(place: Place) -> ex.Expression | None:
    """For a column of a FOREACH: what generates it, unless that is flattened."""
    step, index = place
    if isinstance(step, op.Foreach):
        for item, is_flattened, width in zip(step.items, step.flattened, step.widths or (), strict=False):
            if index < width:
                return None if is_flattened else item
            index -= width
    return None


def _before(place: Place) -> Place | None:
    step, index = place
    match step:
        case op.Filter() | op.Sort() | op.Limit() | op.Distinct():
            return step.inputs[0], index
        case op.Join() | op.Cross() if side := side_of(place):
            return step.inputs[side[0]], side[1]
        case op.Group(keys=[[key]]) if index == 0:
            return place_of(key)
        case op.BagRows(inputs=[op.Group() as group]) if step.column:
            return group.inputs[step.column - 1], index
        case op.Foreach() if (item := item_of(place)) and item.type_name != "bag":
            return place_of(bare(item))
    return None
