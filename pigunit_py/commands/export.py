"""`pigkit export`"""

import shutil
from pathlib import Path

import click

from pigunit_py.runtime import library


@click.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write all that a stock Pig needs into FOLDER."""
    shutil.copytree(library.build(), folder)
