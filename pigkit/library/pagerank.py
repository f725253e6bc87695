"""The loader and the functions of scripts/pagerank.py. They run on Python 3.

A hash divides the pages into parts. In a round, one task holds a part's pages and the links from them, and
works out their ranks in memory, given what the other parts sent them in the round before. So a graph of one
part needs one round.
"""

from __future__ import annotations

import pickle
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from math import fsum
from operator import mul, sub
from zlib import crc32

from pigkit import loader, outputSchema
from pigkit.library import add_up
from pigkit.streams import Source
from pigkit.values import if_installed

_LINKS_IN_A_ROW = _PAGES_IN_A_NOTE = 10_000

# A note is a message to a part's next round: the part's number, whether it holds that part's own ranks or
# else rank that another part sends to its pages, and a pickled dict from page to rank.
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
    linked_pages = array("q")
    for (text,) in links:
        linked_pages.extend(map(numbers.__getitem__, text.split("\t")))
    before: dict[int, float] = {}
    arriving: dict[int, float] = defaultdict(float)
    for _, is_ranks, pickled in notes:
        for page, amount in pickle.loads(pickled).items():
            if is_ranks:
                before[numbers[page]] = amount
            else:
                arriving[numbers[page]] += amount

    names = list(numbers)
    graph = _Graph(linked_pages, len(names), damping)
    owners = [_part_of(name, parts) for name in names]
    is_ours = [owner == part for owner in owners]
    given = [jump + arriving.get(page, 0.0) if ours else 0.0 for page, ours in enumerate(is_ours)]
    old = [before.get(page, 0.0) for page in range(len(names))]
    ranks = _settled(graph, is_ours, given, old if before else given, tolerance)

    leaving = graph.follow(ranks)
    sent: dict[int, dict[str, float]] = defaultdict(dict)
    for page in sorted(range(len(names)), key=ranks.__getitem__, reverse=True):
        sent[owners[page]][names[page]] = ranks[page] if is_ours[page] else leaving[page]
    change = fsum(map(abs, map(sub, ranks, old)))
    return sum(is_ours), fsum(ranks), fsum(leaving), change, list(_notes(part, sent))


class _Graph:
    """The distinct links between numbered pages. `pages` holds the start and the end of each link in turn."""

    def __init__(self, pages: array[int], size: int, damping: float) -> None:
        self._size, self._damping, self._numpy = size, damping, if_installed("numpy")
        if numpy := self._numpy:
            links = numpy.sort(numpy.asarray(pages[::2]) * size + pages[1::2])
            self._starts, self._ends = divmod(links[numpy.diff(links, prepend=-1) > 0], size)
            self._degrees = numpy.bincount(self._starts, minlength=size).clip(1)
        else:
            ends: dict[int, list[int]] = defaultdict(list)
            for start, end in zip(pages[::2], pages[1::2]):
                ends[start].append(end)
            self._links = [(start, array("i", set(ends.pop(start)))) for start in sorted(ends)]

    def follow(self, ranks: list[float]) -> list[float]:
        """What reaches each page, when every page shares its rank, less the damping, among its links."""
        if numpy := self._numpy:
            shares = numpy.array(ranks) * self._damping / self._degrees
            return list(numpy.bincount(self._ends, shares[self._starts], self._size).astype(float).tolist())
        reached = [0.0] * self._size
        for start, ends in self._links:
            share = ranks[start] * self._damping / len(ends)
            for end in ends:
                reached[end] += share
        return reached


def _settled(
    graph: _Graph, is_ours: list[bool], given: list[float], start: list[float], tolerance: float
) -> list[float]:
    """The ranks at which each page has what it is `given`, and its share of each page that links to it.

    This is the power method, in which whatever follows no link here is dealt out again like `given`.
    """
    supply, scale = fsum(given), fsum(start)
    ranks, change = [rank / scale for rank in start], 2.0
    while True:
        linked = list(map(mul, graph.follow(ranks), is_ours))
        dealt = (1 - fsum(linked)) / supply
        ranks, last = [rank + dealt * each for rank, each in zip(linked, given)], ranks
        change, last_change = add_up(map(abs, map(sub, ranks, last))), change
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
