"""The loaders of NOAA's weather archives. Runs on Python 3."""
