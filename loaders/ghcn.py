"""NOAA's GHCN-Daily, as .dly files, or as CSV by year or by station: a row for each value that is present.

    readings = LOAD '$INPUT' USING org.pigkit.Loader('loaders/ghcn.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'.
docs/reference/weather.md lists the columns.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader
from pigkit.layout import schema_of
from pigkit.library.noaa.ghcn import COLUMNS
from pigkit.library.noaa.ghcn_wide import loader_for
from pigkit.streams import Source


@loader(schema_of(COLUMNS))
def load(
    source: Source, units: str = "", keep_failed: bool = False, date_order: str = "", decimal: str = ""
) -> Iterator[object]:
    """`units` is standard, metric or stored. It is for CSV with a column for each element."""
    yield from loader_for(units.lower())(
        source, keep_failed=keep_failed, date_order=date_order, decimal=decimal
    )


if __name__ == "__main__":
    load.main()
