"""Ends a JVM or a container when pigkit is killed before it can do so itself, as by `kill -9`.

A shell waits on a pipe that only pigkit holds open. The system closes the pipe however pigkit ends.
"""

import contextlib
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

# SIGTERM comes first, because Pig then stops its jobs, even on a cluster. `command -p` needs no PATH.
_SCRIPT = """
target=$1 tenths=$2 container=$3
shift 3
read -r _
[ -z "$container" ] || docker stop -t $((tenths / 10)) "$container"
kill -s TERM -- "$target"
while [ $((tenths -= 1)) -gt 0 ] && kill -s 0 -- "$target"; do command -p sleep 0.1; done
[ "$tenths" -gt 0 ] || kill -s KILL -- "$target"
[ -z "$container" ] || docker rm --force --volumes "$container"
command -p rm -rf -- "$@"
"""


@contextlib.contextmanager
def watching(
    pid: int, *, whole_group: bool, seconds_to_stop: int, container: str = "", leftovers: Sequence[Path] = ()
) -> Iterator[None]:
    """If this process dies within the block, ends `pid` and the container, and deletes the leftovers."""
    arguments = [-pid if whole_group else pid, seconds_to_stop * 10, container]
    with subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, "pigkit-watchdog", *map(str, arguments), *map(Path.absolute, leftovers)],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of Ctrl-C, and of a signal to pigkit's whole group
    ) as shell:
        try:
            yield
        finally:
            shell.kill()
