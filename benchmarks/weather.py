"""Weather loaders, beside Piggybank and `ish_parser`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import Command, Figure, PigJob, Timing, compare, race, scaled
from benchmarks.weather_data import archive
from pigunit_py.runtime import jars

FIXED_WIDTH = "org.apache.pig.piggybank.storage.FixedWidthLoader"
# Both jobs clean three columns of every record, then keep the hottest few.
HOTTEST = "hot = FILTER clean BY temperature_c > {}; STORE hot INTO '$OUTPUT';"
PIGGYBANK = {
    "isd": f"""
        raw = LOAD '$INPUT' USING {FIXED_WIDTH}('5-10, 11-15, 16-27, 88-92, 93', 'USE_HEADER',
            'usaf:chararray, wban:chararray, time:chararray, tenths:int, quality:chararray');
        clean = FOREACH raw GENERATE CONCAT(usaf, '-', wban), ToDate(time, 'yyyyMMddHHmm', 'UTC'),
            (tenths == 9999 OR quality IN ('2', '3', '6', '7') ? (double) null : tenths / 10.0)
                AS temperature_c;
    """,
    "gsod": f"""
        raw = LOAD '$INPUT' USING {FIXED_WIDTH}('1-6, 8-12, 15-22, 25-30', 'USE_HEADER',
            'usaf:chararray, wban:chararray, day:chararray, fahrenheit:double');
        days = FILTER raw BY usaf != 'STN---';
        clean = FOREACH days GENERATE CONCAT(usaf, '-', wban), ToDate(day, 'yyyyMMdd', 'UTC'),
            (fahrenheit == 9999.9 ? (double) null : (fahrenheit - 32) * 5 / 9) AS temperature_c;
    """,
}
ISH_PARSER = """
import pathlib, sys
from ish_parser import ish_report

count = 0
for path in pathlib.Path(sys.argv[1]).iterdir():
    for line in path.open():
        ish_report().loads(line.rstrip("\\n"))
        count += 1
print(count)
"""
# Pig asks the loader for every column, and makes every row, but writes few.
EVERY_COLUMN = "some = SAMPLE records 0.001; STORE some INTO '$OUTPUT';"


def loading(loader: str, data: Path, rest: str, **settings: Any) -> PigJob:
    load = f"records = LOAD '$INPUT' USING org.pigkit.Loader('loaders/{loader}.py');"
    return PigJob(f"REGISTER '$PIGKIT/pigkit.jar';\n{load}\n{rest}", {"INPUT": data}, **settings)


def three_columns(name: str, count: int, above: float) -> Figure:
    data, hottest = archive(name, count), HOTTEST.format(above)
    ours = loading(name, data, f"clean = FOREACH records GENERATE station, time, temperature_c; {hottest}")
    peer = PigJob(f"REGISTER '{jars.fetch('piggybank')[0]}'; {PIGGYBANK[name]} {hottest}", {"INPUT": data})
    title = f"3 columns of {count:,} {name.upper()} records"
    return compare(title, ours, peer, "`FixedWidthLoader`", target=1.4, aim=2)


def against_ish_parser(count: int) -> Figure:
    def read_all(_: Timing, peer: Timing) -> None:
        if peer.rows() != [str(count)]:
            raise AssertionError(f"ish_parser read {peer.rows()} of {count} records")

    data = archive("isd", count)
    ours, peer = loading("isd", data, EVERY_COLUMN), Command([sys.executable, "-c", ISH_PARSER, data])
    title = f"All columns of {count:,} ISD records"
    return compare(title, ours, peer, "`ish_parser` without Pig", target=3, aim=5, repeats=1, check=read_all)


def memory(count: int) -> Figure:
    jobs = (
        loading("isd", archive("isd", size), EVERY_COLUMN, java_options=["-Xmx128m"])
        for size in (count // 10, count)
    )
    small, large = race(*jobs, repeats=1, check=None)
    title = f"Peak memory for all columns of {count:,} ISD records, in a 128 MB heap"
    return Figure(title, large.peak_mb, small.peak_mb, "a tenth of the records", unit="MB")


def measure() -> Iterator[Figure]:
    yield three_columns("isd", scaled(4_000_000), above=41.05)
    yield three_columns("gsod", scaled(4_000_000), above=38.05)
    yield against_ish_parser(scaled(2_000_000))
    yield memory(scaled(1_000_000))
    for title, loader, form, lines in [
        ("GSOD records", "gsod", "gsod", 1_000_000),
        ("ISD-Lite records", "isd_lite", "isd_lite", 1_000_000),
        ("GHCN-Daily months, of 30 values each", "ghcn", "dly", 40_000),
        ("GHCN-Daily CSV records", "ghcn", "ghcn_csv", 1_000_000),
        ("stations", "stations", "stations", 130_000),
    ]:
        timing = loading(loader, archive(form, scaled(lines)), EVERY_COLUMN)()
        yield Figure(f"All columns of {scaled(lines):,} {title}", timing.seconds)
