"""Keeps or drops all the rows of a key, by its hash."""

from __future__ import absolute_import

from hashlib import md5

from pigkit.library import Cached
from pigkit.library.comparing import canonical
from pigkit.library.spelling import to_bytes
from pigkit.library.text.encoding import md5_of_text
from pigkit.type_names import Any, Tuple  # noqa: F401
from pigkit.values import Text


def is_sampled(key, rate, seed):
    # type: (Any, Any, Any) -> bool
    salt, cut = _salt_and_cut[rate, seed]  # type: str, str
    if key.__class__ is Text:
        return md5_of_text(salt + key) < cut  # type: ignore[no-any-return]
    return md5(to_bytes(salt) + to_bytes(canonical(key))).hexdigest() < cut


@Cached
def _salt_and_cut(rate, seed):
    # type: (Any, Any) -> Tuple[str, str]
    """The salt that is hashed before each key, and the lowest digest that is not sampled."""
    if rate is None or not 0 <= float(rate) <= 1:
        raise ValueError("expected a rate from 0 to 1, found %s" % rate)
    cut = "g" if float(rate) == 1 else "%032x" % int(float(rate) * 2**128)  # "g" sorts after any digest
    return to_bytes(seed).decode("utf-8") + ":", Text(cut)
