"""NOAA's GHCN-Daily, as .dly or by-year CSV files: a row for each value that is present.

    readings = LOAD '$INPUT' USING org.pigkit.Loader('loaders/ghcn.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'. docs/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.ghcn import LAYOUTS

load = layout_loader("GHCN-Daily", *LAYOUTS)

if __name__ == "__main__":
    load.main()
