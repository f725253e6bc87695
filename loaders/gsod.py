"""NOAA's Global Surface Summary of the Day, as .op or CSV files: a row for each station and day.

    days = LOAD '$INPUT' USING org.pigkit.Loader('loaders/gsod.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'.
docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.gsod import LAYOUTS

load = layout_loader("GSOD", *LAYOUTS)

if __name__ == "__main__":
    load.main()
