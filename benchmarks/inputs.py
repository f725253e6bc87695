"""Made-up tables for the functions. They are drawn a column at a time, which is quick."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import generated

Column = Callable[[random.Random, int], Iterable[object]]

WORDS = ["".join(random.Random(n).choices("etaoinshrdlu", k=3 + n % 6)) for n in range(5000)]


def one_of(values: Sequence[object]) -> Column:
    return lambda chance, count: chance.choices(values, k=count)


def decimals(low: int, high: int, places: int) -> Column:
    scale = 10**places
    return lambda chance, count: (
        f"{n / scale:.{places}f}" for n in chance.choices(range(low * scale, high * scale), k=count)
    )


def joined(template: str, *columns: Column) -> Column:
    """Fills each %s of the template from a column."""
    return lambda chance, count: map(template.__mod__, zip(*[column(chance, count) for column in columns]))


WORD = one_of(WORDS)


@dataclass(frozen=True)
class Table:
    name: str  # change it when the content changes
    schema: str
    line: Column
    rows_in_line: int = 1  # rows inside bags count

    def file(self, rows: int) -> Path:
        def write(path: Path) -> None:
            lines = self.line(random.Random(0), rows // self.rows_in_line)
            path.write_text("\n".join(map(str, lines)) + "\n", encoding="utf-8")

        return generated(f"table-{self.name}-{rows}.tsv", write)
