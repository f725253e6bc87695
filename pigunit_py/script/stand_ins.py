"""Puts a test's [paths] and [classes] into Pig Latin whose parameters are filled in. No line moves."""

import difflib
import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.model import MAVEN, Need, StandIn
from pigunit_py.runtime import jars
from pigunit_py.script import sources
from pigunit_py.script.functions import NamedFunction, functions_in
from pigunit_py.script.locations import load_paths
from pigunit_py.script.scan import Kind, NamedPath, Script, Statement, Token

# Pig finds a class in these packages by its short name.
_IMPORTED = ("", "org.apache.pig.builtin.", "org.apache.pig.impl.builtin.")
# Anything else would need escapes, which REGISTER lacks, or would be a wildcard to LOAD.
_PLAIN_PATH = re.compile(r"[\w./@+=-]+", re.ASCII)

Edit = tuple[int, int, str]  # the span of text, and what takes its place


class Editor:
    """Edits the Pig Latin of one run. It may get the same statement again, even one that it has edited."""

    def __init__(self, entries: Sequence[StandIn], folders: Sequence[Path], scratch: Path) -> None:
        self._entries = entries
        self._folders = [each.absolute() for each in folders]
        self._scratch = scratch
        self._used: set[StandIn] = set()
        self._seen: dict[str, set[str]] = {"paths": set(), "classes": set()}
        self._stored: list[str] = []  # paths that are left out, until a STORE makes them
        self.redirected: dict[str, StandIn] = {}  # by the new path
        self.captured: set[str] = set()  # the storers, as the script names them

    def files(self) -> list[Path]:
        """The user's files and folders that the entries name."""
        names = [each.file for each in self._entries if each.file]
        return [path for name in names if os.path.exists(path := sources.located(name, self._folders))]

    def edit(self, text: str, params: Mapping[str, str]) -> tuple[str, list[tuple[str, str, str]]]:
        """The edited text, and a (name, file, function) for each class in it that has a stand-in.

        `function` is "" for a jar, `file` is "" for another Java class, and both are for a captured storer.
        """
        script = Script(text)
        edits: list[Edit] = []
        classes = []
        for statement in script.statements:  # a macro's body comes by itself, at each call
            edits += self._path_edits(statement, params)
            for function in functions_in(statement):
                if entry := self._class_entry(function):
                    name = function.alias if entry.key == function.alias else function.name
                    edits += _class_edits(function, name, entry)
                    self.captured |= set() if entry.value else {name, function.alias or name}
                    classes.append((name, *self._class_target(entry)))
        return edited(text, edits), classes

    def unused(self, like: Need | None = None) -> list[str]:
        """A message for each of the test's own entries that matched nothing.

        With `like`, only for the entries whose key resembles that need's.
        """
        return [
            f"{entry.origin}: '{entry.key}' in {entry.table} matches nothing in the script. "
            + suggestion(entry.key, self._seen[entry.table])
            for entry in self._entries
            if entry.is_own and entry not in self._used
            if like is None or difflib.get_close_matches(like.key, [entry.key], cutoff=0.8)
        ]

    def as_written(self, path: str) -> str:
        return re.sub(rf"^{re.escape(str(self._scratch))}/output(?![^/])", "$OUTPUT", path)

    def _class_entry(self, function: NamedFunction) -> StandIn | None:
        names = [function.alias, *(package + function.name for package in _IMPORTED)]
        self._seen["classes"].add(function.name)
        found = [
            each for name in names for each in self._entries if each.table == "classes" and each.key == name
        ]
        self._used.update(found)
        return max(found, key=lambda each: each.is_own, default=None)

    def _class_target(self, entry: StandIn) -> tuple[str, str]:
        if _is_java(entry):
            return "", entry.value
        if not entry.file:
            return entry.value and str(_jar(entry)), ""
        file = sources.located(entry.file, self._folders)
        if not os.path.isfile(file):
            where = " or ".join(map(str, self._folders))
            raise PigkitError(f"{entry.origin}: '{entry.key}' needs {entry.file}, which is not in {where}.")
        return str(file), entry.value.rpartition(":")[2]

    def _path_edits(self, statement: Statement, params: Mapping[str, str]) -> list[Edit]:
        if (name := program(statement)) and (other := self._redirect(name, params)) != name:
            return [_program_edit(statement, name, other)]
        new = {named: self._new_path(named, params) for named in statement.paths()}
        left_out = [named for named, path in new.items() if path is None]
        if left_out and (statement.command or left_out[0].use not in ("ship", "cache")):
            return [(statement.start, statement.end, "")]
        edits = list(_without_files(statement, left_out))
        for named, path in new.items():
            if path and path != named.token.value:
                quote = "'" * (named.token.kind is Kind.STRING)
                edits.append((named.token.start, named.token.end, quote + path + quote))
        return edits

    def _new_path(self, named: NamedPath, params: Mapping[str, str]) -> str | None:
        """The path to use in place of this one, or None if it is left out."""
        path = named.token.value
        if named.use == "load":
            parts = [self._redirect(each, params) for each in load_paths(path)]
            return ",".join(filter(None, parts)) or (path and str(self._own_folder("empty")))
        if named.use == "cache":
            return ",".join(self._cached_files(path, params)) or None
        new = self._redirect(path, params)
        if named.use == "store" and new is None:
            self._stored.append(path.rstrip("/") + "/")
            return path
        if named.use == "ship" and new and os.path.basename(new) != os.path.basename(path):
            return self._link(new, os.path.basename(path))  # the command knows the file by its old name
        return new

    def _cached_files(self, text: str, params: Mapping[str, str]) -> Iterator[str]:
        """Each is FILE#LINK."""
        for file, mark, link in (each.partition("#") for each in text.split(",")):
            if new := self._redirect(file, params):
                yield new + mark + link

    def _redirect(self, path: str, params: Mapping[str, str]) -> str | None:
        if path in self.redirected or self.as_written(path).startswith(f"{self._scratch}/"):
            return path
        self._seen["paths"].add(self.as_written(path))
        matches = sources.matching(path, self._entries, params)
        self._used.update(entry for entry, _ in matches)
        if not matches:
            return path
        entry, rest = matches[0]
        if not entry.value:  # left out, unless the script has stored there itself
            return path if f"{path}/".startswith(tuple(self._stored)) else None
        if entry.file:
            target = str(sources.located(sources.substituted(entry.value, params), self._folders, rest))
        else:
            target, rest = str(_jar(entry)), ""
        if not _PLAIN_PATH.fullmatch(target):
            target = self._link(target, re.sub(r"(?a)[^\w.-]", "_", os.path.basename(target)))
        self.redirected[target + rest] = entry
        return target + rest

    def _link(self, target: str, name: str) -> str:
        link = self._own_folder(target) / name
        if not link.is_symlink():
            link.symlink_to(target)
        return str(link)

    def _own_folder(self, purpose: str) -> Path:
        folder = self._scratch / "stand-ins" / hashlib.sha256(os.fsencode(purpose)).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def program(statement: Statement) -> str:
    """What [paths] calls a command: the program that `sh` runs, `sql` or `illustrate`."""
    words = [token.value for token in statement.tokens] + [""]
    if statement.command in ("sh", "illustrate"):
        return words[1] if statement.command == "sh" else statement.command
    return "sql" if words[0].lower() == "sql" and words[1] not in ("=", ",", "(") else ""


def _program_edit(statement: Statement, name: str, other: str | None) -> Edit:
    if not other:
        return statement.start, statement.end, ""
    if statement.command != "sh":
        raise PigkitError(f"In paths, '{name}' can only be left out, with \"\".")
    return statement.tokens[1].start, statement.tokens[1].end, other


def edited(text: str, edits: Sequence[Edit]) -> str:
    """Keeps the line breaks of what is replaced."""
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new, *re.findall(r"[\r\n]", text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def _is_java(entry: StandIn) -> bool:
    """Whether an entry of [classes] names another class, as in `PigStorage(',')`."""
    return entry.value.endswith(")")


def _jar(entry: StandIn) -> Path:
    try:
        return jars.from_maven(entry.value.removeprefix(MAVEN))
    except PigkitError as error:
        raise PigkitError(f"{entry.origin}: '{entry.key}': {error}") from None


def _class_edits(function: NamedFunction, name: str, entry: StandIn) -> list[Edit]:
    """Pig looks a name up among the registered functions first, so most statements need no change."""
    if function.use in ("partition", "setting") and _is_java(entry):
        return [(function.start, function.end, entry.value.partition("(")[0])]
    if function.use == "setting" and not entry.value:
        return [(function.statement.start, function.statement.end, "")]
    if function.use == "partition" and not entry.value:
        tokens = function.statement.tokens
        start = next(each.start for each in reversed(tokens) if each.text.lower() == "partition")
        return [(start, function.end, "")]
    if function.use == "call" and not entry.value:
        raise PigkitError(
            f"{entry.origin}: the script calls '{entry.key}' as a function, and \"\" is for a storer. "
            'Name a Python function, as in "stubs.py:name".'
        )
    is_jar = entry.value.startswith(MAVEN)
    return [] if is_jar or name == function.name else [(function.start, function.end, name)]


def _without_files(statement: Statement, left_out: Sequence[NamedPath]) -> Iterator[Edit]:
    """Takes files out of SHIP(...) and CACHE(...), with their commas, and a clause that is left empty."""
    tokens, gone = statement.tokens, {named.token for named in left_out}
    clauses = [at for at, token in enumerate(tokens) if token.text.lower() in ("ship", "cache")]
    for start in clauses if gone else ():
        end = next((at for at in range(start, len(tokens)) if tokens[at].text == ")"), start)
        kept = [each for each in tokens[start:end] if each.kind is Kind.STRING and each not in gone]
        yield from _only(tokens[start : end + 1], kept)


def _only(clause: Sequence[Token], files: Sequence[Token]) -> Iterator[Edit]:
    """Removes all of `KEYWORD(FILE, ...)` but these files, and what they need around them."""
    commas = [clause[clause.index(each) - 1] for each in files[1:]]
    staying = {*clause[:2], *files, *commas, clause[-1]} if files else set()
    return ((each.start, each.end, "") for each in clause if each not in staying)
