"""The jars of a Pig that the user has installed."""

from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cluster


def jars(home: Path, java_version: int) -> list[Path]:
    """What its bin/pig puts on the class path, with the Hadoop that it bundles or else the machine's."""
    cores = sorted([*home.glob("pig*-core-h[0-9].jar"), *home.glob("share/pig/pig*-core-h[0-9].jar")])
    if not cores:
        raise PigkitError(
            f"PIGKIT_PIG_HOME is {home}, which holds no pig-*-core-h*.jar. Is Pig installed there?"
        )
    hadoop = cores[-1].stem[-1]
    return [
        *sorted(home.glob("lib/*.jar")),
        cores[-1],
        *sorted(home.glob(f"lib/h{hadoop}/*.jar")),
        *(sorted(home.glob(f"lib/hadoop{hadoop}-runtime/*.jar")) or cluster.hadoop_jars(java_version)),
    ]
