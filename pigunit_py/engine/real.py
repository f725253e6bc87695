"""The engine's profile for real runs: the user's own folder and files, Pig's full settings, the full JIT."""

import contextlib
import shutil
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pigunit_py.engine import outcome, package
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.process import Process, Profile
from pigunit_py.errors import PigkitError
from pigunit_py.model import ALLOWANCES, Job, Result
from pigunit_py.real_run import java_classes, places, progress, tuning
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script import sources
from pigunit_py.script.scan import Script

# In a script, the STOREs before this statement are passed over, because an earlier run did them.
END_OF_REPLAY = "pigkit_end_of_replay();"
_SECONDS_BETWEEN_LOOKS = 0.2
_QUIET_SECONDS = 2
# Most of Pig runs a few times a query, and would stay interpreted. These hasten only Java's quick compiler.
_COMPILE_SOONER = [
    "-XX:Tier0InvokeNotifyFreqLog=3",
    "-XX:Tier3InvocationThreshold=10",
    "-XX:Tier3MinInvocationThreshold=5",
    "-XX:Tier3CompileThreshold=200",
    "-XX:Tier3BackEdgeThreshold=3000",
]


@dataclass(frozen=True, kw_only=True)
class RealJob(Job):
    """A job whose `folders` holds only the user's working folder."""

    properties: Mapping[str, str] = field(default_factory=dict)
    overwrite: bool = False
    # A preview only computes rows. As in a test, whatever it changes goes to the scratch folder.
    is_preview: bool = False
    skips_changes: bool = False  # whether a preview passes over STOREs and file commands altogether
    first_rows: int | None = None  # if only so many rows of each alias are wanted


class RealEngine(Engine):
    """The Workspace that it inherits stays empty: nothing here fills or clears the user's folder."""

    def __init__(self, launcher: Launcher, verbose: bool = False) -> None:
        super().__init__(launcher)
        self._verbose = verbose
        self._cwd = Path.cwd()
        self._writes = [java_classes.records_folder(self._scratch)]
        self._follower: _Follower | None = None

    def _profile(self) -> Profile:
        return Profile(
            module="real",
            cwd=self._cwd,
            jars=[package.engine_jar(self._launcher, for_tests=False), java_classes.jar(self._launcher)],
            java_options=_COMPILE_SOONER,
            writes=self._writes,
            seconds_to_stop=tuning.SECONDS_TO_STOP_JOBS,
        )

    def _execute(
        self,
        job: Job,
        scripts: Sequence[Script],
        all_params: Mapping[str, str],
        request: dict[str, Any],
        folder: Path,
    ) -> Result:
        assert isinstance(job, RealJob)
        self._cannot_start = ""  # the user may have mended it
        self._move_to(job)
        if "OUTPUT" not in job.params and (in_file := sources.in_param_files(job.param_files).get("OUTPUT")):
            all_params = {**all_params, "OUTPUT": in_file.strip("'\"")}
        request |= self._real_request(job, scripts[0], request, folder)
        process = self._ready_process()
        self._follower = _Follower(folder, job.is_preview, self._verbose, not scripts[0].is_python)
        try:
            report = self._run_in_jvm(process, job, request, folder)
        finally:
            self._follower.finish()
            shutil.rmtree(folder / outcome.TEMP, ignore_errors=True)
        if report.get("failed") and job.is_preview:
            _explain_refusal(report, (folder / outcome.LOG).read_text(encoding="utf-8"))
        result = outcome.result(job, scripts, folder, report, self._workspace)
        return replace(result, output=places.local_path(all_params["OUTPUT"], self._cwd))

    def _move_to(self, job: RealJob) -> None:
        """A JVM cannot change its folder, nor a container its mounts, so a new one starts."""
        if job.folders[0] != self._cwd:
            self._cwd = job.folders[0]
            self._stop()
        if self._launcher.confined:
            reads, writes = places.of_script(job.script, job.params)
            self._make_visible(reads)
            for path in () if job.is_preview else writes:
                if not any(map(path.is_relative_to, [self._cwd, *self._writes])):
                    self._writes.append(path)
                    self._stop()

    def _real_request(
        self, job: RealJob, script: Script, request: dict[str, Any], folder: Path
    ) -> dict[str, Any]:
        # As under `pigkit run`, a parameter file overrides the parameters that pigkit sets.
        in_files = sources.in_param_files(job.param_files).keys() - job.params.keys()
        return {
            "params": [each for each in request["params"] if each.partition("=")[0] not in in_files],
            "properties": {
                **tuning.LOCAL_PROPERTIES,
                **job.properties,
                "exectype": self._launcher.mode,
                "pig.temp.dir": str(folder / outcome.TEMP),
                "opt.fetch": "false",  # which would hide a function's error
            },
            "allow": ["sh"] if job.is_preview else list(ALLOWANCES),  # "sh" for %declare's backticks
            "links": [],
            "log": str(folder / _Follower.MARKED_LOG),
            "log_pattern": progress.LOG_PATTERN,
            "guard_settings": java_classes.guard_settings(self._scratch, job.overwrite),
            "is_embedded": script.is_python,
            "is_preview": job.is_preview,
            "skips_changes": job.skips_changes,
            "first_rows": job.first_rows,
            "end_of_replay": END_OF_REPLAY if END_OF_REPLAY in script.text else None,
        }

    def _receive(self, process: Process, deadline: float) -> Any:
        assert self._follower
        while (left := deadline - time.monotonic()) > 0:
            self._follower.look()
            with contextlib.suppress(TimeoutError):
                return process.receive(min(left, _SECONDS_BETWEEN_LOOKS))
        raise TimeoutError


class _Follower:
    """Shows a job's progress and what it prints, while the JVM writes them to files."""

    MARKED_LOG = "marked.log"

    def __init__(self, folder: Path, is_preview: bool, verbose: bool, each_job: bool) -> None:
        self._folder = folder
        self._is_preview, self._verbose = is_preview, verbose
        self._offsets = dict.fromkeys([self.MARKED_LOG, outcome.STDOUT], 0)
        for name in self._offsets:
            (folder / name).touch()
        say = (lambda _: None) if verbose else (lambda line: print(line, file=sys.stderr, flush=True))
        # A preview's STOREs are not real, so none is reported: "" matches every location.
        unreported = "" if is_preview else str(folder)
        self._progress = progress.Progress(
            say, each_job=each_job, scratch=unreported, quiet_seconds=_QUIET_SECONDS
        )

    def look(self, is_last: bool = False) -> None:
        with open(self._folder / outcome.LOG, "a", encoding="utf-8") as log:
            lines = self._new_lines(self.MARKED_LOG, is_last)
            self._progress.follow(lines, [log, sys.stderr] if self._verbose else [log])
        stream = sys.stderr if self._is_preview else sys.stdout  # a preview's stdout is for its table
        stream.writelines(line.decode(errors="replace") for line in self._new_lines(outcome.STDOUT, is_last))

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


def _explain_refusal(report: Mapping[str, Any], log: str) -> None:
    if storer := report.get("refused_storer"):
        action = f"stores with {storer}, which writes to no file"
    elif "command is not permitted" in log or "sql command only support hcat" in log:
        action = "starts another script that runs `sh`, `sql`, EXPLAIN or ILLUSTRATE"
    else:
        return
    raise PigkitError(
        f"The alias cannot be computed without changing anything, because the script {action}. "
        "From Python, name it in Pig().run(..., aliases=[...]), which runs the script for real."
    )
