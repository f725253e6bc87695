"""Runs a loader over its inputs, and deals with what goes wrong in them."""

from __future__ import annotations

from pigkit.streams.batches import Batch, Batcher
from pigkit.streams.errors import (
    RECORD_ERRORS,
    BadRecord,
    Damaged,
    LoaderCrashed,
    StreamError,
    WrongFormat,
    cause_of,
    shown,
)
from pigkit.streams.inputs import ARCHIVES, members
from pigkit.streams.source import Block, Source
from pigkit.values.loaded import PYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any

    from pigkit.schema import Field
    from pigkit.streams.definitions import LoadPlan
    from pigkit.streams.inputs import Input
    from pigkit.values.loaded import Dialect

SKIPPED = "bad records skipped"
# A batch of rows ends at either limit, so that memory stays flat however large the records are.
BATCH_ROWS = 2048
BATCH_INPUT = 1 << 20
EXAMPLES_KEPT = 10
MAX_KINDS = 16  # each is a counter, and Hadoop fails a job that has more than 120
MAX_DEPTH_OF_ARCHIVES = 8
_LINK = "a link in an archive cannot be read; pack it with tar --dereference --hard-dereference"
_CHANGEABLE = ("bag", "tuple", "map", "bytearray")


class Reading:
    """One loader at work on a run of inputs, giving batches of the `chosen` columns."""

    def __init__(self, plan: LoadPlan, chosen: Sequence[Field], dialect: Dialect) -> None:
        self.plan = plan
        self._chosen = chosen
        self._dialect = dialect
        self._ask_for(plan.fields)
        self._rows: list[tuple[Any, ...]] = []
        self._places: list[tuple[Block, int | None]] = []
        self._input_held = 0
        self._folders: Mapping[str, str | None] | None = None
        self._constants: dict[str, Any] = {}
        self._counts: dict[str, int] = {}
        self._kinds: set[str] = set()
        self._examples: list[str] = []
        self._examples_left = EXAMPLES_KEPT

    def batches(self, inputs: Iterable[Input]) -> Iterator[Batch]:
        for file in inputs:
            if self.plan.partition_names and file.folders != self._folders:
                yield from self._flush()
                self._enter_partition(file)
            yield from self._read(file, 0)
        yield from self._flush()

    def bad(self, place: str, cause: str) -> None:
        if not self.plan.skips_bad_records:
            raise BadRecord(f"{place}: {cause}")
        self.warn(SKIPPED, f"{place}: {cause}")

    def warn(self, kind: str, detail: str) -> None:
        if kind != SKIPPED and kind not in self._kinds:
            kind = kind if len(self._kinds) < MAX_KINDS else "other warnings"
            self._kinds.add(kind)
        self._counts[kind] = self._counts.get(kind, 0) + 1
        if self._examples_left:
            self._examples_left -= 1
            self._examples.append(f"{kind}: {detail}")

    def take_warnings(self) -> tuple[dict[str, int], list[str]]:
        """The count of each kind of warning since the last call, and the first few in full."""
        taken = self._counts, self._examples
        self._counts, self._examples = {}, []
        return taken

    def batches_of(
        self, records: Sequence[Any], parse: Callable[[Any], Any], place: Callable[[int], str]
    ) -> Iterator[Batch]:
        """The columns that `parse` makes of the records. Bad ones are found by halving."""
        spans = [(0, len(records))] if records else []
        while spans:
            start, end = spans.pop()
            warnings = dict(self._counts), list(self._examples), self._examples_left
            try:
                batch = self._batcher.batch(parse(records[start:end]))
            except RECORD_ERRORS as error:
                self._counts, self._examples, self._examples_left = warnings
                if end - start == 1:
                    self.bad(place(start), cause_of(error))
                else:
                    middle = (start + end) // 2
                    spans += [(middle, end), (start, middle)]
            else:
                for name, value in self._constants.items():
                    batch.columns[name] = [value] * batch.count
                yield batch

    def _ask_for(self, fields: tuple[Field, ...]) -> None:
        """Sets the columns that the loader reads. The other chosen ones come from folders."""
        self.fields = fields
        own = [field for field in self._chosen if field in fields]
        self.wanted = frozenset(str(field.name) for field in own)
        self._partitions = [field for field in self._chosen if field not in own]
        self._batcher = Batcher(own, self._dialect)
        self._names = [str(field.name) for field in fields]
        # A loader may change or use up such a value once it has yielded it, so it is copied at once.
        self._copies = [
            (fields.index(field), PYTHON.converter(field)) for field in own if field.type in _CHANGEABLE
        ]

    def _enter_partition(self, file: Input) -> None:
        from pigkit.values.parsing import text_parser

        self._folders = file.folders
        fields = tuple(field for field in self.plan.fields if field.name not in file.folders)
        if fields != self.fields:
            self._ask_for(fields)
        self._constants = {}
        for field in self._partitions:
            name = str(field.name)
            try:
                value = text_parser(field)(file.folders.get(name))
            except ValueError as error:
                raise StreamError(f"{file.path}: the partition column {error}") from None
            self._constants[name] = self._dialect.converter(field)(value)

    def _read(self, file: Input, depth: int) -> Iterator[Batch]:
        try:
            if not file.path.lower().endswith(ARCHIVES):
                yield from self._load(file)
            elif depth == MAX_DEPTH_OF_ARCHIVES:
                raise StreamError(f"{file.path}: archives are nested more than {depth} deep")
            else:
                for member in members(file, self.plan.loader.dot_folders, lambda path: self.bad(path, _LINK)):
                    yield from self._read(member, depth + 1)
            for _ in file:  # damage counts even where the loader stopped short of it
                pass
        except Damaged as error:
            self.bad(f"{file.path}, byte {file.size_read}", f"truncated or damaged: {error}")

    def _load(self, file: Input) -> Iterator[Batch]:
        source = Source(file, self)
        rows, places, width, copies = self._rows, self._places, len(self.fields), self._copies
        full_at = BATCH_INPUT - self._input_held
        try:
            for row in self.plan.start(source):
                if type(row) is not tuple or len(row) != width or copies:
                    if type(row) is Batch:
                        yield from self._flush()
                        yield row
                        continue
                    row = self._as_tuple(row, source)
                    if row is None:
                        continue
                rows.append(row)
                places.append((source.block, source.index))
                if len(rows) >= BATCH_ROWS or file.size_read > full_at:
                    yield from self._flush()
                    full_at = file.size_read + BATCH_INPUT
        except WrongFormat as error:
            raise WrongFormat(f"{file.path}: {error}") from None
        except (BadRecord, Damaged):
            raise
        except StreamError as error:
            raise StreamError(f"{source.block.place(source.index)}: {error}") from None
        except (Exception, SystemExit) as error:
            raise LoaderCrashed(source.block.place(source.index)) from error
        self._input_held = BATCH_INPUT - full_at + file.size_read if rows else 0

    def _as_tuple(self, row: Any, source: Source) -> tuple[Any, ...] | None:
        if isinstance(row, dict):
            if unknown := row.keys() - self._names - self.plan.partition_names:
                raise StreamError(f"the loader gave {shown(min(unknown))}, which is not a column")
            row = map(row.get, self._names)
        elif not isinstance(row, (tuple, list)) or len(row) != len(self._names):
            columns = ", ".join(self._names)
            raise StreamError(f"a row is a tuple of ({columns}), but the loader gave {shown(row)}")
        cells = list(row)
        try:
            for position, copy in self._copies:
                cells[position] = copy(cells[position])
        except ValueError as error:
            source.bad(str(error))
            return None
        return tuple(cells)

    def _flush(self) -> Iterator[Batch]:
        def columns(rows: list[tuple[Any, ...]]) -> dict[str, Any]:
            return dict(zip(self._names, zip(*rows))) or {"": rows}

        yield from self.batches_of(self._rows, columns, lambda at: Block.place(*self._places[at]))
        self._rows.clear()
        self._places.clear()
        self._input_held = 0
