"""How a worker, or a loader that runs as a program, tells the user what went wrong."""

from __future__ import annotations

import os
import sys

_PACKAGE = os.path.dirname(__file__) + os.sep
_JYTHON = "Was the file written for Jython? Register it USING jython."
_DEBUGGER = (
    "A debugger has no terminal inside Pig. To debug a function, import it in a test and call it with"
    " those arguments. To debug a loader, run its file as a program. Inside Pig, use print()."
)
_JAVA_PACKAGES = ("java", "javax", "org", "com")


class PlainError(Exception):
    """A failure whose message says it all, so that no traceback is shown."""


class Crash(Exception):
    """Wraps an error from the user's code, as its `__cause__`, with a message that says where it arose.

    `detail` is shown after the traceback.
    """

    detail = ""


def refuse_breakpoint(*_: object, **__: object) -> None:
    """Takes the place of breakpoint(), with the exception that pdb itself raises when it has no terminal."""
    from bdb import BdbQuit

    raise BdbQuit("breakpoint() was called")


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
    # With no terminal, pdb raises BdbQuit, or from Python 3.14 on calls sys.exit.
    is_debugger = type(error).__name__ == "BdbQuit" or "do_quit" in [frame.name for frame in frames]
    lines = [f"{place}{type(error).__name__}: {error}\n", "Traceback (most recent call last):\n"]
    lines += traceback.format_list(theirs if theirs or isinstance(error, SyntaxError) else frames)
    lines += traceback.format_exception_only(type(error), error)
    return "\n".join(
        filter(None, ["".join([*lines, detail]).rstrip(), _DEBUGGER if is_debugger else _advice(error)])
    )


def _advice(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        if str(error.name).partition(".")[0] in _JAVA_PACKAGES:
            return _JYTHON
        return f"Install it for {sys.executable}, or name it in the file that --requirements takes."
    return _JYTHON if isinstance(error, SyntaxError) and "Missing parentheses in call" in str(error) else ""


def _is_plumbing(path: str) -> bool:
    is_generated = path.startswith("<") and not path.startswith("<ipython")
    return is_generated or (path.startswith(_PACKAGE) and not path.startswith(_PACKAGE + "library"))
