"""What is known so far of the triple that is being drafted."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pigkit.schema import Field
from pigunit_py.harness.project import Project
from pigunit_py.model import Job, Row, Sandbox, Schema, StandIn
from pigunit_py.plan.syntax import Node

STUBS = "stubs.py"


@dataclass
class Stub:
    name: str
    parameters: str
    result: Field

    def add(self, column: Field) -> bool:
        """Adds a field to the tuples that it returns. False if that changes nothing."""
        before = self.result
        if before.type in ("bag", "tuple") and column.name not in before.names:
            self.result = Field(None, before.type, [*before.fields, column])
        return self.result != before


@dataclass
class Given:
    """A file of given/, which replaces a LOAD."""

    name: str
    clause: Node  # the LOAD
    schema: Schema  # empty if the script neither declares nor names a column
    is_guess: bool  # whether the schema is one
    rows: Sequence[Row] = ()

    @property
    def path(self) -> str:
        return self.clause.children[0].text[1:-1]

    def add(self, column: Field) -> bool:
        """False if it has a column of that name."""
        is_new = all(each.name != column.name for each in self.schema)
        self.schema += (column,) * is_new
        return is_new

    def source(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        return self.schema or None, ()


@dataclass
class Draft:
    folder: Path
    script: Path
    root: Path
    project: Project
    params: dict[str, str]
    param_files: Sequence[Path]
    placeholders: set[str] = field(default_factory=set)  # those of `params` that are made up, and matter
    paths: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)
    stubs: dict[str, Stub] = field(default_factory=dict)  # by class
    given: dict[str, Given] = field(default_factory=dict)  # by name
    expected: list[str] = field(default_factory=list)  # aliases
    commands: list[str] = field(default_factory=list)  # that a %declare runs
    is_recorded: bool = False  # whether expected/ has its rows
    is_steady: bool = True  # whether every run gives the same rows
    notes: list[str] = field(default_factory=list)  # what the user should know
    problem: str = ""  # an error of Pig's that no guess has mended

    def job(self) -> Job:
        tables = {"paths": self.paths, "classes": self.classes}
        job = Job(
            script=self.script,
            folders=[self.folder, self.root],
            params=self.params,
            param_files=self.param_files,
            stand_ins=[StandIn(name, *each, "case.toml") for name in tables for each in tables[name].items()],
            given={name: each.source for name, each in self.given.items()},
            sandbox=Sandbox(own=[self.folder], options_in="case.toml", skips_commands=True),
        )
        job = self.project.applied(job)
        # Unused entries of case.toml are errors, and those of pigkit.toml are not. A draft's entry may be
        # unused only because the run has not yet reached its statement.
        return replace(job, stand_ins=[replace(each, origin="pigkit.toml") for each in job.stand_ins])

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def write_stubs(self) -> None:
        pieces = [_STUBS_HEADER]
        for java, stub in self.stubs.items():
            # Two calls of a function with a named result would clash, but FLATTEN needs a name to prefix.
            name = stub.name if stub.result.fields else None
            result = Field(name, stub.result.type, stub.result.fields)
            pieces.append(_STUB.format(java=java, name=stub.name, parameters=stub.parameters, result=result))
        (self.folder / STUBS).write_text("\n\n".join(pieces), encoding="utf-8")


_STUBS_HEADER = '''\
"""Python 3 functions in place of those that the test lacks. Each schema is a guess from the script."""

from pigkit import outputSchema
'''
_STUB = '''\
@outputSchema("{result}")
def {name}({parameters}):
    """Stands in for {java}."""
    raise NotImplementedError("Fill in {name} in stubs.py")
'''
