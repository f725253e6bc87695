"""What a real run gives for an alias."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pigunit_py.engine import batches
from pigunit_py.harness.results import ResultRows, Rows, Run
from pigunit_py.interactive import frames
from pigunit_py.interactive.display import FIRST_ROWS, Preview
from pigunit_py.model import Relation, Row
from pigunit_py.rows.fixture_columns import column_names


class Table(Sequence[Row], ResultRows):
    """Behaves as the fixture's Rows, but makes tuples only on demand, which `to_pandas` avoids."""

    def __init__(self, name: str, relation: Relation, run: Run) -> None:
        self.name = name
        self.schema = relation.schema
        self.columns = column_names(relation.schema or ())
        self._relation = relation
        self._batches = relation.batches
        self._run = run

    def _columns(self, for_pandas: bool) -> Sequence[Any]:
        if {len(columns) for _, columns in self._batches} != {len(self.schema or ())} or not self.schema:
            return super()._columns(for_pandas)
        pieces = zip(*(columns for _, columns in self._batches))
        if for_pandas:
            return list(map(frames.for_pandas, pieces, (field.type for field in self.schema)))
        return list(map(frames.values, pieces))

    @property
    def sorted_by(self) -> list[str] | None:
        return Rows(self.name, self._relation, self._run).sorted_by

    def select(self, *columns: str) -> Rows:
        return self._rows.select(*columns)

    def explain(
        self, expected: Any, ordered: bool | None = None, tolerance: float | None = None
    ) -> str | None:
        return self._rows.explain(expected, ordered, tolerance)

    def count(self, value: Any) -> int:
        return self._rows.count(value)

    def __contains__(self, row: object) -> bool:
        return row in self._rows

    def __eq__(self, expected: object) -> bool:
        return self._rows.__eq__(expected._rows if isinstance(expected, Table) else expected)

    def __len__(self) -> int:
        return sum(count for count, _ in self._batches)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._rows[index]

    def __repr__(self) -> str:
        return repr(self.preview())

    def _repr_html_(self) -> str:
        return self.preview()._repr_html_()

    def preview(self, most: int = FIRST_ROWS) -> Preview:
        return Preview(self.name, self.schema, batches.rows(self._batches, most), len(self))

    @functools.cached_property
    def _rows(self) -> Rows:
        return Rows(self.name, replace(self._relation, rows=batches.rows(self._batches)), self._run)
