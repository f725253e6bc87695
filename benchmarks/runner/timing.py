"""Times whole processes, and Pig jobs among them, beside their peers."""

import contextlib
import itertools
import math
import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.runner.data import scratch
from benchmarks.runner.figure import Figure
from pigunit_py.execution.settings import LOCAL_PROPERTIES
from pigunit_py.runtime import archive, library
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script import failure
from pigunit_py.script.parameters import pig_parameters

_DECIMAL = re.compile(r"(-?\d+\.\d+(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident, of the process and its children together
    output: Path  # a Pig job's $OUTPUT, or a command's stdout

    def rows(self) -> list[str]:
        """The output's lines, sorted."""
        files = [self.output] if self.output.is_file() else sorted(self.output.rglob("part-*"))
        return sorted(line.decode() for each in files for line in each.read_bytes().splitlines())


@dataclass(frozen=True)
class Command:
    """Any program."""

    arguments: Sequence[str | Path]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    exit_status: int = 0

    def __call__(self) -> Timing:
        folder = scratch()
        with open(folder / "stdout", "wb") as stdout, open(folder / "log", "wb") as log:
            started = _Stopwatch()
            process = subprocess.Popen(self.arguments, cwd=self.cwd, env=self.env, stdout=stdout, stderr=log)
            timing = started.until_exit(process, folder / "stdout")
        if process.returncode != self.exit_status:
            said = "".join((folder / name).read_text(errors="replace")[-2000:] for name in ("stdout", "log"))
            raise RuntimeError(f"{self.arguments} exited with {process.returncode}:\n{said}")
        return timing


@dataclass(frozen=True)
class PigJob:
    """A script in a new JVM, with the settings of `pigkit run`. It is given $PIGKIT and $OUTPUT."""

    script: str | Path  # text, or a file
    params: Mapping[str, object] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    java_options: Sequence[str] = ()
    cwd: Path | None = None

    def __call__(self) -> Timing:
        folder = scratch()
        script = folder / "job.pig" if isinstance(self.script, str) else self.script.absolute()
        if isinstance(self.script, str):
            script.write_text(self.script, encoding="utf-8")
        params = {"PIGKIT": library.build(), "OUTPUT": folder / "output", **self.params}
        texts = {name: str(value) for name, value in params.items()}
        arguments = [f"-D{key}={value}" for key, value in {**LOCAL_PROPERTIES, **self.properties}.items()]
        arguments += ["-x", "local", "-verbose", "-logfile", "/dev/null"]
        for parameter in pig_parameters(texts, script.read_text(encoding="utf-8")):
            arguments += ["-p", parameter]
        launcher = Launcher()
        launcher.class_path()  # downloading is not part of the job
        with open(folder / "log", "wb") as log, archive.java_options(launcher, [], folder) as quick_start:
            started = _Stopwatch()
            with launcher.start(
                "org.apache.pig.Main",
                [*arguments, str(script)],
                cwd=self.cwd or folder,
                java_options=[*quick_start, *self.java_options],
                stdout=subprocess.DEVNULL,
                stderr=log,
            ) as process:
                timing = started.until_exit(process, Path(texts["OUTPUT"]))
        if process.returncode:
            raise RuntimeError(failure.cause((folder / "log").read_text(errors="replace")))
        return timing


class _Stopwatch:
    def __init__(self) -> None:
        self._cpu = _children_cpu_seconds()
        self._clock = time.perf_counter()
        self._peak_bytes = 0

    def until_exit(self, process: "subprocess.Popen[bytes]", output: Path) -> Timing:
        ended = threading.Event()
        threading.Thread(target=self._watch_memory, args=(process.pid, ended), daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - self._clock
        ended.set()
        return Timing(seconds, _children_cpu_seconds() - self._cpu, self._peak_bytes / 2**20, output)

    def _watch_memory(self, pid: int, ended: threading.Event) -> None:
        while not ended.wait(0.2):
            with contextlib.suppress(psutil.Error):  # one of them has just ended
                parent = psutil.Process(pid)
                # A set, because a child caught between fork and exec reports its parent's memory.
                sizes = {each.memory_info().rss for each in [parent, *parent.children(recursive=True)]}
                self._peak_bytes = max(self._peak_bytes, sum(sizes))


def _children_cpu_seconds() -> float:
    times = psutil.Process().cpu_times()
    return float(times.children_user + times.children_system)


def same_rows(ours: Timing, peer: Timing) -> None:
    """Requires the same rows, and some, in any order. Decimals may differ by a millionth of their size."""
    our_rows, peer_rows = ours.rows(), peer.rows()
    if not our_rows:
        raise AssertionError(f"There are no rows in {ours.output}.")
    for our_row, peer_row in itertools.zip_longest(our_rows, peer_rows):
        if our_row != peer_row and not (our_row and peer_row and _close(our_row, peer_row)):
            raise AssertionError(f"The rows differ: ours has {our_row!r} where the peer has {peer_row!r}.")


def _close(our_row: str, peer_row: str) -> bool:
    ours, peers = _DECIMAL.split(our_row), _DECIMAL.split(peer_row)
    return ours[::2] == peers[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-9)
        for a, b in zip(ours[1::2], peers[1::2], strict=True)
    )


def race(
    *contenders: Callable[[], Timing],
    repeats: int = 3,
    check: Callable[[Timing, Timing], object] | None = same_rows,
) -> list[Timing]:
    """Each contender's median run. They take turns, and `check` compares the first with each of the rest."""
    rounds = [[run() for run in contenders]]
    if check:
        for peer in rounds[0][1:]:
            check(rounds[0][0], peer)
    rounds += [[run() for run in contenders] for _ in range(repeats - 1)]
    return [sorted(runs, key=lambda run: run.seconds)[(repeats - 1) // 2] for runs in zip(*rounds)]


def compare(
    measure: str,
    ours: Callable[[], Timing],
    peer: Callable[[], Timing],
    peer_name: str,
    *,
    target: float | None = None,
    aim: float | None = None,
    repeats: int = 3,
    check: Callable[[Timing, Timing], object] | None = same_rows,
) -> Figure:
    """The figure for a race between two."""
    our_timing, peer_timing = race(ours, peer, repeats=repeats, check=check)
    return Figure(measure, our_timing.seconds, peer_timing.seconds, peer_name, target, aim)
