"""The test harness beside PigUnit and `pig -x local`."""

import json
import os
import random
import shutil
import statistics
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, harness_suite, scaled, scratch, timed
from benchmarks.runner.probe import Suite, per_test, probe
from benchmarks.runner.watching import watching
from pigunit_py.runtime import image, jars
from pigunit_py.runtime.launcher import PIG_MAIN, Launcher

_KINDS = len(harness_suite.KINDS)
# What pigkit's test engine sets: how often Pig looks whether a job has ended, and the sort buffer's size.
_TUNED = {"pig.jobcontrol.sleep": "1", "mapreduce.task.io.sort.mb": "1"}

# Runs in Jython, and times each test as JUnit would: from `new PigTest` to the end of its assertion.
_PIGUNIT = """\
import json, sys, time
from org.apache.pig.pigunit import PigTest
seconds, cpu_so_far = [], []
properties = json.loads(sys.argv[1])  # now, since Pig's REGISTER replaces sys.argv
for script, sales, expected in json.load(open('suite.json')):
    start = time.time()
    test = PigTest(script, ['INPUT=x', 'OUTPUT=y'])
    test.mockAlias('sales', sales, '(shop:chararray, item:chararray, sold:int)')
    test.assertOutputAnyOrder('result', expected)
    seconds.append(time.time() - start)
    with open('/proc/self/stat') as stat:  # the ticks of this process, and of its children
        cpu_so_far.append(sum(map(int, stat.readline().split()[13:17])) / 100.0)
for name, value in properties.items():
    assert PigTest.getPigServer().getPigContext().getProperties().getProperty(name) == value, name
with open('probe.json', 'w') as file:
    json.dump([seconds, cpu_so_far, []], file)
"""


def _count() -> int:
    return max(_KINDS, scaled(50))


def _java(*more_class_path: Path) -> list[str]:
    launcher = Launcher()
    class_path = os.pathsep.join(map(str, [*more_class_path, *launcher.class_path()]))
    return [*launcher.java_command(), "-cp", class_path]


@cache
def _our_suites() -> tuple[Suite, Suite]:
    triples, scripts = scratch(), scratch()
    harness_suite.write_triples(triples, _count())
    harness_suite.write_scripts(scripts, _count())
    return probe(triples), probe(scripts)


def _pigunit(scripts: Path, properties: dict[str, str]) -> Command:
    settings = scratch()
    (settings / "pig.properties").write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
    jython = [*_java(settings, *jars.fetch("pigunit")), "org.python.util.jython"]
    return Command([*jython, "-c", _PIGUNIT, json.dumps(properties)], scripts, timeout=1800)


def _multiplied(runs: list[Timing], times: float) -> Timing:
    seconds, cpu = sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs)
    return Timing(seconds * times, cpu * times, 0, runs[0].output)


def long_suite() -> Iterator[Figure]:
    """In one JVM, PigUnit slows with each test, and 500 take it over half an hour. So it starts anew."""
    count, triples, scripts = max(_KINDS, scaled(500)), scratch(), scratch()
    harness_suite.write_triples(triples, count)
    harness_suite.write_scripts(scripts, _count())
    yield compare(
        f"{count} triples as a whole process",
        Command([*PIGKIT, "test"], triples),
        lambda: _multiplied([_pigunit(scripts, {})()], count / _count()),
        f"PigUnit 0.17.0 in a new JVM for each {_count()}",
        check=_passed,
        target=24,
        aim=40,
        note="the peer runs one such JVM, and its time is multiplied",
    )


def processes() -> Iterator[Figure]:
    count, project = max(_KINDS, scaled(500)), scratch()
    harness_suite.write_triples(project, count)
    ours, peer = (Command([*PIGKIT, "test", *flags], project) for flags in ([], ["--processes=1"]))
    yield compare(f"{count} triples as a whole process", ours, peer, "`--processes 1`", check=_passed)


def against_pigunit(name: str, properties: dict[str, str], **targets: float) -> Iterator[Figure]:
    count, scripts = _count(), scratch()
    harness_suite.write_scripts(scripts, count)
    _pigunit(scripts, properties)()
    peer = Suite(*json.loads((scripts / "probe.json").read_text()))
    triples, fixture = _our_suites()
    yield per_test(f"median of {count} tests, as triples", triples, peer, name, count, **targets)
    yield per_test(
        f"median of {count} tests, through the `pig` fixture", fixture, peer, name, count, **targets
    )
    cold = f"median of the first {_KINDS} of those triples, in a JVM still cold"
    yield per_test(cold, triples, peer, name, _KINDS)


@cache
def _triples() -> list[Path]:
    return harness_suite.write_triples(scratch(), _count())


def _passed(_ours: Timing, _peer: Timing) -> str:
    return "all, by each test"


def _stock_pig(triple: Path) -> Timing:
    output = scratch() / "output"
    params = ["-p", f"INPUT={triple / 'input'}", "-p", f"OUTPUT={output}"]
    timing = Command([*_java(), PIG_MAIN, "-x", "local", *params, triple / "script.pig"], triple.parent)()
    stored = sorted(line for part in output.glob("part-*") for line in part.read_text().splitlines())
    assert stored == sorted((triple / "output").read_text().splitlines())
    return timing


def whole_process() -> Iterator[Figure]:
    triples = _triples()

    def stock_pig_for_each() -> Timing:
        return _multiplied([_stock_pig(triple) for triple in triples[:_KINDS]], len(triples) / _KINDS)

    yield compare(
        f"{len(triples)} triples as a whole process",
        Command([*PIGKIT, "test"], triples[0].parent),
        stock_pig_for_each,
        "`pig -x local` for each",
        check=_passed,
        target=15,
        aim=25,
        note=f"the peer runs once for each of the {_KINDS} kinds, and its time is multiplied",
    )


def cold_start() -> Iterator[Figure]:
    triple = _triples()[1]
    ours, peer = Command([*PIGKIT, "test", triple], triple.parent), partial(_stock_pig, triple)
    title = "one triple with a UDF, from a cold start"
    yield compare(title, ours, peer, "`pig -x local`", check=_passed, rounds=3, target=2.2, aim=3)


def cold_python3() -> Iterator[Figure]:
    """The topic python3 has the same in a warm JVM."""
    project = scratch()
    modern, plain = project / "modern", project / "plain"
    shutil.copytree(_triples()[0], plain)
    shutil.copytree(plain, modern)
    (modern / "words.py").write_text(
        "from pigkit import outputSchema\n@outputSchema('chararray')\ndef upper(word): return word.upper()"
    )
    script = (plain / "script.pig").read_text().replace("UPPER", "u.upper")
    (modern / "script.pig").write_text(f"REGISTER 'words.py' USING python3 AS u;\n{script}")
    ours, peer = (Command([*PIGKIT, "test", each], project) for each in (modern, plain))
    title = "one triple with a Python 3 function, from a cold start"
    yield compare(
        title, ours, peer, "the same with a builtin", check=_passed, rounds=3, target=1 / 1.5, aim=1
    )


def watch() -> Iterator[Figure]:
    project = scratch()
    triples = harness_suite.write_triples(project, _count())[:_KINDS]
    saves = []
    with watching(project) as save:
        for triple in triples:
            script = triple / "script.pig"
            saves.append(save(script, f"-- edited\n{script.read_text()}"))
    fresh = [Command([*PIGKIT, "test", triple], project)() for triple in triples]
    ours, peer = (statistics.median(each.seconds for each in runs) for runs in (saves, fresh))
    cpu, peer_cpu = (statistics.median(each.cpu_seconds for each in runs) for runs in (saves, fresh))
    yield Figure(
        f"from a save to its verdict, with `--watch` on {_count()} triples",
        ours,
        peer,
        "a new `pigkit test` of that triple",
        target=6,
        aim=10,
        cpu=cpu,
        peer_cpu=peer_cpu,
        rounds=len(saves),
        compared="all, by each test",
    )


def docker() -> Iterator[Figure]:
    image.ensure()
    triples = _triples()
    project = triples[0].parent
    Command([*PIGKIT, "test", "--docker", *triples[:4]], project)()  # so that its class archive is there
    ours, peer = (
        Command([*PIGKIT, "test", *flags], project, whole_machine=True) for flags in (["--docker"], [])
    )
    title = f"{len(triples)} triples as a whole process, in Docker"
    yield compare(title, ours, peer, "native", check=_passed, target=1 / 1.3, aim=1 / 1.1)


def long_run() -> Iterator[Figure]:
    count = max(3 * _KINDS, scaled(500))
    project, tenth = scratch(), count // 10
    harness_suite.write_triples(project, count)
    suite = probe(project)
    last, second = slice(count - tenth, count), slice(tenth, 2 * tenth)
    title, peer = f"the last {tenth} of {count} triples", f"the second {tenth}"
    cpu = [suite.cpu_seconds(each.start, each.stop) for each in (last, second)]
    seconds = sum(suite.seconds[last]), sum(suite.seconds[second])
    yield Figure(f"{title}: time", *seconds, peer, 1 / 1.2, 1, cpu=cpu[0], peer_cpu=cpu[1])
    megabytes = max(suite.megabytes[last]), max(suite.megabytes[second])
    yield Figure(f"{title}: memory", *megabytes, peer, 1 / 1.2, 1, unit="MB")


def large_results() -> Iterator[Figure]:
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
        run = Command([*PIGKIT, "test", *flags], project, exit_status=status)
        yield timed(f"a triple of {count:,} rows {title}, from a cold start", run)


def plugin_cost() -> Iterator[Figure]:
    project = scratch()
    (project / "test_plain.py").write_text("".join(f"def test_{n}(): assert {n} < 100\n" for n in range(100)))
    pytest = [sys.executable, "-m", "pytest", "-q"]
    ours, peer = Command(pytest, project), Command([*pytest, "-p", "no:pigkit"], project)
    yield compare(
        "100 tests that use no Pig", ours, peer, "pytest without the plugin", check=_passed, rounds=5
    )


CASES: dict[str, Case] = {
    "pigunit": partial(against_pigunit, "PigUnit 0.17.0 in one JVM", {}, target=22, aim=40),
    "pigunit_tuned": partial(against_pigunit, "PigUnit with its polling and sort buffer tuned", _TUNED),
    "long_suite": long_suite,
    "processes": processes,
    "whole_process": whole_process,
    "cold_start": cold_start,
    "cold_python3": cold_python3,
    "watch": watch,
    "docker": docker,
    "long_run": long_run,
    "large_results": large_results,
    "plugin": plugin_cost,
}
