"""Stores CSV for people to open: accents come out right in Excel, and text stays text.

    STORE report INTO 'out' USING org.pigkit.Storer('loaders/spreadsheet.py');

Text that a spreadsheet would run as a formula, or turn into a number or a date, gets an apostrophe in
front, which loaders/csv_file.py takes off again. Other programs should read what csv_file.py stores.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import storer
from pigkit.library.csv.writing import spreadsheet_text
from pigkit.streams import Rows


@storer(suffix=".csv")
def store(rows: Rows, separator: str = ",", decimal_comma: bool = False) -> Iterator[str]:
    """Where Excel writes 1,5 for one and a half, give 'separator=;' and 'decimal_comma=true'."""
    return spreadsheet_text(rows, separator, "," if decimal_comma else ".")
