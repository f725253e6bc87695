"""Makes one script of a notebook's cell and the earlier statements that it needs.

Nothing stays in the JVM between cells, so an interrupt or a crash loses no alias.
"""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pigkit.schema import UNTYPED
from pigkit.values.arrays import plain
from pigunit_py.engine.real import END_OF_REPLAY
from pigunit_py.errors import PigkitError
from pigunit_py.harness import options
from pigunit_py.model import Job, RowSource
from pigunit_py.rows import tables
from pigunit_py.runtime import library
from pigunit_py.script import sources
from pigunit_py.script.parameters import pig_parameters
from pigunit_py.script.scan import REFERENCE, Kind, Script, Statement, Token

_LASTING = ("register", "import", "set", "cd")
_LINE = re.compile(r"^line (\d+)|(?<=at )line (\d+)(?=, column)", re.MULTILINE)


@dataclass(frozen=True)
class _Step:
    """One statement. Its names are those of aliases and functions, and `$NAME` for a parameter."""

    text: str
    kind: str  # the command or the first word, in lower case; or "macro"
    defines: tuple[str, ...]
    uses: frozenset[str]


@dataclass(frozen=True)
class Cell:
    job: Job
    shown: str | None  # the alias that its last statement defines or DUMPs
    earlier_lines: Sequence[str]
    steps: Sequence[_Step]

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
        own = list(_steps(script))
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
        return Cell(job, shown, replay.splitlines(), [*loads, *own])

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
        declarations = [step for step in [*self._steps, *_steps(script)] if step.kind.startswith("%")]
        declared = {step.defines[0][1:] for step in declarations if step.kind == "%declare"}
        has_default = {step.defines[0][1:] for step in declarations} | {"PIGKIT"}
        macros = [each for each in script.statements if each.body]
        references = [
            each
            for each in script.references()
            if each.name not in declared
            and (each.name in variables or each.name not in has_default)
            and not any(
                macro.start < each.start < macro.end and each.name in _words(macro.tokens) for macro in macros
            )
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
            self._given[name] = functools.cache(tables.from_python(alias, rows).given)
            naming = f"{alias} = FOREACH {name} GENERATE *;"
            for each in Script(text).statements:
                first, *others = (token.text for token in each.tokens[:3])
                if first == alias and [word.lower() for word in others] == ["=", "load"]:
                    load = name + text[each.tokens[0].end : each.end]
                    text = f"{text[: each.start]}{load} {naming}{text[each.end :]}"
                    break
            else:
                loads += f"{name} = LOAD '{name}'; {naming}\n"
        return text, list(_steps(Script(loads)))


def _values(names: Iterable[str], variables: Mapping[str, Any]) -> dict[str, str]:
    for name in sorted(set(names) - variables.keys()):
        raise PigkitError(f"The cell uses ${name}, but the notebook has no variable {name}.")
    return options.params({name: plain(variables[name], UNTYPED) for name in names})


def _imports_parameters(steps: Iterable[_Step]) -> set[str]:
    """The parameters that IMPORTed files may use."""
    imports = Script("\n".join(step.text for step in steps if step.kind in ("import", "run", "exec")))
    files = sources.follow(imports, [Path.cwd()], {"PIGKIT": str(library.build())}).scripts[1:]
    names = set()
    for statement in (each for file in files for each in file.statements):
        arguments = _words(statement.tokens) if statement.body else set()
        names |= {name[1:] for name in _names(statement, ()) if name[0] == "$"} - arguments
    return names


def _needed(history: Sequence[_Step], own: Sequence[_Step], wanted: set[str]) -> list[_Step]:
    """The earlier statements that `own` and the `wanted` names depend on.

    Only these are run again, so an old LOAD of a file that has gone breaks no later cell.
    """
    # Pig allows a macro one definition, so the latest serves every call.
    macros = {step.defines: step for step in history if step.kind == "macro"}
    for step in own:
        if step.kind == "macro":
            macros.pop(step.defines, None)
    wanted = wanted.union(*(step.uses for step in macros.values()))
    for step in reversed(own):
        wanted = wanted.difference(step.defines) | step.uses
    kept = []
    for step in reversed(history):
        if step.kind in _LASTING or (step.kind != "macro" and wanted.intersection(step.defines)):
            kept.append(step)
            wanted = wanted.difference(step.defines) | step.uses
    steps = [*macros.values(), *reversed(kept)]
    return [
        step
        for at, step in enumerate(steps)
        if step.kind not in ("register", "import") or step not in steps[:at]
    ]


def _with_latest_defaults(text: str, given: set[str]) -> str:
    """Turns %default into %declare. Pig heeds only the first %default, so an edit would have no effect."""
    for each in Script(text).declarations():
        if each.is_default and each.name not in given:
            keyword = each.statement.tokens[0]
            text = f"{text[: keyword.start]}%declare{text[keyword.end :]}"
    return text


def _steps(script: Script) -> Iterator[_Step]:
    for statement in script.statements:
        text = script.text[statement.start : statement.end]
        kind = "macro" if statement.body else statement.command or statement.tokens[0].text.lower()
        defining = _defining(statement, kind)
        defines = tuple(token.text for token in defining)
        if kind.startswith("%"):
            defines = (f"${defines[0]}",)
        elif not text.endswith(";"):
            text += ";"
        if defines and kind not in ("macro", "define") and not statement.command:
            defines += ("@",)  # Pig's name for the latest alias
        yield _Step(text, kind, defines, frozenset(_names(statement, defining)))


def _defining(statement: Statement, kind: str) -> list[Token]:
    tokens = statement.tokens
    if kind in ("macro", "define", "%declare", "%default"):
        return tokens[1:2]
    if kind == "split":
        return [name for name, word in itertools.pairwise(tokens) if word.text.lower() in ("if", "otherwise")]
    start = list(itertools.takewhile(lambda token: token.kind is Kind.WORD or token.text == ",", tokens))
    is_assignment = not statement.command and [each.text for each in tokens[len(start) :][:1]] == ["="]
    return start[::2] if is_assignment else []


def _names(statement: Statement, defining: Sequence[Token]) -> set[str]:
    tokens = [
        token for each in [statement, *statement.body] for token in each.tokens if token not in defining
    ]
    params = {f"${found[1] or found[2]}" for token in tokens for found in REFERENCE.finditer(token.text)}
    is_macro_call = "(" in [token.text for token in tokens[: len(defining) + 2]]
    quoted = {token.value for token in tokens if token.kind is Kind.STRING} - {""}  # which may be aliases
    return params | _words(tokens) | (quoted if is_macro_call else set())


def _words(tokens: Iterable[Token]) -> set[str]:
    return {token.text for token in tokens if token.kind is Kind.WORD or token.text == "@"}
