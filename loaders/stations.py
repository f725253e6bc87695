"""NOAA's station lists: isd-history.csv, ish-history.csv and ghcnd-stations.txt.

    stations = LOAD '$INPUT' USING org.pigkit.Loader('loaders/stations.py');

docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa.stations import LAYOUTS

load = layout_loader("a NOAA station list", *LAYOUTS)

if __name__ == "__main__":
    load.main()
