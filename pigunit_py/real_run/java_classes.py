"""The Java classes that `pigkit run` and `pigkit pig` put first on Pig's class path, and their settings."""

import functools
import zipfile
from pathlib import Path

from pigunit_py.runtime import cache, compiler

MAIN = "org.pigkit.run.Main"

_HERE = Path(__file__).parent
_REPORT = "stores"
_PROVIDERS = "META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider"


@functools.cache
def jar() -> Path:
    sources = [
        *sorted((_HERE / "java").glob("*.java")),
        *sorted((_HERE.parent / "runtime" / "patches").glob("[IMT]*.java")),
    ]
    classes = compiler.classes(sources)

    def write(path: Path) -> None:  # Java's class archive takes jars, but no folders
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for file in classes.rglob("*.class"):
                archive.write(file, file.relative_to(classes))
            archive.writestr(_PROVIDERS, "org.pigkit.run.ParallelMaps\n")

    return cache.entry(f"classes/{classes.name}.jar", write)


def lock_file(scratch: Path) -> Path:
    """The empty file in which runs lock their STOREs' folders. With a read-only cache, it is not shared."""
    shared = cache.root() / "stores.lock"
    try:
        shared.open("ab").close()
    except OSError:
        return scratch / shared.name
    return shared


def guarding_stores(scratch: Path, overwrite: bool) -> list[str]:
    """The Java options that turn on Stores.java."""
    (scratch / _REPORT).touch()
    properties = {
        "locks": lock_file(scratch),
        "stores": scratch / _REPORT,
        "overwrite": str(overwrite).lower(),
    }
    return [f"-Dpigkit.{name}={value}" for name, value in properties.items()]


def storers(scratch: Path) -> dict[Path, str]:
    """For each local folder that the script stored, its USING clause, as `Class('argument')`."""
    words = (scratch / _REPORT).read_text(encoding="utf-8").split("\0")
    return dict(zip(map(Path, words[0::2]), words[1::2], strict=False))
