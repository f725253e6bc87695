"""Runs jobs one at a time in a JVM that it keeps warm, and replaces when it hangs or dies."""

import contextlib
import functools
import itertools
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pigkit.schema import from_fields, to_fields
from pigunit_py.engine import binstorage, outcome
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.jvm.messages import Message
from pigunit_py.engine.process import Died, Process
from pigunit_py.engine.profile import Profile, Ticker
from pigunit_py.engine.sandboxed import Sandboxed
from pigunit_py.engine.task import TEMP, Task
from pigunit_py.errors import PigkitError
from pigunit_py.model import STORED, Job, Measuring, Result, RunError
from pigunit_py.runtime import cache, library
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.runtime.own_files import DATA
from pigunit_py.script import hive

# For each kind of question that the JVM may ask, the function that answers it.
Answers = Mapping[type[Message], Callable[[Any], Message]]

_SECONDS_BETWEEN_TICKS = 0.2
_BYTES_FOR_EACH = 1536 << 20  # a JVM and its Pythons take about 600 MB, and large tests more


class Engine:
    def __init__(
        self,
        launcher: Launcher,
        visible: Sequence[Path] = (),
        profile: Callable[[Launcher, Path], Profile] = Sandboxed,
    ) -> None:
        """`visible` names the folders that jobs read. In Docker, reading another restarts the container."""
        self._launcher = launcher
        self._process: Process | None = None
        self._scratch = Path(tempfile.mkdtemp(prefix="pigkit-", dir=cache.plain_temporary_folder())).resolve()
        self.profile = profile(launcher, self._scratch)
        self._access = self.profile.access(None).reading([path.absolute() for path in visible])
        self._cannot_start = ""  # the error message, once the JVM has failed to start
        self._numbers = itertools.count(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> Process:
        """Starts the JVM, if none runs, without waiting for it."""
        if not self._process:
            self._process = Process(self._launcher, self._scratch, self.profile.program(), self._access)
        return self._process

    def close(self) -> None:
        self._stop()
        shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def python_lines(self) -> Path:
        """The file to which Python 3 workers write the lines that they run, if `run` is told to trace."""
        return self._scratch / "python-lines"

    def run(
        self,
        job: Job,
        *,
        measuring: Measuring | None = None,
        traces_python: bool = False,
    ) -> Result:
        task = self.prepare(job)
        request = task.request(
            messages.Run,
            given=task.given,
            aliases=list(job.aliases),
            skips_commands=job.sandbox.skips_commands,
            wants_stored=STORED in job.aliases,
            python_lines=str(self.python_lines) if traces_python else "",
        )
        answers: dict[type[Message], Callable[[Any], Message]] = {}
        if measuring:
            request.is_measuring, request.may_drop_results = True, measuring.may_drop_results
            answers[messages.NoteFiles] = lambda asked: messages.NotedFiles(names=measuring.note(asked.paths))
        report: messages.Report = self.send(task, request, answers)
        return self.profile.result(task, report)

    def prepare(self, job: Job) -> Task:
        return Task(job, self._scratch / f"run{next(self._numbers)}", self.profile.is_for_tests)

    def send(self, task: Task, request: messages.Request, answers: Answers | None = None) -> Any:
        """Has the JVM carry out a request that `task.request` made, and returns its Reply."""
        usual: Answers = {
            messages.Mistake: _raise,
            messages.EditText: functools.partial(_edit, task),
            messages.RowsWanted: functools.partial(_give_rows, task),
        }
        self._make_room_for(task)
        process = self.ready()
        try:
            with self.profile.around(task, request) as tick:
                request.properties |= {
                    "exectype": self._launcher.mode,
                    "pig.temp.dir": str(task.folder / TEMP),
                }
                reply = self._converse(process, task, request, {**usual, **(answers or {})}, tick)
        finally:
            if not self._access.cwd.is_dir():  # the script removed the JVM's working folder
                self._stop()
        if type(reply) is messages.Reply:
            raise PigkitError(f"pigkit's engine failed:\n{outcome.read(task.log)[-3000:]}")
        return reply

    def original(self, path: Path) -> Path:
        """The file to report for one that a job read: its own source, if it is of the built library."""
        path, built = path.resolve(), library.build().resolve()
        return (DATA / path.relative_to(built)).resolve() if path.is_relative_to(built) else path

    def how_many_fit(self) -> int:
        """How many engines the machine's cores and memory can serve at a time."""
        try:
            limits = self.ready().limits
        except PigkitError:  # each job will report it
            return 1
        own_heap = limits.heap if limits.heap > limits.memory / 4 else 0  # by default, Java takes a quarter
        return max(1, int(min(limits.cores, limits.memory // (_BYTES_FOR_EACH + own_heap))))

    def ready(self) -> Process:
        """Waits for a JVM that can take a request."""
        if self._cannot_start:
            raise PigkitError(self._cannot_start)
        try:
            if not self.start().wait_until_ready():
                self._stop()
                self.start().wait_until_ready()
        except BaseException as error:
            # Every later test would wait for the same failure. Outside tests, the user may mend it meanwhile.
            if isinstance(error, PigkitError) and self.profile.is_for_tests:
                self._cannot_start = str(error)
            self._stop()
            raise
        return self.start()

    def _make_room_for(self, task: Task) -> None:
        """A JVM cannot change its folder or jars, nor a container its mounts, so a new one starts."""
        needed = self.profile.access(task)
        access = self._access.moved_to(needed.cwd)
        if hive.is_needed(task.scripts, task.job):
            access = replace(access, has_hive=True)
        if self._launcher.confined:
            reads = map(Path.absolute, [*task.files_read(), *needed.reads])
            access = access.reading([path for path in reads if not path.is_relative_to(self._scratch)])
            access = access.writing(needed.writes)
        if access != self._access:
            self._access = access
            self._stop()

    def _stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _converse(
        self, process: Process, task: Task, request: Message, answers: Answers, tick: Ticker | None
    ) -> Message:
        """Sends the request, and answers the JVM's questions until it replies."""
        mistake: Exception | None = None
        steps: Sequence[tuple[str, int]] = ()
        try:
            deadline = time.monotonic() + task.job.timeout
            process.send(request)
            while not isinstance(message := _receive(process, deadline, tick), messages.Reply):
                if isinstance(message, messages.Running):
                    steps = message.steps
                    continue
                asked = time.monotonic()
                try:
                    answer = answers[type(message)](message)
                except Exception as error:
                    mistake, answer = error, messages.GiveUp()
                deadline += time.monotonic() - asked  # it may have downloaded a jar
                process.send(answer)
        except BaseException as error:
            self._stop()
            if isinstance(error, TimeoutError):
                cause = f"The script timed out after {task.job.timeout:g} seconds, {_during(steps)}."
            elif isinstance(error, Died):
                cause = f"Pig's JVM died, {_during(steps)}.\n{process.stderr_tail()}".rstrip()
            else:
                raise
            raise RunError(cause, task.log, outcome.printed(task.folder)) from None
        if mistake:
            raise mistake
        return message


def _receive(process: Process, deadline: float, tick: Ticker | None) -> Message:
    while tick and deadline - time.monotonic() > _SECONDS_BETWEEN_TICKS:
        tick()
        with contextlib.suppress(TimeoutError):
            return process.receive(_SECONDS_BETWEEN_TICKS)
    return process.receive(deadline - time.monotonic())


def _during(steps: Sequence[tuple[str, int]]) -> str:
    first_lines: dict[str, int] = {}
    for alias, line in sorted(steps, key=lambda step: (step[1], step[0])):
        first_lines.setdefault(alias, line)
    named = ", ".join(f"{alias} (line {line})" for alias, line in first_lines.items())
    return f"while Pig ran the job for {named}" if named else "while no job was running"


def _raise(mistake: messages.Mistake) -> Message:
    raise PigkitError(mistake.text)


def _edit(task: Task, question: messages.EditText) -> Message:
    outcome.check_macros(task.job, question.text, question.params)
    text, classes = task.editor.edit(question.text, question.params)
    return messages.EditedText(text=text, classes=classes)


def _give_rows(task: Task, question: messages.RowsWanted) -> Message:
    declared = to_fields(question.schema)
    source = task.job.given[question.name]
    assert not isinstance(source, str)
    schema, rows = source(declared)
    path = task.folder / f"given-{question.name}"
    path.write_bytes(binstorage.encode(rows, schema))
    is_changed = schema and schema != declared
    return messages.RowsGiven(path=str(path), schema=from_fields(schema or ()) if is_changed else None)
