"""`pigkit run --show`"""

import contextlib
import math
from pathlib import Path

import click

from pigunit_py.engine.real import RealJob
from pigunit_py.interactive.display import FIRST_ROWS, Preview
from pigunit_py.interactive.session import RealSession
from pigunit_py.real_run import places
from pigunit_py.real_run.script import Request
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script import misspelling


def preview(request: Request, pig: Launcher, alias: str, rows: int | None) -> Preview:
    job = RealJob(
        script=request.script,
        folders=[Path.cwd()],
        params=request.params,
        param_files=request.param_files,
        properties=request.properties,
        timeout=math.inf,
    )
    places.check_output(job.params.get("OUTPUT"))
    misspelling.check(job, "-p", optional=["OUTPUT"])
    for statement in request.scanned.statements:
        if statement.command in ("sh", "sql"):
            text = request.scanned.text[statement.start : statement.end]
            click.echo(f"Not run, since it could change files: {text}", err=True)
    with contextlib.closing(RealSession(pig, request.verbose, in_python=False)) as session:
        return session.preview(job, alias, has_run=False, most=rows or FIRST_ROWS)
