"""The user's own Pig, if PIGKIT_PIG_HOME names one."""

import os
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cluster


def home() -> Path | None:
    setting = os.environ.get("PIGKIT_PIG_HOME")
    return Path(setting).expanduser().absolute() if setting else None


def class_path() -> list[Path] | None:
    """What its bin/pig puts on the class path, with the Hadoop that it bundles or else the machine's."""
    folder = home()
    if folder is None:
        return None
    cores = sorted([*folder.glob("pig*-core-h[0-9].jar"), *folder.glob("share/pig/pig*-core-h[0-9].jar")])
    if not cores:
        raise PigkitError(
            f"PIGKIT_PIG_HOME is {folder}, which holds no pig-*-core-h*.jar. Is Pig installed there?"
        )
    hadoop = cores[-1].stem[-1]
    entries = [Path(os.environ.get("PIG_CONF_DIR") or folder / "conf")]
    entries += [*sorted(folder.glob("lib/*.jar")), cores[-1], *sorted(folder.glob(f"lib/h{hadoop}/*.jar"))]
    entries += sorted(folder.glob(f"lib/hadoop{hadoop}-runtime/*.jar")) or cluster.hadoop_jars()
    return [entry.absolute() for entry in entries]
