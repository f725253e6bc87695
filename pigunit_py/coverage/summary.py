"""What the tests covered of one file, for all three reports."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from pigunit_py.coverage.counting import DIED, ROWS, WAY, Place
from pigunit_py.coverage.outline import Branch, Outline, Step

UNCHECKED, STARVED = "leads to nothing that a test checks", "got no rows"


@dataclass(frozen=True)
class Totals:
    statements: int = 0
    covered_statements: int = 0
    branches: int = 0
    covered_branches: int = 0

    @classmethod
    def of(cls, files: Iterable["FileCoverage"]) -> "Totals":
        rows = [vars(file.totals).values() for file in files]
        return cls(*map(sum, zip(*rows, strict=True)))

    @property
    def percent(self) -> float:
        """Of statements and branches together, as in coverage.py."""
        whole = self.statements + self.branches
        return 100 * (self.covered_statements + self.covered_branches) / whole if whole else 100

    @property
    def shown(self) -> str:
        """Rounded down, so that 100% means that nothing is missing."""
        return f"{int(self.percent)}%"


class FileCoverage:
    def __init__(
        self, name: str, outline: Outline, counts: Mapping[Place, int], uncalled: Collection[str] = ()
    ) -> None:
        """`uncalled` names the macros that are listed apart, since no script calls them."""
        self.name = name
        self.outline = outline
        self.uncalled = [macro for macro in outline.by_macro if macro in uncalled]
        self.steps = [step for step in outline.steps if self.counts(step)]
        self._counts = counts

    def counts(self, step: Step) -> bool:
        return step.is_counted and step.macro not in self.uncalled

    def rows(self, step: Step, output: int) -> int | None:
        """The rows of one of a statement's aliases. None if it leads to nothing that a test checks."""
        return self._counts.get((ROWS, step.span.start, output))

    def hits(self, step: Step) -> int | None:
        """The rows of all its aliases, and those that it stores."""
        found = [self.rows(step, output) for output in range(len(step.outputs) + 1)]
        return None if set(found) == {None} else sum(filter(None, found))

    def missed(self, step: Step) -> list[Branch]:
        return [branch for branch in step.branches if not self._counts.get((WAY, branch.fork, branch.way))]

    def gaps(self, step: Step) -> list[tuple[int, str]]:
        """Each line of the statement that lacks something, with the words that follow "line 12"."""
        line, hits = step.span.line, self.hits(step)
        if not self.counts(step):
            return []
        if hits is None:
            return [(line, UNCHECKED)]
        if not hits:
            return [
                (line, "never produced a row" if self._counts.get((DIED, step.span.start, 0)) else STARVED)
            ]
        return sorted(((branch.line, branch.missed) for branch in self.missed(step)), key=lambda gap: gap[0])

    @property
    def all_gaps(self) -> Sequence[tuple[int, str]]:
        return list(dict.fromkeys(gap for step in self.steps for gap in self.gaps(step)))

    @property
    def totals(self) -> Totals:
        branches = sum(len(step.branches) for step in self.steps)
        missed = sum(len(self.missed(step)) for step in self.steps)
        covered = sum(bool(self.hits(step)) for step in self.steps)
        return Totals(len(self.steps), covered, branches, branches - missed)
