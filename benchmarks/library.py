"""The function library beside DataFu, Piggybank and Pig's builtins."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from benchmarks import Case, Figure, PigJob, compare, median_of, scaled, shared
from benchmarks.library_cases import BAG_SIZE, FUNCTIONS, TABLES, Function
from pigunit_py.runtime import jars

PER_ROW, AGGREGATES, BAGS = "Per-row functions", "Aggregates", "Bag functions"
_GROUPS = {"eval": PER_ROW, "filters": PER_ROW, "algebraic": AGGREGATES, "bags": BAGS}
_WAYS = {"python3": "`USING python3`", "adapter": "Jython adapter", "jython": "`USING jython`"}
# For the median by the fastest way: the target and the aim.
_TARGETS = {PER_ROW: (1 / 1.25, 1), AGGREGATES: (1 / 1.4, 1), BAGS: (1 / 1.4, 1)}

# The two smaller sizes keep the topic under ten minutes.
_ROWS = {PER_ROW: 3_000_000, AGGREGATES: 1_000_000, BAGS: 1_000_000}


def beside_peer(function: Function, way: str) -> Iterator[Figure]:
    group, table = _GROUPS[function.file], TABLES[function.table]
    rows = scaled(_ROWS[group])

    def job(definition: str, expression: str) -> PigJob:
        script = f"""{definition}
            rows = LOAD '$INPUT' AS ({table.schema});
            result = {function.statement(expression)};
            STORE result INTO '$OUTPUT';"""
        return PigJob(script, {"INPUT": table.file(rows)})

    measure = f"`{function.name}`, {rows:,} rows"
    earlier = {
        "adapter": measure,
        "jython": f"under `USING jython`, among the three slowest: `{function.name}`",
    }
    yield compare(
        measure,
        job(_our_definition(function, way), function.ours),
        shared(job(peer_definition(function.peer_class), function.peer)),
        function.peer_name,
        check=function.check,
        group=group,
        way=_WAYS[way],
        note=f"in bags: {rows // BAG_SIZE:,} calls" if group == BAGS else "",
        formerly=earlier.get(way, ""),
    )


def _ways(function: Function) -> list[str]:
    """Per-row functions have a target for their fastest way. `library_jython` has the other ways."""
    if function.needs_jython:
        return ["adapter"]
    return ["python3", "adapter"] if _GROUPS[function.file] == PER_ROW else ["python3"]


def _our_definition(function: Function, way: str) -> str:
    file = f"$PIGKIT/udfs/{function.file}.py"
    if way != "adapter":
        return f"REGISTER '{file}' USING {way} AS library; DEFINE ours library.{function.name};"
    adapter = "Aggregate" if function.file == "algebraic" else "Udf"
    arguments = ", ".join(f"'{each}'" for each in (file, function.name, *function.options))
    return f"REGISTER '$PIGKIT/pigkit.jar'; DEFINE ours org.pigkit.{adapter}({arguments});"


def peer_definition(peer_class: str) -> str:
    needed = [jar for name in ("datafu", "piggybank") if name in peer_class for jar in jars.fetch(name)]
    registers = "".join(f"REGISTER '{jar}';" for jar in needed)
    return f"{registers} DEFINE peer {peer_class};" if peer_class else ""


def summary(figures: Sequence[Figure]) -> Iterator[Figure]:
    for group, (target, aim) in _TARGETS.items():
        slowest_first = sorted(
            (each for each in figures if each.group == group), key=lambda each: each.advantage or 0
        )
        if fastest := list({each.measure: each for each in slowest_first}.values()):
            measure = f"{group}: the median of {len(fastest)}, each by its fastest way"
            yield median_of(measure, fastest, "Java", target=target, aim=aim)
    yield from medians_by_way([each for each in figures if each.group == PER_ROW])


def medians_by_way(figures: Sequence[Figure]) -> Iterator[Figure]:
    for group, way in product(_TARGETS, _WAYS.values()):
        if some := [each for each in figures if (each.group, each.way) == (group, way)]:
            yield median_of(f"{group}: the median of {len(some)}, {way}", some, "Java")


CASES: dict[str, Case] = {
    f"{function.name}/{way}": partial(beside_peer, function, way)
    for function in FUNCTIONS
    for way in _ways(function)
}
