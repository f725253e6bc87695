"""`pigkit lineage`"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from pigunit_py.commands.described import described, with_scripts
from pigunit_py.lineage import openlineage, page, text
from pigunit_py.lineage.summary import Summary


@click.command("lineage")
@with_scripts
@click.option("--column", metavar="ALIAS.NAME", help="Print the loaded columns that this one depends on.")
@click.option("--json", "as_json", is_flag=True, help="Print one OpenLineage event for each script.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page.")
def command(
    paths: Sequence[Path],
    params: Mapping[str, str],
    param_files: Sequence[Path],
    column: str | None,
    as_json: bool,
    html: Path | None,
) -> None:
    """Print what the scripts under each PATH read, write and need, and which reads what another stores.

    It needs no data, cluster or jar, and runs nothing.
    """
    if as_json and column is not None:
        raise click.UsageError("--json holds every stored column, so it takes no --column.")
    found = described(paths, params, param_files)
    summaries = [Summary(path, model) for path, model in found.models.items()]
    if html and any(html.resolve() == it.path for each in summaries for it in each.model.scripts):
        raise click.UsageError(f"--html would overwrite the script {html}.")
    for gap in (gap for each in summaries for gap in each.gaps):
        click.echo(f"Warning: the lineage is incomplete, as Pig refuses {gap}", err=True)
    if as_json:
        click.echo(json.dumps([openlineage.event(each) for each in summaries], indent=2))
    elif summaries:
        lines = text.of_scripts(summaries) if column is None else text.of_column(summaries, column)
        click.echo("\n".join(lines).rstrip())
    if html:
        page.write(summaries, html)
    found.exit_if_failed()
