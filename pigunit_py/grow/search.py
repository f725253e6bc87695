"""Takes the goals in turn, and for each climbs towards rows that meet it. Then drops the rows it can."""

import functools
import itertools
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pigunit_py.grow import goals as kinds
from pigunit_py.grow.functions import is_plain
from pigunit_py.grow.goals import Goal
from pigunit_py.grow.moves import Edit
from pigunit_py.grow.predicting import FAR, Flow, Prediction, Wish
from pigunit_py.grow.slots import Record, Slot, words
from pigunit_py.grow.tracing import Trace
from pigunit_py.grow.values import Unfit
from pigunit_py.model import Row
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op

# The search is bounded by counting and not by the clock, so that a script always gets the same rows.
_MOST_WORK = 15_000_000
_TRIES = {kinds.REACH: 1500, kinds.BRANCH: 200, kinds.BUG: 120, kinds.COLUMN: 30, kinds.LIMIT: 600}
_PATIENCE = 60  # tries without progress, before it starts again

_T = TypeVar("_T")


@dataclass
class Standing:
    """How near some rows are to a goal."""

    depth: float  # how many operators give other rows when it is changed. Infinite once a result does
    distance: float = 0
    obstacle: op.Operator | None = None  # where the difference ends
    wishes: Sequence[Wish] = ()
    rows: Sequence[Row] = ()  # that differ, and get no further

    @property
    def rank(self) -> tuple[float, float]:
        return self.depth, -self.distance


@dataclass
class _Try:
    records: list[Record]
    prediction: Prediction
    standing: Standing = field(default_factory=lambda: Standing(0))


class Search:
    def __init__(
        self, flow: Flow, roots: Mapping[op.Operator, Slot], given: Mapping[op.Operator, Sequence[Row]]
    ) -> None:
        """`roots` has the LOADs that may get rows, and `given` the rows that each LOAD has."""
        self._flow, self._roots, self._given = flow, roots, given
        self._trace = Trace(flow.results, roots)
        self._chance = random.Random(0)
        # Where Pig has to call a function for each step, a step is many tries, which count as a few.
        needs_pig = any(isinstance(each, ex.Call) and not is_plain(each) for each in self._trace.deciding)
        self._batch, self._cost = (16, 6) if needs_pig else (1, 1)
        self._old = [
            Record(root, number, dict(zip(root.children.values(), row, strict=False)))
            for load, root in roots.items()
            for number, row in enumerate(given[load], 1)
        ]
        self._fixed = set(self._old)
        self._goals = kinds.goals(flow.results)
        self._deadline = math.inf
        self._made_for: dict[Record, Goal] = {}
        self.why: dict[Goal, str] = {}  # what last made a try for it unfit
        self._unfit = ""
        self._now = self._settled(lambda: self._predict(self._old))
        self.history: list[list[Record]] = [[]]  # the made-up rows, after each step

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def run(self, seconds: float, progress: Callable[[str], None]) -> None:
        self._deadline = time.monotonic() + seconds
        goals = self._goals * 2  # later rows can undo a goal, or bring one within reach
        for done, goal in enumerate(goals, 1):
            progress(f"goal {done} of {len(goals)}")
            if self._flow.work < _MOST_WORK:
                self._pursue(goal, 1 if goal.kind == kinds.REACH else math.inf)
        for goal in self._goals:  # a branch should be taken even if no result shows it
            if goal.kind <= kinds.BRANCH:
                self._pursue(goal, 1)
        self._thin_out()

    def missed(self, of_kinds: Collection[int]) -> list[Goal]:
        """The goals of these kinds whose change makes no difference even to its own operator."""
        return [it for it in self._goals if it.kind in of_kinds and not self._standing(it, self._now).depth]

    def _settled(self, compute: Callable[[], _T], only: Collection[object] | None = None) -> _T:
        """Computes again, with Pig's answers, as long as it guessed the value of a function."""
        self._flow.functions.ask(())
        while True:
            found = compute()
            if self.is_late or not self._flow.functions.ask(only):
                return found

    def _predict(self, records: list[Record], base: Prediction | None = None) -> _Try:
        tables = {load: list(rows) for load, rows in self._given.items()}
        for load, root in self._roots.items():
            tables[load] += [each.row for each in records[len(self._old) :] if each.root is root]
        self._flow.work += 200 + 5 * len(records)
        return _Try(records, Prediction(self._flow, tables, base))

    def _try(self, goal: Goal, records: list[Record], base: Prediction | None) -> _Try | None:
        """None if the rows are unfit, or would empty a relation."""
        try:
            tried = self._predict(records, base)
        except Unfit as error:
            self._unfit = str(error)
            return None
        if any(rows and not tried.prediction.rows[step] for step, rows in self._now.prediction.rows.items()):
            return None
        tried.standing = self._standing(goal, tried)
        return tried

    def _checked(self, goal: Goal, records: list[Record], base: Prediction) -> _Try | None:
        """A try in which no function's value that decides anything is a guess."""
        return self._settled(lambda: self._try(goal, records, base), self._trace.deciding)

    def _standing(self, goal: Goal, tried: _Try) -> Standing:
        flow, one = self._flow, tried.prediction
        try:
            other = Prediction(flow, one.tables, one, goal)
        except Unfit:
            return Standing(math.inf)
        differing = [step for step, rows in one.rows.items() if rows is not other.rows[step]]
        if not differing:
            distance, wishes = other.nearest
            return Standing(distance == 0 and bool(goal.test), distance, None, wishes)
        for step in filter(differing.__contains__, flow.results):
            if step in flow.sorted or Counter(one.rows[step]) != Counter(other.rows[step]):
                return Standing(math.inf)
        last = differing[-1]
        obstacle = next((step for step, sources in flow.sources.items() if last in sources), last)
        before, after = Counter(one.rows[last]), Counter(other.rows[last])
        lost, gained = list(before - after)[-4:], list(after - before)[-4:]
        is_filter = isinstance(obstacle, op.Filter) and last in obstacle.inputs
        distance, wishes = one.distance_to_part(obstacle.expressions[0], lost, gained) if is_filter else FAR
        return Standing(1 + len(differing), distance, obstacle, wishes, lost + gained)

    def _pursue(self, goal: Goal, depth: float) -> None:
        if self.is_late:
            return
        start = self._checked(goal, self._now.records, self._now.prediction)
        inputs = goal.operator.inputs or [goal.operator]
        has_input = goal.kind == kinds.REACH or any(self._now.prediction.rows[it] for it in inputs)
        if start and start.standing.depth < depth and has_input:
            self._unfit = ""
            self._climb(goal, start, depth)
            self.why[goal] = self._unfit

    def _climb(self, goal: Goal, start: _Try, depth: float) -> None:
        best = current = start
        tries = since_progress = 0
        while tries < _TRIES[goal.kind] and not self.is_late:
            tries, since_progress = tries + self._cost, since_progress + self._cost
            tried = self._step(goal, current)
            is_met = tried.standing.depth >= depth
            if is_met and self._keep(goal, self._plainest(goal, tried, depth), depth):
                return
            if is_met or since_progress > _PATIENCE:
                current, since_progress = start, 0
            elif tried.standing.rank > current.standing.rank:
                current, since_progress = tried, 0
                if tried.standing.rank > best.standing.rank:  # which earns more tries
                    best, tries = tried, max(0, tries - 10)
            elif tried.standing.rank == current.standing.rank and self._may_wander(tried, current):
                current = tried

    def _may_wander(self, tried: _Try, current: _Try) -> bool:
        added = len(tried.records) - len(self._now.records)
        return len(tried.records) <= len(current.records) or (added < 6 and self._chance.random() < 0.3)

    def _step(self, goal: Goal, current: _Try) -> _Try:
        """The best of a batch of edits."""
        edits = [self._edited(goal, current) for _ in range(self._batch)]
        tries = self._settled(
            lambda: [self._try(goal, it, current.prediction) for it in edits], self._trace.deciding
        )
        return max(filter(None, tries), key=lambda each: each.standing.rank, default=current)

    def _edited(self, goal: Goal, current: _Try) -> list[Record]:
        chance, standing = self._chance, current.standing
        fixed = self._fixed if goal.kind == kinds.REACH else {*self._now.records}
        edit = Edit(self._trace, chance, current.records, fixed)
        step = standing.obstacle or goal.operator
        passing = current.prediction.rows[chance.choice(step.inputs or [step])]
        like = words(chance.choice(standing.rows or passing or [()]))
        choices = self._slots_for(goal, standing.obstacle)
        for _ in range(chance.choice([1, 1, 2, 3])):
            edit.make(chance.choice(choices), standing.wishes, like)
        for wish in self._flow.repairs.values() if self._unfit and chance.random() < 0.5 else ():
            edit.mend(wish)
        return edit.records

    def _slots_for(self, goal: Goal, obstacle: op.Operator | None) -> list[list[Slot]]:
        """Lists of slots to edit: mostly those of the change or the obstacle, and sometimes earlier ones."""
        step = obstacle or goal.operator
        everything = self._trace.slots([step]) or [it for root in self._roots.values() for it in root.walk()]
        deciding = [each for each in everything if each in self._trace.deciding]
        changed = step.expressions if obstacle or isinstance(goal.old, op.Operator) else [goal.old]
        own = self._trace.slots(changed)
        return [each or everything for each in (own, own, deciding)]

    def _plainest(self, goal: Goal, found: _Try, depth: float) -> list[Record]:
        """Without the new rows, and the values that are not plain, that the goal does not need."""

        def simpler(records: list[Record]) -> bool:
            nonlocal found
            tried = self._checked(goal, records, found.prediction)
            found = tried if tried and tried.standing.depth >= depth else found
            return found is tried

        before = set(self._now.records)
        for record in [each for each in reversed(found.records) if each not in before]:
            if not simpler([each for each in found.records if each is not record]):
                at = found.records.index(record)
                for slot in record.chosen:
                    simpler([*found.records[:at], found.records[at].without(slot), *found.records[at + 1 :]])
        # Rows that were tried and dropped have left gaps in the numbers.
        taken = {each.number for each in before}
        numbers = sorted({each.number for each in found.records} - taken)
        lower = dict(zip(numbers, itertools.count(1 + max(taken, default=0))))
        simpler([replace(it, number=lower[it.number]) if it.number in lower else it for it in found.records])
        return found.records

    def _keep(self, goal: Goal, records: list[Record], depth: float) -> bool:
        """Keeps the rows if they still meet the goal once Pig has called every function."""
        confirmed = self._settled(lambda: self._try(goal, records, None))
        if not confirmed or confirmed.standing.depth < depth:
            return False
        self._take(confirmed)
        self._made_for = dict.fromkeys(records, goal) | self._made_for
        return True

    def _take(self, tried: _Try) -> None:
        self._now = tried
        self.history.append(tried.records[len(self._old) :])

    def _thin_out(self) -> None:
        """Drops each row whose goals other rows meet too."""
        depths = {goal: self._standing(goal, self._now).depth for goal in self._goals}
        met = {goal: 1.0 for goal in self._goals if depths[goal] and goal.kind <= kinds.BRANCH}
        met |= {goal: depth for goal, depth in depths.items() if depth == math.inf}
        for record in self.history[-1] if met else ():
            if self.is_late or self._flow.work > _MOST_WORK * 1.5:
                return
            rest = [each for each in self._now.records if each is not record]
            own = self._made_for[record]  # the likeliest to be lost
            tried = self._settled(functools.partial(self._try, own, rest, None))
            if tried and all(self._standing(it, tried).depth >= met.get(it, 0) for it in (own, *met)):
                self._take(tried)
