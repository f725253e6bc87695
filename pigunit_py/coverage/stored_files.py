"""Tells which STORE wrote a file, also after the script has moved, copied or replaced it."""

from collections.abc import Iterable
from pathlib import Path

from pigunit_py.plan.operators import Operator, Store


class StoredFiles:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._contents: dict[str, bytes] = {}
        self.stores: dict[Store, list[str]] = {}  # the files that each one wrote

    def note(self, paths: Iterable[Path | str]) -> list[str]:
        """Names each file of rows that the run made at or below these paths. A moved file keeps its name."""
        names = []
        for file in sorted(each.resolve() for path in map(Path, paths) for each in (path, *path.rglob("*"))):
            if file.is_relative_to(self._scratch) and file.is_file() and not file.name.startswith((".", "_")):
                names.append(f"{file.stat().st_ino} {file.stat().st_mtime_ns}")
                self._contents[names[-1]] = file.read_bytes()
        return names

    def writers(self, names: Iterable[str]) -> set[Operator]:
        by_name = {name: store for store, written in self.stores.items() for name in written}
        return {
            store
            for name in names
            for store in ([by_name[name]] if name in by_name else self._copied(self._contents[name]))
        }

    def _copied(self, content: bytes) -> list[Store]:
        """The last STORE of which this is one part, or all the parts as `getmerge` joins them."""
        parts = {store: [self._contents[name] for name in written] for store, written in self.stores.items()}
        return [store for store, each in parts.items() if content and content in (*each, b"".join(each))][-1:]
