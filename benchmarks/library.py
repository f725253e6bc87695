"""The function library beside DataFu, Piggybank and Pig's builtins.

PIGKIT_BENCHMARK_ONLY is a regular expression that picks functions by name.
"""

import functools
import itertools
import os
import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, PigJob, Timing, generated, same_rows, scaled, scratch
from benchmarks.library_cases import CASES, INPUTS, Case
from pigunit_py.runtime import jars

_COMPARED_ROWS = 1000


def measure() -> Iterator[Figure]:
    rows = scaled(3_000_000)
    chosen = [case for case in CASES if re.search(os.environ.get("PIGKIT_BENCHMARK_ONLY", ""), case.name)]
    ratios, registered = [], []
    for case in chosen:
        ours, peer = _beside_peer(case, _through_adapter(case), rows)
        ratios.append(ours / peer)
        yield Figure(f"`{case.name}`, {rows:,} rows", ours, peer, case.peer_name)
        if case.file != "algebraic":  # under USING jython, an aggregate takes the whole bag
            ours, peer = _beside_peer(case, _registered(case), rows)
            registered.append((ours / peer, ours, peer, case.name, case.peer_name))
    summary = f"the median of these {len(ratios)} functions, scaled to a peer of 1 s"
    yield Figure(summary, statistics.median(ratios), 1, "Java", target=1 / 1.4, aim=1)
    if registered:
        summary = (
            f"under `USING jython`, the median of the {len(registered)} that are no aggregates, likewise"
        )
        yield Figure(summary, statistics.median(each[0] for each in registered), 1, "Java", aim=1)
        for _, ours, peer, name, peer_name in sorted(registered, reverse=True)[:3]:
            yield Figure(f"under `USING jython`, among the three slowest: `{name}`", ours, peer, peer_name)


def _beside_peer(case: Case, definition: str, rows: int) -> tuple[float, float]:
    ours = _run(definition, case.input, case.statement(case.ours), rows)
    peer = _run(_peer_definition(case), case.input, case.statement(case.peer), rows)
    if case.same:
        same_rows(ours, peer)
    elif not (ours.rows() and peer.rows()):
        raise AssertionError(f"{case.name} or its peer stored nothing.")
    return ours.seconds, peer.seconds


def _through_adapter(case: Case) -> str:
    adapter = "Aggregate" if case.file == "algebraic" else "Udf"
    arguments = ", ".join(f"'{each}'" for each in (f"$PIGKIT/udfs/{case.file}.py", case.name, *case.options))
    return f"REGISTER '$PIGKIT/pigkit.jar'; DEFINE ours org.pigkit.{adapter}({arguments});"


def _registered(case: Case) -> str:
    return f"REGISTER '$PIGKIT/udfs/{case.file}.py' USING jython AS library; DEFINE ours library.{case.name};"


def _peer_definition(case: Case) -> str:
    needed = (
        "datafu" if "datafu" in case.peer_class else "piggybank" if "piggybank" in case.peer_class else ""
    )
    registers = "".join(f"REGISTER '{jar}';" for jar in jars.fetch(needed)) if needed else ""
    return f"{registers} DEFINE peer {case.peer_class};" if case.peer_class else ""


@functools.cache  # some functions share a peer
def _run(definition: str, input_name: str, statement: str, rows: int) -> Timing:
    """One whole job. Only the head of its output is kept."""
    source = INPUTS[input_name]

    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(source.lines(rows))

    script = f"{definition}\nrows = LOAD '$INPUT' AS ({source.schema});\nresult = {statement};\n"
    data = generated(f"library-1-{input_name}-{rows}.tsv", write)
    timing = PigJob(script + "STORE result INTO '$OUTPUT';", {"INPUT": data})()
    head = scratch() / "head"
    with min(timing.output.glob("part-*")).open("rb") as part:
        head.write_bytes(b"".join(itertools.islice(part, _COMPARED_ROWS)))
    shutil.rmtree(timing.output)
    return Timing(timing.seconds, timing.cpu_seconds, timing.peak_mb, head)
