"""Loaders and storers in Python, beside STREAM and Pig's own in Java."""

import csv
import io
import json
import operator
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import Case, Check, Figure, PigJob, compare, generated, normalised, scaled, scratch, shared
from pigunit_py.runtime import jars

COLUMNS = ["id", "name", "city", "note", "quantity", "price"]
SCHEMA = "id:long, name:chararray, city:chararray, note:chararray, quantity:int, price:double"
EXCEL = "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', '{}')"
_MOST_DRAWN = 2_000_000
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
    notes = map(" ".join, zip(*(chance.choices(words, k=count) for _ in range(4))))
    names = map(" ".join, zip(*(chance.choices(words, k=count) for _ in range(2))))
    return zip(
        range(count),
        map(str.title, names),
        chance.choices(cities, k=count),
        map(operator.add, notes, chance.choices(["", ' "urgent"'], [98, 2], k=count)),
        chance.choices([*range(1, 500), *[None] * 26], k=count),
        [cents / 100 for cents in chance.choices(range(100_000), k=count)],
    )


def orders_file(count: int, suffix: str) -> Path:
    def write(path: Path) -> None:
        if count > _MOST_DRAWN:  # drawing more would take minutes
            text = orders_file(_MOST_DRAWN, suffix).read_bytes()
            again = text.partition(b"\n")[2] if suffix == "csv" else text
            with path.open("wb") as copies:
                copies.writelines([text, *[again] * (count // _MOST_DRAWN - 1)])
            return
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

    return generated(f"orders-2-{count}.{suffix}", write)


def job(script: str, data: Path, **settings: Any) -> PigJob:
    (piggybank,) = jars.fetch("piggybank")
    jar = piggybank if "piggybank" in script else "$PIGKIT/pigkit.jar"
    register = f"REGISTER '{jar}';\n" if "org." in script else ""
    return PigJob(register + script, {"INPUT": data}, **settings)


def against_stream() -> Iterator[Figure]:
    count = scaled(1_000_000)
    folder, data = scratch(), orders_file(count, "tsv")
    (folder / "plain.py").write_text(PLAIN_LOADER)
    ours = "orders = LOAD '$INPUT' USING org.pigkit.Loader('plain.py');"
    peer = f"""DEFINE plain `{sys.executable} plain.py`;
        lines = LOAD '$INPUT' USING TextLoader();
        orders = STREAM lines THROUGH plain AS (id:long, price:double, city:chararray);"""
    rest = "some = FILTER orders BY id % 1000 == 0; STORE some INTO '$OUTPUT';"
    contenders = job(ours + rest, data, cwd=folder), job(peer + rest, data, cwd=folder)
    measure = f"A row-by-row loader, {count:,} records"
    yield compare(measure, *contenders, "the same file under `STREAM`", target=8, aim=12)


def load(name: str, suffix: str, file: str, peer: str, target: float, aim: float) -> Iterator[Figure]:
    def loading(function: str, rows: int, **settings: Any) -> PigJob:
        clause = "" if function.startswith("Json") else f"AS ({SCHEMA})"
        script = f"orders = LOAD '$INPUT' USING {function} {clause};{SUMMARY}"
        return job(script, orders_file(rows, suffix), **settings)

    count, ours = scaled(20_000_000), f"org.pigkit.Loader('loaders/{file}.py')"
    contenders = loading(ours, count), loading(peer, count)
    yield compare(f"Loading {count:,} rows of {name}", *contenders, _short(peer), target=target, aim=aim)
    small, large = (loading(ours, rows, java_options=["-Xmx128m"])() for rows in (count // 100, count // 10))
    title = f"Peak memory for {count // 10:,} rows of {name}, in a 128 MB heap"
    yield Figure(title, large.peak_mb, small.peak_mb, "a tenth of the rows", unit="MB")


def store(name: str, file: str, peer: str, check: Check) -> Iterator[Figure]:
    def storing(function: str) -> PigJob:
        script = f"orders = LOAD '$INPUT' AS ({SCHEMA}); STORE orders INTO '$OUTPUT' USING {function};"
        return job(script, orders_file(count, "tsv"))

    count = scaled(1_000_000)
    contenders = storing(f"org.pigkit.Storer('loaders/{file}.py')"), shared(storing(peer))
    title = f"Storing {count:,} rows as {name}"
    yield compare(title, *contenders, _short(peer), target=1 / 1.3, aim=1, check=check)


def _short(function: str) -> str:
    return f"`{function.partition('(')[0].rpartition('.')[2]}`"


def _csv_records(text: bytes) -> bytes:
    """Each part file may start with a byte order mark and a header."""
    records = csv.reader(io.StringIO(text.decode().replace("\ufeff", ""), newline=""))
    return "\n".join("\t".join(cells) for cells in records if cells != COLUMNS).encode()


def _json_records(text: bytes) -> bytes:
    return "\n".join(map(repr, json.loads(b"[%b]" % b",".join(text.splitlines())))).encode()


_SAME_CSV = normalised("as Python's `csv` reads them", _csv_records, _csv_records)
_SAME_JSON = normalised("as Python's `json` reads them", _json_records, _json_records)
_EXCEL_STORER = EXCEL.format("WRITE_OUTPUT_HEADER")

CASES: dict[str, Case] = {
    "stream": against_stream,
    "load_csv": partial(load, "CSV", "csv", "csv_file", EXCEL.format("SKIP_INPUT_HEADER"), target=1.6, aim=2),
    "load_json": partial(load, "JSON Lines", "jsonl", "jsonl", f"JsonLoader('{SCHEMA}')", target=1.3, aim=2),
    "store_csv": partial(store, "CSV", "csv_file", _EXCEL_STORER, _SAME_CSV),
    "store_spreadsheet": partial(store, "a spreadsheet", "spreadsheet", _EXCEL_STORER, _SAME_CSV),
    "store_json": partial(store, "JSON Lines", "jsonl", "JsonStorage()", _SAME_JSON),
}
