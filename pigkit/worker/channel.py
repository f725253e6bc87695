"""The Python end of the pipe to org.pigkit.worker.Worker.

A frame is a letter, a 32-bit big-endian length and that many bytes. Java starts with JOB, which names a task,
and each task's module says what follows. Python may send REPORT at any time, and ends with DONE or FAILED.
Any other end is a failure.
"""

from __future__ import annotations

import _thread
import marshal
import os
import select
import sys
import time

from pigkit.report import Tally
from pigkit.type_names import Any

JOB, FILE, DATA, END, DONE, VALUE, NOTES, REPORT, FAILED = b"JFDEZVNR!"
MARSHAL_VERSION = 2  # the last without references between values, which Java would have to follow
_GREETING = b"\0pigkit\0"
_PIPE_SIZE = 1 << 20
_MAX_FRAME = (1 << 31) - 16
_F_SETPIPE_SZ = 1031
_HEARTBEAT_MILLIS = 1000
_SECONDS_TO_EXIT = 2  # how long a worker may take to end by itself, once Java has hung up
_IDLE_SECONDS = 0.00005  # how far two readings of an idle process's clocks may differ


class Channel:
    """Takes over stdin and stdout, so that what the user's code prints or reads cannot touch the frames."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb", 64 << 10)
        self._output = os.fdopen(os.dup(1), "wb", 64 << 10)
        self._sending = _thread.allocate_lock()
        self.tally = Tally.current = Tally()
        os.dup2(os.open(os.devnull, os.O_RDWR), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        if sys.platform == "linux":
            import fcntl

            # With room for several blocks in each pipe, the JVM and Python work at the same time.
            for pipe in (self._input, self._output):
                try:
                    fcntl.fcntl(pipe, _F_SETPIPE_SZ, _PIPE_SIZE)
                except OSError:  # the user's share of pipe memory is spent
                    pass
        # A forked child that held the pipes would keep the JVM waiting for a worker that has died.
        os.register_at_fork(after_in_child=self._close)
        self._output.write(_GREETING)
        _thread.start_new_thread(self._watch, ())

    def _close(self) -> None:
        """Puts the null device in each pipe's place, so that whatever is still sent does no harm."""
        for pipe in (self._input, self._output):
            os.dup2(0, pipe.fileno())

    def _watch(self) -> None:
        """Ends a busy worker once Java has hung up, and until then tells the task that work is going on.

        A worker that uses no CPU at all stays silent, so that Hadoop's timeout still ends one that is stuck.
        """
        hang_up = select.poll()
        hang_up.register(self._input, select.POLLHUP)
        used = 0.0
        while not hang_up.poll(_HEARTBEAT_MILLIS):
            before, used = used, time.process_time() - time.thread_time()
            if used - before > _IDLE_SECONDS:
                try:
                    self._send(REPORT, marshal.dumps(([], []), MARSHAL_VERSION))
                except SystemExit:
                    break
        time.sleep(_SECONDS_TO_EXIT)
        os._exit(1)

    def receive(self) -> tuple[int, bytes]:
        header = self._input.read(5)
        size = int.from_bytes(header[1:], "big")
        payload = self._input.read(size)
        if len(header) < 5 or len(payload) < size:
            self._close()
            raise SystemExit(1)  # the JVM has gone, or wants no more
        return header[0], payload

    def send(self, kind: int, payload: bytes = b"") -> None:
        """Sends a frame, after any counts and warnings that came before it."""
        if self.tally.counts or self.tally.messages:
            self._send(REPORT, marshal.dumps(self.tally.take(), MARSHAL_VERSION))
        self._send(kind, payload)

    def send_value(self, kind: int, value: Any) -> None:
        self.send(kind, marshal.dumps(value, MARSHAL_VERSION))

    def _send(self, kind: int, payload: bytes) -> None:
        if len(payload) > _MAX_FRAME:
            raise OverflowError("a batch of rows is larger than 2 GB")
        try:
            with self._sending:
                self._output.write(bytes([kind]) + len(payload).to_bytes(4, "big"))
                self._output.write(payload)
                if kind != DATA:
                    self._output.flush()
        except BrokenPipeError:
            self._close()
            raise SystemExit(1) from None
