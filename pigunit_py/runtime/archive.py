"""Shortens a JVM's start with an archive of the classes that an earlier start loaded (Java's CDS).

The first job lists its classes. When it has ended, this module runs as a program in the background, and
builds the archive from the list. No run waits for that: until the archive is there, Java starts without it.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pigunit_py.runtime import cache, compiler, image
from pigunit_py.runtime.jvm import Jvm

# Only a JVM that has run a whole job loads this class, and only its list is worth keeping.
_CLASS_OF_A_JOB = b"org/apache/hadoop/mapred/MapTask$NewTrackingRecordReader "
_TYPICAL_IMPORTS = "import collections, cPickle, hashlib, math, re, time"
_QUIET = ["-Xlog:disable", "-Xlog:all=error:stderr"]  # the JVM would put its remarks on stdout


@contextlib.contextmanager
def java_options(pig: Jvm, class_path_first: Sequence[Path], temporary: Path) -> Iterator[list[str]]:
    """Options for a JVM that is started, and has ended, within the block.

    The archive holds nothing of the library. Java accepts more jars at the end of the class path, so one
    archive serves every version of it.
    """
    class_path = [*class_path_first, *pig.class_path()]
    # Class-data sharing needs a class path of jars only.
    if pig.java_version() < 17 or not all(map(Path.is_file, class_path)):
        yield []
        return
    files = [*filter(None, [pig.executable]), *class_path]
    parts = [image.name() if pig.confined else "", *(f"{file} {file.stat().st_mtime}" for file in files)]
    name = f"archives/{cache.fingerprint([*parts, Path(__file__).read_bytes()])}"
    if built := cache.find(f"{name}.jsa"):
        yield [f"-XX:SharedArchiveFile={built}", *_QUIET]
        return
    if cache.find(f"{name}.classes"):
        yield []
    else:
        loaded = temporary / "loaded.classes"
        yield [f"-XX:DumpLoadedClassList={loaded}"]
        if not loaded.exists() or _CLASS_OF_A_JOB not in loaded.read_bytes().replace(b"\n", b" "):
            return
        cache.entry(f"{name}.classes", lambda path: shutil.copy(loaded, path))
    _start_building(name, pig, class_path)


def _start_building(name: str, pig: Jvm, class_path: Sequence[Path]) -> None:
    task = [name, pig.executable, pig.java_command()[1:], class_path]
    subprocess.run(
        # The shell ends at once, so the builder is no child of ours that someone must wait for.
        ["/bin/sh", "-c", '"$@" &', "sh", sys.executable, "-Pm", __name__, json.dumps(task, default=str)],
        cwd="/",
        env={**os.environ, "PIGKIT_CACHE": str(cache.location())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _is_wanted(line: bytes) -> bool:
    """Leaves out the classes of other loaders, and the constants that Java offers to resolve ahead.

    To resolve a constant, Java links its class, and then drops that class if it targets Java 5. A thousand
    of Jython's classes target Java 5.
    """
    return b" source: " not in line and not line.startswith(b"@cp ")


def _build(name: str, executable: str | None, options: list[str], class_path: list[str]) -> None:
    jvm = Jvm(Path(executable) if executable else None)

    def succeeds(folder: Path, *more_options: str) -> bool:
        with jvm.start(
            compiler.JYTHON_MAIN,
            ["-B", "-c", _TYPICAL_IMPORTS],
            cwd=folder,
            java_options=[*options, "-XX:TieredStopAtLevel=1", "-Dpython.cachedir.skip=true", *more_options],
            class_path_first=[Path(entry) for entry in class_path],
        ) as process:
            return process.wait() == 0

    def write(archive: Path) -> None:
        lists = [cache.root() / f"{name}.classes"]
        wanted = archive.with_name("wanted")
        # Jython's classes are the slowest to load, and the first job may have had no use for them.
        if succeeds(archive.parent, f"-XX:DumpLoadedClassList={wanted}"):
            lists.append(wanted)
        lines = [line for each in lists for line in each.read_bytes().splitlines() if _is_wanted(line)]
        wanted.write_bytes(b"".join(dict.fromkeys(line.partition(b" id: ")[0] + b"\n" for line in lines)))
        dump = ["-Xshare:dump", f"-XX:SharedClassListFile={wanted}", f"-XX:SharedArchiveFile={archive}"]
        if not succeeds(archive.parent, *dump):
            archive.write_bytes(b"")  # Java ignores it, and we do not try again

    if cache.find(f"{name}.classes"):  # unless the cache has been deleted since
        cache.entry(f"{name}.jsa", write)


if __name__ == "__main__":
    os.nice(10)
    _build(*json.loads(sys.argv[1]))
