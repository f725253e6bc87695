"""How good the tests are that `pigkit new --from` writes: `python -m benchmarks.drafts SCRIPTS WORK`."""

import json
import math
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from pigunit_py.coverage.summary import FileCoverage
from pigunit_py.draft.reading import results
from pigunit_py.draft.writing import write_triple
from pigunit_py.engine.describing import describe
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow.confirming import coverage
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations
from pigunit_py.mutation.mutants import Mutant, mutants
from pigunit_py.mutation.planting import Score, verdict
from pigunit_py.plan import operators as op
from pigunit_py.plan.chance import Chance
from pigunit_py.plan.syntax import Node
from pigunit_py.runtime import launcher
from pigunit_py.script.source_map import Span

Record = dict[str, Any]

_OTHER_WORD = {"AND": "OR", "OR": "AND", "NUM_OP_EQ": ">=", "NUM_OP_NE": "<"}
_OTHER_FUNCTION = {"SUM": "AVG", "AVG": "SUM", "MIN": "AVG", "MAX": "AVG"}


def other_bugs(live: Sequence[op.Operator]) -> list[Mutant]:
    """Slips of kinds that `pigkit mutate` does not plant. One that can change no result counts as missed."""
    found = set()
    for operator in live:
        statement = operator.statement
        if not (statement and statement.span):
            continue
        edits = [each for node in statement.node.walk() for each in _slips(node)]
        edits += _truncations(operator)
        if statement.verb == "LOAD":
            alias, text = statement.span.text.partition("=")[0].strip(), statement.span.text
            edits = [
                (statement.span, f"{text} {alias} = DISTINCT {alias};", "added DISTINCT"),
                (statement.span, f"{text} {alias} = LIMIT {alias} 1;", "added LIMIT"),
            ]
        found |= {Mutant(span, text, kind, []) for span, text, kind in edits if span and span.is_whole}
    return sorted(found, key=lambda each: (each.path, each.span.start, each.replacement))


def _slips(node: Node) -> Iterator[tuple[Span | None, str, str]]:
    parts = [each.span.text for each in node.children if each.span]
    if node.kind in _OTHER_WORD:
        yield node.token, _OTHER_WORD[node.kind], "other operator"
    elif node.kind == "FUNC_EVAL" and node.text in _OTHER_FUNCTION:
        yield node.token, _OTHER_FUNCTION[node.text], "other function"
    elif node.kind in ("MINUS", "DIV") and len(parts) == 2:
        yield node.span, f"({parts[1]}) {node.text} ({parts[0]})", "swapped operands"
    elif node.kind == "ORDER":
        keys = [each for each in node.children[1:] if each.kind in ("IDENTIFIER", "DOLLARVAR")]
        for key in keys[1:]:
            yield key.span, keys[0].text, "lost sort key"


def _truncations(operator: op.Operator) -> Iterator[tuple[Span | None, str, str]]:
    for item in operator.items if isinstance(operator, op.Foreach) else ():
        span = item.node and item.node.span
        if span and item.operands and item.type and item.type.type in ("float", "double"):
            yield span, f"({item.type.type})(long)({span.text})", "lost fraction"


def timed(script: Path, triple: Path) -> Record:
    """Drafts as a user does. CPU time counts the JVM, which the command waits for."""
    shutil.rmtree(triple, ignore_errors=True)
    command = [sys.executable, "-m", "pigunit_py", "new", triple.name, "--from", str(script), "--no-score"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(command, cwd=triple.parent, capture_output=True)
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"state": "failed" if done.returncode else "drafted", "wall": wall, "cpu": cpu}


def draft(engine: Engine, script: Path, triple: Path) -> Record:
    """On a warm engine and with no time limit, so that a busy machine gets the same rows."""
    shutil.rmtree(triple, ignore_errors=True)
    start = time.process_time()
    made = write_triple(engine, triple, script, {}, seconds=math.inf)
    state = "needs a stub" if made.stubs else "drafted"
    return {"state": state, "search": time.process_time() - start, "notes": [*made.notes, made.problem]}


def measure(engine: Engine, triple: Path, most_bugs: int | None) -> Record:
    case = cases.load(triple, triple.parent)
    counts: dict[str, int] = {}

    def counting(name: str, source: Any) -> Any:
        def rows_for(declared: Any) -> Any:
            schema, rows = source(declared)
            counts[name] = len(rows)
            return schema, rows

        return rows_for

    job = replace(case.job, given={name: counting(name, each) for name, each in case.job.given.items()})
    model, right = describe(engine, job), engine.run(job)
    for _, difference in expectations.differences(expectations.of_case(case, right)):
        raise PigkitError(f"The test fails:\n{difference}")
    wanted = results(model).values()
    live, chance = op.upstream(wanted), Chance(wanted)
    record: Record = {"rows": sum(counts.values()), "coverage": _coverage(coverage(engine, job, model))}
    record["has_results"] = bool(right.relations) and all(each.rows for each in right.relations.values())
    if chance.deciding or any(chance.varies(it, at) for it in wanted for at in range(len(it.schema or "?"))):
        return record  # any run differs, so every bug would seem caught
    for name, bugs in (("own", mutants(model, live)), ("other", other_bugs(live))):
        tried = random.Random(0).sample(bugs, min(len(bugs), len(bugs) if most_bugs is None else most_bugs))
        verdicts = {bug: verdict(engine, job, bug, right, case.rules) for bug in tried}
        score = Score.of(verdicts.values())
        record[name] = [score.caught, score.counted]
        record[f"missed {name}"] = [
            f"{bug.span.line}: {bug.kind}: {bug.span.text[-60:]} -> {bug.replacement[-60:]}"
            for bug, each in verdicts.items()
            if each.is_missed
        ]
    return record


def _coverage(files: Sequence[FileCoverage]) -> list[int]:
    """The statements and branches that are covered, and all of them, without those that lead to no result."""
    live = [(file, step) for file in files for step in file.steps if file.hits(step) is not None]
    whole = sum(1 + len(step.branches) for _, step in live)
    return [whole - sum((not file.hits(step)) + len(file.missed(step)) for file, step in live), whole]


def _share(pairs: Sequence[Sequence[int]]) -> str:
    part, whole = sum(each[0] for each in pairs), sum(each[1] for each in pairs)
    return f"{part} of {whole} ({100 * part / whole:.1f}%)" if whole else "none"


def summary(records: Sequence[Record]) -> Iterator[str]:
    """A script that could not be drafted or tested counts as one with no result."""
    judged = [each for each in records if each["state"] != "needs a stub"]
    yield f"scripts: {len(records)}, of which {len(records) - len(judged)} need a stub"
    yield f"could not be drafted or tested: {sum('rows' not in each for each in judged)}"
    yield f"every result has rows: {_share([(each.get('has_results', 0), 1) for each in judged])}"
    shares = {
        "coverage": "coverage of live code",
        "own": "mutate's bugs caught",
        "other": "other bugs caught",
    }
    for key, title in shares.items():
        pairs = [each[key] for each in judged if key in each]
        yield f"{title}: {_share(pairs)}, in {len(pairs)} scripts"
    yield from medians(judged)


def medians(records: Sequence[Record]) -> Iterator[str]:
    titles = {
        "rows": "given rows",
        "search": "CPU seconds in Python",
        "wall": "seconds",
        "cpu": "CPU seconds",
    }
    for key, title in titles.items():
        if values := [each[key] for each in records if key in each]:
            yield f"{title}: median {statistics.median(values):.1f}, most {max(values):.1f}"


def _kept(file: Path, make: Callable[[], Record]) -> Record:
    if not file.exists():
        try:
            record = make()
        except PigkitError as error:
            record = {"state": "failed", "error": str(error)}
        file.write_text(json.dumps(record, indent=1), encoding="utf-8")
    return dict(json.loads(file.read_text(encoding="utf-8")))


@click.command()
@click.argument("scripts", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--bugs", type=click.IntRange(0), help="Try a seeded sample of N bugs of each sort per script.")
@click.option("--only", default="*.pig", show_default=True, help="A pattern for the scripts' names.")
@click.option(
    "--time-only", is_flag=True, help="Only run `pigkit new` for each, and print how long it takes."
)
def main(scripts: Path, work: Path, bugs: int | None, only: str, time_only: bool) -> None:
    """Draft and measure each script below SCRIPTS. WORK keeps the triples, and lets a later run resume."""
    work.mkdir(parents=True, exist_ok=True)
    (work / "pigkit.toml").touch()
    records = []
    with Engine(launcher.choose(False)) as engine:
        for script in sorted(scripts.rglob(only)):
            triple = work / "-".join(script.relative_to(scripts).with_suffix("").parts)
            if time_only:
                record = timed(script, triple)
            else:
                record = _kept(work / f"{triple.name}.draft.json", partial(draft, engine, script, triple))
                if record["state"] == "drafted":
                    record |= _kept(work / f"{triple.name}.json", partial(measure, engine, triple, bugs))
            records.append(record)
            shown = ("state", "has_results", "rows", "coverage", "own", "other", "wall")
            click.echo(
                f"{triple.name}: " + ", ".join(f"{key} {record[key]}" for key in shown if key in record)
            )
    click.echo("\n".join(["", *(medians if time_only else summary)(records)]))


if __name__ == "__main__":
    main()
