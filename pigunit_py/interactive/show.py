"""`pigkit run --show`"""

import contextlib
import sys
from dataclasses import replace
from pathlib import Path

import click

from pigunit_py.errors import PigkitError
from pigunit_py.harness import case, project
from pigunit_py.interactive.display import FIRST_ROWS, Preview
from pigunit_py.interactive.session import RealSession, real_job
from pigunit_py.model import Job
from pigunit_py.real_run.script import Request
from pigunit_py.runtime.launcher import Launcher


def preview(request: Request, pig: Launcher, alias: str, rows: int | None) -> Preview:
    """`request.script` may also be a triple's folder."""
    with contextlib.closing(RealSession(pig, request.verbose, in_python=False)) as session:
        show = _of_triple if request.script.is_dir() else _of_script
        return show(request, session, alias, rows or FIRST_ROWS)


def _of_script(request: Request, session: RealSession, alias: str, most: int) -> Preview:
    job = Job(
        script=request.script, folders=[Path.cwd()], params=request.params, param_files=request.param_files
    )
    real = real_job(job, "-p", request.properties)
    for statement in request.scanned.statements:
        if statement.command in ("sh", "sql"):
            text = request.scanned.text[statement.start : statement.end]
            click.echo(f"Not run, since it could change files: {text}", err=True)
    return session.preview(real, alias, has_run=False, most=most)


def _of_triple(request: Request, session: RealSession, alias: str, most: int) -> Preview:
    """Runs the script as the triple's test does, with its given rows and stand-ins."""
    folder = request.script.resolve()
    job = case.load(folder, project.root_of(folder)).job
    if request.param_files or request.properties:
        raise PigkitError("With a triple, --show takes -p, but not -m or -D.")
    if job.sandbox.allow:
        raise PigkitError("--show changes nothing, so it does not run a triple whose case.toml has 'allow'.")
    with contextlib.redirect_stdout(sys.stderr):  # stdout is for the table
        result = session.run(replace(job, params={**job.params, **request.params}, aliases=[alias]))
    relation = result.relations[alias]
    return Preview(alias, relation.schema, relation.rows[:most], len(relation.rows))
