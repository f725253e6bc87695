"""The pytest plugin that --pig-coverage turns on: it adds up the runs of all tests, and reports on them."""

import os
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from pigunit_py.coverage import cobertura, counting, terminal
from pigunit_py.coverage.counting import Counts
from pigunit_py.coverage.measuring import MeasuredRun
from pigunit_py.coverage.outline import Outline
from pigunit_py.coverage.summary import FileCoverage, Totals
from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.model import Job, Result
from pigunit_py.runtime.own_files import DATA
from pigunit_py.script import sources
from pigunit_py.script.scan import Script

NAME = "pigkit-coverage"


class Recorder:
    def __init__(self, config: pytest.Config, root: Path, engine: Callable[[], Engine]) -> None:
        self._config, self._engine = config, engine
        self._root = root.resolve()
        self.is_paused = False  # while tests run again with planted bugs
        here, option = config.invocation_params.dir, config.option
        self._xml: Path | None = option.pig_coverage_xml and here / option.pig_coverage_xml
        self._html: Path | None = option.pig_coverage_html and here / option.pig_coverage_html
        self._least: float | None = option.pig_coverage_under
        self._sources: list[Path] = [(here / each).resolve() for each in option.pig_coverage_source]
        for missing in (source for source in self._sources if not source.exists()):
            raise pytest.UsageError(f"There is no {missing} to measure the coverage of.")
        if self._least is not None and not 0 <= self._least <= 100:
            raise pytest.UsageError(f"The least coverage is a percentage from 0 to 100, not {self._least:g}.")
        self._outlines: dict[Path | None, Outline] = {}  # of the files to report on
        self._called: set[str] = set()  # the macros that a script calls, also by way of others
        self._counts: Counts = {}  # of the runs that are over
        self._runs: list[tuple[MeasuredRun, Engine]] = []
        self._unmeasured: list[str] = []
        self._lines: list[str] = []
        self._faults: list[str] = []

    def add(self, engine: Engine, job: Job, result: Result) -> None:
        """Notes a test's run. It is measured once the test has checked some of it."""
        if self.is_paused:
            return
        outlines = []
        for path in dict.fromkeys(map(engine.original, result.script_files)):
            script = Script.read(path)
            # The engine's own folder holds a script that was given as text, and macros out of a jar.
            script.path = None if path.is_relative_to(result.folder.parent) else path
            outlines.append(self._outline(engine, script, sources.with_declared(script, result.params)))
        self._called |= _macros_called(outlines)
        if any(each.script.path in self._outlines and each.steps for each in outlines):
            self._runs.append((MeasuredRun(job, result, outlines), engine))

    def _outline(self, engine: Engine, script: Script, params: Mapping[str, str]) -> Outline:
        known = self._outlines.get(script.path)
        if known and known.script.text == script.text:
            return known
        outline = Outline(script, describing.parse(engine, script, params))
        if script.path and self.is_reported(script.path):
            self._outlines[script.path] = outline
            self._counts.pop(script.path, None)  # the counts were for the file's old text
        return outline

    def is_reported(self, path: Path) -> bool:
        if self._sources:
            return any(map(path.is_relative_to, self._sources))
        is_pigkits = path.is_relative_to(DATA / "scripts") and self._root != DATA
        temporary = self._config._tmp_path_factory.getbasetemp()  # type: ignore[attr-defined]
        return not is_pigkits and not path.is_relative_to(temporary)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """By now the test has its verdict, and its fixtures' files are still there."""
        for run, engine in self._runs:
            if run.has_new_checks and self._has_nothing_to_add(run):
                run.mark_as_measured()
            elif run.has_new_checks:
                try:
                    run.measure(engine)
                except Exception as error:  # whatever went wrong, the test has passed or failed without it
                    cause = error.cause if hasattr(error, "cause") else str(error) or repr(error)
                    self._unmeasured.append(f"{item.nodeid} was not measured: {cause}")
        over = [each for each in self._runs if each[0].is_over]
        self._runs = [each for each in self._runs if each not in over]
        for run, _ in over:
            counting.add(self._counts, self._counts_of(run))

    def _counts_of(self, run: MeasuredRun) -> Counts:
        current = {each.script.path for each in run.outlines if each in self._outlines.values()}
        return {path: counts for path, counts in run.counts.items() if path in current}

    def _all_counts(self) -> Counts:
        counts: Counts = {}
        for more in (self._counts, *(self._counts_of(run) for run, _ in self._runs)):
            counting.add(counts, more)
        return counts

    def _has_nothing_to_add(self, run: MeasuredRun) -> bool:
        """Whether all that the run can reach is covered already, and no report shows numbers of rows."""
        if self._xml or self._html:
            return False
        counts, called = self._all_counts(), _macros_called(run.outlines)
        return not any(
            FileCoverage("", each, counts.get(each.script.path, {}), each.by_macro.keys() - called).all_gaps
            for each in run.outlines
            if each.script.path in self._outlines
        )

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """An xdist worker has ended."""
        if (sent := getattr(node, "workeroutput", {}).get(NAME)) is None:
            self._unmeasured.append(f"The worker {node.gateway.id} crashed, and its tests were not measured.")
        else:
            self.merge(pickle.loads(sent))

    def exported(self) -> Any:
        """What this process has measured, for another to `merge`."""
        return self._outlines, self._called, self._all_counts(), self._unmeasured

    def merge(self, exported: Any) -> None:
        outlines, called, counts, unmeasured = exported
        for path, outline in outlines.items():
            for step in outline.steps:
                self._outlines.setdefault(path, outline).add_branches(step.span.start, step.branches)
        self._called |= called
        counting.add(self._counts, counts)
        self._unmeasured += unmeasured

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput[NAME] = pickle.dumps(self.exported())
        elif not self._config.option.collectonly and session.exitstatus != pytest.ExitCode.USAGE_ERROR:
            self._report()
            if self._faults and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("Pig coverage")
            terminalreporter.line("\n".join(self._lines))
            for line in self._unmeasured:
                terminalreporter.line(line, yellow=True)
            for line in self._faults:
                terminalreporter.line(line, red=True, bold=True)

    def _report(self) -> None:
        files = sorted(self.files(), key=lambda file: file.name)
        self._lines = list(terminal.lines(files)) if files else ["No test ran a script from a file."]
        percent = Totals.of(files).percent if files else 0
        if self._least is not None and percent < self._least:
            self._faults.append(
                f"Coverage is {int(percent * 100) / 100:g}%, which is under {self._least:g}%."
            )
        try:
            if self._xml:
                cobertura.write(files, self._root, self._xml)
                self._lines += ["", f"XML report: {self._xml}"]
            if self._html:
                from pigunit_py.coverage import pages  # Jinja takes a moment to import

                pages.write(files, self._html)
                self._lines += [""] * (not self._xml) + [f"HTML report: {self._html / 'index.html'}"]
        except OSError as error:
            self._faults.append(f"The coverage report cannot be written: {error}")

    def files(self) -> Iterator[FileCoverage]:
        for source in self._sources:
            for file in [source] if source.is_file() else map(Path.resolve, sources.scripts_in(source)):
                if file not in self._outlines:
                    self._outline(self._engine(), Script.read(file), {})
        counts = self._all_counts()
        for path, outline in self._outlines.items():
            if path and outline.steps:
                uncalled = () if self._sources else outline.by_macro.keys() - self._called
                yield FileCoverage(os.path.relpath(path, self._root), outline, counts.get(path, {}), uncalled)


def _macros_called(outlines: Sequence[Outline]) -> set[str]:
    """With "", which stands for the statements outside any macro."""
    macros = [""]
    for macro in macros:  # grows as calls are found
        macros += {step.callee for each in outlines for step in each.by_macro.get(macro, ())} - set(macros)
    return set(macros)
