"""Loads the row groups of a Parquet file that start in a split, and of those only the wanted columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pigkit.library.parquet import statistics
from pigkit.library.parquet.calendars import Calendar
from pigkit.library.parquet.values import column_of
from pigkit.schema import Field, schema_text
from pigkit.streams import Draft, Source, WrongFormat
from pigkit.streams.choices import one_of
from pigkit.streams.predicates import Spans
from pigkit.values import shown
from pigkit.values.arrow_types import Unknown, pig_fields, spellings
from pigkit.values.cells import cell_parser
from pigkit.values.names import positions

_MAGIC = b"PAR1"
_BATCH_ROWS = 8192
_BATCH_BYTES = 1 << 20
_WIDENINGS = (("int", "long"), ("float", "double"), ("chararray", "bytearray"), ("bytearray", "chararray"))
_DAMAGE = (pa.ArrowInvalid, OSError)


def schema(source: Source) -> str | None:
    file = _open(source)
    return file and inferred_schema(source, file.schema_arrow)


def inferred_schema(source: Source, arrow_schema: Any) -> str:
    """The first file's columns. Where it holds only nulls, later files give the type."""
    fields = pig_fields(arrow_schema)
    source.check_spellings(dict(spellings(arrow_schema)))
    if source.fields:
        fields = _completed(source.fields, fields)
    return Draft(schema_text(fields)) if any(map(_lacks_type, fields)) else schema_text(fields)


def _completed(draft: Sequence[Field], later: Sequence[Field]) -> list[Field]:
    """The draft, with the later file's types where it has none."""
    by_name, fields = {field.name: field for field in later}, []
    for field in draft:
        other = by_name.get(field.name, Unknown(field.name, "bytearray"))
        inside = _completed(field.fields, other.fields)
        is_open = field.type == "bytearray" or (other.type == "bag" and _has_no_items(field))
        fields.append(other if is_open else Field(field.name, field.type, inside))
    return fields


def _has_no_items(field: Field) -> bool:
    return field.type == "bag" and schema_text(field.fields) == "item:bytearray"


def _lacks_type(field: Field) -> bool:
    return isinstance(field, Unknown) or any(map(_lacks_type, field.fields))


def batches(source: Source, missing_columns: str) -> Iterator[Any]:
    if not (file := _open(source)):
        return
    reader = BatchReader(source, file.schema_arrow, missing_columns, file.metadata.metadata or {})
    for group, first_row in _groups_in_split(file.metadata, source):
        metadata = file.metadata.row_group(group)
        if reader.skips(metadata.num_rows, partial(statistics.of_row_group, metadata)):
            continue
        try:
            for batch in file.iter_batches(_BATCH_ROWS, [group], reader.columns, use_threads=False):
                yield from reader.read(batch, first_row, counted="row")
                first_row += len(batch)
        except _DAMAGE as error:
            source.bad(f"row group {group + 1} is damaged, from row {first_row} on: {error}".strip())


class BatchReader:
    """Turns the Arrow batches of one file into the loader's. They need hold only `columns`."""

    def __init__(self, source: Source, schema: Any, missing_columns: str, marks: dict[bytes, bytes]) -> None:
        one_of("missing_columns", missing_columns, "fail", "null")
        names = _names_in_file(source, schema, missing_columns)
        self._source, self._parse = source, _parser(source, names, Calendar(marks))
        self.columns = sorted({names[name] for name in source.wanted if name in names})
        self._fields = {str(field.name): field for field in source.fields if field.name in names}
        self._names, self._schema = names, schema

    def skips(self, count: int, ends_of: Callable[[Any], statistics.Ends]) -> bool:
        """Whether the script's FILTER drops all these rows, going by `ends_of` each of Arrow's fields."""

        def spans_of(name: str) -> Spans:
            if name not in self._fields:
                return None
            column, type = self._schema.field(self._names[name]), self._fields[name].type
            return statistics.spans(ends_of(column), type) if statistics.keeps_order(column, type) else None

        return self._source.skips(count, spans_of)

    def read(self, batch: Any, first_row: int, counted: str) -> Iterator[Any]:
        for piece in _pieces(batch):
            rows = range(first_row, first_row := first_row + len(piece))
            if not self.skips(len(piece), partial(statistics.of_batch, piece)):
                yield from self._source.parse_records(piece, self._parse, rows.__getitem__, counted)


def _parser(source: Source, names: dict[str, str], calendar: Calendar) -> Callable[[Any], dict[str, Any]]:
    """A function from one of Arrow's batches to the wanted columns."""
    wanted = {str(field.name): field for field in source.fields if field.name in source.wanted}
    absent = {name: cell_parser(wanted[name])(source.defaults.get(name)) for name in wanted.keys() - names}

    def parse(batch: Any) -> dict[str, Any]:
        columns: dict[str, Any] = {name: [value] * len(batch) for name, value in absent.items()}
        for name in wanted.keys() - absent.keys():
            try:
                columns[name] = column_of(batch.column(names[name]), wanted[name], calendar)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        return columns or {"": range(len(batch))}  # only the count of rows

    return parse


def opened(source: Source, magic: bytes, title: str) -> Any:
    """The file, if it starts as its format must. None if it is empty."""
    stream = source.seekable()
    opening = stream.read(len(magic))
    if opening not in (magic, b""):
        raise WrongFormat(f"this is not {title}. Is it the right loader? The file starts {opening!r}")
    return stream if opening else None


def _open(source: Source) -> Any:
    """None for a file that is empty, or is damaged and skipped."""
    if not (stream := opened(source, _MAGIC, "Parquet")):
        return None
    try:
        return pq.ParquetFile(
            stream, pre_buffer=False, coerce_int96_timestamp_unit="ms", page_checksum_verification=True
        )
    except (pa.ArrowException, OSError) as error:
        stream.seek(-len(_MAGIC), 2)
        # A footer that cannot be decoded gives an OSError. Any other error is about what the footer says.
        if stream.read() == _MAGIC and not isinstance(error, OSError) and "footer" not in str(error):
            raise WrongFormat(f"pyarrow cannot read a file with this schema: {error}") from None
        source.bad(f"truncated or damaged: {error}")
        return None


def _names_in_file(source: Source, arrow_schema: Any, missing_columns: str) -> dict[str, str]:
    """The file's own name for each column that it holds."""
    own, uses = arrow_schema.names, Counter(arrow_schema.names)
    found = positions([str(field.name) for field in source.fields], own, keeps_case=True)
    if source.schema_is_inferred:
        _check_against_inferred(source, arrow_schema, found)
    for name, places in found.items():
        if sum(uses[own[at]] for at in places) > 1:
            raise WrongFormat(f"it has more than one column '{name}': it has {shown(own)}")
        if not (places or name in source.defaults or missing_columns == "null"):
            advice = "'missing_columns=null' makes it null"
            raise WrongFormat(f"it has no column '{name}' ({advice}): it has {shown(own)}")
    return {name: own[places[0]] for name, places in found.items() if places}


def _check_against_inferred(source: Source, arrow_schema: Any, found: dict[str, list[int]]) -> None:
    """Refuses a file of which the inferred schema would lose a column, or change a type."""
    source.check_spellings(dict(spellings(arrow_schema)))
    inferred = {at: field for field in source.fields for at in found[str(field.name)]}
    for at, (name, field) in enumerate(zip(arrow_schema.names, pig_fields(arrow_schema))):
        if at in inferred and not _fits(field, inferred[at]):
            raise WrongFormat(
                f"it has {field}, where another file has {inferred[at]}; declare the type with AS"
            )
        if at not in inferred and not {name, field.name} & source.defaults.keys():
            raise WrongFormat(
                f"it has a column '{name}' that the first file lacks; name the columns to read with AS"
            )


def _fits(field: Field, inferred: Field) -> bool:
    if field.type != inferred.type:
        return isinstance(field, Unknown) or (field.type, inferred.type) in _WIDENINGS
    inside = {each.name: each for each in inferred.fields}
    typed = [each for each in field.fields if not (_has_no_items(field) and isinstance(each, Unknown))]
    return all(each.name in inside and _fits(each, inside[each.name]) for each in typed)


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
    step = min(step, _BATCH_ROWS)
    return [batch[start : start + step] for start in range(0, len(batch), step)]
