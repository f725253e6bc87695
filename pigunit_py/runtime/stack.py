"""Which jars make up a Pig, as pinned in stacks.toml."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path

DEFAULT = "pig-0.18"


@dataclass(frozen=True)
class Jar:
    coordinate: str  # group:artifact:version[:classifier]
    sha256: str

    @property
    def file_name(self) -> str:
        return "-".join(self.coordinate.split(":")[1:]) + ".jar"


@functools.cache
def pinned(group: str) -> tuple[Jar, ...]:
    """The jars of one table of stacks.toml, in class path order."""
    tables = tomllib.loads(Path(__file__).with_name("stacks.toml").read_text(encoding="utf-8"))
    return tuple(Jar(coordinate, sha256) for coordinate, sha256 in tables[group].items())
