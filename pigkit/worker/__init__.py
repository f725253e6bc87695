"""The Python 3 process that runs loaders, storers and functions for a Pig task."""
