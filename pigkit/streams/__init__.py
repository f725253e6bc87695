"""Loaders and storers in Python 3.9 or newer, on the standard library alone.

Every Pig task starts a worker that imports this package, so its modules import little.
"""

from pigkit.streams.batches import Lookup
from pigkit.streams.definitions import Loader, Rows, Storer, loader, storer
from pigkit.streams.errors import BadRecord, StreamError, WrongFormat
from pigkit.streams.source import Source

__all__ = [
    "BadRecord",
    "Loader",
    "Lookup",
    "Rows",
    "Source",
    "Storer",
    "StreamError",
    "WrongFormat",
    "loader",
    "storer",
]
