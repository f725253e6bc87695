"""Writes rows as the text of a .tsv, .csv or .jsonl file."""

import csv
import io
import json
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pigkit.schema import Field
from pigunit_py.model import Row, Schema
from pigunit_py.rows.inference import UNTYPED, map_value
from pigunit_py.rows.names import column_names
from pigunit_py.rows.scalars import scalar_text, to_bytes
from pigunit_py.rows.text import to_text

_json_string = json.JSONEncoder(ensure_ascii=False).encode


def file_bytes(suffix: str, schema: Schema, rows: Sequence[Row]) -> bytes:
    """Only .jsonl is sure to read back as the same rows."""
    if suffix == ".jsonl":
        to_json = _JsonWriter().row
        text = "".join(f"{to_json(row, schema)}\n" for row in rows)
        return text.encode("utf-8", "backslashreplace")  # which is JSON's escape for a lone surrogate
    if suffix == ".tsv":
        return to_bytes("".join("\t".join(map(to_text, row)) + "\n" for row in rows))
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(column_names(schema))
    writer.writerows(map(to_text, row) for row in rows)
    return to_bytes(table.getvalue())


class _JsonWriter:
    """`json` cannot write a bigdecimal's digits."""

    def __init__(self) -> None:
        self._keys: dict[int, list[str]] = {}

    def row(self, row: Row, schema: Schema) -> str:
        if not schema:
            return self._array(row, [UNTYPED] * len(row))
        if id(schema) not in self._keys:
            self._keys[id(schema)] = list(map(_json_string, column_names(schema)))
        pairs = zip(self._keys[id(schema)], map(self._value, row, schema))
        return f"{{{', '.join([f'{key}: {value}' for key, value in pairs])}}}"

    def _inner_row(self, row: Row, schema: Schema) -> str:
        if schema and not any(field.name for field in schema):
            return self._array(row, schema)
        return self.row(row, schema)

    def _array(self, row: Row, fields: Sequence[Field]) -> str:
        return f"[{', '.join(map(self._value, row, fields))}]"

    def _value(self, value: Any, field: Field) -> str:
        match value:
            case None:
                return "null"
            case tuple():
                return self._inner_row(value, field.fields)
            case list():
                return f"[{', '.join(self._inner_row(row, field.fields) for row in value)}]"
            case dict():
                pairs = (
                    f"{_json_string(k)}: {self._value(v, map_value(field, k))}" for k, v in value.items()
                )
                return f"{{{', '.join(pairs)}}}"
            case float() if math.isfinite(value):
                return repr(value)
            case int() | Decimal():
                return scalar_text(value)
        return _json_string(scalar_text(value))
