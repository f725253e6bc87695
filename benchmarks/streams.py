"""Loaders and storers in Python, beside STREAM and Pig's own in Java."""

import csv
import json
import random
import sys
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks import Figure, PigJob, Timing, compare, generated, race, scaled, scratch
from pigunit_py.runtime import jars

COLUMNS = ["id", "name", "city", "note", "quantity", "price"]
SCHEMA = "id:long, name:chararray, city:chararray, note:chararray, quantity:int, price:double"
EXCEL = "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', '{}')"
# Every column is used, so that nothing is gained by projection.
SUMMARY = """
    summary = FOREACH (FILTER orders BY id % 1000 == 0) GENERATE id, name, city, note, quantity, price;
    STORE summary INTO '$OUTPUT';
"""
PLAIN_LOADER = """
from pigkit import loader

@loader("id:long, price:double, city:chararray")
def load(source):
    for line in source:
        cells = line.split(b"\\t")
        yield int(cells[0]), float(cells[5]), cells[2].decode()

if __name__ == "__main__":
    load.main()
"""


def orders(count: int) -> Iterator[tuple[Any, ...]]:
    chance = random.Random(4)
    words = [
        "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(5000)
    ]
    cities = ["Zürich", "São Paulo", "Washington, D.C.", *map(str.title, words[:50])]
    for number in range(count):
        note = " ".join(chance.choices(words, k=4)) + (' "urgent"' if chance.random() < 0.02 else "")
        name = " ".join(chance.choices(words, k=2)).title()
        quantity = chance.randrange(1, 500) if chance.random() < 0.95 else None
        yield number, name, chance.choice(cities), note, quantity, chance.randrange(100_000) / 100


def orders_file(count: int, suffix: str) -> Path:
    def write(path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            if suffix == "jsonl":
                file.writelines(json.dumps(dict(zip(COLUMNS, row))) + "\n" for row in orders(count))
            elif suffix == "csv":
                csv.writer(file, lineterminator="\n").writerows([COLUMNS])
                csv.writer(file, lineterminator="\n").writerows(orders(count))
            else:
                csv.writer(
                    file, "excel-tab", lineterminator="\n", quotechar=None, quoting=csv.QUOTE_NONE
                ).writerows(orders(count))

    return generated(f"orders-{count}.{suffix}", write)


def job(script: str, data: Path, **settings: Any) -> PigJob:
    (piggybank,) = jars.fetch("piggybank")
    jar = piggybank if "piggybank" in script else "$PIGKIT/pigkit.jar"
    register = f"REGISTER '{jar}';\n" if "org." in script else ""
    return PigJob(register + script, {"INPUT": data}, **settings)


def against_stream(count: int) -> Figure:
    folder, data = scratch(), orders_file(count, "tsv")
    (folder / "plain.py").write_text(PLAIN_LOADER)
    ours = "orders = LOAD '$INPUT' USING org.pigkit.Loader('plain.py');"
    peer = f"""DEFINE plain `{sys.executable} plain.py`;
        lines = LOAD '$INPUT' USING TextLoader();
        orders = STREAM lines THROUGH plain AS (id:long, price:double, city:chararray);"""
    rest = "some = FILTER orders BY id % 1000 == 0; STORE some INTO '$OUTPUT';"
    contenders = job(ours + rest, data, cwd=folder), job(peer + rest, data, cwd=folder)
    measure = f"A row-by-row loader, {count:,} records"
    return compare(measure, *contenders, "the same file under `STREAM`", target=8, aim=12, repeats=1)


def loading(function: str, data: Path, **settings: Any) -> PigJob:
    clause = "" if function.startswith("Json") else f"AS ({SCHEMA})"
    return job(f"orders = LOAD '$INPUT' USING {function} {clause};{SUMMARY}", data, **settings)


def storing(function: str, data: Path) -> PigJob:
    return job(f"orders = LOAD '$INPUT' AS ({SCHEMA}); STORE orders INTO '$OUTPUT' USING {function};", data)


def same_records(read: Callable[[Any], Iterator[Any]]) -> Callable[[Timing, Timing], None]:
    def records(timing: Timing) -> Iterator[Any]:
        for part in sorted(timing.output.glob("part-*")):
            with part.open(encoding="utf-8-sig", newline="") as file:
                yield from (record for record in read(file) if record != COLUMNS)

    def check(ours: Timing, peer: Timing) -> None:
        if any(mine != theirs for mine, theirs in zip_longest(records(ours), records(peer))):
            raise AssertionError("the two storers wrote different records")

    return check


def measure() -> Iterator[Figure]:
    yield against_stream(scaled(1_000_000))

    count = scaled(2_000_000)
    for name, suffix, file, peer in [
        ("CSV", "csv", "csv_file", EXCEL.format("SKIP_INPUT_HEADER")),
        ("JSON Lines", "jsonl", "jsonl", f"JsonLoader('{SCHEMA}')"),
    ]:
        ours, data = f"org.pigkit.Loader('loaders/{file}.py')", orders_file(count, suffix)
        contenders = loading(ours, data), loading(peer, data)
        yield compare(f"Loading {count:,} rows of {name}", *contenders, _short(peer), target=1 / 1.3, aim=1)
        sizes = orders_file(count // 10, suffix), data
        small, large = race(
            *(loading(ours, each, java_options=["-Xmx128m"]) for each in sizes), repeats=1, check=None
        )
        title = f"Peak memory for {count:,} rows of {name}, in a 128 MB heap"
        yield Figure(title, large.peak_mb, small.peak_mb, "a tenth of the rows", unit="MB")

    count = scaled(1_000_000)
    data = orders_file(count, "tsv")
    storers: list[tuple[str, str, str, Callable[[Any], Iterator[Any]]]] = [
        ("CSV", "csv_file", EXCEL.format("WRITE_OUTPUT_HEADER"), csv.reader),
        ("a spreadsheet", "spreadsheet", EXCEL.format("WRITE_OUTPUT_HEADER"), csv.reader),
        ("JSON Lines", "jsonl", "JsonStorage()", lambda file: map(json.loads, file)),
    ]
    for name, file, peer, read in storers:
        contenders = storing(f"org.pigkit.Storer('loaders/{file}.py')", data), storing(peer, data)
        title = f"Storing {count:,} rows as {name}"
        yield compare(title, *contenders, _short(peer), target=1 / 1.3, aim=1, check=same_records(read))


def _short(function: str) -> str:
    return f"`{function.partition('(')[0].rpartition('.')[2]}`"
