"""`pigkit pig`"""

import itertools
import os
import signal
import sys
from pathlib import Path

import click

from pigunit_py.model import Job
from pigunit_py.real_run import java_classes, places
from pigunit_py.runtime import launcher, library
from pigunit_py.script import hive, sources
from pigunit_py.script.scan import Script

# The options of Pig and Hadoop that may be given when starting Grunt, without their dashes.
_SWITCHES = {"b", "brief", "v", "verbose", "w", "warning", "F", "stop_on_failure"}
_SWITCHES |= {"M", "no_multiquery", "N", "no_fetch"}
_WITH_A_VALUE = {"4", "log4jconf", "d", "debug", "l", "logfile", "m", "param_file", "p", "param"}
_WITH_A_VALUE |= {"t", "optimizer_off", "x", "exectype", "P", "propertyFile", "D", "conf", "fs", "jt"}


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

    The mode is local unless -x says otherwise, and Grunt has $PIGKIT. `pigkit pig -help` lists Pig's options.
    """
    launcher.exit_on_termination()
    mode = _mode(arguments)
    pig = launcher.choose(docker, mode)
    values = {name: value.strip("'\"") for name, _, value in (each.partition("=") for each in arguments)}
    is_grunt = _is_grunt(arguments)
    default = f"%default PIGKIT '{library.build()}'"  # Grunt forgets a -param if its first command is `run`
    named = [Script.read(Path(each) if os.path.isfile(each) else each) for each in arguments]
    scripts = [each for script in named for each in sources.follow(script, [Path.cwd()], values).scripts]
    with (
        places.scratch() as scratch,
        pig.start(
            java_classes.MAIN if is_grunt else launcher.PIG_MAIN,
            [f"-Dexectype={mode}", *arguments],  # -x here would hide a -D, which Pig takes only at the start
            cwd=Path.cwd(),
            java_options=[f"-Dpigkit.grunt.typed={default}"] if is_grunt else [],
            class_path_first=[java_classes.jar(pig)],
            library_folder=Path(values["PIGKIT"]) if "PIGKIT" in values else None,
            with_hive=hive.is_needed(scripts, Job(script="")),
            temporary=scratch,
            leftovers=[scratch],
            reads=places.named_by([*arguments, *values.values()]),
            writes=places.to_store_in(values.values(), [values["OUTPUT"]] if "OUTPUT" in values else []),
        ) as process,
    ):
        signal.signal(signal.SIGINT, lambda *_: process.terminate())  # so that Pig stops its jobs first
        status = process.wait()
    sys.exit(status if status >= 0 else 128 - status)


def _is_grunt(arguments: tuple[str, ...]) -> bool:
    """Whether there is no script, and no request such as -version."""
    words = iter(arguments)
    for word in words:
        name = word.lstrip("-") if word.startswith("-") else ""
        if name in _WITH_A_VALUE:
            if next(words, None) is None:
                return False
        elif name not in _SWITCHES and not word.startswith("-D"):
            return False
    return True


def _mode(arguments: tuple[str, ...]) -> str:
    """As Pig chooses it: -x wins over the property."""
    words = [word for each in arguments for word in each.removeprefix("-D").split("=", 1)]
    following = dict(itertools.pairwise(words))
    flags = ("-x", "-exectype", "--exectype", "exectype")
    return next((following[flag] for flag in flags if flag in following), "local").lower()
