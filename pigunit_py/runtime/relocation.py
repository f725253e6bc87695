"""Renames the packages of pinned jars, for libraries that Pig and Hadoop expect under names of their own."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, java

HADOOP_PREFIX = "org.apache.hadoop.shaded"


def relocated(group: str, prefix: str, packages: Sequence[str]) -> list[Path]:
    """Cached copies of a table's jars, in which each of the packages has moved under `prefix`."""
    rules = "".join(f"rule {package}.** {prefix}.@0\n" for package in packages)
    return [renamed(jar, rules) for jar in jars.fetch(group)]


def renamed(jar: Path, rules: str) -> Path:
    """A cached copy of a pinned jar, changed by jarjar's rules."""

    def write(target: Path) -> None:
        rules_file = target.with_name("rules")
        rules_file.write_text(rules, encoding="ascii")
        class_path = os.pathsep.join(map(str, jars.fetch("jarjar")))
        command: list[str | Path] = [java.executable(), "-cp", class_path, "org.pantsbuild.jarjar.Main"]
        done = subprocess.run([*command, "process", rules_file, jar, target], capture_output=True, text=True)
        if done.returncode or not target.exists():
            raise PigkitError(f"Cannot rename the packages of {jar.name}:\n{done.stdout}{done.stderr}")

    name = f"{jar.stem}-renamed.jar"  # a task keeps all its jars in one folder, and Tez brings the original
    return cache.entry(f"relocated/{cache.fingerprint([jar.parent.name, rules])}/{name}", write)
