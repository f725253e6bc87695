"""The command line: the first run, later runs and export."""

import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Command, Figure, Timing, compare, race, scratch
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import image, library

_PIGKIT = [sys.executable, "-m", "pigunit_py"]
_JOBS = {"weather_summary": "a loader", "shared_local_parts": "a Jython function"}


def measure() -> Iterator[Figure]:
    env = {**os.environ, "PIGKIT_CACHE": str(scratch())}
    run = Command([*_PIGKIT, "run", "weather_summary"], env=env)
    yield Figure(
        "first `pigkit run`, with an empty cache", run().seconds, note="downloads from a nearby mirror"
    )
    yield Figure("second `pigkit run`", run().seconds, note="builds Java's class archive")

    for job, feature in _JOBS.items():
        script = library.build() / "scripts" / f"{job}.pig"
        for _ in range(2):  # so that the class archive is there
            _storing("run", script)
        yield compare(
            f"`pigkit run {job}`, with {feature}",
            functools.partial(_storing, "run", script),
            functools.partial(_storing, "pig", script),
            "`pig -x local`",
            target=1,
        )

    try:
        image.ensure()
    except PigkitError as error:
        print(f"Docker is not timed. {error}", file=sys.stderr)
    else:
        native = Command([*_PIGKIT, "run", "weather_summary"])
        in_docker = Command([*native.arguments, "--docker"])
        race(in_docker, repeats=2)
        yield compare("`pigkit run weather_summary --docker`", in_docker, native, "without Docker")

    (export,) = race(lambda: Command([*_PIGKIT, "export", scratch() / "library"])())
    yield Figure("`pigkit export`", export.seconds)


def _storing(command: str, script: Path) -> Timing:
    output = scratch() / "output"
    params = ["-p", f"PIGKIT={library.build()}", "-p", f"OUTPUT={output}"]
    timing = Command([*_PIGKIT, command, *params, script], cwd=output.parent)()
    return Timing(timing.seconds, timing.cpu_seconds, timing.peak_mb, output)
