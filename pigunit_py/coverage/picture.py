"""Lays out the flow of rows through a script or a macro, from the top down."""

import graphlib
import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pigunit_py.coverage.outline import Step
from pigunit_py.coverage.summary import FileCoverage
from pigunit_py.plan.syntax import CALL, RENAME

HEIGHT = 40  # of a box, in pixels
_GAP, _LAYER = 14, 64
_LONGEST_LABEL = 28
_MOST_BENDS = 50  # an arrow across more layers than this is drawn straight


@dataclass(eq=False)
class Box:
    """An alias or a STORE. One with no name is a bend, which keeps a long arrow clear of the boxes."""

    name: str = ""
    verb: str = ""
    rows: str = ""
    state: str = ""
    anchor: str = ""  # the id that it links to
    tip: str = ""
    above: list["Box"] = field(default_factory=list)
    layer: int = 0
    x: float = 0  # of its middle

    @property
    def y(self) -> int:
        return self.layer * _LAYER + 2

    @property
    def width(self) -> int:
        """By a guess at the width of each font's letters."""
        return round(max(7.4 * len(self.label), 6.3 * len(self.detail))) + 14 if self.name else 0

    @property
    def detail(self) -> str:
        return " · ".join(filter(None, [self.verb, self.rows]))

    @property
    def label(self) -> str:
        return self.name if len(self.name) <= _LONGEST_LABEL else f"{self.name[: _LONGEST_LABEL - 1]}…"


@dataclass(frozen=True)
class Picture:
    title: str
    boxes: list[Box]
    arrows: list[str]  # SVG's paths
    width: float
    height: int


def state_of(file: FileCoverage, step: Step) -> str:
    if not file.counts(step):
        return "excluded"
    return "missed" if not file.hits(step) else "partial" if file.missed(step) else "covered"


def _state_of_output(file: FileCoverage, step: Step, output: int) -> str:
    """One branch of a SPLIT does not share the gaps of the others."""
    if file.counts(step) and not file.rows(step, output):
        return "missed"
    if file.counts(step) and step.verb == "SPLIT":
        starts = [step.span.start, *(alias.start for alias in step.outputs[1:]), step.span.end]
        lacks = any(starts[output] <= branch.fork[0] < starts[output + 1] for branch in file.missed(step))
        return "partial" if lacks else "covered"
    return state_of(file, step)


def of(file: FileCoverage, macro: str) -> Picture:
    return drawn(f"Macro {macro}" if macro else "Data flow", _boxes(file, file.outline.by_macro[macro]))


def drawn(title: str, boxes: list[Box]) -> Picture:
    _put_in_layers(boxes)
    routes = _routes(boxes)
    everything = list(dict.fromkeys([*boxes, *itertools.chain.from_iterable(routes)]))
    _place(everything)
    width = max(box.x + box.width / 2 for box in everything) + 2
    height = max(box.y for box in boxes) + HEIGHT + 2
    return Picture(title, boxes, list(map(_path, routes)), width, height)


def _boxes(file: FileCoverage, steps: Sequence[Step]) -> list[Box]:
    boxes: list[Box] = []
    latest: dict[str, Box] = {}
    for step in steps:
        line = step.span.line
        anchor = f"L{line}"
        for name in step.inputs:
            if name.startswith("$") and name not in latest and step.verb != CALL:  # a macro's argument
                boxes.append(latest.setdefault(name, Box(name, "argument", "", "excluded", anchor, name)))
        above = [latest[name] for name in dict.fromkeys(step.inputs) if name in latest]
        above += _scalars(step, latest, above)
        verb = {CALL: "macro", RENAME: "same rows"}.get(step.verb, step.verb)
        for output, name in enumerate(
            [alias.text for alias in step.outputs] or [step.location or step.callee or verb]
        ):
            rows = _rows(file.rows(step, output)) if file.counts(step) else ""
            state = _state_of_output(file, step, output)
            boxes.append(Box(name, verb, rows, state, anchor, f"{name}, line {line}", list(above)))
            if step.outputs:
                latest[name] = latest["@"] = boxes[-1]
    return boxes


def _scalars(step: Step, latest: dict[str, Box], inputs: Sequence[Box]) -> list[Box]:
    """The aliases used as in `total.n`.

    An alias upstream of the step is left out, since there `a.n` may be a column of the grouped bag `a`.
    """
    used = dict.fromkeys(latest[name] for name in step.dotted if name in latest)
    pending, seen = list(inputs) if used else [], set(inputs)
    for box in pending:  # grows as inputs are found
        pending += [each for each in box.above if each not in seen]
        seen.update(box.above)
    return [box for box in used if box not in seen]


def _rows(rows: int | None) -> str:
    return "not checked" if rows is None else "1 row" if rows == 1 else f"{rows:,} rows"


def _put_in_layers(boxes: list[Box]) -> None:
    """Each goes below its inputs. Where scripts form a circle, one of its boxes is drawn twice."""
    while True:
        try:
            in_order = list(graphlib.TopologicalSorter({box: box.above for box in boxes}).static_order())
            break
        except graphlib.CycleError as error:
            source, box, *_ = error.args[1]
            boxes.append(replace(source, above=[]))
            box.above[box.above.index(source)] = boxes[-1]
    for box in in_order:
        box.layer = max((each.layer + 1 for each in box.above), default=0)
    for box in sorted(boxes, key=lambda box: -box.layer):
        for source in (each for each in box.above if not each.above):
            source.layer = box.layer - 1  # a LOAD sinks to just above its first use, which keeps arrows short


def _routes(boxes: Sequence[Box]) -> list[list[Box]]:
    """Each arrow, from its start through a bend in each layer to its end."""
    routes = []
    bends: dict[tuple[Box, int], Box] = {}  # arrows from one box share their bends
    for box in boxes:
        for index, source in enumerate(box.above):
            route = [source]
            for layer in range(source.layer + 1, box.layer) if box.layer - source.layer < _MOST_BENDS else ():
                route.append(bends.setdefault((source, layer), Box(layer=layer, above=route[-1:])))
            box.above[index] = route[-1]
            routes.append([*route, box])
    return routes


def _place(boxes: Sequence[Box]) -> None:
    """Puts each box as nearly below its inputs as its neighbours allow."""
    for _, in_layer in itertools.groupby(sorted(boxes, key=lambda box: box.layer), lambda box: box.layer):
        wanted = {
            box: statistics.mean(each.x for each in box.above) if box.above else None for box in in_layer
        }
        edge = 2.0
        for box, x in sorted(wanted.items(), key=lambda each: (each[1] is None, each[1] or 0)):
            box.x = max(x or 0, edge + box.width / 2)
            edge = box.x + box.width / 2 + _GAP


def _path(route: Sequence[Box]) -> str:
    path = f"M{route[0].x:g},{route[0].y + HEIGHT}"
    for start, end in itertools.pairwise(route):
        middle = (start.y + HEIGHT + end.y) / 2
        path += f" C{start.x:g},{middle:g} {end.x:g},{middle - 4:g} {end.x:g},{end.y - 5} V{end.y}"
        path += "" if end.name else f" v{HEIGHT}"
    return path
