"""Parquet, both ways, through pyarrow: `pip install pyarrow`.

    trips = LOAD 'trips' USING org.pigkit.Loader('loaders/parquet.py');
    STORE trips INTO 'out' USING org.pigkit.Storer('loaders/parquet.py');

The schema comes from the first file, unless an AS clause names the columns.
docs/reference/parquet.md has the types.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.streams import Rows, Source


def file_schema(source: Source, **options: object) -> str | None:
    from pigkit.library.parquet.reading import schema

    return schema(source)


@loader(infer_schema=file_schema, seeks=True)
def load(source: Source, missing_columns: str = "fail") -> Iterator[object]:
    """With `missing_columns=null`, a column that a file lacks is null."""
    from pigkit.library.parquet.reading import batches

    return batches(source, missing_columns)


@storer(suffix=".parquet", compressible=False)
def store(rows: Rows, compression: str = "snappy", scale: int = -1) -> Iterator[bytes]:
    """With a `scale`, a bigdecimal is stored as a decimal with that many places, and otherwise as text."""
    from pigkit.library.parquet.writing import parquet_bytes

    return parquet_bytes(rows, compression, None if scale < 0 else scale)


if __name__ == "__main__":
    load.main()
