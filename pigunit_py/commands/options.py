"""Options that several commands share."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pigunit_py import settings
from pigunit_py.runtime.packages import Requirements


class NoVerdict(click.ClickException):
    """An error of a command whose exit status 1 says that it found something."""

    exit_code = 2


def pairs(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    for pair in texts:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} has no '='.")
    return {name: value for name, _, value in (pair.partition("=") for pair in texts)}


def with_requirements(command: Callable[..., None]) -> Callable[..., None]:
    """Adds three options, and hands the command one argument for them, `requirements`."""

    @click.option(
        "--requirements",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="pip's packages for the Python 3 functions, loaders and storers.",
    )
    @click.option("--node-python", metavar="3.N", help="The nodes' Python version, if it is not this one.")
    @click.option("--node-platform", metavar="TAG", help="Their platform, such as manylinux_2_28_x86_64.")
    @functools.wraps(command)
    def wrapped(
        requirements: Path | None, node_python: str | None, node_platform: str | None, **others: Any
    ) -> None:
        file = requirements or settings.requirements()
        if not file and (node_python or node_platform):
            raise click.UsageError("--node-python and --node-platform need --requirements.")
        if node_python and not re.fullmatch(r"3\.(9|[1-9]\d)", node_python):
            raise click.UsageError(
                f"--node-python takes a version from 3.9 on, such as 3.12, not {node_python}."
            )
        command(requirements=Requirements(file, node_python, node_platform) if file else None, **others)

    return wrapped
