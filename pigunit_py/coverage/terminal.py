"""The report in the terminal: a table, and then in words what each file lacks."""

import itertools
from collections.abc import Iterator, Sequence

from pigunit_py.coverage.summary import FileCoverage, Totals


def lines(files: Sequence[FileCoverage]) -> Iterator[str]:
    rows = [["Script", "Statements", "Branches", "Cover", "Missing"]]
    for file in files:
        rows.append([file.name, *_cells(file.totals), _ranges(file, [line for line, _ in file.all_gaps])])
    rows.append(["TOTAL", *_cells(Totals.of(files)), ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers, missing in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), missing]).rstrip()
    for file in files:
        if gaps := file.all_gaps:
            yield from ("", file.name, *(f"  {sentence}" for sentence in _sentences(file, gaps)))


def _cells(totals: Totals) -> list[str]:
    return [
        f"{totals.covered_statements}/{totals.statements}",
        f"{totals.covered_branches}/{totals.branches}",
        totals.shown,
    ]


def _sentences(file: FileCoverage, gaps: Sequence[tuple[int, str]]) -> Iterator[str]:
    for words, alike in itertools.groupby(gaps, key=lambda gap: gap[1]):
        numbers = [line for line, _ in alike]
        if len(numbers) > 1 and words.startswith("leads"):  # an untested macro would fill the screen
            yield f"lines {_ranges(file, numbers)} lead{words.removeprefix('leads')}"
        else:
            yield from (f"line {number} {words}" for number in numbers)


def _ranges(file: FileCoverage, missing: Sequence[int]) -> str:
    """Such as "3, 7-12". A range runs across lines that hold nothing to cover."""
    lacking = set(missing)
    counted = lacking | {file.outline.line(step.start) for step in file.steps}
    runs = [
        list(run)
        for is_lacking, run in itertools.groupby(sorted(counted), lacking.__contains__)
        if is_lacking
    ]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
