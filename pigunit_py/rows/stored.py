"""Reads what a script stored, and compares it with the text that was expected."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pigkit.schema import Field
from pigkit.values import Misfit
from pigkit.values.csv_header import BOM
from pigkit.values.pig_text import from_bytes, to_bytes
from pigunit_py.errors import PigkitError
from pigunit_py.model import Order, Relation, Result, Row, Schema, Store
from pigunit_py.rows import layouts
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.equality import ABSENT
from pigunit_py.rows.fixture_columns import without_counts
from pigunit_py.rows.parts import open_part


class Stored:
    """The part files at one path."""

    def __init__(self, path: Path, files: Sequence[Path], result: Result, rules: Rules, label: str) -> None:
        store = _writer(path, result.stores)
        parts = [_read_part(file) for file in files]
        is_pig_storage = store is not None and store.storer == layouts.PIG_STORAGE
        if not is_pig_storage:
            parts = [part.removeprefix(BOM).replace("\r\n", "\n") for part in parts]
        self.text = "".join(parts)
        self._layout = layouts.choose(store, self.text) if store else layouts.Delimited()
        is_known_text = is_pig_storage or type(self._layout) is not layouts.Delimited  # CSV or JSON
        if not is_known_text and "\0" in self.text:
            raise PigkitError(
                f"{label}: what is stored there is not text. Compare the rows of its alias instead."
            )
        # What the script sorts, whatever the text allows us to compare.
        self.planned = _planned(store, result.stores)
        self._header, self._records = self._parse(parts, may_have_header=True)
        self._keeps_text = False
        schema, rows = self._typed()
        relation = Relation(schema, self._order_in_file(schema, store), rows, self.planned.bag_orders)
        self.actual = Actual.of_typed(relation, rules)
        self.relation = replace(
            relation, schema=schema or None, rows=_as_null(rows) if self._keeps_text else rows
        )

    def _order_in_file(self, schema: Schema, store: Store | None) -> Order | None:
        """Rows that are only text have no sort key to tie on, and the pieces of a row must stay together."""
        if any(self._layout.is_fragment(record) for _, record in self._records):
            return Order(None)
        if store and not self._keeps_text and len(schema) == len(store.schema or ()):
            return store.order
        return Order(None) if _is_wholly_sorted(self.planned.order) else None

    def difference(self, parts: Sequence[str], label: str) -> str | None:
        """How this differs from the expected text, for a person to read. None if they agree."""
        got = self._header
        header, records = self._parse(parts, may_have_header=got is not None or not self._records)
        if _plain(header) != _plain(got):
            wanted = f"the header {header!r}" if header else "no header"
            return f"expected {wanted}, got {repr(got) if got else 'none'}"
        # A blank line is a row only where the storer could have written one.
        width = len(self._layout.schema) or max(map(len, self.actual.rows), default=1)
        keeps_blanks = width == 1 or any(not text for _, text in self._records)
        rows = []
        for line, record in records:
            try:
                if record or keeps_blanks:
                    rows.append(self._row(record))
            except Misfit as error:
                raise PigkitError(f"{label}, line {line}: {error}") from error
        return self.actual.difference(rows)

    def stable_bytes(self) -> bytes:
        """The stored records, untouched, in an order that does not depend on the run."""
        lines = [self._records[position][1] for position in self.actual.stable_order()]
        text = "".join(f"{line}\n" for line in [*([] if self._header is None else [self._header]), *lines])
        # Reading drops a leading BOM and the CR of each CRLF, so data that has either gets an extra one.
        text = text.replace("\n", "\r\n") if "\r\n" in text else text
        return to_bytes(BOM + text if text.startswith(BOM) else text)

    def _parse(self, parts: Sequence[str], may_have_header: bool) -> tuple[str | None, list[tuple[int, str]]]:
        """The header, and each other record with the line on which it starts."""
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
        return header, numbered

    def _typed(self) -> tuple[Schema, list[Row]]:
        """PigStorage escapes nothing, so a row with a delimiter or line break in a value cannot be split.

        Such a row is compared as text, in an added column, and its other cells are absent.
        """
        schema, records = self._layout.schema, [record for _, record in self._records]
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


def _planned(store: Store | None, stores: Sequence[Store]) -> Relation:
    if store:
        return Relation(store.schema, store.order, [], store.bag_orders)
    was_moved = any(_is_wholly_sorted(each.order) and not each.path.exists() for each in stores)
    return Relation(None, Order(None) if was_moved else None, [], {})


def _as_null(rows: list[Row]) -> list[Row]:
    return [tuple(None if cell is ABSENT else cell for cell in row) for row in rows]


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
