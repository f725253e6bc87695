"""The test harness beside PigUnit and `pig -x local`."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Command, Figure, harness_suite, race, scaled, scratch
from pigunit_py.runtime import jars, library
from pigunit_py.runtime.launcher import Launcher

_PIGKIT = [sys.executable, "-m", "pigunit_py"]
_KINDS = len(harness_suite.KINDS)

# Runs in Jython, and times each test as JUnit would: from `new PigTest` to the end of its assertion.
_PIGUNIT = """\
import json, time
from org.apache.pig.pigunit import PigTest
seconds = []
for script, sales, expected in json.load(open('suite.json')):
    start = time.time()
    test = PigTest(script, ['INPUT=x', 'OUTPUT=y'])
    test.mockAlias('sales', sales, '(shop:chararray, item:chararray, sold:int)')
    test.assertOutputAnyOrder('result', expected)
    seconds.append(time.time() - start)
json.dump(seconds, open('seconds.json', 'w'))
"""

# A conftest.py that notes each test's time, and the memory of pytest and its JVM after it.
_PROBE = """\
import json, psutil
seconds, megabytes = {}, []

def pytest_runtest_logreport(report):
    seconds[report.nodeid] = seconds.get(report.nodeid, 0) + report.duration
    if report.when == "teardown":
        processes = [psutil.Process(), *psutil.Process().children()]
        megabytes.append(sum(each.memory_info().rss for each in processes) / 2**20)

def pytest_sessionfinish():
    with open("probe.json", "w") as file:
        json.dump([list(seconds.values()), megabytes], file)
"""


def measure() -> Iterator[Figure]:
    library.build()
    yield from _against_pigunit()
    yield from _whole_process()
    yield from _long_run()
    yield from _large_results()
    yield _plugin_cost()


def _against_pigunit() -> Iterator[Figure]:
    count = max(_KINDS, scaled(50))
    triples, scripts = scratch(), scratch()
    harness_suite.write_triples(triples, count)
    harness_suite.write_scripts(scripts, count)
    launcher = Launcher()
    class_path = os.pathsep.join(map(str, [*jars.fetch("pigunit"), *launcher.class_path()]))
    Command(
        [*launcher.java_command(), "-cp", class_path, "org.python.util.jython", "-c", _PIGUNIT], scripts
    )()
    peer = json.loads((scripts / "seconds.json").read_text())
    as_triples, by_fixture = _probe(triples)[0], _probe(scripts)[0]
    for title, ours, target, aim in (
        (f"median of {count} tests, as triples", as_triples, 10, 20),
        (f"median of {count} tests, through the `pig` fixture", by_fixture, 10, 20),
        (
            f"median of the first {_KINDS} of those triples, in a JVM still cold",
            as_triples[:_KINDS],
            None,
            None,
        ),
    ):
        medians = [statistics.median(seconds) * 1000 for seconds in (ours, peer[: len(ours)])]
        yield Figure(title, medians[0], medians[1], "PigUnit 0.17.0 in one JVM", target, aim, unit="ms")


def _whole_process() -> Iterator[Figure]:
    count = max(2, scaled(50))
    project = scratch()
    triples = harness_suite.write_triples(project, count)
    stock = [_stock_pig(triple) for triple in triples]
    native = Command([*_PIGKIT, "test"], project)
    in_docker = Command([*_PIGKIT, "test", "--docker"], project)
    has_docker = (
        shutil.which("docker") and not subprocess.run(["docker", "info"], capture_output=True).returncode
    )
    if has_docker:
        Command([*_PIGKIT, "test", "--docker", triples[0]], project)()  # building the image is not timed
    timings = race(native, *([in_docker] if has_docker else []), repeats=3, check=None)
    title = f"{count} triples as a whole process"
    yield Figure(title, timings[0].seconds, sum(stock), "`pig -x local` for each", 15, 25)
    if has_docker:
        yield Figure(
            f"{title}, in Docker", timings[1].seconds, timings[0].seconds, "native", 1 / 1.3, 1 / 1.1
        )
    else:
        print("Docker is not running, so its figure is left out.", file=sys.stderr)
    (cold,) = race(Command([*_PIGKIT, "test", triples[1]], project), check=None)
    yield Figure("one triple with a UDF, from a cold start", cold.seconds, stock[1], "`pig -x local`")


def _stock_pig(triple: Path) -> float:
    output = scratch() / "output"
    params = ["-p", f"INPUT={triple / 'input'}", "-p", f"OUTPUT={output}"]
    launcher = Launcher()
    class_path = os.pathsep.join(map(str, launcher.class_path()))
    pig = [*launcher.java_command(), "-cp", class_path, "org.apache.pig.Main", "-x", "local"]
    timing = Command([*pig, *params, triple / "script.pig"], triple.parent)()
    stored = sorted(line for part in output.glob("part-*") for line in part.read_text().splitlines())
    assert stored == sorted((triple / "output").read_text().splitlines())
    return timing.seconds


def _long_run() -> Iterator[Figure]:
    count = max(3 * _KINDS, scaled(500))
    project, tenth = scratch(), count // 10
    harness_suite.write_triples(project, count)
    seconds, megabytes = _probe(project)
    last, second = slice(-tenth, None), slice(tenth, 2 * tenth)
    title, peer = f"the last {tenth} of {count} triples", f"the second {tenth}"
    yield Figure(f"{title}: time", sum(seconds[last]), sum(seconds[second]), peer, 1 / 1.2, 1)
    yield Figure(
        f"{title}: memory", max(megabytes[last]), max(megabytes[second]), peer, 1 / 1.2, 1, unit="MB"
    )


def _large_results() -> Iterator[Figure]:
    count, chance = scaled(100_000), random.Random(1)
    rows = [(number, f"name {chance.randrange(count)}", chance.random()) for number in range(count)]
    off = [(number, name, value + (number % 2)) for number, name, value in reversed(rows)]
    project = scratch()
    for name in ("input", "expected"):
        (project / name).mkdir()
    (project / "script.pig").write_text("rows = LOAD '$INPUT' AS (id:int, name:chararray, value:double);")
    (project / "input" / "rows").write_text("\n".join(harness_suite.lines(rows)))
    for title, expected, flags, status in (
        ("that passes", rows[::-1], [], 0),
        ("with a diff in half of them", off, [], 1),
        ("with `--update`", off, ["--update"], 0),
    ):
        (project / "expected" / "rows.tsv").write_text("\n".join(harness_suite.lines(expected)))
        timing = Command([*_PIGKIT, "test", *flags], project, exit_status=status)()
        yield Figure(f"a triple of {count:,} rows {title}, from a cold start", timing.seconds)


def _plugin_cost() -> Figure:
    project = scratch()
    (project / "test_plain.py").write_text("".join(f"def test_{n}(): assert {n} < 100\n" for n in range(100)))
    pytest = [sys.executable, "-m", "pytest", "-q"]
    without = Command([*pytest, "-p", "no:pigkit"], project)
    ours, peer = race(Command(pytest, project), without, repeats=5, check=None)
    return Figure("100 tests that use no Pig", ours.seconds, peer.seconds, "pytest without the plugin")


def _probe(project: Path) -> tuple[list[float], list[float]]:
    (project / "conftest.py").write_text(_PROBE)
    Command([sys.executable, "-m", "pytest", "-q"], project)()
    seconds, megabytes = json.loads((project / "probe.json").read_text())
    return seconds, megabytes
