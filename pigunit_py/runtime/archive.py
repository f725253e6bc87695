"""Shortens a JVM's start with an archive of the classes that an earlier start loaded.

The first real run lists its classes and the second builds the archive, so a cache that lives for one run,
as in CI, never pays for it.
"""

import contextlib
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from pigunit_py.runtime import cache, compiler, image, java
from pigunit_py.runtime.launcher import Launcher

# Loaded only once a job has run to its end, which makes the list worth keeping.
_SIGN_OF_A_JOB = b"org/apache/hadoop/mapred/ReduceTask "
_JYTHON_AT_WORK = "import collections, cPickle, hashlib, math, re, time"
_QUIET = ["-Xlog:disable", "-Xlog:all=error:stderr"]  # the JVM would put its remarks on stdout


@contextlib.contextmanager
def java_options(
    launcher: Launcher, class_path_first: Sequence[Path], temporary: Path
) -> Iterator[list[str]]:
    """Options for a JVM that is started, and has ended, within the block."""
    class_path = [*class_path_first, *launcher.class_path()]
    is_new_enough = launcher.java_version() >= 17
    if not is_new_enough or not all(map(Path.is_file, class_path)):
        yield []
        return
    files = class_path if launcher.confined else [java.executable(), *class_path]
    parts = [image.name() if launcher.confined else "", *(f"{file} {file.stat().st_mtime}" for file in files)]
    name = f"archives/{cache.fingerprint(parts)}"
    listed = cache.root() / f"{name}.classes"
    if listed.exists():
        built = cache.entry(f"{name}.jsa", lambda path: _build(path, listed, launcher, class_path_first))
        yield [f"-XX:SharedArchiveFile={built}", *_QUIET]
        return
    loaded = temporary / "loaded.classes"
    yield [f"-XX:DumpLoadedClassList={loaded}"]
    if loaded.exists() and _SIGN_OF_A_JOB in loaded.read_bytes().replace(b"\n", b" "):
        cache.entry(f"{name}.classes", lambda path: shutil.copy(loaded, path))


def _build(archive: Path, listed: Path, launcher: Launcher, class_path_first: Sequence[Path]) -> None:
    def succeeds(options: list[str]) -> bool:
        with launcher.start(
            compiler.JYTHON_MAIN,
            ["-B", "-c", _JYTHON_AT_WORK],
            cwd=archive.parent,
            java_options=["-Dpython.cachedir.skip=true", *options],
            class_path_first=class_path_first,
            library_folder=archive.parent,  # which has no jar
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            return process.wait() == 0

    # Jython's classes are the slowest to load, and the first job may have had no use for them.
    wanted = archive.with_name("wanted")
    lists = [listed, wanted] if succeeds([f"-XX:DumpLoadedClassList={wanted}"]) else [listed]
    lines = [line for each in lists for line in each.read_bytes().splitlines() if b" source: " not in line]
    wanted.write_bytes(b"".join(dict.fromkeys(line.partition(b" id: ")[0] + b"\n" for line in lines)))
    if not succeeds(
        ["-Xshare:dump", f"-XX:SharedClassListFile={wanted}", f"-XX:SharedArchiveFile={archive}"]
    ):
        archive.write_bytes(b"")  # Java ignores it, and we do not try again
