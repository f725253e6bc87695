"""The tasks that describe and run a storer.

To store, Java sends DATA batches of rows, and DONE. Python sends the part file as DATA.
"""

from __future__ import annotations

from marshal import loads

from pigkit.schema import to_fields
from pigkit.streams.errors import StreamError
from pigkit.streams.storers import Rows, Storer
from pigkit.type_names import Any, Iterator
from pigkit.worker.batch import values_of
from pigkit.worker.channel import DATA, VALUE, Channel
from pigkit.worker.definitions import find_definition
from pigkit.worker.files import to_ship


def describe(job: dict[str, Any], channel: Channel) -> None:
    storer, options = find_definition(job, Storer)
    storer.bind(options)
    channel.send_value(VALUE, {"settings": vars(storer.traits), **to_ship(job)})


def run(job: dict[str, Any], channel: Channel) -> None:
    def batches() -> Iterator[tuple[int, list[Any]]]:
        while (frame := channel.receive())[0] == DATA:
            count, columns = loads(frame[1])
            yield count, list(map(values_of, columns))

    rows = Rows(to_fields(job["schema"]), batches())
    pending = bytearray()
    storer, options = find_definition(job, Storer)
    for chunk in storer.chunks(rows, options):
        pending += chunk
        if len(pending) >= 64 << 10:
            channel.send(DATA, bytes(pending))
            pending.clear()
    if next(rows.batches(), None):
        raise StreamError("the storer returned before it had read all the rows")
    channel.send(DATA, bytes(pending))
