"""Finds the other files that a script's text and parameters come from."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.model import Job, StandIn
from pigunit_py.script.scan import REFERENCE, Kind, Script

_NOT_SOURCES = ("given", "site-packages")


@dataclass(frozen=True)
class Sources:
    scripts: list[Script]  # the main one, then each that it reaches with IMPORT, `run` or `exec`
    is_complete: bool  # false if there is more that only Pig can find
    params: dict[str, str]  # the given ones, and those that the scripts declare


def of_job(job: Job, script: Script, params: Mapping[str, str]) -> Sources:
    """As `follow`, and with the statements that the test gives."""
    found = follow(script, [each.absolute() for each in job.folders], params, job.stand_ins)
    found.scripts.extend(Script(source) for source in job.given.values() if isinstance(source, str))
    return found


def follow(
    script: Script, folders: Sequence[Path], params: Mapping[str, str], stand_ins: Sequence[StandIn] = ()
) -> Sources:
    """Relative names are found in the first of `folders` that has them."""
    scripts = [script]
    is_complete = not script.is_python  # which can put any text together as it runs
    for each in scripts:  # grows as files are found
        params = with_declared(each, params)
        for named in each.paths():
            if named.use == "param_file":
                is_complete = False
            elif named.use in ("import", "script"):
                name = substituted(named.token.value, params)
                for entry, rest in matching(name, stand_ins, params)[:1]:
                    name = entry.file and substituted(entry.file, params) + rest
                path = located(name, folders)
                if not os.path.isfile(path):
                    is_complete = False
                elif not any(seen.path and os.path.samefile(seen.path, path) for seen in scripts):
                    scripts.append(Script.read(path))
    return Sources(scripts, is_complete, dict(params))


def with_declared(script: Script, params: Mapping[str, str]) -> dict[str, str]:
    """The parameters after the script's declarations. As in Pig, %declare overrides a given value.

    One that a shell command sets, or that has different values in different places, stays as `$NAME`.
    """
    known = dict(params)
    declarations = list(script.declarations())
    first_use: dict[str, int] = {}
    for use in script.references() if declarations else ():
        first_use.setdefault(use.name, use.start)
    for each in declarations:
        if each.is_default and each.name in known:
            continue
        value = substituted(each.value.value, known)
        is_used_before = first_use.get(each.name, each.statement.start) < each.statement.start
        if each.value.kind is Kind.BACKTICKS or (is_used_before and known.get(each.name, value) != value):
            value = f"${each.name}"
        known[each.name] = value
    return known


def located(name: str, folders: Sequence[Path], below: str = "") -> Path:
    """The path of `name` in the first of `folders` that has it, or else in the first folder.

    A folder in which `name + below` exists is preferred.
    """
    places = [folder / name for folder in folders] or [Path(name)]
    found = (place for rest in (below, "") for place in places if os.path.exists(f"{place}{rest}"))
    return next(found, places[0])


def matching(path: str, stand_ins: Sequence[StandIn], params: Mapping[str, str]) -> list[tuple[StandIn, str]]:
    """The entries for this path or a folder above it, each with the rest of the path. The best is first."""
    found = []
    for entry in stand_ins:
        key = substituted(entry.key, params).rstrip("/")
        if entry.table == "paths" and f"{path}/".startswith(f"{key}/"):
            found.append((entry, path[len(key) :].rstrip("/")))
    return sorted(found, key=lambda each: (not each[0].is_own, len(each[1])))


def substituted(text: str, params: Mapping[str, str]) -> str:
    """The text with the known parameters filled in."""
    return REFERENCE.sub(lambda found: params.get(found[1] or found[2], found[0]), text)


def scripts_in(folder: Path) -> Iterator[Path]:
    """The .pig files below a folder, except in hidden folders, site-packages and a triple's given/."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_SOURCES]
        yield from (Path(parent, name) for name in names if name.lower().endswith(".pig"))
