"""The loader and the functions of scripts/pagerank.py. They run on Python 3.

A hash divides the pages into parts. In a round, one task holds a part's pages and the links from them, and
works out their ranks in memory, given what the other parts sent them in the round before. So a graph of one
part needs one round.
"""

from __future__ import annotations

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, count
from math import fsum
from operator import mul, sub
from typing import Any
from zlib import crc32

from pigkit import loader, outputSchema
from pigkit.streams import Source

_LINKS_IN_A_ROW = _PAGES_IN_A_NOTE = 10_000

# A note is for a part's next round: its number, whether these are its ranks or else what other parts send
# to its pages, and a pickled dict from page to number.
Note = tuple[int, bool, bytes]


def _part_of(page: str, parts: int) -> int:
    return crc32(page.encode()) % parts if parts > 1 else 0


@loader("part:int, links:chararray")
def load(source: Source, parts: int = 1, separator: str = "\t") -> Iterator[tuple[int, str]]:
    """Many links in each row, as pages with tabs between them, which is far less work for Pig to shuffle."""

    def parse(line: bytes) -> tuple[str, str] | None:
        text = line.decode().rstrip(separator + " ")
        start, _, end = text.partition(separator)
        start, end = start.strip(" "), end.strip(" ")
        if start and end and separator not in end and "\t" not in start + end:
            return start, end
        if text:
            raise ValueError(
                f"expected two pages with the SEPARATOR {separator!r} between them: {text[:80]!r}"
            )
        return None

    waiting: list[list[str]] = [[] for _ in range(parts)]
    for link in source.parse_lines(parse, header=(b"# ", b"#\t")):
        part = _part_of(link[0], parts)
        waiting[part] += link
        if len(waiting[part]) * parts >= 2 * _LINKS_IN_A_ROW:
            yield part, "\t".join(waiting[part])
            waiting[part].clear()
    yield from ((part, "\t".join(pages)) for part, pages in enumerate(waiting) if pages)


@outputSchema(
    "(pages:long, total:double, followed:double, change:double,"
    " notes:{(part:int, is_ranks:boolean, numbers:bytearray)})"
)
def solve(
    part: int,
    links: list[tuple[str]],
    notes: list[Note],
    parts: int = 1,
    damping: float = 0.85,
    jump: float = 1.0,
    tolerance: float = 1e-9,
) -> tuple[int, float, float, float, list[Note]]:
    """A round for one part. `jump` is what each page gets from surfers who follow no link.

    Gives the number of pages, the sum of their ranks, how much of that follows links, and how far they moved.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    linking: dict[int, Any] = defaultdict(list)  # for each page, those that link to it
    for (text,) in links:
        ends = map(numbers.__getitem__, text.split("\t"))
        for start, end in zip(ends, ends):
            linking[end].append(start)
    before: dict[int, float] = {}
    arriving: dict[int, float] = defaultdict(float)
    for _, is_ranks, pickled in notes:
        for page, amount in pickle.loads(pickled).items():
            if is_ranks:
                before[numbers[page]] = amount
            else:
                arriving[numbers[page]] += amount

    names = list(numbers)
    sources = [list(set(linking.pop(page, ()))) for page in range(len(names))]  # a repeated link counts once
    degrees = Counter(chain.from_iterable(sources))
    weights = [damping / degrees[page] if page in degrees else 0.0 for page in range(len(names))]
    owners = [_part_of(name, parts) for name in names]
    is_ours = [owner == part for owner in owners]
    given = [jump + arriving.get(page, 0.0) if ours else 0.0 for page, ours in enumerate(is_ours)]
    old = [before.get(page, 0.0) for page in range(len(names))]
    inner = [each if ours else [] for each, ours in zip(sources, is_ours)]
    ranks = _settled(inner, weights, given, old if before else given, tolerance * (1 - damping))

    shares = list(map(mul, ranks, weights))
    sent: dict[int, dict[str, float]] = defaultdict(dict)
    for page in sorted(range(len(names)), key=ranks.__getitem__, reverse=True):
        amount = ranks[page] if is_ours[page] else sum(map(shares.__getitem__, sources[page]))
        sent[owners[page]][names[page]] = amount
    followed = damping * fsum(map(ranks.__getitem__, degrees))
    return sum(is_ours), fsum(ranks), followed, fsum(map(abs, map(sub, ranks, old))), list(_notes(part, sent))


def _settled(
    sources: list[list[int]], weights: list[float], given: list[float], start: list[float], tolerance: float
) -> list[float]:
    """The ranks at which each page has what it is `given`, and its share of each page that links to it.

    This is the power method, in which whatever follows no link here is dealt out again like `given`.
    """
    supply, scale = fsum(given), fsum(start)
    ranks, change = [rank / scale for rank in start], 2.0
    while True:
        share_of = list(map(mul, ranks, weights)).__getitem__
        linked = [sum(map(share_of, each)) for each in sources]
        dealt = (1 - fsum(linked)) / supply
        ranks, last = [rank + dealt * each for rank, each in zip(linked, given)], ranks
        change, last_change = sum(map(abs, map(sub, ranks, last))), change
        if change <= tolerance or change >= last_change:  # only rounding stops the change from shrinking
            return [rank / dealt for rank in ranks]


def _notes(sender: int, sent: dict[int, dict[str, float]]) -> Iterator[Note]:
    for part, amounts in sent.items():
        items = list(amounts.items())
        for start in range(0, len(items), _PAGES_IN_A_NOTE):
            yield part, part == sender, pickle.dumps(dict(items[start : start + _PAGES_IN_A_NOTE]), 4)


@outputSchema("{(page:chararray, score:double)}", untyped="bytes")
def ranks_in(numbers: bytes, total: float = 1.0) -> list[tuple[str, float]]:
    return [(page, rank / total) for page, rank in pickle.loads(numbers).items()]
