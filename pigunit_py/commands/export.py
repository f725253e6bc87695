"""`pigkit export`"""

import shlex
from pathlib import Path

import click

from pigunit_py.commands.options import with_requirements
from pigunit_py.runtime.export import export
from pigunit_py.runtime.packages import Requirements


@click.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace files of the same names that pigkit did not write.")
@with_requirements
def command(folder: Path, force: bool, requirements: Requirements | None) -> None:
    """Write all that a stock Pig needs into FOLDER.

    Run it again to update an export. Your own files in FOLDER stay as they are.
    """
    count = export(folder, force, requirements)
    click.echo(f"Exported {count} files into {folder}.", err=True)
    if " " in str(folder.absolute()):
        advice = "Pig cannot REGISTER a path that holds a space, so use it through a link:\n"
        advice += f"  ln -s {shlex.quote(str(folder.absolute()))} ~/pigkit\n"
        click.echo(f"{advice}  pig -p PIGKIT=$HOME/pigkit SCRIPT", err=True)
    else:
        click.echo(f"Use it with: pig -p PIGKIT={shlex.quote(str(folder.absolute()))} SCRIPT", err=True)
