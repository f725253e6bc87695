"""`pigkit check`"""

import sys
from typing import Any

import click

from pigunit_py.check.checking import check
from pigunit_py.check.formats import FORMATS
from pigunit_py.commands.described import described, with_scripts
from pigunit_py.commands.options import NoVerdict
from pigunit_py.errors import PigkitError


@click.command("check")
@with_scripts
@click.option(
    "--format", "style", type=click.Choice(list(FORMATS)), default="text", help="How to print them."
)
def command(style: str, **scripts: Any) -> None:
    """Find mistakes in the scripts under each PATH, with no data. Exit with 1 if there is one."""
    try:
        found = described(**scripts)
        findings = check(found.models)
    except PigkitError as error:
        raise NoVerdict(str(error)) from error
    for line in FORMATS[style](findings):
        click.echo(line)
    found.exit_if_failed()
    sys.exit(int(bool(findings)))
