"""Which jars make up a Pig, as pinned in stacks.toml."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pigunit_py import settings
from pigunit_py.errors import PigkitError

DEFAULT = "pig-0.18"
STACKS = {"0.18.0": DEFAULT, "0.17.0": f"{DEFAULT}+pig-0.17"}  # each release's tables, with its Jython
_COORDINATE = re.compile(r"\w[\w.+-]*(:\w[\w.+-]*){2,3}", re.ASCII)


@dataclass(frozen=True)
class Jar:
    coordinate: str  # group:artifact:version[:classifier]
    sha256: str  # empty if the jar is not pinned

    @property
    def file_name(self) -> str:
        return "-".join(self.coordinate.split(":")[1:]) + ".jar"

    @property
    def path(self) -> str:
        """Its place in a Maven repository."""
        group, artifact, version = self.coordinate.split(":")[:3]
        return "/".join([*group.split("."), artifact, version, self.file_name])


def selected(java_version: int) -> str:
    """The tables of the Pig that PIGKIT_PIG_VERSION names, with a Hadoop that runs on that Java."""
    # Hadoop 3.5 needs Java 17, and 3.3 fails on 23 and later.
    return STACKS[_version()] + ("" if java_version >= 17 else "+hadoop-3.3")


def _version() -> str:
    wanted = settings.text("PIGKIT_PIG_VERSION") or "0.18.0"
    for version in STACKS.keys() & {wanted, f"{wanted}.0"}:
        return version
    raise PigkitError(
        f"PIGKIT_PIG_VERSION is {wanted!r}. Choose {' or '.join(STACKS)}, "
        "or set PIGKIT_PIG_HOME to a Pig of your own."
    )


def is_before_0_18() -> bool:
    """Whether the Pig in use, the user's own or a pinned one, is older than 0.18."""
    if home := settings.path("PIGKIT_PIG_HOME"):
        return any(any(each.glob("pig-0.1[0-7].*.jar")) for each in (home, home / "share" / "pig"))
    return _version() == "0.17.0"


@functools.cache
def pinned(group: str) -> tuple[Jar, ...]:
    """The jars of a table of stacks.toml, in class path order. In `a+b`, b's versions replace a's."""
    by_artifact = {
        tuple(coordinate.split(":")[:2]): Jar(coordinate, sha256)
        for table in group.split("+")
        for coordinate, sha256 in _tables()[table].items()
    }
    return tuple(by_artifact.values())


def jar(coordinate: str) -> Jar:
    """The jar that a user names, with its pin if stacks.toml has one."""
    if not _COORDINATE.fullmatch(coordinate):
        raise PigkitError(
            f"{coordinate!r} is not a Maven coordinate. Write GROUP:ARTIFACT:VERSION, "
            "such as org.apache.pig:piggybank:0.17.0."
        )
    if coordinate.split(":")[2].endswith("-SNAPSHOT"):
        raise PigkitError(f"{coordinate} is a snapshot, which can change once cached. Name a release.")
    pins = (table[coordinate] for table in _tables().values() if coordinate in table)
    return Jar(coordinate, next(pins, ""))


@functools.cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("stacks.toml").read_text(encoding="utf-8"))
