"""Splits an mbox into messages, holding one at a time."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from pigkit.library.mail.headers import FIELD_START, KNOWN_FIELDS

_Piece = tuple[int, bytes, bytes]  # a separator's line number, the separator, and what follows it

# What is unquoted in each variant: mboxrd quotes every >*From line, and mboxo only From lines.
QUOTED = {
    "mboxrd": re.compile(rb"^>(?=>*From )", re.M),
    "mboxo": re.compile(rb"^>(?=From )", re.M),
    "none": None,
}
_QUOTED_TWICE = re.compile(rb"\n>>+From ")

# The whole of RFC 4155's separator, with the spaces and zones that archivers add.
_SEPARATOR = re.compile(
    rb"From .{0,998}?(Mon|Tue|Wed|Thu|Fri|Sat|Sun) +[A-Z][a-z]{2} +\d\d?"
    rb" +\d\d?:\d\d(:\d\d)? +(\S+ +){0,2}\d{4}\b"
)
_SEPARATOR_STARTS = {b"From ", BOM_UTF8 + b"Fr"}  # `cat` leaves a later file's BOM in mid-file
# Separators that other programs write. Neither form matches a sentence that starts with "From".
_OTHER_SEPARATOR = re.compile(
    # No sender, a real one or Google Groups' number; then no time, or one in any form.
    rb"From (-|MAILER-DAEMON|[^\s@]+@\S*\w|-?\d{9,})?(\s*$| .{0,40}\d:\d\d:\d\d)"
    # A local user; then nothing but a weekday, a date and a time, in any language.
    rb"|From [\w.-]+ +\S{2,4} (?=.{0,30}\d{4}\b)[^:]{5,13}\d:\d\d:\d\d( [-+]?\w+){0,2}\s*$"
)
# How `git format-patch` starts each patch, with a fixed date.
_GIT_PATCH = re.compile(rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001")
_KNOWN_FIELD = re.compile(rb"^(%b)[ \t]*:" % b"|".join(KNOWN_FIELDS), re.I | re.M)
_CONTENT_LENGTH = re.compile(rb"\nContent-Length: *(\d{1,12})\s", re.I)
_HEADERS_END = re.compile(rb"\n\r?\n")
MAX_SEPARATORS_IN_BODY = 100


def starts_with_separator(line: bytes) -> bool:
    return line.startswith(b"From ") and not FIELD_START.match(line)  # "From  : x" is a header


def messages(
    first_line: bytes, lines: Iterable[bytes], quoting: str, warn: Callable[[str], None]
) -> Iterator[tuple[int, bytes]]:
    """Each message, after the number of its separator's line counted from `first_line`."""
    pieces = _pieces(first_line, lines)
    ahead: deque[_Piece] = deque()
    while piece := ahead.popleft() if ahead else next(pieces, None):
        line, _, message = piece
        if (missing := _missing_bytes(message)) > 0:
            message += _take_exactly(missing, ahead, pieces)
        if message.endswith((b"\n\n", b"\n\r\n")):  # the empty line after each message belongs to the mbox
            message = message[: -2 if message.endswith(b"\r\n") else -1]
        yield line, _unquoted(message, quoting, warn) if b">From " in message else message


def _unquoted(message: bytes, quoting: str, warn: Callable[[str], None]) -> bytes:
    """With no `quoting` it is mboxrd, unless the message has a line that mboxrd would have quoted."""
    if not quoting:
        quoting = "mboxo" if b"\nFrom " in message else "mboxrd"
        if quoting == "mboxrd" and _QUOTED_TWICE.search(message):
            warn("`>>From ` read as `>From `; settle it with the option 'quoting=mboxrd' or 'quoting=mboxo'")
    quoted = QUOTED[quoting]
    return quoted.sub(b"", message) if quoted else message


def _pieces(first_line: bytes, lines: Iterable[bytes]) -> Iterator[_Piece]:
    """Cuts at each separator that starts a message. Any other is a line of the body before it."""
    cuts = _cut_at_separators(first_line, lines)
    start, opening, text = next(cuts)
    parts = [text]
    for number, separator, text in cuts:
        if _starts_message(separator, text, first_line):
            yield start, opening, b"".join(parts)
            start, opening, parts = number, separator, [text]
        else:
            parts += separator, text
    yield start, opening, b"".join(parts)


def _starts_message(separator: bytes, text: bytes, first_line: bytes) -> bool:
    if not text or FIELD_START.match(text) or _SEPARATOR.match(text.removeprefix(b">")):
        return True
    # Headers that come later than the next line count only after a line that cannot be prose.
    is_dated = re.search(rb"\d:\d\d", separator) and _is_known_form(separator.removeprefix(BOM_UTF8))
    return bool((is_dated or separator == first_line) and _KNOWN_FIELD.search(text))


def _is_known_form(line: bytes) -> bool:
    return bool(_SEPARATOR.match(line) or _OTHER_SEPARATOR.match(line))


def _cut_at_separators(first_line: bytes, lines: Iterable[bytes]) -> Iterator[_Piece]:
    is_patches = bool(_GIT_PATCH.match(first_line))
    is_known_form = _is_known_form(first_line)

    def is_separator(line: bytes, follows_blank: bool) -> bool:
        if _SEPARATOR.match(line.removeprefix(BOM_UTF8)):
            return is_patches or not _GIT_PATCH.match(line)  # elsewhere, somebody pasted a patch
        if line.rstrip() == b"From":  # Thunderbird's, which needs no empty line before it
            return True
        is_possible = follows_blank and line.startswith(b"From ")
        return is_possible and (not is_known_form or bool(_OTHER_SEPARATOR.match(line)))

    message: list[bytes] = []
    start, opening = 1, first_line
    for number, line in enumerate(lines, 2):
        if line[:5] in _SEPARATOR_STARTS and is_separator(line, bool(message) and message[-1].isspace()):
            yield start, opening, b"".join(message)
            start, opening, message = number, line, []
        else:
            message.append(line)
    yield start, opening, b"".join(message)


def _missing_bytes(message: bytes) -> int:
    """How far the body falls short of its Content-Length, which mboxcl2 writes in place of quoting."""
    end = _HEADERS_END.search(message)
    length = end and _CONTENT_LENGTH.search(message, 0, end.end())
    return int(length[1]) - (len(message) - end.end()) if end and length else 0


def _take_exactly(size: int, ahead: deque[_Piece], pieces: Iterator[_Piece]) -> bytes:
    """The next pieces joined, if they add up to `size` bytes apart from a last empty line.

    Otherwise it takes nothing, because Content-Length is often wrong.
    """
    taken = 0
    for count in range(1, MAX_SEPARATORS_IN_BODY + 1):
        ahead.extend(islice(pieces, max(0, count - len(ahead))))
        if count > len(ahead):
            break
        _, separator, message = ahead[count - 1]
        taken += len(separator) + len(message)
        if taken >= size:
            if taken - size <= 2 and not message[len(message) - (taken - size) :].strip():
                return b"".join(b"".join(ahead.popleft()[1:]) for _ in range(count))
            break
    return b""
