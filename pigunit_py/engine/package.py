"""Builds the jar that turns a JVM with Pig on its class path into the engine."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from pigunit_py.runtime import compiler, patches
from pigunit_py.runtime.launcher import Launcher

_HERE = Path(__file__).parent
_DEFAULTS = ("core-default.xml", "mapred-default.xml", "yarn-default.xml")
# Hadoop parses, copies and writes out its thousand default settings dozens of times a job, so only
# these are kept. The others are for daemons and networks that a test never meets,
# or repeat a default that is also in the code.
_NEEDED_SETTING = re.compile(
    r"hadoop\.(tmp\.dir|security\.authentication)|io\.serializations|file\.blocksize|"
    r"fs\.(defaultFS|AbstractFileSystem\.file\.impl|permissions\.umask-mode)|"
    r"mapreduce\.(framework\.name|cluster\.local\.dir|fileoutputcommitter\.algorithm\.version|"
    r"job\.(maps|reduces|hdfs-servers|queuename|counters\.max)|task\.io\.sort\.\w+|"
    r"output\.fileoutputformat\.compress(\.\w+)?)"
)


def engine_jar(launcher: Launcher, for_tests: bool = True) -> Path:
    class_path = launcher.class_path()
    patches.EDITED_TEXT.require(launcher, "`pigkit run` and `pigkit pig` work with any.")
    patched = patches.applying(launcher, patches.EDITED_TEXT, patches.COUNTERS_BY_TASK)
    sources = [*sorted((_HERE / "java").glob("*.java")), *patched]
    modules = {f"pigkit_engine/{file.name}": file for file in sorted((_HERE / "jvm").glob("*.py"))}

    def files() -> dict[str, bytes]:
        found = {name: file.read_bytes() for name, file in compiler.jython_classes(modules, launcher).items()}
        if for_tests:
            found["core-site.xml"] = b"<configuration/>"  # the user's could name a real file system
        return found | _lean_defaults(class_path, for_tests)

    code = [source.read_bytes() for source in [*modules.values(), Path(__file__)]]
    return compiler.jar(sources, files, [str(for_tests), *map(str, class_path), *code])


def _lean_defaults(class_path: Sequence[Path], for_tests: bool) -> dict[str, bytes]:
    """A real run keeps every setting, and loses only the descriptions, which are most of the text."""
    found: dict[str, bytes] = {}
    for path in class_path:
        if path.name.startswith("hadoop-") and path.suffix == ".jar":
            with zipfile.ZipFile(path) as jar:
                for name in set(_DEFAULTS).intersection(jar.namelist()):
                    found.setdefault(name, _lean(jar.read(name), for_tests))
    return found


def _lean(xml: bytes, for_tests: bool) -> bytes:
    lean = ElementTree.Element("configuration")
    for setting in ElementTree.fromstring(xml).iter("property"):
        name, value = setting.findtext("name", "").strip(), setting.findtext("value")
        if value and (not for_tests or _NEEDED_SETTING.fullmatch(name)):
            ElementTree.SubElement(lean, "property", name=name, value=value)
    return bytes(ElementTree.tostring(lean))
