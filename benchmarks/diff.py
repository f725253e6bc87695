"""`pigkit diff` on two stored results, beside DataComPy: `pip install datacompy`."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, generated, scaled

CHANGED = 7
# Each prints how many rows are equal.
DATACOMPY = {
    "pandas": "import datacompy, pandas as frames, sys; Compare = datacompy.PandasCompare",
    "Polars": "import datacompy, polars as frames, sys; Compare = datacompy.PolarsCompare",
}
COMPARE = """
old, new = (getattr(frames, "read_" + name.rpartition(".")[2])(name) for name in sys.argv[1:])
print(f"{Compare(old, new, join_columns='id', rel_tol=1e-9).count_matching_rows():,}")
"""


def result(count: int, suffix: str, is_new: bool) -> Path:
    """Ten columns. The new side has the rows in another order, and an error of 0.01 in a few."""

    def write(path: Path) -> None:
        import duckdb

        error = f"if(id < {CHANGED * is_new}, 0.01, 0)::DOUBLE"
        rows = f"""
            SELECT id, 'user' || hash(id, 1) % 100000 AS who, 'city' || hash(id, 2) % 500 AS city,
                (DATE '2024-01-01' + (id % 366)::INT)::VARCHAR AS day, nullif(id % 20, 0)::INT AS items,
                (hash(id, 3) % 5000)::INT AS seconds, id * 7919 AS account, id % 3 = 0 AS paid,
                hash(id, 4) % 100000 / 100 + {error} AS fare, hash(id, 5) % 1000 / 7 AS score
            FROM (SELECT {f"range * 1000003 % {count}" if is_new else "range"} AS id FROM range({count}))
        """
        duckdb.sql(f"COPY ({rows}) TO '{path}' (FORMAT {suffix})")

    return generated(f"diff-{'new' if is_new else 'old'}-{count}.{suffix}", write)


def diffing(count: int, suffix: str) -> tuple[Command, list[Path]]:
    files = [result(count, suffix, is_new) for is_new in (False, True)]
    return Command([*PIGKIT, "diff", *files, "--key", "id"], exit_status=1), files


def beside_datacompy() -> Iterator[Figure]:
    count = scaled(5_000_000)

    def check(ours: Timing, peer: Timing) -> str:
        assert ours.text().split()[0] == peer.text().strip() == f"{count - CHANGED:,}".encode()
        return "the number of equal rows"

    for suffix, name in (("parquet", "Parquet"), ("csv", "CSV")):
        ours, files = diffing(count, suffix)
        for frames, goal in (("pandas", {"target": 2}), ("Polars", {"aim": 1})):
            peer = Command([sys.executable, "-c", DATACOMPY[frames] + COMPARE, *files])
            title = f"Comparing two {name} results of {count:,} rows and 10 columns, beside {frames}"
            yield compare(title, ours, peer, f"DataComPy on {frames}", check=check, **goal)


def memory() -> Iterator[Figure]:
    count = scaled(50_000_000)
    run = diffing(count, "parquet")[0]()
    assert run.text().startswith(f"{count - CHANGED:,} rows equal, {CHANGED} changed".encode())
    title = f"Peak memory for comparing two results of {count:,} rows"
    yield Figure(title, run.peak_mb, 2048, "a limit of 2 GB", target=1, aim=2, unit="MB")


CASES: dict[str, Case] = {"beside_datacompy": beside_datacompy, "memory": memory}
