"""Reads settings from the environment. docs/reference/installing.md describes them.

Each is read when it is needed, and an empty variable counts as unset.
"""

import os
import re
import shlex
from pathlib import Path

from pigunit_py.errors import PigkitError

_OF_PIG_AND_HADOOP = {
    *("PIG_CLASSPATH", "PIG_CONF_DIR", "PIG_HEAPSIZE", "PIG_OPTS"),
    *("HADOOP_CONF_DIR", "HADOOP_HOME", "TEZ_CONF_DIR", "TEZ_HOME"),
}
_MAY_HOLD_A_SECRET = re.compile(r"@|passw|secret|token", re.IGNORECASE)


def python() -> str | None:
    """The Python 3 that Pig's tasks start."""
    return text("PIGKIT_PYTHON")


def requirements() -> Path | None:
    """The file that names pip's packages for that Python."""
    return path("PIGKIT_REQUIREMENTS")


def mode_for_tests() -> str:
    mode = text("PIGKIT_TEST_MODE") or "local"
    if mode not in ("local", "tez_local"):
        raise PigkitError(f"PIGKIT_TEST_MODE is {mode!r}. Tests run in local or tez_local.")
    return mode


def java_options() -> list[str]:
    """The user's options for Pig's JVM. Of two that disagree, Java takes the later."""
    megabytes = text("PIG_HEAPSIZE")
    if megabytes and not re.fullmatch(r"[0-9]+", megabytes):
        raise PigkitError(f"PIG_HEAPSIZE is {megabytes!r}. Give a number of megabytes, such as 4096.")
    try:
        own = shlex.split(text("PIGKIT_JAVA_OPTIONS") or "")
    except ValueError as error:
        raise PigkitError(f"Cannot read PIGKIT_JAVA_OPTIONS: {error}.") from None
    of_pig = (text("PIG_OPTS") or "").split()  # bin/pig splits it at spaces, and heeds no quotes
    return [*([f"-Xmx{megabytes}m"] if megabytes else []), *of_pig, *own]


def options_that_java_reads() -> list[str]:
    """The options that every JVM takes from the environment by itself."""
    names = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
    return [option for name in names for option in (text(name) or "").split()]


def pig_conf_dir() -> Path | None:
    folder = path("PIG_CONF_DIR")
    if folder and not folder.is_dir():
        raise PigkitError(f"PIG_CONF_DIR is {folder}, which is not a folder.")
    return folder


def pig_class_path() -> list[Path]:
    """The entries of PIG_CLASSPATH. As in Java, `folder/*` stands for the jars in that folder."""
    entries: list[Path] = []
    for entry in filter(None, (text("PIG_CLASSPATH") or "").split(os.pathsep)):
        file = Path(entry).absolute()
        entries += sorted(file.parent.glob("*.[jJ][aA][rR]")) if file.name == "*" else [file]
    return entries


def described() -> list[str]:
    """A line for each variable that is set. People paste these into messages, so secrets are left out."""
    return [
        f"{name} is set" if _MAY_HOLD_A_SECRET.search(value) else f"{name}={value}"
        for name, value in sorted(os.environ.items())
        if name.startswith("PIGKIT_") or name in _OF_PIG_AND_HADOOP
    ]


def text(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def path(name: str) -> Path | None:
    value = os.environ.get(name)
    return Path(os.path.expanduser(value)).absolute() if value else None
