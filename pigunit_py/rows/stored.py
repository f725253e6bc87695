"""Reads what a script stored, and compares it with the text that was expected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pigkit.schema import Field
from pigkit.values import Misfit
from pigkit.values.pig_text import from_bytes, to_bytes
from pigunit_py.errors import PigkitError
from pigunit_py.model import Order, Relation, Result, Row, Schema, Store
from pigunit_py.rows import layouts
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.equality import ABSENT
from pigunit_py.rows.fixture_columns import without_counts
from pigunit_py.rows.parts import open_part

_OTHER_CODECS = (".snappy", ".lz4", ".lzo", ".zst")
_BOM = "\ufeff"


@dataclass(frozen=True)
class _Parsed:
    header: str | None
    records: list[tuple[int, str]]  # each with the line on which it starts


class Stored:
    """The part files at one path."""

    def __init__(self, path: Path, files: Sequence[Path], result: Result, rules: Rules, label: str) -> None:
        store = _writer(path, result.stores)
        parts = [_read_part(file) for file in files]
        is_pig_storage = store is not None and store.storer == layouts.PIG_STORAGE
        if not is_pig_storage:
            parts = [part.removeprefix(_BOM).replace("\r\n", "\n") for part in parts]
        self.text = "".join(parts)
        if store:
            self._layout, order = layouts.choose(store, self.text), store.order
        else:
            self._layout = layouts.Delimited()
            was_moved = any(
                _is_wholly_sorted(each.order) and not each.path.exists() for each in result.stores
            )
            order = Order(None) if was_moved else None
        is_known_text = is_pig_storage or type(self._layout) is not layouts.Delimited  # CSV or JSON
        if any(file.suffix in _OTHER_CODECS for file in files) or (not is_known_text and "\0" in self.text):
            raise PigkitError(
                f"{label}: what is stored there is not text. Compare the rows of its alias instead."
            )
        self._parsed = self._parse(parts, may_have_header=True)
        self._keeps_text = False
        schema, rows = self._typed()
        bag_orders = store.bag_orders if store else {}
        knows_columns = store is not None and not self._keeps_text and len(schema) == len(store.schema or ())
        is_cut_up = any(self._layout.is_fragment(record) for _, record in self._parsed.records)
        # Rows that are only text have no sort key to tie on, and the pieces of a row must stay together.
        in_file = order if knows_columns else None
        if is_cut_up or (_is_wholly_sorted(order) and not knows_columns):
            in_file = Order(None)
        self.actual = Actual.of_typed(Relation(schema, in_file, rows, bag_orders), rules)
        if self._keeps_text:
            rows = [tuple(None if cell is ABSENT else cell for cell in row) for row in rows]
        self.relation = Relation(schema or None, in_file, rows, bag_orders)
        # What the script sorts, whatever the text allows us to compare.
        self.planned = Relation(store.schema if store else None, order, [], bag_orders)

    def difference(self, parts: Sequence[str], label: str) -> str | None:
        """How this differs from the expected text, for a person to read. None if they agree."""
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
        # Reading drops a leading BOM and the CR of each CRLF, so data that has either gets an extra one.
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
        """PigStorage escapes nothing, so a row with a delimiter or line break in a value cannot be split.

        Such a row is compared as text, in an added column, and its other cells are absent.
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
            return (*self._layout.row(record), ABSENT)
        except Misfit:
            return (ABSENT,) * len(self._layout.schema) + (record,)


def outside_output(result: Result) -> dict[str, Path]:
    """Where each STORE that is not under $OUTPUT went, by its location in the script."""
    return {store.name: store.path for store in result.stores if not store.path.is_relative_to(result.output)}


def _is_wholly_sorted(order: Order | None) -> bool:
    return order is not None and not order.within


def _plain(header: str | None) -> str:
    return without_counts(header or "").replace('"', "")


def _writer(path: Path, stores: Sequence[Store]) -> Store | None:
    """The last STORE into `path` or a folder above it; or else the only one whose files were moved away."""
    if owners := [store for store in stores if path.is_relative_to(store.path)]:
        return max(reversed(owners), key=lambda store: len(store.path.parts))
    moved = [store for store in stores if not store.path.exists()]
    # The files may have been removed instead. With no storer named, the schema is used only if it fits.
    return replace(moved[0], storer="") if len(moved) == 1 else None


def _read_part(file: Path) -> str:
    with open_part(file) as part:
        text = from_bytes(part.read())
    return text if not text or text.endswith("\n") else text + "\n"
