"""A message's header fields, and their values as text, ids and addresses."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

FIELD_START = re.compile(rb"[!-9;-~]+[ \t]*:")
# Text with none of these fields is not a message, though its first line may hold a colon.
KNOWN_FIELDS = frozenset(
    b"from to cc date subject message-id received return-path newsgroups mime-version content-type".split()
)

_FIELD = re.compile(rb"\n([!-9;-~]+)[ \t]*:[ \t]*")
_NOT_FOLDED = re.compile(rb"\n(?![ \t])")
_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:[ \t]*{_WORD})*")
_BRACKETED = re.compile(r"<([^<>]*)>")
_COMMENT = re.compile(r"\((?:[^()\\]|\\.)*\)")
_MAX_COMMENT_DEPTH = 10
# Programs that declare these charsets write the larger ones that contain them.
_SUPERSETS = {
    "big5": "cp950",
    "euc_jp": "euc_jis_2004",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso2022_jp": "iso2022_jp_ext",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "shift_jis": "cp932",
    "tis-620": "cp874",
}
# IANA's names that Python lacks.
_CHARSETS = {"windows-31j": "cp932", "iso-8859-6-i": "iso8859_6", "iso-8859-8-i": "iso8859_8"}
_CODE_PAGE = re.compile(r"(?:windows|win|cp)-?(?=\d+$)")
_JIS_ESCAPE = re.compile(rb"\x1b\$[B@]")
# A name that needs quotes and has none, in group 1. Quoted text and comments are stepped over.
_UNQUOTED_NAME = re.compile(
    r'"(?:[^"\\]|\\.)*"?|\([^()]*\)|(?:^|(?<=[,;:]))(?=[^,;:<>"()]*[@\[])([^,;:<>"()\\]+)(?=<)'
)
# From never holds a list of bare words, so a comma or colon before its <address> is part of the name.
_SENDER_WITH_UNQUOTED_NAME = re.compile(r'^([^,;:<>"()@\\]*[,;:][^<>"()@\\]*)(?=<[^<>]+>$)')
_ADDRESS = r"[\w+-]+(?:\.[\w+-]+)*@[\w-]+(?:\.[\w-]+)*"
_NAME = r"[\w'-]+(?: [\w'-]+)*"
# The usual ways to write one mailbox, which need no parser.
_PLAIN_MAILBOX = re.compile(
    rf'(?:({_NAME}) |"({_NAME}(?:[.,] {_NAME})*)" )?<({_ADDRESS})>|({_ADDRESS})(?: \(({_NAME})\))?'
)
_SENDER_IN_PIPERMAIL = re.compile(r"^([^\s@<>]+) at (?=[\w-]+\.[\w.-]+(?: \(|$))")


def split(message: bytes) -> tuple[list[bytes], list[bytes], bytes]:
    """The fields' lower-cased names, their values still folded, and the body. Lines must end in LF."""
    head, blank, body = (b"\n" + message).partition(b"\n\n")
    parts = _FIELD.split(head if blank else head.removesuffix(b"\n"))
    names, values = parts[1::2], parts[2::2]
    # Text straight after the last field is a body whose empty line was left out.
    if values and b"\n" in values[-1] and (stray := _NOT_FOLDED.search(values[-1])):
        body = values[-1][stray.end() :] + (blank + body if blank else b"\n" * message.endswith(b"\n"))
        values[-1] = values[-1][: stray.start()]
    return list(map(bytes.lower, names)), values, body


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as-windows-1252", _as_windows_1252)


def to_text(raw: bytes, charset: str | None = None) -> str:
    """Bytes in the declared charset. Without a usable one they are UTF-8, and stray bytes Windows-1252."""
    codec = charset and _codec(charset)
    if not codec:
        return raw.decode("utf-8", "as-windows-1252")
    # The round trip replaces lone surrogates, which UTF-7 can hold and Pig cannot.
    return raw.decode(codec, "replace").encode("utf-8", "replace").decode()


@lru_cache(maxsize=256)
def _codec(charset: str) -> str | None:
    """None for ASCII, which mailers declare for anything, and for a name that is no charset."""
    name = charset.lower().removeprefix("x-")
    try:
        codec = codecs.lookup(_CHARSETS.get(name) or _CODE_PAGE.sub("cp", name)).name
        b"\xff".decode(codec, "replace")  # Python also has codecs such as hex and idna
    except (LookupError, ValueError):
        return None
    return None if codec in ("ascii", "punycode") else _SUPERSETS.get(codec, codec)


def unfold(raw: bytes, charset_of_body: Callable[[], str | None]) -> str:
    """A field's text. Many mailers wrote it in the charset of the body, without encoded words."""
    raw = raw.replace(b"\n", b"").strip()
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = to_text(raw, charset_of_body())
        return to_text(raw) if "\ufffd" in text else text
    return to_text(raw, "iso-2022-jp") if "\x1b" in text and _JIS_ESCAPE.search(raw) else text


def is_plain(raw: bytes) -> bool:
    """Whether `unfold` and `decode_words` would find nothing to decode."""
    return raw.isascii() and b"\x1b" not in raw and b"=?" not in raw


def decode_words(value: str) -> str:
    """Decodes RFC 2047's encoded words, and leaves a broken one as it is."""
    return _ENCODED_WORDS.sub(_decode_run, value) if "=?" in value else value


def _decode_run(match: re.Match[str]) -> str:
    from email.errors import HeaderParseError
    from email.header import decode_header

    if not match[0].isascii():
        return match[0]
    try:
        parts = decode_header(re.sub(_WORD, _split_at_padding, match[0]))
    except HeaderParseError:
        return match[0]
    # RFC 2231 lets a language follow the charset, after a star.
    return "".join(
        part if isinstance(part, str) else to_text(part, charset and charset.partition("*")[0])
        for part, charset in parts
    )


def _split_at_padding(word: re.Match[str]) -> str:
    """Makes a word of each padded run of base64. Pythons differ in what they do with data after padding."""
    _, charset, encoding, text, _ = word[0].split("?")
    runs = re.findall("[^=]+=*", text) if encoding in "bB" else []
    return " ".join(f"=?{charset}?{encoding}?{run}?=" for run in runs) or word[0]


def without_comments(value: str) -> str:
    for _ in range(_MAX_COMMENT_DEPTH):
        if "(" not in value:
            break
        value = _COMMENT.sub(" ", value)
    return value


def message_ids(value: str) -> list[str]:
    """The ids between angle brackets, without the spaces and comments that obsolete syntax allows."""
    ids = _BRACKETED.findall(value)
    if " " in value or "\t" in value:
        ids = ["".join(without_comments(each).split()) if len(each.split()) != 1 else each for each in ids]
    return [each for each in ids if each]


def message_id(value: str) -> str | None:
    if _BRACKETED.search(value):
        return next(iter(message_ids(value)), None)
    return value or None


def replied_to(value: str) -> str | None:
    """The id in In-Reply-To. Older programs put words before it, among them the author's <address>."""
    ids = message_ids(value)
    return ids[0 if value.startswith("<") else -1] if ids else None


@lru_cache(maxsize=4096)
def sender(value: str) -> tuple[str | None, str | None]:
    if plain := _plain_mailbox(value):
        return plain
    value = _SENDER_IN_PIPERMAIL.sub(r"\1@", _SENDER_WITH_UNQUOTED_NAME.sub(_quote_name, value))
    return next(iter(addresses(value)), (None, None))


def _plain_mailbox(value: str) -> tuple[str, str | None] | None:
    found = _PLAIN_MAILBOX.fullmatch(value)
    return (found[3] or found[4], found[1] or found[2] or found[5]) if found else None


def _quote_name(match: re.Match[str]) -> str:
    return f'"{match[1].strip()}" ' if match[1] else match[0]


def _as_one_word(run: re.Match[str]) -> str:
    """Joins encoded words, and encodes the spaces, commas and brackets that some mailers leave in them."""
    words = [word.split("?") for word in re.findall(_WORD, run[0])]
    for parts in words:
        if parts[2] in "qQ":
            parts[3] = re.sub(r'[ ,;:<>"()@\[\]\\]', lambda found: f"={ord(found[0]):02X}", parts[3])
    return "".join(map("?".join, words))


@lru_cache(maxsize=4096)
def addresses(value: str) -> tuple[tuple[str | None, str | None], ...]:
    """The address and the decoded name of each mailbox in a field."""
    plain = tuple(filter(None, map(_plain_mailbox, pieces := value.split(", "))))
    if len(plain) == len(pieces):
        return plain
    from email import utils

    # Newer Pythons by default drop a whole list for one odd address.
    lenient = {"strict": False} if getattr(utils, "supports_strict_parsing", False) else {}
    tidy = _UNQUOTED_NAME.sub(_quote_name, _ENCODED_WORDS.sub(_as_one_word, value))
    try:
        pairs = utils.getaddresses([tidy], **lenient)
    except RecursionError:
        return ((None, value),)
    return tuple(found for name, address in pairs if address or name for found in _mailboxes(address, name))


def _mailboxes(address: str, name: str) -> list[tuple[str | None, str | None]]:
    """RFC 2047 forbids encoded words in an address, but some mailers encode a whole field."""
    name = decode_words(name)
    if not _ENCODED_WORDS.search(address):
        return [(address or None, name or None)]
    text = decode_words(address)
    if "@" not in text or _ENCODED_WORDS.search(text):
        return [(None, name or text or None)]
    tidy = _SENDER_WITH_UNQUOTED_NAME.sub(_quote_name, text)
    return [(inner, name or inner_name) for inner, inner_name in addresses(tidy)]
