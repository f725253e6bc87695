"""Words, n-grams and edit distance."""

from __future__ import absolute_import, unicode_literals

from codecs import latin_1_decode, utf_8_encode

from pigkit.library import once
from pigkit.values import Text, as_text

MYPY = False
if MYPY:
    from typing import Callable, List  # noqa: F401

MAX_COMPARED = 50000

# Chinese and Japanese put no spaces between words. As in Unicode's word boundaries (UAX #29), each
# ideograph and hiragana stands alone, and a run of katakana is one word.
_ALONE = "\\p{IsHan}\\p{IsHiragana}"
_KATAKANA = "\\p{IsKatakana}\u30fc\uff70\uff9e\uff9f"
_LETTER = "[[\\p{L}\\p{N}]&&[^%s%s]]" % (_ALONE, _KATAKANA)
# Persian and the Indic scripts spell with the zero-width joiners.
_WORD = "[%s]\\p{M}*+|[%s][%s\\p{M}]*+|%s[%s\\p{M}]*+(?:['\u200c\u200d]%s[%s\\p{M}]*+)*+" % (
    (_ALONE, _KATAKANA, _KATAKANA) + (_LETTER,) * 4
)

# Jython's `re` takes microseconds to start on each text, so ASCII is split by `translate`.
_SPACED = bytes(bytearray([c if c < 128 and (chr(c).isalnum() or c == 39) else 32 for c in range(256)]))
_SPACED_LOWER = bytes(bytearray([c + 32 if 65 <= c <= 90 else c for c in bytearray(_SPACED)]))


@once
def _unicode_words():
    # type: () -> Callable[[str], List[str]]
    from java.text import Normalizer
    from java.util.regex import Pattern

    matcher, normalize, composed = Pattern.compile(_WORD).matcher, Normalizer.normalize, Normalizer.Form.NFC

    def find_all(text):
        # type: (str) -> List[str]
        match = matcher(normalize(text.replace("\u2019", "'").replace("\xad", ""), composed))
        find, group = match.find, match.group
        found = []
        while find():
            found.append(group())
        return found

    return find_all


def tokens(text, lower):
    # type: (str, bool) -> List[str]
    if text.__class__ is not Text:
        text = as_text(text)
    raw, length = utf_8_encode(text)
    if len(raw) != length:
        return _unicode_words()(text.lower() if lower else text)
    spaced = latin_1_decode(raw.translate(_SPACED_LOWER if lower else _SPACED))[0]
    if "'" in spaced:  # only one between two letters stays
        spaced = (" %s " % spaced).replace("''", "  ").replace(" '", "  ").replace("' ", "  ")
    return spaced.split()


def ngrams(text, n, lower):
    # type: (str, int, bool) -> List[str]
    if n < 1:
        raise ValueError("n must be at least 1, not %s" % n)
    found = tokens(text, lower)
    if len(found) < n:
        return []
    shifted = (found, found[1:]) if n == 2 else [found[start:] for start in range(n)]
    return list(map(" ".join, zip(*shifted)))


@once
def _levenshtein():
    # type: () -> Callable[[str, str], int]
    from org.apache.commons.lang import StringUtils

    return StringUtils.getLevenshteinDistance  # type: ignore[no-any-return]


def edit_distance(first, second):
    # type: (str, str) -> int
    both = first + second
    if len(both) > MAX_COMPARED:
        raise ValueError("the texts have %d characters together; the limit is %d" % (len(both), MAX_COMPARED))
    if len(utf_8_encode(both)[0]) > len(both) and max(map(ord, both)) > 0xFFFF:
        # Java would count such a character as two, so give each character a small number instead.
        small = {ord(character): number for number, character in enumerate(set(both))}
        first, second = first.translate(small), second.translate(small)
    return _levenshtein()(first, second)
