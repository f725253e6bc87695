"""The engine's profile for real runs: the user's own folder and files, Pig's full settings, the full JIT."""

import contextlib
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pigunit_py.engine import outcome, package
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.jvm.messages import LOG, STDOUT
from pigunit_py.engine.process import Access, Program
from pigunit_py.engine.profile import Ticker
from pigunit_py.engine.task import TEMP, Task
from pigunit_py.errors import PigkitError
from pigunit_py.model import ALLOWANCES, RealJob, Result
from pigunit_py.real_run import java_classes, places, progress, tuning
from pigunit_py.runtime.launcher import Launcher

# In a script, the STOREs before this statement are passed over, because an earlier run did them.
END_OF_REPLAY = "pigkit_end_of_replay();"
_STAGING = re.compile(r"\.pigkit-([^/]+)/new/\1$")  # where a job writes under `overwrite`
_QUIET_SECONDS = 2
# Most of Pig runs a few times a query, and would stay interpreted. These hasten only Java's quick compiler.
_COMPILE_SOONER = [
    "-XX:Tier0InvokeNotifyFreqLog=3",
    "-XX:Tier3InvocationThreshold=10",
    "-XX:Tier3MinInvocationThreshold=5",
    "-XX:Tier3CompileThreshold=200",
    "-XX:Tier3BackEdgeThreshold=3000",
]


class Real:
    is_for_tests = False

    def __init__(self, launcher: Launcher, scratch: Path, verbose: bool = False) -> None:
        self._launcher = launcher
        self._scratch = scratch
        self._verbose = verbose

    def program(self) -> Program:
        return Program(
            module="real",
            jars=[package.engine_jar(self._launcher, for_tests=False), java_classes.jar(self._launcher)],
            java_options=_COMPILE_SOONER,
            seconds_to_stop=tuning.SECONDS_TO_STOP_JOBS,
        )

    def access(self, task: Task | None) -> Access:
        if not task:
            return Access(Path.cwd(), writes=[java_classes.records_folder(self._scratch)])
        job = _real_job(task)
        reads, writes = places.of_script(job.script, job.params) if self._launcher.confined else ([], [])
        return Access(job.folders[0], reads, () if job.is_preview else writes)

    @contextlib.contextmanager
    def around(self, task: Task, request: messages.Request) -> Iterator[Ticker]:
        job, script = _real_job(task), task.scripts[0]
        tuned = {} if job.cluster_folder else tuning.LOCAL_PROPERTIES
        # Fetch mode would hide a function's error.
        request.properties = {**tuned, **job.properties, "opt.fetch": "false"}
        request.allow = ["sh"] if job.is_preview else ALLOWANCES  # "sh" for %declare's backticks
        request.log, request.log_pattern = _Follower.MARKED_LOG, progress.LOG_PATTERN
        request.working = str(task.folder / "no-links")
        request.real = messages.RealOptions(
            guard_settings=java_classes.guard_settings(self._scratch, job.overwrite),
            is_embedded=script.is_python,
            is_preview=job.is_preview,
            skips_changes=job.skips_changes,
            functions=job.functions and str(job.functions),
            cluster_folder=job.cluster_folder,
            end_of_replay=END_OF_REPLAY if END_OF_REPLAY in script.text else None,
        )
        if isinstance(request, messages.Run) and job.first_rows is not None:
            request.most_rows = job.first_rows
        follower = _Follower(task.folder, job.is_preview, self._verbose, not script.is_python)
        try:
            yield follower.look
        finally:
            follower.finish()
            shutil.rmtree(task.folder / TEMP, ignore_errors=True)

    def result(self, task: Task, report: messages.Report) -> Result:
        if report.failed and _real_job(task).is_preview:
            _explain_refusal(report, outcome.read(task.log))
        for store in report.stores:
            store.location, store.path = (_STAGING.sub(r"\1", each) for each in (store.location, store.path))
        output = places.local_path(task.params.values["OUTPUT"], task.folders[0])
        return replace(outcome.result(task, report), output=output)


def _real_job(task: Task) -> RealJob:
    assert isinstance(task.job, RealJob)
    return task.job


class _Follower:
    """Shows a job's progress and what it prints, while the JVM writes them to files."""

    MARKED_LOG = "marked.log"

    def __init__(self, folder: Path, is_preview: bool, verbose: bool, each_job: bool) -> None:
        self._folder = folder
        self._is_preview, self._verbose = is_preview, verbose
        self._offsets = dict.fromkeys([self.MARKED_LOG, STDOUT], 0)
        for name in self._offsets:
            (folder / name).touch()
        say = (lambda _: None) if verbose else (lambda line: print(line, file=sys.stderr, flush=True))
        # A preview's STOREs are not real, so none is reported: "" matches every location.
        unreported = "" if is_preview else str(folder)
        self._progress = progress.Progress(
            say, each_job=each_job, scratch=unreported, quiet_seconds=_QUIET_SECONDS
        )

    def look(self, is_last: bool = False) -> None:
        with open(self._folder / LOG, "a", encoding="utf-8") as log:
            lines = self._new_lines(self.MARKED_LOG, is_last)
            self._progress.follow(lines, [log, sys.stderr] if self._verbose else [log])
        stream = sys.stderr if self._is_preview else sys.stdout  # a preview's stdout is for its table
        stream.writelines(line.decode(errors="replace") for line in self._new_lines(STDOUT, is_last))

    def finish(self) -> None:
        self.look(is_last=True)
        (self._folder / self.MARKED_LOG).unlink()

    def _new_lines(self, name: str, is_last: bool) -> Iterator[bytes]:
        with open(self._folder / name, "rb") as file:
            file.seek(self._offsets[name])
            for line in file:
                if not (line.endswith(b"\n") or is_last):
                    return
                self._offsets[name] += len(line)
                yield line


def _explain_refusal(report: messages.Report, log: str) -> None:
    if storer := report.refused_storer:
        action = f"stores with {storer}, which writes to no file"
    elif "command is not permitted" in log or "sql command only support hcat" in log:
        action = "starts another script that runs `sh`, `sql`, EXPLAIN or ILLUSTRATE"
        action += ", or on a cluster a file command"
    else:
        return
    raise PigkitError(
        f"The alias cannot be computed without changing anything, because the script {action}. "
        "From Python, name it in Pig().run(..., aliases=[...]), which runs the script for real."
    )
