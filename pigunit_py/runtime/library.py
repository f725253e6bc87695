"""Builds the folder that `$PIGKIT` names: pigkit.jar beside the library's Python and Pig files."""

import functools
import shutil
import struct
import zipfile
from pathlib import Path

from pigunit_py.runtime import bundled, cache, compiler, stack
from pigunit_py.runtime.own_files import DATA, PACKAGES

JAR = "pigkit.jar"
# Pig finds the class behind `USING python3` only on the class path that it starts with. This jar holds just
# that class. With all of pigkit.jar there, a script that lacks its REGISTER would run here and nowhere else.
LAUNCH_JAR = "launch.jar"
# The zip field that gives a time in UTC. The plain one would be read in the local zone.
_EXACT_TIME = struct.pack("<HHBi", 0x5455, 5, 1, compiler.SOURCE_TIME)
# Jython refuses this line, and every module that is for Python 3 alone has it.
_PYTHON_3_ONLY = b"from __future__ import annotations"


@functools.cache
def build() -> Path:
    """The cached library folder, made afresh whenever a source file has changed."""
    files = sources()
    classes = compiler.classes(sorted((DATA / "bridge").rglob("*.java")))

    def write(folder: Path) -> None:
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, folder / name)
        python = {name: source for name, source in files.items() if name.endswith(".py")}
        compiled = compiler.jython_classes(_for_jython(python))
        with zipfile.ZipFile(folder / JAR, "w", zipfile.ZIP_DEFLATED) as jar:
            _add(jar, _files_in(classes, ".") | python | compiled)
            bundled.copy_into(jar)
        with zipfile.ZipFile(folder / LAUNCH_JAR, "w") as jar:
            _add(jar, {file.name: file for file in sorted(classes.glob("*.class"))})

    contents: list[str | bytes] = [
        classes.name,
        Path(__file__).read_bytes(),
        *files,
        *(source.read_bytes() for source in files.values()),
    ]
    contents += [jar.sha256 for jar in stack.pinned(bundled.GROUP)]
    return cache.entry(f"library/{cache.fingerprint(contents)}", write)


def sources() -> dict[str, Path]:
    """The library's Python, Pig and data files, by their names in its folder."""
    files = _files_in(PACKAGES, "pigkit")
    for folder in ("udfs", "loaders", "scripts"):
        files |= _files_in(DATA, folder)
    return files


def _add(jar: zipfile.ZipFile, files: dict[str, Path]) -> None:
    for name, source in files.items():
        entry = zipfile.ZipInfo(name)
        entry.extra = _EXACT_TIME
        jar.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)


def _for_jython(python: dict[str, Path]) -> dict[str, Path]:
    return {
        name: source
        for name, source in python.items()
        if name.startswith("pigkit/") and _PYTHON_3_ONLY not in source.read_bytes()
    }


def _files_in(parent: Path, folder: str) -> dict[str, Path]:
    return {
        path.relative_to(parent).as_posix(): path
        for path in sorted((parent / folder).rglob("*"))
        if path.is_file() and not path.name.endswith((".pyc", "$py.class"))
    }
