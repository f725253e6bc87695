"""Tells coverage.py, as `pytest --cov` runs it, which lines of Python 3 ran inside Pig."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pigunit_py.engine.engine import Engine
from pigunit_py.model import Job


def running() -> Any:
    """coverage.py's object, if it is measuring."""
    coverage = sys.modules.get("coverage")
    return hasattr(coverage, "Coverage") and coverage and coverage.Coverage.current()


@contextlib.contextmanager
def counted(engine: Engine, job: Job) -> Iterator[bool]:
    """Yields whether to trace the job, and afterwards reports its lines, even if it failed."""
    if not (coverage := running()):
        yield False
        return
    engine.python_lines.write_bytes(b"")
    try:
        yield True
    finally:
        _add(coverage, _read(engine, job))


def _read(engine: Engine, job: Job) -> dict[str, set[tuple[int, int]]]:
    """pigkit/worker/tracing.py writes the file."""
    steps: dict[str, set[tuple[int, int]]] = {}
    for line in engine.python_lines.read_text().splitlines():
        with contextlib.suppress(ValueError):  # a worker was killed as it wrote
            path, before, after = json.loads(line)
            steps.setdefault(path, set()).add((before, after))
    by_original: dict[str, set[tuple[int, int]]] = {}
    for path, pairs in steps.items():
        original = engine.original(Path(path))
        by_original.setdefault(str(job.sandbox.copies.get(original, original).resolve()), set()).update(pairs)
    return by_original


def _add(running: Any, steps: dict[str, set[tuple[int, int]]]) -> None:
    # coverage.py's settings say which files count. Running empty code under a file's name makes it apply them
    # to that file, and list the file in `measured_files` if it counts.
    for path in filter(os.path.isfile, steps):
        exec(compile("", path, "exec"), {})
    data = running.get_data()
    names = {os.path.realpath(name): name for name in data.measured_files()}
    steps = {names[path]: pairs for path, pairs in steps.items() if path in names}
    if running.get_option("run:branch"):
        data.add_arcs(steps)
    else:
        data.add_lines({name: {after for _, after in pairs if after > 0} for name, pairs in steps.items()})
