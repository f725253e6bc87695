"""Finds the user's Hadoop and Tez by the variables that their own commands read, and a Java to suit them."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import java

# The modules that the bundled Java leaves out, and what each is for.
_KERBEROS = "jdk.security.jgss"
_NEEDED_MODULES = {_KERBEROS: "Kerberos", "jdk.charsets": "the rarer character sets"}


def java_executable() -> Path:
    """The user's choice, else the machine's Java if it has all that a cluster needs, else the usual one."""
    if chosen := java.chosen():
        return chosen
    if found := java.on_this_machine():
        with contextlib.suppress(java.NoJavaError):  # a stub or a wrapper, whose version is unknown
            if java.feature_version(found) and not _missing_modules(found):
                return found
    return java.executable()


def check_java(executable: Path) -> None:
    """Refuses a Java that cannot log in to this cluster, and warns of one that lacks other parts."""
    missing = _missing_modules(executable)
    if not missing:
        return
    lacks = " or ".join(f"{_NEEDED_MODULES[name]} ({name})" for name in missing)
    problem = f"{executable} has no support for {lacks}. Set PIGKIT_JAVA_HOME to the cluster's own Java."
    if _KERBEROS in missing and _uses_kerberos():
        raise PigkitError(f"Nothing was submitted: the cluster uses Kerberos.\n{problem}")
    print(f"Warning: {problem}", file=sys.stderr)


def _missing_modules(executable: Path) -> list[str]:
    present = java.modules(executable)
    return [name for name in _NEEDED_MODULES if present and name not in present]


def _uses_kerberos() -> bool:
    file = configuration() / "core-site.xml"
    try:
        properties = ElementTree.parse(file).iter("property")
    except ElementTree.ParseError as error:
        raise PigkitError(f"{file} is not valid XML: {error}.") from error
    values = {each.findtext("name", "").strip(): each.findtext("value", "") for each in properties}
    return values.get("hadoop.security.authentication", "").strip().lower() == "kerberos"


def configuration() -> Path:
    """The folder of core-site.xml, which says where the cluster is."""
    if named := settings.path("HADOOP_CONF_DIR"):
        places = [named]
    else:
        home = settings.path("HADOOP_HOME")
        places = [*([home / "etc" / "hadoop"] if home else []), Path("/etc/hadoop/conf")]
    for folder in places:
        if (folder / "core-site.xml").is_file():
            return folder
    raise PigkitError(
        f"Cannot find the cluster: there is no core-site.xml in {' or '.join(map(str, places))}.\n"
        "Set HADOOP_CONF_DIR to the folder of your cluster's configuration files."
    )


def hadoop_jars(java_version: int) -> list[Path]:
    """The class path of the Hadoop that is installed here, which suits its cluster best. Empty if none is."""
    home = settings.path("HADOOP_HOME")
    command = shutil.which("hadoop", path=home / "bin" if home else None)
    if command is None:
        if home:
            raise PigkitError(f"HADOOP_HOME is {home}, which holds no bin/hadoop.")
        return []
    done = subprocess.run([command, "classpath", "--glob"], capture_output=True, text=True)
    if done.returncode or not done.stdout.strip():
        raise PigkitError(f"`{command} classpath --glob` failed:\n{done.stdout}{done.stderr}")
    entries = [Path(each) for each in done.stdout.strip().splitlines()[-1].split(os.pathsep) if each]
    for entry in entries:
        found = re.match(r"hadoop-(?:common|client-api)-(\d+)\.(\d+)\.(\d+)", entry.name)
        # An older Hadoop calls Subject.getSubject, which Java 23 turned off.
        if found and tuple(map(int, found.groups())) < (3, 4, 3) and java_version >= 23:
            raise PigkitError(
                f"Your Hadoop {'.'.join(found.groups())} cannot run on Java {java_version}. "
                "Set PIGKIT_JAVA_HOME to the Java that the cluster uses."
            )
    return entries


def tez_class_path() -> list[Path]:
    """Tez's configuration and jars. They must match the Tez that the cluster starts, so none is pinned."""
    home = settings.path("TEZ_HOME")
    if home is None:
        raise PigkitError(
            "-x tez needs the cluster's own Tez. Set TEZ_HOME to the folder of its jars, "
            "and TEZ_CONF_DIR to that of tez-site.xml."
        )
    found = [*sorted(home.glob("*.jar")), *sorted(home.glob("lib/*.jar"))]
    if not any(jar.name.startswith("tez-api") for jar in found):
        raise PigkitError(f"TEZ_HOME is {home}, which holds no tez-api jar.")
    return [*filter(None, [settings.path("TEZ_CONF_DIR")]), *found]
