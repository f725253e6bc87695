"""Pig from Python: a small query in a warm Pig(), and rows into pandas."""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas
import psutil

from benchmarks import PIGKIT, Case, Command, Figure, Timing, compare, generated, is_trial, scaled, scratch
from pigunit_py import Pig

_LOAD = "sales = LOAD '$INPUT' AS (id:long, shop:chararray, sold:int, price:double, day:chararray);\n"
_QUERY = _LOAD + "totals = FOREACH (GROUP sales BY shop) GENERATE group, SUM(sales.sold);\n"
_TYPES = {"id": "Int64", "shop": "string", "sold": "Int64", "price": "float64", "day": "string"}


def _sales(rows: int) -> Path:
    def write(path: Path) -> None:
        choose = random.Random(rows)
        with open(path, "w") as file:
            for _ in range(rows):
                sold = "" if choose.random() < 0.02 else choose.randrange(100)
                day = f"2024-{choose.randint(1, 12):02}-{choose.randint(1, 28):02}"
                price = choose.randrange(10**6) / 100
                file.write(f"{choose.getrandbits(62)}\tshop {choose.randrange(50)}\t{sold}\t{price}\t{day}\n")

    return generated(f"sales-{rows}.tsv", write)


def _timed(work: Callable[[], Any], keep: Callable[[Any, Path], object]) -> Timing:
    """Counts the CPU time of this process, and of the JVM that outlives the work."""

    def cpu_seconds() -> float:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return float(sum(sum(each.cpu_times()[:4]) for each in processes))

    cpu, start = cpu_seconds(), time.perf_counter()
    result = work()
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - cpu
    output = scratch() / "rows"
    keep(result, output)
    return Timing(seconds, cpu, 0, output)


def small_query() -> Iterator[Figure]:
    sales = _sales(1000)

    def write(rows: Any, path: Path) -> None:
        path.write_text("".join(f"{shop}\t{sold}\n" for shop, sold in rows))

    def warm() -> Timing:
        """The median of the 6th to 16th queries. The JVM ends here, since a Command waits for every child."""
        with Pig() as pig:
            runs = [
                _timed(lambda: list(pig.run(_QUERY, input=sales)["totals"]), write)
                for _ in range(2 if is_trial() else 16)
            ][1 if is_trial() else 5 :]
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def cold() -> Timing:
        folder = scratch()
        (folder / "query.pig").write_text(_QUERY + "STORE totals INTO 'output';")
        timing = Command([*PIGKIT, "pig", "-x", "local", "-p", f"INPUT={sales}", "query.pig"], cwd=folder)()
        return Timing(timing.seconds, timing.cpu_seconds, timing.peak_mb, folder / "output")

    yield compare("a small query in a warm `Pig()`", warm, cold, "`pig -x local`", target=8, aim=15)


def into_pandas() -> Iterator[Figure]:
    """Both sides run in the same warm JVM, so only the way from an alias to a DataFrame differs."""
    rows = scaled(1_000_000)
    sales = _sales(rows)

    def fetched() -> Any:
        return pig.run(_LOAD, input=sales)["sales"].to_pandas()

    def stored() -> Any:
        output = scratch() / "output"
        pig.run(_LOAD + "STORE sales INTO '$OUTPUT';", input=sales, params={"OUTPUT": output})
        parts = sorted(output.glob("part-*"))
        frames = [pandas.read_csv(part, sep="\t", names=list(_TYPES), dtype=_TYPES) for part in parts]
        return pandas.concat(frames, ignore_index=True)

    def same_frames(ours: Timing, theirs: Timing) -> str:
        pandas.testing.assert_frame_equal(pandas.read_pickle(ours.output), pandas.read_pickle(theirs.output))
        return "the same rows and types"

    with Pig() as pig:
        fetched(), stored()  # so that Java has compiled both ways
        yield compare(
            f"{rows:,} rows into pandas",
            lambda: _timed(fetched, pandas.to_pickle),
            lambda: _timed(stored, pandas.to_pickle),
            "STORE and `read_csv`",
            check=same_frames,
            target=1,
            aim=2,
            rounds=3,
        )


CASES: dict[str, Case] = {"small_query": small_query, "into_pandas": into_pandas}
