"""`pigkit test`"""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from pigunit_py.harness.lender import Lender, holds_triple

# Only triples are collected, whatever the project's own pytest settings say.
_TRIPLES_ONLY = [
    *("--noconftest", "-p", "no:doctest", "-p", "no:anyio", "-p", "no:cacheprovider"),
    *("-p", "no:unraisableexception"),  # its garbage collection is useful only to tests in Python
    "--assert=plain",
    *("-o", "addopts=", "-o", "python_files=", "-o", "testpaths=", "-o", "required_plugins="),
]


@click.command("test", context_settings={"ignore_unknown_options": True})
@click.option("--update", is_flag=True, help="Write what Pig gives into the triples that differ.")
@click.option("--docker", is_flag=True, help="Run Pig in a container.")
@click.option("--watch", is_flag=True, help="Keep running, and test again whatever a saved file affects.")
@click.option(
    "--processes", metavar="N", help="Use so many. By default, a long suite gets one for each core."
)
@click.option("--coverage", is_flag=True, help="Show which statements and branches the triples miss.")
@click.option("--coverage-xml", metavar="FILE", help="Also write that as Cobertura XML.")
@click.option("--coverage-html", metavar="FOLDER", help="Also write that as HTML.")
@click.option("--coverage-under", metavar="PERCENT", type=float, help="Fail if coverage is less.")
@click.option(
    "--coverage-source",
    metavar="PATH",
    multiple=True,
    help="Measure only the scripts there, and list those that no triple runs.",
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[PATH]...")
def command(
    update: bool, docker: bool, watch: bool, coverage: bool, arguments: tuple[str, ...], **options: Any
) -> None:
    """Run the triples under each PATH, or under this folder.

    Other options, such as -k, -x and --junit-xml, go to pytest.
    """
    flags = ["--pig-update"] * update + ["--pig-docker"] * docker + ["--pig-coverage"] * coverage
    flags += ["--pig-processes=auto"] * (not watch)  # a later number takes its place
    for name, given in options.items():
        values = given if isinstance(given, tuple) else [given]
        flags += [f"--pig-{name.replace('_', '-')}={value}" for value in values if value is not None]
    with contextlib.closing(Lender(for_watch=watch)) as lender:
        if not docker and _will_run_here(arguments):
            lender.start()  # the JVM starts while pytest is imported
        sys.exit(_run([*_TRIPLES_ONLY, "--no-header", *flags, *arguments], lender, watch))


def _will_run_here(arguments: tuple[str, ...]) -> bool:
    """A guess: xdist's workers start JVMs of their own, and a mere listing needs none."""
    if any(each.startswith(("-n", "--numprocesses", "--collect")) or each == "--co" for each in arguments):
        return False
    return any(holds_triple(Path(each)) for each in [*filter(os.path.exists, arguments)] or ["."])


def _run(arguments: list[str], lender: Lender, watch: bool) -> int:
    import pytest

    if watch:
        from pigunit_py.watch import rounds

        return rounds.run(arguments, lender)
    status = pytest.main(arguments, plugins=[lender])
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        click.echo(
            "No triple was run. A triple is a folder with script.pig or case.toml; `pigkit new` starts one.",
            err=True,
        )
    return status
