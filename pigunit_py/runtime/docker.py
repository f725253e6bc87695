"""Runs a command in a container that has no network, and where each mounted path is as it is outside."""

import contextlib
import csv
import io
import os
import subprocess
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pigunit_py.runtime import cache, image

LABEL = "org.pigkit.owner"  # the id of the process that started a container


def new_name() -> str:
    return f"pigkit-{uuid.uuid4().hex[:12]}"


@contextlib.contextmanager
def run(
    name: str,
    command: list[str],
    cwd: Path,
    env: dict[str, str],
    reads: Sequence[Path],
    writes: Sequence[Path],
    temporary: Path | None,
    popen_options: dict[str, Any],
) -> Iterator["subprocess.Popen[bytes]"]:
    """Docker's client, attached to a container that is removed when the block ends."""
    image.engine()
    mounts = _mounts([cache.root(), *reads], [cwd, *writes, *filter(None, [temporary])])
    # A read-only root makes a STORE outside the mounts fail, not vanish with the container.
    options = ["--rm", "--interactive", "--init", "--pull=never", "--read-only"]
    options += ["--network=none", "--hostname=localhost", "--log-driver=none", *_user()]
    options += [f"--name={name}", f"--label={LABEL}={os.getpid()}", f"--workdir={cwd.absolute()}"]
    options += [f"--mount={_bind(path, writable)}" for path, writable in mounts.items()]
    options += [f"--env={key}={value}" for key, value in _environment(env).items()]
    if temporary is None and Path("/tmp") not in mounts:
        options.append("--volume=/tmp")
    if not {"stdin", "stdout", "stderr"} & popen_options.keys() and os.isatty(0) and os.isatty(1):
        options.append("--tty")
    with subprocess.Popen(["docker", "run", *options, image.ensure(), *command], **popen_options) as client:
        try:
            yield client
        finally:
            _remove(name, client)


def _remove(name: str, client: "subprocess.Popen[bytes]") -> None:
    image.docker("rm", "--force", "--volumes", name)
    try:
        client.wait(1)
    except subprocess.TimeoutExpired:  # it had not made the container yet
        client.kill()
        image.docker("rm", "--force", "--volumes", name)


def _user() -> list[str]:
    if any("rootless" in option for option in image.engine().get("SecurityOptions") or ()):
        return []  # there the container's root is the user
    return [f"--user={os.getuid()}:{os.getgid()}", *(f"--group-add={group}" for group in os.getgroups())]


def _environment(env: dict[str, str]) -> dict[str, str]:
    """What the caller added, and the machine's time zone, which Pig's dates follow."""
    zone = env.get("TZ") or os.path.realpath("/etc/localtime").partition("/zoneinfo/")[2] or "UTC"
    return {key: value for key, value in env.items() if os.environ.get(key) != value} | {"TZ": zone}


def _mounts(reads: Iterable[Path], writes: Iterable[Path]) -> dict[Path, bool]:
    """The fewest paths to mount, and whether each is writable. A link's target is mounted too."""
    wanted = {
        Path(spell(path)): writable
        for paths, writable in ((reads, False), (writes, True))
        for path in paths
        if path.exists()
        for spell in (os.path.abspath, os.path.realpath)
    }
    return {
        path: writable
        for path, writable in sorted(wanted.items())
        if not any(wanted[parent] >= writable for parent in path.parents if parent in wanted)
    }


def _bind(path: Path, writable: bool) -> str:
    fields = io.StringIO()  # Docker reads the option as CSV
    csv.writer(fields).writerow(["type=bind", f"source={path}", f"target={path}", f"readonly={not writable}"])
    return fields.getvalue().removesuffix("\r\n")
