"""The per-user cache, in which an entry appears whole or not at all, and is made again if it is damaged."""

import contextlib
import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import platformdirs

from pigunit_py import settings
from pigunit_py.errors import PigkitError
from pigunit_py.runtime import pruning, records

# REGISTER takes no space, a class path no colon, and Hadoop reads several other marks as patterns.
_PLAIN_PATH = re.compile(r"[\w/.+@=-]+", re.ASCII)


def location() -> Path:
    """Where the cache is."""
    return settings.path("PIGKIT_CACHE") or platformdirs.user_cache_path("pigkit").absolute()


def root() -> Path:
    """The cache's path, or that of a link to it if the path has characters that Pig cannot take."""
    folder = location()
    if _PLAIN_PATH.fullmatch(str(folder)):
        return folder
    links = plain_temporary_folder() / f"pigkit-{os.getuid()}"
    links.mkdir(mode=0o700, exist_ok=True)
    if links.lstat().st_uid != os.getuid():
        raise PigkitError(f"{links} belongs to another user. Set PIGKIT_CACHE to a path without spaces.")
    link = links / fingerprint([str(folder)])
    with _writing():
        folder.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        link.symlink_to(folder)
    return link


def plain_temporary_folder() -> Path:
    """The system's folder for temporary files, unless Pig cannot take its name."""
    folder = tempfile.gettempdir()
    return Path(folder if _PLAIN_PATH.fullmatch(folder) else "/tmp")


def find(name: str) -> Path | None:
    """The cached file or folder `name`, unless it is absent or damaged."""
    path = root() / name
    pruning.hold(path)
    return path if records.matches(path) else None


def entry(name: str, make: Callable[[Path], object]) -> Path:
    """The cached file or folder `name`. If there is none, one process calls `make` with a path to write."""
    if found := find(name):
        return found
    final = root() / name
    with lock(name):
        if not find(name):
            _make(final, make)
            pruning.hold(final)
            pruning.prune(root())
    return final


def _make(final: Path, make: Callable[[Path], object]) -> None:
    if os.path.lexists(final) and os.path.exists(f"{final}{records.SUFFIX}"):
        print(f"{final} in the cache is damaged. Making it again.", file=sys.stderr, flush=True)
    staging = Path(f"{final}.partial")
    shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
    with _writing():
        staging.mkdir()
    try:
        make(staging / final.name)
        with _writing():
            records.write(final, staging / final.name)
            if os.path.lexists(final):  # renaming cannot replace a folder
                final.rename(staging / f"{final.name}.damaged")
            (staging / final.name).rename(final)
    finally:
        shutil.rmtree(staging)


def adopt(path: Path) -> None:
    """Records a file that someone copied into the cache, once the caller has checked it."""
    with contextlib.suppress(OSError):  # a read-only cache still serves
        records.write(path, path)


@contextlib.contextmanager
def lock(name: str) -> Iterator[None]:
    """A lock between processes. The system releases it if its holder is killed."""
    from filelock import FileLock  # slow to import, and rarely needed

    path = root() / f"{name}.lock"
    with _writing():
        path.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(path).acquire()
    with held:
        yield


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PigkitError(
            f"Cannot write to the cache, {location()}: {error.strerror}. Set PIGKIT_CACHE to another folder."
        ) from error


def fingerprint(parts: Iterable[str | bytes]) -> str:
    """A short name that changes when any part does."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(os.fsencode(part)).digest())
    return digest.hexdigest()[:16]
