"""The tasks that describe and run a loader.

To load, Java sends FILE, DATA..., then END or DAMAGED for each file, and DONE. Python sends VALUE batches.
"""

from __future__ import annotations

from marshal import loads

from pigkit import report
from pigkit.schema import parse_schema
from pigkit.streams.batches import Coded
from pigkit.streams.definitions import Loader, LoadPlan
from pigkit.streams.errors import Damaged
from pigkit.streams.inputs import COMPRESSED, Input, chunks_of
from pigkit.streams.reading import SKIPPED, Reading
from pigkit.values.loaded import WIRE
from pigkit.worker.batch import described
from pigkit.worker.channel import DAMAGED, DATA, FILE, VALUE, Channel
from pigkit.worker.definitions import find_definition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def describe(job: dict[str, Any], channel: Channel) -> None:
    """Checks a LOAD while Pig plans the job, and says what Pig needs to know."""
    plan = _load_plan(job)
    description = {
        "fields": described(plan.fields),
        "partitions": None if plan.partitions is None else described(plan.partitions),
        "is_declared": plan.is_declared,
        "splits": plan.splits,
        "dot_folders": plan.loader.dot_folders,
    }
    channel.send_value(VALUE, description)


def run(job: dict[str, Any], channel: Channel) -> None:
    plan = _load_plan(job)
    chosen = parse_schema(job["chosen"])
    reading = Reading(plan, chosen, WIRE)

    def send_warnings() -> None:
        counts, examples = reading.take_warnings()
        for kind, amount in counts.items():
            report.count(kind, amount)
            report.count("UDF_WARNING_2" if kind == SKIPPED else "UDF_WARNING_1", amount, report.PIG_WARNINGS)
        channel.tally.messages += examples

    for batch in reading.batches(_inputs(channel)):
        columns = [batch.columns[str(field.name)] for field in chosen]
        packed = [("coded", *column.packed()) if isinstance(column, Coded) else column for column in columns]
        send_warnings()
        channel.send_value(VALUE, (batch.count, packed))
    send_warnings()


def _inputs(channel: Channel) -> Iterator[Input]:
    def chunks() -> Iterator[bytes]:
        while (frame := channel.receive())[0] == DATA:
            yield frame[1]
        if frame[0] == DAMAGED:
            raise Damaged(loads(frame[1]))

    while (frame := channel.receive())[0] == FILE:
        path, start, head, folders, is_decompressed = loads(frame[1])
        sent = content = chunks()
        # .bz2, and those that Hadoop has no codec for
        if not is_decompressed and path.lower().endswith(COMPRESSED):
            content = chunks_of(Input(path, sent).open(), path)
        yield Input(path, content, start, head, folders)
        try:
            for _ in sent:
                pass
        except Damaged:  # the file has been counted as bad already
            pass


def _load_plan(job: dict[str, Any]) -> LoadPlan:
    loader, options = find_definition(job, Loader)
    return LoadPlan(loader, options, job["declared"], job.get("partitions", ()))
