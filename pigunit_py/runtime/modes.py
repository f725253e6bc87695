"""What each of Pig's execution modes needs on the class path."""

import os
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cluster, jars, java, stack
from pigunit_py.runtime.relocation import HADOOP_PREFIX, relocated

MODES = ("local", "tez_local", "mapreduce", "tez")


def on_cluster(mode: str) -> bool:
    return mode in ("mapreduce", "tez")


def class_path(
    mode: str, installed: Sequence[Path] | None = None, java_version: int | None = None
) -> list[Path]:
    """The whole class path: for the jars of a Pig that the user has `installed`, or else for pinned ones."""
    if mode not in MODES:
        raise PigkitError(f"{mode!r} is not a mode. Choose one of {', '.join(MODES)}.")
    extra = [Path(each).absolute() for each in os.environ.get("PIG_CLASSPATH", "").split(os.pathsep) if each]
    if not on_cluster(mode):
        return [*extra, *(installed or _pinned(mode, java_version))]
    configuration, hadoop = cluster.configuration(), cluster.hadoop_jars()
    tez = cluster.tez_class_path() if mode == "tez" else []
    pig = installed or _pinned(mode, java_version)
    if hadoop:
        pig = [jar for jar in pig if not jar.name.startswith("hadoop-client-")]
    # Hadoop's libraries come first, as under Pig's own launcher: it needs newer versions than Pig does.
    return [*extra, configuration, *hadoop, *tez, *pig]


def properties(mode: str) -> dict[str, str]:
    """The system properties that a mode needs."""
    if mode != "tez_local":
        return {}
    return {
        # Tez would listen on every interface, in a way that Hadoop's client jars do not support.
        "tez.local.mode.without.network": "true",
        "tez.am.tez-ui.webservice.enable": "false",
        "tez.am.task.max.failed.attempts": "1",  # as in MapReduce's local mode
        "tez.am.sleep.time.before.exit.millis": "0",
    }


def shaded_roaringbitmap() -> list[Path]:
    """Apache's archive has this in lib/, but Maven has no copy. Pig names it whenever it ships a job."""
    return relocated("roaringbitmap", "org.apache.pig", ["org.roaringbitmap"])


def _pinned(mode: str, java_version: int | None) -> list[Path]:
    group = stack.selected().group(java_version or java.feature_version())
    if mode == "local":
        return jars.fetch(group)
    missing = shaded_roaringbitmap()
    if mode != "tez_local":
        return jars.fetch(group) + missing
    # Tez reflects on a class of Hadoop's that names ZooKeeper, which the client jars leave out.
    return (
        jars.fetch(f"{group}+tez+roaringbitmap")
        + missing
        + relocated("zookeeper", HADOOP_PREFIX, ["org.apache.zookeeper"])
    )
