"""Compiles the Java adapters with Eclipse's compiler, which is a jar and so needs no JDK."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, java, stack


def classes(sources: Sequence[Path]) -> Path:
    """A cached folder of the sources' classes, for Java 8."""

    def compile_into(folder: Path) -> None:
        (compiler,) = jars.fetch("compiler")
        class_path = os.pathsep.join(map(str, jars.fetch(stack.DEFAULT)))
        folder.mkdir()
        command: list[str | Path] = [java.executable(), "-XX:TieredStopAtLevel=1", "-jar", compiler]
        command += ["-8", "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8"]
        command += ["-cp", class_path, "-d", folder, *sources]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise PigkitError(f"Cannot compile the Java adapters:\n{done.stdout}{done.stderr}")

    return cache.entry(f"classes/{cache.fingerprint(each.read_bytes() for each in sources)}", compile_into)
