"""The per-user cache, whose entries are either whole or absent."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs


def root() -> Path:
    return Path(os.environ.get("PIGKIT_CACHE") or platformdirs.user_cache_dir("pigkit")).absolute()


def entry(name: str, make: Callable[[Path], object]) -> Path:
    """The cached file or folder `name`. If it is absent, one process calls `make` with a path to write."""
    final = root() / name
    if final.exists():
        return final
    from filelock import FileLock  # slow to import, and rarely needed

    final.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{final}.lock"):
        if not final.exists():
            workshop = Path(f"{final}.partial")
            shutil.rmtree(workshop, ignore_errors=True)  # left by a process that was killed
            workshop.mkdir()
            try:
                make(workshop / final.name)
                (workshop / final.name).rename(final)
            finally:
                shutil.rmtree(workshop)
    return final


def fingerprint(parts: Iterable[str | bytes]) -> str:
    """A short name that changes when any part does."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(os.fsencode(part)).digest())
    return digest.hexdigest()[:16]
