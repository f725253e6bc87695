"""Compiles the Java adapters with Eclipse's compiler, which is a jar and so needs no JDK."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, java, stack
from pigunit_py.runtime.launcher import Launcher, choose


def classes(sources: Sequence[Path]) -> Path:
    """A cached folder of the sources' classes, for Java 8."""

    def compile_into(folder: Path) -> None:
        class_path = os.pathsep.join(map(str, jars.fetch(stack.DEFAULT)))
        folder.mkdir()
        arguments = ["-8", "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8"]
        arguments += ["-cp", class_path, "-d", str(folder), *map(str, sources)]
        with _compiler(arguments, folder, sources) as process:
            said, _ = process.communicate()
        if process.returncode:
            raise PigkitError(f"Cannot compile the Java adapters:\n{said.decode(errors='replace')}")

    return cache.entry(f"classes/{cache.fingerprint(each.read_bytes() for each in sources)}", compile_into)


def _compiler(
    arguments: list[str], folder: Path, sources: Sequence[Path]
) -> AbstractContextManager["subprocess.Popen[bytes]"]:
    """The compiler needs Java 17, whichever Java runs Pig. On a machine that has none, Docker's does."""
    try:
        launcher: Launcher = _Tool(java.modern())
    except java.NoJavaError:
        if not shutil.which("docker"):
            raise
        launcher = choose(docker=True)
    return launcher.start(
        "org.eclipse.jdt.internal.compiler.batch.Main",
        arguments,
        cwd=folder,
        java_options=["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"],
        class_path_first=jars.fetch("compiler"),
        reads=sources,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


class _Tool(Launcher):
    def __init__(self, executable: Path) -> None:
        super().__init__()
        self._executable = executable

    def java_command(self) -> list[str]:
        return [str(self._executable)]

    def class_path(self) -> list[Path]:
        return []
