"""The text and the attachments' names of a MIME message, through the standard library's parser."""

from __future__ import annotations

import re
from binascii import a2b_base64
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from functools import lru_cache
from html import escape, unescape
from typing import Any, cast

from pigkit.library.mail.headers import decode_words, to_text, without_comments

# The email package stops at base64's first padding, and decodes a footer as base64. Under this name for the
# encoding, it leaves the part to _decode_base64.
_OUR_BASE64 = "x-pigkit-base64"
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/=]+")
# A rule of dashes or underscores, or a line that is not base64 after padding or an empty line.
_FOOTER = re.compile(rb"\n(?=--|__)|(?<=[\n=])[ \t]*\n(?![ \t]*(?:[A-Za-z0-9+/=]+[ \t]*)?$)", re.M)
_COMMENT = r"\((?:[^()\\]|\\.|\([^()]*\))*\)"
# Quoted text is group 1. Brackets in the middle of a value, as in name=scan(1).pdf, are no comment.
_COMMENT_IN_FIELD = re.compile(
    rf'("(?:[^"\\]|\\.)*"?)|{_COMMENT}(?=\s*(?:[;/=(]|$))|(?:^|(?<=[;/=]))\s*{_COMMENT}'
)
# A parameter with no semicolon before it, in a field that starts `text/plain charset=`.
_NO_SEMICOLON = re.compile(r"^(\s*[\w/.+-]+)(?=\s+[\w*-]+=)")
_META_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}?charset=["']?(?!utf-?16)([\w-]+)""", re.I)
_MARKUP = re.compile(r"<(?:style|script)[^<]*|<[^<>]*>", re.I)


class _Verbatim(Compat32):
    """An email policy that is several times as fast as the default, and keeps 8-bit header values intact."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        """Tidies a field once, as it is parsed. The email package fetches it dozens of times."""
        name, value = super().header_source_parse(sourcelines)
        if name.lower() == "content-transfer-encoding":  # a space or a comment would leave the part encoded
            encoding = without_comments(value).strip(' \t\n";')
            return name, _OUR_BASE64 if encoding.lower() == "base64" else encoding
        value = _NO_SEMICOLON.sub(r"\1;", value.replace("\n", ""))
        return name, _COMMENT_IN_FIELD.sub(r"\1", value).strip() if "(" in value else value

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Part(Message):
    text: str | None = None  # decoded once, by _text
    _content_type = ""

    def get_content_type(self) -> str:
        self._content_type = self._content_type or super().get_content_type()
        return self._content_type

    def get_content_maintype(self) -> str:
        # The parser would take the base64 of an enclosed message for that message's text.
        return "application" if _is_encoded_message(self) else super().get_content_maintype()

    def get_boundary(self, failobj: Any = None) -> Any:
        # Message.get_boundary unquotes twice, and so never finds a boundary such as "<<1>>".
        boundary = _parameter(self, "boundary")
        return boundary.rstrip() if boundary else failobj


_POLICY = _Verbatim()
_PARSER = BytesParser(_Part, policy=_POLICY)


def _is_encoded_message(part: Message) -> bool:
    """Whether the part is an enclosed message in base64. RFC 2046 forbids that, but mailers send it."""
    is_message = part.get_content_type() in ("message/rfc822", "message/global")
    return is_message and part.get("content-transfer-encoding") == _OUR_BASE64


def _parse(entity: bytes) -> _Part:
    message = cast(_Part, _PARSER.parsebytes(entity))
    for part in list(filter(_is_encoded_message, message.walk())):
        enclosed, _ = _decode_base64(cast(bytes, part.get_payload(decode=True)))
        del part["content-transfer-encoding"]
        part.set_payload([_parse(enclosed.replace(b"\r\n", b"\n"))])
    return message


def read(entity: bytes) -> tuple[str, str | None, list[str]]:
    """The text, its content type and the attachments' names, given the Content- fields and the body."""
    try:
        message = _parse(entity)
        parts = _text_parts(message)
        names = [name for name in map(_file_name, message.walk()) if name]
    except RecursionError:  # parts nested hundreds deep
        return to_text(entity.partition(b"\n\n")[2]), "text/plain", []
    if any(map(_has_html, parts)) or all(map(_is_html, parts)):
        return _joined_as_html(parts), "text/html" if parts else None, names
    return "\n".join(_text(part) for part in parts if not _is_html(part)), "text/plain", names


def _joined_as_html(parts: list[_Part]) -> str:
    """Alternatives are chosen by now, so other text beside HTML adds to it, as a footer or a patch does."""
    shown = [part for part in parts if _is_html(part) or _adds_text(part)]
    return "\n".join(_text(part) if _is_html(part) else _as_html(_text(part)) for part in shown)


def _text(part: _Part) -> str:
    if part.text is None:
        part.text = _decode(part)
    return part.text


def _decode(part: _Part) -> str:
    raw, footer = cast(bytes, part.get_payload(decode=True)), b""
    if part.get("content-transfer-encoding") == _OUR_BASE64:
        raw, footer = _decode_base64(raw)
    charset = _parameter(part, "charset")
    if not charset and _is_html(part) and (meta := _META_CHARSET.search(raw)):
        charset = meta[1].decode()
    text = to_text(raw, charset).replace("\r\n", "\n")
    if footer and _is_html(part):
        return f"{text}\n{_as_html(to_text(footer))}"
    return f"{text}\n{to_text(footer)}" if footer else text


def _decode_base64(encoded: bytes) -> tuple[bytes, bytes]:
    """The data, and any plain text that a mailing list added after it."""
    data, *footer = _FOOTER.split(encoded.lstrip(), maxsplit=1)
    # Some mailers pad every line. A single character left over holds no byte.
    runs = (run[:-1] if len(run) % 4 == 1 else run for run in _NOT_BASE64.sub(b"", data).split(b"="))
    return b"".join(a2b_base64(run + b"==") for run in runs), b"".join(footer).lstrip(b"\n")


def _as_html(text: str) -> str:
    return f"<pre>{escape(text, False)}</pre>"


def _is_blank(part: _Part) -> bool:
    return not _text(part).strip()


def _has_html(part: _Part) -> bool:
    return _is_html(part) and not _is_blank(part)


def _is_html(part: _Part) -> bool:
    return part.get_content_type() == "text/html"


def _has_plain_text(part: _Part) -> bool:
    """An invitation's calendar, or a blank part, is no reason to leave out the HTML."""
    is_plain = part.get_content_type() == "text/plain" or part.get_content_maintype() == "multipart"
    return is_plain and not _is_blank(part)


def _adds_text(part: _Part) -> bool:
    return part.get_content_type() not in ("text/calendar", "text/css") and not _is_blank(part)


def _text_parts(part: _Part) -> list[_Part]:
    if not part.is_multipart():
        # A multipart gets here only if its boundary never occurs, and then all of it counts as text.
        is_text = part.get_content_maintype() in ("text", "multipart")
        return [part] if is_text else []
    found: list[list[_Part]] = []
    has_own_text = False
    for child in filter(_is_inline, cast("list[_Part]", part.get_payload())):
        # An enclosed message after the sender's words is a quotation. With none before it, it is the text.
        is_enclosed = child.get_content_maintype() == "message"
        if not (is_enclosed and has_own_text) and (texts := _text_parts(child)):
            found.append(texts)
            has_own_text = has_own_text or not (is_enclosed or all(map(_is_blank, texts)))
    if part.get_content_subtype() == "alternative" and found:
        return _choose_alternative(found)
    return [text for texts in found for text in texts]


def _choose_alternative(alternatives: list[list[_Part]]) -> list[_Part]:
    """The plain version if there is one, plus any part that is no version, such as a list's footer."""
    versions: list[list[_Part]] = []
    additions: list[_Part] = []
    shown: set[str] = set()  # the words of the HTML version
    for parts in alternatives:
        # Plain text belongs before the HTML. After it, text that lacks half of its words is a list's footer.
        if shown and not any(map(_is_html, parts)) and 2 * len(shown & _words(parts)) <= len(shown):
            additions += filter(_adds_text, parts)
        else:
            versions.append(parts)
            if parts is not alternatives[-1] and any(map(_is_html, parts)):
                shown = _words(parts)
    chosen = max(versions, key=_preference)
    # Apple Mail puts an inline file, such as a patch, in the HTML version alone.
    inline_files = [
        part
        for parts in versions
        for part in parts
        if parts is not chosen and len(parts) > 1 and part.get_content_subtype() not in ("plain", "html")
    ]
    return chosen + list(filter(_adds_text, inline_files)) + additions


def _words(parts: list[_Part]) -> set[str]:
    texts = (unescape(_MARKUP.sub(" ", _text(part))) if _is_html(part) else _text(part) for part in parts)
    return set(re.findall(r"\w+", " ".join(texts).lower()))


def _preference(alternative: list[_Part]) -> tuple[bool, bool]:
    is_plain = any(map(_has_plain_text, alternative)) and not any(map(_has_html, alternative))
    return is_plain, any(map(_is_html, alternative))


def _is_inline(part: _Part) -> bool:
    disposition = part.get_content_disposition()
    return disposition == "inline" or (disposition != "attachment" and not _file_name(part))


def _file_name(part: _Part) -> str | None:
    name = _parameter(part, "filename", "content-disposition") or _parameter(part, "name")
    return decode_words(name).strip() if name else None


def _parameter(part: _Part, name: str, field: str = "content-type") -> str | None:
    text = part.get(field, "")
    return _parameter_in(text, name) if name in text.lower() else None


@lru_cache(maxsize=256)
def _parameter_in(field: str, name: str) -> str | None:
    holder = Message(_POLICY)
    holder.set_raw("content-type", field)
    try:
        values: list[Any] = [value for key, value in holder.get_params([]) if key.lower() == name]
    except (TypeError, ValueError):  # RFC 2231 sections that cannot be put in order
        return None
    # A tuple is RFC 2231's form, `name*=`. A plain `name=` beside it is a stand-in for older programs.
    value = max(values, key=lambda each: isinstance(each, tuple), default=None)
    if isinstance(value, tuple):
        charset, _, text = value
        return to_text(text.encode("latin-1", "surrogateescape").strip(b'"'), charset)
    return to_text(value.encode("ascii", "surrogateescape")) if value else None
