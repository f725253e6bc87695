"""The answers as lines for a terminal."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pigkit.schema import schema_text
from pigkit.values import Misfit
from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.lineage.summary import File, Summary, links, loaded_columns, title
from pigunit_py.plan import operators as op
from pigunit_py.plan.lineage import Place, Thing, rows_of
from pigunit_py.plan.names import Names
from pigunit_py.rows.fixture_columns import positions


def of_scripts(summaries: Sequence[Summary]) -> Iterator[str]:
    for summary in summaries:
        yield summary.name
        yield from (f"  parameter {name}: {note}" for name, note in summary.parameters.items())
        for load in summary.inputs:
            yield f"  reads {_placed(load, summary)}"
            yield f"    uses {', '.join(summary.used[load]) or 'no column'}"
            yield from [f"    never uses {', '.join(unused)}"] if (unused := summary.unused(load)) else ()
        for store in summary.outputs:
            yield f"  writes {_placed(store, summary)}"
            yield f"    {schema_text(store.schema or ()) or 'no schema'}"
        for kind, names in summary.needs.items():
            yield from [f"  needs {kind}", *(f"    {name}" for name in names)]
        yield ""
    for (writer, store), readings in itertools.groupby(links(summaries), lambda link: link[:2]):
        yield f"{writer.name} writes {title(store)}"
        for *_, reader, load in readings:
            yield f"  {reader.name} reads it" + f", as {title(load)}" * (title(load) != title(store))


def of_column(summaries: Sequence[Summary], wanted: str) -> Iterator[str]:
    """For each script that has the alias."""
    alias, _, column = wanted.rpartition(".")
    if not alias:
        raise PigkitError(f"--column takes ALIAS.NAME, such as totals.seconds or totals.$1, not {wanted}.")
    aliases = {each: Names(each.model).relations() for each in summaries}
    if not (having := [each for each in summaries if alias in aliases[each]]):
        known = {name for each in aliases.values() for name in each}
        raise PigkitError(f"There is no alias '{alias}'. {suggestion(alias, known)}")
    for summary in having:
        relation = aliases[summary][alias]
        try:
            is_position = not relation.schema and column[:1] == "$" and column[1:].isdecimal()
            path = (int(column[1:]),) if is_position else tuple(positions(relation.schema or (), [column]))
        except Misfit as error:
            cause = error if relation.schema else "there is no schema, so name a position, such as $0."
            raise PigkitError(f"{summary.name}: in {alias}, {cause}") from None
        yield f"{summary.name}: {wanted}"
        yield from _origins(summary, [Place(relation, path), rows_of(relation)])


def _origins(summary: Summary, places: Sequence[Place]) -> Iterator[str]:
    ways = summary.lineage.ways(places)
    passed: dict[tuple[op.Load, str, bool], set[Thing]] = defaultdict(set)
    for (origin, role), things in ways.items():
        [(load, name)] = loaded_columns([(origin, role)])
        passed[load, name, role.chooses] |= things
    computing, choosing = [], []
    for (load, name), roles in loaded_columns(ways).items():
        lines = _lines(passed[load, name, roles[0].chooses], summary)
        if roles[0].chooses:
            choosing.append(f"    {name} of {title(load)} ({', '.join(it.name for it in roles)}): {lines}")
        else:
            computing.append(f"    {name} of {title(load)}: {lines}")
    yield from ["  is computed from", *computing] if computing else ["  is computed from no loaded column"]
    yield from ["  has its rows chosen by", *choosing] if choosing else ()


def _lines(things: Iterable[Thing], summary: Summary) -> str:
    """Such as "lines 1, 4 and macros.pig lines 2, 3". The call of a macro is on the way too."""
    spans = [each.node.span for each in things if each.node]
    statements = [each.statement for each in things if isinstance(each, op.Operator) and each.statement]
    lines = defaultdict(set)
    for span in filter(None, [*spans, *(call.span for each in statements for call in each.calls)]):
        is_main = span.script is summary.model.scripts[0]
        lines["" if is_main or not span.path else f"{span.path.name} "].add(span.line)
    return " and ".join(
        f"{file}line{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)))}"
        for file, numbers in sorted(lines.items())
    )


def _placed(file: File, summary: Summary) -> str:
    return f"{title(file)}, at {_lines([file], summary)}"
