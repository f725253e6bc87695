"""Writes rows as the text of a .tsv, .csv, .jsonl or .json file."""

from collections.abc import Sequence

from pigkit.values.csv_writing import Writer
from pigkit.values.json_writing import json_lines, json_writer
from pigkit.values.pig_text import to_bytes, to_text
from pigunit_py.model import Row, Schema
from pigunit_py.rows.fixture_columns import column_names


def file_bytes(suffix: str, schema: Schema, rows: Sequence[Row]) -> bytes:
    """Only JSON is sure to read back as the same rows."""
    if suffix == ".tsv":
        return to_bytes("".join("\t".join(map(to_text, row)) + "\n" for row in rows))
    columns = list(zip(*rows))
    if suffix == ".csv":
        writer = Writer(column_names(schema))
        texts = ([None if value is None else to_text(value) for value in column] for column in columns)
        return to_bytes(writer.header + writer.lines(map(writer.cells, texts)))
    if schema:
        text = json_lines(schema, " ", column_names)(columns)
    else:
        text = "".join(f"{line}\n" for line in map(json_writer(space=" "), rows))
    if suffix == ".json":
        text = "[\n" + text[:-1].replace("\n", ",\n") + "\n]\n"
    return text.encode()
