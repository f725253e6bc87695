"""A triple as a pytest test."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations, sorting
from pigunit_py.harness.expectations import AliasRows, Difference, Expectation
from pigunit_py.harness.session import Session
from pigunit_py.harness.update import still_unfilled, update
from pigunit_py.model import CAPTURED, STORED, PigError, Result
from pigunit_py.script import failure

_UPDATE = "`pigkit test --update` (in pytest, --pig-update)"
_MOST_SHOWN = 5


class TripleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = Triple.from_parent(self, name=self.path.parent.name)
        item.add_marker("pig")
        yield item


class Triple(pytest.Item):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.folder = self.path.parent
        self.updated: list[str] = []  # what --pig-update changed
        self.has_unrecorded_sort = False

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if not isinstance(excinfo.value, PigkitError):
            return super().repr_failure(excinfo, style)
        return str(excinfo.value).encode("utf-8", "backslashreplace").decode()

    def runtest(self) -> None:
        session = Session.of(self.config)
        case = cases.load(self.folder, session.root)
        if case.error:
            return _require_error(session, case, case.error)
        if case.is_new and not self.config.option.pig_update:
            raise PigkitError(
                "This triple expects nothing: it needs output, expected/ALIAS.tsv, or 'error' in case.toml.\n"
                f"{_UPDATE} writes what the script stores."
            )
        result = session.run(replace(case.job, aliases=[STORED]) if case.is_new else case.job)
        try:
            self._check(session, case, result)
        finally:
            shutil.rmtree(result.folder, ignore_errors=True)

    def _check(self, session: Session, case: cases.Case, result: Result) -> None:
        pieces = _first_expectations(case, result) if case.is_new else expectations.of_case(case, result)
        _mark_as_checked(pieces, result)
        differences = expectations.differences(pieces)
        sorts = [] if case.rules.ordered is False else [sort for piece in pieces for sort in piece.sorts()]
        # If the script gave nothing at all, updating would remove the last expectation and leave no test.
        if self.config.option.pig_update and (result.relations or result.output.exists()):
            self.updated.extend(update(case, differences, sorts, session.shown))
            self.updated += still_unfilled(case, pieces, session.shown)
            return
        lost = [] if case.rules.ordered is False else list(sorting.lost(case.sorts, sorts))
        if lost or differences:
            raise PigkitError(_report(session, differences, lost, result))
        self.has_unrecorded_sort = case.rules.ordered is None and sorting.is_unrecorded(case.sorts, sorts)


def _mark_as_checked(pieces: list[Expectation], result: Result) -> None:
    for piece in pieces:
        if isinstance(piece, AliasRows):
            result.checked.aliases.add(piece.alias)
        else:
            result.checked.paths.add(result.output)


def _require_error(session: Session, case: cases.Case, text: str) -> None:
    try:
        result = session.run(case.job)
    except PigError as error:
        # A triple tends to be named after its error, so its own path must not count.
        if not failure.says(error.cause, text, [case.job.script, case.folder, case.folder.resolve()]):
            hint = " (quoted code and the triple's path do not count)" if text in error.cause else ""
            raise PigkitError(f"The script failed, but not with {text!r}{hint}:\n{error}") from error
    else:
        shutil.rmtree(result.folder, ignore_errors=True)
        raise PigkitError(f"The script was to fail with {text!r}, but it succeeded.")


def _report(session: Session, differences: list[Difference], lost_sorts: list[str], result: Result) -> str:
    kept = session.evidence_folder()
    files = dict(filter(None, (piece.agreeing() for piece, _ in differences)))
    for name, content in files.items():
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        (kept / name).write_bytes(content)
    faults = [*lost_sorts, *(text for _, text in differences)]
    lines = faults[:_MOST_SHOWN]
    if len(faults) > _MOST_SHOWN:
        lines.append(f"... and {len(faults) - _MOST_SHOWN:,} more differences")
    lines += [f"Pig warned: {warning}" for warning in result.warnings[:_MOST_SHOWN]]
    if files:
        lines.append(f"Actual output: {kept / next(iter(files)) if len(files) == 1 else kept}")
    lines.append(f"Full log: {session.keep_log(result.log, kept)}")
    if files or lost_sorts:
        lines.append(f"If the script is right, {_UPDATE} accepts this.")
    return "\n".join(lines)


def _first_expectations(case: cases.Case, result: Result) -> list[Expectation]:
    """A new triple gets `output` if the script stores text into $OUTPUT, and otherwise its stored aliases."""
    try:
        pieces = expectations.of_output(case, result)
    except PigkitError:  # what it stored is not text
        pieces = []
    if pieces and any(store.storer == CAPTURED for store in result.stores):  # no text shows those rows
        return [*pieces, *expectations.of_aliases(case, result)]
    if pieces := pieces or expectations.of_aliases(case, result):
        return pieces
    raise PigkitError(
        "The script stores nothing in $OUTPUT and no alias that expected/ can name, so there is nothing to "
        "expect yet. Make an empty expected/ALIAS.tsv and update again. "
        f"The aliases are: {', '.join(result.defined) or 'none'}."
    )
