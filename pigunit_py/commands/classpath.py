"""`pigkit classpath`"""

import os

import click

from pigunit_py.runtime import jars, launcher, library


@click.command("classpath", short_help="Print Pig's class path, with any jars from Maven.")
@click.argument("coordinates", nargs=-1, metavar="[GROUP:ARTIFACT:VERSION]...")
@click.option("--only", is_flag=True, help="Print only the jars that you name, as for PIG_CLASSPATH.")
def command(coordinates: tuple[str, ...], only: bool) -> None:
    """Print Pig's class path, for compiling Java functions.

    Each jar that you name is downloaded, without the jars that it depends on, and added at the end.
    """
    named = [jars.from_maven(coordinate) for coordinate in coordinates]
    entries = (
        named if only else [*launcher.Launcher().class_path(), library.build() / library.LAUNCH_JAR, *named]
    )
    click.echo(os.pathsep.join(map(str, entries)))
