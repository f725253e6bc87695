"""Reads a test's .parquet file as the Parquet loader would."""

from typing import Any

from pigunit_py.errors import PigkitError


def parquet_rows(data: bytes, label: str) -> list[dict[str, Any]]:
    from pigkit.streams import StreamError, loader  # late, as few tests need these

    try:
        from pigkit.library.parquet.reading import batches, schema

        load = loader(infer_schema=schema)(lambda source: batches(source, "fail"))
        return list(load.rows(data, path=label)) if data else []
    except StreamError as error:  # also if pyarrow is not installed
        raise PigkitError(str(error)) from error
