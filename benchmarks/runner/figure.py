"""One measured figure, and how it reads."""

from dataclasses import dataclass

_SECONDS = ("s", "ms")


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

    @property
    def advantage(self) -> float | None:
        return None if self.peer is None else self.peer / self.ours

    @property
    def missed(self) -> bool:
        return self.advantage is not None and self.target is not None and self.advantage < self.target

    def amount(self, value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {self.unit}"

    def ratio(self, advantage: float | None) -> str:
        if advantage is None:
            return ""
        better, worse = ("as fast", "the time") if self.unit in _SECONDS else ("less", "as much")
        times = f"{max(advantage, 1 / advantage):.3g}"
        return "level" if times == "1" else f"{times}× {better if advantage > 1 else worse}"
