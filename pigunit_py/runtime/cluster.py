"""Finds the user's Hadoop and Tez by the variables that their own commands read."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import java


def configuration() -> Path:
    """The folder of core-site.xml, which says where the cluster is."""
    if named := os.environ.get("HADOOP_CONF_DIR"):
        places = [Path(named)]
    else:
        home = os.environ.get("HADOOP_HOME")
        places = [*([Path(home, "etc", "hadoop")] if home else []), Path("/etc/hadoop/conf")]
    for folder in places:
        if (folder / "core-site.xml").is_file():
            return folder.absolute()
    raise PigkitError(
        f"Cannot find the cluster: there is no core-site.xml in {' or '.join(map(str, places))}.\n"
        "Set HADOOP_CONF_DIR to the folder of your cluster's configuration files."
    )


def hadoop_jars() -> list[Path]:
    """The class path of the Hadoop that is installed here, which suits its cluster best. Empty if none is."""
    home = os.environ.get("HADOOP_HOME")
    command = shutil.which("hadoop", path=str(Path(home, "bin")) if home else None)
    if command is None:
        if home:
            raise PigkitError(f"HADOOP_HOME is {home}, which holds no bin/hadoop.")
        return []
    done = subprocess.run([command, "classpath", "--glob"], capture_output=True, text=True)
    if done.returncode or not done.stdout.strip():
        raise PigkitError(f"`{command} classpath --glob` failed:\n{done.stdout}{done.stderr}")
    entries = [Path(each) for each in done.stdout.strip().splitlines()[-1].split(os.pathsep) if each]
    _require_a_java_for(entries)
    return entries


def _require_a_java_for(entries: list[Path]) -> None:
    for entry in entries:
        found = re.match(r"hadoop-(?:common|client-api)-(\d+)\.(\d+)\.(\d+)", entry.name)
        # It calls Subject.getSubject, which Java 23 turned off.
        if found and tuple(map(int, found.groups())) < (3, 4, 3) and java.feature_version() >= 23:
            raise PigkitError(
                f"Your Hadoop {'.'.join(found.groups())} cannot run on Java {java.feature_version()}. "
                "Set PIGKIT_JAVA_HOME to the Java that the cluster uses."
            )


def tez_class_path() -> list[Path]:
    """Tez's configuration and jars. They must match the Tez that the cluster starts, so none is pinned."""
    folder = os.environ.get("TEZ_CONF_DIR")
    entries = [Path(folder).absolute()] if folder else []
    if home := os.environ.get("TEZ_HOME"):
        found = [
            *sorted(Path(home).absolute().glob("*.jar")),
            *sorted(Path(home).absolute().glob("lib/*.jar")),
        ]
        if not any(jar.name.startswith("tez-api") for jar in found):
            raise PigkitError(f"TEZ_HOME is {home}, which holds no tez-api jar.")
        return entries + found
    raise PigkitError(
        "-x tez needs the cluster's own Tez. Set TEZ_HOME to the folder of its jars, "
        "and TEZ_CONF_DIR to that of tez-site.xml."
    )
