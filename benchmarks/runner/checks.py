"""Compares the whole outputs of two jobs.

A check raises AssertionError if they differ, and otherwise says what it compared.
"""

import functools
import itertools
import re
from collections.abc import Callable

import numpy as np

from benchmarks.runner.timing import Timing

Check = Callable[[Timing, Timing], str]
Rewrite = Callable[[bytes], bytes]

_DECIMAL = re.compile(rb"(-?\d+\.\d+(?:[eE][-+]?\d+)?)")


def same_rows(ours: Timing, peer: Timing) -> str:
    """The same rows, and some, in any order. Decimals may differ by a millionth of their size."""
    return _compare(ours, peer, bytes, bytes)


def normalised(how: str, ours: Rewrite = bytes, peer: Rewrite = bytes) -> Check:
    """As `same_rows`, once each side's whole text has been rewritten in the way that `how` tells."""
    return lambda our_run, peer_run: f"{_compare(our_run, peer_run, ours, peer)}; {how}"


def not_compared(why: str) -> Check:
    """Requires only that both stored something."""

    def check(ours: Timing, peer: Timing) -> str:
        for each in (ours, peer):
            assert any(file.stat().st_size for file in each.files()), f"There are no rows in {each.output}."
        return f"no: {why}"

    return check


def _compare(ours: Timing, peer: Timing, our_rewrite: Rewrite, peer_rewrite: Rewrite) -> str:
    digest = _digest(ours, our_rewrite)
    assert digest != (0, 0), f"There are no rows in {ours.output}."
    if digest == _digest(peer, peer_rewrite):
        return "all"
    texts = our_rewrite(ours.text()), peer_rewrite(peer.text())
    # The stored order comes first, because a last digit can change a row's place among sorted ones.
    if not _close(*texts):
        rows = [sorted(text.splitlines()) for text in texts]
        if not _close(*map(b"\n".join, rows)):
            pairs = itertools.zip_longest(*rows, fillvalue=b"no row")
            mine, theirs = next((pair for pair in pairs if not _close(*pair)), (b"no row", b"a row"))
            raise AssertionError(f"Ours has {mine[:300]!r} where the peer has {theirs[:300]!r}.")
    return "all, decimals to a millionth"


@functools.cache  # a shared peer is read once
def _digest(run: Timing, rewrite: Rewrite) -> tuple[int, int]:
    """The number of rows, and the sum of their 64-bit hashes, which no order changes."""
    rows = rewrite(run.text()).splitlines()
    return len(rows), sum(map(hash, rows))


def _close(ours: bytes, peer: bytes) -> bool:
    mine, theirs = _DECIMAL.split(ours), _DECIMAL.split(peer)
    if mine[::2] != theirs[::2]:
        return False
    numbers = [np.fromiter(map(float, parts[1::2]), float) for parts in (mine, theirs)]
    return bool(np.allclose(numbers[0], numbers[1], rtol=1e-6, atol=1e-9))
