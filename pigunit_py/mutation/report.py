"""The verdicts in the terminal, as JSON, and on coverage's pages."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.coverage.summary import FileCoverage
from pigunit_py.mutation.planting import Score, Verdict
from pigunit_py.mutation.trials import Trial

Files = Mapping[str, Sequence[Trial]]  # by the path from the project's root

_UNCOUNTED = {
    Verdict.REFUSED: "Not counted, as Pig refuses them",
    Verdict.UNREAD: "Not counted, as their file is in a jar, or `run` from a file that is itself run",
}


def lines(files: Files, shown: Callable[[Path], str]) -> Iterator[str]:
    trials = [trial for each in files.values() for trial in each]
    for trial in (each for each in trials if each.verdict.is_missed):
        span, (before, after) = trial.mutant.span, _before_and_after(trial)
        yield f"{shown(trial.mutant.path)}:{span.line}:{span.column}: {_title(trial)}"
        yield from (f"  - {line}" for line in before.splitlines())
        yield from (f"  + {line}" for line in after.splitlines())
        yield ""
    width = max(map(len, files), default=0)
    yield from (f"{name:{width}}  {_score(each)}" for name, each in files.items() if len(files) > 1)
    for verdict, words in _UNCOUNTED.items():
        if count := sum(trial.verdict is verdict for trial in trials):
            yield f"{words}: {count}"
    yield f"Score: {_score(trials)}" if trials else "No test ran a script from a file with a place for a bug."


def _score(trials: Sequence[Trial]) -> Score:
    return Score.of(trial.verdict for trial in trials)


def _title(trial: Trial) -> str:
    words = "no test reaches" if trial.verdict is Verdict.UNREACHED else "no test catches"
    return f"{words} this change ({trial.mutant.kind})"


def _before_and_after(trial: Trial) -> tuple[str, str]:
    """The whole lines that the mutant changes."""
    span = trial.mutant.span
    left = span.script.text[span.start - span.column + 1 : span.start].lstrip()
    right = "".join(span.script.text[span.end :].splitlines()[:1])
    return left + span.text + right, left + trial.mutant.replacement + right


def write_json(files: Files, root: Path, path: Path) -> None:
    """In the format of Stryker's mutation-testing-report-schema."""
    tests = dict.fromkeys(test for trials in files.values() for trial in trials for test in trial.tests)
    report = {
        "schemaVersion": "2",
        "thresholds": {"high": 90, "low": 60},  # its viewer takes its colours from these
        "projectRoot": str(root),
        "framework": {"name": "pigkit"},
        "files": {
            name: {
                "language": "pig",
                "source": trials[0].mutant.span.script.text,
                "mutants": [_entry(f"{name}:{number}", each) for number, each in enumerate(trials, 1)],
            }
            for name, trials in files.items()
        },
        "testFiles": {"": {"tests": [{"id": test, "name": test} for test in tests]}},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report, indent=1))


def _entry(name: str, trial: Trial) -> dict[str, Any]:
    span = trial.mutant.span
    start, end = (dict(zip(("line", "column"), span.script.position(at))) for at in (span.start, span.end))
    return {
        "id": name,
        "mutatorName": trial.mutant.kind,
        "replacement": trial.mutant.replacement,
        "location": {"start": start, "end": end},
        "status": trial.verdict,
        "coveredBy": list(trial.tests),
        "killedBy": [trial.killer] * bool(trial.killer),
    }


def write_html(files: Files, coverage: Sequence[FileCoverage], folder: Path) -> None:
    from pigunit_py.coverage import pages  # Jinja takes a moment to import

    bugs = {"": pages.Bugs(str(_score([trial for each in files.values() for trial in each])), [])}
    for name, trials in files.items():
        missed = [each for each in trials if each.verdict.is_missed]
        survivors = [(each.mutant.span.line, _title(each), _before_and_after(each)[1]) for each in missed]
        bugs[name] = pages.Bugs(str(_score(trials)), survivors)
    pages.write(coverage, folder, bugs)
