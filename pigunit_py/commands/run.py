"""`pigkit run`"""

import contextlib
from pathlib import Path

import click

from pigunit_py.commands.options import pairs, with_requirements
from pigunit_py.errors import PigkitError
from pigunit_py.model import RealJob
from pigunit_py.real_run import script as scripts
from pigunit_py.runtime import launcher, modes
from pigunit_py.runtime.packages import Requirements


@click.command("run")
@click.argument("script")
@click.option(
    "-p",
    "--param",
    "params",
    multiple=True,
    callback=pairs,
    metavar="NAME=VALUE",
    help="A parameter, which arrives exactly as typed.",
)
@click.option(
    "-m",
    "--param-file",
    "param_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Parameters in Pig's own format.",
)
@click.option(
    "-D", "properties", multiple=True, callback=pairs, metavar="KEY=VALUE", help="A Pig or Hadoop property."
)
@click.option(
    "-x",
    "--exectype",
    "mode",
    type=click.Choice(modes.MODES),
    default="local",
    help="Where to run; local by default.",
)
@click.option(
    "--overwrite", is_flag=True, help="Replace the earlier result of each STORE, once the new one is whole."
)
@click.option("--show", metavar="ALIAS", help="Print an alias's schema and first rows, and change no file.")
@click.option("--rows", type=click.IntRange(1, 10**6), metavar="N", help="How many rows --show prints.")
@click.option("--docker", is_flag=True, help="Run in a container.")
@click.option("-v", "--verbose", is_flag=True, help="Show Pig's whole log.")
@with_requirements
def command(
    script: str,
    params: dict[str, str],
    param_files: tuple[Path, ...],
    properties: dict[str, str],
    mode: str,
    overwrite: bool,
    show: str | None,
    rows: int | None,
    docker: bool,
    verbose: bool,
    requirements: Requirements | None,
) -> None:
    """Run a script, or a shipped job by name.

    SCRIPT is Pig Latin or embedded Python. Given no OUTPUT, this prints what the script stores there.
    With --show, it may be a triple's folder, whose given rows and stand-ins then apply.
    """
    if show is None and rows:
        raise click.UsageError("--rows needs --show.")
    if show is not None and modes.on_cluster(mode):
        raise click.UsageError("--show works in local and tez_local, where it can keep files from changing.")
    launcher.exit_on_termination()
    pig = launcher.choose(docker, mode, requirements)
    pig.python = properties.get("pigkit.python.launcher") or properties.get("pigkit.python") or pig.python
    job = RealJob(
        script=Path(script) if show and Path(script).is_dir() else scripts.find(script),
        folders=[Path.cwd()],
        params=params,
        param_files=param_files,
        properties=properties,
        overwrite=overwrite,
    )
    if show is None:
        try:
            scripts.run(job, pig, verbose)
        except PigkitError as error:
            if "or change the hint" not in str(error):
                raise
            raise PigkitError(_at_its_call(str(error), job, docker)) from None
    else:
        from pigunit_py.interactive.show import preview  # slow to import

        click.echo(preview(job, pig, show, rows, verbose))


def _at_its_call(report: str, job: RealJob, docker: bool) -> str:
    """Adds the line of a wrong argument, from the script's model. Pig does not tell a function its line."""
    from pigunit_py.commands.described import model_of  # slow to import
    from pigunit_py.engine.engine import Engine

    with contextlib.suppress(PigkitError), Engine(launcher.choose(docker)) as engine:
        for batch in model_of(engine, Path(job.script), job.params, job.param_files).batches:
            for each in batch.problems:
                if each.span and each.message in report.splitlines():
                    place = f"{each.span.path}, line {each.span.line}"
                    return report.replace(each.message, f"{place}: {each.message}")
    return report
