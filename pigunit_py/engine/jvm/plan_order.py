"""Works out from Pig's logical plan which rows and bags are sorted, and by which columns.

Pig's own record of sort order is lost at the first FOREACH or FILTER, and never covers bags.

Each function here returns the `Orders` of a relation or a value: a dict from the path of each sorted thing
to its sort key. The path () is the relation or bag itself, and (2, 0) is field 0 inside its field 2.
A key is a list of positions, or None if the plan has dropped or changed a part of it.
"""

from org.apache.pig.data import DataType
from org.apache.pig.newplan.logical.expression import (
    BinCondExpression,
    CastExpression,
    ConstantExpression,
    DereferenceExpression,
    ProjectExpression,
    UserFuncExpression,
)
from org.apache.pig.newplan.logical.relational import (
    LOCogroup,
    LOCross,
    LODistinct,
    LOFilter,
    LOForEach,
    LOInnerLoad,
    LOJoin,
    LOLimit,
    LORank,
    LOSort,
    LOSplit,
    LOSplitOutput,
    LOStore,
    LOStream,
    LOUnion,
)

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple  # noqa: F401

    Key = Optional[List[int]]
    Orders = Dict[Tuple[int, ...], Key]

_KEEP_ORDER = (LOFilter, LOLimit, LOSplit, LOSplitOutput, LOStore)


def orders(store):
    # type: (Any) -> List[List[Any]]
    """The path, the key and the group's columns of each sorted thing in what a STORE writes."""
    walk = _Walk()
    found = walk.relation(store)
    return [[list(path), key, [] if path else walk.within.get(store, [])] for path, key in found.items()]


class _Walk(object):
    def __init__(self):
        # type: () -> None
        self.known = {}  # type: Dict[Any, Orders]  # without this, a chain of SPLITs takes exponential time
        # Where rows are sorted only within each group: the columns that tell the groups apart.
        self.within = {}  # type: Dict[Any, List[int]]

    def relation(self, step):
        # type: (Any) -> Orders
        """The Orders of an operator's rows, at the top level or inside a FOREACH."""
        pending = [step]  # a loop, since a long script is deeper than Python's recursion limit
        while pending:
            unknown = [each for each in _inputs(pending[-1]) if each not in self.known]
            if unknown:
                pending += unknown
            elif pending[-1] in self.known:
                pending.pop()
            else:
                self.known[pending[-1]] = self._after(pending[-1])
        return self.known[step]

    def _after(self, step):
        # type: (Any) -> Orders
        inputs = _inputs(step)
        before = [self.known[each] for each in inputs]
        if isinstance(step, LOInnerLoad):
            if step.getProjection().isRangeOrStarProject():
                return {}
            return _inside(self.known[_inputs(step.getLOForEach())[0]], step.getColNum())
        if isinstance(step, LOSort):
            key = [_sorted_column(plan.getSources()[0]) for plan in step.getSortColPlans()]
            return _with_key(before[0], key)
        if isinstance(step, LOForEach):
            return self._generated(step, inputs[0])
        if isinstance(step, _KEEP_ORDER):
            return self._in_same_order(before[0], step, 0)
        if isinstance(step, LORank):
            bags = _shifted(before[0], 1)
            return self._in_same_order(bags, step, 1) if step.isRowNumber() else _with_key(bags, [0])
        if not any(before):
            return {}
        if isinstance(step, LOStream):  # the command may do anything to the columns
            return {(): None} if () in before[0] and not self.within.get(inputs[0]) else {}
        inner = [_shifted(each, 0) for each in before]  # the operators below shuffle the rows
        if isinstance(step, LODistinct):
            return inner[0]
        if isinstance(step, LOUnion):
            return _shared(inner)
        if isinstance(step, LOCogroup):
            return _tuple([{}] + inner)
        if isinstance(step, (LOJoin, LOCross)):
            joined = _side_by_side(inner, [each.getSchema() for each in inputs])
            # A replicated join does not shuffle: it looks up each row of its first input in turn.
            is_lookup = isinstance(step, LOJoin) and step.getJoinType() == LOJoin.JOINTYPE.REPLICATED
            return self._in_same_order(joined, step, 0) if is_lookup else joined
        return {}

    def _in_same_order(self, found, step, shift):
        # type: (Orders, Any, int) -> Orders
        """Adds the order of the first input's rows, whose columns move that far to the right."""
        source = _inputs(step)[0]
        if () not in self.known[source]:
            return found
        self.within[step] = [column + shift for column in self.within.get(source, [])]
        return _with_key(found, [column + shift for column in self.known[source][()] or []])

    def _generated(self, foreach, source):
        # type: (Any, Any) -> Orders
        generate = foreach.getInnerPlan().getSinks()[0]
        items, flattened = [], []
        for plan, is_flattened in zip(generate.getOutputPlans(), generate.getFlattenFlags()):
            expression = plan.getSources()[0]
            value = self._value(expression)
            items.append(value if is_flattened else _tuple([value]))
            if is_flattened and expression.getType() == DataType.BAG:
                flattened.append((value, _columns(expression)))
        found = {}  # type: Orders
        if any(items) and generate.getSchema() is not None:
            found = _side_by_side(items, generate.getOutputPlanSchemas())
        rows, columns, after = self.known[source], source.getSchema(), foreach.getSchema()
        within = _carried(self.within.get(source, []), columns, after)
        group = _group_before(source) if len(flattened) == 1 else None
        if group is not None and () in flattened[0][0]:
            bag, bag_columns = flattened[0]
            if _is_group_all(group):  # there is one row, so the bag becomes the relation
                rows, columns = bag, bag_columns
            elif () not in rows:
                rows, columns, within = bag, bag_columns, _group_columns(group, after)
            else:
                outer = _carried(rows[()], columns, after)
                if None not in outer and set(_group_columns(group, after)) <= set(outer):  # no groups tie
                    return _with_key(found, outer + (_carried(bag[()], bag_columns, after) or [None]))
        if () not in rows or None in within:
            return found
        self.within[foreach] = [column for column in within if column is not None]
        # The rows that FLATTEN makes of one sorted row have the same key, and so may come in any order.
        return _with_key(found, _carried(rows[()], columns, after))

    def _value(self, expression):
        # type: (Any) -> Orders
        if isinstance(expression, ProjectExpression):
            return self.relation(expression.findReferent())
        if isinstance(expression, DereferenceExpression):
            return self._dereferenced(expression)
        if isinstance(expression, CastExpression):
            source = expression.getExpression()
            return _cast(self._value(source), source.getFieldSchema(), expression.getFieldSchema())
        if isinstance(expression, BinCondExpression):
            branches = [expression.getLhs(), expression.getRhs()]
            return _shared([self._value(each) for each in branches if not _is_empty_constant(each)])
        if isinstance(expression, UserFuncExpression):
            name = expression.getFuncSpec().getClassName().rpartition(".")[2]
            if name == "TOTUPLE":
                return _tuple([self._value(each) for each in expression.getArguments()])
            if name == "IdentityColumn":  # Pig wraps it around a column that is generated twice
                return self._value(expression.getArguments()[0])
        return {}

    def _dereferenced(self, expression):
        # type: (Any) -> Orders
        source, chosen = expression.getReferredExpression(), list(expression.getBagColumns())
        whole = self._value(source)
        if source.getType() != DataType.BAG and len(chosen) == 1:
            return _inside(whole, chosen[0])
        found = _tuple([_inside(whole, column) for column in chosen])
        if () not in whole:
            return found
        return _with_key(found, [chosen.index(each) if each in chosen else None for each in whole[()] or []])


def _inputs(step):
    # type: (Any) -> List[Any]
    return list(step.getPlan().getPredecessors(step) or [])


def _with_key(found, key):
    # type: (Orders, List[Any]) -> Orders
    found = dict(found)
    found[()] = key if key and None not in key else None
    return found


def _inside(found, column):
    # type: (Orders, int) -> Orders
    return {path[1:]: key for path, key in found.items() if path[:1] == (column,)}


def _tuple(fields):
    # type: (List[Orders]) -> Orders
    return {(index,) + path: key for index, field in enumerate(fields) for path, key in field.items()}


def _shifted(found, columns):
    # type: (Orders, int) -> Orders
    """Only the bags inside the rows, moved that many columns to the right."""
    return {(path[0] + columns,) + path[1:]: key for path, key in found.items() if path}


def _side_by_side(parts, schemas):
    # type: (List[Orders], List[Any]) -> Orders
    found, width = {}, 0  # type: Orders, int
    for part, schema in zip(parts, schemas):
        found.update(_shifted(part, width))
        if schema is None:
            break
        width += schema.size()
    return found


def _shared(alternatives):
    # type: (List[Orders]) -> Orders
    """What is sorted the same way in all of them."""
    pairs = alternatives[0].items() if alternatives else []
    return {path: key for path, key in pairs if all(each.get(path, False) == key for each in alternatives)}


def _cast(found, before, after):
    # type: (Orders, Any, Any) -> Orders
    """A cast keeps the order, but a key of another type may tie where the original did not."""
    kept = {}
    for path, key in found.items():
        types = [[_field_type(field, path + (each,)) for each in key or []] for field in (before, after)]
        kept[path] = key if types[0] == types[1] else None
    return kept


def _field_type(field, path):
    # type: (Any, Tuple[int, ...]) -> Any
    for index in path:
        fields = _fields(field)
        field = fields.getField(index) if fields is not None and index < fields.size() else None
    return field and field.type


def _columns(expression):
    # type: (Any) -> Any
    return _fields(expression.getFieldSchema())


def _fields(field):
    # type: (Any) -> Any
    """The schema of a tuple, or of a bag's tuples."""
    if field is None or field.schema is None:
        return None
    return field.schema.getField(0).schema if field.type == DataType.BAG else field.schema


def _carried(key, before, after):
    # type: (Key, Any, Any) -> List[Optional[int]]
    """Where a FOREACH puts the key's columns. A cast keeps the uid, so the type is compared too."""
    if key is None or before is None or after is None:
        return [None] if key else []
    columns = [(field.uid, field.type) for field in after.getFields()]
    wanted = [(before.getField(each).uid, before.getField(each).type) for each in key]
    return [columns.index(each) if each in columns else None for each in wanted]


def _sorted_column(expression):
    # type: (Any) -> Optional[int]
    is_one_column = isinstance(expression, ProjectExpression) and not expression.isRangeOrStarProject()
    return expression.getColNum() if is_one_column else None


def _group_before(step):
    # type: (Any) -> Any
    """The GROUP that made these rows, if there is still one for each group. Otherwise None."""
    while isinstance(step, _KEEP_ORDER + (LOForEach, LOSort)):
        if isinstance(step, LOForEach):
            generate = step.getInnerPlan().getSinks()[0]
            for plan, is_flattened in zip(generate.getOutputPlans(), generate.getFlattenFlags()):
                if is_flattened and plan.getSources()[0].getType() != DataType.TUPLE:
                    return None
        step = _inputs(step)[0]
    return step if isinstance(step, LOCogroup) else None


def _group_columns(group, after):
    # type: (Any, Any) -> List[Optional[int]]
    """Where a FOREACH puts the key of a GROUP, whole or as its fields."""
    whole = _carried([0], group.getSchema(), after)
    parts = None if None not in whole or group.getSchema() is None else group.getSchema().getField(0).schema
    return whole if parts is None else _carried(list(range(parts.size())), parts, after)


def _is_group_all(group):
    # type: (Any) -> bool
    keys = [plan.getSources()[0] for plan in group.getExpressionPlans().values()]
    return all(isinstance(key, ConstantExpression) and key.getValue() == "all" for key in keys)


def _is_empty_constant(expression):
    # type: (Any) -> bool
    """Whether it is `null` or `{}`, which are in every order."""
    while isinstance(expression, CastExpression):
        expression = expression.getExpression()
    if not isinstance(expression, ConstantExpression):
        return False
    value = expression.getValue()
    return value is None or (expression.getType() == DataType.BAG and value.size() == 0)
