"""Compiles the Java adapters with Eclipse's compiler, which needs no JDK, and Python with Jython's."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, jars, java, stack
from pigunit_py.runtime.launcher import Launcher, choose

JYTHON_MAIN = "org.python.util.jython"
SOURCE_TIME = 1_577_880_000  # a class records it, and Jython ignores the class if the source has another

_COMPILE_MODULES = "import py_compile, sys\nfor name in sys.argv[1:]: py_compile.compile(name, doraise=True)"


def classes(sources: Sequence[Path]) -> Path:
    """A cached folder of the sources' classes, for Java 8."""

    def compile_into(folder: Path) -> None:
        class_path = os.pathsep.join(map(str, jars.fetch(stack.DEFAULT)))
        folder.mkdir()
        arguments = ["-8", "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8"]
        arguments += ["-cp", class_path, "-d", str(folder), *map(str, sources)]
        _run(_tools(), "compiler", "org.eclipse.jdt.internal.compiler.batch.Main", arguments, folder, sources)

    return cache.entry(f"classes/{cache.fingerprint(each.read_bytes() for each in sources)}", compile_into)


def jython_classes(modules: Mapping[str, Path], pig: Launcher | None = None) -> dict[str, Path]:
    """The `$py.class` files of modules, each by its name in a jar, which spare Jython a slow compilation.

    They suit the Jython that `pig` has, or else the default one. Any other Jython reads the source.
    """

    def compile_into(folder: Path) -> None:
        for name, source in modules.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.utime(shutil.copy(source, folder / name), (SOURCE_TIME, SOURCE_TIME))
        arguments = ["-c", _COMPILE_MODULES, *modules]
        _run(pig or _tools(), None if pig else stack.DEFAULT, JYTHON_MAIN, arguments, folder)

    parts: list[str | bytes] = [path.name for path in pig.class_path()] if pig else []
    parts += [jar.sha256 for jar in stack.pinned(stack.DEFAULT) if "jython" in jar.coordinate]
    parts += [str(SOURCE_TIME), *modules, *(source.read_bytes() for source in modules.values())]
    folder = cache.entry(f"classes/{cache.fingerprint(parts)}", compile_into)
    names = [name.removesuffix(".py") + "$py.class" for name in modules]
    return {name: folder / name for name in names}


def _run(
    launcher: Launcher,
    jar_group: str | None,
    main_class: str,
    arguments: list[str],
    folder: Path,
    reads: Sequence[Path] = (),
) -> None:
    with launcher.start(
        main_class,
        arguments,
        cwd=folder,
        java_options=["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dpython.cachedir.skip=true"],
        class_path_first=jars.fetch(jar_group) if jar_group else [],
        reads=reads,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said, _ = process.communicate()
    if process.returncode:
        raise PigkitError(f"Cannot compile pigkit's own classes:\n{said.decode(errors='replace')}")


def _tools() -> Launcher:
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
