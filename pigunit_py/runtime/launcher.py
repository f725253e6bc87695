"""Starts a JVM that has Pig on its class path."""

import contextlib
import functools
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, cluster, hive, image, java, library, modes
from pigunit_py.runtime.jvm import Jvm
from pigunit_py.runtime.packages import Requirements

PIG_MAIN = "org.apache.pig.Main"


class Launcher(Jvm):
    """A Java with the jars and options that Pig needs in one mode."""

    def __init__(
        self, mode: str = "local", docker: bool = False, requirements: Requirements | None = None
    ) -> None:
        self.mode = mode
        self._class_path: list[Path] = []
        # The Python that runs workers on this machine.
        self.python = settings.python() or ("python3" if modes.on_cluster(mode) else sys.executable)
        self.requirements = requirements or (
            Requirements(file) if (file := settings.requirements()) else None
        )
        if not modes.on_cluster(mode):
            super().__init__(None if docker else java.executable())
            return
        if docker:
            raise PigkitError(f"The container has no network, so --docker cannot use -x {mode}.")
        super().__init__(cluster.java_executable())
        self.seconds_to_stop = 20  # Pig has to reach the cluster to stop its jobs

    def java_command(self) -> list[str]:
        """Java and the options that Pig needs on it."""
        # Pig nests one OR for each value of an IN list, and 300 of them fill Java's usual stack.
        command = [*super().java_command(), "-Xss16m"]
        if self.java_version() >= 24:  # or it warns about Hadoop and Jython at every start
            command += ["--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow"]
        properties = {"file.encoding": "UTF-8", **modes.properties(self.mode)}
        # The first Python runs workers, and the second the guard for STOREs.
        if self.confined:
            properties |= {"pigkit.python": "python3", "pigkit.own.python": "python3"}
        elif not modes.on_cluster(self.mode):
            properties |= {"pigkit.python": self.python, "pigkit.own.python": sys.executable}
            properties |= _host_name_properties()
        elif python := settings.python():
            properties["pigkit.python"] = python
        return [*command, *(f"-D{key}={value}" for key, value in properties.items())]

    def class_path(self) -> list[Path]:
        """All but the library's launch.jar, which `start` adds."""
        self._class_path = self._class_path or modes.class_path(self.mode, self.java_version())
        return list(self._class_path)

    @contextlib.contextmanager
    def start(
        self,
        main_class: str,
        arguments: Sequence[str],
        *,
        java_options: Sequence[str] = (),
        temporary: Path | None = None,
        library_folder: Path | None = None,
        with_hive: bool = False,
        **options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """As `Jvm.start`, with the user's options for Java, and with launch.jar last on the class path.

        If $PIGKIT names an export, pass it as `library_folder`: `USING python3` then uses that export.
        """
        is_export = library_folder and (library_folder / library.LAUNCH_JAR).is_file()
        folder = (library_folder if library_folder and is_export else library.build()).absolute()
        hive_jars = hive.class_path() if with_hive else []
        own_options = [*self._temporary_options(temporary), *self._package_options()]
        if with_hive and self.java_version() > 8:
            own_options.append("--add-opens=java.base/java.net=ALL-UNNAMED")  # Hive reaches into URI
        with super().start(
            main_class,
            arguments,
            java_options=[*own_options, *java_options, *settings.java_options()],
            class_path_last=[*hive_jars, folder / library.LAUNCH_JAR],
            temporary=temporary,
            **options,
        ) as process:
            yield process

    def _package_options(self) -> list[str]:
        """The properties that org.pigkit.worker.Packages reads."""
        wanted = self.requirements
        if wanted is None:
            return []
        if self.confined:
            for_image = Requirements(wanted.file, image.PYTHON_VERSION, image.platform())
            return [f"-Dpigkit.packages={for_image.folder_for_nodes(sys.executable)}"]
        if not modes.on_cluster(self.mode):
            return [f"-Dpigkit.packages={wanted.folder(self.python)}"]
        return [
            f"-Dpigkit.packages={wanted.zip_for_nodes(self.python)}",
            f"-Dpigkit.packages.launcher={wanted.folder(self.python)}",
        ]

    def _temporary_options(self, folder: Path | None) -> list[str]:
        if folder is None or modes.on_cluster(self.mode):  # there, these folders are not on this machine
            return []
        return [
            f"-Dpig.temp.dir={folder}",
            f"-Dhadoop.tmp.dir={folder}/hadoop",
            f"-Dmapreduce.jobtracker.staging.root.dir={folder}/staging",
        ]


def choose(docker: bool, mode: str = "local", requirements: Requirements | None = None) -> Launcher:
    """The launcher for a command's options. It warns if its Java lacks something that a cluster may need."""
    launcher = Launcher(mode, docker, requirements)
    if modes.on_cluster(mode) and launcher.executable:
        cluster.check_java(launcher.executable)
    return launcher


def exit_on_termination() -> None:
    """Makes `kill` and a closed terminal unwind a command as Ctrl-C does, so that it tidies up."""
    for each in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) == signal.SIG_DFL:  # not under nohup
            signal.signal(each, lambda number, _: sys.exit(128 + number))


@functools.cache
def _host_name_properties() -> dict[str, str]:
    """Hadoop fails if the machine's own name does not resolve, as on a laptop that is offline."""
    name = socket.gethostname()
    try:
        socket.getaddrinfo(name, None)
    except (OSError, UnicodeError):
        hosts = f"127.0.0.1 localhost {name}\n"
        file = cache.entry(f"hosts/{cache.fingerprint([hosts])}", lambda path: path.write_text(hosts))
        return {"jdk.net.hosts.file": str(file)}
    return {}
