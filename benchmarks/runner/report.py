"""Writes figures out: as the tables and the chart of benchmarks/RESULTS.md, and beside earlier ones."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence
from html import escape

from benchmarks.runner.figure import DIFFERS, Figure
from benchmarks.runner.results import ROOT, Results

PAGE = ROOT / "benchmarks" / "RESULTS.md"
CHART = PAGE.with_suffix(".svg")
_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
_HEADINGS = ["measure", "pigkit", "peer", "result", "in CPU time", "target", "aim", "output compared"]
_NOISE = 1.1


def publish(topics: Sequence[Results]) -> None:
    page = _FIGURES.sub(lambda _: "".join(map(_section, topics)), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")
    CHART.write_text(chart(topics), encoding="utf-8")


def _section(results: Results) -> str:
    text = f"## {results.title}\n\n`python -m benchmarks {results.topic}`, on {results.machine}.\n\n"
    if results.failed:
        text += f"These cases failed: {', '.join(f'`{name}`' for name in results.failed)}.\n\n"
    text += _table(_HEADINGS, [_cells(figure) for figure in results.all() if not figure.group])
    for group in dict.fromkeys(figure.group for figure in results.figures if figure.group):
        text += f"### {group}\n\n" + _by_way([each for each in results.figures if each.group == group])
    return text


def row(figure: Figure) -> str:
    return _line(_cells(figure))


def _cells(figure: Figure) -> list[str]:
    return [
        _measure(figure),
        figure.amount(figure.ours, figure.cpu),
        _peer(figure),
        _result(figure),
        figure.ratio(figure.cpu_advantage),
        figure.ratio(figure.target) + (" **missed**" if figure.missed else ""),
        figure.ratio(figure.aim),
        figure.compared,
    ]


def _by_way(figures: Sequence[Figure]) -> str:
    ways = list(dict.fromkeys(figure.way for figure in figures))
    rows = []
    for measure in dict.fromkeys(figure.measure for figure in figures):
        same = [figure for figure in figures if figure.measure == measure]
        cells = {each.way: f"{each.amount(each.ours, each.cpu)}, {_result(each)}" for each in same}
        cells |= {each.way: f"{cells[each.way]}, {DIFFERS}" for each in same if each.differs}
        # If the ways were compared differently, the longest account is the one with the most reservations.
        compared = max((each.compared for each in same if not each.differs), key=len, default="")
        rows.append([_measure(same[0]), _peer(same[0]), *(cells.get(way, "") for way in ways), compared])
    return _table(["measure", "peer", *ways, "output compared"], rows)


def _measure(figure: Figure) -> str:
    return figure.measure + (f" ({figure.note})" if figure.note else "")


def _peer(figure: Figure) -> str:
    return f"{figure.amount(figure.peer, figure.peer_cpu)}, {figure.peer_name}".strip(", ")


def _result(figure: Figure) -> str:
    return figure.ratio(figure.advantage) + (f" ({figure.rounds} rounds)" if figure.rounds > 1 else "")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [_line(headings), "|---" * len(headings) + "|", *map(_line, rows)]
    return "\n".join(lines) + "\n\n" if rows else ""


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def changes(topics: Sequence[Results], earlier: Sequence[Results]) -> str:
    """Each ratio beside the earlier one. A figure with no peer is compared by its own time or memory."""
    text = ""
    for before in earlier:
        left = {(each.measure, each.way, each.peer_name): each for each in before.all()}
        rows, costs = [], []
        for now in (each for topic in topics if topic.topic == before.topic for each in topic.all()):
            then = left.pop((now.measure, now.way, now.peer_name), None)
            if then := then or left.pop((now.formerly, "", now.peer_name), None):
                costs.append(now.ours / (now.peer or 1) / (then.ours / (then.peer or 1)))
                change = f"{costs[-1] - 1:+.0%}" + (" **worse**" if costs[-1] > _NOISE else "")
                rows.append([f"{now.measure} {now.way}".strip(), _brief(then), _brief(now), change])
        rows += [[each.measure, _brief(each), "not measured", ""] for each in left.values()]
        median = f": the median change is {statistics.median(costs) - 1:+.0%}" if costs else ""
        text += f"### {before.topic}{median}\n\n" + _table(["measure", "then", "now", "change"], rows)
    return text


def _brief(figure: Figure) -> str:
    return f"{figure.amount(figure.ours)}, {figure.ratio(figure.advantage)}".strip(", ")


def chart(topics: Sequence[Results]) -> str:
    """A bar for each figure that has a target, on a logarithmic scale, from the line where both are level."""
    figures = [figure for each in topics for figure in each.all() if figure.advantage and figure.target]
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
