"""Adds rows at the end of the files in given/, and leaves all that is there as it is."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pigkit.values.csv_writing import Writer
from pigkit.values.pig_text import to_text
from pigunit_py.errors import PigkitError
from pigunit_py.grow.values import hashable
from pigunit_py.model import Row, Schema
from pigunit_py.rows import tables, writing


def append(
    folder: Path,
    schemas: Mapping[str, Schema | None],
    old: Mapping[str, Sequence[Row]],
    new: Mapping[str, Sequence[Row]],
) -> dict[str, int]:
    """Returns how many rows each file got. If one cannot take its rows, none is changed."""
    files = {
        path.stem: path for path in (folder / "given").iterdir() if path.suffix.lower() in tables.SUFFIXES
    }
    contents = {
        name: _longer(files[name], schemas[name], old[name], rows) for name, rows in new.items() if rows
    }
    for name, content in contents.items():
        files[name].write_bytes(content)
    return {f"given/{files[name].name}": len(new[name]) for name in contents}


def _longer(path: Path, schema: Schema | None, old: Sequence[Row], new: Sequence[Row]) -> bytes:
    """The file's bytes with the new rows, if they then read back as those rows."""
    data, suffix, label = path.read_bytes(), path.suffix.lower(), f"given/{path.name}"
    wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = wide.get(data[:2], "utf-8")
    text = data.decode(encoding, "surrogateescape")
    for longer in _longer_texts(text, suffix, schema or (), new, tables.from_bytes(data, suffix, label)):
        content = longer.encode(encoding, "surrogateescape")
        with suppress(PigkitError):
            read_back = tables.from_bytes(content, suffix, label).given(schema)[1]
            if [to_text(hashable(row)).rstrip(",)") for row in read_back] == [
                to_text(row).rstrip(",)") for row in (*old, *new)
            ]:
                return content
    raise PigkitError(
        f"{label} cannot hold the new rows, so nothing changed. Save it as a .csv that names every column."
    )


def _longer_texts(
    text: str, suffix: str, schema: Schema, rows: Sequence[Row], table: tables.Table
) -> Iterator[str]:
    line_end = "\r\n" if "\r\n" in text else "\n"
    ended = text + line_end * (text[-1:] not in ("", "\n", "\r"))
    if suffix == ".csv":
        columns = table.columns(schema) or range(len(rows[0]))
        for separator in ",;\t|":
            writer = Writer([f"${at}" for at in columns], separator, line_end)
            cells = ([None if row[at] is None else to_text(row[at]) for row in rows] for at in columns)
            yield ended + writer.lines(map(writer.cells, cells))
    elif suffix != ".parquet":
        lines = writing.file_bytes(
            suffix.replace(".jsonl", ".json").replace(".json", ".jsonl"), schema, rows
        ).decode()
        yield ended + lines.replace("\n", line_end)
        items = text.rstrip().removesuffix("]").rstrip()  # of a JSON array
        yield line_end.join(
            [items + "," * (items[-1:] != "["), lines[:-1].replace("\n", f",{line_end}"), "]", ""]
        )
