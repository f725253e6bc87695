"""How a worker, or a loader that runs as a program, tells the user what went wrong."""

from __future__ import annotations

import os

_PACKAGE = os.path.dirname(__file__) + os.sep


class PlainError(Exception):
    """A failure whose message says it all, so that no traceback is shown."""


class Crash(Exception):
    """Says where the user's code was when it raised this one's cause. `detail` follows the traceback."""

    detail = ""


def explain(error: BaseException) -> str:
    """The reason on one line, then for a crash the traceback through the author's own code."""
    if isinstance(error, PlainError):
        return str(error)
    import traceback

    place = detail = ""
    if isinstance(error, Crash) and error.__cause__:
        place, detail, error = f"{error}: ", error.detail, error.__cause__
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not _is_plumbing(frame.filename)]
    lines = [f"{place}{type(error).__name__}: {error}\n", "Traceback (most recent call last):\n"]
    lines += traceback.format_list(theirs if theirs or isinstance(error, SyntaxError) else frames)
    lines += traceback.format_exception_only(type(error), error)
    return "".join([*lines, detail]).rstrip()


def _is_plumbing(path: str) -> bool:
    return path.startswith((_PACKAGE, "<")) and not path.startswith(_PACKAGE + "library")
