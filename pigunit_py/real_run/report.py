"""What a real run adds to the cause of its failure: advice, and a log that stays."""

import re
import shutil
from datetime import datetime
from pathlib import Path

from pigunit_py.runtime import cache, modes
from pigunit_py.runtime.launcher import Launcher

KEPT_LOGS = 20


def advice(cause: str, pig: Launcher, overwrite: bool, in_python: bool = False) -> list[str]:
    if missing := re.search(r"Undefined parameter : (\w+)", cause):
        option = f"params={{'{missing[1]}': VALUE}}" if in_python else f"-p {missing[1]}=VALUE"
        return [f"Give it with {option}."]
    if re.search(r"Output directory .* already exists", cause):
        if overwrite or modes.on_cluster(pig.mode):
            return ["Choose another folder, or have the script remove this one first with `rmf`."]
        option = "overwrite=True" if in_python else "--overwrite"
        return [f"Choose another folder, or add {option} to replace the folders that the script stores."]
    if "OutOfMemoryError" in cause:
        return ["Give Java more memory with, for instance, PIGKIT_JAVA_OPTIONS=-Xmx8g."]
    if "getSubject is" in cause:
        return ["This Hadoop is too old for this Java. Set PIGKIT_JAVA_HOME to a Java 8, 11 or 17."]
    if "Input " in cause and (mark := re.search(r"[,*?\[{]", str(Path.cwd()))):
        return [f"The working folder's path holds {mark[0]!r}, which LOAD reads as a list or a pattern."]
    if pig.confined and re.search(r"does not exist|Mkdirs failed|Read-only file system", cause):
        return ["The container sees only the working folder and the paths that the script or -p spells out."]
    return []


def keep_log(log: Path, name: str) -> Path:
    """Copies the log into the cache, where it outlasts the run's scratch folder."""
    folder = cache.location() / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.log"))[: 1 - KEPT_LOGS]:
        old.unlink(missing_ok=True)
    kept = folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{name}.log"
    return Path(shutil.copyfile(log, kept))
