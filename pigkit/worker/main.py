"""The Python end of the pipe to org.pigkit.Worker.

A frame is a letter, a 32-bit big-endian length and that many bytes. Java sends values pickled, and
Python sends them in version 2 of `marshal`: each is the fastest that Python has in that direction.

Java sends JOB, and then
- to describe a loader or storer, nothing more; Python answers with VALUE;
- to load, FILE, DATA..., then END or DAMAGED for each file, and DONE; Python sends VALUE batches;
- to store, DATA batches of rows, and DONE; Python sends the part file as DATA.

Python may send WARNINGS at any time, and ends with DONE or FAILED. Any other end is a failure.
"""

from __future__ import annotations

import gc
import marshal
import os
import sys
from datetime import datetime, timedelta, timezone
from pickle import loads
from types import ModuleType

from pigkit.schema import Field, parse_schema
from pigkit.streams.batches import Coded
from pigkit.streams.definitions import Loader, LoadPlan, Rows, Storer
from pigkit.streams.errors import Damaged, StreamError, explain
from pigkit.streams.inputs import COMPRESSED, Input, chunks_of
from pigkit.streams.reading import Reading
from pigkit.values.loaded import EPOCH, WIRE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

GREETING = b"\0pigkit\0"
JOB, FILE, DATA, END, DAMAGED, DONE, VALUE, WARNINGS, FAILED = b"JFDEXZVW!"
PIPE_SIZE = 1 << 20
MAX_FRAME = (1 << 31) - 16
_F_SETPIPE_SZ = 1031


class Channel:
    """Takes over stdin and stdout, so that nothing a loader prints or reads can touch the frames."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb", 64 << 10)
        self._output = os.fdopen(os.dup(1), "wb", 64 << 10)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        if sys.platform == "linux":
            import fcntl

            # With room for several blocks in each pipe, the JVM and Python work at the same time.
            for pipe in (self._input, self._output):
                try:
                    fcntl.fcntl(pipe, _F_SETPIPE_SZ, PIPE_SIZE)
                except OSError:  # the user's share of pipe memory is spent
                    pass
        os.register_at_fork(after_in_child=self._let_go)
        self._output.write(GREETING)

    def _let_go(self) -> None:
        """A forked child that held the pipes would keep the JVM waiting for a worker that has died."""
        for pipe in (self._input, self._output):
            os.dup2(0, pipe.fileno())

    def receive(self) -> tuple[int, bytes]:
        header = self._input.read(5)
        size = int.from_bytes(header[1:], "big")
        payload = self._input.read(size)
        if len(header) < 5 or len(payload) < size:
            os._exit(1)  # the JVM has gone, or wants no more
        return header[0], payload

    def send(self, kind: int, payload: bytes = b"") -> None:
        if len(payload) > MAX_FRAME:
            raise StreamError("a batch of rows is larger than 2 GB")
        try:
            self._output.write(bytes([kind]) + len(payload).to_bytes(4, "big"))
            self._output.write(payload)
            if kind != DATA:
                self._output.flush()
        except BrokenPipeError:
            os._exit(1)

    def send_value(self, kind: int, value: Any) -> None:
        self.send(kind, marshal.dumps(value, 2))


def moment(millis: int, offset: int) -> datetime:
    """What org.pigkit.Pickler calls for a Pig datetime."""
    try:
        time = EPOCH + timedelta(0, 0, 0, millis)
        return time.astimezone(timezone(timedelta(0, 0, 0, offset))) if offset else time
    except OverflowError:
        raise StreamError(f"the datetime {millis} ms from 1970 is not in the years 1 to 9999") from None


def describe_loader(job: dict[str, Any], channel: Channel) -> None:
    """Checks a LOAD while Pig plans the job, and says what Pig needs to know."""
    plan = _load_plan(job)
    description = {
        "fields": _nested(plan.fields),
        "partitions": None if plan.partitions is None else _nested(plan.partitions),
        "is_declared": plan.is_declared,
        "splits": plan.splits,
        "dot_folders": plan.loader.dot_folders,
    }
    channel.send_value(VALUE, description)


def describe_storer(job: dict[str, Any], channel: Channel) -> None:
    storer, options = _definition(job, Storer)
    storer.bind(options)
    channel.send_value(VALUE, {"suffix": storer.suffix})


def load(job: dict[str, Any], channel: Channel) -> None:
    plan = _load_plan(job)
    chosen = parse_schema(job["chosen"])
    reading = Reading(plan, chosen, WIRE)

    def send_warnings() -> None:
        warnings = reading.take_warnings()
        if warnings[0]:
            channel.send_value(WARNINGS, warnings)

    for batch in reading.batches(_inputs(channel)):
        columns = [batch.columns[str(field.name)] for field in chosen]
        packed = [column.packed() if isinstance(column, Coded) else column for column in columns]
        send_warnings()
        channel.send_value(VALUE, (batch.count, packed))
    send_warnings()


def store(job: dict[str, Any], channel: Channel) -> None:
    def batches() -> Iterator[list[tuple[Any, ...]]]:
        while (frame := channel.receive())[0] == DATA:
            yield loads(frame[1])

    rows = Rows(parse_schema(job["schema"]), batches())
    pending = bytearray()
    storer, options = _definition(job, Storer)
    for chunk in storer.chunks(rows, options):
        pending += chunk
        if len(pending) >= 64 << 10:
            channel.send(DATA, bytes(pending))
            pending.clear()
    if next(rows.batches(), None):
        raise StreamError("the storer returned before it had read all the rows")
    channel.send(DATA, bytes(pending))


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


def _nested(fields: Iterable[Field]) -> list[tuple[Any, ...]]:
    return [(field.name, field.type, _nested(field.fields)) for field in fields]


def _load_plan(job: dict[str, Any]) -> LoadPlan:
    loader, options = _definition(job, Loader)
    return LoadPlan(loader, options, job["declared"], job.get("partitions", ()))


def _definition(job: dict[str, Any], kind: type[Any]) -> tuple[Any, dict[str, str]]:
    """The loader or storer that the script names, and the options that it gives."""
    module = _run_file(job["path"], job["folders"])
    found = {name: value for name, value in vars(module).items() if isinstance(value, kind)}
    own = [name for name, value in found.items() if value.function.__module__ == module.__name__]
    names, options = own or list(found), job["arguments"]
    if options and "=" not in options[0]:
        names, options = options[:1], options[1:]
    if len(names) == 1 and names[0] in found:
        return found[names[0]], _as_options(options)
    role = kind.__name__.lower()
    if not found:
        raise StreamError(f"the file has no function marked with @{role}(...)")
    raise StreamError(f"the second argument names a {role} ({', '.join(found)}), or is an option, name=value")


def _as_options(arguments: list[str]) -> dict[str, str]:
    for argument in arguments:
        if "=" not in argument:
            raise StreamError(f"an option is written name=value, not '{argument}'")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in arguments)}


class _CacheOnlyPigkit:
    """Finds no module. It keeps __pycache__ out of the user's folders, yet lets pigkit start fast."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> None:
        sys.dont_write_bytecode = not name.startswith("pigkit.")


def _run_file(path: str, folders: list[str]) -> ModuleType:
    sys.path[:0] = folders
    sys.meta_path.insert(0, _CacheOnlyPigkit)
    module = sys.modules["__pigkit_file__"] = ModuleType("__pigkit_file__")
    module.__file__ = path
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


_TASKS = {
    "describe loader": describe_loader,
    "describe storer": describe_storer,
    "run loader": load,
    "run storer": store,
}


def main() -> None:
    channel = Channel()
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    try:
        job = loads(channel.receive()[1])
        _TASKS[job["task"]](job, channel)
    except BaseException as error:
        channel.send_value(FAILED, explain(error).encode("utf-8", "backslashreplace").decode())
    else:
        sys.stderr.flush()
        channel.send(DONE)
    os._exit(0)  # a thread that the loader left running must not keep the task waiting
