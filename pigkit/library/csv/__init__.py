"""The CSV loader and storers. Runs on Python 3."""
