"""Finds the paths that a script's functions and commands might open without going through Hadoop.

Nothing can watch another program's writes on every platform, and copying a whole project for each test
is too slow. So this goes by names: those in the code itself, and those that the script passes to it.
"""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.script.scan import Kind, Script
from pigunit_py.script.sources import substituted, with_declared

_MAX_CODE_BYTES = 2**20
_CODE = (".py", ".sh", ".bash", ".awk", ".pl", ".rb", ".js", ".groovy")
_NOT_DATA = (*_CODE, ".pig", ".jar", ".class", ".java", ".md", ".rst", ".toml", ".lock")
WORD = re.compile(r"""[^\s;|&<>=,()'"`]+""")
_PYTHON_STRING = re.compile(r'''#.*|"""(?s:.*?)"""|(["'])((?:\\.|[^\\\n])*?)\1''')
_IMPORT = re.compile(r"\b(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|[\w.,* \t]+)")


class UserCode:
    """What a script's functions and commands name. Relative paths are looked up in the filled `folder`."""

    def __init__(
        self,
        scripts: Sequence[Script],
        params: Mapping[str, str],
        folder: Path,
        stand_ins: Iterable[Path] = (),
    ) -> None:
        self._folder = str(folder)
        self._words: set[str] = set()
        self._is_scripted = False  # whether any of it is a command or a scripting language, rather than Java
        self._has_jars = False
        self._code: list[str] = []
        for script in scripts:
            self._read_script(script, params)
        for file in stand_ins:
            if file.suffix in _CODE:
                self._add_code(str(file))
        for path in self._code:  # grows as files name others
            self._read_code(path)

    def paths_at_risk(self) -> list[str]:
        """The relative paths that the code names, and then the data files that lie in the folder itself."""
        if not (self._is_scripted or self._has_jars):
            return []
        entries = {entry.name: entry for entry in os.scandir(self._folder)}
        named = {
            self._existing_part(word)
            for word in map(os.path.normpath, self._words)
            if word.partition("/")[0] in entries or word.startswith("../")
        }
        data = [name for name, entry in entries.items() if _is_data_name(name) and entry.is_file()]
        return list(dict.fromkeys([*sorted(filter(None, named)), *sorted(data)]))

    def refuse_stale_reads(self, changed: Iterable[str]) -> None:
        """`changed` are absolute paths that only Pig sees changed. Other programs find the real files."""
        for path in map(Path, changed if self._is_scripted else ()):
            for word in self._words:
                if word.startswith("/") and Path(word).is_relative_to(path) and os.path.exists(word):
                    raise PigkitError(
                        f"The script changes {path}, and a function or command names {word}. A test never "
                        "changes the real file, so that code would read its old content. "
                        "Use a relative path, or one under $OUTPUT."
                    )

    def _existing_part(self, path: str) -> str:
        """`cache/%s.txt` names the folder `cache`."""
        while path and not os.path.exists(f"{self._folder}/{path}"):
            path = os.path.dirname(path)
        return path

    def _read_script(self, script: Script, params: Mapping[str, str]) -> None:
        if script.is_python and script.path:
            self._add_code(str(script.path))
        params = with_declared(script, params)
        uses = {named.token: named.use for named in script.paths()}
        for statement in script.all_statements():
            is_store = statement.tokens[0].text.lower() == "store"
            self._has_jars |= statement.command == "register"
            for token in statement.tokens[1:]:
                is_command = token.kind is Kind.BACKTICKS or statement.command == "sh"
                if not (is_command or token.kind is Kind.STRING or token in uses):
                    continue
                text = substituted(token.value, params)
                if is_command:
                    self._is_scripted = True
                    self._add_words(text)
                elif text.endswith(_CODE):
                    self._add_code(text)
                elif not (token in uses or is_store or statement.command):  # Pig itself opens those
                    self._add_words(text)

    def _add_words(self, text: str) -> None:
        for word in {text, *WORD.findall(text)} - self._words:
            self._words.add(word)
            if word.endswith(_CODE):
                self._add_code(word)

    def _add_code(self, name: str) -> None:
        path = os.path.normpath(os.path.join(self._folder, name))
        if path not in self._code and os.path.isfile(path) and os.access(path, os.R_OK):
            self._is_scripted = True
            self._code.append(path)

    def _read_code(self, path: str) -> None:
        text = code_in(path)
        strings, modules = strings_and_modules(text) if path.endswith(".py") else ([text], [])
        for string in strings:
            self._add_words(string)
        for module in modules:
            for folder in (os.path.dirname(path), self._folder):
                self._add_code(f"{folder}/{module}.py")


def code_in(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read(_MAX_CODE_BYTES)


def _is_data_name(name: str) -> bool:
    return "." in name[1:] and not name.startswith(".") and not name.endswith(_NOT_DATA)


@functools.lru_cache(maxsize=100)
def strings_and_modules(python: str) -> tuple[list[str], list[str]]:
    """Jython's Python 2 is beyond the `ast` module, so patterns find them. Modules are given as paths."""
    strings = [text for _, text in _PYTHON_STRING.findall(python) if text]
    modules = [name.replace(".", "/") for name in _imported(python) if name.partition(".")[0] != "pigkit"]
    return strings, modules


def _imported(python: str) -> Iterator[str]:
    for package, names in _IMPORT.findall(python.replace("\\\n", " ")):
        yield from filter(None, [package])
        for words in filter(None, map(str.split, re.sub(r"#.*|[()*]", "", names).split(","))):
            yield f"{package.removesuffix('.')}.{words[0]}" if package else words[0]
