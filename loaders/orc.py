"""ORC, both ways, through pyarrow: `pip install pyarrow`.

    trips = LOAD 'trips' USING org.pigkit.Loader('loaders/orc.py');
    STORE trips INTO 'out' USING org.pigkit.Storer('loaders/orc.py');

The options and types are those of loaders/parquet.py, which docs/reference/parquet.md lists.
"""

from __future__ import annotations

from collections.abc import Iterator

from pigkit import loader, storer
from pigkit.streams import Rows, Source


def file_schema(source: Source, **options: object) -> str | None:
    from pigkit.library.parquet.orc import schema

    return schema(source)


@loader(infer_schema=file_schema, seeks=True)
def load(source: Source, missing_columns: str = "fail") -> Iterator[object]:
    from pigkit.library.parquet.orc import batches

    return batches(source, missing_columns)


@storer(suffix=".orc", compressible=False)
def store(rows: Rows, compression: str = "zlib", scale: int = -1) -> Iterator[bytes]:
    from pigkit.library.parquet.orc import orc_bytes

    return orc_bytes(rows, compression, None if scale < 0 else scale)


if __name__ == "__main__":
    load.main()
