"""The engine's profile for tests: a working folder that is filled for each job, and a quick start."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from pigunit_py.engine import outcome, package
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.process import Access, Program
from pigunit_py.engine.task import Task
from pigunit_py.engine.user_code import UserCode
from pigunit_py.engine.workspace import Workspace
from pigunit_py.model import Result
from pigunit_py.runtime import java
from pigunit_py.runtime.launcher import Launcher

_JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",  # tests are short: quick compilation beats peak speed
    "-Xmn128m",
    "-Xms232m",
]
# Most of Pig runs a few times a test, and would be interpreted for a whole suite. Java 8 lacks this option.
_COMPILE_SOONER = "-XX:CompileThresholdScaling=0.03"


class Sandboxed:
    is_for_tests = True

    def __init__(self, launcher: Launcher, scratch: Path) -> None:
        self._launcher = launcher
        self._workspace = Workspace(scratch)

    def program(self) -> Program:
        self._workspace.folder.mkdir(parents=True, exist_ok=True)
        sooner = [_COMPILE_SOONER] if self._launcher.java_version() > 8 else []
        options = [*_JAVA_OPTIONS, *sooner, *java.serial_collector()]
        return Program(module="server", jars=[package.engine_jar(self._launcher)], java_options=options)

    def access(self, task: Task | None) -> Access:
        return Access(self._workspace.folder)

    @contextlib.contextmanager
    def around(self, task: Task, request: messages.Request) -> Iterator[None]:
        job, workspace = task.job, self._workspace
        request.allow = list(job.sandbox.allow)
        request.own = [str(path.resolve()) for path in filter(None, [*job.sandbox.own, job.input])]
        request.properties = {
            "pig.jobcontrol.sleep": "1",
            "mapreduce.task.io.sort.mb": "1" if self._launcher.mode == "local" else "16",
            "pig.ats.enabled": "false",
            "pig.stats.notaskreport": "true",  # local jobs have none to give
            "pig.script.info.enabled": "false",
        }
        try:
            workspace.fill(
                task.folders, [each.absolute() for each in job.sandbox.hidden], _levels_climbed(task)
            )
            self._code = UserCode(task.scripts, task.params.values, workspace.folder, task.editor.files())
            workspace.protect(self._code.paths_at_risk())
            request.working, request.links = str(workspace.top), workspace.links
            yield
        finally:
            workspace.move_out(task.folder)

    def result(self, task: Task, report: messages.Report) -> Result:
        self._code.refuse_stale_reads(report.changed_outside)
        return outcome.result(task, report, self._workspace)


def _levels_climbed(task: Task) -> int:
    """How many folders a path in the scripts or parameters climbs with `../`."""
    texts = [*task.params.values.values()]
    for script in task.scripts:
        texts += [script.text] if script.is_python else script.literals()
    return max((len(dots) // 3 for dots in re.findall(r"(?:\.\./)+", " ".join(texts))), default=0)
