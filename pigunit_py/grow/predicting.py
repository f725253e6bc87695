"""Predicts each operator's rows, thousands of times a second, to choose the rows that Pig is then given."""

import functools
import itertools
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pigkit.schema import UNTYPED, Field
from pigunit_py.grow.functions import BUILTIN, Functions, builtin_name, is_plain
from pigunit_py.grow.goals import Goal
from pigunit_py.grow.values import COMPARISONS, NO_VALUE, OPERATIONS, Bag, Unfit, cast, is_number
from pigunit_py.model import Row
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.order import orders

Tables = Mapping[op.Operator, list[Row]]  # by LOAD


class Wish(NamedTuple):
    """An expression that has the wrong value for a row. `want` is a value to be near, or a pattern."""

    expression: ex.Expression
    have: Any
    want: Any
    row: Row


Distance = tuple[float, list[Wish]]  # how far a condition is from a verdict, and what would bring it nearer
FAR: Distance = (math.inf, [])


@dataclass
class Flow:
    """What all predictions for one script share."""

    results: Sequence[op.Operator]
    functions: Functions
    most_rows: int  # in any relation

    def __post_init__(self) -> None:
        self.sources = {each: each.sources for each in op.upstream(self.results)}
        self.sizes = {each: 3 + len(list(each.walk())) for each in self.sources}
        self.sorted = {each for each in self.sources if () in orders(each)}
        self.row_by_row = {
            step
            for step, sources in self.sources.items()
            if isinstance(step, op.Filter | op.Foreach) and len(sources) == 1
            if all(is_plain(each) for each in step.walk() if isinstance(each, ex.Call))
        }
        self.memory: dict[object, tuple[list[Row], Distance]] = {}
        self.repairs: dict[ex.Expression, Wish] = {}  # for rows that have made the script fail
        self.work = 0  # about one for each expression that was computed


class Prediction:
    def __init__(
        self, flow: Flow, tables: Tables, base: "Prediction | None" = None, goal: Goal | None = None
    ) -> None:
        """Shares with `base` each list of rows that stays the same. With a `goal`, the script is changed."""
        self.flow, self.tables, self._base, self._goal = flow, tables, base, goal
        self._swaps: Mapping[Any, Any] = {goal.old: goal.new} if goal and goal.new else {}
        self.nearest = FAR  # from a row for which the goal's change makes a difference
        self.rows: dict[op.Operator, list[Row]] = {}
        for step in flow.sources:
            rows = tables[step] if step in tables else self._rows_of(step)
            rows = goal.then(rows) if goal and step is goal.operator else rows
            self.rows[step] = base.rows[step] if base and rows == base.rows[step] else rows
        self._base = None

    def _rows_of(self, step: op.Operator) -> list[Row]:
        base, is_changed = self._base, self._goal and step is self._goal.operator
        if base and not is_changed and all(self.rows[it] is base.rows[it] for it in self.flow.sources[step]):
            return base.rows[step]
        if step in self.flow.row_by_row:
            return [made for row in self.rows[step.inputs[0]] for made in self._remembered(step, row)]
        return self._operate(step, self.rows.__getitem__)

    def _remembered(self, step: op.Operator, row: Row) -> list[Row]:
        """What an operator makes of one row. Most rows are the same in every try."""
        key = self._goal if self._goal and step is self._goal.operator else bool(self._goal), step, row
        self.flow.work += 2
        if not (known := self.flow.memory.get(key)):
            before, self.nearest = self.nearest, FAR
            known = self.flow.memory[key] = self._operate(step, lambda _: [row]), self.nearest
            self.nearest = before
        self.nearest = _nearer(known[1], self.nearest)
        return known[0]

    def _operate(self, original: op.Operator, rows_of: Callable[[op.Operator], list[Row]]) -> list[Row]:
        step = self._swaps.get(original, original)
        inputs = [rows_of(each) for each in step.inputs]
        self.flow.work += self.flow.sizes.get(original, 0) * sum(map(len, inputs))
        rows: list[Row] = getattr(self, f"_{type(step).__name__.lower()}", self._union)(step, *inputs)
        if len(rows) > self.flow.most_rows:
            raise Unfit(f"{step.alias} gets too many rows")
        return rows

    def _union(self, step: op.Operator, *inputs: list[Row]) -> list[Row]:
        """Also the best guess for a STREAM."""
        return [row for rows in inputs for row in rows]

    def _load(self, step: op.Operator, stored: Sequence[Row] = ()) -> list[Row]:
        return [cast(row, Field(None, "tuple", step.schema or ())) for row in stored]

    _stream = _load

    def _filter(self, step: op.Filter, rows: list[Row]) -> list[Row]:
        return [row for row in rows if self._test(step.condition, row)]

    def _distinct(self, step: op.Operator, rows: list[Row]) -> list[Row]:
        return list(dict.fromkeys(rows))

    def _cross(self, step: op.Operator, *inputs: list[Row]) -> list[Row]:
        combinations = itertools.islice(itertools.product(*inputs), self.flow.most_rows + 1)
        return [sum(parts, ()) for parts in combinations]

    def _foreach(self, step: op.Foreach, rows: list[Row]) -> list[Row]:
        if not any(step.flattened):
            return [self._values(step.items, row) for row in rows]
        items = list(zip(step.items, step.flattened, step.widths or itertools.repeat(1), strict=False))
        return [
            made for row in rows for made in self._cross(step, *(self._spread(*each, row) for each in items))
        ]

    def _spread(self, item: ex.Expression, is_flattened: bool, width: int, row: Row) -> list[Row]:
        values = self._values([item], row)
        if not is_flattened or len(values) != 1:
            return [values]
        if isinstance(value := values[0], dict):
            return list(value.items())
        parts = value if isinstance(value, list) else [value if isinstance(value, tuple) else values]
        return [each + (None,) * (width - len(each)) for each in parts]

    def _by_key(self, step: op.Group | op.Join, inputs: Sequence[list[Row]]) -> list[tuple[Row, list[Bag]]]:
        groups: dict[tuple[Row, int], list[Bag]] = {}
        for side, (parts, rows) in enumerate(zip(step.keys, inputs, strict=True)):
            keys = [self._values(parts, row) for row in rows]
            if "merge" in step.method and keys != sorted(keys, key=_nulls_first):
                raise Unfit(f"{step.alias} needs sorted rows")
            for key, row in zip(keys, rows, strict=True):
                place = key, side * (None in key)  # a null matches nothing in another input
                (groups.get(place) or groups.setdefault(place, [Bag() for _ in inputs]))[side].append(row)
        needed = [side for side, is_inner in enumerate(step.is_inner) if is_inner]
        return [(key, bags) for (key, _), bags in groups.items() if all(bags[side] for side in needed)]

    def _group(self, step: op.Group, *inputs: list[Row]) -> list[Row]:
        return [(key[0] if len(key) == 1 else key, *bags) for key, bags in self._by_key(step, inputs)]

    def _join(self, step: op.Join, *inputs: list[Row]) -> list[Row]:
        nulls = [[(None,) * len(each.schema or ())] for each in step.inputs]
        sides = ([bag or null for bag, null in zip(bags, nulls)] for _, bags in self._by_key(step, inputs))
        return [row for each in sides for row in self._cross(step, *each)]

    def _sort(self, step: op.Sort | op.Rank, rows: list[Row]) -> list[Row]:
        for part, is_descending in reversed(list(zip(step.key, step.descending, strict=False))):
            rows = sorted(rows, key=lambda it: _nulls_first(self._values([part], it)), reverse=is_descending)
        return rows

    def _rank(self, step: op.Rank, rows: list[Row]) -> list[Row]:
        rows = self._sort(step, rows)
        keys = [self._values(step.key, row) or at for at, row in enumerate(rows)]
        places = list(dict.fromkeys(keys)) if step.is_dense else keys
        return [(places.index(key) + 1, *row) for key, row in zip(keys, rows, strict=True)]

    def _limit(self, step: op.Limit, rows: list[Row]) -> list[Row]:
        count = step.count if isinstance(step.count, int) else self.value(step.count, ()) or 0
        if self._goal and step is self._goal.new:
            self.nearest = min(self.nearest[0], count - len(rows)), []
        elif not self._goal and 0 < count < len(rows):
            tied = self._tied(step.inputs[0], rows, rows[count])
            _refuse_tie(rows[count - 1], tied, f"the LIMIT of {step.alias}")
        return rows[:count]

    def _tied(self, step: op.Operator, rows: list[Row], row: Row) -> list[Row]:
        """Those of an operator's rows that may change places with this one."""
        if isinstance(step, op.Sort):
            return [each for each in rows if self._values(step.key, each) == self._values(step.key, row)]
        while isinstance(step, op.Foreach | op.Filter):
            step = step.inputs[0]
        if not (isinstance(step, op.Sort) and step in self.rows):
            return rows
        keys = {self._values(step.key, each) for each in self.rows[step]}
        return rows if len(keys) < len(self.rows[step]) else []

    def _nested(self, step: op.Operator, row: Row) -> list[Row]:
        if isinstance(step, op.BagRows):
            value = row[step.column]
            return value if isinstance(value, list) else [] if value is None else [(value,)]
        return self._operate(step, lambda each: self._nested(each, row))

    def _values(self, expressions: Sequence[ex.Expression], row: Row) -> Row:
        values: list[Any] = []
        for each in expressions:
            if type(each) is ex.Columns:
                values += row[each.first : None if each.last is None else each.last + 1]
            else:
                values.append(self.value(each, row))
        return tuple(values)

    def value(self, expression: ex.Expression, row: Row) -> Any:
        expression = self._swaps.get(expression, expression)
        try:
            return _VALUES[type(expression)](self, expression, row)
        except NO_VALUE:
            return None

    def _operation(self, operation: ex.Operation, row: Row) -> Any:
        first = self.value(operation.operands[0], row)
        if operation.sign == "IS NULL":
            return first is None
        if operation.sign in ("AND", "OR"):
            deciding = operation.sign == "OR"
            second = first if first is deciding else self.value(operation.operands[1], row)
            return second if first is not None or second is deciding else None
        values = (first, *self._values(operation.operands[1:], row))
        return None if None in values else OPERATIONS[operation.sign](*values)

    def _choice(self, choice: ex.Choice, row: Row) -> Any:
        verdict = self._test(choice.operands[0], row)
        return None if verdict is None else self.value(choice.operands[1 if verdict else 2], row)

    def _fields(self, fields: ex.Fields, row: Row) -> Any:
        whole = self.value(fields.operands[0], row)
        if isinstance(whole, list):
            return Bag(tuple(each[at] for at in fields.indexes) for each in whole)
        return operator.itemgetter(*fields.indexes)(whole)

    def _call(self, call: ex.Call, row: Row) -> Any:
        arguments = self._values(call.operands, row)
        if call.function == BUILTIN + "TOP" and not self._goal and None not in arguments:
            _check_top([each.upper() for each in call.arguments] != ["ASC"], *arguments)
        try:
            return self.flow.functions.value(call, arguments)
        except Unfit:
            if not self._goal:
                is_assert = builtin_name(call) == "Assert"
                wishes = self.distance(call.operands[0], row, True)[1] if is_assert else []
                self.flow.repairs |= {it.expression: it for it in wishes or [Wish(call, None, None, row)]}
            raise

    def _scalar(self, scalar: ex.Scalar, row: Row) -> Any:
        if len(rows := self.rows[scalar.relation]) > 1:
            raise Unfit(f"{scalar.relation.alias} is used as a scalar, so it can have only one row")
        return rows[0][scalar.index]

    def _constant(self, constant: ex.Constant, row: Row) -> Any:
        is_text = isinstance(constant.value, str) and constant.type and constant.type.type != "chararray"
        return cast(constant.value, constant.type or UNTYPED) if is_text else constant.value

    def _test(self, condition: ex.Expression, row: Row) -> Any:
        """The condition's value. For a goal's own condition, it also notes how near the row comes."""
        test = self._goal and self._goal.test
        if test and condition is test.condition and self._base:
            self.flow.work += self.flow.sizes.get(self._goal.operator, 0) if self._goal else 0
            before, after = self._base.distance, self.distance
            ways = (_both(before(test.term, row, it), after(test.term, row, not it)) for it in (True, False))
            others = (before(each, row, verdict) for each, verdict in test.others)
            self.nearest = _nearer(_both(_nearer(*ways), *others), self.nearest)
        return self.value(condition, row)

    def distance(self, original: ex.Expression, row: Row, verdict: bool) -> Distance:
        """Each comparison that gives the wrong verdict adds up to 1."""
        condition = self._swaps.get(original, original)
        sign = condition.sign if isinstance(condition, ex.Operation) else ""
        if sign == "NOT":
            return self.distance(condition.operands[0], row, not verdict)
        if sign in ("AND", "OR"):
            parts = (self.distance(each, row, verdict) for each in condition.operands)
            return _both(*parts) if (sign == "AND") == verdict else _nearer(*parts)
        try:
            if self.value(original, row) is verdict:
                return 0, []
            return FAR if isinstance(condition, ex.Constant) else self._gap(condition, sign, row)
        except (Unfit, re.error):
            return 1, [Wish(condition, None, None, row)]

    def distance_to_part(self, condition: ex.Expression, lost: list[Row], gained: list[Row]) -> Distance:
        """How far a FILTER is from keeping one of these rows and not its counterpart."""
        ways = [
            _both(self.distance(condition, kept, True), self.distance(condition, dropped, False))
            for pair in zip(lost, gained, strict=False)
            for kept, dropped in (pair, pair[::-1])
        ]
        ways += [self.distance(condition, row, True) for row in lost + gained if len(lost) != len(gained)]
        return functools.reduce(_nearer, ways, FAR)

    def _gap(self, condition: ex.Expression, sign: str, row: Row) -> Distance:
        if sign not in (*COMPARISONS, "MATCHES"):
            return 1, [Wish(condition, None, None, row)]
        (left, right), (have, want) = condition.operands, self._values(condition.operands, row)
        if sign == "MATCHES":
            return 1, [Wish(left, have, re.compile(want or ""), row)]
        gap = abs(float(have) - float(want)) if is_number(have) and is_number(want) else math.inf
        return 1 - 0.5 / (1 + math.log1p(gap)), [Wish(left, have, want, row), Wish(right, want, have, row)]


def _check_top(is_descending: bool, count: int, column: int, bag: Bag) -> None:
    rows = sorted(bag, key=lambda row: _nulls_first((row[column],)), reverse=is_descending)
    if 0 < count < len(rows):
        _refuse_tie(rows[count - 1], [each for each in rows if each[column] == rows[count][column]], "TOP")


def _refuse_tie(last_kept: Row, tied_with_next: Sequence[Row], chooser: str) -> None:
    if last_kept in tied_with_next and len(set(tied_with_next)) > 1:
        raise Unfit(f"chance would decide which rows {chooser} keeps")


def _both(*distances: Distance) -> Distance:
    return sum(each[0] for each in distances), [wish for each in distances for wish in each[1]]


def _nearer(one: Distance, other: Distance) -> Distance:
    return one if one[0] <= other[0] else other


def _nulls_first(key: Row) -> list[tuple[str, Any]]:
    """Values of different types, which a UNION can bring together, are never compared."""
    kinds = ("" if each is None else "number" if is_number(each) else type(each).__name__ for each in key)
    return [(kind, repr(each) if kind in ("tuple", "Bag", "Map") else each) for kind, each in zip(kinds, key)]


_VALUES: dict[type, Callable[[Prediction, Any, Row], Any]] = {
    ex.Column: lambda _, column, row: row[column.index],
    ex.Columns: lambda _, columns, row: row,
    ex.Constant: Prediction._constant,
    ex.Operation: Prediction._operation,
    ex.Choice: Prediction._choice,
    ex.Fields: Prediction._fields,
    ex.Scalar: Prediction._scalar,
    ex.Cast: lambda self, it, row: cast(self.value(it.operands[0], row), it.type),
    ex.Lookup: lambda self, it, row: self.value(it.operands[0], row)[it.key],
    ex.NestedRows: lambda self, it, row: Bag(self._nested(it.relation, row)),
    ex.Call: Prediction._call,
}
