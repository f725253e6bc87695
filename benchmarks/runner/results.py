"""Keeps each topic's figures in benchmarks/results."""

import dataclasses
import json
import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks.runner.figure import Figure

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "benchmarks" / "results"


def _this_machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{psutil.cpu_count()} cores, {memory:.0f} GB, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}"
    )


@dataclass
class Results:
    topic: str
    title: str
    machine: str = field(default_factory=_this_machine)
    figures: list[Figure] = field(default_factory=list)
    summary: list[Figure] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    def all(self) -> list[Figure]:
        return self.summary + self.figures

    def sound(self) -> list[Figure]:
        """The figures but for those whose output was wrong."""
        return [figure for figure in self.figures if not figure.differs]

    def has(self, case: str) -> bool:
        return case not in self.failed and any(figure.case == case for figure in self.figures)

    def resume(self, cases: Sequence[str]) -> None:
        """Takes over what is kept for the cases that still exist."""
        for earlier in kept():
            if earlier.topic == self.topic:
                self.figures = [figure for figure in earlier.figures if figure.case in cases]
                self.failed = [case for case in earlier.failed if case in cases]

    def replace(self, case: str, figures: list[Figure], has_failed: bool, order: Sequence[str]) -> None:
        others = [figure for figure in self.figures if figure.case != case]
        self.figures = sorted(others + figures, key=lambda figure: order.index(figure.case))
        self.failed = [each for each in self.failed if each != case] + ([case] if has_failed else [])

    def save(self) -> None:
        fields = vars(self) | {key: list(map(_brief, getattr(self, key))) for key in ("figures", "summary")}
        FOLDER.mkdir(exist_ok=True)
        draft = FOLDER / f"{self.topic}.draft"  # so that an interruption leaves the earlier file whole
        draft.write_text(json.dumps(fields, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))


def _brief(figure: Figure) -> dict[str, Any]:
    return {
        each.name: float(f"{value:.5g}") if isinstance(value, float) else value
        for each in dataclasses.fields(figure)
        if (value := getattr(figure, each.name)) != each.default
    }


def _parse(text: bytes) -> Results:
    fields = json.loads(text)
    for key in ("figures", "summary"):
        fields[key] = [Figure(**each) for each in fields.get(key, [])]
    return Results(**fields)


def kept() -> list[Results]:
    return [_parse(path.read_bytes()) for path in sorted(FOLDER.glob("*.json"))]


def at_commit(commit: str) -> list[Results]:
    def show(name: str) -> bytes:
        return subprocess.check_output(["git", "show", f"{commit}:benchmarks/results/{name}"], cwd=ROOT)

    return [_parse(show(name)) for name in show("").decode().splitlines() if name.endswith(".json")]
