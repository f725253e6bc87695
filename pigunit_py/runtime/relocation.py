"""Renames the packages of pinned jars, for libraries that Pig and Hadoop expect under names of their own."""

from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, tools

HADOOP_PREFIX = "org.apache.hadoop.shaded"
_JARJAR = "org.pantsbuild.jarjar.Main"


def relocated(group: str, prefix: str, packages: Sequence[str]) -> list[Path]:
    """Cached copies of a table's jars, in which each of the packages has moved under `prefix`."""
    rules = "".join(f"rule {package}.** {prefix}.@0\n" for package in packages)
    return [renamed(jar, rules) for jar in jars.fetch(group)]


def renamed(jar: Path, rules: str) -> Path:
    """A cached copy of a pinned jar, changed by jarjar's rules."""

    def write(target: Path) -> None:
        target.with_name("rules").write_text(rules, encoding="ascii")
        arguments = ["process", "rules", str(jar), target.name]
        purpose = f"rename the packages of {jar.name}"
        said = tools.run(purpose, jars.fetch("jarjar"), _JARJAR, arguments, target.parent)
        if not target.exists():  # jarjar can fail and still exit with 0
            raise PigkitError(f"Cannot {purpose}: jarjar wrote no jar.\n{said}")

    name = f"{jar.stem}-renamed.jar"  # a task keeps all its jars in one folder, and Tez brings the original
    return cache.entry(f"relocated/{cache.fingerprint([jar.parent.name, rules])}/{name}", write)
