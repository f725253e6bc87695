"""The command line: the first run, later runs and export."""

import dataclasses
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, scratch, timed
from pigunit_py.runtime import image, library

_SUMMARY = [*PIGKIT, "run", "weather_summary"]


def first_runs() -> Iterator[Figure]:
    run = Command(_SUMMARY, env={**os.environ, "PIGKIT_CACHE": str(scratch())})
    note = "downloads from a nearby mirror; CPU time includes building Java's class archive in the background"
    yield timed("first `pigkit run`, with an empty cache", run, note=note)
    yield timed("second `pigkit run`", run, note="once that archive is built")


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
    "docker": docker,
    "export": export,
}
