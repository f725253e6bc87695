"""Where a worker starts: it runs the one task that Java names."""

from __future__ import annotations

import atexit
import faulthandler
import gc
import marshal
import os
import sys
from importlib import import_module

from pigkit.failures import explain, refuse_breakpoint
from pigkit.type_names import Any
from pigkit.worker.channel import DONE, FAILED, Channel

_MODULES = {"loader": "loading", "storer": "storing", "functions": "calling"}
_SECONDS_FOR_THREADS = 3


def main() -> None:
    channel = Channel()
    sys.breakpointhook = refuse_breakpoint
    # A crash in compiled code then names the line that called it. Python 3.14's C stack would bury that line.
    faulthandler.enable(all_threads=False, **({"c_stack": False} if sys.version_info >= (3, 14) else {}))
    gc.set_threshold(100_000)  # rows come by the thousand, and hold no cycles
    atexit.register(channel.send, DONE)  # it runs last, so the task waits for the user's own handlers
    if scratch := os.environ.get("PIGKIT_SANDBOX"):  # the test engine sets it
        import_module("pigkit.worker.sandbox").guard_this_process(scratch)
    try:
        job: dict[str, Any] = marshal.loads(channel.receive()[1])
        if job["packages"]:
            import_module("pigkit.worker.packages").use(job["packages"])
        if job.get("lines"):
            import_module("pigkit.worker.tracing").start(job["lines"])
        function, subject = job["task"].split()  # such as "describe loader"
        getattr(import_module(f"pigkit.worker.{_MODULES[subject]}"), function)(job, channel)
    except BaseException as error:
        atexit.unregister(channel.send)
        channel.send_value(FAILED, explain(error).encode("utf-8", "backslashreplace").decode())
    finally:
        _limit_wait_for_threads()


def _limit_wait_for_threads() -> None:
    """Python waits for threads before it runs `atexit`, so one that never ends would hold up the task."""
    if "threading" in sys.modules:
        import signal

        def give_up(*_: object) -> None:
            raise TimeoutError("the task has ended, but a thread is still running")

        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(_SECONDS_FOR_THREADS)
        atexit.register(signal.alarm, 0)
