"""Works out which files a triple's verdict can depend on.

It goes by the names in the script and in its code, and errs on the side of too many. A path counts even
if nothing is there, since a new file can hide another or complete a pattern.
"""

import contextlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pigunit_py.engine import user_code
from pigunit_py.errors import PigkitError
from pigunit_py.harness import case as cases
from pigunit_py.model import Job
from pigunit_py.runtime import library
from pigunit_py.script import parameters, sources
from pigunit_py.script.locations import without_file_scheme
from pigunit_py.script.scan import REFERENCE, Kind, Script

_OWN = ("script.pig", "case.toml", "input", "given", "expected", "output")
_FROM_FIRST_WILDCARD = re.compile(r"[^/]*[*?\[{$%].*", re.DOTALL)
_NAME_IN_TOML = re.compile(r"""["']([^"'\0\n]*\w)["']""")
# Python that does one of these may put a file's or a module's name together as it runs.
_FINDS_FILES = re.compile(
    r"\b(\w*open|read_\w+|load|\w+txt|fromfile|data_file|connect|\w*File\w*|Path|getattr|eval)\s*\("
    r"|\b(os|glob|shutil|subprocess|fileinput|linecache|imp|importlib|pkgutil|runpy|java|org"
    r"|exec|execfile|__import__|sys\.path|ConfigParser)\b"
)


class Reads:
    def __init__(self, folder: Path, root: Path) -> None:
        self._folder = folder
        self._named: set[str] = set()  # paths; a folder includes everything below it
        self._code: list[Path] = []
        self._finds_files = False  # whether the triple may read files that it does not name
        self._finds_scripts = False  # whether those may include Pig Latin
        self.places = {folder}  # what to watch, since some of it may lie outside the project
        for name in _OWN:
            self._add_path(folder / name)
        try:
            self._read_job(cases.load(folder, root).job)
        except (PigkitError, OSError):  # the test will say what is wrong, and any file may mend it
            self._finds_files = self._finds_scripts = True
            with contextlib.suppress(OSError):
                for name in _NAME_IN_TOML.findall((folder / "case.toml").read_text(errors="replace")):
                    self._add_path(folder / name)

    def names(self, path: Path) -> bool:
        """Whether the triple names this path, or one above or below it."""
        text = f"{path}/"
        return any(text.startswith(named) or named.startswith(text) for named in self._named)

    def may_read(self, path: Path, is_of_a_triple: bool) -> bool:
        """Whether the triple could read this path without naming it."""
        if path.is_relative_to(self._folder):
            return True
        return self._finds_scripts if path.suffix == ".pig" or is_of_a_triple else self._finds_files

    def _read_job(self, job: Job) -> None:
        self._folders, self._stand_ins = job.folders, job.stand_ins
        self._library = library.build()
        for file in [Path(job.script), *job.param_files]:
            self._add_path(file)
        main = Script.read(job.script)
        params = {"INPUT": "input"} | parameters.resolve(job, Path("output"), in_test=True).values
        followed = sources.follow(main, job.folders, params, job.stand_ins)
        scripts = followed.scripts + [Script(each) for each in job.given.values() if isinstance(each, str)]
        if not followed.is_complete or job.sandbox.allow:
            self._finds_files = self._finds_scripts = True
        params = followed.params
        for entry in job.stand_ins:
            if entry.file:
                use = "register" if entry.table == "classes" or entry.file.endswith(".jar") else "load"
                self._add_location(sources.substituted(entry.file, params), use)
        for value in params.values():  # a parameter can hold Pig Latin
            if "'" in value:
                scripts.append(Script(value))
        for script in scripts:
            self._read_script(script, params)
        for path in self._code:  # grows as files name others
            self._read_python(path)

    def _read_script(self, script: Script, params: dict[str, str]) -> None:
        if script.is_python and script.path:
            self._add_name(str(script.path))
        uses = {named.token: named.use for named in script.paths()}
        for statement in script.all_statements():
            for token in statement.tokens[1:]:
                text, use = sources.substituted(token.value, params), uses.get(token)
                if token.kind is Kind.BACKTICKS:
                    self._finds_files = True
                    self._add_words([text], self._folders)
                elif use and use != "store":
                    self._add_location(text, use)
                    for entry, rest in sources.matching(text, self._stand_ins, params):
                        if entry.file:
                            self._add_name(sources.substituted(entry.file, params) + rest)
                elif not use and (token.kind is Kind.STRING or statement.command):
                    self._add_words([text], self._folders)

    def _add_location(self, text: str, use: str) -> None:
        """A path that Pig itself opens. It may be a pattern, a list, or have a #name for the tasks."""
        text = without_file_scheme(text)
        is_foreign_code = use == "register" and not text.endswith(".py")
        if is_foreign_code and not text.startswith(str(self._library)):
            self._finds_files = True
        if REFERENCE.search(text) or use == "cd":
            self._finds_files = self._finds_scripts = True
        for name in {text, *re.split("[,#]", re.sub(r"\{[^}]*\}", "*", text))} - {""}:
            fixed = _FROM_FIRST_WILDCARD.sub("", name)
            if not fixed.strip("./"):  # such as *.tsv, which must not make every file of the project count
                self._finds_files = self._finds_scripts = True
            else:
                for folder in self._folders:
                    self._add_path(folder / fixed)
                self._add_name(name)

    def _add_words(self, texts: Iterable[str], folders: Sequence[Path]) -> None:
        for text in texts:
            for word in {text, *user_code.WORD.findall(text)}:
                if word.strip("./") and "\0" not in word:
                    self._add_name(word, folders)

    def _add_name(self, name: str, folders: Sequence[Path] = ()) -> None:
        """Any text that might be a path."""
        for path in (folder / name for folder in folders or self._folders):
            self._named.add(f"{os.path.normpath(path)}/")
            if os.path.isfile(path) and not path.is_relative_to(self._library):
                self._add_path(path)
                if path.suffix == ".py" and (code := Path(os.path.normpath(path))) not in self._code:
                    self._code.append(code)
            elif os.path.isdir(path):
                self._named.add(f"{os.path.realpath(path)}/")

    def _add_path(self, path: Path) -> None:
        """A file or folder that is read, with the places that its links lead to."""
        for each in [path, *_links_below(path)]:
            for form in (os.path.normpath(each), os.path.realpath(each)):
                self._named.add(f"{form}/")
                self.places.add(Path(form))

    def _read_python(self, path: Path) -> None:
        text = user_code.code_in(str(path))
        self._finds_files |= bool(_FINDS_FILES.search(text))
        strings, modules = user_code.strings_and_modules(text)
        folders = [path.parent, *self._folders]
        self._add_words(strings, folders)
        # Python 3 also imports from its own path, where the project may be installed for editing.
        folders += [Path(each) for each in sys.path if each and not _is_installed(each)]
        for module in modules:
            dots = len(module) - len(module.lstrip("/"))  # of a relative import
            parts = module.strip("/").split("/")
            for count in range(len(parts) + 1) if dots else range(1, len(parts) + 1):
                name = "../" * (dots - 1) + "/".join(parts[:count])
                for file in (f"{name}.py", f"{name or '.'}/__init__.py"):
                    self._add_name(file, [path.parent] if dots else folders)


def _is_installed(folder: str) -> bool:
    return "-packages" in folder or folder.startswith(os.path.dirname(os.__file__))


def _links_below(path: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(path):
        yield from (Path(parent, name) for name in folders + files if os.path.islink(f"{parent}/{name}"))
