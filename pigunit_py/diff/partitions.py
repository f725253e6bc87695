"""A result that Hive or Spark spread over `name=value` folders, which stand for columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from pigkit.schema import Field
from pigkit.streams import folders
from pigkit.values.pig_text import to_bytes
from pigunit_py.diff.sources import Lines, Source


def merged(data_sets: dict[str, list[Path]]) -> dict[str, list[Path]]:
    """Each result's files, with those of the partitions below it."""
    results: dict[str, list[Path]] = {}
    for name, files in data_sets.items():
        above = name.partition("=")[0].rpartition("/")[0]
        results.setdefault(above if "=" in name else name, []).extend(files)
    return results


def with_partitions(source: Source, root: Path) -> Source:
    values = {file: folders.folder_values(str(file.relative_to(root))) for file in source.files}
    if isinstance(source, Lines) and source.usual_width < len(source.schema):  # --schema may name partitions
        source.schema = tuple(it for it in source.schema if not any(it.name in at for at in values.values()))
    own = {field.name for field in source.schema}
    names = list(dict.fromkeys(name for each in values.values() for name in each if name not in own))
    if not names:
        return source
    return _Partitioned(source, names, {file: list(map(each.get, names)) for file, each in values.items()})


@dataclass
class _Piece:
    inner: Any
    partition: list[str | None]

    def __len__(self) -> int:
        return len(self.inner)


class _Partitioned(Source):
    def __init__(self, inner: Source, names: list[str], partitions: dict[Path, list[str | None]]) -> None:
        super().__init__(inner.files)
        self._inner, self._partitions = inner, partitions
        self.tells_null_from_empty = inner.tells_null_from_empty
        self.schema = (*inner.schema, *(Field(name, "bytearray") for name in names))

    def _pieces_of(self, file: Path) -> Iterator[_Piece]:
        return (_Piece(each, self._partitions[file]) for each in self._inner._pieces_of(file))

    def cells(self, piece: _Piece, columns: Sequence[int]) -> list[Any]:
        *own, whole = self._inner.cells(piece.inner, range(len(self._inner.schema)))
        own += [pa.repeat(pa.scalar(value, pa.binary()), len(piece)) for value in piece.partition]
        return [*(own[at] for at in columns), whole]

    def values(self, piece: _Piece, rows: Sequence[int]) -> Iterator[Sequence[Any] | bytes]:
        for row in self._inner.values(piece.inner, rows):
            is_whole = isinstance(row, bytes)
            yield bytes(row) + to_bytes(f" in {piece.partition}") if is_whole else (*row, *piece.partition)
