"""Finds the scripts that a command's PATHs name, and has one warm Pig describe them all."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

from pigunit_py.commands.options import pairs
from pigunit_py.engine.describing import describe
from pigunit_py.engine.engine import Engine
from pigunit_py.engine.sandboxed import Sandboxed
from pigunit_py.errors import PigkitError
from pigunit_py.harness import project
from pigunit_py.model import Job, Sandbox
from pigunit_py.plan.model import Model
from pigunit_py.plan.operators import Load, Store
from pigunit_py.runtime import launcher
from pigunit_py.script.sources import scripts_in

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@dataclass
class Described:
    models: dict[Path, Model] = field(default_factory=dict)  # by each script's path, as the user spelled it
    failures: dict[str, list[Path]] = field(default_factory=dict)  # the scripts that have no model, by cause

    def exit_if_failed(self) -> None:
        """Call it last, so that one bad script does not hide what is known of the others."""
        for cause, paths in self.failures.items():
            click.echo(f"Error: {', '.join(map(str, paths))}: {cause}", err=True)
        if self.failures:
            sys.exit(2)


def with_scripts(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the arguments of `described`: `paths`, `params` and `param_files`."""
    paths = click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
    params = click.option(
        "-p", "--param", "params", multiple=True, callback=pairs, metavar="NAME=VALUE", help="A parameter."
    )
    param_files = click.option(
        "-m", "--param-file", "param_files", multiple=True, type=_FILE, help="Parameters in Pig's own format."
    )
    return paths(params(param_files(command)))


def described(paths: Sequence[Path], params: Mapping[str, str], param_files: Sequence[Path]) -> Described:
    """With no paths, it takes the working folder."""
    paths = paths or [Path()]
    scripts = [each for path in paths for each in (sorted(scripts_in(path)) if path.is_dir() else [path])]
    if not scripts:
        raise click.UsageError(f"There is no .pig file in {', '.join(str(it.absolute()) for it in paths)}.")
    launcher.exit_on_termination()
    found = Described()
    with Engine(launcher.choose(docker=False)) as engine:
        for script in {each.resolve(): each for each in scripts}.values():
            try:
                found.models[script] = model_of(engine, script, params, param_files)
            except PigkitError as error:
                found.failures.setdefault(str(error), []).append(script)
    return found


def model_of(engine: Engine, script: Path, params: Mapping[str, str], param_files: Sequence[Path]) -> Model:
    """Relative names are sought in the working folder, beside the script, and then at the project's root.

    A relative location of a LOAD or STORE stays relative, as `./name`. $OUTPUT is a parameter like any other.
    """
    beside = script.absolute().parent
    folders = list(dict.fromkeys([Path.cwd(), beside, project.root_above(beside) or beside]))
    sandbox = Sandbox(sets_output=False)
    job = Job(
        script=script, folders=folders, params=params, param_files=param_files, sandbox=sandbox, timeout=600
    )
    model = describe(engine, job)
    assert isinstance(engine.profile, Sandboxed)
    for each in model.operators:
        if isinstance(each, Load | Store):
            each.location = engine.profile.as_written(each.location)
    return model
