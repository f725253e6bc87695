"""Finds a parameter whose mistyped name would leave a %default in force."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.runtime import library

_REFERENCE = re.compile(r"\$\{?(\w+)\}?", re.ASCII)
_DEFAULT = re.compile(r"%default\s+(\w+)", re.IGNORECASE)
_SET_IN_FILE = re.compile(r"^[ \t]*(\w+)[ \t]*=", re.MULTILINE)
_COMMENT = re.compile(r"('(?:[^'\\\n]|\\.)*'|`[^`]*`)|--[^\n]*|(?<!\S)/\*.*?\*/", re.DOTALL)
_OTHER_FILE = re.compile(
    r"\bimport\s*'([^']*)'|(?:(?:^|[;}])[ \t]*(?:run|exec)|[ \t]-script)[ \t]+([^;\s][^;\n]*)",
    re.IGNORECASE | re.MULTILINE,
)


class _UnknownFile(Exception):
    """The script reads Pig Latin that only Pig can find."""


def check(job: Job, label: str) -> None:
    """A name that is merely unused is no mistake, since scripts share sets of parameters."""
    if not job.params or (isinstance(job.script, Path) and job.script.suffix == ".py"):
        return  # embedded Python can put a name together as it runs
    script = job.script if isinstance(job.script, str) else _read(job.script)
    if not job.params.keys() - _REFERENCE.findall(script):
        return
    try:
        sources = list(_with_other_files(script, job, set()))
    except _UnknownFile:
        return
    files = "\n".join(map(_read, job.param_files))
    statements = [each for each in job.given.values() if isinstance(each, str)]
    used = set(_REFERENCE.findall("\n".join([*sources, *statements, files])))
    code = "\n".join(map(_uncommented, sources))
    defaults = set(_DEFAULT.findall(code))
    supplied = {
        *job.params,
        *_SET_IN_FILE.findall(files),
        "OUTPUT",
        "PIGKIT",
        *(["INPUT"] if job.input else []),
    }
    for name in sorted(job.params.keys() - used - defaults):
        for meant in sorted((defaults & used) - supplied):
            if _is_slip(name, meant):
                raise PigkitError(
                    f"{label}: nothing uses the parameter '{name}', and '{meant}' is left at its %default. "
                    f"Did you mean '{meant}'? If not, set both."
                )


def _with_other_files(text: str, job: Job, seen: set[Path]) -> Iterator[str]:
    """The text, and that of each file that it reaches with IMPORT, `run` or `exec`."""
    yield text
    for imported, arguments in _OTHER_FILE.findall(_uncommented(text)):
        if "-param_file" in arguments.lower():
            raise _UnknownFile
        name = (imported or arguments.strip().rpartition(" ")[2]).strip("'")
        name = re.sub(r"\$\{?PIGKIT\b\}?", lambda _: job.params.get("PIGKIT") or str(library.build()), name)
        path = next(filter(os.path.isfile, (folder / name for folder in job.folders)), None)
        if path is None:
            raise _UnknownFile
        if path not in seen:
            seen.add(path)
            yield from _with_other_files(_read(path), job, seen)


def _is_slip(typed: str, meant: str) -> bool:
    """Stricter than a suggestion: MIN_AGE and MAX_AGE, DAY1 and DAY2, or X_MIN and Y_MIN are both meant."""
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


def _uncommented(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or " ", text)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
