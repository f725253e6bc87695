"""The tasks that describe and run a loader.

Python asks for its input by sending FILE, with whether the loader enters dot folders and whether it seeks.
It does so to load, when it sends VALUE batches back, and to infer a schema, when it reads only enough.

For a loader that does not seek, Java then sends FILE, DATA... and END for each file, and DONE. One that seeks
gets nothing unasked. Python sends FILE with None for the next file, and gets FILE or DONE; or with an offset
and a length in that file, and gets DATA... and END.
"""

from __future__ import annotations

import io
from marshal import loads

from pigkit import report
from pigkit.schema import from_fields, parse_schema, schema_text, to_fields
from pigkit.streams.batches import Packed
from pigkit.streams.folders import partition_types
from pigkit.streams.inputs import FileInput, Input
from pigkit.streams.loaders import Loader
from pigkit.streams.plan import LoadPlan
from pigkit.streams.problems import SKIPPED
from pigkit.streams.reading import Reading, infer_schema
from pigkit.type_names import Any, Iterator
from pigkit.values.policies import LOADED
from pigkit.worker.channel import DATA, FILE, VALUE, Channel
from pigkit.worker.definitions import find_definition
from pigkit.worker.files import to_ship
from pigkit.worker.wire import WireConverter


def describe(job: dict[str, Any], channel: Channel) -> None:
    """Checks a LOAD while Pig plans the job, and says what Pig needs to know."""
    job["declared"] = schema_text(to_fields(job["as_clause"])) if job["as_clause"] else None
    plan = _load_plan(job)
    if plan.schema_is_inferred:
        infer_schema(plan, _inputs(plan, channel), job["location"])
    types = partition_types(job["partition_folders"], job["patterns"])
    columns = [*plan.fields, *plan.add_partitions(types, job["declared"])]
    description = {
        "fields": from_fields(columns),
        **to_ship(job),
        "uses_as_clause": plan.uses_as_clause,
        "settings": {
            "for_tasks": {
                "declared": job["declared"] if plan.uses_as_clause else "",
                "columns": schema_text(columns),
                "partitions": plan.partitions,
                "spellings": plan.spellings,
            },
            "splitting": plan.splits,
            "seeking": plan.traits.seeks,
            "whole_if_starts_with": plan.traits.whole_if_starts_with,
            "entering_dot_folders": plan.traits.dot_folders,
            "limiting_skips": plan.skips_bad_records and plan.max_bad_percent != 100,
        },
    }
    channel.send_value(VALUE, description)


def filter_partitions(job: dict[str, Any], channel: Channel) -> None:
    """Tells Java the folders in which no row can pass a FILTER."""
    from pigkit.streams.predicates import failing_folders  # slow to import

    names = job["partitions"]
    fields = {names[field.name]: field for field in parse_schema(job["columns"]) if field.name in names}
    failing = failing_folders(job["filter"], job["partition_folders"], fields)
    channel.send_value(VALUE, {"failing": tuple(failing), "imports": (), "data_files": {}})


def run(job: dict[str, Any], channel: Channel) -> None:
    # Freeing a buffer this large raises glibc's mmap threshold. Each block's memory is then reused for the
    # next, rather than returned to the system and faulted in again.
    bytes(8 << 20)
    plan = _load_plan(job)
    plan.partitions, plan.spellings, plan.filter = job["partitions"], job["spellings"], job["filter"] or ()
    columns = {field.name: field for field in parse_schema(job["columns"])}
    if plan.schema_is_inferred:
        plan.fields = tuple(field for name, field in columns.items() if name not in plan.partitions)
    chosen = [columns[name] for name in job["chosen"]]
    reading = Reading(plan, chosen, lambda field: WireConverter(field, LOADED))

    def send_warnings() -> None:
        counts, examples = reading.problems.take_warnings()
        for kind, amount in counts.items():
            report.count(kind, amount)
            report.count("UDF_WARNING_2" if kind == SKIPPED else "UDF_WARNING_1", amount, report.PIG_WARNINGS)
        channel.tally.messages += examples

    for batch in reading.batches(_inputs(plan, channel)):
        found = (batch.columns[str(field.name)] for field in chosen)
        packed = [column.packed() if isinstance(column, Packed) else column for column in found]
        send_warnings()
        channel.send_value(VALUE, (batch.count, packed))
    send_warnings()


def _inputs(plan: LoadPlan, channel: Channel) -> Iterator[Input]:
    channel.send_value(FILE, (plan.traits.dot_folders, plan.traits.seeks))
    return _served_inputs(channel) if plan.traits.seeks else _fed_inputs(channel)


def _served_inputs(channel: Channel) -> Iterator[Input]:
    while True:
        channel.send_value(FILE, None)
        kind, payload = channel.receive()
        if kind != FILE:
            return
        path, start, end, size = loads(payload)
        stream = io.BufferedReader(_ServedFile(channel, size))
        yield FileInput(path, stream, start, end if end < size else None)


class _ServedFile(io.RawIOBase):
    """The file that org.pigkit.streams.FileServer has open."""

    def __init__(self, channel: Channel, size: int) -> None:
        self._channel = channel
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        length, filled = min(len(buffer), self._size - self._position), 0
        if length > 0:
            self._channel.send_value(FILE, (self._position, length))
            while (frame := self._channel.receive())[0] == DATA:
                buffer[filled : (filled := filled + len(frame[1]))] = frame[1]
        self._position += filled
        return filled


def _fed_inputs(channel: Channel) -> Iterator[Input]:
    def chunks() -> Iterator[bytes]:
        while (frame := channel.receive())[0] == DATA:
            yield frame[1]

    while (frame := channel.receive())[0] == FILE:
        path, start, head = loads(frame[1])
        sent = chunks()
        yield Input(path, sent, start, head)
        for _ in sent:  # what follows damage
            pass


def _load_plan(job: dict[str, Any]) -> LoadPlan:
    loader, options = find_definition(job, Loader)
    return LoadPlan(loader, options, job["declared"])
