"""The life of one warm JVM, and the messages that pass to and from it."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Self

from pigunit_py.engine.jvm import messages
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import archive, compiler, library
from pigunit_py.runtime.launcher import Launcher

_MARK = messages.MARK.encode()
_SECONDS_TO_START = 180
_SECONDS_TO_CLEAN_UP = 30
_JAVA_OPTIONS = [
    "-XX:ReservedCodeCacheSize=512m",  # as a small one fills, Java collects the whole heap
    "-XX:+ExitOnOutOfMemoryError",
    "-Dsun.io.useCanonCaches=false",  # otherwise Java 8 follows a link to where it led in the last test
    "-Dpython.cachedir.skip=true",
    "-Dpython.console=",
    "-Dpigkit.python.forks=true",
]


@dataclass(frozen=True, kw_only=True)
class Program:
    module: str  # of engine/jvm/, whose `main` the JVM runs
    jars: Sequence[Path]
    java_options: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    before_exec: Callable[[], None] | None = None  # runs in the new process
    seconds_to_stop: float = 0  # how long the JVM gets to tidy up before it is killed


@dataclass(frozen=True)
class Access:
    """A JVM's working folder, the other folders that its container mounts, and whether it has Hive's jars."""

    cwd: Path
    reads: Sequence[Path] = ()
    writes: Sequence[Path] = ()
    has_hive: bool = False

    def moved_to(self, cwd: Path) -> Self:
        return replace(self, cwd=cwd)

    def reading(self, paths: Sequence[Path]) -> Self:
        folders = [path if path.is_dir() else path.parent for path in paths if path.exists()]
        return replace(self, reads=_covering(self.reads, folders))

    def writing(self, paths: Sequence[Path]) -> Self:
        outside = [path for path in paths if not path.is_relative_to(self.cwd)]
        return replace(self, writes=_covering(self.writes, outside))


def _covering(folders: Sequence[Path], paths: Sequence[Path]) -> Sequence[Path]:
    """The folders, and those of the paths that lie outside them."""
    for path in paths:
        if not any(map(path.is_relative_to, folders)):
            folders = [*folders, path]
    return folders


class Died(Exception):
    """The JVM ended while an answer was due."""


class Process:
    """Starts at once. `wait_until_ready` comes before each job."""

    def __init__(self, launcher: Launcher, scratch: Path, program: Program, access: Access) -> None:
        (scratch / "tmp").mkdir(exist_ok=True)
        self.stderr = scratch / "jvm.log"
        self.limits: Any = None  # the JVM's Ready message
        self._has_started = False
        self._is_busy = True
        self._inbox: queue.SimpleQueue[messages.Message | None] = queue.SimpleQueue()
        self._exit = contextlib.ExitStack()
        self._is_confined = launcher.confined
        self._seconds_to_stop = program.seconds_to_stop
        quick_start = self._exit.enter_context(archive.java_options(launcher, program.jars, scratch / "tmp"))
        boot = f"import sys, pigkit_engine.{program.module} as it; it.main(sys.argv[1])"
        self.stderr.unlink(missing_ok=True)
        with self.stderr.open("ab") as stderr:
            self._java = self._exit.enter_context(
                launcher.start(
                    compiler.JYTHON_MAIN,
                    ["-B", "-c", boot, str(scratch)],
                    cwd=access.cwd,
                    java_options=[
                        *_JAVA_OPTIONS,
                        *program.java_options,
                        *quick_start,
                        f"-Dpython.path={library.build()}/pigkit.jar",
                    ],
                    class_path_first=program.jars,
                    with_hive=access.has_hive,
                    reads=access.reads,
                    writes=[scratch, *access.writes],
                    leftovers=[scratch],
                    temporary=scratch / "tmp",
                    # Without the limit, each test's threads grow glibc's pools.
                    env={"MALLOC_ARENA_MAX": "1", **os.environ, **program.env},
                    preexec_fn=program.before_exec,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    start_new_session=True,
                )
            )
        threading.Thread(target=self._listen, args=[self._java.stdout], daemon=True).start()

    def wait_until_ready(self) -> bool:
        """False if the JVM has ended since its last job, as it does when it cannot undo a job's effects."""
        if self._is_busy:
            try:
                self.limits = self.receive(_SECONDS_TO_CLEAN_UP if self._has_started else _SECONDS_TO_START)
            except (Died, TimeoutError):
                if self._has_started:
                    return False
                raise PigkitError(f"Pig's JVM did not start:\n{self.stderr_tail()}") from None
            self._is_busy, self._has_started = False, True
        return self._java.poll() is None

    def stderr_tail(self) -> str:
        lines = self.stderr.read_text(errors="replace").splitlines()
        return "\n".join(
            [line for line in lines if not line.startswith(("\tat ", "WARNING: ", "log4j:"))][-20:]
        )

    def send(self, message: messages.Message) -> None:
        assert self._java.stdin
        self._is_busy = True
        with (
            contextlib.suppress(BrokenPipeError),  # `receive` reports the death
            open(self._java.stdin.fileno(), "wb", closefd=False) as pipe,
        ):
            pipe.write(json.dumps(messages.to_json(message)).encode() + b"\n")

    def receive(self, seconds: float) -> messages.Message:
        try:
            message = self._inbox.get(timeout=max(seconds, 0))
        except queue.Empty:
            raise TimeoutError from None
        if message is None:
            raise Died
        return message

    def close(self) -> None:
        with self._exit:
            try:
                if self._seconds_to_stop and self._is_busy and self._has_started:
                    self._java.terminate()  # Java's shutdown hooks remove half-written output
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        self._java.wait(self._seconds_to_stop)
            finally:
                if not self._is_confined:  # a container takes its processes with it
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(self._java.pid, signal.SIGKILL)  # with any STREAM commands

    def _listen(self, stdout: IO[bytes]) -> None:
        with contextlib.suppress(ValueError, OSError):  # `close` closed the pipe
            for line in stdout:
                if line.startswith(_MARK):
                    self._inbox.put(messages.from_json(json.loads(line.removeprefix(_MARK))))
                elif line.strip():  # such as why Java would not start
                    with self.stderr.open("ab") as log:
                        log.write(line)
        self._inbox.put(None)
