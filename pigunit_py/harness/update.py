"""--update: makes a triple's files agree with a run, and reports every file that it writes or removes."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.harness import sorting
from pigunit_py.harness.case import Case
from pigunit_py.harness.expectations import AliasRows, Difference, Expectation

# A part file as Hadoop names it, or a file of rows. Any other name, such as `old`, may as well be a note's.
_RESULT = re.compile(
    r"part-([mr]-|v\d+-o\d+-r-)?\d+(\.(gz|bz2|deflate))?|(?i:(?!_|readme|note|todo).*\.(tsv|csv|jsonl?))"
)


@dataclass(frozen=True)
class _Change:
    path: Path
    content: bytes | None  # None removes the file
    report: str


def update(
    case: Case, differences: Sequence[Difference], sorts: list[sorting.Sort], shown: Callable[[Path], str]
) -> Iterator[str]:
    """Yields a line for each change once it is made, so that a failure half-way hides none."""
    changes = list(_result_changes(case, differences, shown))
    if set(sorts) != set(case.sorts):
        changes.append(_record_change(case, sorts, shown))
    if not changes:
        return
    path = case.folder
    try:
        # New content is on the disk before anything is removed, so a full disk loses nothing.
        with tempfile.TemporaryDirectory(dir=case.folder, prefix=".update") as temporary:
            staged = {}
            for number, change in enumerate(changes):
                if change.content is not None:
                    staged[change.path] = Path(temporary, str(number))
                    staged[change.path].write_bytes(change.content)
            for change in sorted(changes, key=lambda each: each.content is not None):
                path = change.path
                if change.content is None:
                    path.unlink()
                else:
                    _move(staged[path], path)
                yield change.report
    except OSError as error:
        raise PigkitError(f"Cannot update {shown(path)}: {error.strerror}.") from error


def _result_changes(
    case: Case, differences: Sequence[Difference], shown: Callable[[Path], str]
) -> Iterator[_Change]:
    outdated = {file for piece, _ in differences for file in piece.files}
    new_files = [piece.agreeing() for piece, _ in differences]
    targets = [case.folder / name for name, _ in filter(None, new_files)]

    def removal(file: Path, reason: str) -> _Change:
        _refuse_link_to_input(case, file.parent, shown)
        if not _is_result(file, case, targets):
            raise PigkitError(
                f"The script does not store {shown(file)}, and --update removes no file that may be a note. "
                "Remove it, or move it out of output/. Nothing was changed."
            )
        return _Change(file, None, f"removed {shown(file)}: {reason}")

    for (piece, text), new_file in zip(differences, new_files):
        if new_file is None:
            for file in piece.files:
                change = removal(file, "the script no longer stores it")
                # Only its name says that it was a result, so it may be the user's own table.
                copy = shutil.copy(file, tempfile.mkdtemp(prefix="pigkit-removed-"))
                yield replace(change, report=f"{change.report}; a copy is {copy}")
            continue
        name, content = new_file
        target = _target(case.folder / name, outdated)
        _refuse_link_to_input(case, target, shown)
        for file in piece.files:
            if file != target:
                yield removal(file, f"its rows are now in {shown(target)}")
        detail = text.removeprefix(piece.label) if piece.files else ""
        report = f"{'updated' if target in outdated else 'wrote'} {shown(target)}{detail}"
        yield _Change(target, content, report + (_no_rows(piece, case, shown) if piece.is_empty else ""))


def _target(path: Path, outdated: set[Path]) -> Path:
    """A folder of part files becomes one file, unless it holds other files too."""
    stays = any(not each.is_dir() and each not in outdated for each in path.rglob("*"))
    return path / "part-00000" if stays else path


def still_unfilled(case: Case, pieces: Sequence[Expectation], shown: Callable[[Path], str]) -> list[str]:
    """A warning for each empty .csv that --update left empty, because its alias has no rows."""
    empty = [each for each in pieces if isinstance(each, AliasRows) and each.is_empty]
    return [
        _no_rows(piece, case, shown).strip()
        for piece in empty
        for file in piece.files
        if file.suffix == ".csv" and file.exists() and not file.stat().st_size
    ]


def _no_rows(piece: Expectation, case: Case, shown: Callable[[Path], str]) -> str:
    label = shown(case.folder / piece.label)
    return f"\n{label} has no rows, so it checks little. Give the script rows that reach it."


def _is_result(file: Path, case: Case, targets: Sequence[Path]) -> bool:
    """Whether a file that the run has no use for was a result once, rather than somebody's note."""
    if case.output not in file.parents or any(target.is_relative_to(file) for target in targets):
        return True
    return bool(_RESULT.fullmatch(file.name))


def _refuse_link_to_input(case: Case, target: Path, shown: Callable[[Path], str]) -> None:
    real = target.resolve()
    if any(real.is_relative_to((case.folder / name).resolve()) for name in ("input", "given")):
        raise PigkitError(
            f"{shown(target)} is a link to this triple's input, which --update would overwrite. "
            "Replace the link with a file. Nothing was changed."
        )


def _record_change(case: Case, sorts: list[sorting.Sort], shown: Callable[[Path], str]) -> _Change:
    path = case.folder / "case.toml"
    lines = [f"{'updated' if path.exists() else 'wrote'} {shown(path)}:"]
    lines += [
        f"  the script need no longer sort {sort}" for sort in case.sorts if any(sorting.lost([sort], sorts))
    ]
    lines += [f"  the script must sort {sort}" for sort in sorts if sort not in case.sorts]
    return _Change(path, sorting.recorded_in(path, sorts), "\n".join(lines))


def _move(staged: Path, target: Path) -> None:
    target = target.resolve()  # a link stays a link
    if target.is_dir():  # its files were removed one by one; rmdir fails if anything else is left
        for folder in [*sorted(target.rglob("*"), reverse=True), target]:
            folder.rmdir()
    elif target.exists():
        shutil.copymode(target, staged)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(staged, target)
