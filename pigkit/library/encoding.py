"""Values as bytes, base64 and repeatable hashes."""

from __future__ import absolute_import

from binascii import Error, a2b_base64, b2a_base64
from codecs import utf_8_decode, utf_8_encode
from hashlib import md5, sha1, sha224, sha256, sha384, sha512

from pigkit import warn
from pigkit.library import remember
from pigkit.values import JYTHON, Long, Text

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


MYPY = False
if MYPY:
    from typing import Any, Dict, Tuple  # noqa: F401

_samplers = {}  # type: Dict[Any, Tuple[str, str]]
_DIGESTS = {"md5": md5, 1: sha1, 224: sha224, 256: sha256, 384: sha384, 512: sha512}
_BASE64_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def to_bytes(value):
    # type: (Any) -> bytes
    """Text as UTF-8, bytes as they are, and other values spelt alike on every Python and in every zone."""
    kind = value.__class__
    if kind is Text:
        return utf_8_encode(value)[0]
    if kind is bytes:
        return value  # type: ignore[no-any-return]
    if kind is int or kind is Long:
        return b"%d" % value
    if kind is tuple:
        return b"\t".join(map(to_bytes, value))
    if kind is float:
        return to_bytes("%.17g" % value)
    if kind is list:
        return b"\n".join(sorted(map(to_bytes, value)))
    if kind is dict:
        return to_bytes(list(value.items()))
    if value is None:
        return b""
    if hasattr(value, "getMillis"):
        value = value.getMillis()
    return to_bytes(str(value))


def is_sampled(key, rate, seed):
    # type: (Any, Any, Any) -> bool
    start, cut = _samplers.get((rate, seed)) or _new_sampler(rate, seed)
    if key.__class__ is Text:
        return md5_of_text(start + key) < cut  # type: ignore[no-any-return]
    return md5(to_bytes(start) + to_bytes(key)).hexdigest() < cut


def _new_sampler(rate, seed):
    # type: (Any, Any) -> Tuple[str, str]
    """What precedes a key, and the first digest that is not kept."""
    if rate is None or not 0 <= float(rate) <= 1:
        raise ValueError("expected a rate from 0 to 1, found %s" % rate)
    cut = "g" if float(rate) == 1 else "%032x" % int(float(rate) * 2**128)
    return remember(_samplers, (rate, seed), (to_bytes(seed).decode("utf-8") + ":", Text(cut)))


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
        # `binascii` passes over stray characters, which the length gives away.
        if (len(data) + 2) // 3 * 4 != len(text):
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
