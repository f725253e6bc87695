"""Compiles the Java adapters with Eclipse's compiler, which needs no JDK, and Python with Jython's."""

import os
import shutil
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from pigunit_py.runtime import cache, jars, stack, tools
from pigunit_py.runtime.jvm import Jvm

JYTHON_MAIN = "org.python.util.jython"
# Jython uses a compiled class only if its source has the same time as when it was compiled.
SOURCE_TIME = 1_577_880_000

_ECJ_MAIN = "org.eclipse.jdt.internal.compiler.batch.Main"
_PURPOSE = "compile pigkit's own classes"
_COMPILE_MODULES = "import py_compile, sys\nfor name in sys.argv[1:]: py_compile.compile(name, doraise=True)"


def classes(sources: Sequence[Path]) -> Path:
    """A cached folder of the sources' classes, for Java 8."""

    def compile_into(folder: Path) -> None:
        class_path = os.pathsep.join(map(str, jars.fetch(stack.DEFAULT)))
        folder.mkdir()
        arguments = ["-8", "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8"]
        arguments += ["-cp", class_path, "-d", str(folder), *map(str, sources)]
        tools.run(_PURPOSE, jars.fetch("compiler"), _ECJ_MAIN, arguments, folder, reads=sources)

    return cache.entry(f"classes/{cache.fingerprint(each.read_bytes() for each in sources)}", compile_into)


def jar(
    sources: Sequence[Path], files: Callable[[], Mapping[str, bytes]], made_from: Iterable[str | bytes]
) -> Path:
    """A cached jar of the sources' classes and the files. Class-data sharing cannot use a folder.

    `files` is called again only when `made_from` changes.
    """
    folder = classes(sources)

    def write(path: Path) -> None:
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for file in folder.rglob("*.class"):
                archive.write(file, file.relative_to(folder))
            for name, content in files().items():
                archive.writestr(name, content)

    return cache.entry(f"classes/{cache.fingerprint([folder.name, *made_from])}.jar", write)


def jython_classes(modules: Mapping[str, Path], pig: Jvm | None = None) -> dict[str, Path]:
    """The `$py.class` files of modules, each by its name in a jar, which spare Jython a slow compilation.

    They suit the Jython that `pig` has, or else the default one. Any other Jython reads the source.
    """

    def compile_into(folder: Path) -> None:
        for name, source in modules.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.utime(shutil.copy(source, folder / name), (SOURCE_TIME, SOURCE_TIME))
        arguments = ["-c", _COMPILE_MODULES, *modules]
        tools.run(_PURPOSE, [] if pig else jars.fetch(stack.DEFAULT), JYTHON_MAIN, arguments, folder, jvm=pig)

    parts: list[str | bytes] = [path.name for path in pig.class_path()] if pig else []
    parts += [jar.sha256 for jar in stack.pinned(stack.DEFAULT) if "jython" in jar.coordinate]
    parts += [str(SOURCE_TIME), *modules, *(source.read_bytes() for source in modules.values())]
    folder = cache.entry(f"classes/{cache.fingerprint(parts)}", compile_into)
    names = [name.removesuffix(".py") + "$py.class" for name in modules]
    return {name: folder / name for name in names}
