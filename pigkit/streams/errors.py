"""What can go wrong in a loader or storer, and how the user is told."""

from __future__ import annotations

import os

from pigkit.failures import Crash, PlainError

# What a parsing function raises when it is the record that is at fault, and not the code.
RECORD_ERRORS = (ValueError, LookupError, ArithmeticError, RecursionError)


class StreamError(PlainError):
    """A failure whose message says it all, so that no traceback is shown."""


class BadRecord(StreamError):
    """A record that cannot be read. The message names the file, the place and the cause."""


class WrongFormat(StreamError):
    """The whole file is not what the loader reads. `bad_records=skip` does not pass over it."""


class Damaged(Exception):
    """A file's bytes cannot be read, as in a truncated archive.

    It is no OSError or ValueError, so that it gets past the handlers of parsers that read the file.
    """


class LoaderCrashed(Crash):
    """Says where in the input a loader was when it raised this exception's cause."""


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


def authors_line(error: BaseException) -> str:
    """Where the author's own code raised the error, as a traceback shows it, after a line break."""
    import traceback

    libraries = (os.path.dirname(os.path.dirname(__file__)) + os.sep, os.path.dirname(os.__file__), "<")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(libraries)]
    return "".join("\n" + text.rstrip() for text in traceback.format_list(theirs[-1:]))
