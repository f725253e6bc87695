"""Times pigkit beside its peers. A topic is a module here whose `measure()` yields `Figure`s."""

from benchmarks.runner.data import generated, scaled, scratch
from benchmarks.runner.figure import Figure
from benchmarks.runner.timing import Command, PigJob, Timing, compare, race, same_rows

__all__ = [
    "Command",
    "Figure",
    "PigJob",
    "Timing",
    "compare",
    "generated",
    "race",
    "same_rows",
    "scaled",
    "scratch",
]
