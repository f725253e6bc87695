"""Reads a test's .parquet or .orc file as its loader would, and adds rows to one."""

import io
from collections.abc import Sequence
from typing import Any

from pigunit_py.errors import PigkitError
from pigunit_py.model import Row, Schema

COLUMNAR = (".parquet", ".orc")


def columnar_rows(data: bytes, suffix: str, label: str) -> list[dict[str, Any]]:
    from pigkit.streams import StreamError, loader  # late, as few tests need these

    try:
        from pigkit.library.parquet import orc, reading

        module = orc if suffix == ".orc" else reading
        load = loader(infer_schema=module.schema)(lambda source: module.batches(source, "fail"))
        return list(load.rows(data, path=label)) if data else []
    except StreamError as error:  # also if pyarrow is not installed
        raise PigkitError(str(error)) from error


def with_rows(
    data: bytes, suffix: str, schema: Schema, rows: Sequence[Row], at: list[int] | None
) -> list[bytes]:
    """The file with more rows, unless its types cannot hold them. `at` has its columns' places in a row."""
    import pyarrow as pa
    from pyarrow import orc, parquet

    from pigkit.values.arrow_arrays import arrow_batch

    module, file = orc if suffix == ".orc" else parquet, io.BytesIO()
    try:
        old = module.read_table(io.BytesIO(data))
        new = arrow_batch(schema, list(zip(*rows))).select(at or range(len(schema)))
        module.write_table(pa.concat_tables([old, pa.table(new.columns, schema=old.schema)]), file)
    except (ValueError, pa.ArrowException):
        return []
    return [file.getvalue()]
