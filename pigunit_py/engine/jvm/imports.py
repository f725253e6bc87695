"""Keeps modules' compiled code, so that importing them afresh for each test costs little."""

import sys
import zipimport
from _codecs import utf_8_decode, utf_8_encode  # str.encode would import a codec, through our hook

from java.io import ByteArrayInputStream, File
from java.nio.file import Files
from org.apache.commons.collections.map import LRUMap
from org.python.core import BytecodeLoader, imp

from pigkit.type_names import Any, Dict, Optional  # noqa: F401

_UNCHANGING = tuple(entry for entry in sys.path if entry.endswith((".jar/Lib", "/pigkit.jar")))
_UNCHANGING_JARS = [entry[: entry.rindex(".jar") + len(".jar")] for entry in _UNCHANGING]
_archives = {}  # type: Dict[str, _Archive]
_code_by_source = LRUMap(500)


def path_hook(entry):
    # type: (str) -> Any
    encoded = _encoded(entry)
    if encoded.startswith(_UNCHANGING):
        if encoded not in _archives:
            _archives[encoded] = _Archive(encoded)
        return _archives[encoded]
    folder = utf_8_decode(encoded, "replace")[0]
    if File(folder or ".").isDirectory():
        return _Folder(folder)
    raise ImportError(entry)


def forget_users_archives():
    # type: () -> None
    """Drops the cached listings of users' zips and jars, as the next test may reuse their names.

    Those of Jython's and pigkit's jars stay, because listing them again is slow.
    """
    listings = zipimport._zip_directory_cache  # type: ignore[attr-defined]
    for archive in listings.keys():  # noqa: SIM118
        if _encoded(archive) not in _UNCHANGING_JARS:
            del listings[archive]


def _encoded(entry):
    # type: (Any) -> Any
    """An entry is UTF-8 bytes or text, which Jython cannot compare once they hold an accent."""
    return entry if isinstance(entry, bytes) else utf_8_encode(entry)[0]


class _Module(object):
    def __init__(self, code, file_name, loader=None):
        # type: (Any, str, Any) -> None
        self.code, self.file_name, self.loader = code, file_name, loader

    def load_module(self, name):
        # type: (str) -> Any
        module = imp.addModule(name)
        folder, _, base_name = self.file_name.rpartition("/")
        if base_name.startswith("__init__"):
            module.__path__ = [folder]
        if self.loader:
            module.__loader__ = self.loader
        return imp.createFromCode(name, self.code, self.file_name)


class _Archive(object):
    """A folder inside Jython's jar or pigkit's, which never change."""

    def __init__(self, entry):
        # type: (str) -> None
        self.entry = entry
        self.archive = zipimport.zipimporter(entry)  # type: Any
        self.modules = {}  # type: Dict[str, _Module]

    def find_module(self, name, path=None):
        # type: (str, Any) -> Optional[_Module]
        if name not in self.modules and self.archive.find_module(name):
            ending = "/__init__.py" if self.archive.is_package(name) else ".py"
            file_name = self.entry + "/" + name.rpartition(".")[2] + ending
            self.modules[name] = _Module(self.archive.get_code(name), file_name, self.archive)
        return self.modules.get(name)


class _Folder(object):
    """A folder on disk, where two tests may have different files of one name."""

    def __init__(self, entry):
        # type: (str) -> None
        self.entry = entry or "."

    def find_module(self, name, path=None):
        # type: (str, Any) -> Optional[_Module]
        for ending in ("/__init__.py", ".py"):
            file_name = self.entry + "/" + name.rpartition(".")[2] + ending
            if File(file_name).isFile():
                return _Module(_code(name, file_name), file_name)
        return None


def _code(name, file_name):
    # type: (str, str) -> Any
    source = Files.readAllBytes(File(file_name).toPath())
    key = (name, file_name, source.tostring())
    code = _code_by_source.get(key)
    if code is None:
        bytecode = imp.compileSource(name, ByteArrayInputStream(source), file_name)
        code = BytecodeLoader.makeCode(name + "$py", bytecode, file_name)
        _code_by_source.put(key, code)
    return code
