"""Runs jobs one at a time in a JVM that it keeps warm, and replaces when it hangs or dies.

This is the engine for tests. real.py overrides what differs in a real run.
"""

import itertools
import re
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pigkit.schema import schema_text
from pigunit_py.engine import binstorage, outcome
from pigunit_py.engine.process import Died, Process, Profile, for_tests
from pigunit_py.engine.user_code import UserCode
from pigunit_py.engine.workspace import Workspace
from pigunit_py.errors import PigkitError
from pigunit_py.model import STORED, Job, Load, Result, RunError
from pigunit_py.runtime import cache, library
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.runtime.own_files import DATA
from pigunit_py.script import sources, stand_ins
from pigunit_py.script.parameters import pig_parameters
from pigunit_py.script.scan import Script


class Engine:
    def __init__(self, launcher: Launcher, visible: Sequence[Path] = ()) -> None:
        """`visible` names the folders that jobs read. In Docker, reading another restarts the container."""
        self._launcher = launcher
        self._visible = [path.absolute() for path in visible]
        self._process: Process | None = None
        self._scratch = Path(tempfile.mkdtemp(prefix="pigkit-", dir=cache.plain_temporary_folder())).resolve()
        self._workspace = Workspace(self._scratch)
        self._cannot_start = ""  # the error message, once the JVM has failed to start
        self._numbers = itertools.count(1)
        self.python_lines = self._scratch / "python-lines"
        self._editor = stand_ins.Editor((), (), self._scratch)  # replaced for each job

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> Process:
        """Starts the JVM, if none runs, without waiting for it."""
        if not self._process:
            for folder in (self._scratch / "tmp", self._workspace.folder):
                folder.mkdir(parents=True, exist_ok=True)
            self._process = Process(self._launcher, self._scratch, self._profile(), self._visible)
        return self._process

    def close(self) -> None:
        self._stop()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def run(self, job: Job) -> Result:
        folder = self._scratch / f"run{next(self._numbers)}"
        folder.mkdir()
        for name in (outcome.LOG, outcome.PRINTED):
            (folder / name).touch()
        script = _script_file(job, folder)
        folders = [each.absolute() for each in job.folders]
        params = {"PIGKIT": str(library.build()), "OUTPUT": str(folder / outcome.OUTPUT)}
        if job.input:
            params["INPUT"] = str(job.input.absolute())
        params |= job.params
        all_params = sources.in_param_files(job.param_files) | params
        scripts = sources.follow(Script.read(script), folders, all_params, job.stand_ins).scripts
        scripts += [Script(source) for source in job.given.values() if isinstance(source, str)]
        request = self._request(job, script, folder)
        request["params"] = pig_parameters(params, "\n".join(each.text for each in scripts))
        self._editor = stand_ins.Editor(job.stand_ins, folders, folder)
        self._make_visible(self._editor.files())
        self._make_visible([*folders, script, *job.param_files, *filter(None, [job.input])])
        return self._execute(job, scripts, all_params, request, folder)

    def original(self, path: Path) -> Path:
        """The file that the last job read by this path, which may be a link to it or a copy of it."""
        for copy, original in [*self._workspace.links, (str(library.build().resolve()), str(DATA))]:
            if path.resolve().is_relative_to(copy):
                return Path(original, path.resolve().relative_to(copy)).resolve()
        return path.resolve()

    def _profile(self) -> Profile:
        return for_tests(self._launcher, self._workspace.folder)

    def _execute(
        self,
        job: Job,
        scripts: Sequence[Script],
        all_params: Mapping[str, str],
        request: dict[str, Any],
        folder: Path,
    ) -> Result:
        """Runs the job in a working folder that is filled for it, and emptied afterwards."""
        process = self._ready_process()
        try:
            folders = [each.absolute() for each in job.folders]
            hidden = [each.absolute() for each in job.hidden]
            self._workspace.fill(folders, hidden, _levels_climbed(scripts, all_params))
            code = UserCode(scripts, all_params, self._workspace.folder, self._editor.files())
            self._workspace.protect(code.paths_at_risk())
            report = self._run_in_jvm(process, job, request | {"links": self._workspace.links}, folder)
        finally:
            self._workspace.move_out(folder)
            if not self._workspace.folder.is_dir():  # the script removed the JVM's working folder
                self._stop()
        if job.survey:
            job.survey.aliases, job.survey.results = report.get("defined", ()), report.get("results", ())
        code.refuse_stale_reads(report.get("changed_outside", ()))
        return outcome.result(job, scripts, folder, report, self._workspace, self._editor)

    def _ready_process(self) -> Process:
        if self._cannot_start:  # every later test would wait for the same failure
            raise PigkitError(self._cannot_start)
        try:
            if not self.start().wait_until_ready():
                self._stop()
                self.start().wait_until_ready()
        except BaseException as error:
            self._cannot_start = str(error) if isinstance(error, PigkitError) else ""
            self._stop()
            raise
        return self.start()

    def _stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _make_visible(self, paths: Sequence[Path]) -> None:
        if self._launcher.confined:
            for path in map(Path.absolute, paths):
                if path.exists() and not any(map(path.is_relative_to, [self._scratch, *self._visible])):
                    self._visible.append(path if path.is_dir() else path.parent)
                    self._stop()

    def _request(self, job: Job, script: Path, folder: Path) -> dict[str, Any]:
        given = {alias: source if isinstance(source, str) else None for alias, source in job.given.items()}
        return {
            "script": str(script),
            "folder": str(folder),
            "log": str(folder / outcome.LOG),
            "stdout": str(folder / outcome.STDOUT),
            "printed": str(folder / outcome.PRINTED),
            "working": str(self._workspace.top),
            "param_files": [str(file.absolute()) for file in job.param_files],
            "given": given,
            "aliases": list(job.aliases),
            "wants_stored": STORED in job.aliases,
            "has_stand_ins": bool(job.stand_ins or job.survey),
            "survey": bool(job.survey),
            "own": [str(path.resolve()) for path in filter(None, [*job.own, job.input])],
            "allow": list(job.allow),
            "measuring": job.measuring and vars(job.measuring),
            "python_lines": str(self.python_lines) if job.traces_python else "",
            "properties": {
                "exectype": self._launcher.mode,
                "pig.temp.dir": str(folder / outcome.TEMP),
                "pig.jobcontrol.sleep": "1",
                "mapreduce.task.io.sort.mb": "1" if self._launcher.mode == "local" else "16",
                "pig.ats.enabled": "false",
                "pig.stats.notaskreport": "true",  # local jobs have none to give
                "pig.script.info.enabled": "false",
            },
        }

    def _run_in_jvm(
        self, process: Process, job: Job, request: dict[str, Any], folder: Path
    ) -> dict[str, Any]:
        """Sends the job, and answers the JVM's questions until it has an outcome."""
        mistake: Exception | None = None
        running: str | None = None
        try:
            deadline = time.monotonic() + job.timeout
            process.send(request)
            while "outcome" not in (message := self._receive(process, deadline)):
                if "running" in message:
                    running = message["running"]
                    continue
                asked = time.monotonic()
                try:
                    answer = self._answer(message, job, folder)
                except Exception as error:  # the JVM abandons the script, and stays warm
                    mistake, answer = error, None
                deadline += time.monotonic() - asked  # it may have downloaded a jar
                process.send(answer)
        except TimeoutError:
            self._stop()
            cause = f"The script timed out after {job.timeout:g} seconds{_during(running)}."
            raise RunError(cause, folder / outcome.LOG, outcome.printed(folder)) from None
        except Died:
            self._stop()
            cause = f"Pig's JVM died{_during(running)}.\n{process.stderr_tail()}".rstrip()
            raise RunError(cause, folder / outcome.LOG, outcome.printed(folder)) from None
        except BaseException:
            self._stop()
            raise
        if mistake:
            raise mistake
        report: dict[str, Any] = message["outcome"]
        return report

    def _answer(self, question: dict[str, Any], job: Job, folder: Path) -> dict[str, Any]:
        if "mistake" in question:
            raise PigkitError(question["mistake"])
        if "edit" in question:
            outcome.check_macros(job, question["edit"], question["params"])
            text, classes = self._editor.edit(question["edit"], question["params"])
            if job.survey:
                job.survey.texts.append(text)
                job.survey.params = question["params"]
            return {"text": text, "classes": classes}
        name, declared = question["rows_for"], outcome.schema_from(question["schema"])
        if job.survey:
            schema, rows = job.survey.rows_for(Load(name, question["path"], question["statement"], declared))
        else:
            source = job.given[name]
            assert not isinstance(source, str)
            schema, rows = source(declared)
        path = folder / f"given-{name}"
        path.write_bytes(binstorage.encode(rows, schema))
        return {"path": str(path), "schema": schema_text(schema) if schema and schema != declared else None}

    def _receive(self, process: Process, deadline: float) -> Any:
        return process.receive(deadline - time.monotonic())


def _levels_climbed(scripts: Sequence[Script], params: Mapping[str, str]) -> int:
    """How many folders a path in the scripts or parameters climbs with `../`."""
    texts = [*params.values()]
    for script in scripts:
        texts += [script.text] if script.is_python else script.literals()
    return max((len(dots) // 3 for dots in re.findall(r"(?:\.\./)+", " ".join(texts))), default=0)


def _during(running: str | None) -> str:
    return f", while Pig ran the job for {running}" if running else ", while no job was running"


def _script_file(job: Job, folder: Path) -> Path:
    if isinstance(job.script, str):
        try:
            (folder / "script.pig").write_text(job.script, encoding="utf-8")
        except UnicodeEncodeError as error:
            line = job.script.count("\n", 0, error.start) + 1
            raise PigkitError(f"The script's line {line} holds half of a surrogate pair.") from None
        return folder / "script.pig"
    if not job.script.is_file():
        raise PigkitError(f"There is no script {job.script}.")
    return job.script.absolute()
