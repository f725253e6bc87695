"""Where a worker starts: it runs the one task that Java names."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from importlib import import_module

from pigkit.failures import explain
from pigkit.worker.channel import DONE, FAILED, Channel

# Each task's module and function. A worker imports only the module that it needs.
_TASKS = {
    "describe loader": ("loading", "describe"),
    "run loader": ("loading", "run"),
    "describe storer": ("storing", "describe"),
    "run storer": ("storing", "run"),
    "serve functions": ("calling", "serve"),
}


def main() -> None:
    channel = Channel()
    if sys.argv.pop() == "--spare":  # it has time to spare, and does not know its task yet
        import_module("pigkit.worker.calling")
        import_module("pigkit.worker.loading")
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    try:
        job = marshal.loads(channel.receive()[1])
        module, function = _TASKS[job["task"]]
        getattr(import_module(f"pigkit.worker.{module}"), function)(job, channel)
    except BaseException as error:
        sys.stderr.flush()
        channel.send_value(FAILED, explain(error).encode("utf-8", "backslashreplace").decode())
    else:
        sys.stderr.flush()
        channel.send(DONE)
    os._exit(0)  # a thread that the user's code left running must not keep the task waiting
