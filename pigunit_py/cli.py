"""The `pigkit` command. Each subcommand is `command` in a module of `pigunit_py.commands`."""

import importlib
import sys
from typing import Any

import click

from pigunit_py.errors import PigkitError

COMMANDS = [
    "doctor",
    "export",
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
