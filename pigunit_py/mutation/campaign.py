"""The pytest plugin that --pig-mutate turns on: once the tests have passed, it tries them on each mutant."""

import functools
import itertools
import os
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from pigunit_py.coverage import recorder
from pigunit_py.engine import describing
from pigunit_py.errors import PigkitError
from pigunit_py.harness.pool import Pool
from pigunit_py.harness.session import Session
from pigunit_py.model import STORED, Job
from pigunit_py.mutation import planting, report
from pigunit_py.mutation.mutants import Mutant, mutants
from pigunit_py.mutation.planting import Score, Verdict
from pigunit_py.mutation.trials import Tester, Trial
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Model
from pigunit_py.script.scan import Script
from pigunit_py.script.source_map import Span

_BATCH = 5  # neighbouring bugs go to one process, which learns which tests catch them


@dataclass
class Survey:
    """What one test reaches."""

    seconds: float
    mutants: dict[Mutant, Path] = field(default_factory=dict)  # with the path by which it reads the file
    statements: set[Span] = field(default_factory=set)
    jobs: list[Job] = field(default_factory=list)  # those that were given rows, now without them
    notes: list[str] = field(default_factory=list)


class Campaign:
    def __init__(self, config: pytest.Config, coverage: recorder.Recorder) -> None:
        """`coverage` says which files count, and has their pages."""
        self._config, self._coverage, self._pig = config, coverage, Session.of(config)
        self._least: float | None = config.option.pig_mutate_under
        if self._least is not None and not 0 <= self._least <= 100:
            raise pytest.UsageError(f"The least score is a percentage from 0 to 100, not {self._least:g}.")
        if config.option.pig_update:
            raise pytest.UsageError("With --pig-update, a planted bug's result would be recorded as right.")
        if config.getoption("tx", None):  # xdist's workers
            raise pytest.UsageError("Planting bugs uses all cores by itself. Leave out -n, or give -n0.")
        self._trials: dict[Mutant, Trial] = {}
        self._passed: list[str] = []
        self._notes: list[str] = []
        self._lines: list[str] = []
        self._fault = "There is no score until every test passes with no bug planted."

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed and "pig" in report.keywords:
            self._passed.append(report.nodeid)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        self._tester = Tester(session)
        result = yield
        if self._config.option.collectonly:
            self._fault = ""
        elif not session.testsfailed:
            try:
                self._try_all()
                self._fault = self._report()
            except (PigkitError, OSError) as error:
                self._fault = f"There is no score. {error}"
            session.testsfailed += bool(self._fault)
        return result

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("Planted bugs")
        for line in self._lines:
            terminalreporter.line(line)
        for line in dict.fromkeys(self._notes):
            terminalreporter.line(line, yellow=True)
        terminalreporter.line(self._fault, red=True, bold=True)

    def _try_all(self) -> None:
        pool = Pool.of(self._config)
        surveys = dict(zip(self._passed, pool.map(self.survey, self._passed)))
        for test, survey in surveys.items():
            self._notes += survey.notes
            for mutant, path in survey.mutants.items():
                self._trials.setdefault(mutant, Trial(mutant)).tests[test] = path
        trials = list(self._trials.values())
        self._add_other_callers(surveys)
        for job in {
            (job.script, *job.params.items()): job for it in surveys.values() for job in it.jobs
        }.values():
            self._add_unreached(job)
        for trial in trials:
            trial.seconds = {test: surveys[test].seconds for test in trial.tests}
        batches = [trials[at : at + _BATCH] for at in range(0, len(trials), _BATCH)]
        verdicts = itertools.chain.from_iterable(pool.map(self.judge, batches))
        terminal: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        for number, trial in enumerate(trials, 1):
            if terminal and terminal.isatty():
                terminal.rewrite(f"Planting bug {number} of {len(trials)}", erase=True)
            trial.verdict, trial.killer = next(verdicts)
        pool.everywhere(self.check_killers)

    def survey(self, test: str) -> Survey:
        """Runs the test again, to learn its jobs. This and the next two may be called in any process."""
        self._coverage.is_paused = True
        attempt = self._tester.unmutated(test)
        survey = Survey(attempt.seconds)
        if attempt.needs_allowance:
            survey.notes.append(f"{test} is left out: with `allow`, a bug could change real data.")
            return survey
        for job in attempt.jobs:
            if Script.read(job.script).is_python:
                survey.notes.append(f"{test} runs embedded Python, in which no bugs are planted.")
            elif attempt.outcome == "passed":
                model, steps = self._steps(job)
                survey.mutants |= {reported: mutant.path for mutant, reported in self._mutants(model, steps)}
                run = [each.statement for each in steps if each.statement and not each.statement.is_replaced]
                survey.statements |= {it.span for it in run if it.span}
                survey.jobs += [replace(job, given={})] * bool(job.given)
        return survey

    def judge(self, trials: list[Trial]) -> list[tuple[Verdict, str]]:
        self._coverage.is_paused = True
        return list(map(self._tester.judge, trials))

    def check_killers(self) -> None:
        self._tester.check_killers()

    def _add_other_callers(self, surveys: dict[str, Survey]) -> None:
        """A column is swapped for one of its type, and types vary with a macro's caller. Any may notice."""
        by_file: dict[Path, list[Trial]] = {}
        for mutant, trial in self._trials.items():
            by_file.setdefault(mutant.path, []).append(trial)
        original = functools.cache(self._pig.engine.original)
        for test, span in ((test, span) for test, each in surveys.items() for span in each.statements):
            for trial in by_file.get(original(span.path), []) if span.path else []:
                if span.path and span.start <= trial.mutant.span.start < span.end and test not in trial.tests:
                    trial.tests[test] = span.path
                    trial.other_callers.add(test)

    def _add_unreached(self, job: Job) -> None:
        """Bugs in the statements that every test replaces by given rows are missed too."""
        reached = {each.span for each, trial in self._trials.items() if trial.tests}
        for mutant, reported in self._mutants(*self._steps(job)):
            if reported.span not in reached and reported not in self._trials:
                is_refused = planting.is_refused(self._pig.engine, planting.planted(job, mutant))
                verdict = Verdict.REFUSED if is_refused else Verdict.UNREACHED
                self._trials[reported] = Trial(reported, verdict=verdict)

    def _steps(self, job: Job) -> tuple[Model, list[op.Operator]]:
        model = describing.describe(self._pig.engine, job)
        is_refused = any(each.is_certain for each in model.problems)  # as the test expects
        return model, [] if is_refused else _reached(model, job.aliases)

    def _mutants(self, model: Model, steps: Sequence[op.Operator]) -> Iterator[tuple[Mutant, Mutant]]:
        """Each mutant in a file that counts, and the same at that file's real path."""
        engine = self._pig.engine
        for mutant in mutants(model, steps):
            path = engine.original(mutant.path)
            # The engine's own folder holds a script that was given as text, and macros out of a jar.
            if self._coverage.is_reported(path) and not path.is_relative_to(engine.python_lines.parent):
                yield mutant, replace(mutant, span=replace(mutant.span, path=path), statements=[])

    def _report(self) -> str:
        """Returns what fails the run, if anything."""
        root, here, option = self._pig.root.resolve(), self._config.invocation_params.dir, self._config.option
        files: dict[str, list[Trial]] = {}
        for mutant in sorted(self._trials, key=lambda each: (each.path, each.span.start)):
            files.setdefault(os.path.relpath(mutant.path, root), []).append(self._trials[mutant])
        self._lines = list(report.lines(files, self._pig.shown))
        if option.pig_mutate_json:
            report.write_json(files, root, here / option.pig_mutate_json)
            self._lines.append(f"JSON report: {here / option.pig_mutate_json}")
        if option.pig_mutate_html:
            covered = sorted(self._coverage.files(), key=lambda file: file.name)
            report.write_html(files, covered, here / option.pig_mutate_html)
            self._lines.append(f"HTML report: {here / option.pig_mutate_html / 'index.html'}")
        percent = Score.of(trial.verdict for trial in self._trials.values()).percent
        if self._least is None or percent >= self._least:
            return ""
        return f"The score is {int(percent * 100) / 100:g}%, which is under {self._least:g}%."


def _reached(model: Model, aliases: Sequence[str]) -> list[op.Operator]:
    """All that leads to a STORE, a DUMP or one of the aliases; or all, if the plan renames one of those."""
    wanted = set(aliases) - {STORED}
    results = [each for each in model.operators if isinstance(each, op.Store) or each.alias in wanted]
    return op.upstream(results) if wanted <= {each.alias for each in results} else model.operators
