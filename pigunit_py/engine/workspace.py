"""The JVM's working folder. A JVM cannot change folder, so this one is refilled with links for each job."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

# How far a script may climb with `../`.
MAX_CLIMB = 8
_NAME = "pigkit-cwd"


class Workspace:
    def __init__(self, scratch: Path) -> None:
        self.folder = scratch.joinpath(*[_NAME] * (MAX_CLIMB + 1))
        self._levels = [self.folder, *self.folder.parents[:MAX_CLIMB]]
        self._path = re.compile(rf"(?:file:/*)?{re.escape(str(scratch))}((?:/{_NAME})+)")
        self._filled: list[Path] = []
        self.folder.mkdir(parents=True, exist_ok=True)

    def fill(self, folders: Sequence[Path], hidden: Collection[Path], text: str) -> None:
        """Shows the folders as one, and as many of their parents as a path in `text` climbs."""
        climb = max((len(dots) // 3 for dots in re.findall(r"(?:\.\./)+", text)), default=0)
        self._filled = self._levels[: climb + 1]
        for level in self._filled:
            _link(list(dict.fromkeys(map(str, folders))), str(level), set(map(str, hidden)))
            folders = [folder.parent for folder in folders]

    def move_out(self, target: Path) -> None:
        """Empties the folder, keeping what the script made there under `target`."""
        for level in self._filled:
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
        """With each path into the folder relative again, as the script has it."""
        return self._path.sub(self._relative, text)

    def _relative(self, found: re.Match[str]) -> str:
        return "/".join([".."] * (MAX_CLIMB + 1 - found[1].count("/"))) or "."


def _link(sources: Sequence[str], target: str, hidden: Collection[str]) -> None:
    by_name: dict[str, list[os.DirEntry[str]]] = {}
    for source in sources:
        for entry in os.scandir(source):
            if entry.path not in hidden:
                by_name.setdefault(entry.name, []).append(entry)
    for name, entries in by_name.items():
        folders = [entry.path for entry in entries if entry.is_dir()]
        # A triple's udfs/ adds to the project's, but its input/ must hold only its own rows.
        if len(folders) > 1 and entries[0].is_dir() and name != "input":
            os.mkdir(f"{target}/{name}")
            _link(folders, f"{target}/{name}", hidden)
        else:
            os.symlink(entries[0].path, f"{target}/{name}")
