"""Runs pytest's tests again with each mutant in place."""

import shutil
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from pigunit_py.errors import PigkitError
from pigunit_py.harness.session import Session
from pigunit_py.harness.triple import Triple
from pigunit_py.model import Job, Result
from pigunit_py.mutation import planting
from pigunit_py.mutation.mutants import Mutant
from pigunit_py.mutation.planting import Verdict
from pigunit_py.script.scan import Script

# A test with a mutant may take ten times as long as without, and so much more: its JVM may be a new one.
_SPARE_SECONDS = 20


@dataclass
class Trial:
    """One bug, and the tests that reach it."""

    mutant: Mutant  # at its place in the file to report
    tests: dict[str, Path] = field(default_factory=dict)  # each may reach the file by another path
    seconds: dict[str, float] = field(default_factory=dict)  # of each test without a mutant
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
        self._killers: dict[tuple[Path, int], str] = {}  # the last one on each line
        self._tries = Counter[tuple[Path, str]]()  # of each file's bugs, by each test
        self._kills = Counter[tuple[Path, str]]()

    def unmutated(self, test: str) -> Attempt:
        attempt = self._attempt(test)
        if attempt.outcome == "failed":
            raise PigkitError(
                f"{test} varies from run to run: it passed, and then failed with no bug planted."
            )
        return attempt

    def check_killers(self) -> None:
        """A test that caught a bug may have failed for another cause."""
        for test in sorted({test for _, test in self._kills}):
            self.unmutated(test)

    def judge(self, trial: Trial) -> tuple[Verdict, str]:
        """Also gives the test that caught the bug."""
        span, path, verdict = trial.mutant.span, trial.mutant.path, Verdict.UNREAD

        def rank(test: str) -> tuple[bool, float]:
            """First the test that caught this line's last bug, then those that catch most in a second."""
            chance = (self._kills[path, test] + 1) / (self._tries[path, test] + 2)
            return test != self._killers.get((path, span.line)), trial.seconds[test] / chance

        for test in sorted(trial.tests, key=rank):
            mutant = replace(trial.mutant, span=replace(span, path=trial.tests[test]))
            attempt = self._attempt(test, mutant, trial.seconds[test])
            self._tries[path, test] += 1
            if Verdict.REFUSED in attempt.verdicts:
                verdict = Verdict.REFUSED
                if test not in trial.other_callers:
                    break
            elif attempt.outcome == "failed":
                self._kills[path, test] += 1
                self._killers[path, span.line] = test
                return Verdict.TIMEOUT if Verdict.TIMEOUT in attempt.verdicts else Verdict.KILLED, test
            elif verdict is Verdict.UNREAD and attempt.verdicts - {Verdict.UNREAD}:
                verdict = Verdict.SURVIVED
        return verdict, ""

    def _attempt(self, test: str, mutant: Mutant | None = None, seconds: float = 0) -> Attempt:
        """Every fixture is made anew, since one that tests share may run the script."""
        attempt, started, run_job = Attempt(), time.monotonic(), self._pig.run
        folders: list[Path] = []

        def run(job: Job) -> Result:
            if job.sandbox.allow:
                attempt.needs_allowance = True
                pytest.skip("a mutant could change things outside the test")
            attempt.jobs.append(job)
            if not mutant and isinstance(self._items[test], Triple) and Script.read(job.script).is_python:
                pytest.skip("its only script gets no mutants")
            if not mutant:
                return run_job(job)
            left = started + 10 * seconds + _SPARE_SECONDS - time.monotonic()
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
