"""Reports the files that change."""

import contextlib
import os
import queue
import re
import tempfile
import threading
import time
from pathlib import Path

from pigunit_py.errors import PigkitError

_QUIET_MILLISECONDS = 10  # an editor's save is several changes, which end with a pause this long
# Tools' own folders, and editors' swap files. Hadoop skips these names too.
_NOISE = re.compile(
    r"/(\.(git|hg|svn|idea|venv|tox|hypothesis|\w+_cache)|__pycache__)(/|$)|/\.(#[^/]*|[^/]*\.sw.|DS_Store)$"
)


class Changes:
    def __init__(self) -> None:
        self._inbox: queue.SimpleQueue[dict[Path, float] | Exception] = queue.SimpleQueue()
        self._trees: list[Path] = []
        self._single_folders: set[Path] = set()
        self._threads: list[threading.Thread] = []
        self._stop = threading.Event()

    def watch(self, path: Path) -> None:
        """From now on, reports changes to this file, or to anything in this folder."""
        if any(map(path.is_relative_to, self._trees)):
            return
        if os.path.isdir(path):
            self._trees.append(path)
            self._start(path, recursive=True)
        # A watch on the path itself ends when something else is renamed over it, as an editor does to save.
        if path.parent not in self._single_folders and os.path.isdir(path.parent):
            self._single_folders.add(path.parent)
            self._start(path.parent, recursive=False)

    def wait(self) -> dict[Path, float]:
        """Each path that has changed since the last call, with the `time.monotonic` of its first change."""
        changed: dict[Path, float] = {}
        while not changed or not self._inbox.empty():
            batch = self._inbox.get()
            if isinstance(batch, Exception):
                raise PigkitError(
                    f"Cannot watch for changes: {batch}\nWATCHFILES_FORCE_POLLING=1 works without the "
                    "system's notifications."
                ) from batch
            changed = batch | changed
        self._trees = [tree for tree in self._trees if tree not in changed]  # replaced, so watch it anew
        return changed

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _start(self, folder: Path, recursive: bool) -> None:
        ready = threading.Event()
        thread = threading.Thread(target=self._listen, args=(folder, recursive, ready), daemon=True)
        thread.start()
        self._threads.append(thread)
        ready.wait()

    def _listen(self, folder: Path, recursive: bool, ready: threading.Event) -> None:
        import watchfiles  # imported before pytest starts, it brings in a plugin that pytest would warn of

        def matters(change: watchfiles.Change, path: str) -> bool:
            is_folders_time = change is watchfiles.Change.modified and os.path.isdir(path)
            return not (
                is_folders_time or _NOISE.search(path.removeprefix(str(folder))) or _is_ours(path, folder)
            )

        try:
            for batch in watchfiles.watch(
                folder,
                watch_filter=matters,
                recursive=recursive,
                step=_QUIET_MILLISECONDS,
                stop_event=self._stop,
                ignore_permission_denied=True,
                rust_timeout=5 * _QUIET_MILLISECONDS,
                yield_on_timeout=True,  # the first batch, even an empty one, says that the watch is set
            ):
                ready.set()
                if batch:
                    self._inbox.put({Path(path): time.monotonic() for _, path in batch})
        except Exception as error:
            self._inbox.put(error)
        finally:
            ready.set()


def _is_ours(path: str, watched: Path) -> bool:
    """Whether the path is in one of pigkit's scratch folders, or is where our stdout or stderr goes."""
    temporary = re.escape(os.path.realpath(tempfile.gettempdir()))
    scratch = re.match(rf"{temporary}/pigkit-(watch-)?\w{{8}}(/|$)", path)
    if scratch and not watched.is_relative_to(scratch[0]):  # a project may have such a name
        return True
    with contextlib.suppress(OSError):
        return any(os.path.samestat(os.stat(path), os.fstat(descriptor)) for descriptor in (1, 2))
    return False
