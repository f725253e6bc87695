"""Keeps modules' compiled code, so that importing them afresh for each test costs little."""

import sys
import zipimport

from java.io import ByteArrayInputStream, File, IOException
from java.lang import System
from java.nio.file import Files
from org.apache.commons.collections.map import LRUMap
from org.python.core import BytecodeLoader, imp

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional  # noqa: F401

_STANDARD_LIBRARY = next(entry for entry in sys.path if entry.endswith(".jar/Lib"))
_LIBRARY = System.getProperty("python.path")
_standard_importers = {}  # type: Dict[str, _StandardLibrary]
_code_by_source = LRUMap(500)


def install(bytecode_folder):
    # type: (str) -> None
    """pigkit's own modules, which never change, are also kept on disk for later JVMs."""
    sys.path_hooks.insert(0, lambda entry: _importer(entry, bytecode_folder))


def _importer(entry, bytecode_folder):
    # type: (str, str) -> Any
    if entry.startswith(_STANDARD_LIBRARY):
        if entry not in _standard_importers:
            _standard_importers[entry] = _StandardLibrary(entry)
        return _standard_importers[entry]
    if File(entry or ".").isDirectory():
        return _Folder(entry, bytecode_folder if entry.startswith(_LIBRARY) else None)
    raise ImportError(entry)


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


class _StandardLibrary(object):
    """A folder inside Jython's jar, which never changes."""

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

    def __init__(self, entry, bytecode_folder):
        # type: (str, Optional[str]) -> None
        self.entry = entry or "."
        self.bytecode_folder = bytecode_folder

    def find_module(self, name, path=None):
        # type: (str, Any) -> Optional[_Module]
        for ending in ("/__init__.py", ".py"):
            file_name = self.entry + "/" + name.rpartition(".")[2] + ending
            if File(file_name).isFile():
                return _Module(_code(name, file_name, self.bytecode_folder), file_name)
        return None


def _code(name, file_name, bytecode_folder):
    # type: (str, str, Optional[str]) -> Any
    source = Files.readAllBytes(File(file_name).toPath())
    key = (name, file_name, source.tostring())
    code = _code_by_source.get(key)
    if code is None:
        saved = File(bytecode_folder, name) if bytecode_folder else None
        if saved and saved.exists():
            bytecode = Files.readAllBytes(saved.toPath())
        else:
            bytecode = imp.compileSource(name, ByteArrayInputStream(source), file_name)
            if saved:
                _save(bytecode, saved)
        code = BytecodeLoader.makeCode(name + "$py", bytecode, file_name)
        _code_by_source.put(key, code)
    return code


def _save(bytecode, file):
    # type: (Any, Any) -> None
    try:
        file.getParentFile().mkdirs()
        partial = File.createTempFile("partial", None, file.getParentFile())
        Files.write(partial.toPath(), bytecode)
        partial.renameTo(file)
    except IOException:
        pass  # a container may only read the cache
