"""Times each test of a pytest project."""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.runner.figure import Figure
from benchmarks.runner.jobs import Command

# After each test, this notes the memory and the CPU time so far of pytest and all that it has started.
_CONFTEST = """\
import contextlib, json, time, psutil
seconds, cpu_so_far, megabytes = {}, [], []
probing = 0

def pytest_runtest_logreport(report):
    global probing
    seconds[report.nodeid] = seconds.get(report.nodeid, 0) + report.duration
    if report.when == "teardown":
        start, pytest = time.process_time(), psutil.Process()
        cpu, memory = start - probing + sum(pytest.cpu_times()[2:4]), pytest.memory_info().rss
        for child in pytest.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                cpu += sum(child.cpu_times()[:4])
                memory += child.memory_info().rss
        cpu_so_far.append(cpu)
        megabytes.append(memory / 2**20)
        probing += time.process_time() - start

def pytest_sessionfinish():
    with open("probe.json", "w") as file:
        json.dump([list(seconds.values()), cpu_so_far, megabytes], file)
"""


@dataclass(frozen=True)
class Suite:
    """Each list has an item for each test."""

    seconds: list[float]
    cpu_so_far: list[float]
    megabytes: list[float]

    def cpu_seconds(self, start: int, stop: int) -> float:
        """Of the tests in that range, which cannot include the first."""
        return self.cpu_so_far[stop - 1] - self.cpu_so_far[start - 1]


def probe(project: Path) -> Suite:
    """Runs the project's tests, which must pass."""
    (project / "conftest.py").write_text(_CONFTEST)
    Command([sys.executable, "-m", "pytest", "-q"], project)()
    return Suite(*json.loads((project / "probe.json").read_text()))


def per_test(measure: str, ours: Suite, peer: Suite, peer_name: str, count: int, **fields: Any) -> Figure:
    """The median time of the first `count` tests.

    CPU time comes in ticks of 10 ms, so it is a mean, without the first test, which starts the JVM.
    """
    wall = [statistics.median(each.seconds[:count]) * 1000 for each in (ours, peer)]
    cpu = [each.cpu_seconds(1, count) / (count - 1) * 1000 for each in (ours, peer)]
    fields |= {"unit": "ms", "cpu": cpu[0], "peer_cpu": cpu[1], "compared": "all, by each test"}
    return Figure(measure, wall[0], wall[1], peer_name, **fields)
