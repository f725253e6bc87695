"""`pigkit new`"""

import shlex
from pathlib import Path

import click

from pigunit_py.errors import PigkitError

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


@click.command("new")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a small triple that passes into FOLDER."""
    if folder.exists() and any(folder.iterdir()):
        raise PigkitError(f"{folder} is not empty. Name a new folder.")
    try:
        for name, text in _FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise PigkitError(f"Cannot write {error.filename}: {error.strerror}") from error
    click.echo(f"Wrote {', '.join(_FILES)} in {folder}")
    click.echo(f"Run it with: pigkit test {shlex.quote(str(folder))}")
