"""What authors of loaders and storers import. Runs on Python 3.9 or newer, with the standard library alone.

Every Pig task starts a worker that imports this package, so its modules import little.
"""

from pigkit.streams.batches import Lookup
from pigkit.streams.errors import BadRecord, StreamError, WrongFormat
from pigkit.streams.loaders import loader
from pigkit.streams.reading import Draft
from pigkit.streams.source import Source
from pigkit.streams.storers import Rows, storer

__all__ = ["BadRecord", "Draft", "Lookup", "Rows", "Source", "StreamError", "WrongFormat", "loader", "storer"]
