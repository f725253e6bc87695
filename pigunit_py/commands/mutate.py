"""`pigkit mutate`"""

import click

from pigunit_py.commands import test


@click.command("mutate", context_settings={"ignore_unknown_options": True})
@click.option("--html", metavar="FOLDER", help="Also write coverage's pages, with the missed bugs marked.")
@click.option("--json", metavar="FILE", help="Also write every bug and its verdict, in Stryker's format.")
@click.option("--under", metavar="PERCENT", type=float, help="Fail if fewer of the bugs are caught.")
@click.option("--docker", is_flag=True, help="Run Pig in a container.")
@click.option("--processes", metavar="N", help="Use so many. By default, a long run gets one for each core.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]...")
@click.pass_context
def command(
    context: click.Context,
    /,
    docker: bool,
    processes: str | None,
    arguments: tuple[str, ...],
    **options: object,
) -> None:
    """Plant bugs in the scripts that the triples under each PATH run, and print those that no triple catches.

    No file is changed. Other options, such as -k, go to pytest.
    """
    flags = [f"--pig-mutate-{name}={value}" for name, value in options.items() if value is not None]
    context.invoke(
        test.command, docker=docker, processes=processes, arguments=("--pig-mutate", *flags, *arguments)
    )
