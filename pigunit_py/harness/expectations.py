"""What a triple expects: each piece can say how a run differs from it, and rewrite itself to agree."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.harness.case import Case, is_litter
from pigunit_py.model import Result
from pigunit_py.rows import diff, tables, writing
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.parts import data_sets
from pigunit_py.rows.stored import Stored, outside_output


class Expectation(Protocol):
    @property
    def label(self) -> str:
        """The path in the triple."""

    @property
    def files(self) -> list[Path]:
        """Those that hold the expectation now."""

    def difference(self) -> str | None:
        """None if the run agrees. Raises PigkitError if the files cannot be read."""

    def agreeing(self) -> dict[str, bytes]:
        """The files, by their path in the triple, with which the run would agree."""


@dataclass(frozen=True)
class AliasRows:
    label: str
    files: list[Path]
    actual: Actual

    def difference(self) -> str | None:
        if not self.files:
            return f"there is no such file, and the alias has {diff.count_rows(len(self.actual.rows))}"
        return table_difference(tables.from_file(self.files[0], self.label), self.actual)

    def agreeing(self) -> dict[str, bytes]:
        path = Path(self.label)
        try:
            columns = tables.from_file(self.files[0], self.label).columns(self.actual.schema)
        except (PigkitError, IndexError):
            columns = None
        suffix, data = lossless(self.actual, path.suffix.lower(), columns)
        return {self.label if suffix == path.suffix.lower() else str(path.with_suffix(suffix)): data}


def table_difference(table: tables.Table, actual: Actual) -> str | None:
    return actual.only(table.columns(actual.schema)).difference(table.typed(actual.schema))


def lossless(actual: Actual, suffix: str, columns: list[int] | None = None) -> tuple[str, bytes]:
    """A file of the rows in a stable order: of the kind asked for, or .jsonl if that would lose something."""
    if suffix != ".jsonl":
        chosen = actual.only(columns)
        rows = [chosen.tidy(chosen.rows[position]) for position in chosen.stable_order()]
        data = writing.file_bytes(suffix, chosen.schema, rows)
        try:
            read_back = tables.from_bytes(data, suffix, "").typed(actual.schema)
            if Rules(ordered=True, tolerance=0).equality.same(tuple(read_back), tuple(rows)):
                return suffix, data
        except PigkitError:
            pass
    rows = [actual.tidy(actual.rows[position]) for position in actual.stable_order()]
    return ".jsonl", writing.file_bytes(".jsonl", actual.schema, rows)


@dataclass(frozen=True)
class StoredText:
    name: str  # below $OUTPUT
    files: list[Path]
    stored: Stored | None
    stored_names: list[str]
    elsewhere: list[str]  # the locations outside $OUTPUT that the script stores into

    @property
    def label(self) -> str:
        return f"output/{self.name}".rstrip("/")

    def difference(self) -> str | None:
        location = _location(self.name)
        if self.stored is None:
            hint = f" {suggestion(location, map(_location, self.stored_names))}" if self.stored_names else ""
            if self.elsewhere and not hint:
                hint = f" It stores into {', '.join(self.elsewhere)}; check that with expected/ALIAS.tsv."
            return f"the script stored nothing in {location}.{hint}"
        if not self.files:
            count = diff.count_rows(len(self.stored.actual.rows))
            return f"there is no such file, but the script stored {count} in {location}"
        parts = [tables.read_text(file, self.label, strict=False) for file in self.files]
        return self.stored.difference(parts, self.label)

    def agreeing(self) -> dict[str, bytes]:
        if self.stored is None:
            return {}
        is_also_folder = any(
            f"output/{name}".startswith(f"{self.label}/") for name in self.stored_names if name
        )
        return {f"{self.label}/part-00000" if is_also_folder else self.label: self.stored.stable_bytes()}


def _location(name: str) -> str:
    return f"$OUTPUT/{name}".rstrip("/")


def of_aliases(case: Case, result: Result) -> Iterator[Expectation]:
    for alias, relation in result.relations.items():
        actual = Actual.of(relation.schema, relation.rows, relation.order, case.rules)
        files = [case.expected[alias]] if alias in case.expected else []
        yield AliasRows(f"expected/{files[0].name if files else alias + '.tsv'}", files, actual)


def of_output(case: Case, result: Result) -> Iterator[Expectation]:
    actual = data_sets(result.output, [store.path for store in result.stores])
    expected = data_sets(case.output, also=[*(case.output / name for name in actual), *_underscored(case)])
    elsewhere = list(outside_output(result))
    for name in sorted(actual.keys() | expected.keys()):
        files = [file for file in expected.get(name, ()) if not is_litter(file) or name in actual]
        stored = None
        if name in actual:
            stored = Stored(result.output / name, actual[name], result, case.rules, _location(name))
        if files or stored:
            yield StoredText(name, files, stored, list(actual), elsewhere)


def _underscored(case: Case) -> Iterator[Path]:
    """What is expected under a name such as `_rejects`, as against the marks that Hadoop leaves."""
    for path in case.output.rglob("_*"):
        is_mark = path.name in ("_SUCCESS", "_logs", "_temporary")
        if not is_mark and not any(each.is_file() for each in path.parent.glob("part-*")):
            yield path


def replace_files(folder: Path, old: list[Path], new: dict[str, bytes]) -> None:
    """All is written before anything is removed, so an interruption loses nothing."""
    with tempfile.TemporaryDirectory(dir=folder, prefix=".update") as workshop:
        for number, data in enumerate(new.values()):
            Path(workshop, str(number)).write_bytes(data)
        for file in old:
            if str(file.relative_to(folder)) not in new:
                file.unlink()
        for number, name in enumerate(new):
            target = folder / name
            if target.is_dir():  # only what no comparison reads is left in it, such as _SUCCESS
                shutil.rmtree(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(Path(workshop, str(number)), target.resolve())
