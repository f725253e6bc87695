"""The engine's profile for tests: a working folder that is filled for each job, and a quick start."""

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pigkit.worker import sandbox
from pigunit_py.engine import outcome, package, system_calls
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.process import Access, Program
from pigunit_py.engine.task import Task
from pigunit_py.engine.workspace import Workspace
from pigunit_py.errors import PigkitError
from pigunit_py.model import Result
from pigunit_py.runtime import java
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script import sources
from pigunit_py.script.scan import Kind

_JAVA_OPTIONS = [
    "-XX:TieredStopAtLevel=1",  # tests are short: quick compilation beats peak speed
    "-Xmn128m",
    "-Xms232m",
]
# Most of Pig runs a few times a test, and would be interpreted for a whole suite. Java 8 lacks this option.
_COMPILE_SOONER = "-XX:CompileThresholdScaling=0.03"
_PIGS_OWN = r"/(tmp/(hadoop|staging)|run\d+/(temp|output/_\w+|output$|stdout|printed|pig\.log))(/|$)"
_REFUSALS = {
    sandbox.REFUSED: "A function or command tried to change {}. A test never changes the project's files. "
    "Name the file by its path from the working folder, which gives the test a copy, or use $OUTPUT.",
    sandbox.STALE: "The script changes {}, and a function or command opens it. A test never changes the real "
    "file, so that code would read its old content. Use a relative path, or one under $OUTPUT.",
}
_NOT_STAMPED = re.compile(r"__pycache__|node_modules|\.(git|hg|svn|idea|tox|\w+_cache|coverage.*|DS_Store)")


class Sandboxed:
    is_for_tests = True

    def __init__(self, launcher: Launcher, scratch: Path, sees_looks: bool = False) -> None:
        """With `sees_looks`, `on_use` also hears of the paths that a job only asks about."""
        self.on_use: Callable[[str, str], None] | None = None  # gets each of the user's paths, and its use
        self._launcher = launcher
        self._scratch = scratch
        self._sees_looks = sees_looks
        self._workspace = Workspace(scratch)
        self._guard = sandbox.Guard(str(scratch))
        self._supervisor: system_calls.Supervisor | None = None
        self._pigs_own = re.compile(re.escape(str(scratch)) + _PIGS_OWN)

    @property
    def sees_every_use(self) -> bool:
        return bool(self._supervisor and self._supervisor.is_active)

    def as_written(self, text: str) -> str:
        """The text, with each path into the working folder made relative again."""
        return self._workspace.as_written(text)

    def program(self) -> Program:
        self._workspace.folder.mkdir(parents=True, exist_ok=True)
        sooner = [_COMPILE_SOONER] if self._launcher.java_version() > 8 else []
        options = [*_JAVA_OPTIONS, *sooner, *java.serial_collector()]
        jars = [package.engine_jar(self._launcher)]
        if system_calls.is_available() and not self._launcher.confined:
            self._supervisor = system_calls.Supervisor(self._allows, self._minds_reads, self._sees_looks)
        return Program(
            module="server",
            jars=jars,
            java_options=options,
            env={"PIGKIT_SANDBOX": str(self._scratch)},
            before_exec=self._supervisor.install if self._supervisor else None,
        )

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
        project = [*task.folders, task.file, *filter(None, [job.input])]
        self._guard.start(*(spell(path) for path in project for spell in (os.path.abspath, os.path.realpath)))
        if self.on_use and not self.sees_every_use:
            for path in _named_files(task):
                self.on_use(str(path), sandbox.READ)
        is_unguarded = not (self.sees_every_use or self._launcher.confined) and _runs_own_code(task)
        before = set(_stamps(project, self._scratch)) if is_unguarded else None
        try:
            request.working = str(workspace.top)
            request.links = workspace.fill(task.folders, job.sandbox.hidden, _levels_climbed(task))
            yield
        finally:
            workspace.move_out(task.folder, knows_changes=self.sees_every_use)
        if before is not None and (changed := before.symmetric_difference(_stamps(project, self._scratch))):
            raise PigkitError(
                f"The project's real {', '.join(sorted({path for path, *_ in changed}))} changed during the "
                "test. On this system, Jython, Java and commands get no copies: write under $OUTPUT instead."
            )

    def result(self, task: Task, report: messages.Report) -> Result:
        """A refusal fails the test even if the code went on, as a command does after most errors."""
        for reason, message in _REFUSALS.items():
            for path in self._guard.recorded(reason):
                raise PigkitError(message.format(path))
        return outcome.result(task, report, self._workspace)

    def _minds_reads(self) -> bool:
        return bool(self.on_use or self._guard.recorded(sandbox.CHANGED))

    def _allows(self, path: str, use: str) -> bool:
        if self._pigs_own.match(path):  # most paths are, and looking for links in each is slow
            return True
        is_allowed = self._guard.allows(path, use)
        if use not in (sandbox.LOOK, sandbox.READ) and sandbox.WORKING in path:
            for each in {use, sandbox.REMOVE}:  # both a link, and what it leads to
                self._workspace.note_change(sandbox.target(path, each))
        if on_use := self.on_use:
            for origin in self._workspace.origins(path):
                on_use(origin, use if use == sandbox.LOOK else sandbox.READ)  # to copy a file is to read it
            on_use(path, use if is_allowed else sandbox.LOOK)
        return is_allowed


def _runs_own_code(task: Task) -> bool:
    statements = [each for script in task.scripts for each in script.all_statements()]
    has_command = any(token.kind is Kind.BACKTICKS for each in statements for token in each.tokens)
    is_python = any(script.is_python for script in task.scripts)
    return is_python or has_command or any(each.command in ("register", "sh") for each in statements)


def _stamps(project: list[Path], scratch: Path) -> Iterator[tuple[str, int, int]]:
    """Each file's path, size and time. Other triples are left out, as --update may be writing them."""
    for top in project:
        for folder, folders, files in os.walk(top):
            is_apart = folder != str(top) and {"script.pig", "case.toml", "pyvenv.cfg"}.intersection(files)
            if is_apart or folder == str(scratch) or _NOT_STAMPED.fullmatch(os.path.basename(folder)):
                folders[:] = files[:] = []
            for name in itertools.filterfalse(_NOT_STAMPED.fullmatch, files):
                with contextlib.suppress(OSError):  # such as a link to nothing
                    found = os.stat(f"{folder}/{name}")
                    yield f"{folder}/{name}", found.st_size, found.st_mtime_ns


def _named_files(task: Task) -> Iterator[Path]:
    """What the scripts themselves name for Pig to read."""
    for named in (named for script in task.scripts for named in script.paths() if named.use != "store"):
        path = sources.located(sources.substituted(named.token.value, task.params.values), task.folders)
        yield from [path, *path.rglob("*")]


def _levels_climbed(task: Task) -> int:
    """How many folders a path in the scripts or parameters climbs with `../`."""
    texts = [*task.params.values.values()]
    for script in task.scripts:
        texts += [script.text] if script.is_python else script.literals()
    return max((len(dots) // 3 for dots in re.findall(r"(?:\.\./)+", " ".join(texts))), default=0)
