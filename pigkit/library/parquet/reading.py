"""Loads the row groups of a Parquet file that start in a split, and of those only the wanted columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pigkit.library.parquet.types import pig_fields
from pigkit.library.parquet.values import python_values
from pigkit.schema import Field, schema_text
from pigkit.streams import Source, StreamError, WrongFormat
from pigkit.values import shown
from pigkit.values.cells import cell_parser
from pigkit.values.names import positions

_MAGIC = b"PAR1"
_BATCH_ROWS = 8192
_BATCH_BYTES = 1 << 20
_WIDENINGS = (("int", "long"), ("float", "double"))
_DAMAGE = (pa.ArrowInvalid, OSError)


def schema(source: Source) -> str | None:
    file = _open(source)
    return schema_text(pig_fields(file.schema_arrow)) if file else None


def batches(source: Source, missing_columns: str) -> Iterator[Any]:
    if missing_columns not in ("fail", "null"):
        raise StreamError(f"missing_columns is 'fail' or 'null', not '{missing_columns}'")
    file = _open(source)
    if file is None:
        return
    names = _names_in_file(source, file.schema_arrow, missing_columns)
    wanted = {str(field.name): field for field in source.fields if field.name in source.wanted}
    absent = {
        name: cell_parser(field)(source.defaults.get(name))
        for name, field in wanted.items()
        if name not in names
    }

    def parse(batch: Any) -> dict[str, Any]:
        columns = {name: [value] * len(batch) for name, value in absent.items()}
        for name in wanted.keys() - absent.keys():
            try:
                columns[name] = python_values(batch.column(names[name]), wanted[name])
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        return columns or {"": range(len(batch))}  # type: ignore[dict-item]  # only the count of rows

    decoded = sorted({names[name] for name in wanted if name in names})
    for group, first_row in _groups_in_split(file.metadata, source):
        try:
            for batch in file.iter_batches(_BATCH_ROWS, [group], decoded, use_threads=False):
                for piece in _pieces(batch):
                    rows = range(first_row, first_row := first_row + len(piece))
                    yield from source.parse_records(piece, parse, rows.__getitem__, counted="row")
        except _DAMAGE as error:
            source.bad(f"row group {group + 1} is damaged, from row {first_row} on: {error}".strip())


def _open(source: Source) -> Any:
    """None for a file that is empty, or is damaged and skipped."""
    stream = source.seekable()
    opening = stream.read(len(_MAGIC))
    if not opening:
        return None
    if opening != _MAGIC:
        raise WrongFormat(f"this is not Parquet. Is it the right loader? The file starts {opening!r}")
    try:
        return pq.ParquetFile(
            stream, pre_buffer=False, coerce_int96_timestamp_unit="ms", page_checksum_verification=True
        )
    except _DAMAGE as error:
        source.bad(f"truncated or damaged: {error}")
        return None


def _names_in_file(source: Source, arrow_schema: Any, missing_columns: str) -> dict[str, str]:
    """The file's own name for each column that it holds."""
    own, declared = arrow_schema.names, [str(field.name) for field in source.fields]
    found = positions(declared, own, keeps_case=True)
    taken = {at for places in found.values() for at in places}
    if source.schema_is_inferred:
        for at, name in enumerate(own):
            if at not in taken and name not in source.defaults:
                raise WrongFormat(
                    f"it has a column '{name}' that the first file lacks; name the columns to read with AS"
                )
    for name, places in found.items():
        if len(places) > 1 or (places and own.count(own[places[0]]) > 1):
            raise WrongFormat(f"it has more than one column '{name}': it has {shown(own)}")
        if not (places or name in source.defaults or missing_columns == "null"):
            advice = "'missing_columns=null' makes it null"
            raise WrongFormat(f"it has no column '{name}' ({advice}): it has {shown(own)}")
    if source.schema_is_inferred:
        held = pig_fields(arrow_schema)
        for first in source.fields:
            for field in map(held.__getitem__, found[str(first.name)]):
                if not _fits(field, first):
                    raise WrongFormat(
                        f"it has {field}, where the first file has {first}; declare the type with AS"
                    )
    return {name: own[places[0]] for name, places in found.items() if places}


def _fits(field: Field, first: Field) -> bool:
    """Whether the first file's type can hold a later file's values. A column of only nulls is untyped."""
    if field.type != first.type:
        return "bytearray" in (field.type, first.type) or (field.type, first.type) in _WIDENINGS
    inside = {each.name: each for each in first.fields}
    return all(each.name in inside and _fits(each, inside[each.name]) for each in field.fields)


def _groups_in_split(metadata: Any, source: Source) -> Iterator[tuple[int, int]]:
    """The index and the first row's number of each row group that is this split's to read."""
    first_row, offset = 1, 0
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        # Some writers record wrong offsets. A sum of sizes is as good for sharing the groups out.
        if source.holds(offset):
            yield index, first_row
        first_row += group.num_rows
        offset += sum(group.column(at).total_compressed_size for at in range(group.num_columns))


def _pieces(batch: Any) -> Sequence[Any]:
    """Python's values take several times the room of Arrow's, so a batch of large ones goes in parts."""
    step = max(1, len(batch) * _BATCH_BYTES // max(batch.get_total_buffer_size(), 1))
    return [batch[start : start + step] for start in range(0, len(batch), step)]
