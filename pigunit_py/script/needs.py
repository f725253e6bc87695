"""Finds the missing path, class or parameter that made a script fail, and the entry that would supply it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pigunit_py.model import MAVEN, PROJECT_FILE, Job, Need, PigError
from pigunit_py.script.functions import NamedFunction, functions_in
from pigunit_py.script.locations import load_paths
from pigunit_py.script.scan import FILE_COMMANDS, Script, Statement
from pigunit_py.script.stand_ins import Editor, program

if TYPE_CHECKING:
    from pigunit_py.engine.jvm.messages import Place, Report

_PIGGYBANK = "org.apache.pig:piggybank:0.17.0"
_DATAFU = "org.apache.datafu:datafu-pig:1.6.1"
_GZIP = "org.apache.hadoop.io.compress.GzipCodec()"
_JARS = {
    r"ivy://([^?]+).*": r"\1",
    r"(?:.*/)?piggybank[^/]*\.jar": _PIGGYBANK,
    r"(?:.*/)?datafu-([01]\.[0-2]\.\d+)\.jar": r"com.linkedin.datafu:datafu:\1",
    r"(?:.*/)?datafu[^/]*\.jar": _DATAFU,
}
_PACKAGES = {"org.apache.pig.piggybank.": _PIGGYBANK, "datafu.pig.": _DATAFU}
# "field [visits] does not exist" is not about a path of that name.
_NO_SUCH_PATH = re.compile(
    r"(?<!\] does )not exist|matches 0 files|No such file|not found|Can't read|Unable to fetch"
    r"|Invalid (?:ship|cache)"
    r"|fs command '.*' failed|Illegal character in path|No FileSystem for scheme|Invalid Scheme",
    re.IGNORECASE,
)
_NO_SUCH_CLASS = re.compile(
    r"(?:Could not resolve|Cannot instantiate:|Class not found:|Class|codec) ([\w$]+(?:\.[\w$]+)*)"
)
_PLAIN_NAME = r"[\w.-]+"
_LACKS_A_JAR = re.compile(r"NoClassDefFoundError|ClassNotFoundException")


def find(cause: str, report: Report, editor: Editor) -> Need | None:
    """`report` is the JVM's, of a failed run."""
    if found := re.search(r"Undefined parameter : (\w+)", cause):
        return Need("params", found[1], "...", "parameter")
    statements = _statements(report)
    loads = [place for place in report.places if place.use == "load"]
    needs = [
        *_classes(cause, report, statements, loads, editor),
        *_paths(cause, report, statements, loads, editor),
    ]
    return needs[0] if needs else None


def _statements(report: Report) -> list[Statement]:
    return [statement for text in report.texts for statement in Script(text).statements]


def is_thrown_in(report: Report, *methods: str) -> bool:
    """Whether the failure passed through one of these, each as CLASS.METHOD with or without its package."""
    endings = tuple(f".{method}" for method in methods)
    return any(f".{frame}".endswith(endings) for frame in report.thrown_in)


def advice(error: PigError, job: Job, editor: Editor) -> list[str]:
    lines = [
        f"{entry.origin} has '{entry.key}' = '{entry.value}' in paths."
        for path, entry in editor.redirected.items()
        if _is_blamed(path, error.cause)
    ]
    if error.need:  # perhaps an entry was meant for it
        lines += [*editor.unused(error.need), *how_to_add(error.need, job)]
    return lines


def how_to_add(need: Need, job: Job) -> list[str]:
    """Says what to add: an entry of case.toml for a triple, or else an argument of `pig.run`."""
    key, value = (json.dumps(each, ensure_ascii=False) for each in (need.key, need.value))
    is_triple = job.sandbox.options_in == "case.toml"
    lines = []
    if need.alias:
        how = f"put them in given/{need.alias}.csv" if is_triple else f'pass given={{"{need.alias}": [...]}}'
        lines.append(f"To replace that LOAD with rows of your own, {how}.")
    if need.use == "loader" and need.alias:
        return lines
    purpose = _purpose(need)
    if is_triple:
        shared = job.folders[-1] / PROJECT_FILE
        lines.append(f"To {purpose}, add this to case.toml, or for every test to {shared}:")
        lines += [f"  [{need.table}]", f"  {need.key if need.table == 'params' else key} = {value}"]
    else:
        lines.append(f"To {purpose}, pass {need.table}={{{key}: {value}}}.")
    return lines


def _purpose(need: Need) -> str:
    if need.value.startswith(MAVEN):
        return "take it from Maven"
    if need.use == "storer":
        return "capture its rows without running the storer"
    if need.use == "function":
        return "call a Python 3 function in its place"
    if need.value.endswith(")") and need.table == "classes":
        return "use another class"
    if need.use == "parameter":
        return "set it"
    if need.use == "store":
        return "store it elsewhere"
    return "use a file of your own" if need.value else "leave it out"


def instead_of(allowance: str, report: Report) -> Need | None:
    """The stand-in that would spare the script this `allow`. There is none for a command in %declare."""
    if allowance == "storers":
        return Need("classes", report.refused_storer, "", "storer")
    programs = [program(each) for each in _statements(report) if each.tokens[0].text.lower() == allowance]
    if is_thrown_in(report, "PreprocessorContext.processShellCmd") or not any(programs):
        return None
    return Need("paths", next(filter(None, programs)), "", allowance)


def stub_name(function: str) -> str:
    """`com.acme.URLHost` gives `url_host`."""
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z\d]*", function.rpartition(".")[2])
    return "_".join(words).lower() or "function"


def _classes(
    cause: str, report: Report, statements: Sequence[Statement], loads: Sequence[Place], editor: Editor
) -> Iterator[Need]:
    functions = [each for statement in statements for each in functions_in(statement)]
    defined = {each.alias: each.name for each in functions if each.alias}
    for name in _unusable(cause, report, functions, [each.function for each in loads], editor):
        name = defined.get(name, name)
        spellings = {name, *(alias for alias in defined if defined[alias] == name)}
        uses = [each for each in functions if not each.alias and each.name in spellings]
        if uses and not name.startswith("org.pigkit."):
            loaded = [each.name for each in loads if each.function in spellings]
            yield _class_need(name, uses, loaded, is_absent=not _LACKS_A_JAR.search(cause))


def _unusable(
    cause: str, report: Report, functions: Sequence[NamedFunction], loaders: Sequence[str], editor: Editor
) -> Iterator[str]:
    """The functions that may be to blame, as the script names them."""
    yield from _NO_SUCH_CLASS.findall(cause)
    if _LACKS_A_JAR.search(cause):  # the cause names only a dependency of the script's class
        for name in (each.name for each in functions):
            if is_thrown_in(report, f"{name}.<init>", f"{name}.<clinit>"):
                yield name
        yield from report.unloadable
    if "CapturedRows" in cause:  # a LOAD uses the class that is captured for a STORE
        yield from filter(editor.captured.__contains__, loaders)


def _class_need(name: str, uses: Sequence[NamedFunction], loaded: Sequence[str], is_absent: bool) -> Need:
    kinds = {each.use for each in uses}
    for package, coordinate in _PACKAGES.items():
        if name.startswith(package) and is_absent:
            return Need("classes", name, MAVEN + coordinate, "library")
    if loaded or kinds == {"load"}:  # one with no alias cannot be given
        return Need("classes", name, "PigStorage()", "loader", "".join(loaded[:1]))
    if "setting" in kinds:
        return Need("classes", name, _GZIP if name.endswith("Codec") else "", "setting")
    if "store" in kinds:
        return Need("classes", name, "", "storer")
    if "partition" in kinds:
        return Need("classes", name, "", "partitioner")
    return Need("classes", name, f"stubs.py:{stub_name(name)}", "function")


def _paths(
    cause: str, report: Report, statements: Sequence[Statement], loads: Sequence[Place], editor: Editor
) -> list[Need]:
    needs = []
    for named in (each for statement in statements for each in statement.paths()):
        text = named.token.value
        for path in _files_in(text, named.use):
            is_download = path.startswith("ivy://") and is_thrown_in(report, "RegisterResolver.parseRegister")
            if path not in editor.redirected and (is_download or _is_blamed(path, cause)):
                alias = next((each.name for each in loads if each.path == text), "")
                needs.append(
                    Need("paths", editor.as_written(path), _suggested(path, named.use), named.use, alias)
                )
    # STOREs come last. If the cause is about input, a LOAD comes before a file command, and otherwise after.
    # Then the longer path comes first, since a cause that names `a/b.jar` also matches `b.jar`.
    is_input = "Input path" in cause or "Input Pattern" in cause
    return sorted(
        needs, key=lambda need: (need.use == "store", (need.use in FILE_COMMANDS) == is_input, -len(need.key))
    )


def _files_in(text: str, use: str) -> list[str]:
    if use == "cache":
        return [each.partition("#")[0] for each in text.split(",")]
    return load_paths(text) if use == "load" else [text]


def _is_blamed(path: str, cause: str) -> bool:
    if scheme := re.search(r"(?:Invalid Scheme: |No FileSystem for scheme\W+)(\w+)", cause):
        return path.startswith(f"{scheme[1]}:")
    bare = os.path.normpath(re.sub(r"^\w+:(//[^/]*)?", "", path)).lstrip("./")
    mention = rf"(?<![\w.-]){re.escape(bare)}/?(?![\w/-]|\.\w)"
    return bool(
        bare and _NO_SUCH_PATH.search(cause) and re.search(mention, re.sub(r"(?<=\w)//+", "/", cause))
    )


def _suggested(path: str, use: str) -> str:
    name = os.path.basename(path.rstrip("/"))
    if use in ("load", "store"):
        folder = "input" if use == "load" else "$OUTPUT"
        return f"{folder}/{name if re.fullmatch(_PLAIN_NAME, name) else 'rows'}"
    for pattern, coordinate in _JARS.items():
        if use == "register" and (found := re.fullmatch(pattern, path)):
            return MAVEN + found.expand(coordinate)
    if use not in ("import", "script", "param_file", "ship", "cache"):
        return ""
    return f"path/to/{name}" if name == path else name
