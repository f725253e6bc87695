"""Reads a triple's folder."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.harness import options, project, sorting, strays
from pigunit_py.model import Job, RowSource, Sandbox
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Rules
from pigunit_py.script import misspelling

_PLAIN_KEYS = ("ordered", "sorted", "tolerance", "timeout", "error", "allow")
KEYS = ("script", "params", "param_files", *_PLAIN_KEYS, "paths", "classes")
_STATEMENT = ".pig"


@dataclass(frozen=True)
class Case:
    folder: Path
    job: Job
    rules: Rules
    error: str | None
    expected: dict[str, Path]  # by alias
    sorts: list[sorting.Sort]  # what the script must sort
    is_new: bool = False  # it expects nothing yet

    @property
    def output(self) -> Path:
        return self.folder / "output"


def load(folder: Path, root: Path) -> Case:
    if not any((folder / name).is_file() for name in ("script.pig", "case.toml")):
        raise PigkitError("A triple needs a file named exactly script.pig or case.toml.")
    with options.read(folder / "case.toml", KEYS, "key") as settings:
        case = _from_settings(folder, root, settings)
    strays.check(folder, case.job)
    expected = _alias_files(folder / "expected", tables.SUFFIXES)
    given = _alias_files(folder / "given", (*tables.SUFFIXES, _STATEMENT))
    if case.error and (expected or case.output.exists()):
        raise PigkitError("case.toml: with 'error' the script must fail, so remove output and expected/")
    if Path(case.job.script).suffix == ".py" and (expected or given):
        raise PigkitError(
            "An embedded Python script has no aliases to name in given/ or expected/. Use output."
        )
    sources = {alias: given_file(path, f"given/{path.name}") for alias, path in given.items()}
    job = replace(case.job, given=sources, aliases=list(expected))
    misspelling.check(job, "case.toml")
    job = project.load(root).applied(job)
    is_new = not (case.error or expected or _has_files(case.output))
    return replace(case, job=options.with_unread_input(job), expected=expected, is_new=is_new)


def _has_files(output: Path) -> bool:
    files = filter(Path.is_file, [output, *output.rglob("*")])
    return any(not is_junk_file(file) and file.name != "_SUCCESS" for file in files)


def given_file(path: Path, label: str) -> RowSource | str:
    if path.suffix.lower() == _STATEMENT:
        return tables.read_text(path, label)
    return tables.from_file(path, label).given


def _from_settings(folder: Path, root: Path, settings: dict[str, Any]) -> Case:
    params = options.params(settings.get("params", {}))
    # In TOML, all that follows a [params] line belongs to that table. Misplaced there, these three keys would
    # silently have no effect.
    for key in {"ordered", "tolerance", "error"} & params.keys():
        raise PigkitError(
            f"'{key}' stands below [params], which makes it a Pig parameter. Move it above, "
            "or put a parameter of that name in one of the param_files."
        )
    stand_ins = options.stand_ins(_table(settings, "paths"), _table(settings, "classes"), "case.toml")
    error = _text(settings, "error")
    param_files = options.names("param_files", settings.get("param_files", ()))
    sandbox = Sandbox(
        own=[folder] if folder != root else [],
        hidden=[folder / name for name in ("output", "expected", "given")],
        allow=options.allowances(settings.get("allow", ())),
        options_in="case.toml",
    )
    job = Job(
        script=_existing(folder, _text(settings, "script") or "script.pig"),
        folders=list(dict.fromkeys([folder, root])),
        input=folder / "input" if (folder / "input").exists() else None,
        params=params,
        param_files=[_existing(folder, name) for name in param_files],
        timeout=options.timeout(settings.get("timeout", options.DEFAULT_TIMEOUT)),
        stand_ins=stand_ins,
        sandbox=sandbox,
    )
    rules = Rules(settings.get("ordered"), settings.get("tolerance"))
    return Case(folder, job, rules, error, {}, sorting.parse(settings.get("sorted", [])))


def _table(settings: dict[str, Any], name: str) -> Any:
    table = settings.get(name, {})
    for key in _PLAIN_KEYS if isinstance(table, dict) else ():
        if key in table and not (name == "paths" and isinstance(table[key], str)):
            raise PigkitError(f"'{key}' stands below [{name}], which makes it an entry there. Move it above.")
    return table


def _text(settings: dict[str, Any], key: str) -> str | None:
    value = settings.get(key)
    if value is not None and not (isinstance(value, str) and value.strip()):
        raise PigkitError(f"'{key}' must be some text, not {value!r}")
    return value


def _existing(folder: Path, name: str) -> Path:
    if not os.path.isfile(folder / name):  # Path.is_file raises for a name that is too long
        raise PigkitError(f"there is no file {name!r} in {folder}")
    return (folder / name).resolve()


def _alias_files(folder: Path, suffixes: Collection[str]) -> dict[str, Path]:
    if folder.is_file():
        raise PigkitError(f"{folder.name} must be a folder, with a file such as ALIAS.tsv for each alias")
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()) if folder.exists() else ():
        if is_junk_file(path):
            continue
        label = f"{folder.name}/{path.name}"
        if path.suffix.lower() not in suffixes:
            raise PigkitError(
                f"{label}: a file here is named after an alias and ends in {', '.join(suffixes)}"
            )
        if path.stem in files:
            raise PigkitError(f"{label}: {files[path.stem].name} is for the same alias. Remove one.")
        files[path.stem] = path
    return files


def is_junk_file(path: Path) -> bool:
    """Whether the file was left by an editor, by Excel or by a file manager."""
    name = path.name.lower()
    return name.startswith((".", "~$")) or name.endswith("~") or name in ("thumbs.db", "desktop.ini")
