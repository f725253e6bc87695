"""Runs pigkit and its peer in turn, and makes a figure of their times."""

import dataclasses
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.runner.checks import Check, same_rows
from benchmarks.runner.data import is_trial
from benchmarks.runner.figure import DIFFERS, Figure
from benchmarks.runner.timing import Timing

Run = Callable[[], Timing]

# One round settles a figure, unless it is within this factor of its target. A long round is not repeated.
_CLOSE = 1.15
_LONG_ROUND_SECONDS = 30

_shared_runs: dict[str, list[Timing]] = {}


def timed(measure: str, run: Run, *, rounds: int = 1, **fields: Any) -> Figure:
    """A figure with no peer."""
    timing = _median([run() for _ in range(1 if is_trial() else rounds)])
    return Figure(measure, timing.seconds, cpu=timing.cpu_seconds, rounds=rounds, **fields)


def compare(
    measure: str,
    ours: Run,
    peer: Run,
    peer_name: str,
    *,
    check: Check = same_rows,
    rounds: int = 1,
    repeat_near: float | None = None,
    **fields: Any,
) -> Figure:
    """Each side's median run. `fields` are those of `Figure`, such as `target` and `aim`.

    There are three rounds if the first comes close to the target, or to `repeat_near`. If the outputs of the
    first round differ, the figure says so.
    """
    runs = [(ours(), peer())]
    mine, theirs = runs[0]
    try:
        compared = check(mine, theirs)
    except AssertionError as error:
        print(f"{measure}: {error}", file=sys.stderr)
        compared = DIFFERS
    if (
        target := repeat_near or fields.get("target")
    ) and mine.seconds + theirs.seconds < _LONG_ROUND_SECONDS:
        is_close = 1 / _CLOSE < theirs.seconds / mine.seconds / target < _CLOSE
        rounds = max(rounds, 3 if is_close else 1)
    while True:
        for timing in runs[-1]:
            timing.discard()
        if len(runs) == rounds or is_trial():
            break
        runs.append((ours(), peer()))
    mine, theirs = map(_median, zip(*runs))
    fields |= {"cpu": mine.cpu_seconds, "peer_cpu": theirs.cpu_seconds, "rounds": len(runs)}
    return Figure(measure, mine.seconds, theirs.seconds, peer_name, compared=compared, **fields)


def shared(job: Run) -> Run:
    """Replays the runs of an equal `PigJob` or `Command` in this topic, and runs it only for more."""
    runs, places = _shared_runs.setdefault(repr(job), []), itertools.count()

    def run() -> Timing:
        if (place := next(places)) == len(runs):
            runs.append(dataclasses.replace(job(), is_shared=True))
        return runs[place]

    return run


def forget_shared() -> None:
    _shared_runs.clear()


def extrapolated(job: Callable[[int], Run], few: int, sample: int, rows: int) -> Run:
    """Stands for `job(rows)`, which would take too long. Its output is that of `job(sample)`.

    The times follow the straight line through a run on `few` rows, which is nearly all start-up, and one on
    the `sample`. So start-up counts once.
    """

    def run() -> Timing:
        small, large = shared(job(few))(), job(sample)()

        def at_full_size(start: float, end: float) -> float:
            return start + max(0, end - start) * (rows - few) / max(1, sample - few)

        return dataclasses.replace(
            large,
            seconds=at_full_size(small.seconds, large.seconds),
            cpu_seconds=at_full_size(small.cpu_seconds, large.cpu_seconds),
        )

    return run


def _median(runs: Sequence[Timing]) -> Timing:
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]
