"""Splits URLs as RFC 3986 does."""

from __future__ import absolute_import, unicode_literals

from codecs import utf_8_encode

from pigkit.library import once
from pigkit.type_names import Any, Dict, Optional, Tuple  # noqa: F401
from pigkit.values import lenient_text

_IN_SCHEME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-"


def parts(url):
    # type: (str) -> Optional[Tuple[Any, ...]]
    """Scheme, host, port, path, query and fragment. None if the port is bad."""
    path, _, fragment = url.strip().partition("#")
    path, _, query = path.partition("?")
    scheme, colon, rest = path.partition(":")
    if colon and scheme[:1].isalpha() and not scheme.strip(_IN_SCHEME):
        path = rest
    else:
        scheme = ""
    host, port = "", None
    if path[:2] == "//":
        host, slash, path = path[2:].partition("/")
        path = slash + path
        if "@" in host:
            host = host.rpartition("@")[2]
        if ":" in host or "[" in host:
            try:
                host, port = _host_and_port(host)
            except ValueError:
                return None
    return scheme.lower() or None, host.lower() or None, port, path or None, query or None, fragment or None


def _host_and_port(authority):
    # type: (str) -> Tuple[str, Optional[int]]
    if authority[0] == "[":  # an IPv6 address
        host, rest = authority[1:].split("]")
    else:
        host = authority.partition(":")[0]
        rest = authority[len(host) :]
    if rest in ("", ":"):
        return host, None
    if rest[0] != ":" or rest[1:].strip("0123456789") or len(rest) > 20 or int(rest[1:]) > 65535:
        raise ValueError(authority)
    return host, int(rest[1:])


def parameters(url):
    # type: (str) -> Dict[str, str]
    query = url.strip().partition("#")[0].partition("?")[2].replace("+", " ")
    escaped = "%" in query
    found = {}
    for pair in query.split("&")[::-1]:  # so that a repeated name keeps its first value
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
    return lenient_text(raw)  # type: ignore[no-any-return]
