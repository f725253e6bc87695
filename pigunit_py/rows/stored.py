"""Finds and reads what a script stored, and compares it with the text that was expected."""

import bz2
import gzip
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pigkit.schema import Field
from pigunit_py.engine.job import Order, Result, Row, Schema, Store
from pigunit_py.errors import PigkitError
from pigunit_py.rows import layouts
from pigunit_py.rows.columns import without_counts
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.scalars import Misfit, from_bytes, to_bytes

_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".bz": bz2.decompress,
    ".deflate": zlib.decompress,
}
_BOM = "\ufeff"


def data_sets(
    root: Path, stored: Collection[Path] = (), also: Collection[Path] = ()
) -> dict[str, list[Path]]:
    """The files under `root` that are read as one, by their name below it; `root`'s own is ''.

    Those are a folder's part files, or else a file alone. `stored` says which folders a STORE wrote.
    Names that start with `_` or `.` are passed over, unless `stored` or `also` has them.
    """
    found: dict[str, list[Path]] = {}
    named = [*stored, *also]

    def visit(path: Path, name: str, in_store: bool) -> None:
        if not path.is_dir():
            found[name] = [path]
            return
        entries = [
            entry
            for entry in sorted(path.iterdir())
            if not entry.name.startswith(("_", ".")) or any(each.is_relative_to(entry) for each in named)
        ]
        if path in stored and not entries:
            found[name] = []
        in_store = in_store or path in stored
        for entry in entries:
            if entry.is_file() and (in_store or entry.name.startswith("part-")):
                found.setdefault(name, []).append(entry)
            else:
                visit(entry, f"{name}/{entry.name}".lstrip("/"), in_store)

    if root.exists():
        visit(root, "", False)
    return found


@dataclass(frozen=True)
class _Parsed:
    header: str | None
    records: list[tuple[int, str]]  # each with the line on which it starts


class Stored:
    """The part files at one path."""

    def __init__(self, path: Path, files: Sequence[Path], result: Result, rules: Rules, label: str) -> None:
        store = _writer(path, result.stores)
        parts = [_read_part(file) for file in files]
        if store is None or store.storer != layouts.PIG_STORAGE:
            if any("\0" in part for part in parts):
                raise PigkitError(
                    f"{label}: what is stored there is not text. Compare the rows of its alias instead."
                )
            parts = [part.removeprefix(_BOM).replace("\r\n", "\n") for part in parts]
        self.text = "".join(parts)
        if store:
            self._layout, order = layouts.choose(store, self.text), store.order
        else:
            self._layout = layouts.Delimited()
            was_moved = any(each.order and not each.path.exists() for each in result.stores)
            order = Order(None) if was_moved else None
        self._parsed = self._parse(parts, may_have_header=True)
        self._keeps_text = False
        schema, rows = self._typed()
        is_cut_up = any(self._layout.is_fragment(record) for _, record in self._parsed.records)
        knows_columns = store is not None and len(schema) == len(store.schema or ())
        self.order = Order(None) if is_cut_up or (order and not knows_columns) else order
        self.actual = Actual.of_typed(schema, rows, self.order, rules)

    def difference(self, parts: Sequence[str], label: str) -> str | None:
        """What sets this apart from the expected text, for a person to read. None if nothing does."""
        header = self._parsed.header
        expected = self._parse(parts, may_have_header=header is not None or not self._parsed.records)
        if _plain(expected.header) != _plain(header):
            wanted = f"the header {expected.header!r}" if expected.header else "no header"
            return f"expected {wanted}, got {repr(header) if header else 'none'}"
        # A blank line is a row only where the storer could have written one.
        width = len(self._layout.schema) or max(map(len, self.actual.rows), default=1)
        keeps_blanks = width == 1 or any(not text for _, text in self._parsed.records)
        rows = []
        for line, record in expected.records:
            try:
                if record or keeps_blanks:
                    rows.append(self._row(record))
            except Misfit as error:
                raise PigkitError(f"{label}, line {line}: {error}") from error
        return self.actual.difference(rows)

    def stable_bytes(self) -> bytes:
        """The stored records, untouched, in an order that does not depend on the run."""
        header, records = self._parsed.header, self._parsed.records
        lines = [records[position][1] for position in self.actual.stable_order()]
        text = "".join(f"{line}\n" for line in [*([] if header is None else [header]), *lines])
        # Reading takes one BOM and one CR away, so data that has its own needs one more.
        text = text.replace("\n", "\r\n") if "\r\n" in text else text
        return to_bytes(_BOM + text if text.startswith(_BOM) else text)

    def _parse(self, parts: Sequence[str], may_have_header: bool) -> _Parsed:
        header, numbered = None, []
        for part in parts:
            line = 1
            for record in self._layout.records(part):
                is_first = line == 1 and may_have_header and header in (None, record)
                if is_first and self._layout.is_header(record):
                    header = record
                else:
                    numbered.append((line, record))
                line += 1 + record.count("\n")
        return _Parsed(header, numbered)

    def _typed(self) -> tuple[Schema, list[Row]]:
        """PigStorage escapes nothing, so a delimiter or line break in a value spoils its row.

        Such rows are compared as text, which an added column holds.
        """
        schema, records = self._layout.schema, [record for _, record in self._parsed.records]
        try:
            return schema, list(map(self._row, records))
        except Misfit:
            self._keeps_text = True
            return (*schema, Field("(as text)", "chararray")), list(map(self._row, records))

    def _row(self, record: str) -> Row:
        if not self._keeps_text:
            return self._layout.row(record)
        try:
            return (*self._layout.row(record), None)
        except Misfit:
            return (None,) * len(self._layout.schema) + (record,)


def _plain(header: str | None) -> str:
    return without_counts(header or "").replace('"', "")


def _writer(path: Path, stores: Sequence[Store]) -> Store | None:
    """The last STORE into `path` or a folder above it; or else the only one whose files were moved away."""
    if owners := [store for store in stores if path.is_relative_to(store.path)]:
        return max(reversed(owners), key=lambda store: len(store.path.parts))
    moved = [store for store in stores if not store.path.exists()]
    # It may have been removed instead. With no storer named, the text must bear its schema out.
    return replace(moved[0], storer="") if len(moved) == 1 else None


def _read_part(file: Path) -> str:
    data = file.read_bytes()
    if data and file.suffix in _DECOMPRESS:
        data = _DECOMPRESS[file.suffix](data)
    text = from_bytes(data)
    return text if not text or text.endswith("\n") else text + "\n"
