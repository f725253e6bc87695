"""Runs a test's script once more, with probes, after the test has its verdict."""

import copy
import fnmatch
import math
import posixpath
import shutil
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pigunit_py.coverage import counting
from pigunit_py.coverage.counting import Counts
from pigunit_py.coverage.outline import Outline
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Checked, Job, Measuring, Result
from pigunit_py.script.scan import FILE_COMMANDS, REFERENCE

_MOVES = {"cp", "mv", "copytolocal", "getmerge", "get"}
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
        measuring = Measuring(may_drop_results=not self._may_read_what_it_stored())
        result = engine.run(replace(self._job, aliases=sorted(self._checked.aliases)), measuring=measuring)
        shutil.rmtree(result.folder, ignore_errors=True)
        checked = {*result.measured["asked"], *self._checked_stores(result)}
        self.counts = counting.count(result.measured, self.outlines, checked, result.measured["kept"])

    def _may_read_what_it_stored(self) -> bool:
        """Whether the script might read back what it stores.

        A later LOAD or command can, and so can a function once a command such as `exec` has run the STORE.
        """
        main, *others = self.outlines
        first_store = min((step.start for step in main.steps if step.verb == "store"), default=math.inf)
        later = {step.verb for step in main.steps if step.start > first_store}
        later |= {each.command for each in main.script.statements if each.start > first_store}
        in_macros = {step.verb for step in main.steps if step.macro}
        elsewhere = in_macros.union(*({step.verb for step in outline.steps} for outline in others))
        return (
            main.script.is_python
            or bool(later & _MAY_READ or elsewhere & {"load", "store"})
            or any(isinstance(source, str) for source in self._job.given.values())
        )

    def _checked_stores(self, result: Result) -> Iterator[str]:
        paths = [result.folder / path.relative_to(self._folder) for path in self._checked.paths]
        # What an embedded script does with a result, and where a command moves one, is not in the plans.
        is_embedded, moved = self.outlines[0].script.is_python, set(self._moved_names())
        for store in result.stores:
            is_read = any(
                store.path.is_relative_to(each) or each.is_relative_to(store.path) for each in paths
            )
            if is_read or (paths and (is_embedded or _is_among(store.path, moved))):
                yield store.location
        if self._checked.stdout or (paths and is_embedded):
            yield from result.measured["dumped"]

    def _moved_names(self) -> Iterator[str]:
        """The parts of the paths that the script moves or copies."""
        for statement in (each for outline in self.outlines for each in outline.script.statements):
            words = [token.value for token in statement.tokens]
            if statement.command and _MOVES & {word.lower().lstrip("-") for word in words[:2]}:
                for source in words[1:-1]:
                    yield posixpath.basename(source.partition("/part-")[0].rstrip("/*"))


def _is_among(path: Path, names: Collection[str]) -> bool:
    return any(fnmatch.fnmatchcase(path.name, REFERENCE.sub("*", name)) for name in names)
