"""`pigkit run --show`"""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path

import click

from pigunit_py.errors import PigkitError
from pigunit_py.harness import case, project
from pigunit_py.interactive.display import FIRST_ROWS, Preview
from pigunit_py.interactive.session import RealSession
from pigunit_py.model import RealJob
from pigunit_py.real_run.script import check_params
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script.scan import Script


def preview(job: RealJob, pig: Launcher, alias: str, rows: int | None, verbose: bool) -> Preview:
    """`job.script` may also be a triple's folder."""
    with contextlib.closing(RealSession(pig, verbose, in_python=False)) as session:
        show = _of_triple if Path(job.script).is_dir() else _of_script
        return show(job, session, alias, rows or FIRST_ROWS)


def _of_script(job: RealJob, session: RealSession, alias: str, most: int) -> Preview:
    check_params(job, "-p")
    script = Script.read(job.script)
    for statement in script.statements:
        if statement.command in ("sh", "sql"):
            text = script.text[statement.start : statement.end]
            click.echo(f"Not run, since it could change files: {text}", err=True)
    return session.preview(replace(job, overwrite=False), alias, has_run=False, most=most)


def _of_triple(request: RealJob, session: RealSession, alias: str, most: int) -> Preview:
    """Runs the script as the triple's test does, with its given rows and stand-ins."""
    folder = Path(request.script).resolve()
    job = case.load(folder, project.root_of(folder)).job
    if request.param_files or request.properties:
        raise PigkitError("With a triple, --show takes -p, but not -m or -D.")
    if job.sandbox.allow:
        raise PigkitError("--show changes nothing, so it does not run a triple whose case.toml has 'allow'.")
    with contextlib.redirect_stdout(sys.stderr):  # stdout is for the table
        result = session.run(replace(job, params={**job.params, **request.params}, aliases=[alias]))
    relation = result.relations[alias]
    return Preview(alias, relation.schema, relation.rows[:most], len(relation.rows))
