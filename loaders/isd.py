"""NOAA's Integrated Surface Database, as fixed-width or global-hourly CSV files: a row for each report.

    reports = LOAD '$INPUT' USING org.pigkit.Loader('loaders/isd.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'.
docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.isd import LAYOUTS

load = layout_loader("ISD", *LAYOUTS)

if __name__ == "__main__":
    load.main()
