"""The record beside each entry of the cache, which tells whether its files are still as they were written.

A file whose size and time are unchanged is not read, so checking costs one `stat` a file.
"""

import contextlib
import json
import os
import zlib
from pathlib import Path

SUFFIX = ".record"


def write(entry: Path, content: Path) -> None:
    """Records the file or folder `content`, which is `entry` or is about to be renamed to it."""
    files = [content] if content.is_file() else [path for path in content.rglob("*") if path.is_file()]
    _save(entry, {str(file)[len(str(content)) :]: [*_stamp(file), _checksum(file)] for file in files})


def matches(entry: Path) -> bool:
    """Whether `entry` has a record, and every file in the record is whole."""
    try:
        files: dict[str, list[int]] = dict(json.loads(Path(f"{entry}{SUFFIX}").read_bytes()))
        touched = {}
        for name, (size, time, checksum) in files.items():
            file = f"{entry}{name}"
            if (stamp := _stamp(file)) != (size, time):  # copying a cache changes times too
                if stamp[0] != size or _checksum(file) != checksum:
                    return False
                touched[name] = [*stamp, checksum]
    except (OSError, ValueError, TypeError):
        return False
    if touched:
        with contextlib.suppress(OSError):  # a read-only cache still serves
            _save(entry, files | touched)
    return entry.exists()


def _save(entry: Path, files: dict[str, list[int]]) -> None:
    draft = Path(f"{entry}{SUFFIX}.{os.urandom(6).hex()}")
    draft.write_text(json.dumps(files))
    draft.replace(f"{entry}{SUFFIX}")


def _stamp(file: str | Path) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_size, status.st_mtime_ns


def _checksum(file: str | Path) -> int:
    checksum = 0
    with open(file, "rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
