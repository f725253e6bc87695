"""A triple as a pytest test."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.harness import case as cases
from pigunit_py.harness import expectations
from pigunit_py.harness.expectations import AliasRows, Expectation
from pigunit_py.model import STORED, PigError, Result
from pigunit_py.plugin import session_of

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

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if not isinstance(excinfo.value, PigkitError):
            return super().repr_failure(excinfo, style)
        return str(excinfo.value).encode("utf-8", "backslashreplace").decode()

    def runtest(self) -> None:
        session, updating = session_of(self.config), self.config.option.pig_update
        case = cases.load(self.folder, session.root)
        if case.error:
            return self._require_error(case, case.error)
        is_new = case.expects_nothing
        if is_new and not updating:
            raise PigkitError(
                "This triple expects nothing: it needs output, expected/ALIAS.tsv, or 'error' in case.toml.\n"
                f"{_UPDATE} writes what the script stores."
            )
        result = session.run(replace(case.job, aliases=[STORED]) if is_new else case.job)
        try:
            if result.stdout:
                self.add_report_section("call", "stdout", result.stdout)
            pieces = _pieces(case, result, is_new)
            differing = [(piece, text) for piece in pieces if (text := _difference(piece))]
            # Removing the last expectation would leave no test.
            if differing and updating and (result.relations or result.output.exists()):
                self._update(differing)
                if is_new and any(isinstance(piece, AliasRows) for piece in pieces):
                    self.updated += [f"{session.shown(self.folder)}: {each}" for each in _unchecked(result)]
            elif differing:
                raise PigkitError(self._report(differing, result))
        finally:
            shutil.rmtree(result.folder, ignore_errors=True)

    def _require_error(self, case: cases.Case, text: str) -> None:
        try:
            result = session_of(self.config).run(case.job)
        except PigError as error:
            if not _says(error.cause, text, [case.job.script, case.folder, case.folder.resolve()]):
                raise PigkitError(f"The script failed, but not with {text!r}:\n{error}") from error
        else:
            shutil.rmtree(result.folder, ignore_errors=True)
            raise PigkitError(f"The script was to fail with {text!r}, but it succeeded.")

    def _update(self, differing: list[tuple[Expectation, str]]) -> None:
        shown = session_of(self.config).shown
        old, changes = [], []
        new: dict[str, bytes] = {}
        for piece, text in differing:
            files = piece.agreeing()
            old += piece.files
            new |= files
            path = shown(self.folder / piece.label)
            if not files:
                changes.append(f"removed {path}: the script no longer stores it")
            elif not piece.files:
                changes += [f"wrote {shown(self.folder / name)}" for name in files]
            else:
                renamed = "".join(f", now {Path(name).name}" for name in files if name != piece.label)
                changes.append(f"updated {path}{renamed}{text.removeprefix(piece.label)}")
        expectations.replace_files(self.folder, old, new)
        self.updated = changes

    def _report(self, differing: list[tuple[Expectation, str]], result: Result) -> str:
        session = session_of(self.config)
        kept = session.evidence_folder()
        files = {name: data for piece, _ in differing for name, data in piece.agreeing().items()}
        expectations.replace_files(kept, [], files)
        lines = [text for _, text in differing[:_MOST_SHOWN]]
        if len(differing) > _MOST_SHOWN:
            lines.append(f"... and {len(differing) - _MOST_SHOWN:,} more files differ")
        lines += [f"Pig warned: {warning}" for warning in result.warnings[:_MOST_SHOWN]]
        if files:
            lines.append(f"Actual output: {kept / next(iter(files)) if len(files) == 1 else kept}")
        lines.append(f"Full log: {session.keep_log(result.log, kept)}")
        if files:
            lines.append(f"If the script is right, {_UPDATE} accepts this.")
        return "\n".join(lines)


def _says(cause: str, text: str, paths: list[Path | str]) -> bool:
    """Words inside `paths` do not count, since a triple tends to be named after its error."""

    def spans(words: object) -> list[tuple[int, int]]:
        return [found.span() for found in re.finditer(r"\s+".join(map(re.escape, str(words).split())), cause)]

    named = [span for path in paths for span in spans(path)]
    return any(not any(left <= start and end <= right for left, right in named) for start, end in spans(text))


def _pieces(case: cases.Case, result: Result, is_new: bool) -> list[Expectation]:
    """A new triple gets `output` if the script stores into $OUTPUT, and else the aliases that it stores."""
    if not is_new:
        stored = expectations.of_output(case, result) if case.output.exists() else ()
        return [*stored, *expectations.of_aliases(case, result)]
    try:
        pieces = list(expectations.of_output(case, result))
    except PigkitError:  # it is not text
        pieces = []
    as_stored = {alias: rows for alias, rows in result.relations.items() if alias not in result.unstored}
    if pieces := pieces or list(expectations.of_aliases(case, replace(result, relations=as_stored))):
        return pieces
    advice = (
        "The script stores nothing in $OUTPUT and no alias that expected/ can name, so there is nothing to "
        "expect yet. Make an empty expected/ALIAS.tsv and update again. "
        f"The aliases are: {', '.join(result.defined) or 'none'}."
    )
    raise PigkitError("\n".join([advice, *_unchecked(result)]))


def _unchecked(result: Result) -> Iterator[str]:
    for alias in result.relations:
        if alias in result.unstored:
            yield (
                f"What is stored from '{alias}' is not checked: the script defines it again, and "
                f"expected/{alias}.tsv means the last '{alias}'. Give one of them another name."
            )


def _difference(piece: Expectation) -> str | None:
    try:
        text = piece.difference()
    except PigkitError as error:
        return str(error)
    return text and f"{piece.label}: {text}"
