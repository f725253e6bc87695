"""Finds an entry of a triple's folder that is named so nearly right that it was surely meant to be read."""

import re
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.model import Job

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
        name = entry.name.lower().strip()
        proper = next((proper for pattern, proper in _PROPER.items() if pattern.fullmatch(name)), None)
        # Where letter case does not count, as on macOS, Expected/ is read.
        is_read = proper is None or (
            (folder / proper).exists() and entry.exists() and entry.samefile(folder / proper)
        )
        if not is_read and not _is_named(entry.name, folder, job):
            raise PigkitError(
                f"'{entry.name}' would be ignored, since a triple reads only '{proper}'. Rename or remove it."
            )


def _is_named(name: str, folder: Path, job: Job) -> bool:
    """Whether it is a path of the script's own, or of a Python test beside it."""
    files = [
        Path(job.script),
        *job.param_files,
        *folder.glob("*.py"),
        *folder.glob("*.pig"),
        *folder.glob("given/*.pig"),
    ]
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file()]
    as_path = re.compile(rf"""(?:^|['"/,{{=] *|%de\w+ +\w+ +)(?<!\$\{{){re.escape(name)}(?![\w.])""")
    return any(map(as_path.search, [*texts, *job.params.values(), *map(str, job.param_files)]))
