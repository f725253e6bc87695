"""Runs a loader over its inputs."""

from __future__ import annotations

from pigkit.schema import Field
from pigkit.streams.batches import Batch, Batcher, ConverterFor
from pigkit.streams.errors import BadRecord, Damaged, LoaderCrashed, StreamError, WrongFormat
from pigkit.streams.folders import folder_values
from pigkit.streams.inputs import ARCHIVES, Input, members
from pigkit.streams.plan import HOW_TO_DECLARE, LoadPlan, parse_columns
from pigkit.streams.problems import Problems
from pigkit.streams.source import Block, Source
from pigkit.type_names import Any, Callable, Iterable, Iterator, Mapping, NoReturn, Sequence
from pigkit.values import shown
from pigkit.values.coercion import Converter
from pigkit.values.policies import LOADED
from pigkit.values.records import in_order, keys_by_field

# A batch of rows ends at either limit, so that memory stays flat however large the records are.
BATCH_ROWS = 2048
BATCH_INPUT = 1 << 20
MAX_DEPTH_OF_ARCHIVES = 8
MAX_DRAFTS = 1000  # a column may be null in every file, and planning should not open them all
_LINK = "a link in an archive cannot be read; pack it with tar --dereference --hard-dereference"
_MUTABLE = ("bag", "tuple", "map", "bytearray")


class Draft(str):
    """An inferred schema that the next file may improve on. `infer_schema` finds it in `source.fields`."""


def _to_python(field: Field) -> Converter:
    return Converter(field, LOADED)


class Reading:
    """One loader at work on a run of inputs, giving batches of the `chosen` columns."""

    def __init__(
        self, plan: LoadPlan, chosen: Sequence[Field], converter_for: ConverterFor = _to_python
    ) -> None:
        self.plan = plan
        self.problems = Problems(plan.skips_bad_records, plan.max_bad_percent)
        self._chosen = chosen
        self._converter_for = converter_for
        self._ask_for(plan.fields)
        self._rows: list[tuple[Any, ...]] = []
        self._places: list[tuple[Block, int | None]] = []
        self._input_held = 0
        self._folders: Mapping[str, str | None] | None = None

    def batches(self, inputs: Iterable[Input], may_be_tiny_part: bool = False) -> Iterator[Batch]:
        for file in inputs:
            if self.plan.partitions:
                found = folder_values(file.path)
                folders = {
                    column: found[name] for column, name in self.plan.partitions.items() if name in found
                }
                if folders != self._folders:
                    yield from self._flush()
                    self._enter_partition(file.path, folders)
            yield from _unpack(file, self._load, self.plan, self.problems)
        yield from self._flush()
        self.problems.check_ceiling(may_be_tiny_part)

    def _ask_for(self, fields: tuple[Field, ...]) -> None:
        """Sets the columns that the loader reads. The other chosen ones come from folders."""
        self._fields = fields
        self._names = [str(field.name) for field in fields]
        positions = {field.name: at for at, field in enumerate(fields)}
        own = [field for field in self._chosen if field.name in positions]
        self._partitions = [field for field in self._chosen if field.name not in positions]
        self._batcher = Batcher(own, self._converter_for, self.problems)
        # A loader may mutate or exhaust a nested value or bytearray after yielding it, so copy it at once.
        self._copies = [
            (positions[field.name], _to_python(field).convert) for field in own if field.type in _MUTABLE
        ]

    def _enter_partition(self, path: str, folders: Mapping[str, str | None]) -> None:
        from pigkit.values.cells import cell_parser  # slow to import, and only partitions need it

        self._folders = folders
        fields = tuple(field for field in self.plan.fields if field.name not in folders)
        if fields != self._fields:
            self._ask_for(fields)
        for field in self._partitions:
            name = str(field.name)
            try:
                value = cell_parser(field)(folders.get(name))
            except ValueError as error:
                raise StreamError(f"{path}: the partition column {error}") from None
            self._batcher.constants[name] = self._converter_for(field).convert(value)

    def _load(self, file: Input) -> Iterator[Batch]:
        source = Source(file, self.plan, self._fields, self._batcher, self.problems)
        rows, places, width, copies = self._rows, self._places, len(self._fields), self._copies
        full_at = BATCH_INPUT - self._input_held
        try:
            for row in self.plan.loader(source, **self.plan.options):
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
        except (Exception, SystemExit) as error:
            _raise_located(error, source)
        self._input_held = BATCH_INPUT - full_at + file.size_read if rows else 0

    def _as_tuple(self, row: Any, source: Source) -> tuple[Any, ...] | None:
        if type(row) not in (tuple, list, dict):
            row = in_order(row, tuple(self._names))
        if isinstance(row, dict):
            keys = self._names
            if others := row.keys() - keys - self.plan.partitions.keys():
                keys = keys_by_field(self._fields, list(row))
                if unknown := others.difference(keys):
                    raise StreamError(f"the loader gave {shown(min(unknown))}, which is not a column")
            row = map(row.get, keys)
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

        yield from self._batcher.batches(self._rows, columns, lambda at: Block.place(*self._places[at]))
        self._rows.clear()
        self._places.clear()
        self._input_held = 0


def infer_schema(plan: LoadPlan, inputs: Iterable[Input], location: str) -> None:
    """Gives the plan the first answer of the loader's `infer_schema` that is no draft, or else the last."""
    problems = Problems(plan.skips_bad_records, None)

    def ask(file: Input) -> Iterator[str | None]:
        source = Source(file, plan, plan.fields, Batcher((), _to_python, problems), problems)
        try:
            yield plan.traits.infer_schema(source, **plan.options)
        except (Exception, SystemExit) as error:
            _raise_located(error, source)

    answers = (schema for file in inputs for schema in _unpack(file, ask, plan, problems) if schema)
    for _, schema in zip(range(MAX_DRAFTS), answers):
        plan.fields = parse_columns(schema)
        if not isinstance(schema, Draft):
            break
    if not plan.fields:
        raise StreamError(
            f"{location} does not exist or holds no data, so its columns are unknown: {HOW_TO_DECLARE}."
            " If an earlier STORE writes it, you can instead put `exec;` after that STORE"
        )


def _unpack(
    file: Input, read: Callable[[Input], Iterator[Any]], plan: LoadPlan, problems: Problems, depth: int = 0
) -> Iterator[Any]:
    """What `read` gives for the file's content, or for each of its members if it is an archive."""
    file = file.decompressed()
    try:
        if not file.path.lower().endswith(ARCHIVES):
            yield from read(file)
        elif depth == MAX_DEPTH_OF_ARCHIVES:
            raise StreamError(f"{file.path}: archives are nested more than {depth} deep")
        else:
            for member in members(file, plan.traits.dot_folders, lambda path: problems.bad(path, _LINK)):
                yield from _unpack(member, read, plan, problems, depth + 1)
        for _ in file:  # finds damage after the point where the loader stopped reading
            pass
    except Damaged as error:
        problems.bad(f"{file.path}, byte {file.size_read}", f"truncated or damaged: {error}")


def _raise_located(error: BaseException, source: Source) -> NoReturn:
    """Raises the error, or one in its place that says where in the input the loader was."""
    if isinstance(error, (BadRecord, Damaged)):
        raise error
    if isinstance(error, WrongFormat):
        raise WrongFormat(f"{source.path}: {error}") from error
    place = source.block.place(source.index)
    raise (
        StreamError(f"{place}: {error}") if isinstance(error, StreamError) else LoaderCrashed(place)
    ) from error
