"""Measures the wall time, CPU time and memory of a process and all that it starts."""

import contextlib
import ctypes
import functools
import resource
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_FOR_ORPHANS = 90  # the slowest of them builds Java's class archive


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident, of the process and its children together
    output: Path  # a Pig job's $OUTPUT, or a command's stdout
    is_shared: bool = False  # whether another case may still want the output

    def files(self) -> list[Path]:
        return [self.output] if self.output.is_file() else sorted(self.output.rglob("part-*"))

    def text(self) -> bytes:
        return b"".join(file.read_bytes() for file in self.files())

    def discard(self) -> None:
        """Deletes a job's output, before the system spends a later job's time on writing it to disk."""
        if not self.is_shared:
            shutil.rmtree(self.output, ignore_errors=True)


class Stopwatch:
    """Make one just before the process starts. With `whole_machine`, all the machine's CPU time counts."""

    def __init__(self, whole_machine: bool = False) -> None:
        _adopt_orphans()
        _wait_for_orphans()
        self._cpu_clock = _machine_cpu_seconds if whole_machine else _children_cpu_seconds
        self._cpu = self._cpu_clock()
        self._seconds = 0.0
        self._peak_bytes = 0
        self._start = time.perf_counter()

    def wait(self, process: "subprocess.Popen[bytes]", timeout: float) -> None:
        """Stops the wall clock when the process exits."""
        ended = threading.Event()
        threading.Thread(target=self._watch, args=(process, ended, timeout), daemon=True).start()
        process.wait()  # with a timeout, this would poll, and notice the exit late
        self._seconds = time.perf_counter() - self._start
        ended.set()
        if self._seconds >= timeout:
            raise TimeoutError(f"The process was stopped after {timeout:.0f} s.")

    def timing(self, output: Path) -> Timing:
        _wait_for_orphans()
        return Timing(self._seconds, self._cpu_clock() - self._cpu, self._peak_bytes / 2**20, output)

    def _watch(self, process: "subprocess.Popen[bytes]", ended: threading.Event, timeout: float) -> None:
        while not ended.wait(0.2):
            if time.perf_counter() - self._start > timeout:
                process.kill()
            with contextlib.suppress(psutil.Error):  # one of them has just ended
                parent = psutil.Process(process.pid)
                # A set, because a child caught between fork and exec reports its parent's memory.
                sizes = {each.memory_info().rss for each in [parent, *parent.children(recursive=True)]}
                self._peak_bytes = max(self._peak_bytes, sum(sizes))


@functools.cache
def _adopt_orphans() -> None:
    """A process's CPU time goes to whoever waits for it, and a JVM may exit without waiting for a worker.

    After this call, Linux makes such a worker our child, so that we can wait for it.
    """
    if sys.platform == "linux" and ctypes.CDLL(None, use_errno=True).prctl(
        _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0
    ):
        raise OSError(ctypes.get_errno(), "Cannot adopt orphans, so CPU times would be too low")


def _wait_for_orphans() -> None:
    while orphans := psutil.Process().children():
        for stuck in psutil.wait_procs(orphans, _SECONDS_FOR_ORPHANS)[1]:
            print(f"A job left process {stuck.pid} running. Killing it.", file=sys.stderr)
            stuck.kill()


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _machine_cpu_seconds() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)
