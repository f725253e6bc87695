"""NOAA's ISD-Lite: a row for each station and hour.

    hours = LOAD '$INPUT' USING org.pigkit.Loader('loaders/isd_lite.py');

The station is taken from each file's name. docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.isd_lite import LAYOUTS

load = layout_loader("ISD-Lite", *LAYOUTS)

if __name__ == "__main__":
    load.main()
