"""NOAA's hourly reports, old and new: ISD and GHCN-hourly in any mix, with the columns that both have.

    reports = LOAD '$INPUT' USING org.pigkit.Loader('loaders/hourly.py');

A value that failed NOAA's checks is null unless 'keep_failed=true'.
docs/reference/weather.md lists the columns.
"""

from pigkit.layout import layout_loader
from pigkit.library.noaa import ghcnh, isd

IN_ISD = {column.name for column in isd.COLUMNS}
SHARED = [column for column in ghcnh.COLUMNS if column.name in IN_ISD]

load = layout_loader("ISD or GHCN-hourly", *isd.LAYOUTS, *ghcnh.LAYOUTS, columns=SHARED)

if __name__ == "__main__":
    load.main()
