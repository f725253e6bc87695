"""Runs a job with a mutant in place of the user's text, which stays as it is."""

import enum
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pigunit_py.engine import describing
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.task import edited_copy
from pigunit_py.errors import PigkitError
from pigunit_py.harness import sorting
from pigunit_py.model import Job, PigError, Relation, Result, RunError
from pigunit_py.mutation.mutants import Mutant
from pigunit_py.rows.comparison import Actual, Rules

_USUAL = Rules()


class Verdict(enum.StrEnum):
    """The values are the names in Stryker's report."""

    KILLED = "Killed"
    TIMEOUT = "Timeout"  # or the JVM died, as when it runs out of memory
    SURVIVED = "Survived"
    UNREACHED = "NoCoverage"
    REFUSED = "CompileError"
    UNREAD = "Ignored"  # see `was_read`

    @property
    def is_missed(self) -> bool:
        return self in (Verdict.SURVIVED, Verdict.UNREACHED)


@dataclass(frozen=True)
class Score:
    caught: int
    counted: int

    @classmethod
    def of(cls, verdicts: Iterable[Verdict]) -> "Score":
        counted = [each for each in verdicts if each not in (Verdict.REFUSED, Verdict.UNREAD)]
        return cls(sum(not each.is_missed for each in counted), len(counted))

    @property
    def percent(self) -> float:
        return 100 * self.caught / self.counted if self.counted else 0

    def __str__(self) -> str:
        """Rounded down, so that 100% means that none was missed."""
        return f"{self.caught} of {self.counted} bugs caught" + f" ({int(self.percent)}%)" * bool(
            self.counted
        )


def planted(job: Job, mutant: Mutant) -> Job:
    """The job with this bug, whether that is in its script or in a file that the script imports or runs."""
    return replace(job, sandbox=replace(job.sandbox, edited={mutant.path: mutant.script_text}))


def was_read(mutant: Mutant, result: Result) -> bool:
    """False for a macro file in a jar, and for a file that is `run` from another such file."""
    return edited_copy(result.folder, mutant.path) in result.script_files


def is_refused(engine: Engine, job: Job) -> bool:
    return bool(describing.describe(engine, job).problems)


def verdict_on_error(engine: Engine, job: Job, error: PigkitError) -> Verdict:
    """For a job with a mutant, which did not run to its end."""
    if isinstance(error, PigError):
        return Verdict.REFUSED if is_refused(engine, job) else Verdict.KILLED
    return Verdict.TIMEOUT if isinstance(error, RunError) else Verdict.KILLED


def verdict(engine: Engine, job: Job, mutant: Mutant, right: Result, rules: Rules = _USUAL) -> Verdict:
    """Tries one mutant outside pytest. `right` is what the job gives without it."""
    try:
        result = engine.run(job := planted(job, mutant))
    except PigkitError as error:
        return verdict_on_error(engine, job, error)
    shutil.rmtree(result.folder, ignore_errors=True)
    if not was_read(mutant, result):
        return Verdict.UNREAD
    return Verdict.KILLED if differ(right, result, rules) else Verdict.SURVIVED


def differ(right: Result, other: Result, rules: Rules = _USUAL) -> bool:
    """Whether a triple that had recorded the aliases of `right` would fail on `other`."""
    return any(
        alias not in other.relations or relations_differ(relation, other.relations[alias], rules)
        for alias, relation in right.relations.items()
    )


def relations_differ(right: Relation, other: Relation, rules: Rules = _USUAL) -> bool:
    expected, actual = (
        Actual.of(it.schema, it.rows, it.order, rules, it.bag_orders) for it in (right, other)
    )
    recorded, current = (list(sorting.of_result("", each)) for each in (right, other))
    has_lost_sort = rules.ordered is not False and any(sorting.lost(recorded, current))
    return has_lost_sort or actual.difference(expected.rows) is not None
