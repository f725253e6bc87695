"""Turns Pig's logical plan into a flat list of records, of which plan/decoding.py makes dataclasses.

A record has the name of its dataclass as "class", and that class's fields. {"#": 3} refers to record 3.
"""

from org.apache.commons.lang.exception import ExceptionUtils
from org.apache.pig.data import DataType
from org.apache.pig.impl.logicalLayer import FrontendException
from org.apache.pig.newplan.logical import Util
from org.apache.pig.newplan.logical.expression import LogicalExpression
from org.apache.pig.newplan.logical.relational import (
    LogicalSchema,
    LOInnerLoad,
    LOSplit,
    LOSplitOutput,
    LOStore,
)

from pigkit.jython.objects import fields_of
from pigkit.schema import from_fields
from pigkit.type_names import Any, Callable, Dict, List, Optional  # noqa: F401

Record = Dict[str, Any]

UNKNOWN_FUNCTION = "org.pigkit.engine.UnknownFunction"
_SIGNS = {"Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "Mod": "%", "Negative": "NEGATE"}
_SIGNS.update(Equal="==", NotEqual="!=", LessThan="<", LessThanEqual="<=", GreaterThan=">")
_SIGNS.update(GreaterThanEqual=">=", And="AND", Or="OR", Not="NOT", Regex="MATCHES", IsNull="IS NULL")
_PLAIN = {"LODistinct": "Distinct", "LOUnion": "Union", "LOCross": "Cross", "LONative": "Native"}
_PLAIN.update(BinCond="Choice", Cast="Cast")


class Records(object):
    def __init__(self, place=lambda node: None):
        # type: (Callable[[Any], Any]) -> None
        """`place` says where a node of the syntax tree is."""
        self.list = []  # type: List[Record]
        self._place = place
        self._numbers = {}  # type: Dict[Any, int]
        self.things = []  # type: List[Any]  # what each record is of

    def add(self, thing):
        # type: (Any) -> int
        """Returns the number of an operator's or expression's record, and adds all that it refers to."""
        number = self._refer(thing)["#"]
        while len(self.list) < len(self.things):  # a long script is deeper than the limit on recursion
            each = self.things[len(self.list)]
            is_expression = isinstance(each, LogicalExpression)
            record = self._expression(each) if is_expression else self._operator(each)
            self.list.append(dict(record, node=node_of(each) and self._place(node_of(each))))
        return number

    def _refer(self, thing):
        # type: (Any) -> Dict[str, int]
        while is_plumbing(thing):
            thing = predecessors(thing)[0]
        if thing not in self._numbers:
            self._numbers[thing] = len(self.things)
            self.things.append(thing)
        return {"#": self._numbers[thing]}

    def _roots(self, plans):
        # type: (Any) -> List[Dict[str, int]]
        return [self._refer(plan.getSources()[0]) for plan in plans]

    def _operator(self, operator):
        # type: (Any) -> Record
        kind = type(operator).__name__
        record = (
            {"class": _PLAIN[kind]} if kind in _PLAIN else getattr(self, "_" + kind[2:].lower())(operator)
        )
        inputs = predecessors(operator.getLOForEach() if kind == "LOInnerLoad" else operator)
        record.update(alias=operator.getAlias(), inputs=[self._refer(each) for each in inputs])
        return dict(record, schema=_fields(operator.getSchema()))

    def _load(self, load, name="Load"):
        # type: (Any, str) -> Record
        record = _function(load.getFileSpec().getFuncSpec(), name)
        made = load.getLoadFunc() if name == "Load" else load.getStoreFunc()
        record["function"] = made.getClass().getName()  # the script may have left out the package
        return dict(record, location=load.getFileSpec().getFileName(), is_guess=False)

    def _store(self, store):
        # type: (Any) -> Record
        return self._load(store, "Store")

    def _filter(self, operator):
        # type: (Any) -> Record
        return {"class": "Filter", "condition": self._roots([operator.getFilterPlan()])[0]}

    _splitoutput = _filter

    def _foreach(self, foreach):
        # type: (Any) -> Record
        generate = foreach.getInnerPlan().getSinks()[0]
        parts = generate.getSchema() and generate.getOutputPlanSchemas()
        return {
            "class": "Foreach",
            "items": self._roots(generate.getOutputPlans()),
            "flattened": list(generate.getFlattenFlags()),
            "widths": parts and [each.size() for each in parts],
        }

    def _innerload(self, load):
        # type: (Any) -> Record
        return {
            "class": "BagRows",
            "column": load.getProjection().getStartCol() if _is_range(load) else load.getColNum(),
        }

    def _by_keys(self, operator, name, is_inner, method):
        # type: (Any, str, Any, Any) -> Record
        keys = [self._roots(operator.getExpressionPlans().get(index)) for index in range(len(is_inner))]
        return {"class": name, "keys": keys, "is_inner": list(is_inner), "method": method.name().lower()}

    def _cogroup(self, group):
        # type: (Any) -> Record
        return self._by_keys(group, "Group", group.getInner(), group.getGroupType())

    def _join(self, join):
        # type: (Any) -> Record
        return self._by_keys(join, "Join", join.getInnerFlags(), join.getJoinType())

    def _sort(self, sort):
        # type: (Any) -> Record
        descending = [not each for each in sort.getAscendingCols()]
        return {"class": "Sort", "key": self._roots(sort.getSortColPlans()), "descending": descending}

    def _rank(self, rank):
        # type: (Any) -> Record
        key, descending = self._roots(rank.getRankColPlans()), [not each for each in rank.getAscendingCol()]
        return {"class": "Rank", "key": key, "descending": descending, "is_dense": rank.isDenseRank()}

    def _limit(self, limit):
        # type: (Any) -> Record
        count = limit.getLimit() if limit.getLimit() >= 0 else self._roots([limit.getLimitPlan()])[0]
        return {"class": "Limit", "count": count}

    def _stream(self, stream):
        # type: (Any) -> Record
        return {"class": "Stream", "command": " ".join(stream.getStreamingCommand().getCommandArgs())}

    def _expression(self, expression):
        # type: (Any) -> Record
        kind = type(expression).__name__[: -len("Expression")]
        if kind in _SIGNS or kind in _PLAIN:
            record = (
                {"class": _PLAIN[kind]} if kind in _PLAIN else {"class": "Operation", "sign": _SIGNS[kind]}
            )  # type: Record
        else:
            record = getattr(self, "_" + kind.lower())(expression)
        operands = [] if kind == "Scalar" else expression.getPlan().getSuccessors(expression) or []
        return dict(record, operands=[self._refer(each) for each in operands], type=_type_of(expression))

    def _project(self, project):
        # type: (Any) -> Record
        relation = project.findReferent()
        if type(project.getAttachedRelationalOp()).__name__ == "LOGenerate":
            if not isinstance(relation, LOInnerLoad):
                return {"class": "NestedRows", "relation": self._refer(relation)}
            project, relation = relation.getProjection(), predecessors(relation.getLOForEach())[0]
        if not project.isRangeOrStarProject():
            return {"class": "Column", "relation": self._refer(relation), "index": project.getColNum()}
        first, last = (0, -1) if project.isProjectStar() else (project.getStartCol(), project.getEndCol())
        return {
            "class": "Columns",
            "relation": self._refer(relation),
            "first": first,
            "last": None if last < 0 else last,
        }

    def _scalar(self, scalar):
        # type: (Any) -> Record
        relation = self._refer(scalar.getImplicitReferencedOperator())
        return {"class": "Scalar", "relation": relation, "index": scalar.getArguments()[0].getValue()}

    def _constant(self, constant):
        # type: (Any) -> Record
        value = constant.getValue()
        is_plain = value is None or constant.getType() in _PLAIN_TYPES
        return {"class": "Constant", "value": value if is_plain else "%s" % value}

    def _userfunc(self, call):
        # type: (Any) -> Record
        record = _function(call.getFuncSpec(), "Call")
        return dict(
            record, is_deterministic=call.isDeterministic(), is_guess=record["function"] == UNKNOWN_FUNCTION
        )

    def _dereference(self, dereference):
        # type: (Any) -> Record
        return {"class": "Fields", "indexes": list(dereference.getBagColumns())}

    def _maplookup(self, lookup):
        # type: (Any) -> Record
        return {"class": "Lookup", "key": lookup.getLookupKey()}


_PLAIN_TYPES = (DataType.BOOLEAN, DataType.INTEGER, DataType.LONG, DataType.FLOAT, DataType.DOUBLE)


def node_of(operator):
    # type: (Any) -> Any
    """Its node in the syntax tree. None for an operator or expression that Pig added."""
    location = operator.getLocation()
    return location.node() if location else None


def at_its_call(error, plan):
    # type: (Any, Any) -> Any
    """Gives a place to an error that org.pigkit.python3.MismatchException caused. Others pass unchanged."""
    cause = ExceptionUtils.getRootCause(error) or error
    if not hasattr(cause, "signature"):
        return error
    records = Records()
    for operator in plan.getOperators():
        records.add(operator)
    calls = [each for each in records.things if getattr(each, "signature", None) == cause.signature]
    return FrontendException(calls[0], cause.getMessage()) if calls else error


def predecessors(operator):
    # type: (Any) -> List[Any]
    return list(operator.getPlan().getPredecessors(operator) or [])


def is_plumbing(operator):
    # type: (Any) -> bool
    """Whether it only passes on its input's rows: a split, or the STORE that Pig adds for a scalar."""
    is_added = isinstance(operator, (LOSplitOutput, LOStore)) and node_of(operator) is None
    return isinstance(operator, LOSplit) or (
        is_added and (isinstance(operator, LOSplitOutput) or operator.isTmpStore())
    )


def _is_range(load):
    # type: (Any) -> bool
    return bool(load.getProjection().isRangeProject())


def _function(spec, name):
    # type: (Any, str) -> Record
    return {"class": name, "function": spec.getClassName(), "arguments": list(spec.getCtorArgs() or [])}


def _type_of(expression):
    # type: (Any) -> Any
    if expression.getFieldSchema() is None:
        return None
    schema = LogicalSchema()
    schema.addField(expression.getFieldSchema())
    return _fields(schema)


def _fields(schema):
    # type: (Any) -> Any
    return None if schema is None else from_fields(fields_of(Util.translateSchema(schema)))
