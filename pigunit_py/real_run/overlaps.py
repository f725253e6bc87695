"""Whether a script loads a path that it also changes, going by its text.

If it does not, an alias's rows can be computed without the script's STOREs and file commands.
"""

import fnmatch
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.real_run import places
from pigunit_py.script import sources
from pigunit_py.script.locations import load_paths
from pigunit_py.script.scan import FILE_COMMANDS, NamedPath, Script

_CHANGING = {"store", *FILE_COMMANDS} - {"cat", "cd", "ls"}
_COPYING = ("cp", "copyfromlocal", "copytolocal", "-cp", "-put", "-get", "-copyfromlocal", "-copytolocal")


@dataclass(frozen=True)
class Overlaps:
    may_load_own_changes: bool  # also true wherever the text does not tell
    changed_input: str | None  # a path that the script loads, and then changes


def find(script: Path | str, params: Mapping[str, str], folder: Path) -> Overlaps:
    found = sources.follow(Script.read(script), [folder], params)
    known = found.params
    named = [(script, each) for script in found.scripts for each in script.paths()]
    loads = [(script, each) for script, each in named if each.use == "load"]
    changes = [(script, each) for script, each in named if _is_change(each)]
    # `cd` moves what later paths mean, and Pig's own parser runs the commands of a nested script.
    may_overlap = not found.is_complete or any(
        each.use == "cd" or (each.use in FILE_COMMANDS and script is not found.scripts[0])
        for script, each in named
    )
    changed_input = None
    for load_script, load in loads:
        loaded = sources.substituted(load.token.value, known)
        for change_script, change in changes:
            changed = sources.substituted(change.token.value, known)
            is_later = change_script is load_script and change.token.start > load.token.start
            if "$" in loaded + changed:
                may_overlap |= not is_later or bool(_in_macro(load_script, load))
            elif _overlap(_paths(loaded, folder), _paths(changed, folder)):
                may_overlap = True
                changed_input = loaded if is_later else changed_input
    return Overlaps(may_overlap, changed_input)


def _in_macro(script: Script, path: NamedPath) -> bool:
    """In a macro, the order of the text is not the order in which statements run."""
    return not any(path.statement is each for each in script.statements)


def _is_change(path: NamedPath) -> bool:
    tokens = path.statement.tokens
    action = tokens[1].text.lower() if path.use == "fs" else path.use
    if action in _COPYING:
        return path.token is tokens[-1]
    return path.use in _CHANGING and action not in ("-ls", "-cat", "-text", "-du", "-test")


def _overlap(one: list[tuple[str, ...]], other: list[tuple[str, ...]]) -> bool:
    """Whether a path in one list may be the same as a path in the other, or lie inside it."""
    return any(all(map(_may_match, left, right)) for left in one for right in other)


def _may_match(one: str, other: str) -> bool:
    are_patterns = "*" in one and "*" in other
    return one == other or are_patterns or fnmatch.fnmatchcase(one, other) or fnmatch.fnmatchcase(other, one)


def _paths(location: str, folder: Path) -> list[tuple[str, ...]]:
    """The parts of each path in a list of them. `*` takes the place of every kind of wildcard."""
    paths = []
    for each in load_paths(location):
        # Where braces hold a `/`, nothing after them is known.
        pattern = re.sub(r"\?|\[[^/]*\]|\{[^/]*\}|\{.*", "*", each)
        paths.append(Path(os.path.realpath(places.local_path(pattern, folder))).parts)
    return paths
