"""A planted bug beside a new `pigkit test` of one triple."""

import json
import statistics
from collections.abc import Iterator

from benchmarks import PIGKIT, Case, Command, Figure, harness_suite, scaled, scratch


def mutant() -> Iterator[Figure]:
    project, kinds = scratch(), len(harness_suite.KINDS)
    triples = harness_suite.write_triples(project, max(kinds, scaled(50)))
    alone = [Command([*PIGKIT, "test", triple], project)() for triple in triples[:kinds]]
    whole = Command([*PIGKIT, "mutate", "--json=report.json"], project)()
    files = json.loads((project / "report.json").read_text())["files"].values()
    count = sum(each["status"] in ("Killed", "Survived") for file in files for each in file["mutants"])
    yield Figure(
        "a planted bug",
        1000 * whole.seconds / count,
        1000 * statistics.mean(each.seconds for each in alone),
        "a new `pigkit test` of one triple",
        target=15,
        aim=30,
        unit="ms",
        cpu=1000 * whole.cpu_seconds / count,
        peer_cpu=1000 * statistics.mean(each.cpu_seconds for each in alone),
        note=f"all of `pigkit mutate` on {len(triples)} triples, divided by the {count} bugs that Pig ran; "
        f"the peer is the mean of the {kinds} kinds of script",
    )


CASES: dict[str, Case] = {"mutant": mutant}
