"""pigkit.toml, at the project's root: the parameters and stand-ins that every test shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pigunit_py.harness import options
from pigunit_py.model import PROJECT_FILE, Job, StandIn
from pigunit_py.script import parameters

TABLES = ("params", "paths", "classes", "check")
# Each file that can configure pytest, with the text that it must hold to do so.
PYTEST_FILES = {
    **dict.fromkeys(["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml"], b""),
    "tox.ini": b"[pytest]",
    "setup.cfg": b"[tool:pytest]",
}


@dataclass(frozen=True)
class Project:
    params: Mapping[str, str]
    stand_ins: Sequence[StandIn]

    def applied(self, job: Job) -> Job:
        """The job with the project's parameters and stand-ins added. The test's own take precedence."""
        own = {*parameters.in_param_files(job.param_files), *(["INPUT"] if job.input else [])}
        shared = {name: value for name, value in self.params.items() if name not in own}
        return replace(job, params=shared | dict(job.params), stand_ins=[*job.stand_ins, *self.stand_ins])


def load(root: Path) -> Project:
    with options.read(root / PROJECT_FILE, TABLES, "table") as settings:
        stand_ins = options.stand_ins(settings.get("paths", {}), settings.get("classes", {}), PROJECT_FILE)
        return Project(options.params(settings.get("params", {})), stand_ins)


def root_of(folder: Path) -> Path:
    """The root that pytest will find for a triple, when it is run from the working folder."""
    for each in (folder, *folder.parents):
        for name, section in PYTEST_FILES.items():
            if (each / name).is_file() and section in (each / name).read_bytes():
                return each
    return root_above(folder) or Path.cwd()


def root_above(folder: Path) -> Path | None:
    """The nearest folder that has a pigkit.toml, or is the top of a Git checkout."""
    marks = (PROJECT_FILE, ".git")
    return next(
        (each for each in (folder, *folder.parents) if any((each / mark).exists() for mark in marks)), None
    )
