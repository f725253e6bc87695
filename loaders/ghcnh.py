"""NOAA's GHCN-hourly, which took over from ISD, as .psv files: a row for each report.

    reports = LOAD '$INPUT' USING org.pigkit.Loader('loaders/ghcnh.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'.
docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.ghcnh import LAYOUTS

load = layout_loader("GHCN-hourly", *LAYOUTS)

if __name__ == "__main__":
    load.main()
