"""Where a worker starts: it runs the one task that Java names."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from importlib import import_module

from pigkit.streams.errors import explain
from pigkit.worker.channel import DONE, FAILED, JOB, Channel

# Each task's module and function. A worker imports only the module that it needs.
_TASKS = {
    "describe loader": ("loading", "describe"),
    "run loader": ("loading", "run"),
    "describe storer": ("storing", "describe"),
    "run storer": ("storing", "run"),
}


def main() -> None:
    channel = Channel()
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    try:
        kind, payload = channel.receive()
        assert kind == JOB
        job = marshal.loads(payload)
        module, function = _TASKS[job["task"]]
        getattr(import_module(f"pigkit.worker.{module}"), function)(job, channel)
    except BaseException as error:
        sys.stderr.flush()
        channel.send_value(FAILED, explain(error).encode("utf-8", "backslashreplace").decode())
    else:
        sys.stderr.flush()
        channel.send(DONE)
    os._exit(0)  # a thread that the user's code left running must not keep the task waiting
