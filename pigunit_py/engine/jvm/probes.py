"""Measures coverage: puts a probe after each operator of a plan, and around each condition and JOIN key.

Probes change how Pig runs a plan, so they go only into a second run, which cannot pass or fail a test.
"""

import itertools

from java.lang import Long
from java.util import HashSet
from org.apache.hadoop.mapreduce.lib.output import FileOutputFormat
from org.apache.pig import FuncSpec
from org.apache.pig.impl import PigImplConstants
from org.apache.pig.impl.io import FileLocalizer, FileSpec
from org.apache.pig.impl.util import ObjectSerializer
from org.apache.pig.newplan.logical.expression import (
    BinCondExpression,
    CastExpression,
    ConstantExpression,
    LogicalExpressionPlan,
    ProjectExpression,
    UserFuncExpression,
)
from org.apache.pig.newplan.logical.relational import (
    LOCogroup,
    LOFilter,
    LOForEach,
    LOGenerate,
    LOJoin,
    LOLimit,
    LOLoad,
    LOSort,
    LOSplit,
    LOSplitOutput,
    LOStore,
)
from org.apache.pig.parser import QueryParser
from org.pigkit.engine import Discard, Probe

from .text_positions import Places, keyword_of, node_of

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List  # noqa: F401

# These rules of Pig's optimizer would move, merge or remove statements before `Probes.insert` saw them.
# The pruning of columns stays on: what it removes leads to no result, and a loader may be far slower without.
_RULES_OFF = """
    ConstantCalculator FilterConstantCalculator ForEachConstantCalculator SplitConstantCalculator
    SplitFilter PushUpFilter MergeFilter PartitionFilterOptimizer PredicatePushdownOptimizer
    PushDownForEachFlatten MergeForEach LimitOptimizer NestedLimitOptimizer
"""


class Probes(object):
    def __init__(self, context, may_drop_results):
        # type: (Any, bool) -> None
        self.context = context
        self.may_drop_results = may_drop_results
        self.temporary = context.getProperties().getProperty("pig.temp.dir")  # where DUMP stores its rows
        self.places = Places()
        self.plans = []  # type: List[List[Dict[str, Any]]]  # the steps of each launch
        self._readings = []  # type: List[Callable[[], Any]]  # each fills in a count, once all has run
        self._ids = itertools.count()
        Probe.forget()
        rules_off = ObjectSerializer.serialize(HashSet(_RULES_OFF.split()))
        context.getProperties().setProperty(PigImplConstants.PIG_OPTIMIZER_RULES_KEY, rules_off)

    def report(self):
        # type: () -> Dict[str, Any]
        """coverage/counting.py says what this holds."""
        for read in self._readings:
            read()
        Probe.forget()
        return {"texts": self.places.texts, "plans": self.plans}

    def insert(self, plan):
        # type: (Any) -> None
        """Adds the probes. At this point the plan's operators still match the script's statements."""
        operators = list(plan.getOperators())
        numbers = {operator: number for number, operator in enumerate(operators)}
        steps = [self._describe(operator, numbers) for operator in operators]
        last_sorts = [each for each in operators if isinstance(each, LOSort) and _is_only_stored(each)]
        for operator, step in zip(operators, steps):
            if "at" in step and not isinstance(operator, LOStore):
                self._probe(operator, step, self.may_drop_results and operator in last_sorts)
        self._discard_results(plan)
        self.plans.append(steps)

    def _describe(self, operator, numbers):
        # type: (Any, Dict[Any, int]) -> Dict[str, Any]
        plan, node = operator.getPlan(), node_of(operator)
        step = {
            "alias": operator.getAlias(),
            "inputs": [numbers[each] for each in plan.getPredecessors(operator) or []],
            "scalars": [numbers[each] for each in plan.getSoftLinkPredecessors(operator) or []],
            "forks": [],
        }  # type: Dict[str, Any]
        if isinstance(operator, (LOLoad, LOStore)):
            step["load" if isinstance(operator, LOLoad) else "store"] = operator.getFileSpec().getFileName()
        # A CUBE is several operators in one place, and the last has its rows.
        is_last = all(node_of(each) is not node for each in plan.getSuccessors(operator) or [])
        if node is not None and is_last and not isinstance(operator, LOSplit):
            step.update(self.places.of_operator(node))
        return step

    def _probe(self, operator, step, is_skipped):
        # type: (Any, Dict[str, Any], bool) -> None
        self._probe_choices(operator, step, keyword_of(node_of(operator)))
        # The other kinds of JOIN and GROUP read an input in part, or once for each task.
        if isinstance(operator, LOCogroup):
            operator.resetGroupType()
            # A probe after it would turn off the combiner, without which some functions fail.
            keys = self._probe_keys(operator)
            self._readings.append(lambda: step.update(rows=Probe.groups(keys, operator.getInner())))
            return
        if isinstance(operator, LOJoin):
            operator.resetJoinType()
            keys = self._probe_keys(operator)
            self._fork(step, [step["at"]] * 2, lambda: _join_ways(keys))
        elif isinstance(operator, LOSort):
            operator.setRequestedParallelism(1)  # so that a LIMIT after it meets the rows in order
        probe = self._probe_rows(operator, step, is_skipped)
        self._readings.append(lambda: step.update(rows=Probe.count(probe, True)))

    def _probe_rows(self, operator, step, is_skipped):
        # type: (Any, Dict[str, Any], bool) -> str
        """Returns a probe that is true once for each row that the operator gives."""
        plan = operator.getPlan()
        if isinstance(operator, (LOFilter, LOSplitOutput)):
            return self._probe_filter(operator, step, step["at"])
        if isinstance(operator, LOLimit):
            # Pig's own LIMIT stops reading, which would leave the aliases before it with too few rows.
            count = (
                operator.getLimitPlan() if operator.getLimit() < 0 else _constant(Long(operator.getLimit()))
            )
            _replace(operator, LOFilter(plan, count))
            probe = self._new_id()
            _call(count.getSources()[0], "Limit", [probe])
            return probe
        counter = LOFilter(plan, _constant(True))
        counter.setAlias(operator.getAlias())
        if is_skipped:
            _replace(operator, counter)
        else:
            plan.insertBetween(operator, counter, plan.getSuccessors(operator)[0])
        return self._probe_condition(counter.getFilterPlan().getSources()[0])

    def _probe_filter(self, operator, step, at):
        # type: (Any, Dict[str, Any], int) -> str
        probe = self._probe_condition(operator.getFilterPlan().getSources()[0])
        self._fork(step, [at, at], lambda: [Probe.count(probe, True), Probe.others(probe)])
        return probe

    def _probe_keys(self, operator):
        # type: (Any) -> List[str]
        """Returns a probe for each input of a JOIN or GROUP."""
        probes = [self._new_id() for _ in operator.getPlan().getPredecessors(operator)]
        for index, probe in enumerate(probes):
            parts = [each.getSources()[0] for each in operator.getExpressionPlans().get(index)]
            for part in parts:
                if isinstance(part, ProjectExpression) and part.isRangeOrStarProject():
                    _call(part, "WholeRow", [probe])
                else:
                    _call(part, "KeyPart", [probe, str(len(parts))])
        return probes

    def _probe_choices(self, operator, step, keyword):
        # type: (Any, Dict[str, Any], Any) -> None
        """Probes each `?:` and CASE in an operator, and each FILTER inside a FOREACH."""
        for plan in _expression_plans(operator):
            for choice in [each for each in plan.getOperators() if isinstance(each, BinCondExpression)]:
                if node_of(choice) is not None:
                    self._probe_choice(choice, step, keyword)
        if isinstance(operator, LOForEach):
            for nested in operator.getInnerPlan().getOperators():
                self._probe_choices(nested, step, keyword)
                if isinstance(nested, LOFilter):
                    self._probe_filter(nested, step, node_of(nested).getToken().getStartIndex())

    def _probe_choice(self, choice, step, keyword):
        # type: (Any, Dict[str, Any], Any) -> None
        """Pig turns a CASE into a chain of `?:`, of which only the first has a place."""
        node, chain = node_of(choice), [choice]
        for _ in range(_count_conditions(node) - 1):
            rest = chain[-1].getRhs()
            while isinstance(rest, CastExpression):
                rest = rest.getExpression()
            chain.append(rest)
        probes = [self._probe_condition(each.getCondition(), each) for each in chain]
        # `CASE x WHEN` tries its last WHEN first.
        as_written = probes[::-1] if node.getType() == QueryParser.CASE_EXPR else probes
        span = self.places.span(node, keyword)
        self._fork(
            step,
            span,
            lambda: [Probe.count(each, True) for each in as_written] + [Probe.count(probes[-1], False)],
        )

    def _fork(self, step, span, ways):
        # type: (Dict[str, Any], List[int], Callable[[], List[int]]) -> None
        self._readings.append(lambda: step["forks"].append({"span": span, "ways": ways()}))

    def _probe_condition(self, condition, choice=None):
        # type: (Any, Any) -> str
        """Returns the probe's id. The condition is a whole expression, or else that of the `?:` given."""
        probe, plan = self._new_id(), condition.getPlan()
        if choice is not None:
            plan.disconnect(choice, condition)
        # A function cannot take every condition as it is: Pig gives MATCHES the type of its operands.
        truth = BinCondExpression(
            plan, condition, ConstantExpression(plan, True), ConstantExpression(plan, False)
        )
        call = _call(truth, "Condition", [probe])
        if choice is not None:
            plan.connect(choice, 0, call, 0)
        return probe

    def _new_id(self):
        # type: () -> str
        return str(next(self._ids))

    def _discard_results(self, plan):
        # type: (Any) -> None
        """Writing takes time, and a storer that may write to a database has done so in the first run."""
        for store in [each for each in plan.getOperators() if isinstance(each, LOStore)]:
            storer = store.getStoreFunc()
            is_pigs_own = store.isTmpStore() or self.temporary in store.getFileSpec().getFileName()
            is_file = isinstance(storer.getOutputFormat(), FileOutputFormat)
            if not is_file or (self.may_drop_results and not is_pigs_own):
                path = FileLocalizer.getTemporaryPath(self.context).toString()
                file = FileSpec(path, FuncSpec("org.pigkit.engine.Discard"))
                _replace(store, LOStore(plan, file, Discard(), store.getSignature()))
        for split in [
            each for each in plan.getOperators() if isinstance(each, LOSplit) and not node_of(each)
        ]:
            branches = list(plan.getSuccessors(split))
            ends = [plan.getSuccessors(each)[0] for each in branches]
            # Rows that are only thrown away need not be split first.
            if all(isinstance(each, LOStore) and isinstance(each.getStoreFunc(), Discard) for each in ends):
                for operator in ends[1:] + branches + [split]:
                    plan.removeAndReconnect(operator)


def _join_ways(keys):
    # type: (List[str]) -> List[int]
    """The first input's matched rows, all unmatched rows, and then those of each input."""
    matched, unmatched = zip(*Probe.matches(keys))
    return [matched[0], sum(unmatched)] + list(unmatched)


def _call(expression, function, arguments):
    # type: (Any, str, List[str]) -> Any
    spec = FuncSpec("org.pigkit.engine.Probe$" + function, arguments)
    return UserFuncExpression(expression.getPlan(), spec, [expression])


def _constant(value):
    # type: (Any) -> Any
    plan = LogicalExpressionPlan()
    ConstantExpression(plan, value)
    return plan


def _replace(old, new):
    # type: (Any, Any) -> None
    plan = old.getPlan()
    scalars = list(plan.getSoftLinkPredecessors(old) or [])
    for scalar in scalars:
        plan.removeSoftLink(scalar, old)
    new.setAlias(old.getAlias())
    plan.replace(old, new)
    for scalar in scalars:
        plan.createSoftLink(scalar, new)


def _is_only_stored(operator):
    # type: (Any) -> bool
    """Whether only STOREs follow. An ORDER there changes no count, and skipping it saves two jobs."""
    after = operator.getPlan().getSuccessors(operator) or []
    return all(
        isinstance(each, (LOStore, LOSplit, LOSplitOutput)) and _is_only_stored(each) for each in after
    )


def _expression_plans(operator):
    # type: (Any) -> List[Any]
    if isinstance(operator, (LOFilter, LOSplitOutput)):
        return [operator.getFilterPlan()]
    if isinstance(operator, LOGenerate):
        return list(operator.getOutputPlans())
    if isinstance(operator, (LOJoin, LOCogroup)):
        return list(operator.getExpressionPlans().values())
    if isinstance(operator, LOLimit) and operator.getLimitPlan():
        return [operator.getLimitPlan()]
    return []


def _count_conditions(node):
    # type: (Any) -> int
    if node.getType() == QueryParser.CASE_COND:
        return int(node.getChild(0).getChildCount())
    if node.getType() == QueryParser.CASE_EXPR:
        return sum(child.getType() == QueryParser.CASE_EXPR_LHS for child in node.getChildren())
    return 1
