"""One measured figure, and how it reads."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

DIFFERS = "**differs**"
_RATIO = "×"  # the unit of a figure that is only a ratio, with no amounts to show


@dataclass(frozen=True)
class Figure:
    """Less is better. `target` and `aim` are the least `peer / ours` that must, and should, be reached."""

    measure: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    target: float | None = None  # "twice as fast" is 2, and "twice the time" is 1 / 2
    aim: float | None = None
    unit: str = "s"
    note: str = ""
    cpu: float | None = None
    peer_cpu: float | None = None
    rounds: int = 1
    compared: str = ""  # how much of the two outputs was compared
    group: str = ""  # a group has a table of its own, with a row for each measure and a column for each way
    way: str = ""
    formerly: str = ""  # the measure under which an earlier commit kept this figure
    case: str = ""

    @property
    def advantage(self) -> float | None:
        return None if self.peer is None else self.peer / self.ours

    @property
    def cpu_advantage(self) -> float | None:
        return self.peer_cpu / self.cpu if self.cpu and self.peer_cpu else None

    @property
    def missed(self) -> bool:
        return self.advantage is not None and self.target is not None and self.advantage < self.target

    @property
    def differs(self) -> bool:
        return self.compared == DIFFERS

    def amount(self, *values: float | None) -> str:
        """Such as "6.03 / 8.10 s", for a wall time and a CPU time."""
        shown = [f"{x:,.{0 if x >= 100 else 1 if x >= 10 else 2}f}" for x in values if x is not None]
        return f"{' / '.join(shown)} {self.unit}" if shown and self.unit != _RATIO else ""

    def ratio(self, advantage: float | None) -> str:
        if advantage is None:
            return ""
        better, worse = ("less", "as much") if self.unit == "MB" else ("as fast", "the time")
        most = max(advantage, 1 / advantage)
        times = f"{most:,.0f}" if most >= 100 else f"{most:.3g}"
        return "level" if times == "1" else f"{times}× {better if advantage > 1 else worse}"


Case = Callable[[], Iterable[Figure]]


def median_of(measure: str, figures: Sequence[Figure], peer_name: str, **fields: Any) -> Figure:
    """The median of the figures' ratios, of wall time and of CPU time."""
    wall = statistics.median(1 / each.advantage for each in figures if each.advantage)
    cpu = statistics.median(1 / each.cpu_advantage for each in figures if each.cpu_advantage)
    return Figure(measure, wall, 1, peer_name, unit=_RATIO, cpu=cpu, peer_cpu=1, **fields)
