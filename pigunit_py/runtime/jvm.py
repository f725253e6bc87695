"""Starts a JVM, on this machine or in a container, and makes sure that it ends."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.runtime import docker, image, java, watchdog


class Jvm:
    """A Java with nothing on its class path. `Launcher` adds Pig."""

    # How long the JVM gets to end by itself, if pigkit is killed.
    seconds_to_stop = 3

    def __init__(self, executable: Path | None) -> None:
        """With no `executable`, the Java is that of the Docker image."""
        self.executable = executable
        # Whether the JVM sees only `cwd`, the cache, and the paths named in `reads` and `writes`.
        self.confined = executable is None

    def java_version(self) -> int:
        """8, 17 or 25, say."""
        return java.feature_version(self.executable) if self.executable else image.JAVA_VERSION

    def java_command(self) -> list[str]:
        return [str(self.executable or "java")]

    def class_path(self) -> list[Path]:
        return []

    @contextlib.contextmanager
    def start(
        self,
        main_class: str,
        arguments: Sequence[str],
        *,
        cwd: Path,
        java_options: Sequence[str] = (),
        class_path_first: Sequence[Path] = (),
        class_path_last: Sequence[Path] = (),
        reads: Sequence[Path] = (),
        writes: Sequence[Path] = (),
        temporary: Path | None = None,
        leftovers: Sequence[Path] = (),
        **popen_options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """A running JVM, which is gone when the block ends or pigkit is killed.

        `temporary` takes the place of /tmp. `leftovers` are deleted if pigkit is killed, and only then.
        """
        class_path = [*class_path_first, *self.class_path(), *class_path_last]
        command = self.java_command()
        env = dict(popen_options.pop("env", None) or os.environ)
        if sys.platform == "linux":
            env["LC_ALL"] = "C.UTF-8"  # in any other encoding, Java cannot open a path with an accent
        if temporary:
            command += ["-XX:-UsePerfData", f"-Djava.io.tmpdir={temporary}"]
            env["TMPDIR"] = str(temporary)
        if self.confined:  # Grunt quits without a word if it cannot write its history to the home folder
            command.append(f"-Duser.home={temporary or '/tmp'}")
        command += [*java_options, "-cp", os.pathsep.join(map(str, class_path)), main_class, *arguments]
        if self.confined:
            container = docker.new_name()
            reads = [*class_path, *reads]
            running = docker.run(container, command, cwd, env, reads, writes, temporary, popen_options)
        else:
            container = ""
            running = _run_here(command, cwd, env, popen_options)
        with (
            running as process,
            watchdog.watching(
                process.pid,
                whole_group=popen_options.get("start_new_session", False),
                seconds_to_stop=self.seconds_to_stop,
                container=container,
                leftovers=leftovers,
            ),
        ):
            yield process


@contextlib.contextmanager
def _run_here(
    command: list[str], cwd: Path, env: dict[str, str], popen_options: dict[str, Any]
) -> Iterator["subprocess.Popen[bytes]"]:
    try:
        process = subprocess.Popen(command, cwd=cwd, env=env, **popen_options)
    except OSError as error:
        if error.filename != command[0]:
            raise
        raise java.NoJavaError(f"Cannot start {command[0]}: {error.strerror}.") from error
    with process:
        try:
            yield process
        finally:
            process.kill()
