"""Downloads pinned jars into the cache."""

import contextlib
import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache
from pigunit_py.runtime.stack import Jar, pinned

_AT_ONCE = 4

# Given a file's name and size, yields a function to call with the size of each piece that arrives.
_Meter = Callable[[str, int], contextlib.AbstractContextManager[Callable[[int], None]]]


def fetch(group: str) -> list[Path]:
    """The jars of one table of stacks.toml. Only those not yet cached need the network."""
    root = cache.root()
    paths = {jar: root / _entry(jar) for jar in pinned(group)}
    if missing := [jar for jar, path in paths.items() if not os.path.exists(path)]:
        _download_all(missing)
    return list(paths.values())


def _entry(jar: Jar) -> str:
    return f"jars/{jar.sha256[:16]}/{jar.file_name}"


def _download_all(missing: Sequence[Jar]) -> None:
    # Slow to import, and rarely needed. This pool's threads do not hold up Ctrl-C.
    from multiprocessing.pool import ThreadPool

    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    what = missing[0].file_name + (f" and {len(missing) - 1} more jars" if len(missing) > 1 else "")
    print(f"Downloading {what} into {cache.location()}, once.", file=sys.stderr, flush=True)
    console = Console(stderr=True)
    columns = ("{task.description:44}", BarColumn(20), DownloadColumn())
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)

    @contextlib.contextmanager
    def meter(file_name: str, size: int) -> Iterator[Callable[[int], None]]:
        bar = bars.add_task(file_name, total=size)
        yield functools.partial(bars.advance, bar)
        bars.remove_task(bar)

    def get(jar: Jar) -> None:
        cache.entry(_entry(jar), functools.partial(_download, jar, meter))

    with bars, ThreadPool(_AT_ONCE) as pool:
        for _ in pool.imap_unordered(get, missing):
            pass


def _download(jar: Jar, meter: _Meter, target: Path) -> None:
    from jgo.maven import MavenContext, PythonResolver

    mirror = os.environ.get("PIGKIT_MAVEN_MIRROR")
    maven = MavenContext(
        resolver=PythonResolver(progress_callback=meter),
        repo_cache=target.parent / "repository",
        local_repos=[],
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=120,
    )
    group, artifact, version, *classifier = jar.coordinate.split(":")
    try:
        downloaded = maven.project(group, artifact).at_version(version).artifact(*classifier).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        reason = re.sub(r"(?<=://)[^/\s]*@", "", str(error))  # without the mirror's password
        advice = "Check PIGKIT_MAVEN_MIRROR" if mirror else "Behind a firewall, set PIGKIT_MAVEN_MIRROR"
        raise PigkitError(
            f"Cannot download {jar.coordinate}: {reason}\n{advice}, the URL of a Maven repository. "
            "Jars that have arrived are kept."
        ) from None
    found = hashlib.sha256(downloaded.read_bytes()).hexdigest()
    if found != jar.sha256:
        raise PigkitError(f"{jar.coordinate} arrived with SHA-256 {found}, not the pinned {jar.sha256}.")
    downloaded.rename(target)
