"""Reports the files that change.

The system tells of changes in the project. What tests read is also compared with how it was, several times a
second, since it may lie anywhere and a notification ends with the folder that it was set on.
"""

import os
import re
import stat
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

from pigunit_py.errors import PigkitError

_QUIET_MILLISECONDS = 10  # an editor's save is several changes, which end with a pause this long
_MILLISECONDS_BETWEEN_LOOKS = 100
_SHARE_OF_TIME_TO_LOOK = 0.02
# Tools' own folders, and the files that editors make beside the one that they save.
NOISE = re.compile(
    r"/(\.(git|hg|svn|idea|venv|tox|hypothesis|\w+_cache)|__pycache__)(/|$)|/\.(#[^/]*|[^/]*\.sw.|DS_Store)$|~$"
)


class Changes:
    def __init__(self) -> None:
        self._root = Path()
        self._batches: Generator[set[tuple[Any, str]], None, None] | None = None
        self._states: dict[str, object] = {}
        self._next_look = 0.0

    def watch_project(self, root: Path) -> None:
        import watchfiles  # imported before pytest starts, it brings in a plugin that pytest would warn of

        def matters(change: watchfiles.Change, path: str) -> bool:
            is_folders_time = change is watchfiles.Change.modified and os.path.isdir(path)
            return not (is_folders_time or NOISE.search(path.removeprefix(str(root))))

        if not self._batches:
            self._root = root
            self._batches = watchfiles.watch(
                root,
                watch_filter=matters,
                step=_QUIET_MILLISECONDS,
                ignore_permission_denied=True,
                rust_timeout=_MILLISECONDS_BETWEEN_LOOKS,
                yield_on_timeout=True,
            )
            self._notified()  # the watch is set only when its first batch is asked for

    def watch(self, path: str) -> None:
        """Reports from now on when the file changes, comes or goes. `FOLDER/` means the names in a folder."""
        if path not in self._states:
            self._states[path] = _state(path)

    def accept(self, paths: set[str]) -> None:
        """Does not report how these have changed so far."""
        self._states |= {path: _state(path) for path in paths & self._states.keys()}

    def wait(self) -> set[str]:
        """The paths that have changed since the last call."""
        while True:
            changed = self._notified()
            if str(self._root) in changed:  # it was replaced, so the next round watches it anew
                self.close()
            if changed or time.monotonic() > self._next_look:
                # A look may find a save before its notification arrives, which must not start a second round.
                changed = {path for path in changed if not isinstance(self._states.get(path), tuple)}
                if changed := changed | self._look():
                    return changed

    def close(self) -> None:
        if self._batches:
            self._batches.close()
            self._batches = None

    def _notified(self) -> set[str]:
        if not self._batches:
            time.sleep(_MILLISECONDS_BETWEEN_LOOKS / 1000)
            return set()
        try:
            return {path for _, path in next(self._batches)}
        except (OSError, RuntimeError) as error:
            raise PigkitError(
                f"Cannot watch for changes: {error}\nWATCHFILES_FORCE_POLLING=1 works without the "
                "system's notifications."
            ) from error

    def _look(self) -> set[str]:
        started = time.monotonic()
        before, self._states = self._states, {path: _state(path) for path in list(self._states)}
        self._next_look = started + (time.monotonic() - started) / _SHARE_OF_TIME_TO_LOOK
        return {path for path, state in self._states.items() if state != before[path]}


def _state(path: str) -> object:
    try:
        if path.endswith("/"):
            return {name for name in os.listdir(path) if not NOISE.search(f"/{name}")}
        found = os.stat(path)
    except OSError:
        return None
    if stat.S_ISREG(found.st_mode):
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return stat.S_IFMT(found.st_mode)
