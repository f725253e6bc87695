"""Words and n-grams."""

from __future__ import absolute_import, unicode_literals

from codecs import latin_1_decode, utf_8_encode
from itertools import groupby

from pigkit.library import once
from pigkit.type_names import Callable, List  # noqa: F401
from pigkit.values import JYTHON, Text, as_text

# Chinese and Japanese put no spaces between words. As in Unicode's word boundaries (UAX #29), each
# ideograph and hiragana stands alone, and a run of katakana is one word.
# Persian and the Indic scripts spell with the zero-width joiners.
_WORD = "[%(alone)s][%(mark)s]*|[%(kana)s][%(kana)s%(mark)s]*|%(letters)s(?:['\u200c\u200d]%(letters)s)*"
_KANA_SIGNS = "\u30fc\uff70\uff9e\uff9f"  # for long vowels and voicing; Unicode gives them to no script

# ASCII is split by `translate`, which is faster than a regular expression.
_SPACED = bytes(bytearray([c if c < 128 and (chr(c).isalnum() or c == 39) else 32 for c in range(256)]))
_SPACED_LOWER = bytes(bytearray([c + 32 if 65 <= c <= 90 else c for c in bytearray(_SPACED)]))


def _java_finder():
    # type: () -> Callable[[str], List[str]]
    from java.text import Normalizer
    from java.util.regex import Pattern

    alone, kana = "\\p{IsHan}\\p{IsHiragana}", "\\p{IsKatakana}" + _KANA_SIGNS
    letter = "[[\\p{L}\\p{N}]&&[^%s%s]]" % (alone, kana)
    letters = "%s[%s\\p{M}]*+" % (letter, letter)
    # Unless the last group is possessive, a long word overflows Java's stack.
    word = _WORD % {"alone": alone, "kana": kana, "mark": "\\p{M}", "letters": letters} + "+"
    matcher, normalize, composed = Pattern.compile(word).matcher, Normalizer.normalize, Normalizer.Form.NFC

    def find_all(text):
        # type: (str) -> List[str]
        match = matcher(normalize(text, composed))
        find, group = match.find, match.group
        found = []
        while find():
            found.append(group())
        return found

    return find_all


def _python_finder():
    # type: () -> Callable[[str], List[str]]
    """Python's `re` knows no scripts and no categories, so this lists their characters."""
    import re
    from unicodedata import category, normalize

    alone = (
        "\u2e80-\u2fd5\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufad9"
        "\U00016fe2\U00016fe3\U00016ff0\U00016ff1\U00020000-\U0003ffff"
        "\u3041-\u3096\u309d-\u309f\U0001b001-\U0001b11f\U0001b150-\U0001b152\U0001f200"
    )
    kana = _KANA_SIGNS + (
        "\u30a1-\u30fa\u30fd-\u30ff\u31f0-\u31ff\u32d0-\u32fe\u3300-\u3357\uff66-\uff9d"
        "\U0001aff0-\U0001b000\U0001b120-\U0001b122\U0001b164-\U0001b167"
    )
    marks = [c for c in map(chr, range(0x20000)) if category(c)[0] == "M"]
    runs = [[c for _, c in run] for _, run in groupby(enumerate(marks), lambda each: ord(each[1]) - each[0])]
    mark = "".join(["%s-%s" % (run[0], run[-1]) for run in runs]) + "\U000e0100-\U000e01ef"
    letter = "[^\\W_%s%s]" % (alone, kana)
    letters = "%s+(?:[%s]+%s*)*" % (letter, mark, letter)
    find_all = re.compile(_WORD % {"alone": alone, "kana": kana, "mark": mark, "letters": letters}).findall
    return lambda text: find_all(normalize("NFC", text))


_finder = once(_java_finder if JYTHON else _python_finder)


def tokens(text, lower):
    # type: (str, bool) -> List[str]
    if text.__class__ is not Text:
        text = as_text(text)
    raw, length = utf_8_encode(text)
    if len(raw) != length:
        return _finder()((text.lower() if lower else text).replace("\u2019", "'").replace("\xad", ""))
    spaced = latin_1_decode(raw.translate(_SPACED_LOWER if lower else _SPACED))[0]
    if "'" in spaced:  # keep only the apostrophes that stand between two letters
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
