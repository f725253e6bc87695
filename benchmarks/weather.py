"""Weather loaders, beside Piggybank, `PigStorage` and `ish_parser`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import Case, Command, Figure, PigJob, Timing, compare, is_trial, scaled, timed
from benchmarks.weather_data import CSV_COLUMNS, archive
from pigunit_py.runtime import jars

NAMES = {"isd": "ISD", "gsod": "GSOD", "ghcnh": "GHCNh"}
FIXED_WIDTH = "org.apache.pig.piggybank.storage.FixedWidthLoader"
EXCEL = "org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX')"
ISO_TIME = r"yyyy-MM-dd\'T\'HH:mm:ss"
CSV_STATION = "CONCAT(SUBSTRING(STATION, 0, 6), '-', SUBSTRING(STATION, 6, 11))"
# Both jobs clean three columns of every record, then keep the hottest few.
HOTTEST = "hot = FILTER clean BY temperature_c > {}; STORE hot INTO '$OUTPUT';"
PEERS = {
    "ghcnh": f"""
        raw = LOAD '$INPUT' USING PigStorage('|') AS ({", ".join(CSV_COLUMNS["ghcnh"])});
        reports = FOREACH (FILTER raw BY STATION != 'STATION') GENERATE (chararray) STATION, DATE,
            (double) temperature, (chararray) temperature_Quality_Code AS quality;
        clean = FOREACH reports GENERATE STATION, ToDate((chararray) DATE, '{ISO_TIME}', 'UTC'),
            (quality IS NOT NULL AND quality IN ('2', '3', '6', '7') ? (double) null : temperature)
                AS temperature_c;
    """,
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
    "isd_csv": f"""
        raw = LOAD '$INPUT' USING {EXCEL} AS ({", ".join(CSV_COLUMNS["isd_csv"])});
        reports = FOREACH (FILTER raw BY STATION != 'STATION') GENERATE STATION, DATE,
            (int) SUBSTRING(TMP, 0, 5) AS tenths, SUBSTRING(TMP, 6, 7) AS quality;
        clean = FOREACH reports GENERATE {CSV_STATION}, ToDate(DATE, '{ISO_TIME}', 'UTC'),
            (tenths == 9999 OR quality IN ('2', '3', '6', '7') ? (double) null : tenths / 10.0)
                AS temperature_c;
    """,
    "gsod_csv": f"""
        raw = LOAD '$INPUT' USING {EXCEL} AS ({", ".join(CSV_COLUMNS["gsod_csv"])});
        days = FOREACH (FILTER raw BY STATION != 'STATION') GENERATE STATION, DATE,
            (double) TEMP AS fahrenheit;
        clean = FOREACH days GENERATE {CSV_STATION}, ToDate(DATE, 'yyyy-MM-dd', 'UTC'),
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


def three_columns(form: str, count: int, above: float) -> Iterator[Figure]:
    count, loader = scaled(count), form.removesuffix("_csv")
    data, hottest = archive(form, count), HOTTEST.format(10.05 if is_trial() else above)
    ours = loading(loader, data, f"clean = FOREACH records GENERATE station, time, temperature_c; {hottest}")
    register = f"REGISTER '{jars.fetch('piggybank')[0]}';" if "piggybank" in PEERS[form] else ""
    peer = PigJob(f"{register} {PEERS[form]} {hottest}", {"INPUT": data})
    title = f"3 columns of {count:,} {NAMES[loader]} records"
    if form == "ghcnh":
        yield compare(title, ours, peer, "`PigStorage`", target=1.8, aim=2)
    elif form in CSV_COLUMNS:
        yield compare(f"{title} in CSV", ours, peer, "`CSVExcelStorage`", target=1.3, aim=2)
    else:
        yield compare(title, ours, peer, "`FixedWidthLoader`", target=1.4, aim=2)


def against_ish_parser() -> Iterator[Figure]:
    count = scaled(2_000_000)

    def read_all(_: Timing, peer: Timing) -> str:
        assert int(peer.text()) == count, f"ish_parser read {int(peer.text())} of {count} records."
        return "no: the peer only counts the records that it parsed"

    data = archive("isd", count)
    ours, peer = loading("isd", data, EVERY_COLUMN), Command([sys.executable, "-c", ISH_PARSER, data])
    title = f"All columns of {count:,} ISD records"
    yield compare(title, ours, peer, "`ish_parser` without Pig", target=3.5, aim=5, check=read_all)


def memory(form: str, count: int) -> Iterator[Figure]:
    count = scaled(count)
    small, large = (
        loading(form, archive(form, size), EVERY_COLUMN, java_options=["-Xmx128m"])()
        for size in (count // 10, count)
    )
    title = f"Peak memory for all columns of {count:,} {NAMES[form]} records, in a 128 MB heap"
    yield Figure(title, large.peak_mb, small.peak_mb, "a tenth of the records", unit="MB")


def all_columns(title: str, loader: str, form: str, lines: int) -> Iterator[Figure]:
    job = loading(loader, archive(form, scaled(lines)), EVERY_COLUMN)
    yield timed(f"All columns of {scaled(lines):,} {title}", job)


CASES: dict[str, Case] = {
    "ghcnh": partial(three_columns, "ghcnh", 15_000_000, above=41.05),
    "isd": partial(three_columns, "isd", 4_000_000, above=41.05),
    "gsod": partial(three_columns, "gsod", 4_000_000, above=38.05),
    "isd_csv": partial(three_columns, "isd_csv", 2_000_000, above=41.05),
    "gsod_csv": partial(three_columns, "gsod_csv", 2_000_000, above=38.05),
    "all_isd": against_ish_parser,
    "memory": partial(memory, "isd", 1_000_000),
    "memory_ghcnh": partial(memory, "ghcnh", 500_000),
    "all_gsod": partial(all_columns, "GSOD records", "gsod", "gsod", 1_000_000),
    "all_isd_lite": partial(all_columns, "ISD-Lite records", "isd_lite", "isd_lite", 1_000_000),
    "all_ghcn": partial(all_columns, "GHCN-Daily months, of 30 values each", "ghcn", "dly", 40_000),
    "all_ghcn_csv": partial(all_columns, "GHCN-Daily CSV records", "ghcn", "ghcn_csv", 1_000_000),
    "all_stations": partial(all_columns, "stations", "stations", "stations", 130_000),
}
