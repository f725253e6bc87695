"""The one rule for a mistyped parameter, under `pigkit run` and in tests."""

import itertools
import re
from collections.abc import Collection

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.script import parameters, sources
from pigunit_py.script.scan import REFERENCE, Script


def check(job: Job, label: str, optional: Collection[str] = ()) -> None:
    """Refuses an unused name that is one typo away from a parameter left at its default.

    A name that is merely unused is allowed, since scripts share sets of parameters.
    `optional` names the parameters that have a default although the script gives them none.
    """
    if not job.params:
        return
    main = Script.read(job.script)
    if job.params.keys() <= {each.name for each in main.references()}:
        return
    values = parameters.resolve(job, None, in_test=False).values
    found = sources.of_job(job, main, values)
    if not found.is_complete:
        return
    used = {each.name for script in found.scripts for each in script.references()}
    in_files = " ".join(parameters.in_param_files(job.param_files).values())
    used |= {each[1] or each[2] for each in REFERENCE.finditer(in_files)}
    defaults = _defaults(found.scripts) - {"OUTPUT"}  # pigkit sets it
    left_at_default = (defaults.union(optional) & used) - values.keys()
    for name, meant in itertools.product(
        sorted(job.params.keys() - used - defaults), sorted(left_at_default)
    ):
        if _is_typo(name, meant):
            raise PigkitError(
                f"{label}: nothing uses the parameter '{name}', and '{meant}' is left at its default. "
                f"Did you mean '{meant}'? If not, set both."
            )


def _defaults(scripts: Collection[Script]) -> set[str]:
    return {each.name for script in scripts for each in script.declarations() if each.is_default}


def _is_typo(typed: str, meant: str) -> bool:
    """Whether the names differ only in case, in `_`, or by one letter swapped, added, dropped or changed.

    Pairs that people do use together are no typos: MIN_AGE and MAX_AGE, DAY1 and DAY2, X_MIN and Y_MIN.
    """
    one, other = (name.lower().replace("_", "") for name in (typed, meant))
    if one == other:
        return True
    start = _shared_length(one, other)
    end = _shared_length(one[start:][::-1], other[start:][::-1])
    wrong, right = one[start : len(one) - end], other[start : len(other) - end]
    if len(other) < 3 or not (wrong + right).isalpha():
        return False
    if len(wrong) == 2 and wrong == right[::-1]:
        return True
    has_initial = any(re.search(r"(?:^|_)[a-z](?:_|$)", name.lower()) for name in (typed, meant))
    if has_initial or not start:
        return False
    return len(wrong + right) == 1 or (len(wrong) == len(right) == 1 and end > 0 and len(other) > 4)


def _shared_length(one: str, other: str) -> int:
    return len(list(itertools.takewhile(bool, map(str.__eq__, one, other))))
