"""The jars that OrcStorage and Pig's Hive functions need."""

from pathlib import Path

from pigunit_py import settings
from pigunit_py.runtime import compiler, jars, relocation, stack

_OWN_VERSION = "rule org.apache.hadoop.util.VersionInfo org.pigkit.HadoopVersion\n"


def class_path() -> list[Path]:
    if settings.path("PIGKIT_PIG_HOME"):  # it has its own
        return []
    if not stack.is_before_0_18():
        return jars.fetch("hive-3")
    version = compiler.jar([Path(__file__).with_name("HadoopVersion.java")], dict, [])
    hive, kryo = jars.fetch("hive-1")
    return [relocation.renamed(hive, _OWN_VERSION), kryo, version]
