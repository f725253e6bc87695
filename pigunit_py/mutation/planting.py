"""Runs a job with a mutant in place of the user's text, which stays as it is."""

from dataclasses import replace

from pigunit_py.engine.task import edited_copy
from pigunit_py.harness import sorting
from pigunit_py.model import Job, Relation, Result
from pigunit_py.mutation.mutants import Mutant
from pigunit_py.rows.comparison import Actual, Rules

_USUAL = Rules()


def planted(job: Job, mutant: Mutant) -> Job:
    """The job with this bug, whether that is in its script or in a file that the script imports or runs."""
    return replace(job, sandbox=replace(job.sandbox, edited={mutant.path: mutant.script_text}))


def was_read(mutant: Mutant, result: Result) -> bool:
    """False for a macro file in a jar, and for a file that is `run` from another such file."""
    return edited_copy(result.folder, mutant.path) in result.script_files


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
