"""Reads a test's .parquet or .orc file as its loader would."""

from typing import Any

from pigunit_py.errors import PigkitError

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
