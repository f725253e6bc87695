"""`pigkit new`"""

import shlex
from pathlib import Path

import click

from pigunit_py.errors import PigkitError

MOST_ROWS = 100_000
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_FILES = {
    "script.pig": """\
-- $INPUT is the input folder. What is stored into $OUTPUT must match the file named output.
sales = LOAD '$INPUT/sales.tsv' AS (fruit:chararray, sold:int);
by_fruit = GROUP sales BY fruit;
totals = FOREACH by_fruit GENERATE group AS fruit, SUM(sales.sold) AS sold;
STORE totals INTO '$OUTPUT';
""",
    "input/sales.tsv": "apple\t3\npear\t5\napple\t4\n",
    "output": "apple\t7\npear\t5\n",
}


@click.command("new", short_help="Start a triple, for a script of yours or as an example.")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "script", type=_FILE, metavar="SCRIPT", help="Start a triple for this script.")
@click.option(
    "-p", "--param", "params", multiple=True, metavar="NAME=VALUE", help="A parameter of the script."
)
@click.option("--param-file", "param_files", multiple=True, type=_FILE, help="A file of its parameters.")
@click.option(
    "--rows",
    type=click.IntRange(1, MOST_ROWS),
    metavar="N",
    help="Start from the first N rows of each LOAD's real input.",
)
@click.option("--no-score", is_flag=True, help="Do not plant bugs to score the new test.")
@click.option("--docker", is_flag=True, help="Run Pig in a container.")
def command(
    folder: Path,
    script: Path | None,
    params: tuple[str, ...],
    param_files: tuple[Path, ...],
    rows: int | None,
    no_score: bool,
    docker: bool,
) -> None:
    """Write a triple into FOLDER: a small example, or one for your SCRIPT, which stays as it is."""
    if folder.exists() and any(folder.iterdir()):
        raise PigkitError(f"{folder} is not empty. Name a new folder.")
    if not script:
        if params or param_files or rows:
            raise click.UsageError("-p, --param-file and --rows need --from SCRIPT.")
        return _write_example(folder)
    for each in params:
        if "=" not in each:
            raise click.UsageError(f"-p takes NAME=VALUE, not {each!r}.")
    # Slow to import.
    from pigunit_py.draft.scoring import score
    from pigunit_py.draft.writing import report, write_triple
    from pigunit_py.engine.engine import Engine
    from pigunit_py.grow.growing import shown_progress
    from pigunit_py.runtime import launcher

    values = dict(each.split("=", 1) for each in params)
    with Engine(launcher.choose(docker)) as engine, shown_progress() as progress:
        draft = write_triple(engine, folder, script, values, param_files, rows or 0, progress)
        if draft.is_recorded and draft.is_steady and not no_score:
            draft.notes.append(score(engine, draft, progress))
    click.echo(report(draft, folder))


def _write_example(folder: Path) -> None:
    try:
        for name, text in _FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise PigkitError(f"Cannot write {error.filename}: {error.strerror}") from error
    click.echo(f"Wrote {', '.join(_FILES)} in {folder}")
    click.echo(f"Run it with: pigkit test {shlex.quote(str(folder))}")
