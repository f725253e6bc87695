"""Adds rows to a triple's given/ files, once Pig has run the script with them."""

import bisect
import contextlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rich.console import Console

from pigkit.schema import Field
from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow import appending
from pigunit_py.grow.functions import Functions
from pigunit_py.grow.goals import LARGEST_LIMIT
from pigunit_py.grow.predicting import Flow
from pigunit_py.grow.search import Search
from pigunit_py.grow.slots import Record, Slot
from pigunit_py.grow.values import Unfit, hashable
from pigunit_py.harness.case import Case
from pigunit_py.model import STORED, Job, Relation, Row, RowSource, Schema
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model

SECONDS = 120
_MOST_ROWS = 200  # that made-up rows may add to a relation


@dataclass
class Grown:
    added: dict[str, int] = field(default_factory=dict)  # how many rows, by the file's path in the triple
    notes: list[str] = field(default_factory=list)  # what the rows do not reach, and why


def grow(
    engine: Engine,
    case: Case,
    seconds: float = SECONDS,
    progress: Callable[[str], None] = lambda text: None,
    may_run: bool = True,
) -> Grown:
    """Unless it `may_run` the script, the rows are only what the script's plan suggests."""
    given = _Given(case.job)
    model = describing.describe(engine, given.job({}))
    results = _results(model, case)
    steps = op.upstream(results)
    loads = {step: name for step in steps if (name := given.name_of(step))}
    roots = {step: Slot(Field(None, "tuple", given.schemas[name] or ()), "c") for step, name in loads.items()}
    if not roots:
        return Grown(notes=["No rows were made up, since no file of rows in given/ leads to a result."])
    rows = {step: given.rows[name] for step, name in loads.items()}
    rows |= (
        _read_by_script(engine, case.job, [each for each in steps if each not in loads]) if may_run else {}
    )
    functions = Functions(engine if may_run else None, case.job, model)
    try:
        search = Search(Flow(results, functions, _MOST_ROWS + 10 * sum(map(len, rows.values()))), roots, rows)
    except Unfit as error:
        return Grown(notes=[f"No rows were made up, since with those that are there, {error}."])
    search.run(seconds, progress)
    notes = list(dict.fromkeys(_missed(search, steps, seconds)))

    def by_name(records: Sequence[Record]) -> dict[str, list[Row]]:
        return {name: [it.row for it in records if it.root is roots[step]] for step, name in loads.items()}

    tries = list(map(by_name, search.history))
    progress("running the script")
    new = _confirmed(engine, given, tries, notes) if may_run else tries[-1]
    return Grown(appending.append(case.folder, given.schemas, given.rows, new), notes)


@contextlib.contextmanager
def shown_progress() -> Iterator[Callable[[str], None]]:
    """A line that only a terminal shows, and that goes away at the end."""
    with Console(stderr=True).status("Making up rows") as status:
        yield lambda text: status.update(f"Making up rows: {text}")


class _Given:
    """Learns each given file's schema and rows as Pig asks for them."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.schemas: dict[str, Schema | None] = {}
        self.rows: dict[str, list[Row]] = {}

    def job(self, more: Mapping[str, Sequence[Row]]) -> Job:
        def source(name: str, own: RowSource) -> RowSource:
            def rows_for(declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
                self.schemas[name], rows = own(declared)
                self.rows[name] = list(map(hashable, rows))
                return self.schemas[name], [*rows, *more.get(name, ())]

            return rows_for

        given = {
            name: own if isinstance(own, str) else source(name, own) for name, own in self._job.given.items()
        }
        return replace(self._job, given=given)

    def name_of(self, step: op.Operator) -> str | None:
        file = os.path.basename(step.location) if isinstance(step, op.Load) else ""
        return next((name for name in self.rows if file == f"given-{name}"), None)


def _results(model: Model, case: Case) -> list[op.Operator]:
    """What the triple checks. If a name is not a plain alias, that is taken to be all that is stored."""
    last = {step.alias: step for step in model.operators if not isinstance(step, op.Store)}
    stored = [step.inputs[0] for step in model.operators if isinstance(step, op.Store)]
    named = [last[name] for name in case.job.aliases if name in last]
    is_all = named and len(named) == len(case.job.aliases) and not case.output.exists()
    return list(dict.fromkeys(named if is_all else [*named, *stored]))


def _read_by_script(engine: Engine, job: Job, steps: Sequence[op.Operator]) -> dict[op.Operator, list[Row]]:
    """The rows of each LOAD that reads a real file."""
    names = {step: f"{step.alias}@1" for step in steps if isinstance(step, op.Load) and not step.inputs}
    found = _run(engine, replace(job, aliases=list(names.values()))) if names else ""
    return (
        {} if isinstance(found, str) else {step: hashable(found[name].rows) for step, name in names.items()}
    )


def _run(engine: Engine, job: Job) -> dict[str, Relation] | str:
    """The results, or the cause of the failure."""
    try:
        result = engine.run(job)
    except PigkitError as error:
        return str(getattr(error, "cause", error))
    shutil.rmtree(result.folder, ignore_errors=True)
    return result.relations


def _confirmed(
    engine: Engine, given: _Given, tries: Sequence[dict[str, list[Row]]], notes: list[str]
) -> dict[str, list[Row]]:
    """The latest of the tries with which Pig runs the script."""

    def run(rows: dict[str, list[Row]]) -> dict[str, Relation] | str:
        job = given.job(rows)
        return _run(engine, replace(job, aliases=job.aliases or [STORED]))

    rows = tries[-1]
    if isinstance(found := run(rows), str):
        notes.append(f"Some rows are left out, since the script fails with them: {found}")
        rows = tries[max(0, bisect.bisect(tries, False, key=lambda each: isinstance(run(each), str)) - 1)]
        found = run(rows)
    if not isinstance(found, str):
        notes += [f"{name} has no rows." for name, relation in found.items() if not relation.rows]
    return rows


def _missed(search: Search, steps: Sequence[op.Operator], seconds: float) -> Iterator[str]:
    def place(step: op.Operator) -> str:
        span = step.statement and step.statement.span
        return f"{span.path.name}:{span.line}: " if span and span.path else ""

    if search.is_late:
        yield f"The search stopped after {seconds:g} seconds. `pigkit grow` goes on from here."
    for goal, why in search.missed():
        reason = f"with the rows that were tried, {why}" if why else "no rows were found for that"
        yield f"{place(goal.operator)}{goal.missed}: {reason}."
    for step in steps:
        if isinstance(step, op.Limit) and isinstance(step.count, int) and step.count > LARGEST_LIMIT:
            yield f"{place(step)}the LIMIT is not tested, since that takes over {step.count:,} rows."
