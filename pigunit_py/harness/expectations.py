"""What a triple expects. Each expectation can say how a run differs from it, and what file would agree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.harness import sorting
from pigunit_py.harness.case import Case, is_junk_file
from pigunit_py.model import Relation, Result
from pigunit_py.rows import diff, tables, writing
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.parquet import COLUMNAR
from pigunit_py.rows.parts import data_sets
from pigunit_py.rows.stored import Stored, outside_output


@dataclass(frozen=True)
class AliasRows:
    """A file in expected/."""

    alias: str
    files: list[Path]  # the one file, or none if --update has yet to write it
    relation: Relation
    actual: Actual

    @property
    def label(self) -> str:
        return f"expected/{self.files[0].name if self.files else self.alias + '.tsv'}"

    @property
    def is_empty(self) -> bool:
        return not self.actual.rows

    def difference(self) -> str | None:
        """None if the run agrees. Raises PigkitError if the file cannot be read."""
        if not self.files:
            return f"there is no such file, and the alias has {diff.count_rows(len(self.actual.rows))}"
        return table_difference(tables.from_file(self.files[0], self.label), self.actual)

    def agreeing(self) -> tuple[str, bytes]:
        """The file with which the run would agree: its path in the triple, and its content."""
        path = Path(self.label)
        suffix, data = lossless(self.actual, path.suffix.lower(), self._columns())
        return self.label if suffix == path.suffix.lower() else str(path.with_suffix(suffix)), data

    def sorts(self) -> Iterable[sorting.Sort]:
        bags = self.relation.bag_orders
        if bags and (columns := self._columns()) is not None:
            bags = {path: order for path, order in bags.items() if path[0] in columns}
        return sorting.of_result(f"expected/{self.alias}", replace(self.relation, bag_orders=bags))

    def _columns(self) -> list[int] | None:
        """The columns that the file's header names. None means all, also if the file cannot be read."""
        try:
            return (
                tables.from_file(self.files[0], self.label).columns(self.actual.schema)
                if self.files
                else None
            )
        except PigkitError:
            return None


def table_difference(table: tables.Table, actual: Actual) -> str | None:
    return actual.only(table.columns(actual.schema)).difference(table.typed(actual.schema))


def lossless(actual: Actual, suffix: str, columns: list[int] | None = None) -> tuple[str, bytes]:
    """A file of the rows in a stable order: of the kind asked for, or .jsonl if that would lose something."""
    if suffix not in (".jsonl", *COLUMNAR):
        chosen = actual.only(columns)
        rows = [chosen.canonical(chosen.rows[position]) for position in chosen.stable_order()]
        data = writing.file_bytes(suffix, chosen.schema, rows)
        try:
            read_back = tables.from_bytes(data, suffix, "").typed(actual.schema)
            if Rules(ordered=True, tolerance=0).equality.same(tuple(read_back), tuple(rows)):
                return suffix, data
        except PigkitError:
            pass
    rows = [actual.canonical(actual.rows[position]) for position in actual.stable_order()]
    return ".jsonl", writing.file_bytes(".jsonl", actual.schema, rows)


@dataclass(frozen=True)
class StoredText:
    """A file or folder of part files in output, with the same methods as AliasRows."""

    name: str  # below $OUTPUT
    files: list[Path]
    stored: Stored | None  # None if the script stored nothing there
    stored_names: list[str]
    elsewhere: list[str]  # the locations outside $OUTPUT that the script stores into

    @property
    def label(self) -> str:
        return f"output/{self.name}".rstrip("/")

    @property
    def is_empty(self) -> bool:
        return not (self.stored and self.stored.actual.rows)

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

    def agreeing(self) -> tuple[str, bytes] | None:
        if self.stored is None:
            return None
        is_also_folder = any(
            f"output/{name}".startswith(f"{self.label}/") for name in self.stored_names if name
        )
        return f"{self.label}/part-00000" if is_also_folder else self.label, self.stored.stable_bytes()

    def sorts(self) -> Iterable[sorting.Sort]:
        return sorting.of_result(self.label, self.stored.planned) if self.stored else ()


Expectation = AliasRows | StoredText
Difference = tuple[Expectation, str]


def differences(pieces: Iterable[Expectation]) -> list[Difference]:
    found = []
    for piece in pieces:
        try:
            if text := piece.difference():
                found.append((piece, f"{piece.label}: {text}"))
        except PigkitError as error:
            found.append((piece, str(error)))
    return found


def _location(name: str) -> str:
    return f"$OUTPUT/{name}".rstrip("/")


def of_case(case: Case, result: Result) -> list[Expectation]:
    return [*(of_output(case, result) if case.output.exists() else ()), *of_aliases(case, result)]


def of_aliases(case: Case, result: Result) -> list[Expectation]:
    pieces: list[Expectation] = []
    for alias, relation in result.relations.items():
        actual = Actual.of(relation.schema, relation.rows, relation.order, case.rules, relation.bag_orders)
        pieces.append(
            AliasRows(alias, [case.expected[alias]] if alias in case.expected else [], relation, actual)
        )
    return pieces


def of_output(case: Case, result: Result) -> list[Expectation]:
    actual = data_sets(result.output, [store.path for store in result.stores])
    expected = data_sets(case.output, also=[*(case.output / name for name in actual), *_underscored(case)])
    elsewhere = list(outside_output(result))
    pieces: list[Expectation] = []
    for name in sorted(actual.keys() | expected.keys()):
        files = [
            file
            for file in expected.get(name, ())
            if not is_junk_file(file) or (name in actual and file == case.output / name)
        ]
        stored = None
        if name in actual:
            stored = Stored(result.output / name, actual[name], result, case.rules, _location(name))
        if files or stored:
            pieces.append(StoredText(name, files, stored, list(actual), elsewhere))
    return pieces


def _underscored(case: Case) -> Iterator[Path]:
    """Expected results with a name such as `_rejects`. Hadoop's own marker files are not results."""
    for path in case.output.rglob("_*"):
        is_mark = path.name in ("_SUCCESS", "_logs", "_temporary")
        if not is_mark and not any(each.is_file() for each in path.parent.glob("part-*")):
            yield path
