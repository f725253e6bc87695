"""Puts a run's rows on stdout."""

import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

import click

from pigunit_py.rows import parts

_BLOCK = 1 << 16
# The storers that start every part file with a line of column names.
_WRITES_HEADER = re.compile(
    r"org\.pigkit\.Storer\('(?:[^']*/)?(?:csv_file|spreadsheet)\.py'(?!.*'\s*header\s*=\s*false)"
    r"|.*CSVExcelStorage\(.*'WRITE_OUTPUT_HEADER'",
    re.IGNORECASE,
)


class Relay(threading.Thread):
    """Copies what Pig prints to our stdout. After an error it reads on, or Pig would wait for ever."""

    def __init__(self, printed: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._descriptor = printed.fileno()
        self.error: OSError | None = None

    def run(self) -> None:
        while block := os.read(self._descriptor, _BLOCK):
            try:
                _write(block)
            except OSError as error:
                self.error = error


def print_stores(root: Path, storers: Mapping[Path, str]) -> None:
    """Prints each STORE under `root` as one file, under its name if there are several."""
    # A result's own name may start with `_`, like Hadoop's _SUCCESS, and must not be skipped.
    stores = parts.data_sets(root, stored=storers, also={part.parent for part in root.rglob("part-*")})
    stored_no_rows = any(root.iterdir())
    for index, (name, files) in enumerate(stores.items()):
        if len(stores) > 1:
            _write(("\n" * bool(index) + f"==> {name.removeprefix('output/')} <==\n").encode())
        if kind := _columnar_format(files, storers.get(root / name, "")):
            click.echo(
                f"The script stored {kind}, which is not text. Keep it with -p OUTPUT=FOLDER.", err=True
            )
            stored_no_rows = False
            continue
        for block in _joined(files, has_header=bool(_WRITES_HEADER.match(storers.get(root / name, "")))):
            _write(block)
            stored_no_rows = False
    if stored_no_rows:
        click.echo("The script stored no rows.", err=True)


def _columnar_format(files: Sequence[Path], storer: str) -> str:
    suffixes = {file.suffix for file in files}
    return "ORC" if ".orc" in suffixes or "OrcStorage" in storer else "Parquet" * (".parquet" in suffixes)


def _joined(files: Sequence[Path], has_header: bool) -> Iterator[bytes]:
    header = b""
    for file in files:
        with parts.open_part(file) as part:
            if has_header and (line := part.readline()) not in (header, b""):
                header = header or line
                yield line
            while block := part.read(_BLOCK):
                yield block


def _write(block: bytes) -> None:
    try:
        while block:
            block = block[os.write(1, block) :]
    except OSError as error:
        error.filename = "stdout"
        raise
