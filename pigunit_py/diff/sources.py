"""Reads a result a piece at a time: as cells for DuckDB, and for the rows that differ as Python's values."""

import itertools
import statistics
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import compute, csv, orc, parquet

from pigkit.schema import UNTYPED, Field
from pigkit.values.arrow_types import pig_fields
from pigkit.values.csv_header import BOM, Header, Opening
from pigkit.values.json_reading import read_json
from pigkit.values.pig_text import from_bytes, to_bytes
from pigunit_py.diff.exact_arrays import exact
from pigunit_py.engine import batches
from pigunit_py.errors import PigkitError
from pigunit_py.model import Schema, Store
from pigunit_py.rows import layouts
from pigunit_py.rows.inference import infer
from pigunit_py.rows.parts import open_part
from pigunit_py.runtime import codecs

PIECE_ROWS = 1 << 16
_PIECE_BYTES = 4 << 20
_NO_BYTES = pa.scalar(None, pa.binary())


def _from_each(files: Iterable[Path], read: Callable[[Path], Iterable[Any]]) -> Iterator[Any]:
    for file in files:
        try:
            yield from read(file)
        except (ValueError, OSError, EOFError, zlib.error, pa.ArrowException) as error:
            raise PigkitError(f"{file}: {error}") from None


class Source(ABC):
    """A piece is a run of rows, in the form that suits the format. It has a length.

    A row that does not have the schema's columns is kept whole, as bytes, and its cells are null.
    """

    schema: Schema = ()  # empty if there are no rows to tell it
    store: Store | None = None  # if a script gave the rows
    tells_null_from_empty = True
    unwanted = 0  # how many of the next rows the reader of `pieces` needs only counted

    def __init__(self, files: Sequence[Path]) -> None:
        self.files = [file for file in files if file.stat().st_size]

    def pieces(self) -> Iterator[Any]:
        return _from_each(self.files, self._pieces_of)

    @abstractmethod
    def _pieces_of(self, file: Path) -> Iterable[Any]: ...

    @abstractmethod
    def cells(self, piece: Any, columns: Sequence[int]) -> list[Any]:
        """An Arrow array for each column, and one for the rows kept whole. Equal cells are equal values."""

    @abstractmethod
    def values(self, piece: Any, rows: Sequence[int]) -> Iterable[Sequence[Any] | bytes]: ...


class Lines(Source):
    """PigStorage's text. With no delimiter, each line is one cell."""

    tells_null_from_empty = False

    def __init__(self, files: Sequence[Path], delimiter: str, schema: Schema) -> None:
        super().__init__(files)
        self.delimiter = to_bytes(delimiter or "\n")
        first = next(self.pieces(), None)
        delimiters = compute.count_substring(first, self.delimiter).to_pylist() if first else ()
        self.usual_width = statistics.mode(delimiters) + 1 if delimiters else 0
        self.schema = schema or (UNTYPED,) * self.usual_width

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        return _lines(file)

    def cells(self, piece: Any, columns: Sequence[int]) -> list[Any]:
        rows = compute.split_pattern(piece, self.delimiter)
        fits = compute.equal(compute.list_value_length(rows), len(self.schema))
        rows = compute.if_else(fits, rows, pa.scalar(None, rows.type))
        cells = [compute.list_element(rows, at) for at in columns]
        nulled = [compute.if_else(compute.equal(each, b""), _NO_BYTES, each) for each in cells]
        return [*nulled, compute.if_else(fits, _NO_BYTES, piece)]

    def values(self, piece: Any, rows: Sequence[int]) -> Iterator[Sequence[Any] | bytes]:
        for line in piece.take(rows).to_pylist():
            cells = line.split(self.delimiter)
            yield [cell or None for cell in cells] if len(cells) == len(self.schema) else line


def _lines(file: Path) -> Iterator[Any]:
    with open_part(file) as part:
        mark = to_bytes(BOM)
        while data := part.read(_PIECE_BYTES) + part.readline():
            text, mark = data.removeprefix(mark).replace(b"\r\n", b"\n").removesuffix(b"\n"), b""
            yield compute.split_pattern(pa.array([text], pa.binary()), b"\n").flatten()


class _Arrow(Source):
    """A piece is one of Arrow's record batches."""

    def cells(self, piece: Any, columns: Sequence[int]) -> list[Any]:
        return [*map(piece.column, columns), pa.nulls(len(piece), pa.binary())]

    def values(self, piece: Any, rows: Sequence[int]) -> Iterable[Sequence[Any]]:
        return zip(*(exact(each).to_pylist(maps_as_pydicts="strict") for each in piece.take(rows).columns))

    def _shared_names(self, of_each_file: Sequence[Sequence[str]]) -> Sequence[str]:
        for file, names in zip(self.files, of_each_file):
            if names != of_each_file[0]:
                raise PigkitError(f"{file} has the columns {names}, but {self.files[0]} {of_each_file[0]}.")
        return of_each_file[0] if self.files else ()


class Parquet(_Arrow):
    def __init__(self, files: Sequence[Path]) -> None:
        super().__init__(files)
        schemas = list(_from_each(self.files, lambda file: [self._schema_of(file)]))
        if names := self._shared_names([each.names for each in schemas]):
            try:
                self._types = pa.unify_schemas(schemas, promote_options="permissive")
            except pa.ArrowException as error:
                raise PigkitError(f"{self.files[0]}{', ...' * (len(schemas) > 1)}: {error}") from None
            self.schema = tuple(
                Field(name, it.type, it.fields) for name, it in zip(names, pig_fields(self._types))
            )

    def _schema_of(self, file: Path) -> Any:
        with self._open(file) as opened:
            return opened.schema_arrow

    def _open(self, file: Path) -> Any:
        """Spark's INT96 times are in microseconds. As nanoseconds, the year 9999 would wrap round to 1816."""
        is_sparks = b"org.apache.spark.version" in (parquet.read_metadata(file).metadata or ())
        unit = "us" if is_sparks else "ns"
        return parquet.ParquetFile(
            file, pre_buffer=False, page_checksum_verification=True, coerce_int96_timestamp_unit=unit
        )

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        with self._open(file) as opened:
            for group in range(opened.num_row_groups):  # asked for all, pyarrow keeps what it has read
                pieces = opened.iter_batches(PIECE_ROWS, [group], use_threads=False)
                if 0 < (count := opened.metadata.row_group(group).num_rows) <= self.unwanted:
                    yield range(count)
                else:
                    yield from (each.cast(self._types) for each in pieces)


class Orc(Parquet):
    def _schema_of(self, file: Path) -> Any:
        return orc.ORCFile(file).schema

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        opened = orc.ORCFile(file)
        for stripe in map(opened.read_stripe, range(opened.nstripes)):
            yield from pa.table(stripe).cast(self._types).to_batches(PIECE_ROWS)


class Csv(_Arrow):
    """Each file starts with a header. An empty cell is null, and `""` is the empty string."""

    def __init__(self, files: Sequence[Path]) -> None:
        super().__init__(files)
        self._rowless: set[Path] = set()  # pyarrow refuses a header with no line end
        self._headers = dict(_from_each(self.files, self._header))
        self.files = list(self._headers)
        names = self._shared_names([header.names for header in self._headers.values()])
        self.schema = tuple(Field(name.strip(), "bytearray") for name in names)
        self.files = [file for file in self.files if file not in self._rowless]

    def _header(self, file: Path) -> Iterator[tuple[Path, Header]]:
        start = from_bytes(b"\n".join(next(_lines(file), pa.array([]))[:100].to_pylist()))
        if header := Opening(f"{start}\n", skip_lines=0).by_shape(prefers_comma=True):
            self._rowless |= {file} if header.record.raw == f"{start}\n" else set()
            yield file, header

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        header, names = self._headers[file], [str(at) for at in range(len(self.schema))]
        reading = csv.ReadOptions(use_threads=False, skip_rows=header.last_line, column_names=names)
        # Only in a single column is a blank line a row.
        parsing = csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, ignore_empty_lines=len(names) > 1
        )
        converting = csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.binary()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        )
        with open_part(file) as part:
            yield from csv.open_csv(part, reading, parsing, converting)


class _Python(Source):
    """A piece is a list of rows of Python's values."""

    def cells(self, piece: Any, columns: Sequence[int]) -> list[Any]:
        blank = (None,) * len(self.schema)
        rows = [(*row, None) if len(row) == len(blank) else (*blank, row) for row in piece]
        return [pa.array([_exact(row[at]) for row in rows], pa.binary()) for at in [*columns, -1]]

    def values(self, piece: Any, rows: Sequence[int]) -> Iterable[Sequence[Any] | bytes]:
        chosen = map(piece.__getitem__, rows)
        return (row if len(row) == len(self.schema) else to_bytes(str(row)) for row in chosen)


def _exact(value: Any) -> bytes | None:
    """Spelled as in stored text where that is easy, so that DuckDB finds most rows equal."""
    if value is None or type(value) is bytes:
        return value
    return (str(value).lower() if type(value) is bool else str(value)).encode("utf-8", "surrogatepass")


class JsonLines(_Python):
    """The columns are all the keys that any line has, since Spark leaves out those of nulls."""

    def __init__(self, files: Sequence[Path]) -> None:
        super().__init__(files)
        self._keys: dict[str, None] = {}
        if sum(map(len, self.pieces())) and not self._keys:
            raise PigkitError(f"{self.files[0]} has no columns: each of its objects is empty.")
        first = infer(None, next(self.pieces(), []), widen=True)
        # JSON does not tell a tuple from a map or a bag, so only a script can type those.
        self.schema = tuple(
            Field(key, "bytearray" if it.fields else it.type) for key, it in zip(self._keys, first)
        )

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        numbers = itertools.count(1)
        for lines in _lines(file):
            numbered = zip(lines.to_pylist(), numbers)
            if objects := [_object(line, number) for line, number in numbered if line.strip()]:
                self._keys |= dict.fromkeys(itertools.chain.from_iterable(objects))
                yield [tuple(map(each.get, self._keys)) for each in objects]


def _object(line: bytes, number: int) -> dict[str, Any]:
    try:
        if isinstance(entries := read_json(line.decode(), True), dict):
            return entries
        raise ValueError("expected one JSON object on each line")
    except ValueError as error:
        raise ValueError(f"line {number}: {error}") from None


class Alias(_Python):
    """The exact rows of an alias, as the engine's own storer wrote them."""

    def __init__(self, files: Sequence[Path], store: Store) -> None:
        super().__init__(files)
        self.store = store
        self.schema = store.schema or (UNTYPED,) * len(next(self.pieces(), [()])[0])

    def _pieces_of(self, file: Path) -> Iterator[Any]:
        return filter(None, (batches.rows([each]) for each in batches.read(file)))


_BY_SUFFIX = {
    ".parquet": Parquet,
    ".orc": Orc,
    ".csv": Csv,
    ".jsonl": JsonLines,
    ".ndjson": JsonLines,
    ".json": JsonLines,
}
COMPRESSED = (".gz", ".bz2", ".bz", ".deflate", *codecs.BY_SUFFIX)


def of_store(files: Sequence[Path], store: Store) -> Source | None:
    """What a script's PigStorage wrote, with the script's types. None for any other storer."""
    if store.storer != layouts.PIG_STORAGE or any(_from_each(files, _if_binary)):
        return None
    source = Lines(files, layouts.choose(store, "").delimiter, store.schema or ())
    source.store = store
    return source


def of_data(files: Sequence[Path], delimiter: str, schema: Schema) -> Source:
    """Stored data. Text has the columns of `schema`; a format that names its columns takes only its types."""
    kind = kind_of(files)
    for file in _from_each(files, _if_binary) if kind not in (Parquet, Orc) else ():
        raise PigkitError(f"{file} is neither UTF-8 text, Parquet nor ORC. Compare a script that LOADs it.")
    if not kind:
        return Lines(files, delimiter, schema)
    source, declared = kind(files), {field.name: field for field in schema}
    source.schema = tuple(declared.get(field.name, field) for field in source.schema)
    return source


def kind_of(files: Sequence[Path]) -> type[Source] | None:
    """None for PigStorage's text."""
    kinds = set()
    for file in (each for each in files if each.stat().st_size):
        with open(file, "rb") as opened:
            start = opened.read(4096)  # Hive gives its files no suffix
        is_orc = start.startswith(b"ORC") and b"\0" in start
        suffix = Path(file.stem).suffix if file.suffix in COMPRESSED else file.suffix
        kinds.add(
            Parquet if start.startswith(b"PAR1\x15") else Orc if is_orc else _BY_SUFFIX.get(suffix.lower())
        )
    if len(kinds) > 1:
        raise PigkitError(
            f"{files[0].parent} holds files of several formats. Name one file, or move the rest."
        )
    return next(iter(kinds), None)


def _if_binary(file: Path) -> list[Path]:
    with open_part(file) as part:
        return [file] if b"\0" in part.read(4096) else []
