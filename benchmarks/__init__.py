"""Times pigkit beside its peers.

A topic is a module here with `CASES`: a dict from a name to a function that yields `Figure`s. To add a case,
write a function that yields `compare(...)` or `timed(...)`, and add it to that dict. A topic may also have
`summary(figures)`, for figures that are worked out from the kept ones.
"""

from benchmarks.runner.checks import Check, normalised, not_compared, same_rows
from benchmarks.runner.comparing import compare, extrapolated, shared, timed
from benchmarks.runner.data import generated, is_trial, scaled, scratch
from benchmarks.runner.figure import Case, Figure, median_of
from benchmarks.runner.jobs import PIGKIT, Command, PigJob, jar_of
from benchmarks.runner.timing import Timing

__all__ = [
    "PIGKIT",
    "Case",
    "Check",
    "Command",
    "Figure",
    "PigJob",
    "Timing",
    "compare",
    "extrapolated",
    "generated",
    "is_trial",
    "jar_of",
    "median_of",
    "normalised",
    "not_compared",
    "same_rows",
    "scaled",
    "scratch",
    "shared",
    "timed",
]
