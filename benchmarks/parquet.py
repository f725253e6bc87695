"""Parquet, beside the same rows through PigStorage; and ORC, beside OrcStorage."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import Case, Figure, PigJob, compare, generated, scaled
from pigunit_py.runtime import hive

# Five columns of each kind. A twentieth of the values of the later ones are null.
KINDS = {"long": "id", "chararray": "city", "double": "fare", "int": "count"}
COLUMNS = {name + str(copy or ""): kind for copy in range(5) for kind, name in KINDS.items()}
GROUP_ROWS = 100_000
FIRST_ID = 10**12
LOADER = "USING org.pigkit.Loader('loaders/{}.py')"
AS_TEXT = f"AS ({', '.join(f'{name}:{kind}' for name, kind in COLUMNS.items())})"
THREE_COLUMNS = """
    three = FOREACH trips GENERATE id, city2, fare3;
    some = FILTER three BY id % 1000 == 0;
    STORE some INTO '$OUTPUT';
"""


def trips(count: int, suffix: str) -> Path:
    """One row group is drawn, and written again and again with new ids."""

    def write(path: Path) -> None:
        import pyarrow as pa
        from pyarrow import csv, orc, parquet

        chance, rows = random.Random(7), min(count, GROUP_ROWS)
        words = [
            "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(4, 12)))
            for _ in range(5000)
        ]
        pools: dict[str, list[Any]] = {
            "long": list(range(0, 10**9, 9973)),
            "chararray": words,
            "double": [cents / 100 for cents in range(1, 100_000)],
            "int": list(range(500)),
        }
        types = {"long": pa.int64(), "chararray": pa.string(), "double": pa.float64(), "int": pa.int32()}
        group = pa.table(
            {
                name: pa.array(
                    chance.choices(pools[kind] + [None] * (len(pools[kind]) // 19), k=rows), types[kind]
                )
                for name, kind in COLUMNS.items()
            }
        )
        as_text = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        writers: dict[str, Callable[[], Any]] = {
            "tsv": lambda: csv.CSVWriter(path, group.schema, write_options=as_text),
            "parquet": lambda: parquet.ParquetWriter(path, group.schema),
            # Hive's defaults.
            "orc": lambda: orc.ORCWriter(path, compression="zlib", dictionary_key_size_threshold=0.8),
        }
        with writers[suffix]() as writer:
            for start in range(0, count, rows):
                writer.write(group.set_column(0, "id", pa.array(range(start, start + rows)))[: count - start])

    return generated(f"trips-{count}.{suffix}", write)


def loading(count: int, kind: str = "parquet", **settings: Any) -> PigJob:
    script = f"REGISTER '$PIGKIT/pigkit.jar'; trips = LOAD '$INPUT' {LOADER.format(kind)};{THREE_COLUMNS}"
    return PigJob(script, {"INPUT": trips(count, kind)}, **settings)


def three_columns() -> Iterator[Figure]:
    count = scaled(5_000_000)
    peer = PigJob(f"trips = LOAD '$INPUT' {AS_TEXT};{THREE_COLUMNS}", {"INPUT": trips(count, "tsv")})
    title = f"3 of 20 columns of {count:,} Parquet rows"
    yield compare(title, loading(count), peer, "the same rows through `PigStorage`", target=1.3, aim=2)


def orc_columns() -> Iterator[Figure]:
    count = scaled(5_000_000)
    hive.class_path()  # downloading is not part of the job
    script = f"trips = LOAD '$INPUT' USING OrcStorage();{THREE_COLUMNS}"
    peer = PigJob(script, {"INPUT": trips(count, "orc")}, with_hive=True)
    yield compare(
        f"3 of 20 columns of {count:,} ORC rows", loading(count, "orc"), peer, "`OrcStorage`", target=1.5
    )


def sorted_events(count: int) -> Path:
    def write(path: Path) -> None:
        import numpy as np
        import pyarrow as pa
        from pyarrow import parquet

        chance = np.random.default_rng(7)
        cities = pa.array([f"city {number}" for number in range(5000)])
        table = pa.table(
            {
                "id": np.arange(count) + FIRST_ID,
                "city": cities.take(chance.integers(5000, size=count)),
                "fare": chance.integers(100_000, size=count) / 100,
            }
        )
        parquet.write_table(table, path)

    return generated(f"events-{count}.parquet", write)


def range_filter() -> Iterator[Figure]:
    count = scaled(20_000_000)
    first = FIRST_ID + count * 9 // 10
    script = f"""REGISTER '$PIGKIT/pigkit.jar'; events = LOAD '$INPUT' {LOADER.format("parquet")};
        ten = FILTER events BY id >= {first}L AND id < {first + 10}L; STORE ten INTO '$OUTPUT';"""
    params = {"INPUT": sorted_events(count)}
    scan = PigJob(script, params, {"pig.optimizer.rules.disabled": "PredicatePushdownOptimizer"})
    title = f"10 rows by a range filter, from {count:,} sorted Parquet rows of 3 columns"
    yield compare(title, PigJob(script, params), scan, "the full scan", target=4, aim=8)


def memory() -> Iterator[Figure]:
    count = scaled(5_000_000)
    small, large = (loading(rows, java_options=["-Xmx128m"])() for rows in (count // 10, count))
    title = f"Peak memory for 3 columns of {count:,} Parquet rows, in a 128 MB heap"
    yield Figure(title, large.peak_mb, small.peak_mb, "a tenth of the rows", unit="MB")


CASES: dict[str, Case] = {
    "three_columns": three_columns,
    "orc_columns": orc_columns,
    "range_filter": range_filter,
    "memory": memory,
}
