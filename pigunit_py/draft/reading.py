"""Runs the script as a test with no rows, and supplies what Pig says that it lacks, until it lacks nothing.

With no rows, no function is called and no STREAM command starts. Shell commands are left out.
"""

import builtins
import difflib
import itertools
import keyword
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pigkit.schema import Field
from pigunit_py.draft.state import STUBS, Draft, Stub
from pigunit_py.draft.usage import Usage, placeholder
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import MAVEN, Load, Need, PigError, Refusal, Row, Schema, Survey
from pigunit_py.runtime import jars
from pigunit_py.script import needs, parameters, sources
from pigunit_py.script.scan import Kind, Reference, Script

MOST_RUNS = 1000
_MOST_FOLDERS_SEARCHED = 5000
_SET_BY_PIGKIT = ("OUTPUT", "PIGKIT")
_NO_SUCH_FIELD = re.compile(
    r"(?:Projected|Referenced) field \[([\w:]+)\] does not exist|Cannot find field (\w+)"
    r"|Invalid scalar projection: (\w+)"  # a column that has the name of an alias
)
_UNREADABLE = re.compile(
    r"Syntax error|mismatched input|extraneous input|Lexical error|Encountered \"|Unexpected character"
    r"|Undefined alias|Cannot expand macro|Failed to expand macro"
)
_Failure = PigError | Refusal


class Reader:
    def __init__(self, draft: Draft, engine: Engine) -> None:
        self._draft, self._engine = draft, engine
        self._survey = Survey(self._no_rows)
        self._wanted: Sequence[str] = ()
        self._runs = 0

    def read(self) -> None:
        """Raises the error of a script that Pig would refuse wherever it ran."""
        draft = self._draft
        if any(each.command == "illustrate" for each in Script.read(draft.script).statements):
            draft.paths["illustrate"] = ""  # it fails on no rows, and changes no result
        is_whole = self._mend_all()
        if not self._survey.results:  # Pig checks only what leads to a result
            self._wanted = self._survey.aliases[-1:]
            is_whole = self._mend_all()
        if is_whole:
            self._prefer_text()
        else:
            failure = self._run()  # resets the survey, which still reflects undone guesses
            has_guesses = (
                draft.stubs or draft.placeholders or any(not each.schema for each in draft.loads.values())
            )
            if failure and (not has_guesses or failure.need or _UNREADABLE.search(failure.cause)):
                raise PigkitError(self._refusal(failure))
            draft.problem = failure.cause if failure else ""
        draft.expected = {name: [] for name in self._survey.results or self._wanted}

    def scripts(self) -> list[Script]:
        job = self._draft.job()
        params = parameters.resolve(job, None, in_test=True).values
        return sources.follow(Script.read(job.script), job.folders, params, job.stand_ins).scripts

    def _run(self) -> _Failure | None:
        self._runs += 1
        if self._runs > MOST_RUNS:
            raise PigkitError(
                f"The script still lacks something after {MOST_RUNS:,} tries. Write its triple yourself."
            )
        draft = self._draft
        self._replace_defaults()
        if draft.stubs:
            draft.write_stubs()
        draft.loads, self._survey = {}, Survey(self._no_rows)
        try:
            self._engine.run(replace(draft.job(), aliases=self._wanted), survey=self._survey)
        except (PigError, Refusal) as error:
            return error
        finally:
            draft.usage = Usage(self._survey.texts)
        return None

    def _no_rows(self, load: Load) -> tuple[Schema | None, Sequence[Row]]:
        self._draft.loads[load.name] = load
        return self._draft.schema(load) or None, []

    def _replace_defaults(self) -> None:
        """A %default gets another value if it is a command, or the size of a SAMPLE."""
        job = self._draft.job()
        known = {*job.params, *parameters.in_param_files(job.param_files), *_SET_BY_PIGKIT}
        for script in self.scripts():
            sizes = {use.name for use in script.references() if _is_sample_size(use)}
            for each in script.declarations():
                if not each.is_default or each.name in known:
                    continue
                if each.value.kind is Kind.BACKTICKS:
                    self._add_placeholder(each.name)
                elif each.name in sizes:
                    self._draft.params[each.name] = "1.0"

    def _prefer_text(self) -> None:
        """A stub's untyped results become text, which more functions take, where Pig accepts that."""
        survey, loads, usage = self._survey, self._draft.loads, self._draft.usage
        for stub in self._draft.stubs.values():
            before, stub.result = stub.result, _as_text(stub.result)
            if stub.result != before and self._run():
                stub.result = before
                self._draft.write_stubs()
        self._survey, self._draft.loads, self._draft.usage = survey, loads, usage

    def _mend_all(self) -> bool:
        is_mended, failure = True, self._run()
        while is_mended and failure:
            is_mended, failure = self._mend(failure)
        return is_mended

    def _mend(self, failure: _Failure) -> tuple[bool, _Failure | None]:
        """Whether something helped, and how the script then fails."""
        if failure.need:
            return (True, self._run()) if self._supply(failure.need) else (False, None)
        for _ in self._with_the_field(failure):  # each guess undoes the one before it
            after = self._run()
            if after is None or _fault(after) != _fault(failure):
                return True, after
        return False, None

    def _supply(self, need: Need) -> bool:
        draft = self._draft
        if need.table == "params":
            return need.key not in draft.params and self._add_placeholder(need.key)
        table = draft.paths if need.table == "paths" else draft.classes
        key, value = need.key, need.value
        if need.table == "paths":
            key, value = self._as_written(key), self._path_for(need)
            value += f"-{len(table)}" * (need.use == "store" and value in table.values())
            if not value and need.use in ("import", "script", "param_file"):
                return False
        if key in table:
            return False
        if value.startswith(MAVEN) and not self._can_download(value):
            is_function = any(
                each.name == key and each.use in ("call", "define") for each in draft.usage.functions
            )
            value = f"{STUBS}:" if is_function else ""
        if value.startswith(f"{STUBS}:"):
            value = f"{STUBS}:{self._add_stub(key)}"
        table[key] = value
        return True

    def _add_placeholder(self, name: str) -> bool:
        """Makes up a parameter's value. One used in paths gets its own name, so that paths differ."""
        scripts = self.scripts()
        paths = {named.token for script in scripts for named in script.paths()}
        uses = [each for script in scripts for each in script.references() if each.name == name]
        is_path = any(each.token in paths for each in uses) and all(
            each.token in paths or each.token.kind is Kind.STRING or each.statement.command for each in uses
        )
        special = [value for value in map(placeholder, uses) if value != "1"]
        self._draft.params[name] = special[0] if special else name.lower() if is_path else "1"
        self._draft.placeholders.add(name)
        return True

    def _as_written(self, path: str) -> str:
        """The path with its $parameters, as the script has it, so that an entry survives new values."""
        written = [named.token.value for script in self.scripts() for named in script.paths()]
        return next(
            (each for each in written if sources.substituted(each, self._survey.params) == path), path
        )

    def _path_for(self, need: Need) -> str:
        is_code = need.use in ("register", "import", "script", "param_file", "ship", "cache")
        if is_code and (found := _find(need.key, self._draft)):
            return self._draft.relative(found)
        if need.use in ("sh", "sql"):
            self._draft.notes.append(f"The test leaves out the script's `{need.key}` commands.")
        if need.use in ("ship", "cache"):
            self._draft.notes.append(f"The tasks may need '{need.key}'. Name a file for it under [paths].")
        if need.use == "load":
            self._draft.notes.append(
                f"The LOAD of '{need.key}' cannot be given. Name a file for it under [paths]."
            )
        return need.value if need.value.startswith(MAVEN) or need.use == "store" else ""

    def _can_download(self, value: str) -> bool:
        try:
            jars.from_maven(value.removeprefix(MAVEN))
        except PigkitError as error:
            self._draft.notes.append(f"A jar is left out. {error}")
            return False
        return True

    def _add_stub(self, function: str) -> str:
        draft, name = self._draft, needs.stub_name(function)
        taken = {each.name for each in draft.stubs.values()}
        while name in taken or keyword.iskeyword(name) or hasattr(builtins, name):
            name += "_"
        draft.stubs[function] = Stub(name, draft.usage.parameters(function), draft.usage.result(function))
        return name

    def _with_the_field(self, failure: _Failure) -> Iterator[None]:
        """Gives a missing field to each LOAD with no schema in turn, then to all, and then to each stub."""
        if not (found := _NO_SUCH_FIELD.search(failure.cause)):
            return
        draft, wanted = self._draft, found[found.lastindex or 0]
        name = wanted.rpartition("::")[2]

        def likeness(load: str) -> float:
            return difflib.SequenceMatcher(None, load, wanted).ratio() + wanted.startswith(f"{load}::")

        for load in sorted((each.name for each in draft.loads.values() if not each.schema), key=likeness)[
            ::-1
        ]:
            columns = draft.columns.setdefault(load, [])
            if name not in columns:
                columns.append(name)
                yield
                columns.pop()
        before_all = dict(draft.columns)  # a UNION has a schema only if its inputs agree
        shared = list(dict.fromkeys([*itertools.chain(*before_all.values()), name]))
        if len(before_all) > 1 and any(columns != shared for columns in before_all.values()):
            draft.columns = {load: list(shared) for load in before_all}
            yield
            draft.columns = before_all
        for stub in reversed(draft.stubs.values()):
            before = stub.result
            if before.type in ("bytearray", "bag", "tuple") and all(
                each.name != name for each in before.fields
            ):
                kind = "tuple" if before.type == "tuple" else "bag"
                stub.result = Field(before.name, kind, [*before.fields, draft.usage.column(name)])
                yield
                stub.result = before

    def _refusal(self, failure: _Failure) -> str:
        lines = [f"Pig cannot read {self._draft.script.name}, so nothing was written.", failure.cause]
        if failure.need and failure.need.table == "paths":
            lines.append("Say where the file is in pigkit.toml, at the project's root:")
            lines.append(f'  [paths]\n  "{failure.need.key}" = "{failure.need.value}"')
        elif self._draft.placeholders:
            names = ", ".join(sorted(self._draft.placeholders))
            lines.append(f"These parameters had made-up values: {names}. Set one with -p NAME=VALUE.")
        return "\n".join(lines)


def _as_text(field: Field) -> Field:
    return Field(field.name, field.type.replace("bytearray", "chararray"), map(_as_text, field.fields))


def _is_sample_size(use: Reference) -> bool:
    words = [token.text.lower() for token in use.statement.tokens if token.start < use.token.start]
    return words[-2:-1] == ["sample"]


def _fault(failure: _Failure) -> tuple[str, ...]:
    """A key for comparing failures. It omits the schema in the message, which grows with each guess."""
    log = failure.log.read_text(encoding="utf-8", errors="replace") if isinstance(failure, PigError) else ""
    return failure.cause.partition(" in ")[0].rstrip("."), *re.findall(r"line \d+, column \d+", log)[-1:]


def _find(path: str, draft: Draft) -> Path | None:
    """The file beside the script or above it, or else the only one of its name in the project."""
    name = os.path.basename(path)
    near = [draft.script.parent, *(each for each in draft.script.parents if each.is_relative_to(draft.root))]
    for place in (near[0] / path, Path(path).absolute(), *(each / name for each in near)):
        if os.path.isfile(place):
            return place
    found = []
    for folder, folders, files in itertools.islice(os.walk(draft.root), _MOST_FOLDERS_SEARCHED):
        folders[:] = [each for each in folders if not each.startswith(".") and each != "site-packages"]
        found += [Path(folder, name)] * (name in files)
    return found[0] if len(found) == 1 else None
