"""The tasks that describe and run a loader.

To load, Java sends FILE, DATA..., then END or DAMAGED for each file, and DONE. Python sends VALUE batches.
To describe a loader that infers its schema, Python asks for the same by sending FILE, and reads enough.

A loader that seeks gets nothing unasked. Python sends FILE with None for the next file, and gets FILE or
DONE; or with an offset and a length in that file, and gets DATA... and END.
"""

from __future__ import annotations

import io
from marshal import loads

from pigkit import report
from pigkit.schema import Field, parse_schema, schema_text
from pigkit.streams.batches import Coded, Digits
from pigkit.streams.errors import Damaged
from pigkit.streams.folders import parse_folder
from pigkit.streams.inputs import FileInput, Input
from pigkit.streams.loaders import Loader
from pigkit.streams.plan import LoadPlan
from pigkit.streams.problems import SKIPPED
from pigkit.streams.reading import Reading, infer_schema
from pigkit.values.policies import LOADED
from pigkit.worker.batch import described
from pigkit.worker.channel import DAMAGED, DATA, FILE, VALUE, Channel
from pigkit.worker.definitions import find_definition
from pigkit.worker.files import to_ship
from pigkit.worker.wire import WireConverter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def describe(job: dict[str, Any], channel: Channel) -> None:
    """Checks a LOAD while Pig plans the job, and says what Pig needs to know."""
    plan = _load_plan(job)
    if plan.schema_is_inferred:
        channel.send_value(FILE, (plan.loader.dot_folders, plan.loader.seeks))
        infer_schema(plan, _inputs(plan, channel), job["location"])
    partitions = plan.partition_columns(job["partition_folders"], job["declared"])
    description = {
        "fields": described([*plan.fields, *partitions]),
        **to_ship(job),
        "uses_as_clause": plan.uses_as_clause,
        "folder_values": _folder_values(job["partition_folders"], partitions),
        "settings": {
            "declared": job["declared"] if plan.uses_as_clause else "",
            "inferred": schema_text(plan.fields) if plan.schema_is_inferred else "",
            "partitions": ",".join(str(field.name) for field in partitions),
            "splits": plan.splits,
            "whole_if_starts_with": plan.loader.whole_if_starts_with,
            "seeks": plan.loader.seeks,
            "dot_folders": plan.loader.dot_folders,
            "limits_skipping": plan.skips_bad_records and plan.max_bad_percent != 100,
        },
    }
    channel.send_value(VALUE, description)


def _folder_values(folders: list[str], partitions: list[Field]) -> dict[str, dict[str, Any]]:
    """The column that each folder sets, for org.pigkit.streams.PartitionFilter."""
    types = {field.name: field.type for field in partitions}
    found: dict[str, dict[str, Any]] = {}
    for folder in folders:
        name, text = parse_folder(folder) or ("", None)
        if name not in types:
            found[folder] = {}
        elif text is None or types[name] == "chararray":
            found[folder] = {name: text}
        elif types[name] in ("int", "long") and text.removeprefix("-").isdecimal() and len(text) < 19:
            found[folder] = {name: int(text)}
        else:
            found[folder] = {name: True}  # neither text nor a number, so the filter draws no conclusion
    return found


def run(job: dict[str, Any], channel: Channel) -> None:
    # Freeing a buffer this large raises glibc's mmap threshold. Each block's memory is then reused for the
    # next, rather than returned to the system and faulted in again.
    bytes(8 << 20)
    plan = _load_plan(job)
    if plan.schema_is_inferred:
        plan.fields = parse_schema(job["inferred"])
    chosen = parse_schema(job["chosen"])
    reading = Reading(plan, chosen, lambda field: WireConverter(field, LOADED))

    def send_warnings() -> None:
        counts, examples = reading.problems.take_warnings()
        for kind, amount in counts.items():
            report.count(kind, amount)
            report.count("UDF_WARNING_2" if kind == SKIPPED else "UDF_WARNING_1", amount, report.PIG_WARNINGS)
        channel.tally.messages += examples

    for batch in reading.batches(_inputs(plan, channel)):
        packed = [_packed(batch.columns[str(field.name)]) for field in chosen]
        send_warnings()
        channel.send_value(VALUE, (batch.count, packed))
    send_warnings()


def _packed(column: Any) -> Any:
    if isinstance(column, Coded):
        return ("coded", *column.packed())
    return ("digits", column.joined) if isinstance(column, Digits) else column


def _inputs(plan: LoadPlan, channel: Channel) -> Iterator[Input]:
    return _served_inputs(channel) if plan.loader.seeks else _fed_inputs(channel)


def _served_inputs(channel: Channel) -> Iterator[Input]:
    while True:
        channel.send_value(FILE, None)
        kind, payload = channel.receive()
        if kind != FILE:
            return
        path, start, end, size = loads(payload)
        stream = io.BufferedReader(_ServedFile(channel, size))
        yield FileInput(path, stream, start, end if end < size else None).decompressed()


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
        if frame[0] == DAMAGED:
            raise Damaged(loads(frame[1]))

    while (frame := channel.receive())[0] == FILE:
        path, start, head, is_decompressed = loads(frame[1])
        sent = chunks()
        file = Input(path, sent, start, head)
        yield file if is_decompressed else file.decompressed()  # .bz2, and what Hadoop has no codec for
        try:
            for _ in sent:
                pass
        except Damaged:  # the file has been counted as bad already
            pass


def _load_plan(job: dict[str, Any]) -> LoadPlan:
    loader, options = find_definition(job, Loader)
    return LoadPlan(loader, options, job["declared"], job.get("partitions", ()))
