"""The `pig` fixture."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pigkit.schema import parse_schema, schema_text
from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.harness import options, project
from pigunit_py.harness.calling import AnyPath, Caller
from pigunit_py.harness.case import given_file
from pigunit_py.harness.port import Specification
from pigunit_py.harness.results import ResultRows, Run, find
from pigunit_py.model import STORED, Job, Row, RowSource, Sandbox, Schema
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Rules
from pigunit_py.script import misspelling


class Pig(Caller):
    """Runs real Pig. Relative paths are found in the test file's folder, then in the project's root."""

    def run(
        self,
        script: AnyPath,
        *,
        params: Mapping[str, object] | None = None,
        param_files: Iterable[AnyPath] | AnyPath = (),
        given: Mapping[str, Iterable[Any] | AnyPath] | None = None,
        schemas: Mapping[str, str] | None = None,
        input: AnyPath | None = None,
        folder: AnyPath | None = None,
        aliases: Iterable[str] = (),
        allow: Iterable[str] = (),
        timeout: float = options.DEFAULT_TIMEOUT,
        ordered: bool | None = None,
        tolerance: float | None = None,
        paths: Mapping[str, AnyPath] | None = None,
        classes: Mapping[str, str] | None = None,
    ) -> Run:
        """Runs a script's file, or Pig Latin itself. Raises PigError if Pig refuses it or a job fails.

        `given` replaces aliases: by rows, by the Path of a file of rows, or by the text of a statement.
        `schemas` types the given rows of an alias, where the script has no schema or not the wanted one.
        `input` is `$INPUT`. `folder` is searched first for relative paths.
        `aliases` are fetched in this same pass, as the stored ones are.
        `paths` and `classes` stand in for those of the script, as in case.toml.
        """
        __tracebackhide__ = True
        folders = self._folders(folder)
        job = new_job(script, folders, params, param_files, given, schemas, input, aliases)
        is_embedded = isinstance(job.script, Path) and job.script.suffix == ".py"
        own = [each for each in folders if each != self.session.root]
        job = replace(
            job,
            aliases=[*job.aliases, *([] if is_embedded else [STORED])],
            timeout=options.timeout(timeout),
            stand_ins=options.stand_ins(paths or {}, classes or {}, "pig.run"),
            sandbox=Sandbox(own=own, allow=options.allowances(allow), options_in="pig.run"),
        )
        misspelling.check(job, "params")
        job = project.load(self.session.root).applied(job)
        return Run(self.session, options.with_unread_input(job), Rules(ordered, tolerance))

    def triple(self, folder: AnyPath) -> Specification:
        """A triple as the specification of a port: its `given` rows and `params`, and `check(results)`."""
        __tracebackhide__ = True
        return Specification(self.session, find(folder, self._folders(None)).resolve())


def new_job(
    script: AnyPath,
    folders: Sequence[Path],
    params: Mapping[str, object] | None,
    param_files: Iterable[AnyPath] | AnyPath,
    given: Mapping[str, Iterable[Any] | AnyPath] | None,
    schemas: Mapping[str, str] | None,
    input: AnyPath | None,
    aliases: Iterable[str],
    is_real: bool = False,
) -> Job:
    """Checks the arguments that `run` takes both in a test and outside pytest."""
    __tracebackhide__ = True
    source = str(script) if is_pig_latin(script) else _file(script, folders)
    given, schemas = given or {}, schemas or {}
    for alias in schemas.keys() - given.keys():
        raise PigkitError(f"'schemas' names '{alias}', but 'given' does not. {suggestion(alias, given)}")
    return Job(
        script=source,
        folders=folders,
        input=None if input is None else find(input, folders),
        params=options.params(params or {}),
        param_files=[_file(name, folders) for name in options.names("param_files", param_files)],
        given={
            alias: _source(alias, rows, schemas.get(alias), folders, is_real) for alias, rows in given.items()
        },
        aliases=options.names("aliases", aliases),
    )


def is_pig_latin(script: AnyPath) -> bool:
    return isinstance(script, str) and (";" in script or "\n" in script)


def _file(name: AnyPath, folders: Sequence[Path]) -> Path:
    __tracebackhide__ = True
    path = find(name, folders)
    if path.is_dir():
        raise PigkitError(f"{path} is a folder, where a file is needed.")
    return path


def _is_file_name(text: str) -> bool:
    return ";" not in text and text.lower().endswith((*tables.SUFFIXES, ".pig"))


def _source(
    alias: str, rows: Any, schema: str | None, folders: Sequence[Path], is_real: bool
) -> RowSource | str:
    __tracebackhide__ = True
    source: RowSource | str
    # A path may hold `=` too, as in `day=1/rows.tsv`.
    if isinstance(rows, str) and "=" in rows and not _is_file_name(rows):
        source = rows
    elif isinstance(rows, str | os.PathLike):
        source = given_file(find(rows, folders), os.fspath(rows))
    else:
        source = tables.from_python(f"given['{alias}']", rows, as_loaded=is_real).given
    if isinstance(source, str):
        if schema is not None:
            raise PigkitError(f"schemas['{alias}'] is for rows. A statement declares its own.")
        return source
    try:
        chosen = (
            None
            if schema is None
            else parse_schema(schema if isinstance(schema, str) else schema_text(schema))
        )
    except ValueError as error:
        raise PigkitError(f"schemas['{alias}']: {error}") from None
    fallback = rows.schema if isinstance(rows, ResultRows) else None  # the result of another run
    typed = source

    def with_schema(declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        return typed(chosen or declared or fallback)

    return with_schema
