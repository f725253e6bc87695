"""The report in the terminal: a table, and then in words what each file lacks."""

import itertools
from collections.abc import Iterator, Sequence

from pigunit_py.coverage.summary import STARVED, UNCHECKED, FileCoverage, Totals


def lines(files: Sequence[FileCoverage]) -> Iterator[str]:
    rows = [["Script", "Statements", "Branches", "Cover", "Missing"]]
    for file in (each for each in files if each.steps or not each.uncalled):
        rows.append([file.name, *_cells(file.totals), _ranges(file, [line for line, _ in file.all_gaps])])
    rows.append(["TOTAL", *_cells(Totals.of(files)), ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers, missing in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), missing]).rstrip()
    for file in files:
        if sentences := list(_sentences(file)):
            yield from ("", file.name, *(f"  {sentence}" for sentence in sentences))


def _cells(totals: Totals) -> list[str]:
    return [
        f"{totals.covered_statements}/{totals.statements}",
        f"{totals.covered_branches}/{totals.branches}",
        totals.shown,
    ]


def _sentences(file: FileCoverage) -> Iterator[str]:
    """One empty input, or one unchecked result, would otherwise fill the screen."""
    gaps = file.all_gaps
    folded = {each: [line for line, words in gaps if words == each] for each in (STARVED, UNCHECKED)}
    for line, words in gaps:
        if len(numbers := folded.get(words, [line])) == 1:
            yield f"line {line} {words}"
        elif line == numbers[0]:
            yield f"lines {_ranges(file, numbers)} {words.replace('leads', 'lead')}"
    if file.uncalled:
        yield f"not counted, as no script calls them: {', '.join(file.uncalled)}"


def _ranges(file: FileCoverage, missing: Sequence[int]) -> str:
    """Such as "3, 7-12". A range runs across lines that hold nothing to cover."""
    lacking = set(missing)
    counted = lacking | {step.span.line for step in file.steps}
    runs = [
        list(run)
        for is_lacking, run in itertools.groupby(sorted(counted), lacking.__contains__)
        if is_lacking
    ]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
