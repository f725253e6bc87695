"""The classes of Pig and Tez that pigkit replaces, by putting its own first on the class path.

Each applies only to the versions and modes that it was checked against. None runs in a cluster's tasks.
To add a version, compare the class with that version's source, and run tests/cluster/test_stacks.py on it.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.runtime.modes import MODES


@dataclass(frozen=True)
class Patch:
    name: str  # of the class, and of its file in this folder
    feature: str  # what needs it, as the subject of a sentence
    library: str  # how the name of the jar with the original starts
    versions: tuple[str, ...]
    modes: tuple[str, ...]

    @property
    def source(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.java")

    def version_in(self, pig: Launcher) -> str | None:
        """That of the first of the library's jars, which is the one that Java would load from."""
        named = (re.match(rf"{self.library}-(\d+\.\d+)\.", jar.name) for jar in pig.class_path())
        return next((found[1] for found in named if found), None)

    def applies(self, pig: Launcher) -> bool:
        return pig.mode in self.modes and self.version_in(pig) in self.versions

    def limits(self, pig: Launcher) -> str:
        """Says why the feature is off."""
        if pig.mode not in self.modes:
            return f"{self.feature} works in {' or '.join(self.modes)} mode, not {pig.mode}."
        found = self.version_in(pig) or "an unknown version"
        return f"{self.feature} needs {self.library} {' or '.join(self.versions)}, and this is {found}."

    def require(self, pig: Launcher, advice: str) -> None:
        if not self.applies(pig):
            raise PigkitError(f"{self.limits(pig)} {advice}")


_PIGS = ("0.17", "0.18")
_LOCAL = ("local", "tez_local")

EDITED_TEXT = Patch("QueryParserStringStream", "A test, --show or Pig()", "pig", _PIGS, MODES)
GUARDED_STORES = Patch("InputOutputFileValidatorVisitor", "--overwrite", "pig", _PIGS, _LOCAL)
COUNTERS_BY_TASK = Patch("MRTaskContext", "Running several map tasks at a time", "pig", ("0.18",), ("local",))
REFUSED_COMPRESSION = Patch("PigTextInputFormat", "Refusing compressed data as text", "pig", _PIGS, _LOCAL)
SPARED_FILES = Patch(
    "TezLocalCacheManager", "Keeping Tez from deleting files", "tez-dag", ("0.10",), ("tez_local",)
)


def applying(pig: Launcher, *wanted: Patch) -> list[Path]:
    """The sources of those that apply, and of the repairs that are always needed."""
    tez = SPARED_FILES.version_in(pig) if pig.mode in SPARED_FILES.modes else None
    if tez and not re.fullmatch(r"0\.[0-8]", tez):  # before 0.9, Tez linked no files, and so deleted none
        SPARED_FILES.require(pig, "Use -x local, or unset PIGKIT_PIG_HOME and PIG_CLASSPATH.")
    return [patch.source for patch in (*wanted, REFUSED_COMPRESSION, SPARED_FILES) if patch.applies(pig)]
