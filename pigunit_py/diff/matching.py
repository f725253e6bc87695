"""Finds the rows that have no equal on the other side, in memory that does not grow with the results."""

import itertools
import pickle
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pyarrow as pa
from pyarrow import parquet

from pigunit_py.diff import digests
from pigunit_py.diff.sources import Lines, Source
from pigunit_py.model import BagOrders, Order, Row
from pigunit_py.rows import diff
from pigunit_py.rows import order as ordering
from pigunit_py.rows.equality import Equality
from pigunit_py.rows.ported import Columns

AT_ONCE = 20_000  # the most rows that Python holds for judging
_MEMORY = "500MB"  # DuckDB's; beyond it, it works on disk
_SECONDS_BETWEEN_REPORTS = 5
_T = TypeVar("_T")

Pair = tuple[Row | None, Row | None]  # the old row and the new
_Found = tuple[bool, Row]  # whether it is of the new side, and the row

# Old rows are numbered from 1 up and new ones from -1 down, so the signs of equal rows cancel. One row of
# either side stands for all its copies. Most buckets add up to nothing, and their rows need no grouping.
_DISCARD_EQUAL = """
    CREATE OR REPLACE TABLE left_over AS
    WITH placed AS NOT MATERIALIZED (
        SELECT number, {place} AS place, hash(place, digest) AS mixed, mixed >> 48 AS bucket FROM digests
    ),
    uneven AS (SELECT bucket FROM placed GROUP BY bucket HAVING sum(sign(number) * (mixed >> 1)::BIGINT) <> 0)
    SELECT min(number) AS number, place, sum(sign(number)) AS surplus
    FROM placed SEMI JOIN uneven USING (bucket) GROUP BY place, mixed HAVING surplus <> 0
"""
_LEFT_OVER = "SELECT abs(number) - 1, place, surplus FROM left_over WHERE (number < 0) = ? ORDER BY 1"
# No two equal rows lie on different sides of a gap. Inside a cluster, the old and the new take turns.
_IN_CLUSTERS = """
    WITH gaps AS (SELECT *, lag(spot, 1, spot) OVER (PARTITION BY shape ORDER BY spot) AS prior FROM spooled),
    clusters AS (
        SELECT *, count_if(spot - prior > reach) OVER (PARTITION BY shape ORDER BY spot) AS cluster FROM gaps
    )
    SELECT shape, cluster, is_new, row FROM clusters
    ORDER BY shape, cluster, row_number() OVER (PARTITION BY shape, cluster, is_new ORDER BY spot)
"""
_BY_KEY = """
    WITH turns AS (SELECT *, row_number() OVER (PARTITION BY key, is_new ORDER BY row) AS turn FROM spooled)
    SELECT one.row, other.row
    FROM (FROM turns WHERE NOT is_new) AS one FULL JOIN (FROM turns WHERE is_new) AS other USING (key, turn)
    ORDER BY key, turn
"""


class Matching:
    """Its rows have the shared columns. A row that was kept whole has nulls there, and then its text."""

    def __init__(
        self, sources: Sequence[Source], columns: Columns, equality: Equality, bags: BagOrders, folder: Path
    ) -> None:
        self.totals = [0, 0]  # of the old rows and the new
        self.may_overstate = False  # whether too many rows were nearly equal to try every pairing
        self._sources, self._columns, self._equality, self._bags = sources, columns, equality, bags
        self._folder, self._numbers = folder, itertools.count()
        self._reported = time.monotonic()
        settings: dict[str, Any] = {
            "memory_limit": _MEMORY,
            "temp_directory": str(folder),
            "autoinstall_known_extensions": False,
        }
        self._database = duckdb.connect(config=settings)
        self._database.execute("SET enable_progress_bar = false")

    def close(self) -> None:
        self._database.close()

    def unequal(self, key: Sequence[int]) -> Iterator[Pair]:
        """The rows with no equal. Two are paired if they share the key, or with no key if they look alike."""
        self._discard_equal(range(len(self._columns.pairs)))
        rest = self._judged((is_new, row) for is_new, _, row in self._left_over())
        if not key:
            return self._paired_by_looks(rest)
        keyed = (
            (repr([self.canonical(row)[at] for at in key]), is_new, pickle.dumps(row)) for is_new, row in rest
        )
        pairs = self._query(_BY_KEY, ["key", "is_new", "row"], keyed)
        return ((old and pickle.loads(old), new and pickle.loads(new)) for old, new in pairs)

    def first_out_of_order(self, order: Order) -> int | None:
        """For sides with the same rows. They are in one order if each place has the same sort key in both."""
        chosen = [*order.within, *order.key] if order.key else range(len(self._columns.pairs))
        ignored = set(range(len(self._columns.pairs))).difference(chosen)
        place = "row_number() OVER (PARTITION BY number < 0, group_digest ORDER BY abs(number))"
        self._discard_equal(
            chosen, place if order.within else "abs(number)", [*map(chosen.index, order.within)]
        )
        placed = (
            (is_new, (*(None if at in ignored else cell for at, cell in enumerate(row)), place))
            for is_new, place, row in self._left_over()
        )
        return min((row[-1] for _, row in self._judged(placed)), default=None)

    def canonical(self, row: Row) -> Row:
        result: Row = ordering.canonical(row, self._bags, self._equality)
        return result

    def with_bag_order(self, row: Row) -> Row:
        return ordering.split_sorted_bags(row, self._bags, self._equality) if self._bags else row

    def _discard_equal(self, chosen: Sequence[int], place: str = "0", group: Sequence[int] = ()) -> None:
        old, new = self._sources
        is_same_text = isinstance(old, Lines) and isinstance(new, Lines) and old.delimiter == new.delimiter
        by_line = is_same_text and place == "0" and len(old.schema) == len(new.schema)  # spares the splitting

        def cells(is_new: int) -> Iterator[list[Any]]:
            source, positions = self._sources[is_new], [self._columns.pairs[at][is_new] for at in chosen]
            return ([piece] if by_line else source.cells(piece, positions) for piece in source.pieces())

        for totals in digests.fill(self._database, [cells(0), cells(1)], group):
            self.totals = totals
            self._report(f"Read {totals[0]:,} old rows and {totals[1]:,} new")
        self._database.execute(_DISCARD_EQUAL.format(place=place))

    def _left_over(self) -> Iterator[tuple[bool, int, Row]]:
        """Reads the sides again, for the rows that DuckDB did not discard. Each comes with its place."""
        for is_new, source in zip((False, True), self._sources):
            wanted, start = _fetched(self._database.execute(_LEFT_OVER, [is_new])), 0
            waiting, pieces = next(wanted, None), source.pieces()
            while waiting:
                source.unwanted = waiting[0] - start
                piece, here, source.unwanted = next(pieces), [], 0
                while waiting and waiting[0] < start + len(piece):
                    here.append(waiting)
                    waiting = next(wanted, None)
                rows = source.values(piece, [number - start for number, _, _ in here]) if here else ()
                for (_, place, surplus), values in zip(here, rows):
                    yield from itertools.repeat(
                        (surplus < 0, place, self._typed(values, is_new)), abs(surplus)
                    )
                start += len(piece)

    def _typed(self, values: Sequence[Any] | bytes, is_new: bool) -> Row:
        if isinstance(values, bytes):
            return (None,) * len(self._columns.pairs) + (values,)
        if all(source.tells_null_from_empty for source in self._sources):
            return self._columns.row(values, is_new)
        return tuple(map(_without_empty_text, self._columns.row(values, is_new)))

    def _judged(self, rows: Iterable[_Found]) -> Iterator[_Found]:
        """Those that the tests' rules cannot pair either. DuckDB's sort brings the candidates together."""
        placed = (
            (*self._equality.place(self.with_bag_order(row)), is_new, pickle.dumps(row))
            for is_new, row in rows
        )
        in_order = self._query(_IN_CLUSTERS, ["shape", "spot", "reach", "is_new", "row"], placed)
        for _, cluster in itertools.groupby(in_order, key=lambda record: record[:2]):
            waiting: list[_Found] = []
            for part in _in_parts((is_new, pickle.loads(row)) for _, _, is_new, row in cluster):
                waiting = self._unmatched(waiting + part)
                given_up, waiting = waiting[:-AT_ONCE], waiting[-AT_ONCE:]
                self.may_overstate |= len({is_new for is_new, _ in given_up}) > 1
                yield from given_up
            yield from waiting

    def _unmatched(self, rows: list[_Found]) -> list[_Found]:
        sides = [[at for at, (is_new, _) in enumerate(rows) if is_new == side] for side in (False, True)]
        if not all(sides):
            return rows
        left = self._equality.unmatched(
            *([self.with_bag_order(rows[at][1]) for at in side] for side in sides)
        )
        return [rows[at] for at in sorted(side[each] for side, rest in zip(sides, left) for each in rest)]

    def _paired_by_looks(self, rows: Iterator[_Found]) -> Iterator[Pair]:
        few = list(itertools.islice(rows, AT_ONCE + 1))
        if len(few) > AT_ONCE:
            return ((None, row) if is_new else (row, None) for is_new, row in itertools.chain(few, rows))
        old, new = (sorted((row for is_new, row in few if is_new == side), key=repr) for side in (0, 1))
        changed, missing, extra = diff.pair_changed(old, new, self._equality)
        return iter([*changed, *((row, None) for row in missing), *((None, row) for row in extra)])

    def _query(self, sql: str, names: list[str], records: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Runs `sql` on the records, which it calls `spooled`."""
        file, count, writer = self._folder / f"{next(self._numbers)}.parquet", 0, None
        for part in _in_parts(records):
            batch = pa.record_batch(list(map(pa.array, zip(*part))), names)
            writer = writer or parquet.ParquetWriter(file, batch.schema, use_dictionary=False)
            writer.write_batch(batch)
            self._report(f"Set aside {(count := count + len(part)):,} rows for a closer look")
        if writer:
            writer.close()
            self._database.read_parquet(str(file)).create_view("spooled")
            for done, record in enumerate(_fetched(self._database.execute(sql))):
                self._report(f"Looked at {done:,} of {count:,} rows") if done % AT_ONCE == 0 else None
                yield record
            file.unlink()

    def _report(self, progress: str) -> None:
        if time.monotonic() > self._reported + _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            print(progress, file=sys.stderr, flush=True)


def _without_empty_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_empty_text(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(_without_empty_text, value))
    return None if value in ("", b"") else value


def _fetched(cursor: Any) -> Iterator[Any]:
    while records := cursor.fetchmany(2048):
        yield from records


def _in_parts(items: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(items)
    while part := list(itertools.islice(rest, AT_ONCE)):
        yield part
