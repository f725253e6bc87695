"""Runs the script as a test with no rows, and supplies what Pig says that it lacks, until it lacks nothing.

With no rows, no function is called and no STREAM command starts. Shell commands are left out.
"""

import builtins
import itertools
import keyword
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pigkit.schema import Field
from pigunit_py.draft import columns, real
from pigunit_py.draft.state import STUBS, Draft, Given, Stub
from pigunit_py.draft.usage import Usage
from pigunit_py.engine.describing import describe
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import MAVEN, Need, PigError, Refusal
from pigunit_py.plan import operators as op
from pigunit_py.plan.expressions import Call
from pigunit_py.plan.model import Model, Problem
from pigunit_py.plan.names import Names
from pigunit_py.plan.syntax import CALL
from pigunit_py.runtime import jars
from pigunit_py.script import needs, parameters, placeholders, sources
from pigunit_py.script.scan import Kind, Reference, Script

_MOST_FOLDERS_SEARCHED = 5000
_SET_BY_PIGKIT = ("OUTPUT", "PIGKIT")
_Failure = PigError | Refusal


class Reader:
    model: Model  # with the guesses so far

    def __init__(self, draft: Draft, engine: Engine) -> None:
        self._draft, self._engine = draft, engine

    def read(self) -> None:
        """Raises the error of a script that Pig would refuse wherever it ran."""
        draft = self._draft
        if any(each.command == "illustrate" for each in Script.read(draft.script).statements):
            draft.paths["illustrate"] = ""  # it fails on no rows, and changes no result
        self._study()
        while (failure := self._run()) and failure.need and self._supply(failure.need):
            # The model has made up the same parameters, and done without what is now left out.
            if draft.paths.get(self._as_written(failure.need.key)) or draft.classes.get(failure.need.key):
                self._study()
        declared = (each for one in self.model.scripts for each in one.declarations() if not each.is_default)
        draft.commands = [each.value.text for each in declared if each.value.kind is Kind.BACKTICKS]
        if not failure:
            return self._prefer_text()
        has_guesses = draft.stubs or draft.placeholders or any(each.is_guess for each in draft.given.values())
        if failure.need or not has_guesses or any(map(_is_beyond_guesses, self.model.problems)):
            raise PigkitError(self._refusal(failure))
        draft.problem = failure.cause

    def sources(self) -> sources.Sources:
        job = self._draft.job()
        params = parameters.resolve(job, None, in_test=True).values
        return sources.follow(Script.read(job.script), job.folders, params, job.stand_ins)

    def _run(self) -> _Failure | None:
        try:
            self._engine.run(replace(self._draft.job(), aliases=self._draft.expected))
        except (PigError, Refusal) as error:
            return error
        return None

    def _describe(self) -> Model:
        if self._draft.stubs:
            self._draft.write_stubs()
        self.model = describe(self._engine, self._draft.job())
        return self.model

    def _study(self) -> None:
        """Finds the LOADs, their columns and the results afresh, since a new file can bring in more."""
        draft, before = self._draft, self._draft.given
        self._replace_defaults()
        draft.given = {}
        names = Names(self._describe())
        for load in _inputs(self.model):
            assert load.statement
            given = Given(names.in_given(load), load.statement.clause, load.schema or (), not load.schema)
            if given.name in before:
                given = before[given.name]
            elif given.is_guess and (schema := real.schema_in_file(draft, self._engine, given.path)):
                given.schema, given.is_guess = schema, False
            draft.given[given.name] = given
        if any(each.schema and not each.clause.child("AS") for each in draft.given.values()):
            self._describe()
        while self._add_columns():
            self._describe()
        draft.expected = list(results(self.model))

    def _add_columns(self) -> bool:
        """Gives the columns that Pig misses to the LOADs and stubs that may have them. Was any new?"""
        draft, usage, names = self._draft, Usage(self.model), Names(self.model)
        stubs = {each.name: each for each in draft.stubs.values()}
        owners: dict[columns.Source, Given | Stub] = {}
        for operator in self.model.operators:
            given = draft.given.get(names.in_given(operator))
            if isinstance(operator, op.Load) and given and given.is_guess:
                owners[operator] = given
            calls = (each for each in operator.walk() if isinstance(each, Call) and each.arguments)
            owners |= {each: stubs[each.arguments[-1]] for each in calls if each.arguments[-1] in stubs}
        found = [each for problem in self.model.problems for each in columns.missing(problem, list(owners))]
        return sum(owners[source].add(usage.column(name)) for source, name in found) > 0

    def _replace_defaults(self) -> None:
        """A %default gets another value if it is a command, or the size of a SAMPLE."""
        job = self._draft.job()
        known = {*job.params, *parameters.in_param_files(job.param_files), *_SET_BY_PIGKIT}
        for script in self.sources().scripts:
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
        for stub in self._draft.stubs.values():
            before, stub.result = stub.result, _as_text(stub.result)
            if stub.result != before and self._describe().problems:
                stub.result = before
                self._describe()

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
            value = f"{STUBS}:" if Usage(self.model).calls(key) else ""
        if value.startswith(f"{STUBS}:"):
            value = f"{STUBS}:{self._add_stub(key)}"
        table[key] = value
        return True

    def _add_placeholder(self, name: str) -> bool:
        uses = [use for script in self.sources().scripts for use in script.references() if use.name == name]
        self._draft.params[name] = placeholders.for_uses(name, uses)
        if any(map(placeholders.matters, uses)):
            self._draft.placeholders.add(name)
        return True

    def _as_written(self, path: str) -> str:
        """The path with its $parameters, as the script has it, so that an entry survives new values."""
        found = self.sources()
        written = [named.token.value for script in found.scripts for named in script.paths()]
        return next((each for each in written if sources.substituted(each, found.params) == path), path)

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
        usage = Usage(self.model)
        draft.stubs[function] = Stub(name, usage.parameters(function), usage.result(function))
        return name

    def _refusal(self, failure: _Failure) -> str:
        lines = [f"Pig cannot read {self._draft.script.name}, so nothing was written.", failure.cause]
        if failure.need and failure.need.table == "paths":
            lines.append("Say where the file is in pigkit.toml, at the project's root:")
            lines.append(f'  [paths]\n  "{failure.need.key}" = "{failure.need.value}"')
        elif self._draft.placeholders:
            names = ", ".join(sorted(self._draft.placeholders))
            lines.append(f"These parameters had made-up values: {names}. Set one with -p NAME=VALUE.")
        return "\n".join(lines)


def results(model: Model) -> dict[str, op.Operator]:
    """What the script stores or dumps, or else its last alias, by the name in expected/."""
    names, order = Names(model), {each: at for at, each in enumerate(model.statements())}
    steps = [(order[each.statement], each) for each in model.operators if each.statement]
    operators = [each for _, each in sorted(steps, key=lambda step: step[0])]
    stores = [each for each in operators if each.statement and each.statement.verb == "STORE"]
    found = {names.in_expected(source): source for each in stores for source in each.inputs}
    found = found or {names.in_expected(each): each for each in operators[-1:]}
    return {name: each for name, each in found.items() if name}


def _inputs(model: Model) -> Iterator[op.Load]:
    """Each LOAD of an alias, but for one that reads back what the script has stored."""
    stored: tuple[str, ...] = ()
    files = {each.statement: each for each in model.operators if isinstance(each, op.Load | op.Store)}
    for statement in filter(files.__contains__, model.statements()):
        file = files[statement]
        if isinstance(file, op.Store):
            stored += (file.location.rstrip("/") + "/",)
        elif statement.verb == "LOAD" and (file.is_guess or not f"{file.location}/".startswith(stored)):
            yield file


def _is_beyond_guesses(problem: Problem) -> bool:
    is_call = problem.statement is not None and problem.statement.verb == CALL
    return is_call or not problem.span or problem.kind in ("SyntaxError", "UndefinedAliasException")


def _as_text(field: Field) -> Field:
    return Field(field.name, field.type.replace("bytearray", "chararray"), map(_as_text, field.fields))


def _is_sample_size(use: Reference) -> bool:
    words = [token.text.lower() for token in use.statement.tokens if token.start < use.token.start]
    return words[-2:-1] == ["sample"]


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
