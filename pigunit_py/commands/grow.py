"""`pigkit grow`"""

import shlex
from pathlib import Path

import click

from pigunit_py import settings
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow.growing import SECONDS, grow, shown_progress
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations, project, sorting
from pigunit_py.harness.update import update as record
from pigunit_py.rows.diff import count_rows
from pigunit_py.runtime import launcher


@click.command("grow", short_help="Add the rows that a triple lacks to catch bugs.")
@click.argument("triple", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--update", is_flag=True, help="Then record what Pig gives for all the rows.")
@click.option("--seconds", type=click.FloatRange(0), default=SECONDS, help="Stop searching after so long.")
@click.option("--docker", is_flag=True, help="Run Pig in a container.")
def command(triple: Path, update: bool, seconds: float, docker: bool) -> None:
    """Add rows at the end of TRIPLE's given/ files, for the branches and bugs that it misses."""
    folder = triple.resolve()
    root = project.root_of(folder)
    case = cases.load(folder, root)
    if case.error:
        raise PigkitError(f"{triple} expects its script to fail, so more rows would show nothing.")
    with Engine(launcher.choose(docker, settings.mode_for_tests()), [root]) as engine:
        _require_passing(case, engine)
        with shown_progress() as progress:
            grown = grow(engine, case, seconds, progress)
        added = [f"Added {count_rows(count)} to {triple / name}" for name, count in grown.added.items()]
        click.echo("\n".join([*(added or ["No rows were added."]), *grown.notes]))
        if update and not case.is_new:
            case = cases.load(folder, root)
            pieces = expectations.of_case(case, engine.run(case.job))
            sorts = [sort for piece in pieces for sort in piece.sorts() if case.rules.ordered is not False]
            for line in record(
                case,
                expectations.differences(pieces),
                sorts,
                lambda path: str(triple / path.relative_to(folder)),
            ):
                click.echo(line)
        elif added:
            click.echo(f"Run `pigkit test {shlex.quote(str(triple))} --update`, and check what it writes.")


def _require_passing(case: cases.Case, engine: Engine) -> None:
    """Otherwise the update that follows would hide a bug. If every file is empty, none is recorded yet."""
    pieces = expectations.of_case(case, engine.run(case.job))
    is_recorded = any(file.stat().st_size for piece in pieces for file in piece.files)
    faults = [text for _, text in expectations.differences(pieces) if is_recorded]
    if case.rules.ordered is not False:
        faults += sorting.lost(case.sorts, [sort for piece in pieces for sort in piece.sorts()])
    if faults:
        raise PigkitError("\n".join(["The triple fails already, so no rows were added.", *faults]))
