"""`pigkit pig`"""

import sys
from pathlib import Path

import click

from pigunit_py.runtime.launcher import Launcher


@click.command("pig", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Pig's own command line with Pig's own settings; Grunt with no script."""
    with Launcher().start("org.apache.pig.Main", ["-x", "local", *arguments], cwd=Path.cwd()) as process:
        sys.exit(process.wait())
