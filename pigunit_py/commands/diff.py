"""`pigkit diff`"""

import importlib.util
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click

from pigkit.schema import parse_schema
from pigunit_py.commands.options import NoVerdict, pairs
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import launcher, modes

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _delimiter(text: str) -> str:
    if not re.fullmatch(r"(?s).|\\t|\\x[0-9a-fA-F]+|\\u[0-9]+", text):
        raise ValueError(r"as for PigStorage, it is one character, or an escape such as \t or \u0001")
    return text


def _for_each_side(*names: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    """An option for both scripts, and one for each alone, as --old-NAME and --new-NAME."""

    def add(command: Any) -> Any:
        name = names[-1].removeprefix("--")
        for side in ("new", "old"):
            command = click.option(f"--{side}-{name}", help=f"For {side.upper()} alone.", **settings)(command)
        return click.option(*names, help=help, **settings)(command)

    return add


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option("--key", multiple=True, metavar="COLUMN", help="Pair changed rows by these columns.")
@click.option("--alias", help="Compare this alias, instead of the STOREs.")
@click.option("--trace", is_flag=True, help="Name the first alias at which two scripts part.")
@click.option("--tolerance", type=float, help="By how much of their size two floats may differ.")
@click.option("--ordered/--unordered", default=None, help="By default, order counts where the script sorts.")
@click.option(
    "--schema",
    default="",
    type=parse_schema,
    metavar="TEXT",
    help="The columns of stored text, as in an AS clause.",
)
@click.option(
    "--delimiter", type=_delimiter, metavar="TEXT", help="Of stored text; by default the script's, or a tab."
)
@click.option("--backticks", is_flag=True, help="Run the shell commands that set parameters.")
@click.option("--once", is_flag=True, help="After a difference, do not run again to see if a script varies.")
@_for_each_side("-p", "--param", multiple=True, callback=pairs, metavar="NAME=VALUE", help="A parameter.")
@_for_each_side("-m", "--param-file", multiple=True, type=_FILE, help="Parameters in Pig's own format.")
@_for_each_side("-x", "--exectype", type=click.Choice(modes.MODES), help="The mode; local by default.")
@_for_each_side("--pig", metavar="VERSION", help="0.17 or 0.18, or the folder of an installed Pig.")
@_for_each_side("--java", metavar="FOLDER", help="The home of the Java to run Pig on.")
def command(**options: Any) -> None:
    """Compare two results. Exit with 1 if they differ.

    OLD and NEW are each a script, which changes no file as it runs, or a file or folder of stored data.
    """
    if not all(map(importlib.util.find_spec, ("duckdb", "polars", "pyarrow"))):
        raise NoVerdict("pigkit diff needs more packages. Install them with: pip install 'pigkit[diff]'")
    launcher.exit_on_termination()
    try:
        from pigunit_py.diff.session import compare  # slow to import

        differs = compare(SimpleNamespace(**options))
    except Exception as error:  # Python would exit with 1
        raise NoVerdict(str(error) if isinstance(error, PigkitError) else repr(error)) from error
    sys.exit(int(differs))
