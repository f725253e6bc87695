"""How the library's output is compared with a peer that does the same work, but prints it in another form."""

import functools
import math
import re

from benchmarks import Check, Timing, normalised, not_compared

OTHER_WORK = not_compared("the peer does other work")
OTHER_SAMPLE = not_compared("the peer draws another sample")


def within(percent: int) -> Check:
    """For estimates, in rows that start with their key."""

    def check(ours: Timing, peer: Timing) -> str:
        mine, theirs = (
            sorted([float(n) for n in re.findall(rb"[\d.]+", row)] for row in each.text().splitlines())
            for each in (ours, peer)
        )
        assert mine and list(map(len, mine)) == list(map(len, theirs)), f"{mine} is unlike {theirs}."
        for row, other in zip(mine, theirs):
            assert all(math.isclose(*pair, rel_tol=percent / 100) for pair in zip(row, other)), (row, other)
        return f"all; the estimates agree within {percent}%"

    return check


def _sorted_letters(text: bytes) -> bytes:
    return b"\n".join(map(functools.cache(lambda word: bytes(sorted(word))), text.splitlines()))


def _words_only(text: bytes) -> bytes:
    return text.translate(bytes.maketrans(b",", b" "), b"(){}")


def _sorted_bags(text: bytes) -> bytes:
    return b"\n".join(b",".join(sorted(bag[1:-1].split(b","))) for bag in text.splitlines())


def _roots(text: bytes) -> bytes:
    return b"".join(b"%b\t%r\n" % (key, float(x) ** 0.5) for key, x in map(bytes.split, text.splitlines()))


def _most_common(text: bytes) -> bytes:
    """From rows of key, value and count. Of tied values, the smallest is sorted last, and so wins."""
    rows = sorted((int(count), -int(value), key) for key, value, count in map(bytes.split, text.splitlines()))
    return b"".join(b"%b\t%d\n" % pair for pair in {key: -value for _, value, key in rows}.items())


def _session_ends(text: bytes) -> bytes:
    """Drops each id, but marks the rows after which the id changes within their bag."""

    def marked(bag: bytes) -> bytes:
        times, ids = zip(*(row.split(b",") for row in bag[2:-2].split(b"),(")))
        return b"%r %r" % (times, list(map(bytes.__ne__, ids, ids[1:])))

    return b"\n".join(map(marked, text.splitlines()))


def _url_parts(text: bytes) -> bytes:
    """From URLInfo's domain, host, scheme, path, port and parameters."""
    rows = (row[1:-2].split(b",") for row in text.replace(b"[q#", b"q=").splitlines())
    return b"\n".join(b"(%b,%b,%b,%b,%b,)" % (row[2], row[1], row[4], row[3], row[5]) for row in rows)


SORTED_LETTERS = normalised("the peer only reverses, so its letters are sorted first", peer=_sorted_letters)
SAME_WORDS = normalised("without brackets and commas", _words_only, _words_only)
SAME_SETS = normalised("in any order within a bag", _sorted_bags, _sorted_bags)
ROOT_OF_PEER = normalised("with the peer's square root", peer=_roots)
MOST_COMMON = normalised("with the peer's most common value", peer=_most_common)
SAME_SESSIONS = normalised("where sessions end, but not their ids", _session_ends, _session_ends)
SAME_URLS = normalised("with the peer's fields in our order", peer=_url_parts)
