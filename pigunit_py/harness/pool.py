"""More processes for a long pytest run. Each collects the same tests, and has an engine of its own."""

import contextlib
import functools
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.harness.session import Session

_SECONDS_TO_GAIN = 5  # of work left for each process. With less, it would be over before another JVM is warm
_SECONDS_TO_WARM_UP = 3  # until then, a task's time says little about the others'
_FIRST_GUESS = [0.04] * 3  # seconds for a task, as if so many had been timed
_POOL = pytest.StashKey["Pool"]()
# multiprocessing would run the user's main file again, and take a file such as ./array.py for Python's own.
_BOOT = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import _Server; _Server().main()"

_Result = TypeVar("_Result")
_Call = tuple[str, str, tuple[Any, ...]]  # a plugin's name, its method's, and the arguments
_Waiting = queue.SimpleQueue[tuple[_Call, Future[Any]] | None]


class Pool:
    """Its work is always a method of a plugin. Each process calls that on its own instance of the plugin."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._workers: list[_Worker] = []
        self._waiting = _Waiting()
        self._warm_at = time.monotonic() + _SECONDS_TO_WARM_UP
        config.add_cleanup(self._close)

    @classmethod
    def of(cls, config: pytest.Config) -> "Pool":
        if _POOL not in config.stash:
            config.stash[_POOL] = cls(config)
        return config.stash[_POOL]

    def map(self, work: Callable[[Any], _Result], tasks: Sequence[Any]) -> Iterator[_Result]:
        """Yields in order. This process does the first task, and more whenever it would have to wait."""
        jobs = [(self._call(work, task), Future[_Result]()) for task in tasks]
        seconds = list(_FIRST_GUESS)
        try:
            for job in jobs[1:]:
                self._waiting.put(job)
            self._grow(seconds)
            yield from map(work, tasks[:1])
            for _, future in jobs[1:]:
                with contextlib.suppress(queue.Empty):
                    while not future.done():
                        self._grow(seconds)
                        started = time.monotonic()
                        _carry_out(self._waiting.get_nowait(), lambda call: work(*call[2]))
                        seconds += [time.monotonic() - started] * (started > self._warm_at)
                yield future.result()
        finally:
            for _, future in jobs:
                future.cancel()

    def everywhere(self, work: Callable[[], _Result]) -> list[_Result]:
        """What each process gives, this one first."""
        with ThreadPoolExecutor() as threads:
            others = [threads.submit(each.ask, self._call(work)) for each in self._workers if each.is_ready]
            return [work(), *(each.result() for each in others)]

    def _call(self, work: Any, *arguments: Any) -> _Call:
        return str(self._config.pluginmanager.get_name(work.__self__)), work.__name__, arguments

    @functools.cached_property
    def _most(self) -> int:
        return Session.of(self._config).engine.how_many_fit()

    def _grow(self, seconds: list[float]) -> None:
        left = self._waiting.qsize()
        if not isinstance(wanted := self._config.option.pig_processes, int):
            wanted = 1 + int(left * sum(seconds) / len(seconds) / _SECONDS_TO_GAIN)
            wanted = min(wanted, self._most) if wanted > 1 else 1
        while len(self._workers) < min(wanted - 1, left):
            self._workers.append(_Worker(self._config, self._waiting))

    def _close(self) -> None:
        for worker in self._workers:
            self._waiting.put(None)
            worker.process.terminate()
        for worker in self._workers:
            with worker.process:
                worker.process.wait()


def _carry_out(job: tuple[_Call, Future[Any]] | None, work: Callable[[_Call], Any]) -> None:
    if job and job[1].set_running_or_notify_cancel():
        try:
            job[1].set_result(work(job[0]))
        except Exception as error:
            job[1].set_exception(error)


class _Worker:
    """Another process, and the thread that hands it work. One that fails to start is never handed any."""

    def __init__(self, config: pytest.Config, waiting: _Waiting) -> None:
        self.is_ready = False
        self._pipe, theirs = Pipe()
        self._asking = threading.Lock()
        start = list(config.invocation_params.args), Session.of(config).evidence_folder()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _BOOT, str(theirs.fileno()), *sys.path],
                cwd=config.invocation_params.dir,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        threading.Thread(target=self._feed, args=[waiting, start], daemon=True).start()

    def ask(self, call: _Call) -> Any:
        try:
            with self._asking:
                self._pipe.send(call)
                answer = self._pipe.recv()
        except (EOFError, OSError):
            raise PigkitError("One of the processes that ran the tests died.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _feed(self, waiting: _Waiting, start: object) -> None:
        with contextlib.suppress(EOFError, OSError):
            self._pipe.send(start)
            self.is_ready = self._pipe.recv()
        while self.is_ready and (job := waiting.get()):
            _carry_out(job, self.ask)


class _Server:
    """The plugin in the other process."""

    def main(self) -> None:
        self._pipe = Connection(int(sys.argv[1]))
        arguments, self._temporary = self._pipe.recv()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that pytest tidies up
        threading.Thread(target=self._end_with_parent, args=[os.dup(0)], daemon=True).start()
        pytest.main(arguments, plugins=[self])

    def _end_with_parent(self, stdin: int) -> None:
        """Nothing is written to stdin. It ends when the first process does, even if that is killed."""
        os.read(stdin, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """The reports are for the first process to write, and pytest would empty a shared --basetemp."""
        vars(config.option).update(basetemp=self._temporary, xmlpath=None, log_file=os.devnull)
        vars(config).update(workeroutput={})  # as in a worker of xdist

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Ends only by an exception, so no other plugin takes the tests for done."""
        Session.of(session.config).engine.ready()
        self._pipe.send(True)
        while True:
            plugin, method, arguments = self._pipe.recv()
            try:
                answer = getattr(session.config.pluginmanager.get_plugin(plugin), method)(*arguments)
            except Exception as error:
                answer = PigkitError(f"In another process: {error}")
            self._pipe.send(answer)
