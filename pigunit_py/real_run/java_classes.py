"""The jar that real runs put first on Pig's class path, and the settings of its guard for STOREs."""

import contextlib
import json
from pathlib import Path

from pigunit_py.real_run.stores import guard
from pigunit_py.runtime import cache, compiler, patches
from pigunit_py.runtime.launcher import Launcher

MAIN = "org.pigkit.run.Main"

_HERE = Path(__file__).parent
_PROVIDERS = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"


def jar(pig: Launcher) -> Path:
    """The classes in java/, the patches that apply, and stores/ as a Python program in the folder `guard`."""
    sources = sorted((_HERE / "java").glob("*.java"))
    sources += patches.applying(pig, patches.GUARDED_STORES, patches.COUNTERS_BY_TASK)
    files = {
        "guard/__main__.py": f"from {guard.__name__} import main; main()".encode(),
        "guard/pigunit_py/__init__.py": b"",
        "guard/pigunit_py/real_run/__init__.py": b"",
    }
    for module in sorted((_HERE / "stores").glob("*.py")):
        files[f"guard/pigunit_py/real_run/stores/{module.name}"] = module.read_bytes()
    if patches.COUNTERS_BY_TASK.applies(pig):
        files[_PROVIDERS] = b"org.pigkit.run.ParallelMaps\n"
    return compiler.jar(sources, lambda: files, [*files, *files.values()])


def records_folder(scratch: Path) -> Path:
    """Where runs lock and record their STOREs' folders. With a read-only cache, it is not shared."""
    shared = cache.root() / "stores"
    try:
        shared.mkdir(exist_ok=True)
        (shared / guard.LOCKS).open("ab").close()
    except OSError:
        return scratch
    return shared


def guard_settings(scratch: Path, overwrite: bool) -> str:
    """What Stores.java passes on to the guard."""
    return json.dumps(
        {"records": str(records_folder(scratch)), "scratch": str(scratch), "overwrite": overwrite}
    )


def storers(scratch: Path) -> dict[Path, str]:
    """For each local folder that the script stored, its USING clause, as `Class('argument')`."""
    with contextlib.suppress(FileNotFoundError), open(scratch / guard.STORERS, encoding="utf-8") as lines:
        return {Path(folder): function for folder, function in map(json.loads, lines)}
    return {}
