"""Runs pytest's tests again with each mutant in place, here and in other processes."""

import contextlib
import multiprocessing
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from pigunit_py.errors import PigkitError
from pigunit_py.harness.session import Session
from pigunit_py.model import Job, Result
from pigunit_py.mutation import planting
from pigunit_py.mutation.mutants import Mutant
from pigunit_py.mutation.planting import Verdict

# A test with a mutant may take ten times as long as without, and so much more: its JVM may be a new one.
_SPARE_SECONDS = 20
_TRIALS_PER_PROCESS = 50  # fewer would be over before another JVM is warm


@dataclass
class Trial:
    """One bug, and the tests that reach it."""

    mutant: Mutant  # at its place in the file to report
    tests: dict[str, Mutant] = field(default_factory=dict)  # each may reach the file by another path
    other_callers: set[str] = field(default_factory=set)  # tests whose schemas the bug may not fit
    verdict: Verdict = Verdict.UNREACHED
    killer: str = ""


@dataclass
class Attempt:
    """One run of one test."""

    jobs: list[Job] = field(default_factory=list)
    verdicts: set[Verdict] = field(default_factory=set)  # what each job says of the mutant, by itself
    outcome: str = "passed"
    needs_allowance: bool = False
    seconds: float = 0


class Tester:
    """Runs the tests of one pytest process."""

    def __init__(self, session: pytest.Session) -> None:
        self._pig = Session.of(session.config)
        self._items = {item.nodeid: item for item in session.items}
        self._seconds: dict[str, float] = {}  # of each test without a mutant
        self._killers: dict[tuple[Path, int], str] = {}  # the last one on each line

    def unmutated(self, test: str) -> Attempt:
        attempt = self._attempt(test, None)
        if attempt.outcome == "failed":
            raise PigkitError(
                f"{test} varies from run to run: it passed, and then failed with no bug planted."
            )
        self._seconds[test] = attempt.seconds
        return attempt

    def judge(self, trial: Trial) -> tuple[Verdict, str]:
        """Also gives the test that caught the bug. The likeliest to do so goes first, then the quickest."""
        line, verdict = (trial.mutant.path, trial.mutant.span.line), Verdict.UNREAD

        def rank(test: str) -> tuple[bool, bool, float]:
            return test in trial.other_callers, test != self._killers.get(line), self._seconds.get(test, 0)

        for test in sorted(trial.tests, key=rank):
            if test not in self._seconds:  # in a new process
                self.unmutated(test)
            attempt = self._attempt(test, trial.tests[test])
            if Verdict.REFUSED in attempt.verdicts:
                return Verdict.REFUSED, ""
            if attempt.outcome == "failed":
                self._killers[line] = test
                return Verdict.TIMEOUT if Verdict.TIMEOUT in attempt.verdicts else Verdict.KILLED, test
            if attempt.verdicts - {Verdict.UNREAD}:
                verdict = Verdict.SURVIVED
        return verdict, ""

    def _attempt(self, test: str, mutant: Mutant | None) -> Attempt:
        """Every fixture is made anew, since one that tests share may run the script."""
        attempt, started, run_job = Attempt(), time.monotonic(), self._pig.run
        folders: list[Path] = []

        def run(job: Job) -> Result:
            if job.sandbox.allow:
                attempt.needs_allowance = True
                pytest.skip("a mutant could change things outside the test")
            attempt.jobs.append(job)
            if not mutant:
                return run_job(job)
            left = started + 10 * self._seconds[test] + _SPARE_SECONDS - time.monotonic()
            job = replace(planting.planted(job, mutant), timeout=min(job.timeout, max(left, 0)))
            try:
                result = run_job(job)
            except PigkitError as error:
                attempt.verdicts.add(planting.verdict_on_error(self._pig.engine, job, error))
                raise
            folders.append(result.folder)
            attempt.verdicts.add(Verdict.SURVIVED if planting.was_read(mutant, result) else Verdict.UNREAD)
            return result

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self._pig, "run", run)
            patch.setattr(self._pig.config.option, "tbstyle", "native")  # the quickest, and nobody reads it
            patch.setattr(self._items[test], "_report_sections", [])  # or what it prints piles up
            outcomes = {each.outcome for each in runtestprotocol(self._items[test], log=False, nextitem=None)}
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        attempt.outcome = min(outcomes, key=["failed", "skipped", "passed"].index)
        attempt.seconds = time.monotonic() - started
        return attempt


def judge_all(config: pytest.Config, tester: Tester, trials: Sequence[Trial]) -> Iterator[int]:
    """Gives each trial its verdict, on all cores. Meanwhile it yields how many have been started."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    claims, params = Session.of(config).evidence_folder(), config.invocation_params
    numbers = _unclaimed(claims, len(trials))
    with contextlib.ExitStack() as stack:
        workers = []
        for other in range(min(cores - 1, len(trials) // _TRIALS_PER_PROCESS)):
            process = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            workers.append(process.submit(_Worker(trials, claims, other).main, params.dir, params.args))
        stack.callback(list, numbers)  # after an error, this leaves none for the others
        for number in numbers:
            yield number
            trials[number].verdict, trials[number].killer = tester.judge(trials[number])
        for number, verdict in (each for worker in workers for each in worker.result().items()):
            trials[number].verdict, trials[number].killer = verdict


def _unclaimed(claims: Path, count: int) -> Iterator[int]:
    """A trial belongs to the process that first makes a file of its number."""
    for number in range(count):
        with contextlib.suppress(FileExistsError):
            (claims / str(number)).touch(exist_ok=False)
            yield number


class _Worker:
    """A plugin for another process, which collects the same tests and has an engine of its own."""

    def __init__(self, trials: Sequence[Trial], claims: Path, number: int) -> None:
        self._trials, self._claims = trials, claims
        self._temporary = claims / f"worker{number}"
        self._verdicts: dict[int, tuple[Verdict, str]] = {}
        self._error: Exception | None = None

    def main(self, folder: Path, arguments: Sequence[str]) -> dict[int, tuple[Verdict, str]]:
        os.chdir(folder)
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            pytest.main(list(arguments), plugins=[self])
        if self._error:
            raise self._error
        return self._verdicts

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """The reports are for the first process to write, and pytest would empty a shared --basetemp."""
        config.option.basetemp = self._temporary
        for name in vars(config.option):
            if name.startswith(("pig_coverage", "pig_mutate")):
                setattr(config.option, name, None)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        tester = Tester(session)
        try:
            for number in _unclaimed(self._claims, len(self._trials)):
                self._verdicts[number] = tester.judge(self._trials[number])
        except Exception as error:  # pytest would only print it
            self._error = PigkitError(f"In a second process: {error}")
        return True
