"""Reduces each row to a 64-bit digest, so that equal rows can be found without holding them."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import duckdb
import polars
import pyarrow as pa

from pigunit_py.diff.exact_arrays import exact

_Cells = list[Any]  # an Arrow array for each column
_PLAIN = (pa.bool_(), pa.int32(), pa.int64(), pa.float32(), pa.float64(), pa.string(), pa.large_string())


def fill(
    database: duckdb.DuckDBPyConnection, sides: Sequence[Iterator[_Cells]], group: Sequence[int]
) -> Iterator[list[int]]:
    """Makes the table `digests` of the old rows and the new. Yields how many of each it has read so far."""
    database.execute("CREATE OR REPLACE TABLE digests (number BIGINT, digest UBIGINT, group_digest UBIGINT)")
    firsts, totals = [list(itertools.islice(side, 1)) for side in sides], [0, 0]
    types = list(zip(*([array.type for array in cells] for first in firsts for cells in first)))
    is_plain = [each[0] == each[-1] and each[0] in _PLAIN for each in types]
    pieces = list(map(itertools.chain, firsts, sides))

    def add_next_piece(is_new: int) -> bool:
        if (cells := next(pieces[is_new], None)) is None:
            return False
        with database.cursor() as cursor:
            alike = [
                it if plain else _as_text(cursor, it, of) for it, plain, of in zip(cells, is_plain, types)
            ]
            sign, done = -1 if is_new else 1, totals[is_new]
            totals[is_new] += len(cells[0])
            numbers = pa.arange(sign * (done + 1), sign * (totals[is_new] + 1), sign)
            of_group = _digests([alike[at] for at in group]) if group else pa.nulls(len(numbers), pa.uint64())
            table = pa.table({"number": numbers, "digest": _digests(alike), "group_digest": of_group})
            cursor.register("piece", table).execute("INSERT INTO digests FROM piece")
        return True

    with ThreadPoolExecutor(2) as pool:
        while any(list(pool.map(add_next_piece, (0, 1)))):
            yield totals


def _as_text(cursor: duckdb.DuckDBPyConnection, array: Any, types: Sequence[Any]) -> Any:
    """Cells of two types are compared as text, since a cast to either could round them."""
    if array.type in (pa.binary(), pa.string()) and any(map(pa.types.is_timestamp, types)):
        with contextlib.suppress(pa.ArrowInvalid):  # Python judges the spellings that Arrow cannot read
            array = array.cast(pa.string()).cast(pa.timestamp("us", "UTC"))
    if array.type == pa.binary():
        return array
    cells = cursor.from_arrow(pa.table({"cell": exact(array)}))
    text = "cell" if str(cells.types[0]) == "BLOB" else "encode(cell::VARCHAR)"
    return pa.table(cells.select(duckdb.SQLExpression(text))).column(0)


def _digests(cells: _Cells) -> Any:
    """Polars hashes a struct's bytes as a whole. In DuckDB's hash, similar texts collide."""
    columns = [polars.Series(str(at), array) for at, array in enumerate(cells)]
    return polars.DataFrame(columns).to_struct().hash().to_arrow()
