"""Records which lines the user's code runs, for `pytest --cov`.

Each step from one line to the next is written as soon as it is first taken, since a worker may be killed at
any time. As in coverage.py, a function starts from and ends at minus its first line's number.
"""

from __future__ import annotations

import functools
import json
import opcode
import os
import sys
import sysconfig
import threading
from types import FrameType

from pigkit.type_names import Any

_PIGKIT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
_NOT_THE_USERS = (_PIGKIT, *(os.path.realpath(sysconfig.get_path(name)) for name in ("stdlib", "purelib")))
# The opcodes at which a "return" event means that a generator yields. They vary with Python's version.
_PAUSES = {opcode.opmap.get(name) for name in ("YIELD_VALUE", "YIELD_FROM", "RESUME")}


def start(path: str) -> None:
    """Appends lines of JSON to the file: a path, and two line numbers."""
    output = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    taken: set[tuple[str, int, int]] = set()

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        file = _users_file(frame.f_code.co_filename)
        if not file or frame.f_trace:  # a generator that goes on still has its tracer
            return frame.f_trace
        line = edge = -frame.f_code.co_firstlineno

        def on_event(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal line
            if event == "line" or (event == "return" and frame.f_code.co_code[frame.f_lasti] not in _PAUSES):
                step = (file, line, frame.f_lineno if event == "line" else edge)
                line = step[2]
                if step not in taken:
                    taken.add(step)
                    os.write(output, json.dumps(step).encode() + b"\n")
            return on_event

        return on_event

    threading.settrace(on_call)
    sys.settrace(on_call)


@functools.cache
def _users_file(name: str) -> str | None:
    path = os.path.realpath(name)
    is_others = path.startswith(tuple(folder + os.sep for folder in _NOT_THE_USERS))
    return None if is_others or not os.path.isfile(path) else path
