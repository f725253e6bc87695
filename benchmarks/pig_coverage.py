"""A suite with coverage beside the same suite without it."""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, harness_suite, scaled, scratch


def _compared(title: str, command: list[str | Path], option: str, project: Path, count: int) -> Figure:
    def measured_all(_ours: Timing, _peer: Timing) -> str:
        scripts = list(ElementTree.parse(project / "coverage.xml").iter("class"))
        assert sum(script.get("line-rate") != "0" for script in scripts) == count
        return "all, by each test"

    ours = Command([*command, f"{option}-xml=coverage.xml", f"{option}-html=html"], project)
    peer = Command(command, project)
    note = "no two tests share a script, so each is measured"
    return compare(
        title, ours, peer, "without coverage", check=measured_all, target=1 / 2, aim=1 / 1.3, note=note
    )


def triples() -> Iterator[Figure]:
    project, count = scratch(), max(len(harness_suite.KINDS), scaled(50))
    harness_suite.write_triples(project, count)
    yield _compared(
        f"{count} triples with all three reports", [*PIGKIT, "test"], "--coverage", project, count
    )


def fixture() -> Iterator[Figure]:
    project, count = scratch(), max(len(harness_suite.KINDS), scaled(50))
    harness_suite.write_scripts(project, count)
    title = f"{count} tests through the `pig` fixture, with all three reports"
    yield _compared(title, [sys.executable, "-m", "pytest"], "--pig-coverage", project, count)


CASES: dict[str, Case] = {"triples": triples, "fixture": fixture}
