"""Builds the jar that turns a JVM with Pig on its class path into the engine."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pigunit_py.runtime import cache, compiler

_HERE = Path(__file__).parent
_DEFAULTS = ("core-default.xml", "mapred-default.xml", "yarn-default.xml")
# Hadoop parses, copies and writes out its thousand default settings dozens of times a job. These are
# for daemons, networks and file systems that a test never meets.
_UNUSED_SETTING = re.compile(
    r"yarn\.|ipc\.|ha\.|net\.|nfs\.|rpc\.|adl\.|ftp\.|s3|dfs\.|tfile\.|"
    r"fs\.(?!defaultFS|permissions|AbstractFileSystem\.file\.)|"
    r"hadoop\.(?!tmp\.dir|security\.(authentication|group\.mapping)$)|"
    r"mapreduce\.(outputcommitter|jobhistory|shuffle|am|app|application|admin|reduce\.shuffle\.(fetch|connect|read|retry))\.|"
    r"mapreduce\.(job|task)\.(end-notification|speculative|ubertask|encrypted|cache\.limit|acl|profile|local-fs)"
)


def engine_jar(class_path: Sequence[Path]) -> Path:
    classes = compiler.classes(sorted((_HERE / "java").glob("*.java")))
    modules = sorted((_HERE / "jvm").glob("*.py"))

    def write(path: Path) -> None:
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as jar:
            for file in classes.rglob("*.class"):
                jar.write(file, file.relative_to(classes))
            for module in modules:
                jar.write(module, f"pigkit_engine/{module.name}")
            for name, text in _lean_defaults(class_path).items():
                jar.writestr(name, text)
            jar.writestr("core-site.xml", "<configuration/>")  # a real one could name a real file system

    parts: list[str | bytes] = [classes.name, *map(str, class_path)]
    parts += [source.read_bytes() for source in [*modules, Path(__file__)]]
    return cache.entry(f"engine/{cache.fingerprint(parts)}.jar", write)


def _lean_defaults(class_path: Sequence[Path]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for path in class_path:
        if path.name.startswith("hadoop-") and path.suffix == ".jar":
            with zipfile.ZipFile(path) as jar:
                for name in set(_DEFAULTS).intersection(jar.namelist()):
                    found.setdefault(name, _lean(jar.read(name)))
    return found


def _lean(xml: bytes) -> bytes:
    lean = ElementTree.Element("configuration")
    for setting in ElementTree.fromstring(xml).iter("property"):
        name, value = setting.findtext("name", "").strip(), setting.findtext("value")
        if value and not _UNUSED_SETTING.match(name):
            ElementTree.SubElement(lean, "property", name=name, value=value)
    return bytes(ElementTree.tostring(lean))
