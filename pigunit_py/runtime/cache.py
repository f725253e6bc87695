"""The per-user cache, whose entries are either whole or absent."""

import contextlib
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import platformdirs

from pigunit_py.errors import PigkitError

# REGISTER takes no space, a class path no colon, and Hadoop reads several other marks as patterns.
_PLAIN_PATH = re.compile(r"[\w/.+@=-]+", re.ASCII)


def location() -> Path:
    """Where the cache is."""
    return (
        Path(os.environ.get("PIGKIT_CACHE") or platformdirs.user_cache_dir("pigkit")).expanduser().absolute()
    )


def root() -> Path:
    """The cache by a name that Pig can take: its own, or else that of a link to it."""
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


def entry(name: str, make: Callable[[Path], object]) -> Path:
    """The cached file or folder `name`. If it is absent, one process calls `make` with a path to write."""
    final = root() / name
    if os.path.exists(final):
        return final
    with lock(name):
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


@contextlib.contextmanager
def lock(name: str) -> Iterator[None]:
    """Lets one process in at a time. The system frees it when its holder is killed."""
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
