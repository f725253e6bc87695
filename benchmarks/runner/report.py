"""Keeps each topic's figures, and writes them out as the tables and the chart of docs/performance.md."""

import dataclasses
import json
import math
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import psutil

from benchmarks.runner.figure import Figure

_ROOT = Path(__file__).resolve().parents[2]
RESULTS = _ROOT / "benchmarks" / "results"
PAGE = _ROOT / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")
_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


@dataclass(frozen=True)
class Results:
    topic: str
    title: str
    machine: str
    figures: list[Figure]


def this_machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{psutil.cpu_count()} cores, {memory:.0f} GB, {platform.system()} {platform.machine()}, "
        f"Python {platform.python_version()}"
    )


def save(results: Results) -> None:
    figures = [
        {key: round(value, 4) if isinstance(value, float) else value for key, value in fields.items()}
        for fields in map(dataclasses.asdict, results.figures)
    ]
    text = json.dumps(dataclasses.asdict(results) | {"figures": figures}, indent=1, ensure_ascii=False)
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{results.topic}.json").write_text(text + "\n", encoding="utf-8")


def saved() -> list[Results]:
    files = [json.loads(path.read_text(encoding="utf-8")) for path in sorted(RESULTS.glob("*.json"))]
    return [Results(**each | {"figures": [Figure(**row) for row in each["figures"]]}) for each in files]


def publish(topics: Sequence[Results]) -> None:
    page = _FIGURES.sub(lambda _: tables(topics), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
    CHART.write_text(chart(topics), encoding="utf-8")


def tables(topics: Sequence[Results]) -> str:
    return "".join(
        f"### {each.title}\n\n`python -m benchmarks {each.topic}`, on {each.machine}.\n\n"
        "| measure | pigkit | peer | result | target | aim |\n|---|--:|---|---|---|---|\n"
        + "".join(f"{row(figure)}\n" for figure in each.figures)
        + "\n"
        for each in topics
    )


def row(figure: Figure) -> str:
    cells = [
        figure.measure + (f" ({figure.note})" if figure.note else ""),
        figure.amount(figure.ours),
        f"{figure.amount(figure.peer)}, {figure.peer_name}".strip(", "),
        figure.ratio(figure.advantage),
        figure.ratio(figure.target) + (" **missed**" if figure.missed else ""),
        figure.ratio(figure.aim),
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def chart(topics: Sequence[Results]) -> str:
    """A bar for each figure that has a target, on a logarithmic scale, from the line where both are level."""
    figures = [figure for each in topics for figure in each.figures if figure.advantage and figure.target]
    width, level, doubling, top, pitch = 980, 660, 42, 34, 32
    height = top + pitch * len(figures) + 8

    def x(advantage: float) -> int:
        return round(level + doubling * max(-3, min(5, math.log2(advantage))))

    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for tick in (1 / 4, 1, 4, 16):
        label = "level" if tick == 1 else f"{tick:g}×"
        shapes.append(f'<text x="{x(tick)}" y="18" text-anchor="middle">{label}</text>')
        shapes.append(f'<path d="M{x(tick)} 24V{height}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
    for index, figure in enumerate(figures):
        assert figure.advantage and figure.target
        y, end = top + pitch * index, x(figure.advantage)
        measure, peer = (escape(text.replace("`", "")[:88]) for text in (figure.measure, figure.peer_name))
        shapes += [
            f'<text x="8" y="{y + 10}">{measure}</text>',
            f'<text x="8" y="{y + 23}" fill="#666" font-size="10">against {peer}</text>',
            f'<rect x="{min(level, end)}" y="{y + 4}" width="{abs(end - level)}" height="16" '
            f'fill="{"#d55e00" if figure.missed else "#0072b2"}"/>',
            f'<path d="M{x(figure.target)} {y}v24" stroke="black" stroke-width="2"/>',
            f'<text x="{width - 8}" y="{y + 16}" text-anchor="end">{figure.ratio(figure.advantage)}</text>',
        ]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
    return "\n".join([f'{opening} font-family="sans-serif" font-size="12">', *shapes, "</svg>\n"])
