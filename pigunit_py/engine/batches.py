"""Reads an alias's rows, which arrive as batches of columns, as pigkit/worker/batch.py describes."""

import itertools
import marshal
from collections.abc import Iterable
from pathlib import Path

from pigkit.worker import batch
from pigunit_py.errors import PigkitError
from pigunit_py.model import Batch, Row


def take(files: Iterable[Path]) -> list[Batch]:
    """Reads the files that BatchWriter.java wrote, and removes them."""
    batches = []
    for path in files:
        with open(path, "rb") as file:
            while length := file.read(4):
                batches.append(marshal.loads(file.read(int.from_bytes(length))))
        path.unlink()
    return batches


def rows(batches: Iterable[Batch], most: int | None = None) -> list[Row]:
    try:
        return list(itertools.islice(itertools.chain.from_iterable(map(batch.rows_of, batches)), most))
    except ValueError as error:
        raise PigkitError(f"Python cannot hold a value: {error}.") from None
