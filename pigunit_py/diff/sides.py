"""One side of a comparison: stored data, or a script that runs without changing any file."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest import mock

from pigunit_py.diff import partitions, sources
from pigunit_py.diff.sources import Source
from pigunit_py.engine import outcome
from pigunit_py.engine.aliases import Aliases
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.real import Real
from pigunit_py.engine.task import Task
from pigunit_py.errors import PigkitError
from pigunit_py.model import STORED, RealJob, Result, RunError, Schema, Store
from pigunit_py.real_run import places, report
from pigunit_py.rows import layouts
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.rows.parts import data_sets
from pigunit_py.runtime import launcher, modes
from pigunit_py.script import parameters
from pigunit_py.script import sources as script_sources
from pigunit_py.script.locations import without_file_scheme
from pigunit_py.script.scan import Kind, Script

OUTPUT = "$OUTPUT"


@dataclass
class Results:
    """What a side gave, by location or by alias."""

    files: dict[str, Source] = field(default_factory=dict)  # what is stored, where it can be read
    rows: dict[str, Source] = field(default_factory=dict)  # what a script handed to the storer
    storers: dict[str, str] = field(default_factory=dict)
    aliases: Sequence[str] = ()  # all that a script defines


def stored(name: str, delimiter: str, schema: Schema, locations: Collection[str] = ()) -> Results:
    """Each folder of parts below `name` is a result, called as if $OUTPUT were `name`.

    A `name=value` folder is a column, unless it is among the `locations` where the other side stores.
    """
    root = Path(without_file_scheme(name))
    if not root.exists():
        hint = " Copy it to this machine first." if "://" in name else ""
        raise PigkitError(f"There is no file or folder {name}.{hint}")
    found = data_sets(root, [root])
    if not any(found.values()) and not (root / "_SUCCESS").exists():
        raise PigkitError(f"{name} holds no data, and no _SUCCESS to show that a job stored nothing there.")
    has_partitions = not any("=" in at and _below(OUTPUT, at) in locations for at in found)
    results = Results()
    for at, files in (partitions.merged(found) if has_partitions else found).items():
        source = sources.of_data(files, delimiter, schema)
        results.files[_below(OUTPUT, at)] = partitions.with_partitions(source, root / at)
    return results


def check_commands(job: RealJob, may_run_backticks: bool) -> None:
    """A preview passes over `sh` and `sql`, but it would run the commands that set parameters."""
    values = parameters.resolve(job, None, in_test=False).values
    commands = [name for name, it in parameters.in_param_files(job.param_files).items() if it == f"${name}"]
    for script in script_sources.of_job(job, Script.read(job.script), values).scripts:
        quoted = (each for each in script.declarations() if each.value.kind is Kind.BACKTICKS)
        commands += [each.name for each in quoted if not (each.is_default and each.name in values)]
        for each in (each for each in script.statements if each.command in ("sh", "sql")):
            print(
                f"Not run, since it could change files: {script.text[each.start : each.end]}", file=sys.stderr
            )
    if commands and not may_run_backticks:
        raise PigkitError(
            f"{job.script} sets ${commands[0]} by a shell command. To run that, add --backticks."
        )


class _RowsStayOnDisk(Real):
    """The usual profile reads each alias's rows into memory."""

    kept: dict[str, sources.Alias]

    def result(self, task: Task, report: messages.Report) -> Result:
        self.kept, stores = {}, {store.path: store for store in report.stores}
        for alias, path in {} if report.failed else Aliases(report).kept(task.job.aliases).items():
            moved = Path(path).rename(f"{path}-rows")
            files = [file for files in data_sets(moved, [moved]).values() for file in files]
            self.kept[alias] = sources.Alias(files, outcome.store_of(stores[path], None, task.folder, {}))
        return super().result(task, report)


class Runner:
    """Runs a script in a JVM of its own. `settings` are environment variables for this side alone."""

    def __init__(
        self, side: str, job: RealJob, mode: str, settings: dict[str, str], lifetime: contextlib.ExitStack
    ) -> None:
        if modes.on_cluster(mode):
            raise PigkitError(
                f"pigkit diff cannot keep a cluster's files from changing, so it does not run in {mode}. "
                "Run each side with `pigkit run`, copy the results here, and compare those."
            )
        self.job = replace(job, is_preview=True)
        self._is_embedded = Script.read(job.script).is_python
        self._side, self._settings = side, settings
        with mock.patch.dict(os.environ, self._settings):
            self._pig = launcher.choose(False, mode)
            self._engine = lifetime.enter_context(Engine(self._pig, profile=_RowsStayOnDisk))

    def results(self, aliases: Sequence[str] = ()) -> Results:
        """Runs the script, for these aliases or else for its STOREs."""
        result = self._run(aliases or [STORED] * (not self._is_embedded))
        assert isinstance(self._engine.profile, _RowsStayOnDisk)
        kept = self._engine.profile.kept
        if aliases:
            return Results(rows={alias: kept[alias] for alias in aliases}, aliases=result.defined)
        found = Results(aliases=result.defined)
        # A STORE knows its alias only by Pig's own name, which two definitions may share.
        uses = Counter(each.store.alias for each in kept.values() if each.store)
        by_alias = {
            each.store.alias: each for each in kept.values() if each.store and uses[each.store.alias] == 1
        }
        for store in result.stores:
            name = _location(store, result)
            found.storers[name] = _storer(store, result.params["OUTPUT"])
            found.files |= dict(_files(name, store, has_rows=store.alias in by_alias))
            found.rows |= {name: by_alias[store.alias]} if store.alias in by_alias else {}
        return found

    def _run(self, aliases: Sequence[str]) -> Result:
        with mock.patch.dict(os.environ, self._settings):
            try:
                return self._engine.run(replace(self.job, aliases=aliases))
            except RunError as error:
                script, advice = Path(self.job.script), report.advice(error.cause, self._pig, False)
                lines = [f"{script} failed on the {self._side} side.", error.cause, *advice]
                lines.append(f"Full log: {report.keep_log(error.log, script.stem)}")
                raise PigkitError("\n".join(lines)) from None


def _files(name: str, store: Store, has_rows: bool) -> Iterator[tuple[str, Source]]:
    """Where a storer's format is unknown, its rows are compared. Failing that, its files as lines."""
    parts = data_sets(store.path, [store.path])
    if not parts and not has_rows:
        raise PigkitError(f"The script moves or removes what it stores in {name}. Compare with --alias.")
    for below, files in parts.items():
        if source := sources.of_store(files, store) or (None if has_rows else sources.of_data(files, "", ())):
            yield _below(name, below), source


def _location(store: Store, result: Result) -> str:
    """As both sides would call it, though each has a $OUTPUT of its own."""
    output = result.params["OUTPUT"].rstrip("/")
    location = without_file_scheme(store.location).rstrip("/")
    for start, name in ((output, OUTPUT), (str(places.local_path(output)), OUTPUT), (os.getcwd(), ".")):
        if f"{location}/".startswith(f"{start}/"):
            return name + location.removeprefix(start)
    return location


def _storer(store: Store, output: str) -> str:
    """All that shapes the files besides the rows. Any storer but plain PigStorage may write names."""
    arguments = [each.replace(output, OUTPUT) for each in store.storer_arguments]
    if store.storer == layouts.PIG_STORAGE:
        arguments[:1] = [layouts.choose(store, "").delimiter]
    call = f"{store.storer.rpartition('.')[2]}({', '.join(map(repr, arguments))})"
    is_plain = store.storer == layouts.PIG_STORAGE and len(arguments) == 1
    return call if is_plain else f"{call} of ({', '.join(column_names(store.schema or ()))})"


def _below(location: str, name: str) -> str:
    return f"{location}/{name}".rstrip("/")
