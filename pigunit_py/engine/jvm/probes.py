"""Measures coverage: puts a probe after each operator of a plan, and around each condition and JOIN key.

Probes change how Pig runs a plan, so they go only into a second run, which cannot pass or fail a test.
Each launch is exported with `counts`, a list of numbers for each record:

    a FILTER or `?:`   how often its condition was true, false and null
    a JOIN             its rows, the first input's rows with a match, and each input's rows without one
    other operators    their rows
"""

import itertools

from java.lang import Exception as JavaException
from java.lang import Long
from java.util import HashSet
from org.apache.hadoop.fs import Path
from org.apache.hadoop.mapreduce.lib.output import FileOutputFormat
from org.apache.pig import FuncSpec, LoadFunc
from org.apache.pig.backend.hadoop.datastorage import ConfigurationUtil
from org.apache.pig.impl import PigImplConstants
from org.apache.pig.impl.io import FileLocalizer, FileSpec
from org.apache.pig.impl.util import ObjectSerializer
from org.apache.pig.newplan.logical.expression import (
    BinCondExpression,
    ConstantExpression,
    LogicalExpressionPlan,
    ProjectExpression,
    UserFuncExpression,
)
from org.apache.pig.newplan.logical.relational import (
    LOCogroup,
    LOFilter,
    LOJoin,
    LOLimit,
    LOLoad,
    LONative,
    LOSort,
    LOSplit,
    LOSplitOutput,
    LOStore,
)
from org.apache.pig.parser import QueryParserStringStream
from org.pigkit.engine import Discard, Probe

from pigkit.type_names import Any, Callable, Dict, List, Tuple  # noqa: F401

from . import messages
from .export_plan import Records, is_plumbing, node_of
from .export_syntax import Texts

# These rules of Pig's optimizer would move, merge or remove statements before `Probes.insert` saw them.
# The pruning of columns stays on: what it removes leads to no result, and a loader may be far slower without.
_RULES_OFF = """
    ConstantCalculator FilterConstantCalculator ForEachConstantCalculator SplitConstantCalculator
    SplitFilter PushUpFilter MergeFilter PartitionFilterOptimizer PredicatePushdownOptimizer
    PushDownForEachFlatten MergeForEach LimitOptimizer NestedLimitOptimizer
"""


class Probes(object):
    def __init__(self, context, may_drop_results, ask):
        # type: (Any, bool, Callable[[Any], Any]) -> None
        self.context, self.may_drop_results, self.ask = context, may_drop_results, ask
        self.temporary = context.getProperties().getProperty("pig.temp.dir")  # where DUMP stores its rows
        self.launches = []  # type: List[Dict[str, Any]]
        self._ids = itertools.count()
        Probe.forget()
        rules_off = ObjectSerializer.serialize(HashSet(_RULES_OFF.split()))
        context.getProperties().setProperty(PigImplConstants.PIG_OPTIMIZER_RULES_KEY, rules_off)

    def insert(self, plan):
        # type: (Any) -> Callable[[], None]
        """Returns what to call once the plan has run. Until now its operators match the statements."""
        texts = Texts(self.context, QueryParserStringStream.lastParse())
        records = Records(texts.place)
        outer = {each: records.add(each) for each in list(plan.getOperators()) if not is_plumbing(each)}
        read = [[at, self._files(each)] for each, at in outer.items() if isinstance(each, LOLoad)]
        skipped = [
            each
            for each in outer
            if self.may_drop_results and isinstance(each, LOSort) and _is_only_stored(each)
        ]
        things = list(enumerate(records.things))
        # Expressions come first, since the probe of a LIMIT takes that operator's place.
        readers = [
            (at, self._probe_condition(each.getCondition(), each))
            for at, each in things
            if isinstance(each, BinCondExpression)
        ]
        readers += [
            (at, self._probe_filter(each))
            for at, each in things
            if isinstance(each, (LOFilter, LOSplitOutput))
        ]
        readers += [
            (at, self._probe(each, each in skipped))
            for each, at in outer.items()
            if node_of(each) and not isinstance(each, (LOFilter, LOSplitOutput, LOStore, LONative))
        ]
        self._discard_results(plan)

        def finish():
            # type: () -> None
            written = [[at, self._files(each)] for each, at in outer.items() if isinstance(each, LOStore)]
            counts = [[at, list(reader())] for at, reader in readers]
            self.launches.append(
                dict(
                    texts.exported,
                    records=records.list,
                    operators=list(outer.values()),
                    counts=counts,
                    files=read + written,
                )
            )

        return finish

    def _files(self, operator):
        # type: (Any) -> Any
        """The host's names for the files at a LOAD's or a STORE's location, as they are now."""
        if self.may_drop_results:
            return []
        configuration, found = ConfigurationUtil.toConfiguration(self.context.getProperties()), []
        for location in LoadFunc.getPathStrings(operator.getFileSpec().getFileName()):
            try:
                system = Path(location).getFileSystem(configuration)
                found += [
                    system.pathToFile(each.getPath()).getPath()
                    for each in system.globStatus(Path(location)) or []
                ]
            except (JavaException, AttributeError):  # such as a table's name
                pass
        return self.ask(messages.NoteFiles(paths=found)).names

    def _probe(self, operator, is_skipped):
        # type: (Any, bool) -> Callable[[], Any]
        # The other kinds of JOIN and GROUP read an input in part, or once for each task.
        if isinstance(operator, LOCogroup):
            operator.resetGroupType()
            # Count by the keys: a probe after a GROUP would turn off the combiner, which some functions need.
            keys = self._probe_keys(operator)
            return lambda: [Probe.groups(keys, operator.getInner())]
        if isinstance(operator, LOJoin):
            operator.resetJoinType()
            keys, rows = self._probe_keys(operator), self._probe_rows(operator, False)
            return lambda: [rows()[0]] + list(Probe.matches(keys))
        if isinstance(operator, LOLimit):
            return self._probe_limit(operator)
        if isinstance(operator, LOSort):
            operator.setRequestedParallelism(1)  # so that a LIMIT after it meets the rows in order
        return self._probe_rows(operator, is_skipped)

    def _probe_limit(self, limit):
        # type: (Any) -> Callable[[], Any]
        """Pig's own LIMIT stops reading, which would leave the aliases before it with too few rows."""
        count = limit.getLimitPlan() if limit.getLimit() < 0 else _constant(Long(limit.getLimit()))
        _replace(limit, LOFilter(limit.getPlan(), count))
        probe = str(next(self._ids))
        _call(count.getSources()[0], "Limit", [probe])
        return lambda: Probe.truths(probe)

    def _probe_rows(self, operator, is_skipped):
        # type: (Any, bool) -> Callable[[], Any]
        plan = operator.getPlan()
        counter = LOFilter(plan, _constant(True))
        counter.setAlias(operator.getAlias())
        if is_skipped:
            _replace(operator, counter)
        else:
            plan.insertBetween(operator, counter, plan.getSuccessors(operator)[0])
        return self._probe_filter(counter)

    def _probe_filter(self, operator):
        # type: (Any) -> Callable[[], Any]
        return self._probe_condition(operator.getFilterPlan().getSources()[0])

    def _probe_keys(self, operator):
        # type: (Any) -> List[str]
        """Returns a probe for each input of a JOIN or GROUP."""
        probes = [str(next(self._ids)) for _ in operator.getPlan().getPredecessors(operator)]
        for index, probe in enumerate(probes):
            parts = [each.getSources()[0] for each in operator.getExpressionPlans().get(index)]
            for part in parts:
                is_range = isinstance(part, ProjectExpression) and part.isRangeOrStarProject()
                _call(part, "KeyPart", [probe, str(len(parts)), str(is_range)])
        return probes

    def _probe_condition(self, condition, choice=None):
        # type: (Any, Any) -> Callable[[], Any]
        """The condition is a whole expression, or else that of the `?:` given."""
        probe, plan = str(next(self._ids)), condition.getPlan()
        if choice is not None:
            plan.disconnect(choice, condition)
        # A function cannot take every condition as it is: Pig gives MATCHES the type of its operands.
        truth = BinCondExpression(
            plan, condition, ConstantExpression(plan, True), ConstantExpression(plan, False)
        )
        call = _call(truth, "Condition", [probe])
        if choice is not None:
            plan.connect(choice, 0, call, 0)
        return lambda: Probe.truths(probe)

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
