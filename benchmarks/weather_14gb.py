"""The weather job on 14 GB.

It needs that much disk, so it runs only as `python -m benchmarks weather_14gb`.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Case, Figure, PigJob, scaled
from benchmarks.weather_data import DAYS, archive

ONLY_WHEN_NAMED = True
RECORD_BYTES = 139
SCRIPT = Path(__file__).parents[1] / "scripts" / "weather_summary.pig"


def summarise() -> Iterator[Figure]:
    station_years = scaled(14 * 10**9 // RECORD_BYTES // len(DAYS))
    records = station_years * len(DAYS)
    data = archive("gsod", records)
    try:
        timing = PigJob(SCRIPT, {"INPUT": data}, timeout=1800)()
    finally:
        shutil.rmtree(data)
    if (rows := len(timing.text().splitlines())) != station_years:
        raise AssertionError(f"{rows} rows, for {station_years} years of stations")
    title = f"`weather_summary.pig` on {records:,} GSOD records, {records * RECORD_BYTES / 1e9:.1f} GB"
    yield Figure(title, timing.seconds, cpu=timing.cpu_seconds)
    yield Figure("Its peak memory, Java and Python together", timing.peak_mb, unit="MB")


CASES: dict[str, Case] = {"summary": summarise}
