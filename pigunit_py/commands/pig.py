"""`pigkit pig`"""

import itertools
import signal
import sys
from pathlib import Path

import click

from pigunit_py.execution import places
from pigunit_py.runtime import launcher


@click.command(
    "pig",
    add_help_option=False,
    short_help="Pig's own command line; Grunt with no script.",
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
@click.help_option("--help")
@click.option("--docker", is_flag=True, help="Run in a container. This must come first.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(docker: bool, arguments: tuple[str, ...]) -> None:
    """Pig's own command line with Pig's own settings; Grunt with no script.

    The mode is local unless -x says otherwise. `pigkit pig -help` lists Pig's options.
    """
    launcher.exit_on_termination()
    chosen = [value for flag, value in itertools.pairwise(arguments) if flag in ("-x", "-exectype")]
    pig = launcher.choose(docker, chosen[-1].lower() if chosen else "local")
    values = {name: value for name, _, value in (each.partition("=") for each in arguments)}
    with (
        places.scratch() as scratch,
        pig.start(
            launcher.PIG_MAIN,
            [*([] if chosen else ["-x", "local"]), *arguments],
            cwd=Path.cwd(),
            reads=places.named_by([*arguments, *values.values()]),
            writes=places.to_store_in(values.values(), [values["OUTPUT"]] if "OUTPUT" in values else []),
            temporary=scratch,
        ) as process,
    ):
        signal.signal(signal.SIGINT, lambda *_: process.terminate())  # so that Pig stops its jobs first
        status = process.wait()
    sys.exit(status if status >= 0 else 128 - status)
