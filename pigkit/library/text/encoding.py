"""Digests and base64."""

from __future__ import absolute_import

from binascii import Error, a2b_base64, b2a_base64
from codecs import utf_8_decode, utf_8_encode
from hashlib import md5, sha1, sha224, sha256, sha384, sha512

from pigkit import warn
from pigkit.library.spelling import to_bytes
from pigkit.type_names import Any  # noqa: F401
from pigkit.values import JYTHON, Text

if JYTHON:  # one call into Java, where Jython's own modules need three
    from java.util import Base64
    from org.apache.commons.codec.digest import DigestUtils

    md5_of_text, _base64_of = DigestUtils.md5Hex, Base64.getEncoder().encodeToString
else:

    def md5_of_text(text):
        # type: (str) -> str
        return md5(text.encode("utf-8")).hexdigest()

    def _base64_of(data):
        # type: (bytes) -> str
        return b2a_base64(data)[:-1].decode("ascii")


_DIGESTS = {"md5": md5, 1: sha1, 224: sha224, 256: sha256, 384: sha384, 512: sha512}
_BASE64_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def hex_digest(algorithm, value):
    # type: (Any, Any) -> str
    if algorithm == "md5" and value.__class__ is Text:
        return md5_of_text(value)  # type: ignore[no-any-return]
    if algorithm not in _DIGESTS:
        raise ValueError("expected SHA's bits to be 1, 224, 256, 384 or 512, found %r" % algorithm)
    return Text(_DIGESTS[algorithm](to_bytes(value)).hexdigest())  # type: ignore[no-any-return]


def to_base64(value):
    # type: (Any) -> str
    data = utf_8_encode(value)[0] if value.__class__ is Text else to_bytes(value)
    return _base64_of(data)  # type: ignore[no-any-return]


def from_base64(text, decode):
    # type: (Any, bool) -> Any
    try:
        try:
            data = a2b_base64(text)
        except (Error, ValueError):
            data = b""
        # `binascii` skips stray characters without an error, so check that it used them all.
        # On some Pythons, that includes padding in the middle.
        if (len(data) + 2) // 3 * 4 != len(text) or (not JYTHON and b"=" in to_bytes(text)[:-2]):
            data = a2b_base64(_standard_base64(to_bytes(text)))
        return utf_8_decode(data, "strict", True)[0] if decode else data
    except ValueError:
        warn("cannot decode %.100r as base64%s" % (text, " of UTF-8" if decode else ""))


def _standard_base64(code):
    # type: (bytes) -> bytes
    code = b"".join(code.split()).replace(b"-", b"+").replace(b"_", b"/").rstrip(b"=")
    if len(code) % 4 == 1 or code.strip(_BASE64_ALPHABET):
        raise ValueError("not base64")
    return code + b"=" * (-len(code) % 4)
