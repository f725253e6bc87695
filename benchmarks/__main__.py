"""`python -m benchmarks`"""

import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import click

from benchmarks.runner import data, report

# Read, not imported, so that one topic's imports cannot break another.
_SOURCES = {
    path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))
}
TOPICS = [name for name, source in _SOURCES.items() if "\ndef measure(" in source]
USUAL_TOPICS = [name for name in TOPICS if "\nONLY_WHEN_NAMED = True" not in _SOURCES[name]]


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option(
    "--scale", type=click.FloatRange(0, min_open=True), help="Shrink the inputs, and keep no figure."
)
@click.option("--report", "only_report", is_flag=True, help="Measure nothing; publish the kept figures.")
def main(topics: tuple[str, ...], scale: float | None, only_report: bool) -> None:
    """Run the benchmarks, by default all but the largest, and rewrite the figures in docs/performance.md."""
    os.environ[data.SCALE_VARIABLE] = str(scale or 1)
    failed = []
    for topic in () if only_report else topics or USUAL_TOPICS:
        try:
            results = _run(topic)
        except Exception:  # an unattended run should still measure the other topics
            traceback.print_exc()
            failed.append(topic)
        else:
            if scale is None and results.figures:
                report.save(results)
        data.clear_scratch()
    if scale is None:
        report.publish(report.saved())
        click.echo(report.tables(report.saved()), nl=False)
    if failed:
        sys.exit(f"These topics failed, and keep their old figures: {', '.join(failed)}")


def _run(topic: str) -> report.Results:
    module = importlib.import_module(f"benchmarks.{topic}")
    title = (module.__doc__ or topic).splitlines()[0].rstrip(".")
    started = time.monotonic()
    figures = []
    for figure in module.measure():
        click.echo(report.row(figure), err=True)
        figures.append(figure)
    click.echo(f"{topic} took {time.monotonic() - started:.0f} s.", err=True)
    return report.Results(topic, title, report.this_machine(), figures)


main()
