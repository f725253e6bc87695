"""Runs a test's script once more, with probes, after the test has its verdict."""

import copy
import math
import shutil
import weakref
from collections.abc import Sequence
from dataclasses import replace

from pigunit_py.coverage import counting
from pigunit_py.coverage.counting import Counts, Launch
from pigunit_py.coverage.outline import Outline, branches_of
from pigunit_py.coverage.stored_files import StoredFiles
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Checked, Job, Measuring, Result
from pigunit_py.plan.operators import Operator
from pigunit_py.script.scan import FILE_COMMANDS

_MAY_READ = {"load", "mapreduce", "dump", "exec", "run", "sh", "illustrate", *FILE_COMMANDS}


class MeasuredRun:
    """One run of a script. Several tests may check its rows, if a fixture made it."""

    def __init__(self, job: Job, result: Result, outlines: Sequence[Outline]) -> None:
        """`outlines` has the script's own first, and then those of the files that it uses."""
        self.outlines = outlines
        self.counts: Counts = {}
        self._job = job
        self._folder = result.folder
        self._result = weakref.ref(result)
        self._checked = result.checked
        self._measured = Checked()

    @property
    def has_new_checks(self) -> bool:
        return self._checked != self._measured

    @property
    def is_over(self) -> bool:
        """Whether the run's Result has been garbage collected, so that no test can check more of it."""
        return self._result() is None

    def mark_as_measured(self) -> None:
        self._measured = copy.deepcopy(self._checked)

    def measure(self, engine: Engine) -> None:
        """Raises PigkitError if the script cannot be run again."""
        self.mark_as_measured()
        for outline in self.outlines:
            if (path := outline.script.path) and outline.script.read(path).text != outline.script.text:
                raise PigkitError(f"{path} has changed since the test ran it.")
        files = StoredFiles(self._folder.parent)
        measuring = Measuring(not self._may_read_what_it_stored(), files.note)
        result = engine.run(replace(self._job, aliases=sorted(self._checked.aliases)), measuring=measuring)
        try:
            launches = [Launch(each, self.outlines) for each in result.measured["launches"]]
            files.stores = {store: each.files[store] for each in launches for store in each.stores}
            self.counts = counting.count(launches, self._checked_stores(result, files), files.writers)
        finally:
            shutil.rmtree(result.folder, ignore_errors=True)
        self._add_branches(launches)

    def _add_branches(self, launches: Sequence[Launch]) -> None:
        by_script = {outline.script: outline for outline in self.outlines}
        outermost = [each for launch in launches for each in launch.batch.statements]
        for statement in (each for outer in outermost for each in outer.walk()):
            if statement.span and not statement.is_replaced:
                by_script[statement.span.script].add_branches(statement.span.start, branches_of(statement))

    def _may_read_what_it_stored(self) -> bool:
        """Whether the script might read back what it stores.

        A later LOAD or command can, and so can a function once a command such as `exec` has run the STORE.
        """
        main, *others = self.outlines
        first_store = min((step.span.start for step in main.steps if step.verb == "STORE"), default=math.inf)
        later = {step.verb.lower() for step in main.steps if step.span.start > first_store}
        later |= {each.command for each in main.script.statements if each.start > first_store}
        in_macros = {step.verb for step in main.steps if step.macro}
        elsewhere = in_macros.union(*({step.verb for step in outline.steps} for outline in others))
        return (
            main.script.is_python
            or bool(later & _MAY_READ or elsewhere & {"LOAD", "STORE", "MAPREDUCE"})
            or any(isinstance(source, str) for source in self._job.given.values())
        )

    def _checked_stores(self, result: Result, files: StoredFiles) -> set[Operator]:
        paths = [result.folder / path.relative_to(self._folder) for path in self._checked.paths]
        # What an embedded script does with a result is not in the plans.
        counts_all = bool(paths) and self.outlines[0].script.is_python
        locations = {
            *result.measured["asked"],
            *result.measured["dumped"] * (self._checked.stdout or counts_all),
        }
        locations |= {store.location for store in result.stores if counts_all}
        never_written = {
            store.location
            for store in result.stores
            if any(store.path.is_relative_to(each) or each.is_relative_to(store.path) for each in paths)
        }
        return files.writers(files.note(paths)) | {
            store
            for store, written in files.stores.items()
            if store.location in locations or (not written and store.location in never_written)
        }
