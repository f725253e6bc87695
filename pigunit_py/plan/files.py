"""Whether a script loads a location that it also changes.

If it does not, an alias's rows can be computed without the script's STOREs and file commands.
"""

import fnmatch
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.plan.model import Command, Model
from pigunit_py.plan.operators import Load, Operator, Store
from pigunit_py.plan.syntax import Statement
from pigunit_py.script.locations import load_paths, without_file_scheme
from pigunit_py.script.scan import Kind

_COPYING = ("Copy", "CopyFromLocal", "CopyToLocal", "-cp", "-put", "-get", "-copyFromLocal", "-copyToLocal")
_READING = ("-ls", "-cat", "-text", "-du", "-test")
_BRACES = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Overlaps:
    may_load_own_changes: bool  # also true wherever the model does not tell
    changed_input: str | None  # a location that the script loads, and then changes


def overlaps(model: Model, folder: Path) -> Overlaps:
    uses = list(_uses(model))
    pairs = [
        (loaded, changed_at > loaded_at)
        for loaded_at, (is_load, loaded) in enumerate(uses)
        for changed_at, (is_also_load, changed) in enumerate(uses)
        if is_load and not is_also_load and overlap(loaded, changed, folder)
    ]
    commands = {each.name for each in model.in_order() if isinstance(each, Command)}
    values = {each.value.kind for script in model.scripts for each in script.declarations()}
    # `cd` moves what later locations mean, and Pig's own Grunt runs the commands of a nested script.
    is_unsure = bool(model.problems or commands & {"CD", "Script"}) or Kind.BACKTICKS in values
    changed_input = next(
        (without_file_scheme(loaded).removeprefix(f"{folder}/") for loaded, is_later in pairs if is_later),
        None,
    )
    return Overlaps(is_unsure or bool(pairs), changed_input)


def overlap(one: str, other: str, folder: Path = Path()) -> bool:
    """Whether two locations, each perhaps a list with wildcards, may share a file."""
    return any(overlapping([one], [other], folder))


def overlapping(
    ones: Sequence[str], others: Sequence[str], folder: Path = Path()
) -> Iterator[tuple[int, int]]:
    """The indexes of each pair that overlaps."""
    paths = [enumerate(_paths(each, folder) for each in side) for side in (ones, others)]
    for (one, lefts), (other, rights) in itertools.product(*paths):
        if any(all(map(_may_match, left, right)) for left in lefts for right in rights):
            yield one, other


def _uses(model: Model) -> Iterator[tuple[bool, str]]:
    """Each location in the script's order, and whether it is loaded, or else changed."""
    operators: dict[Statement | None, list[Operator]] = {}
    for operator in model.operators:
        operators.setdefault(operator.statement, []).append(operator)
    for step in model.in_order():
        if isinstance(step, Command):
            yield from ((False, each) for each in _changed_by(step))
        elif not step.is_replaced:
            files = [each for each in operators.get(step, ()) if isinstance(each, Load | Store)]
            yield from ((isinstance(each, Load), each.location) for each in files)


def _changed_by(command: Command) -> list[str]:
    action, *paths = command.arguments if command.name == "FsCommand" else (command.name, *command.arguments)
    if action in _COPYING:
        return paths[-1:]
    is_change = action in ("Move", "Mkdir", "Remove") or (
        command.name == "FsCommand" and action not in _READING
    )
    return [
        each for each in paths[: 1 if action == "Remove" else None] if is_change and not each.startswith("-")
    ]


def _may_match(one: str, other: str) -> bool:
    are_patterns = "*" in one and "*" in other
    return one == other or are_patterns or fnmatch.fnmatchcase(one, other) or fnmatch.fnmatchcase(other, one)


def _paths(location: str, folder: Path) -> list[tuple[str, ...]]:
    """The parts of each path that a location lists. `*` takes the place of every other wildcard."""
    pending, paths = load_paths(without_file_scheme(location)), []
    for each in pending:  # grows as braces are spelled out
        if braces := _BRACES.search(each):
            pending += [
                f"{each[: braces.start()]}{one}{each[braces.end() :]}" for one in braces[1].split(",")
            ]
        else:
            paths.append(Path(os.path.realpath(folder / re.sub(r"\?|\[[^/]*\]", "*", each))).parts)
    return paths
