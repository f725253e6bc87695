"""The JVM's working folder. A JVM cannot change folder, so this one is refilled for each job.

It holds links to the user's files, and copies of those that the user's own code might write to.
"""

import contextlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

MAX_CLIMB = 8  # how far a script may climb with `../`
# The most that is copied for one job. What lies beyond these limits stays a link.
MAX_COPIED_ENTRIES = 1000
MAX_COPIED_BYTES = 64 * 2**20
_NAME = "pigkit-cwd"


class Workspace:
    def __init__(self, scratch: Path) -> None:
        self.top = scratch / _NAME
        self.folder = self.top.joinpath(*[_NAME] * MAX_CLIMB)
        self.links: list[tuple[str, str]] = []  # each entry, and the user's file that it stands for
        self._copies: dict[str, int] = {}  # each with its time of modification
        self._levels = [self.folder, *self.folder.parents[:MAX_CLIMB]]
        self._path = re.compile(rf"(?:file:/*)?{re.escape(str(scratch))}((?:/{_NAME})+)")

    def fill(self, folders: Sequence[Path], hidden: Collection[Path], climb: int) -> None:
        """Links the folders' entries into the working folder, and likewise for `climb` levels of parents."""
        self.links = []
        for level in self._levels[: climb + 1]:
            self._link(list(dict.fromkeys(map(str, folders))), str(level), set(map(str, hidden)))
            folders = [folder.parent for folder in folders]

    def protect(self, paths: Iterable[str]) -> None:
        """Puts copies in place of the links at and below these relative paths, so that writes stay here."""
        pending = [os.path.normpath(f"{self.folder}/{path}") for path in paths]
        pending = [path for path in pending if path.startswith(f"{self.top}/") and not path.endswith(_NAME)]
        for path in pending:
            _replace_linked_parents(path)
        room = MAX_COPIED_BYTES
        for path in pending:  # grows as folders are opened
            if os.path.isdir(path):
                names = os.listdir(path) if os.access(path, os.R_OK) else None
                if names is not None and len(pending) + len(names) <= MAX_COPIED_ENTRIES:
                    _replace_linked_folder(path)
                    pending += [f"{path}/{name}" for name in names]
            elif _is_worth_copying(path) and (size := os.path.getsize(path)) <= room:
                room -= size
                original = os.readlink(path)
                os.unlink(path)
                shutil.copy2(original, path)
                self._copies[path] = os.stat(path).st_mtime_ns

    def move_out(self, target: Path) -> None:
        """Empties the folder, keeping what the script made there under `target`."""
        while self._copies:
            path, modified = self._copies.popitem()
            with contextlib.suppress(OSError):  # the script removed it
                if os.lstat(path).st_mtime_ns == modified:
                    os.unlink(path)
        for level in filter(os.path.isdir, self._levels):
            for entry in os.scandir(level):
                if entry.is_symlink():
                    os.unlink(entry)
                elif entry.name != _NAME:
                    moved = self.moved(Path(entry), target)
                    moved.parent.mkdir(parents=True, exist_ok=True)
                    os.rename(entry, moved)

    def moved(self, path: Path, target: Path) -> Path:
        """Where `move_out(target)` puts this path."""
        for height, level in enumerate(self._levels):
            if path.is_relative_to(level):
                return target / ("cwd" + "-parent" * height) / path.relative_to(level)
        return path

    def as_written(self, text: str) -> str:
        """The text, with each path into the working folder made relative again."""
        return self._path.sub(self._relative, text)

    def _relative(self, found: re.Match[str]) -> str:
        return "/".join([".."] * (MAX_CLIMB + 1 - found[1].count("/"))) or "."

    def _link(self, sources: Sequence[str], target: str, hidden: Collection[str]) -> None:
        by_name: dict[str, list[tuple[os.DirEntry[str], str]]] = {}
        for source in sources:
            real_source = os.path.realpath(source)
            for entry in os.scandir(source):
                if entry.path not in hidden:
                    by_name.setdefault(entry.name, []).append((entry, real_source))
        for name, entries in by_name.items():
            first, real_source = entries[0]
            folders = [entry.path for entry, _ in entries if entry.is_dir()]
            # A triple's udfs/ adds to the project's, but its input/ must hold only its own rows.
            if len(folders) > 1 and first.is_dir() and name != "input":
                os.mkdir(f"{target}/{name}")
                self._link(folders, f"{target}/{name}", hidden)
            else:
                origin = os.path.realpath(first) if first.is_symlink() else os.path.join(real_source, name)
                os.symlink(origin, f"{target}/{name}")
                self.links.append((f"{target}/{name}", origin))


def _is_worth_copying(path: str) -> bool:
    if not (os.path.islink(path) and os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    # The user's own link to a program, such as .venv/bin/python, finds its libraries by where it leads.
    return not (os.path.islink(os.readlink(path)) and os.access(path, os.X_OK))


def _replace_linked_parents(path: str) -> None:
    parent = os.path.dirname(path)
    if not parent.endswith(f"/{_NAME}"):
        _replace_linked_parents(parent)
        _replace_linked_folder(parent)


def _replace_linked_folder(path: str) -> None:
    """Turns a link to a folder into a real folder of links."""
    if os.path.islink(path):
        original = os.readlink(path)
        os.unlink(path)
        os.mkdir(path)
        for name in os.listdir(original):
            os.symlink(f"{original}/{name}", f"{path}/{name}")
