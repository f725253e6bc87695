"""Splits an mbox into messages, holding one at a time."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain

from pigkit.library.mail.headers import FIELD_START

# What is unquoted in each variant: mboxrd quotes every >*From line, and mboxo only From lines.
QUOTED = {
    "mboxrd": re.compile(rb"^>(?=>*From )", re.M),
    "mboxo": re.compile(rb"^>(?=From )", re.M),
    "none": None,
}

# The whole of RFC 4155's separator, with the spaces and zones that archivers add.
_SEPARATOR = re.compile(
    rb"From .{0,998}?(Mon|Tue|Wed|Thu|Fri|Sat|Sun) +[A-Z][a-z]{2} +\d\d?"
    rb" +\d\d?:\d\d(:\d\d)? +(\S+ +){0,2}\d{4}\b"
)
_SEPARATOR_STARTS = (b"From ", BOM_UTF8 + b"Fr")  # `cat` leaves a later file's BOM in mid-file
# What other programs write and prose does not: no sender or a real one, then no time or one in any form.
_OTHER_SEPARATOR = re.compile(rb"From (-|MAILER-DAEMON|[^\s@]+@\S*\w)?(\s*$| .{0,40}\d:\d\d:\d\d)")


def starts_with_separator(line: bytes) -> bool:
    return line.startswith(b"From ") and not FIELD_START.match(line)  # "From  : x" is a header


def messages(first_line: bytes, lines: Iterable[bytes], quoting: str) -> Iterator[tuple[int, bytes]]:
    """Each message, after the number of its separator's line counted from `first_line`."""
    # Where a program writes separators of its own, only the empty line before one marks it.
    standard = _SEPARATOR.match(first_line)
    message: list[bytes] = []
    start, separator = 1, b""
    for number, line in enumerate(chain(lines, [b""]), 2):
        if separator:
            if not line or FIELD_START.match(line) or _SEPARATOR.match(line.removeprefix(b">")):
                yield start, _join(message, quoting)
                start, message = number - 1, []
            else:
                message.append(separator)  # no header follows, so a body quoted it
            separator = b""
        if line[:5] in _SEPARATOR_STARTS and (
            _SEPARATOR.match(line.removeprefix(BOM_UTF8))
            or (
                line[:5] == b"From "
                and message
                and message[-1].isspace()
                and (not standard or _OTHER_SEPARATOR.match(line))
            )
        ):
            separator = line
        elif line:
            message.append(line)
    yield start, _join(message, quoting)


def _join(lines: list[bytes], quoting: str) -> bytes:
    if lines and lines[-1] in (b"\n", b"\r\n"):
        lines.pop()  # the empty line that ends each message belongs to the mbox
    message = b"".join(lines)
    quoted = QUOTED[quoting]
    return quoted.sub(b"", message) if quoted and b">From " in message else message
