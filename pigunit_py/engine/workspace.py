"""The JVM's working folder. A JVM cannot change folder, so this one is given links to each job's files.

The links to the largest folder, as a rule the project's root, stay from one job to the next.
"""

import functools
import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from pigkit.worker.sandbox import WORKING

MAX_CLIMB = 8  # how far a script may climb with `../`
_COARSEST_CLOCK = 2  # seconds. Within them, a folder can change and keep its time of modification


class Workspace:
    def __init__(self, scratch: Path) -> None:
        self.top = scratch / WORKING
        self.folder = self.top.joinpath(*[WORKING] * MAX_CLIMB)
        self._levels = [_Level(str(each)) for each in (self.folder, *self.folder.parents[:MAX_CLIMB])]
        self._path = re.compile(rf"(?:file:/*)?{re.escape(str(scratch))}((?:/{WORKING})+)")

    def fill(self, folders: Sequence[Path], hidden: Collection[Path], climb: int) -> list[tuple[str, str]]:
        """Links the folders' entries into the working folder, and likewise for `climb` levels of parents.

        Returns pairs of a path here and the user's path that it stands for, as Overlay.java takes them.
        """
        pairs, real = [], functools.cache(os.path.realpath)
        real_hidden = {f"{real(each.parent)}/{each.name}" for each in hidden}
        for height, level in enumerate(self._levels):
            folders = folders if height <= climb else []
            pairs += level.fill(list(dict.fromkeys(map(real, folders))), real_hidden)
            folders = [folder.parent for folder in folders]
        return pairs

    def note_change(self, path: str) -> None:
        if place := self._place(path):
            place[0].touched.add(place[1].split("/")[1] if place[1] else "")

    def origins(self, path: str) -> list[str]:
        """The user's paths that this one would stand for, if they existed."""
        place = self._place(path)
        return [source + place[1] for source in place[0].sources] if place else []

    def move_out(self, target: Path, knows_changes: bool) -> None:
        """Moves what the script made to `target`. `knows_changes` says that `note_change` was told of all."""
        for level in self._levels:
            for path in level.clear(knows_changes):
                moved = self.moved(Path(path), target)
                moved.parent.mkdir(parents=True, exist_ok=True)
                os.rename(path, moved)

    def moved(self, path: Path, target: Path) -> Path:
        """Where `move_out(target)` puts this path."""
        if place := self._place(str(path)):
            return target / ("cwd" + "-parent" * self._levels.index(place[0]) + place[1])
        return path

    def as_written(self, text: str) -> str:
        """The text, with each path into the working folder made relative again."""
        return self._path.sub(self._relative, text)

    def _relative(self, found: re.Match[str]) -> str:
        return "/".join([".."] * (MAX_CLIMB + 1 - found[1].count("/"))) or "."

    def _place(self, path: str) -> "tuple[_Level, str] | None":
        found = self._path.match(path)
        return found and (self._levels[MAX_CLIMB + 1 - found[1].count("/")], path[found.end() :])


class _Level:
    """The working folder, or one of its parents."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.sources: list[str] = []
        self.touched: set[str] = set()  # the names to look at after the job
        self._main = ""  # the source whose links stay
        self._listings: dict[str, tuple[int, set[str], set[str]]] = {}
        self._kept: set[str] = set()
        self._kept_from: set[str] | None = None  # the listing that those were made for

    def fill(self, sources: list[str], hidden: set[str]) -> list[tuple[str, str]]:
        self.sources, touched_before = sources, self.touched
        self._listings = {source: self._listing(source) for source in sources}
        names = {source: names for source, (_, names, _) in self._listings.items()}
        main = max(reversed(sources), key=lambda source: len(names[source]), default="")
        # What is not simply an entry of the main source is linked for this job alone.
        self.touched = {os.path.basename(path) for path in hidden if os.path.dirname(path) == main}
        for source, (_, all_names, links) in self._listings.items():
            self.touched |= links if source == main else all_names
        self._keep(main, names.get(main, set()), touched_before | self.touched)
        pairs = [pair for name in self.touched for pair in _link(name, sources, self.folder, hidden)]
        os.utime(self.folder, (0, 0))  # so that `clear` can tell whether an entry has come or gone since
        pairs += [(f"{main}/{name}", f"{main}/{name}") for name in self.touched]  # exempt from the next pair
        return [*pairs, (self.folder, main)] if main else []

    def clear(self, knows_changes: bool) -> Iterator[str]:
        """Removes the links that do not stay, and yields all else that the job left."""
        if not os.path.isdir(self.folder):  # the script removed it
            self._kept, self._kept_from = set(), None
            return
        if not knows_changes and os.stat(self.folder).st_mtime:
            self.touched |= self._kept.union(os.listdir(self.folder))
        for name in self.touched - {WORKING, "", ".", ".."}:
            path = f"{self.folder}/{name}"
            try:
                if os.readlink(path) == f"{self._main}/{name}" and name in self._kept:
                    continue
                os.unlink(path)
            except OSError:  # it is no link
                yield from filter(os.path.exists, [path])
            self._kept.discard(name)

    def _keep(self, main: str, names: set[str], in_doubt: set[str]) -> None:
        """Links the names that are not `touched`. If the listing is the last job's, few can be wrong."""
        if names is not self._kept_from:
            in_doubt = names | self._kept
        self._kept_from = None
        for name in in_doubt:
            is_wanted = name in names and name not in self.touched
            if name in self._kept and not (is_wanted and main == self._main):
                self._kept.remove(name)
                os.unlink(f"{self.folder}/{name}")
            if is_wanted and name not in self._kept:
                os.symlink(f"{main}/{name}", f"{self.folder}/{name}")
                self._kept.add(name)
        self._main, self._kept_from = main, names

    def _listing(self, source: str) -> tuple[int, set[str], set[str]]:
        """The time of the folder's last change, the names in it, and those of them that are links."""
        changed = os.stat(source).st_ctime_ns
        if source in self._listings and self._listings[source][0] == changed:
            return self._listings[source]
        is_settled = time.time() - changed / 1e9 > _COARSEST_CLOCK
        entries = list(os.scandir(source))
        links = {entry.name for entry in entries if entry.is_symlink()}
        return changed if is_settled else 0, {entry.name for entry in entries}, links


def _link(name: str, sources: list[str], target: str, hidden: set[str]) -> Iterator[tuple[str, str]]:
    """Links the name to the first source that has it, and yields each link with the path that it leads to."""
    paths = [f"{source}/{name}" for source in sources]
    paths = [path for path in paths if path not in hidden and os.path.lexists(path)]
    folders = list(filter(os.path.isdir, paths))
    # A triple's udfs/ adds to the project's, but its input/ must hold only its own rows.
    if len(folders) > 1 and folders[0] == paths[0] and name != "input":
        os.mkdir(f"{target}/{name}")
        for inner in {inner for folder in folders for inner in os.listdir(folder)}:
            yield from _link(inner, folders, f"{target}/{name}", hidden)
    elif paths:
        origin = os.path.realpath(paths[0])
        os.symlink(origin, f"{target}/{name}")
        yield f"{target}/{name}", origin
