"""Reads an alias's rows, which arrive as batches of columns, as pigkit/worker/batch.py describes."""

import itertools
import marshal
from collections.abc import Iterable, Iterator
from pathlib import Path

from pigkit.worker import batch
from pigunit_py.errors import PigkitError
from pigunit_py.model import Batch, Row


def read(path: Path) -> Iterator[Batch]:
    """Reads a file that BatchWriter.java wrote."""
    with open(path, "rb") as file:
        while length := file.read(4):
            yield marshal.loads(file.read(int.from_bytes(length)))


def take(files: Iterable[Path]) -> list[Batch]:
    """Reads the files, and removes them."""
    batches: list[Batch] = []
    for path in files:
        batches += read(path)
        path.unlink()
    return batches


def rows(batches: Iterable[Batch], most: int | None = None) -> list[Row]:
    try:
        return list(itertools.islice(itertools.chain.from_iterable(map(batch.rows_of, batches)), most))
    except ValueError as error:
        raise PigkitError(f"Python cannot hold a value: {error}.") from None
