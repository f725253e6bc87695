"""What `pig.run` gives back."""

import os
import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pigkit.values import Misfit
from pigkit.values.arrays import is_arrow
from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.harness import sorting
from pigunit_py.harness.expectations import lossless, table_difference
from pigunit_py.harness.session import Session
from pigunit_py.model import Job, PigError, Relation, Result, Row, Schema, Store
from pigunit_py.rows import order, tables
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.data_frames import Exportable
from pigunit_py.rows.fixture_columns import column_names, positions
from pigunit_py.rows.parts import data_sets
from pigunit_py.rows.stored import Stored, outside_output
from pigunit_py.rows.typed import NotAValue, row_converter
from pigunit_py.script import failure
from pigunit_py.script.locations import without_file_scheme


class ResultRows(Exportable):
    """The rows that a run gives for an alias or a location, in a test or outside pytest."""

    @abstractmethod
    def explain(
        self, expected: Any, ordered: bool | None = None, tolerance: float | None = None
    ) -> str | None:
        """The diff against a list of rows or a file of them. None if they agree."""


class Rows(list[Row], ResultRows):
    """A list of tuples whose `==` compares as a triple does."""

    def __init__(self, name: str, relation: Relation, run: "Run") -> None:
        super().__init__(relation.rows)
        self.name = name
        self.schema = relation.schema
        self._relation = relation
        self._run = run

    @property
    def columns(self) -> list[str]:
        return column_names(self.schema or ())

    @property
    def sorted_by(self) -> list[str] | None:
        """The sort key's columns. None unless the script sorts all rows, and [] if it drops one of them."""
        if self._relation.order is None or self._relation.order.within:
            return None
        return [sorting.column_name(self.schema or (), index) for index in self._relation.order.key or ()]

    def select(self, *columns: str) -> "Rows":
        """Only these columns."""
        __tracebackhide__ = True
        return Rows(
            self.name, order.select(replace(self._relation, rows=self), self._positions(columns)), self._run
        )

    def __eq__(self, expected: Any) -> bool:
        if not is_table(expected):
            return NotImplemented
        try:
            return (
                table_difference(tables.from_python("expected", expected), self._actual(self._run.rules))
                is None
            )
        except PigkitError as error:
            # Objects such as pytest.approx and mock.ANY are no Pig values, so they use their own `==`.
            return isinstance(error.__cause__, NotAValue) and list(self) == list(expected)

    def __ne__(self, expected: object) -> bool:
        return not self == expected

    def __contains__(self, row: object) -> bool:
        __tracebackhide__ = True
        return self.count(row) > 0

    def count(self, row: Any) -> int:
        """Compares as `==` does. Python's own rules would not find "bo" in an untyped column of b"bo"."""
        __tracebackhide__ = True
        actual = self._actual(self._run.rules)
        try:
            wanted = row_converter(actual.schema)(row)
        except NotAValue:
            return super().count(row)
        except Misfit as error:
            raise PigkitError(f"{self.name}: {error}") from None
        found = actual.count(wanted)
        # Otherwise `{"name": "bo"} not in rows` would pass although a row has that name.
        if not found and isinstance(row, Mapping) and 0 < len(row) < len(actual.schema):
            named = self._positions(row)
            if actual.only(named).count(tuple(wanted[index] for index in named)):
                raise PigkitError(
                    f"{self.name}: a row has {row!r}, but its other columns are not null. "
                    f"Name them all, or look in .select({', '.join(map(repr, row))})."
                )
        return found

    def explain(
        self, expected: Any, ordered: bool | None = None, tolerance: float | None = None
    ) -> str | None:
        rules = self._run.rules
        rules = Rules(
            rules.ordered if ordered is None else ordered, rules.tolerance if tolerance is None else tolerance
        )
        try:
            if isinstance(expected, str | os.PathLike):
                table = tables.from_file(self._run.find(expected), os.fspath(expected))
            else:
                table = tables.from_python("expected", expected)
            text = table_difference(table, self._actual(rules))
        except PigkitError as error:
            if isinstance(error.__cause__, NotAValue):
                return (
                    None if list(self) == list(expected) else f"{self.name}: {list(self)[:20]} != {expected}"
                )
            text = str(error)
        if text is None:
            return None
        suffix, data = lossless(self._actual(rules), ".tsv")
        kept = self._run.session.evidence_folder() / f"actual{suffix}"
        kept.write_bytes(data)
        return f"{self.name}: {text}\nActual rows: {kept}"

    def _actual(self, rules: Rules) -> Actual:
        return Actual.of(self.schema, self, self._relation.order, rules, self._relation.bag_orders)

    def _positions(self, columns: Iterable[str]) -> list[int]:
        __tracebackhide__ = True
        try:
            return positions(self.schema or (), columns)
        except Misfit as error:
            raise PigkitError(f"{self.name}: {error}") from None


def is_table(value: object) -> bool:
    """Whether `==` takes this for rows: a list, a table or an array."""
    return isinstance(value, list) or hasattr(value, "__array__") or is_arrow(value)


def assert_rows(
    rows: ResultRows,
    expected: Iterable[Any] | str | os.PathLike[str],
    *,
    ordered: bool | None = None,
    tolerance: float | None = None,
) -> None:
    """Fails with a diff unless `rows` agree with a list of rows, or with a file of rows."""
    __tracebackhide__ = True
    if not isinstance(rows, ResultRows):
        raise TypeError("assert_rows takes run[alias] or run.stored() first, and then what is expected")
    if isinstance(expected, Iterator):  # it is read twice if the rows differ
        expected = list(expected)
    if text := rows.explain(expected, ordered, tolerance):
        raise AssertionError(text)


class Run:
    """A script that has run. `run[alias]` gives an alias's rows."""

    def __init__(self, session: Session, job: Job, rules: Rules) -> None:
        __tracebackhide__ = True
        self.session = session
        self.rules = rules
        self._job = job
        first = self._first = self._run(job)
        self._relations = dict(first.relations)
        self.aliases: list[str] = first.defined
        self.stores: list[Store] = first.stores
        self.log: Path = first.log
        self.warnings: list[str] = list(first.warnings)
        self.counters: dict[str, dict[str, int]] = first.counters

    @property
    def output(self) -> Path:
        self._first.checked.paths.add(self._first.output)
        return self._first.output

    @property
    def stdout(self) -> str:
        self._first.checked.stdout = True
        return self._first.stdout

    def __getitem__(self, alias: str) -> Rows:
        """An alias that was neither stored nor asked for costs another run of the script."""
        __tracebackhide__ = True
        rows = Rows(alias, self._relation(alias), self)
        self._first.checked.aliases.add(alias)
        return rows

    def _relation(self, alias: str) -> Relation:
        __tracebackhide__ = True
        if alias not in self._relations:
            self._add(self._run(replace(self._job, aliases=[alias])))
        return self._relations[alias]

    def __contains__(self, alias: str) -> bool:
        return alias in self.aliases

    __iter__ = None  # or Python would iterate by asking for the aliases 0, 1, 2...

    def __repr__(self) -> str:
        return f"<Run of {self._job.script.name if isinstance(self._job.script, Path) else 'Pig Latin'}>"

    def schema(self, alias: str) -> Schema | None:
        __tracebackhide__ = True
        return self._relation(alias).schema

    def stored(self, location: str = "") -> Rows:
        """The rows in `$OUTPUT`, in `$OUTPUT/location`, or at a location as the script's STORE names it."""
        __tracebackhide__ = True
        return Rows(location or "$OUTPUT", self._stored(location).relation, self)

    def stored_text(self, location: str = "") -> str:
        """The part files there, decompressed and joined."""
        __tracebackhide__ = True
        return self._stored(location).text

    def find(self, path: str | os.PathLike[str]) -> Path:
        return find(path, self._job.folders)

    def _stored(self, location: str) -> Stored:
        __tracebackhide__ = True
        paths = [store.path for store in self.stores]
        places = {name: self._first.output / name for name in data_sets(self._first.output, paths)}
        if not location.startswith("$OUTPUT"):
            places |= outside_output(self._first)
        path = places[_only_place(location, list(places))]
        if not path.exists():
            raise PigkitError(f"The script moved or removed what it stored in '{location}'. Use run[alias].")
        self._first.checked.paths.add(path)
        files = [file for files in data_sets(path, [path]).values() for file in files]
        return Stored(path, files, self._first, self.rules, location or "$OUTPUT")

    def _run(self, job: Job) -> Result:
        __tracebackhide__ = True
        try:
            return self.session.run(job)
        except PigError as error:
            if (reason := _without_code(error.cause)) == error.cause:
                raise
            # pytest shows the whole error as the cause of this one, where `match=` does not look.
            shorter = PigError(error.cause, error.log, error.printed, reason)
            shorter.need, shorter.advice = error.need, error.advice
            raise shorter from error.with_traceback(None)

    def _add(self, result: Result) -> None:
        """Merges in a later run. Pig runs only what is asked for, so it may add warnings and counters."""
        self._relations |= result.relations
        self.warnings += [warning for warning in result.warnings if warning not in self.warnings]
        for group, counts in result.counters.items():
            self.counters[group] = counts | self.counters.get(group, {})


def _only_place(location: str, names: list[str]) -> str:
    """The name of the stored result that is `location`, or else that ends in it."""
    __tracebackhide__ = True
    wanted = re.sub(r"^\$OUTPUT/?", "", location).rstrip("/")
    if wanted.startswith("file:"):
        wanted = posixpath.normpath(without_file_scheme(wanted))
    if wanted in names:
        return wanted
    fitting = [name for name in names if wanted and name.rstrip("/").endswith(f"/{wanted}")]
    if not fitting:
        hint = suggestion(wanted, [name or "$OUTPUT" for name in names])
        raise PigkitError(f"The script has no STORE into '{location or '$OUTPUT'}'. {hint}")
    if len(fitting) > 1:
        raise PigkitError(f"'{location}' could mean {' or '.join(fitting)}.")
    return fitting[0]


def _without_code(cause: str) -> str:
    """Cuts out quoted code, where a test could find the words of an error that never happened.

    File names, line numbers and quotations of a single word stay.
    """
    for start, end in reversed(failure.quotations(cause)):
        quoted = cause[start:end]
        if quoted.lstrip().startswith(("File ", "... ")):
            quoted = "".join(line for line in quoted.splitlines(True) if not line.startswith("    "))
        elif not re.fullmatch(r"\W?\w+\W?", quoted):
            quoted = "..."
        cause = cause[:start] + quoted + cause[end:]
    return cause


def find(path: str | os.PathLike[str], folders: Sequence[Path]) -> Path:
    __tracebackhide__ = True
    for folder in folders:
        if os.path.exists(folder / path):  # Path.exists raises for a name that is too long
            return folder / path
    where = "" if Path(path).is_absolute() else f" in {' or '.join(map(str, folders))}"
    raise PigkitError(f"There is no '{os.fspath(path)}'{where}.")
