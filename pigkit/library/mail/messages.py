"""Mail and news messages as rows. Only what the wanted columns need is decoded."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain
from typing import Any, Callable

from pigkit.layout import Column
from pigkit.library.mail import dates, headers, mbox
from pigkit.streams import Source, StreamError

_MIME_FIELDS = (b"content-type", b"content-transfer-encoding", b"content-disposition")
_PLAIN_TEXT = re.compile(rb'text/plain(?:;\s*(?:charset="?([\w-]+)"?|format="?\w+"?|delsp="?\w+"?))*;?', re.I)
_CHARSET = re.compile(rb'charset="?(?!utf-?(?:16|32))([\w-]+)', re.I)  # no field can be UTF-16
_SEARCHED_FOR_CHARSET = 8192
_UNENCODED = (b"7bit", b"8bit", b"binary")

# Empty lines, then lines with no empty one among them, up to the first field.
_STRAY_LINES = re.compile(rb"(?:\r?\n)*(?:[^\r\n].*\n)*?(?=%b)" % headers.FIELD_START.pattern)
_MAILDIR_NAME = r"\d{9,10}\.[^./]+\.[^/]+(?<!\.eml)(?<!\.mbox)(?<!\.gz)"
_ONE_MESSAGE = re.compile(rf"(\.eml(\.gz|\.bz2)?|/(cur|new)/{_MAILDIR_NAME})$", re.I)
_UNFINISHED = re.compile(rf"./tmp/{_MAILDIR_NAME}$")
# The index files of a Maildir's server. Such a file is still read if it does hold mail.
_SERVER_FILE = re.compile(r"/(dovecot[-.][^/]+|courierimap[^/]+(/[^/]+)?|maildirsize|subscriptions)$")


class _Message:
    __slots__ = ("_content", "_first", "_names", "_raw_body", "_values", "position", "source", "zone")

    def __init__(self, raw: bytes, source: Source, position: int, zone: str) -> None:
        if b"\r" in raw:
            raw = raw.replace(b"\r\n", b"\n") if b"\n" in raw else raw.replace(b"\r", b"\n")
        self._names, self._values, self._raw_body = headers.split(raw)
        self._first = dict(zip(reversed(self._names), reversed(self._values)))
        self._content: tuple[str, str | None, list[str]] | None = None
        self.source, self.position, self.zone = source, position, zone

    def is_mail(self) -> bool:
        return not headers.KNOWN_FIELDS.isdisjoint(self._first)

    def field(self, name: bytes) -> str:
        return headers.unfold(self._first.get(name, b""), self._charset)

    def text(self, name: bytes) -> str | None:
        return headers.decode_words(self.field(name)) if name in self._first else None

    def every(self, *names: bytes) -> list[tuple[str, str]]:
        if names and self._first.keys().isdisjoint(names):
            return []
        pairs = zip(self._names, self._values)
        return [
            (name.decode(), headers.unfold(raw, self._charset))
            for name, raw in pairs
            if not names or name in names
        ]

    def all_fields(self) -> dict[str, str]:
        joined = b"\0".join(self._values).replace(b"\n", b"")
        if len(self._first) == len(self._names) and headers.is_plain(joined):  # as most are
            texts = [text.decode() for text in map(bytes.strip, joined.split(b"\0"))]
            if len(texts) == len(self._names):
                return dict(zip(map(bytes.decode, self._names), texts))
        values: dict[str, list[str]] = {}
        for name, value in self.every():
            values.setdefault(name, []).append(headers.decode_words(value))
        return {name: "\n".join(each) for name, each in values.items()}

    def _charset(self) -> str | None:
        """The message's declared charset, or else that of its first part which declares one."""
        declared = self._first.get(b"content-type", b"")
        is_multipart = declared.lower().startswith(b"multipart")
        found = _CHARSET.search(self._raw_body if is_multipart else declared, 0, _SEARCHED_FOR_CHARSET)
        return found[1].decode() if found else None

    def content(self) -> tuple[str, str | None, list[str]]:
        if self._content is None:
            self._content = self._read_content()
        return self._content

    def _read_content(self) -> tuple[str, str | None, list[str]]:
        mime = {name: self._first[name].strip() for name in _MIME_FIELDS if name in self._first}
        if not mime:
            return headers.to_text(self._raw_body), "text/plain", []
        plain = _PLAIN_TEXT.fullmatch(mime.get(b"content-type", b"text/plain"))
        encoding = mime.get(b"content-transfer-encoding", b"7bit").lower()
        if plain and encoding in _UNENCODED and b"content-disposition" not in mime:
            return headers.to_text(self._raw_body, plain[1].decode() if plain[1] else None), "text/plain", []

        from pigkit.library.mail.mime import read as read_mime  # the email package is slow to import

        fields = b"".join(b"%s: %s\n" % (name, value.replace(b"\n", b"")) for name, value in mime.items())
        return read_mime(fields.replace(b"\r", b"") + b"\n" + self._raw_body)


def _sent(message: _Message) -> int | None:
    written = message.field(b"date")
    return dates.to_millis(written, message.source.warn, message.zone) if written else None


def _sender(index: int) -> Callable[[_Message], str | None]:
    return lambda message: headers.sender(message.field(b"from"))[index]


def _recipients(message: _Message) -> list[tuple[str | None, ...]]:
    fields = message.every(b"to", b"cc", b"bcc")
    return [(*mailbox, kind) for kind, value in fields for mailbox in headers.addresses(value)]


def _newsgroups(message: _Message) -> list[tuple[str]]:
    return [(group,) for group in message.field(b"newsgroups").replace(",", " ").split()]


def _references(message: _Message) -> list[tuple[int, str]]:
    return list(enumerate(headers.message_ids(message.field(b"references")), 1))


def _in_reply_to(message: _Message) -> str | None:
    return headers.replied_to(message.field(b"in-reply-to"))


def _column(name: str, type: str, read: Callable[[_Message], Any], doc: str) -> Column:
    return Column(name, type, (), read, doc)


COLUMNS = [
    _column(
        "message_id",
        "chararray",
        lambda message: headers.message_id(message.field(b"message-id")),
        "without its angle brackets; null if the message has none",
    ),
    _column("sender", "chararray", lambda message: message.text(b"from"), "the whole From field"),
    _column("subject", "chararray", lambda message: message.text(b"subject"), ""),
    _column("sent", "datetime", _sent, "null if missing or unreadable, or if its zone is in doubt"),
    _column("body", "chararray", lambda message: message.content()[0], "the text, with LF line breaks"),
    _column(
        "body_type",
        "chararray",
        lambda message: message.content()[1],
        "`text/plain`; `text/html` if some text comes only as HTML; null if there is no text",
    ),
    _column("sender_address", "chararray", _sender(0), "the first address in From"),
    _column("sender_name", "chararray", _sender(1), "and its name"),
    _column(
        "recipients",
        "{(address:chararray, name:chararray, kind:chararray)}",
        _recipients,
        "`kind` is `to`, `cc` or `bcc`",
    ),
    _column("newsgroups", "{(newsgroup:chararray)}", _newsgroups, "every group that it was posted to"),
    _column("in_reply_to", "chararray", _in_reply_to, "the id of the message that it answers"),
    _column("references", "{(position:int, message_id:chararray)}", _references, "the thread, oldest first"),
    _column(
        "attachments",
        "{(name:chararray)}",
        lambda message: [(name,) for name in message.content()[2]],
        "the file names, also of those in enclosed messages",
    ),
    _column(
        "headers",
        "map[chararray]",
        _Message.all_fields,
        "every field by its lower-case name, as `headers#'x-mailer'`; repeats are joined by LF",
    ),
    _column("path", "chararray", lambda message: message.source.path, "the file; in a tar, `archive/member`"),
    _column("position", "long", lambda message: message.position, "which message of that file, from 1"),
]


def _check_options(quoting: str, zone: str) -> None:
    if zone and not dates.is_zone(zone):
        raise StreamError(f"zone is {zone!r}, but must be an offset such as -0500, or a name such as UTC")
    if quoting and quoting not in mbox.QUOTED:
        raise StreamError(f"quoting is {quoting!r}, but must be one of {', '.join(mbox.QUOTED)}")


def read(source: Source, quoting: str, zone: str) -> Iterator[dict[str, Any]]:
    """A row for each message in a file that holds one, or in an mbox."""
    _check_options(quoting, zone)
    if _UNFINISHED.search(source.path):
        source.warn("unfinished deliveries in a Maildir's tmp passed over")
        return
    readers = [(column.name, column.read) for column in COLUMNS if column.name in source.wanted]
    texts = ((line, raw) for line, raw in _messages(source, quoting) if raw and not raw.isspace())
    for position, (line, raw) in enumerate(texts, 1):
        if not headers.FIELD_START.match(raw):
            raw = _from_first_field(raw, source)
        message = _Message(raw, source, position, zone)
        if message.is_mail() and headers.FIELD_START.match(raw):
            yield {name: read_column(message) for name, read_column in readers}
        elif not _SERVER_FILE.search(source.path):
            start = headers.to_text(raw[:60].partition(b"\n")[0])
            source.bad(f"this is not a mail message. Is it the right loader? It starts {start!r}", line=line)


def _from_first_field(raw: bytes, source: Source) -> bytes:
    stray = _STRAY_LINES.match(raw)
    if stray and not raw.startswith((b"From ", b">From ")):  # the separator of an earlier delivery is usual
        source.warn("lines between a separator and its headers passed over")
    return raw[stray.end() :] if stray else raw


def _messages(source: Source, quoting: str) -> Iterator[tuple[int, bytes]]:
    stream = source.stream
    line = stream.readline().removeprefix(codecs.BOM_UTF8)
    while line.isspace():
        line = stream.readline()
    if not mbox.starts_with_separator(line):
        # Without a field at its start it is no message, and may be too large to hold.
        yield 1, line + stream.read() if headers.FIELD_START.match(line) else line
    elif b"\r" in line.rstrip():
        source.bad("the lines of this mbox end in CR alone; save it with LF or CRLF", line=1)
    elif _ONE_MESSAGE.search(source.path):
        yield 1, stream.read()
    else:
        yield from mbox.messages(line, chain.from_iterable(_buffered_lines(stream)), quoting, source.warn)


def _buffered_lines(stream: Any) -> Iterator[BytesIO]:
    """Runs of whole lines. BytesIO gives them several times as fast as the stream does."""
    while buffered := stream.peek():
        yield BytesIO(stream.read(buffered.rfind(b"\n") + 1) or stream.readline())
