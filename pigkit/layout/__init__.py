"""Describe a fixed-width or CSV format once, as a table of columns, and get its loader from that."""

from pigkit.layout.columns import (
    Column,
    Place,
    at,
    cell,
    column_table,
    flagged,
    integer,
    number,
    text,
    timestamp,
)
from pigkit.layout.delimited import Csv
from pigkit.layout.fixed import FixedWidth
from pigkit.layout.loading import Request, layout_loader, schema_of

__all__ = [
    "Column",
    "Csv",
    "FixedWidth",
    "Place",
    "Request",
    "at",
    "cell",
    "column_table",
    "flagged",
    "integer",
    "layout_loader",
    "number",
    "schema_of",
    "text",
    "timestamp",
]
