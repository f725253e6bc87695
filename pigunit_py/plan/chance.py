"""Follows the values that differ from run to run, such as RANDOM's, to the columns that they reach."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

# Where in a row or value: (2,) is column 2, (2, 0) the first field of its tuples, and () all of it.
Places = set[tuple[int, ...]]

_BUILTIN = "org.apache.pig.builtin."
_UNMARKED = (f"{_BUILTIN}CurrentTime", f"{_BUILTIN}UniqueID")  # Pig calls these deterministic
_COUNTING = (f"{_BUILTIN}COUNT", f"{_BUILTIN}COUNT_STAR", f"{_BUILTIN}IsEmpty")


class Chance:
    def __init__(self, results: Iterable[op.Operator]) -> None:
        self._places: dict[op.Operator, Places] = defaultdict(set)
        self.deciding: list[op.Operator] = []  # those that choose, match or sort rows by such a value
        for operator in op.upstream(results):
            self._follow(operator)

    def varies(self, operator: op.Operator, column: int) -> bool:
        return bool(_inside(self._places[operator], column))

    def _follow(self, operator: op.Operator) -> None:
        for nested in operator.nested if isinstance(operator, op.Foreach) else ():
            self._follow(nested)
        self._places[operator] = set(self._of_rows(operator))
        is_choosing = not isinstance(operator, op.Foreach) and not _keeps_all(operator)
        if is_choosing and any(map(self._of_value, operator.expressions)):
            self.deciding.append(operator)

    def _of_rows(self, operator: op.Operator) -> Iterator[tuple[int, ...]]:
        inputs = [self._places[each] for each in operator.inputs]
        if isinstance(operator, op.BagRows):
            yield from _inside(inputs[0], operator.column)
        elif isinstance(operator, op.Group):
            yield from ((at, *place) for at, places in enumerate(inputs, 1) for place in places)
        elif isinstance(operator, op.Foreach):
            items = [self._of_item(*each) for each in zip(operator.items, operator.flattened)]
            yield from _side_by_side(items, operator.widths)
        elif isinstance(operator, op.Join | op.Cross):
            widths = [len(each.schema or ()) for each in operator.inputs]
            yield from _side_by_side(inputs, widths if operator.schema else None)
        elif isinstance(operator, op.Rank):
            yield from _side_by_side([set(), *inputs], [1, len(operator.inputs[0].schema or ())])
        else:
            yield from itertools.chain(*inputs)

    def _of_item(self, item: ex.Expression, is_flattened: bool) -> Places:
        places = self._of_value(item)
        return places if is_flattened else {(0, *place) for place in places}

    def _of_value(self, value: ex.Expression) -> Places:
        if isinstance(value, ex.Column | ex.Scalar):
            return _inside(self._places[value.relation], value.index)
        if isinstance(value, ex.Columns | ex.NestedRows):
            return self._places[value.relation]
        operands = [self._of_value(each) for each in value.operands]
        if isinstance(value, ex.Fields):
            operands = [_inside(operands[0], index) for index in value.indexes]
        if isinstance(value, ex.Call) and value.function in _COUNTING:
            return set()
        is_source = isinstance(value, ex.Call) and (not value.is_deterministic or value.function in _UNMARKED)
        return {()} if is_source or any(operands) else set()


def _keeps_all(operator: op.Operator) -> bool:
    """Whether it is a SAMPLE of 1.0."""
    is_sample = operator.node and operator.node.kind == "SAMPLE"
    return bool(is_sample) and any(getattr(each, "value", None) == 1 for each in operator.walk())


def _inside(places: Places, index: int) -> Places:
    return {place[1:] for place in places if place[:1] in ((), (index,))}


def _side_by_side(parts: list[Places], widths: Iterable[int] | None) -> Places:
    if widths is None:
        return {()} if any(parts) else set()
    columns = [_inside(part, index) for part, width in zip(parts, widths) for index in range(width)]
    return {(at, *place) for at, places in enumerate(columns) for place in places}
