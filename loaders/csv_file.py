"""CSV for programs, both ways: by column name, and with every value verbatim.

    people = LOAD 'people.csv' USING org.pigkit.Loader('loaders/csv_file.py') AS (name:chararray, age:int);
    STORE people INTO 'out' USING org.pigkit.Storer('loaders/csv_file.py');

An empty cell is null, and `""` is the empty string. A tuple, bag or map is JSON inside its cell.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.streams import Rows, Source


def header_schema(source: Source, **options: object) -> str | None:
    """With no AS clause, the first file's header names the columns."""
    from pigkit.library.csv.reading import CsvReader

    return CsvReader(source, **options).schema()


@loader(infer_schema=header_schema, split=lambda options: options["split"])
def load(
    source: Source,
    separator: str = "",
    header: bool = True,
    encoding: str = "utf-8",
    split: bool = False,
    repeated_headers: str = "",
    by_position: bool = False,
    skip_lines: int = -1,
    decimal: str = "",
    date_order: str = "",
    null: str = "",
    quoting: str = "",
) -> Iterator[object]:
    """docs/reference/csv.md explains the options. Those not given are found from each file's start."""
    options = dict(locals())
    from pigkit.library.csv.reading import CsvReader

    return CsvReader(source, **options).batches()


@storer(suffix=".csv")
def store(rows: Rows, separator: str = ",", header: bool = True) -> Iterator[str]:
    from pigkit.library.csv.writing import csv_text

    return csv_text(rows, separator, header)


if __name__ == "__main__":
    load.main()
