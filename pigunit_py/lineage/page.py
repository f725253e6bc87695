"""The answers as one HTML page, in the style of coverage's."""

from collections.abc import Sequence
from pathlib import Path

from pigunit_py.coverage import pages, picture
from pigunit_py.coverage.picture import Box, Picture
from pigunit_py.lineage.summary import Summary, links, title
from pigunit_py.plan import operators as op
from pigunit_py.plan.names import Names
from pigunit_py.plan.syntax import Statement


def write(summaries: Sequence[Summary], file: Path) -> None:
    scripts = [
        (each, pages.highlighted(each.model.scripts[0], ()), _flow(each, f"s{number}"))
        for number, each in enumerate(summaries, 1)
    ]
    page = (
        pages.templates()
        .get_template("lineage.html")
        .render(scripts=scripts, between=_between(summaries), title=title)
    )
    file.write_text(page, encoding="utf-8", errors="replace")


def _flow(summary: Summary, anchor: str) -> Picture | None:
    """A box for each alias and output. A macro has its boxes at each call."""
    names, main = Names(summary.model), summary.model.scripts[0]
    boxes: dict[tuple[Statement, str], Box] = {}
    nearest: dict[op.Operator, list[Box]] = {}  # an operator with no name has the boxes of its sources
    for step in summary.model.operators:
        above = nearest[step] = list(dict.fromkeys(box for each in step.sources for box in nearest[each]))
        is_file = isinstance(step, op.Load | op.Store)
        name = title(step) if isinstance(step, op.Store) else names.in_given(step)
        if not (name and (statement := step.statement)):
            continue
        if (statement, name) not in boxes:
            spans = [each.span for each in (*statement.calls, statement) if each.span]
            line = next((each.line for each in reversed(spans) if each.script is main), 1)
            state = "missed" if isinstance(step, op.Unknown) else "file" if is_file else "excluded"
            verb = "" if statement.is_replaced else statement.verb
            boxes[statement, name] = Box(
                name, verb, "", state, f"{anchor}L{line}", f"{name}, line {line}", above
            )
        nearest[step] = [boxes[statement, name]]
    return picture.drawn("Data flow", list(boxes.values())) if boxes else None


def _between(summaries: Sequence[Summary]) -> Picture | None:
    """Each location has a box between the script that stores it and those that read it."""
    scripts = {
        each: Box(each.name, "script", "", "excluded", f"s{at}", each.name)
        for at, each in enumerate(summaries, 1)
    }
    stored: dict[op.Store, Box] = {}
    for writer, store, reader, _ in links(summaries):
        source = scripts[writer]
        box = stored.setdefault(
            store, Box(title(store), "data", "", "file", source.anchor, title(store), [source])
        )
        scripts[reader].above = list(dict.fromkeys([*scripts[reader].above, box]))
    linked = [
        *(each for box in stored.values() for each in (*box.above, box)),
        *(it for it in scripts.values() if it.above),
    ]
    return picture.drawn("Between scripts", list(dict.fromkeys(linked))) if linked else None
