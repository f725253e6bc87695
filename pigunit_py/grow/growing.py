"""Adds rows to a triple's given/ files, once Pig has run the script with them."""

import bisect
import contextlib
import functools
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rich.console import Console

from pigkit.schema import Field
from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow import confirming
from pigunit_py.grow.functions import Functions
from pigunit_py.grow.given import GivenFile
from pigunit_py.grow.goals import BRANCH, LARGEST_LIMIT, LIMIT, REACH
from pigunit_py.grow.predicting import Flow
from pigunit_py.grow.search import Search
from pigunit_py.grow.slots import Record, Slot
from pigunit_py.grow.values import Unfit, hashable
from pigunit_py.harness.case import Case
from pigunit_py.model import STORED, Job, Relation, Row
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model
from pigunit_py.plan.names import Names
from pigunit_py.rows import tables

Progress = Callable[[str], None]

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
    progress: Progress = lambda text: None,
    may_run: bool = True,
) -> Grown:
    """Unless it `may_run` the script, the rows are only what the script's plan suggests."""
    may_run = may_run and not case.job.sandbox.allow
    files = _files(case)
    readers = {name: file.read for name, file in files.items()}
    model = describing.describe(engine, replace(case.job, given={**case.job.given, **readers}))
    results = _results(model, case)
    steps = op.upstream(results)
    loads = {step: name for step in steps if (name := _given_name(step)) in files}
    roots = {step: _root(files[name]) for step, name in loads.items()}
    if not roots:
        return Grown(notes=["No rows were made up, since no file in given/ leads to a result."])
    rows = {step: files[name].rows for step, name in loads.items()}
    rows |= _read_by_script(engine, case.job, model, [it for it in steps if it not in loads and may_run])
    functions = Functions(engine if may_run else None, case.job, model)
    try:
        search = Search(Flow(results, functions, _MOST_ROWS + 10 * sum(map(len, rows.values()))), roots, rows)
    except Unfit as error:
        return Grown(notes=[f"No rows were made up, since with those that are there, {error}."])
    search.run(seconds, progress)
    grown = Grown(notes=list(dict.fromkeys(_shortfalls(search, functions, steps, seconds))))
    if case.job.sandbox.allow:
        grown.notes.append("The rows are untried: with `allow`, running them could change real data.")
    names = {root: loads[step] for step, root in roots.items()}
    tries = _held(files, [_by_name(records, names) for records in search.history], grown.notes)
    progress("running the script")
    new = _confirmed(engine, case.job, files, tries, grown.notes) if may_run else tries[-1]
    grown.notes += confirming.gaps(engine, _with_rows(case.job, files, new), model) if may_run else ()
    for name in filter(new.get, new):
        files[name].append(new[name])
        grown.added[files[name].label] = len(new[name])
    return grown


@contextlib.contextmanager
def shown_progress() -> Iterator[Progress]:
    """A line that only a terminal shows, and that goes away at the end."""
    with Console(stderr=True).status("Making up rows") as status:
        yield lambda text: status.update(f"Making up rows: {text}")


def _files(case: Case) -> dict[str, GivenFile]:
    paths = (each for each in case.folder.glob("given/*") if each.suffix.lower() in tables.SUFFIXES)
    return {path.stem: GivenFile(path) for path in paths if path.stem in case.job.given}


def _with_rows(job: Job, files: Mapping[str, GivenFile], rows: Mapping[str, list[Row]]) -> Job:
    sources = {name: files[name].source_with(each) for name, each in rows.items()}
    return replace(job, given={**job.given, **sources}, aliases=job.aliases or [STORED])


def _given_name(step: op.Operator) -> str:
    """The engine puts a LOAD of its own file in the place of an alias whose rows are given."""
    return step.location.partition("/given-")[2] if isinstance(step, op.Load) else ""


def _root(file: GivenFile) -> Slot:
    root = Slot(Field(None, "tuple", file.schema), "c")
    for at, slot in root.children.items():
        slot.is_absent = file.columns is not None and at not in file.columns
    return root


def _by_name(records: Sequence[Record], names: Mapping[Slot, str]) -> dict[str, list[Row]]:
    rows = {name: [each.row for each in records if each.root is root] for root, name in names.items()}
    return {name: each for name, each in sorted(rows.items()) if each}


def _held(
    files: Mapping[str, GivenFile], tries: Sequence[dict[str, list[Row]]], notes: list[str]
) -> list[dict[str, list[Row]]]:
    """The tries, without the rows that their files have no way to write."""
    narrow = [name for name, rows in tries[-1].items() if not files[name].can_hold(rows)]
    notes += [
        f"Some rows are left out, since {files[it].label} cannot hold them. A .jsonl can." for it in narrow
    ]
    fits = functools.cache(lambda name, row: name not in narrow or files[name].can_hold([row]))
    return [{name: [row for row in it[name] if fits(name, row)] for name in it} for it in tries]


def _results(model: Model, case: Case) -> list[op.Operator]:
    """What the triple checks."""
    names = Names(model)
    last = {names.in_expected(step): step for step in model.operators if not isinstance(step, op.Store)}
    stored = [step.inputs[0] for step in model.operators if isinstance(step, op.Store)]
    named = [last[name] for name in case.job.aliases if name in last]
    is_all = named and len(named) == len(case.job.aliases) and not case.output.exists()
    return list(dict.fromkeys(named if is_all else [*named, *stored]))


def _read_by_script(
    engine: Engine, job: Job, model: Model, steps: Sequence[op.Operator]
) -> dict[op.Operator, list[Row]]:
    """The rows of each LOAD that reads a real file."""
    name = Names(model).in_expected
    loads = [each for each in steps if isinstance(each, op.Load) and not each.inputs and name(each)]
    found = _run(engine, replace(job, aliases=list(map(name, loads)))) if loads else ""
    return {} if isinstance(found, str) else {each: hashable(found[name(each)].rows) for each in loads}


def _run(engine: Engine, job: Job) -> dict[str, Relation] | str:
    """The results, or the cause of the failure."""
    try:
        result = engine.run(job)
    except PigkitError as error:
        return str(getattr(error, "cause", error))
    shutil.rmtree(result.folder, ignore_errors=True)
    return result.relations


def _confirmed(
    engine: Engine,
    job: Job,
    files: Mapping[str, GivenFile],
    tries: Sequence[dict[str, list[Row]]],
    notes: list[str],
) -> dict[str, list[Row]]:
    """The latest of the tries with which Pig runs the script."""

    def run(rows: dict[str, list[Row]]) -> dict[str, Relation] | str:
        return _run(engine, _with_rows(job, files, rows))

    rows = tries[-1]
    if isinstance(found := run(rows), str):
        notes.append(f"Some rows are left out, since the script fails with them: {found}")
        rows = tries[max(0, bisect.bisect(tries, False, key=lambda each: isinstance(run(each), str)) - 1)]
        found = run(rows)
    if not isinstance(found, str):
        notes += [f"{name} has no rows." for name, relation in found.items() if not relation.rows]
    return rows


def _place(step: op.Operator) -> str:
    span = step.statement and step.statement.span
    return f"{span.path.name}:{span.line}" if span and span.path else str(step.alias)


def _shortfalls(
    search: Search, functions: Functions, steps: Sequence[op.Operator], seconds: float
) -> Iterator[str]:
    if search.is_late:
        yield f"The search stopped after {seconds:g} seconds. `pigkit grow` goes on from here."
    for source in sorted(each.node.source for each in functions.unusable if each.node):
        yield f"Pig could not be asked what `{source}` gives, so that was guessed."
    for goal in filter(search.why.get, search.missed([REACH, BRANCH])):
        yield f"{_place(goal.operator)}: with the rows that were tried, {search.why[goal]}."
    missed = {goal.old for goal in search.missed([LIMIT])}
    for step in (each for each in steps if isinstance(each, op.Limit)):
        if isinstance(step.count, int) and (step in missed or step.count > LARGEST_LIMIT):
            yield f"{_place(step)}: the LIMIT is not tested, since that takes over {step.count:,} rows."
