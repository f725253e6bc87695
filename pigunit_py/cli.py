"""The `pigkit` command. Each subcommand is `command` in a module of `pigunit_py.commands`."""

import importlib
import os
import sys
from typing import Any

import click

from pigunit_py.errors import PigkitError

COMMANDS = [
    "check",
    "classpath",
    "diff",
    "doctor",
    "export",
    "grow",
    "lineage",
    "mutate",
    "new",
    "pig",
    "run",
    "test",
]


class _Commands(click.Group):
    """Imports a subcommand only when it is called, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"pigunit_py.commands.{cmd_name}").command
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Reports trouble with a file or with stdout as a message, for every command."""
        if sys.stdout is None:
            sys.exit("Error: stdout is closed.")
        try:
            try:
                return super().main(*arguments, **options)
            finally:
                sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python fails to flush it again as it exits
            if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has all that it wants
                sys.exit(1)
            place = f"{error.filename}: " if error.filename else ""
            sys.exit(f"Error: {place}{error.strerror or error}.")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PigkitError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)


@click.group(cls=_Commands)
@click.version_option(package_name="pigkit")
def main() -> None:
    """Run and test Apache Pig scripts."""
