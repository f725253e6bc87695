"""Runs the Java programs that fill the cache: compilers and jarjar."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import java
from pigunit_py.runtime.jvm import Jvm


def run(
    purpose: str,
    class_path: Sequence[Path],
    main_class: str,
    arguments: Sequence[str],
    folder: Path,
    *,
    reads: Sequence[Path] = (),
    jvm: Jvm | None = None,
) -> str:
    """Runs in `folder`, and returns the program's output. `purpose` completes the error "Cannot ..."."""
    with (jvm or modern_jvm()).start(
        main_class,
        arguments,
        cwd=folder,
        java_options=["-XX:TieredStopAtLevel=1", *java.serial_collector(), "-Dpython.cachedir.skip=true"],
        class_path_first=class_path,
        reads=reads,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        said = process.communicate()[0].decode(errors="replace")
    if process.returncode:
        raise PigkitError(f"Cannot {purpose}:\n{said}")
    return said


def modern_jvm() -> Jvm:
    """The compiler needs Java 17, whichever Java runs Pig. On a machine that has none, Docker's will do."""
    try:
        return Jvm(java.modern())
    except java.NoJavaError:
        if not shutil.which("docker"):
            raise
        return Jvm(None)
