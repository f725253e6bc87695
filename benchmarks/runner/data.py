"""Where made-up input and results go: outside the checkout."""

import functools
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from pigunit_py.runtime import cache

SCALE_VARIABLE = "PIGKIT_BENCHMARK_SCALE"


def is_trial() -> bool:
    """Whether this run has --scale, and so only shows that the cases work."""
    return SCALE_VARIABLE in os.environ


def scaled(count: int) -> int:
    """`count` at full size, and that share of it under --scale."""
    return max(1, round(count * float(os.environ.get(SCALE_VARIABLE, 1))))


def generated(name: str, write: Callable[[Path], object]) -> Path:
    """A file or folder that `write` makes once. Its name must change with its size and content."""
    return cache.entry(f"benchmarks/{name}", write)


def scratch() -> Path:
    """A new empty folder, which is gone when the topic ends."""
    return Path(tempfile.mkdtemp(dir=_scratch_root().name))


@functools.cache
def _scratch_root() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="pigkit-benchmark-")


def clear_scratch() -> None:
    _scratch_root().cleanup()
    _scratch_root.cache_clear()
