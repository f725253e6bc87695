"""Starts a JVM that has Pig on its class path."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.runtime import jars, java, stack


class Launcher:
    """Starts Java on this machine."""

    # Whether the JVM sees only `cwd`, the cache, and the paths named in `reads` and `writes`.
    confined = False

    def java_command(self) -> list[str]:
        """Java and the options that Pig needs on it."""
        return [str(java.executable()), "-Dfile.encoding=UTF-8", f"-Dpigkit.python={sys.executable}"]

    def class_path(self) -> list[Path]:
        return jars.fetch(stack.DEFAULT)

    @contextlib.contextmanager
    def start(
        self,
        main_class: str,
        arguments: Sequence[str],
        *,
        cwd: Path,
        java_options: Sequence[str] = (),
        class_path_first: Sequence[Path] = (),
        reads: Sequence[Path] = (),
        writes: Sequence[Path] = (),
        **popen_options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """A running JVM, which is gone when the block ends."""
        class_path = os.pathsep.join(map(str, [*class_path_first, *self.class_path()]))
        command = [*self.java_command(), *java_options, "-cp", class_path, main_class, *arguments]
        with subprocess.Popen(command, cwd=cwd, **popen_options) as process:
            try:
                yield process
            finally:
                process.kill()


def choose(docker: bool) -> Launcher:
    return Launcher()
