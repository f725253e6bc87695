"""The text and the attachments' names of a MIME message, through the standard library's parser."""

from __future__ import annotations

from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from html import escape
from typing import Any, cast

from pigkit.library.mail.headers import decode_words, to_text, without_comments


class _Verbatim(Compat32):
    """Several times as fast as the default policy, and hands over 8-bit header values unharmed."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if name.lower() == "content-transfer-encoding":  # a space or a comment would leave the part encoded
            return without_comments(value).strip(' \t\n";')
        return value.replace("\n", "")


class _Part(Message):
    def get_boundary(self, failobj: Any = None) -> Any:
        # Message's own unquotes twice, and so never finds a boundary such as "<<1>>".
        boundary = _parameter(self, "boundary")
        return boundary.rstrip() if boundary else failobj


_PARSER = BytesParser(_Part, policy=_Verbatim())


def read(entity: bytes) -> tuple[str, str | None, list[str]]:
    """The text, its content type and the attachments' names, given the Content- fields and the body."""
    try:
        message = _PARSER.parsebytes(entity)
        parts = _text_parts(message)
        names = [name for name in map(_file_name, message.walk()) if name]
    except RecursionError:  # parts nested hundreds deep
        return to_text(entity.partition(b"\n\n")[2]), "text/plain", []
    if any(map(_has_html, parts)) or all(map(_is_html, parts)):
        # Alternatives are chosen by now, so plain text beside HTML says something else, as a footer does.
        shown = [part for part in parts if _is_html(part) or _has_plain_text(part)]
        texts = [
            _text(part) if _is_html(part) else f"<pre>{escape(_text(part), False)}</pre>" for part in shown
        ]
        return "\n".join(texts), "text/html" if parts else None, names
    return "\n".join(_text(part) for part in parts if not _is_html(part)), "text/plain", names


def _text(part: Message) -> str:
    raw = cast(bytes, part.get_payload(decode=True))
    return to_text(raw, _parameter(part, "charset")).replace("\r\n", "\n")


def _is_blank(part: Message) -> bool:
    return not cast(bytes, part.get_payload(decode=True)).strip()


def _has_html(part: Message) -> bool:
    return _is_html(part) and not _is_blank(part)


def _is_html(part: Message) -> bool:
    return part.get_content_type() == "text/html"


def _has_plain_text(part: Message) -> bool:
    """An invitation's calendar, or a blank part, is no reason to leave out the HTML."""
    is_plain = part.get_content_type() == "text/plain" or part.get_content_maintype() == "multipart"
    return is_plain and not _is_blank(part)


def _text_parts(part: Message) -> list[Message]:
    if not part.is_multipart():
        # A multipart here is one whose boundary never came: all that it holds is text.
        is_text = part.get_content_maintype() in ("text", "multipart")
        return [part] if is_text else []
    children = [child for child in cast("list[Message]", part.get_payload()) if _is_inline(child)]
    found: list[list[Message]] = []
    has_own_text = False
    for child in children:
        # An enclosed message is only quoted after the sender's words, but is the text before a list's footer.
        is_enclosed = child.get_content_maintype() == "message"
        if not (is_enclosed and has_own_text) and (texts := _text_parts(child)):
            found.append(texts)
            has_own_text = has_own_text or not (is_enclosed or all(map(_is_blank, texts)))
    if part.get_content_subtype() == "alternative" and found:
        return max(found, key=_preference)
    return [text for texts in found for text in texts]


def _preference(alternative: list[Message]) -> tuple[bool, bool]:
    is_plain = any(map(_has_plain_text, alternative)) and not any(map(_has_html, alternative))
    return is_plain, any(map(_is_html, alternative))


def _is_inline(part: Message) -> bool:
    disposition = part.get_content_disposition()
    return disposition == "inline" or (disposition != "attachment" and not _file_name(part))


def _file_name(part: Message) -> str | None:
    name = _parameter(part, "filename", "content-disposition") or _parameter(part, "name")
    return decode_words(name).strip() if name else None


def _parameter(part: Message, name: str, field: str = "content-type") -> str | None:
    try:
        value: Any = part.get_param(name, header=field)
    except (TypeError, ValueError):  # RFC 2231 sections that cannot be put in order
        return None
    if isinstance(value, tuple):
        charset, _, text = value
        return to_text(text.encode("latin-1", "surrogateescape").strip(b'"'), charset)
    return to_text(value.encode("ascii", "surrogateescape")) if value else None
