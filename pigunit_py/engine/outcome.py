"""Turns the JVM's report on a job into a Result, or into the error that explains its failure."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from pigkit.schema import to_fields
from pigunit_py.engine import batches
from pigunit_py.engine.aliases import Aliases
from pigunit_py.engine.jvm.messages import PRINTED, STDOUT, Launch, Report, Stored
from pigunit_py.engine.task import OUTPUT, TEMP, Task
from pigunit_py.engine.workspace import Workspace
from pigunit_py.errors import PigkitError
from pigunit_py.model import BagOrders, Job, Order, PigError, Refusal, Relation, Result, Store
from pigunit_py.plan import decoding, order
from pigunit_py.script import failure, needs
from pigunit_py.script.locations import without_file_scheme
from pigunit_py.script.scan import Kind, Script

_WARNING = re.compile(r"^\S+ \S+ \[.*?\] WARN +(\S+) - (.*)", re.MULTILINE)
# Pig writes one of these to stderr before and after each STREAM command.
_STREAM_BANNER = re.compile(r"===== Task Information \w+ =====\n.*?===== +\* \* \* +=====\n", re.DOTALL)
_REFUSALS = {
    "SH command is not permitted": ("runs a shell command, with `sh` or backticks", "sh"),
    "sql command only support hcat": ("runs `sql`", "sql"),
}


def result(task: Task, report: Report, workspace: Workspace | None = None) -> Result:
    """Only a test has a `workspace`."""
    folder, log = task.folder, read(task.log)
    aliases = Aliases(report)
    aliases.check(task)
    if report.failed:
        _check_refusals(task.job, log, report)
        raise _failure(task, report, workspace.as_written(log) if workspace else log)
    if unused := task.editor.unused():
        raise PigkitError("\n".join(unused))

    by_path = {store.path: store for store in report.stores}
    kept = {alias: by_path[path] for alias, path in aliases.kept(task.job.aliases).items()}
    kept_paths = {each.location for each in aliases.definitions if each.location}
    dumped = {path for path in by_path if Path(path).is_relative_to(folder / TEMP)}
    scripts_own = [store for path, store in by_path.items() if path not in kept_paths | dumped]
    return Result(
        folder=folder,
        output=folder / OUTPUT,
        relations={alias: _relation(store, with_rows=bool(workspace)) for alias, store in kept.items()},
        stores=[store_of(store, workspace, folder, dict(report.captured)) for store in scripts_own],
        defined=aliases.outside_macros(),
        warnings=list(dict.fromkeys(_warnings(log))),
        counters=_counters(report.launches, kept_paths),
        stdout=read(folder / STDOUT),
        log=task.log,
        printed=printed(folder),
        script_files=[*(each.path for each in task.scripts if each.path), *map(Path, report.imported)],
        params=task.params.values,
        measured={
            "launches": report.measured,
            "asked": [store.location for store in kept.values()],
            "dumped": [by_path[path].location for path in dumped],
        },
    )


def _failure(task: Task, report: Report, log: str) -> PigError:
    job = task.job
    cause = failure.cause(log, task.folder)
    if job.param_files and needs.is_thrown_in(report, "ParamLoader.Parse"):  # Pig gives only the line
        cause = f"{' or '.join(map(str, job.param_files))}: {cause}"
    error = PigError(cause, task.log, printed(task.folder))
    if job.sandbox.options_in:
        error.need = needs.find(cause, report, task.editor)
        error.advice = "".join(f"\n{line}" for line in needs.advice(error, job, task.editor))
    return error


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def printed(folder: Path) -> str:
    """What the script and the user's code wrote to stdout and stderr."""
    files = [folder / PRINTED, *sorted(folder.glob("*cpython_*.out"))]  # streaming_python has its own
    return _STREAM_BANNER.sub("", "".join(map(read, files)))


def check_macros(job: Job, text: str, params: Mapping[str, str]) -> None:
    """Pig's switch against shell commands does not reach a %declare inside a macro."""
    for each in Script(text).declarations() if "sh" not in job.sandbox.allow and "`" in text else ():
        if each.value.kind is Kind.BACKTICKS and not (each.is_default and each.name in params):
            raise Refusal(_refusal(*_REFUSALS["SH command is not permitted"]))


def _refusal(action: str, allowance: str) -> str:
    return (
        f"The script {action}, and that could change things outside the test. "
        f'To permit it, give the case allow = ["{allowance}"].'
    )


def _check_refusals(job: Job, log: str, report: Report) -> None:
    found = [refusal for sign, refusal in _REFUSALS.items() if sign in log]
    if storer := report.refused_storer:
        found.append((f"stores with {storer}, which writes to no file", "storers"))
    for action, allowance in found:
        need = needs.instead_of(allowance, report)
        advice = needs.how_to_add(need, job) if need else []
        raise Refusal("\n".join([_refusal(action, allowance), *advice]), need)


def _warnings(log: str) -> list[str]:
    return [
        message
        for logger, message in _WARNING.findall(log)
        if logger.endswith("PigHadoopLogger") or message.startswith("Encountered Warning")
    ]


def _orders(store: Stored) -> tuple[Order | None, BagOrders]:
    """The order of the stored rows, and those of the bags inside them."""
    orders = dict(order.orders(decoding.records(store.plan)[0])) if store.plan else {}
    return orders.pop((), None), orders


def _relation(store: Stored, with_rows: bool) -> Relation:
    parts = sorted(Path(store.path).glob("*-[0-9][0-9][0-9][0-9][0-9]*"))  # a SET can rename "part"
    found = batches.take(part for part in parts if part.suffix != ".crc")
    own_order, bag_orders = _orders(store)
    rows, found = (batches.rows(found), []) if with_rows else ([], found)
    return Relation(to_fields(store.schema), own_order, rows, bag_orders, found)


def store_of(store: Stored, workspace: Workspace | None, folder: Path, captured: dict[str, str]) -> Store:
    own_order, bag_orders = _orders(store)
    location, path = store.location, Path(store.path)
    if workspace:
        location, path = workspace.as_written(location), workspace.moved(path, folder)
    name = without_file_scheme(location)
    return Store(
        alias=store.alias,
        location=store.location,
        name=captured.get(name, name),
        path=path,
        storer=store.storer,
        storer_arguments=tuple(store.arguments),
        schema=to_fields(store.schema),
        order=own_order,
        bag_orders=bag_orders,
    )


def _counters(launches: Sequence[Launch], kept_paths: set[str]) -> dict[str, dict[str, int]]:
    """Keeping an alias's rows repeats some of the script's work, which must not count twice."""
    scripts_own: Counter[tuple[str, str]] = Counter()
    repeated: Counter[tuple[str, str]] = Counter()
    for launch in launches:
        counted: Counter[tuple[str, str]] = Counter()
        for group, name, value in launch.counters:
            counted[group, name] += value
        if launch.paths and kept_paths.issuperset(launch.paths):
            repeated |= counted
        else:
            scripts_own += counted
    by_group: dict[str, dict[str, int]] = {}
    for (group, name), value in (scripts_own | repeated).items():
        by_group.setdefault(group, {})[name] = value
    return by_group
