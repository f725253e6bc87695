"""The Session for `Pig()` and `--show`, which run outside pytest."""

import contextlib
import functools
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pigunit_py.engine import batches, describing
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.real import Real
from pigunit_py.errors import PigkitError
from pigunit_py.harness.session import Session
from pigunit_py.interactive import functions
from pigunit_py.interactive.display import Preview
from pigunit_py.model import Job, PigError, RealJob, Result, RunError
from pigunit_py.plan import files
from pigunit_py.plan.syntax import Statement
from pigunit_py.real_run import places, report
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script import sources
from pigunit_py.script.scan import Script

_NO_CHANGE = {"load", "register", "import", "ship", "cache"}  # of the uses of a path


class RealSession(Session):
    def __init__(self, launcher: Launcher, verbose: bool = False, in_python: bool = True) -> None:
        """`in_python` says whether advice names Python's arguments, or the command's options."""
        launcher.java_command()  # with no Java, say so before downloading anything
        self.root = Path.cwd()
        self._launcher = launcher
        self._in_python = in_python
        self._lock = threading.Lock()
        self._is_closed = False
        with contextlib.ExitStack() as lifetime:
            self._evidence = lifetime.enter_context(places.scratch())
            real = functools.partial(Real, verbose=verbose)
            self.real = lifetime.enter_context(Engine(launcher, profile=real))
            self._for_calls = lifetime.enter_context(Engine(launcher))
            self._lifetime = lifetime.pop_all()

    def close(self) -> None:
        self._is_closed = True
        self._lifetime.close()

    @contextlib.contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        if self._is_closed:
            raise PigkitError(
                "This Pig() is closed. Make a new one, or move this line into its `with` block."
            )
        with self._lock:
            yield

    def _run(self, job: Job) -> Result:
        """`call` and `check_algebraic` bring a plain Job, which runs as in a test."""
        with self._one_at_a_time():
            if isinstance(job, RealJob):
                return self.real.run(job)
            result = self._for_calls.run(job)
        print(result.printed, end="")
        return result

    def compute(self, job: RealJob, alias: str, has_run: bool, first_rows: int | None = None) -> Result:
        """Gets an alias's rows, and changes no file. `has_run` says whether the job has made its changes."""
        if Script.read(job.script).is_python:
            raise PigkitError("An embedded Python script has no aliases to fetch. STORE the rows instead.")
        found = self.overlaps(job)
        if has_run and found.changed_input:
            raise PigkitError(
                f"The script has changed {found.changed_input}, which it loads, so '{alias}' cannot be "
                f"computed afterwards. Ask for it in the same run, with aliases=['{alias}']."
            )
        skips_changes = has_run or not found.may_load_own_changes
        return self.run(
            replace(job, aliases=[alias], is_preview=True, skips_changes=skips_changes, first_rows=first_rows)
        )

    def overlaps(self, job: RealJob) -> files.Overlaps:
        scripts = sources.follow(Script.read(job.script), job.folders, job.params)
        if (
            scripts.is_complete
            and {each.use for one in scripts.scripts for each in one.paths()} <= _NO_CHANGE
        ):
            return files.Overlaps(False, None)  # which spares a query the making of a model
        with self._one_at_a_time():
            model = describing.describe(self.real, replace(job, given={}, is_preview=True))
        return files.overlaps(model, job.folders[0])

    def parse(self, script: Script) -> list[Statement]:
        with self._one_at_a_time():
            return describing.parse(self.real, script, {}, RealJob(script="", folders=[Path.cwd()]))

    def preview(self, job: RealJob, alias: str, has_run: bool, most: int) -> Preview:
        relation = self.compute(job, alias, has_run, most + 1).relations[alias]
        rows = batches.rows(relation.batches, most + 1)
        return Preview(alias, relation.schema, rows[:most], len(rows) if len(rows) <= most else None)

    def file_of(self, own: Mapping[str, Any]) -> Path:
        if self._launcher.confined:
            raise PigkitError(f"Docker has a Python of its own. Put {', '.join(own)} in a file to REGISTER.")
        return functions.write(own, self._evidence)

    def evidence_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._evidence))

    def _complete(self, error: RunError, job: Job) -> None:
        """Adds the advice that `pigkit run` gives, and copies the log into the cache, as it does."""
        if isinstance(error, PigError) and isinstance(job, RealJob):
            if isinstance(job.script, str):  # the user never saw the file that the text was put in
                error.cause = error.cause.replace(f"{error.log.parent}/script.pig, ", "")
            if job.functions:
                error.cause = error.cause.replace(f" in {job.functions}", "")
            advice = report.advice(error.cause, self._launcher, job.overwrite, self._in_python)
            error.reason = "\n".join([error.cause, *advice])
        with contextlib.suppress(OSError):  # a full or read-only cache must not hide the cause
            error.log = report.keep_log(
                error.log, job.script.stem if isinstance(job.script, Path) else "script"
            )
