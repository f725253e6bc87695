"""Deletes the cache's entries that have gone unused, but never one that a running process uses."""

import collections
import contextlib
import fcntl
import os
import shutil
import time
from pathlib import Path

from pigunit_py.runtime import records

DAYS_KEPT = 14
# Each new version of pigkit or Java adds to these. Jars are kept, since only the network can replace them.
FOLDERS = ("archives", "classes", "engine", "library", "packages")

_held: dict[Path, int] = {}  # the open descriptor of each entry that this process uses


def hold(entry: Path) -> None:
    """Notes that `entry` is used now, and keeps it from being pruned for as long as this process lives."""
    if entry.parent.name not in FOLDERS:
        return
    with contextlib.suppress(OSError):  # it is not there yet, or the cache is read-only
        os.utime(f"{entry}{records.SUFFIX}")
    with contextlib.suppress(OSError):
        earlier, _held[entry] = _held.get(entry), os.open(entry, os.O_RDONLY)
        fcntl.flock(_held[entry], fcntl.LOCK_SH)
        if earlier is not None:
            os.close(earlier)


def prune(root: Path) -> None:
    entries = collections.defaultdict(list)  # each with its record, its lock and any unfinished copy
    for folder in FOLDERS:
        for path in (root / folder).glob("*"):
            name = path.name.partition(".")[0]
            if len(name) == 16 and set(name) <= set("0123456789abcdef"):  # or it is not ours
                entries[folder, name].append(path)
    for paths in entries.values():
        with contextlib.suppress(OSError):  # it is in use, or another process is pruning it
            if _is_old(paths):
                _delete_unless_held(paths)


def _is_old(paths: list[Path]) -> bool:
    return all(time.time() - path.lstat().st_mtime > DAYS_KEPT * 24 * 3600 for path in paths)


def _delete_unless_held(paths: list[Path]) -> None:
    with contextlib.ExitStack() as locks:
        for path in paths:
            descriptor = os.open(path, os.O_RDONLY)
            locks.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for path in paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
