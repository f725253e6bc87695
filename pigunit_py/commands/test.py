"""`pigkit test`"""

import sys

import click

# Only triples are collected, whatever the project's own pytest settings say.
_TRIPLES_ONLY = [
    *("--noconftest", "-p", "no:doctest", "-p", "no:cacheprovider"),
    *("-o", "addopts=", "-o", "python_files=", "-o", "testpaths=", "-o", "required_plugins="),
]


@click.command("test", context_settings={"ignore_unknown_options": True})
@click.option("--update", is_flag=True, help="Write what Pig gives into the triples that differ.")
@click.option("--docker", is_flag=True, help="Run Pig in a container.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]...")
def command(update: bool, docker: bool, arguments: tuple[str, ...]) -> None:
    """Run the triples under each PATH, or under this folder.

    Other options, such as -k, -x and --junit-xml, go to pytest.
    """
    import pytest

    flags = ["--pig-update"] * update + ["--pig-docker"] * docker
    status = pytest.main([*_TRIPLES_ONLY, "--no-header", *flags, *arguments])
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        click.echo(
            "No triple was run. A triple is a folder with script.pig or case.toml; `pigkit new` starts one.",
            err=True,
        )
    sys.exit(status)
