"""Downloads pinned jars into the cache."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache
from pigunit_py.runtime.stack import Jar, pinned


def fetch(group: str) -> list[Path]:
    """The jars of one table of stacks.toml. Only those not yet cached need the network."""
    return [
        cache.entry(f"jars/{jar.sha256[:16]}/{jar.file_name}", functools.partial(_download, jar))
        for jar in pinned(group)
    ]


def _download(jar: Jar, target: Path) -> None:
    from jgo.maven import MavenContext, PythonResolver  # slow to import, and rarely needed

    mirror = os.environ.get("PIGKIT_MAVEN_MIRROR")
    maven = MavenContext(
        resolver=PythonResolver(progress_callback=_progress_bar),
        repo_cache=target.parent / "repository",
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=120,
    )
    group, artifact, version, *classifier = jar.coordinate.split(":")
    try:
        downloaded = maven.project(group, artifact).at_version(version).artifact(*classifier).resolve()
    except (OSError, RuntimeError) as error:
        raise PigkitError(
            f"Cannot download {jar.coordinate}: {error}\n"
            "Behind a firewall, set PIGKIT_MAVEN_MIRROR to your Maven mirror's URL."
        ) from error
    found = hashlib.sha256(downloaded.read_bytes()).hexdigest()
    if found != jar.sha256:
        raise PigkitError(f"{jar.coordinate} arrived with SHA-256 {found}, not the pinned {jar.sha256}.")
    downloaded.rename(target)


@contextlib.contextmanager
def _progress_bar(file_name: str, size: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    columns = ("{task.description:44}", BarColumn(20), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        yield functools.partial(progress.advance, progress.add_task(file_name, total=size))
