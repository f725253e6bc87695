"""Parquet and ORC, through pyarrow. That is an optional extra, so import this package only when needed."""

from __future__ import annotations

import sys

from pigkit.streams import StreamError

try:
    import pyarrow.parquet  # noqa: F401
except ImportError as error:
    raise StreamError(
        f"Parquet and ORC need pyarrow, which {sys.executable} cannot import ({error}). Run"
        " `pip install pyarrow`; for a cluster, name pyarrow in the file of --requirements"
    ) from None
