"""Tells whether a folder holds only what one STORE wrote, unchanged.

Records lie in the cache. One inside the folder would end up among the rows of `fs -getmerge`.
"""

import contextlib
import json
import re
from pathlib import Path

# Each entry below a folder, with its size and time if it is not a folder.
Listing = dict[str, list[int]]

_PART = r"part-([mr]-|v\d{3}-o\d{3}-r-)?\d{5}(\.(gz|bz2?|deflate|snappy|lz4|zst|lzo|lzo_deflate))?"
_OF_HADOOP = rf"({_PART}|_SUCCESS|\.pig_schema|\.pig_header)"
_HADOOPS_NAME = re.compile(rf"{_OF_HADOOP}|\.{_OF_HADOOP}\.crc")


def listing(folder: Path) -> Listing:
    found: Listing = {}
    for entry in sorted(folder.iterdir()):
        if entry.is_dir() and not entry.is_symlink():
            found[entry.name] = []
            found |= {f"{entry.name}/{name}": stamp for name, stamp in listing(entry).items()}
        else:
            status = entry.lstat()
            found[entry.name] = [status.st_size, status.st_mtime_ns]
    return found


def objection(present: Listing, record: Path) -> str | None:
    """Why these entries must not be deleted, as the end of a sentence about their folder."""
    written: Listing = {}
    with contextlib.suppress(FileNotFoundError, ValueError):  # a damaged record is as good as none
        written = json.loads(record.read_bytes())
    # If none of its files is left, the record is of an earlier folder of the same name.
    is_recorded = any(stamp and written.get(name) == stamp for name, stamp in present.items())
    for name, stamp in present.items():
        if not is_recorded and not (stamp and _HADOOPS_NAME.fullmatch(name)):
            return f"holds {name}, and pigkit has no record of storing that"
        if is_recorded and written.get(name) != stamp:
            return f"holds {name}, which was {'changed' if name in written else 'added'} after it was stored"
    return None
