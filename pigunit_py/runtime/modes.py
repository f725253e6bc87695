"""What each of Pig's execution modes needs on the class path."""

from pathlib import Path

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cluster, codecs, installation, jars, stack
from pigunit_py.runtime.relocation import HADOOP_PREFIX, relocated

MODES = ("local", "tez_local", "mapreduce", "tez")


def on_cluster(mode: str) -> bool:
    return mode in ("mapreduce", "tez")


def class_path(mode: str, java_version: int) -> list[Path]:
    """The user's own entries, and then an installed Pig's jars or else the pinned ones."""
    if mode not in MODES:
        raise PigkitError(f"{mode!r} is not a mode. Choose one of {', '.join(MODES)}.")
    home = settings.path("PIGKIT_PIG_HOME")
    configuration = settings.pig_conf_dir() or (home / "conf" if home else None)
    entries = [*settings.pig_class_path(), *filter(None, [configuration])]
    hadoop = []
    if on_cluster(mode):
        # Hadoop's libraries come first, as under Pig's own launcher: it needs newer versions than Pig does.
        entries += [cluster.configuration(), *(hadoop := cluster.hadoop_jars(java_version))]
        entries += cluster.tez_class_path() if mode == "tez" else []
    pig = installation.jars(home, java_version) if home else _pinned(mode, java_version)
    return entries + [jar for jar in pig if not (hadoop and jar.name.startswith("hadoop-client-"))]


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
        # Pig plans ten times the reducers after each FLATTEN, and counts on Tez to drop those not needed. Tez
        # keeps them all if it hears of a task's end before its output's size. Local tasks run one at a time,
        # so more reducers gain nothing. PARALLEL still holds.
        "pig.exec.reducers.max": "1",
    }


def shaded_roaringbitmap() -> list[Path]:
    """RoaringBitmap under Pig's own package, which Pig needs to ship a job. Maven has no such jar."""
    return relocated("roaringbitmap", "org.apache.pig", ["org.roaringbitmap"])


def _pinned(mode: str, java_version: int) -> list[Path]:
    group = stack.selected(java_version)
    if mode == "local":
        return [codecs.jar(), *jars.fetch(group)]
    missing = shaded_roaringbitmap()
    if mode != "tez_local":
        return jars.fetch(group) + missing
    # Tez reflects on a class of Hadoop's that names ZooKeeper, which the client jars leave out.
    return (
        [codecs.jar(), *jars.fetch(f"{group}+tez+roaringbitmap")]
        + missing
        + relocated("zookeeper", HADOOP_PREFIX, ["org.apache.zookeeper"])
    )
