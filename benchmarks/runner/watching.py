"""Times `pigkit test --watch` from a save to its summary."""

import contextlib
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.runner.jobs import PIGKIT
from benchmarks.runner.timing import Timing

_SECONDS_IN_ALL = 240
_SECONDS_BETWEEN_SAVES = 0.3


@contextlib.contextmanager
def watching(project: Path) -> Iterator[Callable[[Path, str], Timing]]:
    """Gives a function that saves a file. One triple must then run and pass."""
    command = [*PIGKIT, "test", "--watch"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True) as process:

        def summary() -> str:
            assert process.stdout
            lines = []
            while (line := process.stdout.readline()) and not line.startswith("Waiting"):
                lines.append(line)
            assert line and " passed in " in lines[-1] and "failed" not in lines[-1], "".join(lines)
            return lines[-1]

        def cpu_seconds() -> float:
            parent = psutil.Process(process.pid)
            return float(sum(sum(each.cpu_times()[:4]) for each in [parent, *parent.children()]))

        def save(file: Path, text: str) -> Timing:
            time.sleep(_SECONDS_BETWEEN_SAVES)
            cpu, start = cpu_seconds(), time.perf_counter()
            file.write_text(text)
            assert " 1 passed in " in summary()
            return Timing(time.perf_counter() - start, cpu_seconds() - cpu, 0, file, is_shared=True)

        limit = threading.Timer(_SECONDS_IN_ALL, process.kill)
        limit.start()
        try:
            summary()
            yield save
        finally:
            limit.cancel()
            process.terminate()
