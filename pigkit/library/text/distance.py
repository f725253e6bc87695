"""Levenshtein's edit distance."""

from __future__ import absolute_import

from codecs import utf_8_encode

from pigkit.library import once
from pigkit.type_names import Callable, Dict  # noqa: F401
from pigkit.values import JYTHON

MAX_COMPARED = 50000


def edit_distance(first, second):
    # type: (str, str) -> int
    both = first + second
    if len(both) > MAX_COMPARED:
        raise ValueError("the texts have %d characters together; the limit is %d" % (len(both), MAX_COMPARED))
    if not JYTHON:
        return _by_bits(first, second) if len(first) > len(second) else _by_bits(second, first)
    if len(utf_8_encode(both)[0]) > len(both) and max(map(ord, both)) > 0xFFFF:
        # Java would count such a character as two, so give each character a small number instead.
        small = {ord(character): number for number, character in enumerate(set(both))}
        first, second = first.translate(small), second.translate(small)
    return _java_levenshtein()(first, second)


@once
def _java_levenshtein():
    # type: () -> Callable[[str, str], int]
    from org.apache.commons.lang import StringUtils

    return StringUtils.getLevenshteinDistance  # type: ignore[no-any-return]


def _by_bits(longer, shorter):
    # type: (str, str) -> int
    """Myers's algorithm, which works out a whole column of the usual table in a few operations on integers.

    Bit i of `rises` or `falls` says that the column's cell i + 1 is one more or one less than its cell i.
    """
    places = {}  # type: Dict[str, int]
    get, bit = places.get, 1
    for character in longer:
        places[character] = get(character, 0) | bit
        bit += bit
    rises = everywhere = bit - 1
    falls = 0
    for character in shorter:
        matches = get(character, 0)
        same_as_diagonal = (((matches & rises) + rises) ^ rises) | matches | falls
        above_left = (falls | ~(same_as_diagonal | rises)) << 1 | 1
        rises = ((same_as_diagonal & rises) << 1 | ~(same_as_diagonal | above_left)) & everywhere
        falls = same_as_diagonal & above_left & everywhere
    return len(shorter) + bin(rises).count("1") - bin(falls).count("1")
