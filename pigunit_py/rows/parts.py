"""Finds and opens the files that a STORE wrote."""

import bz2
import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO

from pigunit_py.runtime import codecs


def data_sets(
    root: Path, stored: Collection[Path] = (), also: Collection[Path] = ()
) -> dict[str, list[Path]]:
    """Groups the files under `root` into results, each under its path below `root` ('' for `root` itself).

    A result is a folder's part files, or a single file. In a `stored` folder, which a STORE wrote, every file
    is a part. A file in `also` is a result of its own, even if it is named like a part.
    As in Hadoop, names that start with `_` or `.` are skipped, unless `stored` or `also` has them.
    As in Spark, a partition such as `_day=1` is not.
    """
    found: dict[str, list[Path]] = {}

    def visit(path: Path, name: str, in_store: bool) -> None:
        if not path.is_dir():
            found[name] = [path]
            return
        entries = _visible(path, [*stored, *also])
        if path in stored and not entries:
            found[name] = []
        in_store = in_store or path in stored
        for entry in entries:
            if entry.is_file() and (in_store or entry.name.startswith("part-")) and entry not in also:
                found.setdefault(name, []).append(entry)
            else:
                visit(entry, f"{name}/{entry.name}".lstrip("/"), in_store)

    if root.exists():
        visit(root, "", False)
    return found


def _visible(folder: Path, named: Collection[Path]) -> list[Path]:
    return [
        entry
        for entry in sorted(folder.iterdir())
        if not re.match(r"\.|_[^=]*$", entry.name) or any(each.is_relative_to(entry) for each in named)
    ]


def open_part(file: Path) -> contextlib.AbstractContextManager[IO[bytes] | io.BufferedIOBase]:
    """Decompresses by the file's suffix, as Pig does."""
    match file.suffix if file.stat().st_size else "":
        case ".gz":
            return gzip.open(file)
        case ".bz2" | ".bz":
            return bz2.open(file)
        case ".deflate":
            return io.BytesIO(zlib.decompress(file.read_bytes()))
        case suffix if suffix in codecs.BY_SUFFIX:
            return codecs.decompressed(file)
    return open(file, "rb")
