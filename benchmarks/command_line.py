"""The command line: the first run, later runs and export."""

import dataclasses
import math
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, scaled, scratch, timed
from benchmarks.inputs import WORD, Table
from pigunit_py.runtime import image, library

_SUMMARY = [*PIGKIT, "run", "weather_summary"]
_LETTERS = """\
from pigkit import outputSchema

@outputSchema("letters:chararray")
def letters(word):
    return "".join(sorted(word))
"""
_COUNT_BY_LETTERS = """\
SET pig.splitCombination false;
REGISTER 'letters.py' USING python3 AS u;
keys = FOREACH (LOAD 'in' AS (word:chararray)) GENERATE $FUNCTION(word) AS letters;
counts = FOREACH (GROUP keys BY letters) GENERATE group, COUNT(keys);
STORE counts INTO '$OUTPUT';
"""


def first_runs() -> Iterator[Figure]:
    run = Command(_SUMMARY, env={**os.environ, "PIGKIT_CACHE": str(scratch())})
    note = "downloads from a nearby mirror; CPU time includes building Java's class archive in the background"
    yield timed("first `pigkit run`, with an empty cache", run, note=note)
    second = run()  # a timed command waits for what the one before it left running
    yield compare(
        "second `pigkit run`",
        lambda: second,
        run,
        "the third",
        target=1 / 1.3,
        aim=1,
        repeat_near=math.inf,  # there is only one second run
        note="once that archive is built",
    )


def cores(function: str, kind: str) -> Iterator[Figure]:
    """Several files of words, through a function and a combiner."""
    project, files = scratch(), 8
    rows = Table("single-words", "word:chararray", WORD).file(scaled(500_000))
    (project / "in").mkdir()
    for number in range(files):
        (project / "in" / f"{number}.tsv").symlink_to(rows)
    (project / "letters.py").write_text(_LETTERS)
    (project / "job.pig").write_text(_COUNT_BY_LETTERS)
    run = [*PIGKIT, "run", "job.pig", "-p", f"FUNCTION={function}"]
    ours, peer = Command(run, project), Command([*run, "-Dmapreduce.local.map.tasks.maximum=1"], project)
    measure = f"`pigkit run` of {files} map tasks with {kind} and a GROUP"
    yield compare(measure, ours, peer, "one task at a time", target=1)


def shipped_job(job: str, feature: str) -> Iterator[Figure]:
    script = library.build() / "scripts" / f"{job}.pig"
    ours, peer = partial(_storing, "run", script), partial(_storing, "pig", script)
    yield compare(f"`pigkit run {job}`, with {feature}", ours, peer, "`pig -x local`", target=1, rounds=3)


def _storing(command: str, script: Path) -> Timing:
    output = scratch() / "output"
    params = ["-p", f"PIGKIT={library.build()}", "-p", f"OUTPUT={output}"]
    timing = Command([*PIGKIT, command, *params, script], cwd=output.parent)()
    return dataclasses.replace(timing, output=output)


def docker() -> Iterator[Figure]:
    image.ensure()
    in_docker = Command([*_SUMMARY, "--docker"], whole_machine=True)
    in_docker()  # so that the container's class archive is there
    native = Command(_SUMMARY, whole_machine=True)
    yield compare("`pigkit run weather_summary --docker`", in_docker, native, "without Docker", rounds=3)


def export() -> Iterator[Figure]:
    yield timed("`pigkit export`", lambda: Command([*PIGKIT, "export", scratch() / "library"])(), rounds=3)


CASES: dict[str, Case] = {
    "first_runs": first_runs,
    "loader": partial(shipped_job, "weather_summary", "a loader"),
    "function": partial(shipped_job, "shared_local_parts", "a Jython function"),
    "cores": partial(cores, "u.letters", "a Python 3 function"),
    "cores_builtin": partial(cores, "UPPER", "a built-in function"),
    "docker": docker,
    "export": export,
}
