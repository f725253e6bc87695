"""Makes one script of a notebook's cell and the earlier statements that it needs.

Nothing stays in the JVM between cells, so an interrupt or a crash loses no alias.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pigkit.schema import UNTYPED
from pigkit.values.arrays import plain
from pigunit_py.engine.real import END_OF_REPLAY
from pigunit_py.errors import PigkitError
from pigunit_py.harness import options
from pigunit_py.model import Job, RowSource
from pigunit_py.plan.syntax import CALL, MACRO, Statement
from pigunit_py.rows import tables
from pigunit_py.runtime import library
from pigunit_py.script import scan, sources
from pigunit_py.script.parameters import pig_parameters
from pigunit_py.script.scan import REFERENCE, Script

_LASTING = ("register", "IMPORT", "set", "cd")
_LINE = re.compile(r"^line (\d+)|(?<=at )line (\d+)(?=, column)", re.MULTILINE)


@dataclass(frozen=True)
class _Step:
    """One statement. Its names are those of aliases and functions, and `$NAME` for a parameter."""

    text: str
    kind: str  # a command in lower case, or the statement's verb
    defines: tuple[str, ...]
    uses: frozenset[str]
    calls: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Cell:
    job: Job
    shown: str | None  # the alias that its last statement defines or DUMPs
    earlier_lines: Sequence[str]
    steps: Sequence[_Step]
    calls: set[str]  # the functions that its script calls, and does not DEFINE

    def locate(self, message: str) -> str:
        """Counts the message's lines as the notebook does, from the line with %%pig."""

        def place(found: re.Match[str]) -> str:
            line = int(found[1] or found[2])
            if line > len(self.earlier_lines):
                return f"line {line - len(self.earlier_lines) + 1}"
            return f"an earlier cell's `{self.earlier_lines[line - 1].strip()}`"

        return _LINE.sub(place, message)


@dataclass
class Notebook:
    """The statements of the cells that have succeeded. They keep the values and rows that they were given."""

    _parse: Callable[[Script], Sequence[Statement]]
    _steps: list[_Step] = field(default_factory=list)
    _params: dict[tuple[str, str], str] = field(default_factory=dict)  # a name of its own for each value
    _given: dict[str, RowSource] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def prepare(
        self, text: str, variables: Mapping[str, Any], inputs: Mapping[str, Any], outputs: Sequence[str]
    ) -> Cell:
        """`inputs` has the rows for some aliases. `outputs` names those to fetch."""
        text = self._with_values(text, variables)
        text, loads = self._with_rows(text, inputs)
        script = Script(text)
        own = self._steps_of(script)
        last = [*loads, *own][-1:]
        shown = last[0].defines[0] if last and "@" in last[0].defines else None
        if last and (dump := re.fullmatch(r"dump\s+(\w+);", last[0].text, re.IGNORECASE)):
            shown, text = dump[1], text[: script.statements[-1].start]
        history = [*self._steps, *loads]
        imported = _imports_parameters([*history, *own])
        wanted = {*outputs, *(f"${name}" for name in imported), *(each.defines[0] for each in loads)}
        earlier = _needed(history, own, wanted)
        replay = "".join(f"{step.text}\n" for step in earlier) + (f"{END_OF_REPLAY}\n" if earlier else "")
        names = {name for step in [*earlier, *own] for name in (*step.uses, *step.defines)}
        params = {own_name: value for (_, value), own_name in self._params.items() if f"${own_name}" in names}
        params |= _values({name for name in imported if name in variables}, variables)
        job = Job(
            script=_with_latest_defaults(f"{replay}{text}\n", {"PIGKIT", *params}),
            folders=[Path.cwd()],
            params=params,
            given={alias: rows for alias, rows in self._given.items() if alias in names},
            aliases=outputs,
        )
        calls = {name for step in [*earlier, *own] for name in step.calls}
        calls -= {step.defines[0] for step in [*earlier, *own] if step.kind == "DEFINE"}
        return Cell(job, shown, replay.splitlines(), [*loads, *own], calls)

    def remember(self, cell: Cell) -> None:
        """Adds the cell's statements, and drops the definitions and rows that no alias needs any more."""
        steps = [*self._steps, *cell.steps]
        self._steps = _needed(
            steps, [], {name for step in steps for name in step.defines if name not in self._given}
        )
        defined = {name for step in self._steps for name in step.defines}
        self._given = {alias: rows for alias, rows in self._given.items() if alias in defined}

    def _with_values(self, text: str, variables: Mapping[str, Any]) -> str:
        """Renames each `$NAME` that the notebook supplies to a parameter unique to its present value.

        The statement then keeps that value when a later cell replays it, even if the variable has changed.
        """
        script = Script(text)
        earlier = Script("\n".join(step.text for step in self._steps if step.kind.startswith("%")))
        declarations = [*earlier.declarations(), *script.declarations()]
        declared = {each.name for each in declarations if not each.is_default}
        left_to_pig = declared | ({"PIGKIT", *(each.name for each in declarations)} - variables.keys())
        references = [
            each
            for each in script.references()
            if each.name not in left_to_pig and not script.is_macros_own(each)
        ]
        values = _values({each.name for each in references}, variables)
        pig_parameters(values, text)  # so that a refusal has the user's own name for the parameter
        for each in sorted(references, key=lambda each: -each.start):
            name = self._params.setdefault(
                (each.name, values[each.name]), f"{each.name}_v{len(self._params)}_"
            )
            text = f"{text[: each.start]}${{{name}}}{text[each.end :]}"
        return text

    def _with_rows(self, text: str, inputs: Mapping[str, Any]) -> tuple[str, list[_Step]]:
        """Rows take the place of the cell's LOAD of their alias, or else are defined before the cell."""
        loads = ""
        for alias, rows in inputs.items():
            name = f"pigkit_rows{next(self._numbers)}"
            self._given[name] = functools.cache(tables.from_python(alias, rows, as_loaded=True).given)
            naming = f"{alias} = FOREACH {name} GENERATE *;"
            loading = (each for each in self._parse(Script(text)) if each.verb == "LOAD")
            if span := next(
                (each.span for each in loading if [it.text for it in each.outputs] == [alias]), None
            ):
                text = f"{text[: span.start]}{name}{span.text.removeprefix(alias)} {naming}{text[span.end :]}"
            else:
                loads += f"{name} = LOAD '{name}'; {naming}\n"
        return text, self._steps_of(Script(loads)) if loads else []

    def _steps_of(self, script: Script) -> list[_Step]:
        parsed = {each.span.start: each for each in self._parse(script) if each.span}
        return [_step(script, each, parsed.get(each.start)) for each in script.statements]


def _values(names: Iterable[str], variables: Mapping[str, Any]) -> dict[str, str]:
    for name in sorted(set(names) - variables.keys()):
        raise PigkitError(f"The cell uses ${name}, but the notebook has no variable {name}.")
    return options.params({name: plain(variables[name], UNTYPED) for name in names})


def _imports_parameters(steps: Iterable[_Step]) -> set[str]:
    """The parameters that IMPORTed files may use."""
    imports = Script("\n".join(step.text for step in steps if step.kind in ("IMPORT", "run", "exec")))
    files = sources.follow(imports, [Path.cwd()], {"PIGKIT": str(library.build())}).scripts[1:]
    return {each.name for file in files for each in file.references() if not file.is_macros_own(each)}


def _needed(history: Sequence[_Step], own: Sequence[_Step], wanted: set[str]) -> list[_Step]:
    """The earlier statements that `own` and the `wanted` names depend on.

    Only these are run again, so an old LOAD of a file that has gone breaks no later cell.
    """
    # Pig allows a macro one definition, so the latest serves every call.
    macros = {step.defines: step for step in history if step.kind == MACRO}
    for step in own:
        if step.kind == MACRO:
            macros.pop(step.defines, None)
    wanted = wanted.union(*(step.uses for step in macros.values()))
    for step in reversed(own):
        wanted = wanted.difference(step.defines) | step.uses
    kept = []
    for step in reversed(history):
        if step.kind in _LASTING or (step.kind != MACRO and wanted.intersection(step.defines)):
            kept.append(step)
            wanted = wanted.difference(step.defines) | step.uses
    steps = [*macros.values(), *reversed(kept)]
    return [
        step
        for at, step in enumerate(steps)
        if step.kind not in ("register", "IMPORT") or step not in steps[:at]
    ]


def _with_latest_defaults(text: str, given: set[str]) -> str:
    """Turns %default into %declare. Pig heeds only the first %default, so an edit would have no effect."""
    for each in Script(text).declarations():
        if each.is_default and each.name not in given:
            keyword = each.statement.tokens[0]
            text = f"{text[: keyword.start]}%declare{text[keyword.end :]}"
    return text


def _step(script: Script, written: scan.Statement, parsed: Statement | None) -> _Step:
    """Only a command of Grunt's has no `parsed` form."""
    text = script.text[written.start : written.end]
    params = {f"${found[1] or found[2]}" for found in REFERENCE.finditer(text)}
    if written.command.startswith("%"):
        return _Step(text, written.command, (f"${written.tokens[1].text}",), frozenset(params))
    text = text if text.endswith(";") else f"{text};"
    if not parsed:
        return _Step(text, written.command, (), frozenset(params | {each.text for each in written.tokens}))
    aliases = tuple(each.text for each in parsed.outputs)
    # "@" is Pig's name for the latest alias.
    defines = (*aliases, "@") if aliases else (parsed.name,) * (parsed.verb in (MACRO, "DEFINE"))
    calls = (node.text for each in parsed.walk() for node in each.node.walk() if node.kind == "FUNC_EVAL")
    return _Step(text, parsed.verb, defines, frozenset(params | _names_in(parsed)), frozenset(calls))


def _names_in(outer: Statement) -> set[str]:
    """Every name that may be an alias, a macro or a function. A macro's argument may be one in quotes."""
    names = set()
    for statement in outer.walk():
        own = statement.outputs or statement.clause.children[: statement.verb in (MACRO, "DEFINE")]
        nodes = [each for each in statement.node.walk() if each not in own]
        names |= {each.text.strip("'") if statement.verb == CALL else each.text for each in nodes}
    return names
