"""Where a worker starts: it runs the one task that Java names."""

from __future__ import annotations

import faulthandler
import gc
import marshal
import os
import sys
from importlib import import_module, invalidate_caches

from pigkit.failures import explain, refuse_breakpoint
from pigkit.worker.channel import DONE, FAILED, Channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each task's module and function. A worker imports only the module that it needs.
_TASKS = {
    "describe loader": ("loading", "describe"),
    "run loader": ("loading", "run"),
    "describe storer": ("storing", "describe"),
    "run storer": ("storing", "run"),
    "serve functions": ("calling", "serve"),
}


def _await_job(channel: Channel) -> dict[str, Any]:
    """Waits for the job.

    The test engine starts spare workers ahead of time. Until it has a job, a spare ignores the signal with
    which the engine ends a test's processes.
    """
    signal = sys.modules.get("signal")
    is_spare = signal and signal.getsignal(signal.SIGVTALRM) == signal.SIG_IGN
    if is_spare:
        import_module("pigkit.worker.calling")
        import_module("pigkit.worker.loading")
    job: dict[str, Any] = marshal.loads(channel.receive()[1])
    if signal and is_spare:
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
        invalidate_caches()
    return job


def main() -> None:
    channel = Channel()
    sys.breakpointhook = refuse_breakpoint
    faulthandler.enable(all_threads=False)  # a crash in compiled code then names the line that called it
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    try:
        job = _await_job(channel)
        if job["packages"]:
            import_module("pigkit.worker.packages").use(job["packages"])
        if job.get("lines"):
            import_module("pigkit.worker.tracing").start(job["lines"])
        module, function = _TASKS[job["task"]]
        getattr(import_module(f"pigkit.worker.{module}"), function)(job, channel)
    except BaseException as error:
        sys.stderr.flush()
        channel.send_value(FAILED, explain(error).encode("utf-8", "backslashreplace").decode())
    else:
        sys.stderr.flush()
        channel.send(DONE)
    os._exit(0)  # a thread that the user's code left running must not keep the task waiting
