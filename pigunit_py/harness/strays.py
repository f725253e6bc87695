"""Refuses a file or folder of a triple, such as `Expected/`, that would be ignored because it is misnamed."""

import difflib
import re
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.script import parameters
from pigunit_py.script.scan import Script

_ROWS = r"(?:\.(?:tsv|csv|jsonl|txt))"
_PROPER = {
    re.compile(rf"output{_ROWS}*"): "output",
    re.compile(r"expected"): "expected",
    re.compile(rf"expected{_ROWS}+"): "expected/ALIAS.tsv",
    re.compile(r"given"): "given",
    re.compile(rf"given{_ROWS}+"): "given/ALIAS.tsv",
    re.compile(r"input"): "input",
    re.compile(r"case\.toml(?:\.txt)?"): "case.toml",
}


def check(folder: Path, job: Job) -> None:
    for entry in sorted(folder.iterdir()):
        proper = _meant(entry)
        if entry.name == proper and not entry.exists():
            raise PigkitError(f"'{entry.name}' is a link to {entry.readlink()}, which does not exist.")
        # Where letter case does not count, as on macOS, Expected/ is read.
        is_read = proper is None or (
            (folder / proper).exists() and entry.exists() and entry.samefile(folder / proper)
        )
        if not is_read and not _is_named(entry.name, folder, job):
            raise PigkitError(
                f"'{entry.name}' would be ignored, since a triple reads only '{proper}'. Rename or remove it."
            )


def _meant(entry: Path) -> str | None:
    """The name that a triple reads, if this entry's is that or nearly that."""
    name = entry.name.lower().strip()
    for pattern, proper in _PROPER.items():
        if pattern.fullmatch(name):
            return proper
    absent = [each for each in ("output", "expected", "given") if not entry.with_name(each).exists()]
    typos = difflib.get_close_matches(name, absent, n=1, cutoff=0.8) if name.isalpha() else []
    # A folder with a triple in it is a test of its own.
    return (
        typos[0] if typos and not (any(entry.rglob("script.pig")) or any(entry.rglob("case.toml"))) else None
    )


def _is_named(name: str, folder: Path, job: Job) -> bool:
    """Whether the script, a parameter or a Python file beside them uses this name as a path."""
    files = [Path(job.script), *folder.glob("*.py"), *folder.glob("*.pig"), *folder.glob("given/*.pig")]
    texts = [
        *job.params.values(),
        *(each.value for each in job.stand_ins),
        *parameters.in_param_files(job.param_files).values(),
        *map(str, job.param_files),
    ]
    for script in map(Script.read, files):
        declared = {each.name for each in script.declarations()}  # as in `%default OUTPUT out`
        texts += [script.text] if script.is_python else set(script.literals()) - declared
    as_path = re.compile(rf"""(?:^|['"/,{{=] *)(?<!\$\{{){re.escape(name)}(?![\w.])""")
    return any(map(as_path.search, texts))
