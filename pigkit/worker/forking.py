"""Makes workers for org.pigkit.worker.Forked. A fork takes a tenth of the CPU time of a new Python.

The server runs no code of the user's, so each worker starts as a new one would.
"""

from __future__ import annotations

import gc
import os
import signal
from importlib import import_module, invalidate_caches

_STATUS = 3  # the named pipes are 0, 1 and 2 for the worker, and this one


def serve() -> None:
    """Java names an empty folder for each worker. This returns only in a worker, whose pipes are there."""
    signal.signal(signal.SIGVTALRM, signal.SIG_IGN)  # with which the engine ends a test's processes
    signal.signal(signal.SIGCHLD, _reap)
    for module in ("worker.calling", "worker.loading", "worker.sandbox", "function.arguments"):
        import_module(f"pigkit.{module}")
    gc.freeze()  # or each worker would copy all these objects, to look for garbage
    while folder := os.read(0, 4096).decode():
        for number in range(_STATUS + 1):
            os.mkfifo(f"{folder}/{number}")
        if not os.fork():
            return _start(folder)
        os.write(1, b"\0")
    os._exit(0)


def _reap(*_: object) -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:  # none is left
        pass


def _start(folder: str) -> None:
    """Forks again. The parent tells Java the worker's id, and then its exit status."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number in range(_STATUS):
        pipe = os.open(f"{folder}/{number}", os.O_WRONLY if number else os.O_RDONLY)
        os.dup2(pipe, number)
        os.close(pipe)
    status = os.open(f"{folder}/{_STATUS}", os.O_WRONLY)
    if worker := os.fork():
        try:
            os.closerange(0, _STATUS)
            os.write(status, worker.to_bytes(4, "big"))
            code = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
            os.write(status, bytes([code if code >= 0 else 128 - code]))  # for a signal, as Java has it
        finally:
            os._exit(0)
    os.close(status)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    invalidate_caches()
