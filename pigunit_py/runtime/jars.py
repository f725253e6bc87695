"""Gets jars into the cache: the pinned ones, and any that a user names by its Maven coordinate."""

import functools
import hashlib
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, stack
from pigunit_py.runtime.stack import Jar

_AT_ONCE = 4


def fetch(group: str) -> list[Path]:
    """The jars of one table of stacks.toml. Only those not yet cached need the network."""
    return _fetch_all(stack.pinned(group))


def from_maven(coordinate: str) -> Path:
    """The jar of GROUP:ARTIFACT:VERSION[:CLASSIFIER], without the jars that it depends on."""
    return _fetch_all([stack.jar(coordinate)])[0]


def _entry(jar: Jar) -> str:
    return f"jars/{jar.sha256[:16]}/{jar.file_name}" if jar.sha256 else f"jars/unpinned/{jar.path}"


def _fetch_all(jars: Sequence[Jar]) -> list[Path]:
    if missing := [jar for jar in jars if not _is_cached(jar)]:
        _download_all(missing)
    root = cache.root()
    return [root / _entry(jar) for jar in jars]


def _is_cached(jar: Jar) -> bool:
    if cache.find(_entry(jar)):
        return True
    # A jar that was copied here by hand has no record, but its pin says whether it is right.
    path = cache.root() / _entry(jar)
    if path.is_file() and _checksum(path, "sha256") == jar.sha256:
        cache.adopt(path)
        return True
    return False


def _download_all(missing: Sequence[Jar]) -> None:
    # Slow to import, and rarely needed. This pool's threads do not hold up Ctrl-C.
    from multiprocessing.pool import ThreadPool

    from rich.console import Console
    from rich.progress import track

    what = missing[0].file_name + (f" and {len(missing) - 1} more jars" if len(missing) > 1 else "")
    print(f"Downloading {what} into {cache.location()}, once.", file=sys.stderr, flush=True)

    def get(jar: Jar) -> None:
        try:
            cache.entry(_entry(jar), functools.partial(_download, jar))
        except PigkitError as error:
            raise PigkitError(f"Cannot download {jar.coordinate}: {error}") from None

    console = Console(stderr=True)
    with ThreadPool(_AT_ONCE) as pool:
        done = pool.imap_unordered(get, missing)
        list(track(done, "", len(missing), console=console, transient=True, disable=not console.is_terminal))


def _download(jar: Jar, target: Path) -> None:
    from pigunit_py.runtime.repository import NotFoundError, Repository  # slow to import

    repository = Repository()
    repository.download(jar.path, target)
    if jar.sha256:
        if (found := _checksum(target, "sha256")) != jar.sha256:
            raise PigkitError(f"it arrived with SHA-256 {found}, not the pinned {jar.sha256}.")
        return
    if not zipfile.is_zipfile(target):
        raise PigkitError(f"what arrived from {repository.url} is not a jar.")
    published = target.with_name("sha1")
    try:
        repository.download(f"{jar.path}.sha1", published)
    except NotFoundError:  # a repository need not have one
        return
    if (found := _checksum(target, "sha1")) not in published.read_text(errors="replace").lower():
        raise PigkitError(f"it arrived with SHA-1 {found}, not the one that {repository.url} publishes.")


def _checksum(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
