"""A file in given/, which gets rows at its end and keeps all that it has."""

import codecs
import itertools
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pigkit.schema import UNTYPED
from pigkit.values.csv_writing import Writer
from pigkit.values.pig_text import to_text
from pigunit_py.errors import PigkitError
from pigunit_py.grow.values import hashable
from pigunit_py.model import Row, RowSource, Schema
from pigunit_py.rows import tables, writing
from pigunit_py.rows.fixture_columns import positions
from pigunit_py.rows.parquet import COLUMNAR, with_rows

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class GivenFile:
    def __init__(self, path: Path) -> None:
        self.label = f"given/{path.name}"
        self.schema: Schema = ()
        self.rows: list[Row] = []
        self.columns: list[int] | None = None  # those that the file names, if it may leave some out
        self._path, self._suffix, self._data = path, path.suffix.lower(), path.read_bytes()
        self._declared: Schema | None = None

    def read(self, declared: Schema | None) -> tuple[Schema | None, Sequence[Row]]:
        """A RowSource. Only when Pig asks for the rows does it say what their types are."""
        table = self._table(self._data)
        schema, rows = table.given(declared)
        self._declared, self.schema, self.rows = declared, schema or (), list(map(hashable, rows))
        is_columnar = self._suffix in COLUMNAR and rows
        self.columns = (
            positions(self.schema, table.records[0][1]) if is_columnar else table.columns(self.schema)
        )
        return schema, rows

    def source_with(self, rows: Sequence[Row]) -> RowSource:
        return self._table(self._content_with(rows)).given

    def can_hold(self, rows: Sequence[Row]) -> bool:
        """A .tsv, for one, has no way to write empty text."""
        with suppress(PigkitError):
            return bool(self._content_with(rows))
        return False

    def append(self, rows: Sequence[Row]) -> None:
        path, content = self._path.resolve(), self._content_with(rows)
        partial = Path(shutil.copy(path, path.with_name(f".{path.name}.partial")))  # in case the disk is full
        partial.write_bytes(content)
        partial.replace(path)

    def _table(self, data: bytes) -> tables.Table:
        return tables.from_bytes(data, self._suffix, self.label)

    def _content_with(self, rows: Sequence[Row]) -> bytes:
        """The first way of adding the rows after which they read back."""
        if not rows:
            return self._data
        for content in self._contents_with(rows):
            with suppress(PigkitError):
                if _texts(self._table(content).given(self._declared)[1]) == _texts([*self.rows, *rows]):
                    return content
        advice = "Save it as a .csv with a header, or as a .jsonl."
        raise PigkitError(f"{self.label} cannot hold the new rows, so nothing changed. {advice}")

    def _contents_with(self, rows: Sequence[Row]) -> Iterable[bytes]:
        if self._suffix in COLUMNAR:
            return with_rows(self._data, self._suffix, self.schema, rows, self.columns)
        encoding = _WIDE.get(self._data[:2], "utf-8")
        texts = self._texts_with(self._data.decode(encoding, "surrogateescape"), rows)
        return (each.encode(encoding, "surrogateescape") for each in texts)

    def _texts_with(self, text: str, rows: Sequence[Row]) -> Iterator[str]:
        line_end = "\r\n" if "\r\n" in text else "\n"
        ended = text + line_end * (text[-1:] not in ("", "\ufeff", "\n", "\r"))
        if self._suffix == ".csv":
            columns = self.columns or range(len(rows[0]))
            cells = [[None if row[at] is None else to_text(row[at]) for row in rows] for at in columns]
            labels: list[str | None] = [None] * len(rows)  # pandas and R start each row with one
            for table, separator in itertools.product((cells, [labels, *cells]), ",;\t|"):
                writer = Writer([f"${at}" for at in range(len(table))], separator, line_end)
                yield ended + writer.lines(map(writer.cells, table))
            if not self.rows:  # it may have no header yet
                schema = self.schema or (UNTYPED,) * len(rows[0])
                yield ended + writing.file_bytes(".csv", schema, rows).decode().replace("\n", line_end)
            return
        lines = writing.file_bytes(".tsv" if self._suffix == ".tsv" else ".jsonl", self.schema, rows).decode()
        yield ended + lines.replace("\n", line_end)
        array = text.rstrip().removesuffix("]").rstrip()
        items = lines[:-1].replace("\n", f",{line_end}")
        yield line_end.join([array + "," * (array[-1:] != "["), items, "]", ""])


def _texts(rows: Sequence[Row]) -> list[dict[int, str]]:
    """Each row's cells by position, without nulls, since a short row is padded with them."""
    return [{at: to_text(cell) for at, cell in enumerate(row) if cell is not None} for row in rows]
