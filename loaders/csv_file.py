"""CSV for programs, both ways: by column name, and with every value verbatim.

    people = LOAD 'people.csv' USING org.pigkit.Loader('loaders/csv_file.py') AS (name:chararray, age:int);
    STORE people INTO 'out' USING org.pigkit.Storer('loaders/csv_file.py');

An empty cell is null, and `""` is the empty string. A tuple, bag or map is JSON inside its cell.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.streams import Rows, Source


@loader(split=lambda options: options["split"])
def load(
    source: Source,
    separator: str = ",",
    header: bool = True,
    encoding: str = "utf-8",
    split: bool = False,
    repeated_headers: str = "",
    by_position: bool = False,
) -> Iterator[object]:
    """`split=true` lets several tasks read one file, in which no cell may then hold a line break."""
    from pigkit.library.csv.reading import CsvReader

    return CsvReader(source, separator, header, encoding, repeated_headers, by_position).batches()


@storer(suffix=".csv")
def store(rows: Rows, separator: str = ",", header: bool = True) -> Iterator[str]:
    from pigkit.library.csv.writing import csv_text

    return csv_text(rows, separator, header)


if __name__ == "__main__":
    load.main()
