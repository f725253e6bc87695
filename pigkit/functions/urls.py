"""Splits URLs as RFC 3986 does."""

from __future__ import absolute_import, unicode_literals

from codecs import utf_8_decode, utf_8_encode

from pigkit.functions import once

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Optional, Tuple  # noqa: F401


@once
def _matcher():
    # type: () -> Callable[[str], Any]
    import re

    return re.compile(
        "(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?"
        "(?://(?:[^/?#]*@)?(?:\\[([^]/?#]*)\\]|([^:/?#]*))([^/?#]*))?"
        "([^?#]*)(?:\\?([^#]*))?(?:#(.*))?",
        re.DOTALL,
    ).match


def parts(url):
    # type: (str) -> Optional[Tuple[Any, ...]]
    """Scheme, host, port, path, query and fragment. None if the port is bad."""
    scheme, address, host, after_host, path, query, fragment = _matcher()(url.strip()).groups()
    port = None
    if after_host and after_host != ":":
        digits = after_host[1:]
        if after_host[0] != ":" or digits.strip("0123456789") or len(digits) > 20 or int(digits) > 65535:
            return None
        port = int(digits)
    host = host or address
    return (
        scheme and scheme.lower(),
        host.lower() if host else None,
        port,
        path or None,
        query or None,
        fragment or None,
    )


def parameters(url):
    # type: (str) -> Dict[str, str]
    query = url.strip().partition("#")[0].partition("?")[2].replace("+", " ")
    escaped = "%" in query
    found = {}
    for pair in query.split("&")[::-1]:  # so that the first of a name wins
        if pair:
            name, _, value = pair.partition("=")
            if escaped:
                name, value = _unescaped(name), _unescaped(value)
            found[name] = value
    return found


@once
def _escapes():
    # type: () -> Dict[bytes, bytes]
    digits = "0123456789abcdefABCDEF"
    return {(a + b).encode("ascii"): bytes(bytearray([int(a + b, 16)])) for a in digits for b in digits}


def _unescaped(text):
    # type: (str) -> str
    if "%" not in text:
        return text
    escapes = _escapes()
    pieces = utf_8_encode(text)[0].split(b"%")
    raw = pieces[0]
    raw += b"".join([escapes.get(piece[:2], b"%" + piece[:2]) + piece[2:] for piece in pieces[1:]])
    return utf_8_decode(raw, "replace", True)[0]
