"""Starts a JVM that has Pig on its class path."""

import contextlib
import functools
import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, installation, java, modes

PIG_MAIN = "org.apache.pig.Main"


class Launcher:
    """Starts Java on this machine."""

    # Whether the JVM sees only `cwd`, the cache, and the paths named in `reads` and `writes`.
    confined = False

    def __init__(self, mode: str = "local") -> None:
        self.mode = mode

    def java_command(self) -> list[str]:
        """Java and the options that Pig needs on it."""
        command = [str(java.executable())]
        if java.feature_version() >= 24:  # or it warns about Hadoop and Jython at every start
            command += ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
        if not modes.on_cluster(self.mode):
            command += _host_name_options()
        python = os.environ.get("PIGKIT_PYTHON") or (None if modes.on_cluster(self.mode) else sys.executable)
        return [*command, *([f"-Dpigkit.python={python}"] if python else []), *self._options_for_pig()]

    def _options_for_pig(self) -> list[str]:
        properties = {"file.encoding": "UTF-8", **modes.properties(self.mode)}
        return [f"-D{key}={value}" for key, value in properties.items()]

    def class_path(self) -> list[Path]:
        return modes.class_path(self.mode, installation.class_path())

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
        temporary: Path | None = None,
        **popen_options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """A running JVM, which is gone when the block ends. `temporary` takes the place of /tmp."""
        class_path = [*class_path_first, *self.class_path()]
        command = [*self.java_command(), *self._temporary_options(temporary), *java_options]
        command += shlex.split(os.environ.get("PIGKIT_JAVA_OPTIONS", ""))
        command += ["-cp", os.pathsep.join(map(str, class_path)), main_class, *arguments]
        env = dict(popen_options.pop("env", None) or os.environ)
        if sys.platform == "linux":
            env["LC_ALL"] = "C.UTF-8"  # in any other encoding, Java cannot open a path with an accent
        if temporary:
            env["TMPDIR"] = str(temporary)
        with self._process(
            command, cwd, env, [*class_path, *reads], writes, temporary, popen_options
        ) as process:
            yield process

    def _temporary_options(self, folder: Path | None) -> list[str]:
        if folder is None:
            return []
        properties = {"java.io.tmpdir": folder}
        if not modes.on_cluster(self.mode):  # where these name folders in HDFS or on other machines
            properties["pig.temp.dir"] = folder
            properties["hadoop.tmp.dir"] = folder / "hadoop"
            properties["mapreduce.jobtracker.staging.root.dir"] = folder / "staging"
        return ["-XX:-UsePerfData", *(f"-D{key}={value}" for key, value in properties.items())]

    @contextlib.contextmanager
    def _process(
        self,
        command: list[str],
        cwd: Path,
        env: dict[str, str],
        reads: Sequence[Path],
        writes: Sequence[Path],
        temporary: Path | None,
        popen_options: dict[str, Any],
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


@functools.cache
def _host_name_options() -> list[str]:
    """Hadoop fails if the machine's own name does not resolve, as on a laptop that is offline."""
    name = socket.gethostname()
    try:
        socket.getaddrinfo(name, None)
    except (OSError, UnicodeError):
        hosts = f"127.0.0.1 localhost {name}\n"
        file = cache.entry(f"hosts/{cache.fingerprint([hosts])}", lambda path: path.write_text(hosts))
        return [f"-Djdk.net.hosts.file={file}"]
    return []


def exit_on_termination() -> None:
    """Makes `kill` and a closed terminal unwind a command as Ctrl-C does, so that its JVM ends too."""
    for each in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) == signal.SIG_DFL:  # not under nohup
            signal.signal(each, lambda number, _: sys.exit(128 + number))


def choose(docker: bool, mode: str = "local") -> Launcher:
    if not docker:
        return Launcher(mode)
    if modes.on_cluster(mode):
        raise PigkitError(f"The container has no network, so --docker cannot reach a cluster with -x {mode}.")
    from pigunit_py.runtime.docker import DockerLauncher  # which imports this module

    return DockerLauncher(mode)
