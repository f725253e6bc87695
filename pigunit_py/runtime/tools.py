"""Runs the Java programs that fill the cache: compilers and jarjar."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import jars, java
from pigunit_py.runtime.launcher import Launcher, choose


def run(
    purpose: str,
    jar_group: str | None,
    main_class: str,
    arguments: Sequence[str],
    folder: Path,
    reads: Sequence[Path] = (),
    launcher: Launcher | None = None,
) -> None:
    """Runs in `folder`, and fails with "Cannot `purpose`" and all that the program said."""
    with (launcher or _launcher()).start(
        main_class,
        arguments,
        cwd=folder,
        java_options=["-XX:TieredStopAtLevel=1", *java.serial_collector(), "-Dpython.cachedir.skip=true"],
        class_path_first=jars.fetch(jar_group) if jar_group else [],
        reads=reads,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said, _ = process.communicate()
    if process.returncode:
        raise PigkitError(f"Cannot {purpose}:\n{said.decode(errors='replace')}")


def _launcher() -> Launcher:
    """The compiler needs Java 17, whichever Java runs Pig. On a machine that has none, Docker's does."""
    try:
        return _Tool(java.modern())
    except java.NoJavaError:
        if not shutil.which("docker"):
            raise
        return choose(docker=True)


class _Tool(Launcher):
    def __init__(self, executable: Path) -> None:
        super().__init__()
        self._executable = executable

    def java_command(self) -> list[str]:
        return [str(self._executable)]

    def class_path(self) -> list[Path]:
        return []
