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
from pigunit_py.diff.cluster import AliasInLines, Cluster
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


def stored(
    name: str, delimiter: str, schema: Schema, locations: Collection[str], cluster: Cluster | None
) -> Results:
    """Each folder of parts below `name` is a result, called as if $OUTPUT were `name`.

    A `name=value` folder is a column, unless it is among the `locations` where the other side stores.
    """
    is_here = name.startswith("file:")
    root = cluster.starts(name) if cluster and not is_here else Path(without_file_scheme(name))
    if not root.exists():
        hint = " If it is on a cluster, add -x mapreduce." if "://" in name and not cluster else ""
        raise PigkitError(f"There is no file or folder {name}.{hint}")
    if any((root / log).is_dir() for log in ("_delta_log", ".hoodie")):
        raise PigkitError(f"{name} is a table whose old versions lie among its files. Export its rows first.")
    found = data_sets(root, [root])
    if not any(found.values()) and not (root / "_SUCCESS").exists():
        raise PigkitError(f"{name} holds no data, and no _SUCCESS to show that a job stored nothing there.")
    has_partitions = not any("=" in at and _below(OUTPUT, at) in locations for at in found)
    results = Results()
    for at, files in (partitions.merged(found) if has_partitions else found).items():
        source = _data(files, delimiter, schema, cluster)
        results.files[_below(OUTPUT, at)] = partitions.with_partitions(source, root / at)
    return results


def _data(files: Sequence[Path], delimiter: str, schema: Schema, cluster: Cluster | None) -> Source:
    if cluster and sources.kind_of(files):
        cluster.complete(files)
    return sources.of_data(files, delimiter, schema)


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

    kept: dict[str, Store]

    def result(self, task: Task, report: messages.Report) -> Result:
        self.kept, stores = {}, {store.path: store for store in report.stores}
        for alias, path in {} if report.failed else Aliases(report).kept(task.job.aliases).items():
            store = outcome.store_of(stores[path], None, task.folder, {})
            is_here = not modes.on_cluster(self._launcher.mode)
            self.kept[alias] = replace(store, path=store.path.rename(f"{path}-rows")) if is_here else store
        return super().result(task, report)


class Runner:
    """Runs a script in a JVM of its own. `settings` are environment variables for this side alone."""

    def __init__(
        self,
        side: str,
        job: RealJob,
        mode: str,
        settings: dict[str, str],
        lifetime: contextlib.ExitStack,
        cluster: Cluster | None,
    ) -> None:
        self.job, self._cluster = replace(job, is_preview=True), cluster
        self._is_embedded = Script.read(job.script).is_python
        if cluster and self._is_embedded:
            raise PigkitError(
                f"{job.script} is embedded Python, which pigkit diff cannot keep from changing a cluster's "
                "files. Run it with `pigkit run`, and compare what it stores."
            )
        self._side, self._settings = side, settings
        with mock.patch.dict(os.environ, self._settings):
            self._pig = launcher.choose(False, mode)
            self._engine = lifetime.enter_context(Engine(self._pig, profile=_RowsStayOnDisk))

    def results(self, aliases: Sequence[str] = ()) -> Results:
        """Runs the script, for these aliases or else for its STOREs."""
        result = self._run(aliases or [STORED] * (not self._is_embedded))
        assert isinstance(self._engine.profile, _RowsStayOnDisk)
        kept = {alias: self._rows(store) for alias, store in self._engine.profile.kept.items()}
        if aliases:
            return Results(rows={alias: kept[alias] for alias in aliases}, aliases=result.defined)
        found = Results(aliases=result.defined)
        # A STORE knows its alias only by Pig's own name, which two definitions may share.
        uses = Counter(each.store.alias for each in kept.values() if each.store)
        by_alias = {
            each.store.alias: each for each in kept.values() if each.store and uses[each.store.alias] == 1
        }
        output = result.params["OUTPUT"].rstrip("/")
        in_full, working = map(self._cluster.locate if self._cluster else places.local_path, (output, "."))
        for store in result.stores:
            name = _location(store.name, output, str(in_full), str(working))
            found.storers[name] = _storer(store, result.params["OUTPUT"])
            found.files |= dict(self._files(name, store, has_rows=store.alias in by_alias))
            found.rows |= {name: by_alias[store.alias]} if store.alias in by_alias else {}
        return found

    def _parts(self, store: Store) -> dict[str, list[Path]]:
        folder = self._cluster.starts(store.location) if self._cluster else store.path
        return data_sets(folder, [folder])

    def _rows(self, store: Store) -> sources.Alias:
        files = [file for files in self._parts(store).values() for file in files]
        return (AliasInLines if self._cluster else sources.Alias)(files, store)

    def _files(self, name: str, store: Store, has_rows: bool) -> Iterator[tuple[str, Source]]:
        """Where a storer's format is unknown, its rows are compared. Failing that, its files as lines."""
        parts = self._parts(store)
        if not parts and not has_rows:
            raise PigkitError(f"The script moves or removes what it stores in {name}. Compare with --alias.")
        for below, files in parts.items():
            if (source := sources.of_store(files, store)) or not has_rows:
                yield _below(name, below), source or _data(files, "", (), self._cluster)

    def _run(self, aliases: Sequence[str]) -> Result:
        folder = self._cluster.new_folder() if self._cluster else ""
        with mock.patch.dict(os.environ, self._settings):
            try:
                return self._engine.run(replace(self.job, aliases=aliases, cluster_folder=folder))
            except RunError as error:
                script, advice = Path(self.job.script), report.advice(error.cause, self._pig, False)
                lines = [f"{script} failed on the {self._side} side.", error.cause, *advice]
                lines.append(f"Full log: {report.keep_log(error.log, script.stem)}")
                raise PigkitError("\n".join(lines)) from None


def _location(location: str, output: str, in_full: str, working: str) -> str:
    """As both sides would call it, though each has a $OUTPUT of its own."""
    location = location.rstrip("/")
    for start, name in ((output, OUTPUT), (in_full, OUTPUT), (working, ".")):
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
