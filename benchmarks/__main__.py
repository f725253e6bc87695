"""`python -m benchmarks`"""

import dataclasses
import fnmatch
import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import click

from benchmarks.runner import comparing, data, jobs, report, results
from benchmarks.runner.figure import Case, Figure

# Read, not imported, so that one topic's imports cannot break another.
_SOURCES = {
    path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
}
TOPICS = [name for name, source in _SOURCES.items() if "\nCASES" in source]
USUAL_TOPICS = [name for name in TOPICS if "\nONLY_WHEN_NAMED = True" not in _SOURCES[name]]


@click.command(epilog=f"Topics: {', '.join(TOPICS)}.")
@click.argument("names", nargs=-1, metavar="[TOPIC[:CASE]]...")
@click.option(
    "--scale", type=click.FloatRange(0, min_open=True), help="Shrink the inputs, and keep no figure."
)
@click.option("--missing", is_flag=True, help="Run only the cases that failed or have no kept figure.")
@click.option("--list", "only_list", is_flag=True, help="Measure nothing; name the cases.")
@click.option("--report", "only_report", is_flag=True, help="Measure nothing; publish the kept figures.")
@click.option("--against", metavar="COMMIT", help="Measure nothing; show the kept figures beside a commit's.")
def main(
    names: tuple[str, ...],
    scale: float | None,
    missing: bool,
    only_list: bool,
    only_report: bool,
    against: str | None,
) -> None:
    """Run the benchmarks, by default all but the largest, and rewrite benchmarks/RESULTS.md.

    CASE may hold * and ?. Each case's figures are kept as it ends, and replace only its own earlier ones.
    """
    if against:
        click.echo(report.changes(results.kept(), results.at_commit(against)), nl=False)
        return
    if scale:
        os.environ[data.SCALE_VARIABLE] = str(scale)
    failed = []
    for topic, patterns in ({} if only_report else _chosen(names)).items():
        try:
            failed += _run_topic(topic, patterns, missing, only_list)
        except Exception:  # an unattended run should still measure the other topics
            traceback.print_exc()
            failed.append(topic)
        comparing.forget_shared()
        data.clear_scratch()
    if not data.is_trial() and not only_list:
        report.publish(results.kept())
    if failed:
        sys.exit(f"These failed: {' '.join(failed)}")


def _chosen(names: tuple[str, ...]) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for name in names or USUAL_TOPICS:
        topic, _, pattern = name.partition(":")
        if topic not in TOPICS:
            raise click.UsageError(f"{topic!r} is no topic. Choose from {', '.join(TOPICS)}.")
        chosen.setdefault(topic, []).append(pattern or "*")
    return chosen


def _run_topic(topic: str, patterns: list[str], only_missing: bool, only_list: bool) -> list[str]:
    """Returns the cases that failed."""
    module = importlib.import_module(f"benchmarks.{topic}")
    cases: dict[str, Case] = module.CASES
    names = [name for name in cases if any(fnmatch.fnmatchcase(name, each) for each in patterns)]
    if not names:
        raise LookupError(f"{topic} has no case {' or '.join(patterns)}. See --list.")
    so_far = results.Results(topic, (module.__doc__ or topic).splitlines()[0].rstrip("."))
    if not data.is_trial():
        so_far.resume(list(cases))
    if only_missing:
        names = [name for name in names if not so_far.has(name)]
    if only_list:
        click.echo("".join(f"{topic}:{name}\n" for name in names), nl=False)
        return []

    started = time.monotonic()
    for name in names:
        so_far.replace(name, *_run_case(topic, name, cases[name]), order=list(cases))
        so_far.summary = list(module.summary(so_far.sound())) if hasattr(module, "summary") else []
        if not data.is_trial():
            so_far.save()
    for figure in so_far.summary:
        click.echo(f"{topic} {report.row(figure)}", err=True)
    click.echo(f"{topic} took {time.monotonic() - started:.0f} s.", err=True)
    return [f"{topic}:{name}" for name in names if name in so_far.failed]


def _run_case(topic: str, name: str, case: Case) -> tuple[list[Figure], bool]:
    """The figures that the case gave, and whether it failed."""
    figures = []
    try:
        jobs.warm_up()
        for figure in case():
            click.echo(f"{topic}:{name} {report.row(figure)}", err=True)
            figures.append(dataclasses.replace(figure, case=name))
    except Exception:
        click.echo(f"{topic}:{name} FAILED\n{traceback.format_exc()}", err=True)
        return figures, True
    return figures, any(figure.differs for figure in figures)


main()
