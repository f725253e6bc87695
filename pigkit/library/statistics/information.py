"""Entropy and mutual information, from how often each value occurs."""

from __future__ import absolute_import, division

from math import e, fsum, log

from pigkit.library.statistics.counts import Counts, Tally  # noqa: F401
from pigkit.library.statistics.doubles import INFINITY
from pigkit.type_names import Any, Dict, List  # noqa: F401


class Entropy(Counts):
    def __init__(self, base=e):
        # type: (float) -> None
        if base is None or not 1 < base < INFINITY:
            raise ValueError("the base must be above 1, such as 2 for bits, not %s" % base)
        self.unit = log(base)

    def initial(self, *columns):
        # type: (*List[Any]) -> Tally
        counts, _ = Counts.initial(self, list(zip(*columns)))
        return counts, {}  # the result shows no row, so none is kept

    def final(self, state):
        # type: (Tally) -> Any
        counts = state[0].values()
        size = sum(counts)
        return fsum([count * log(size / count) for count in counts]) / size / self.unit


class MutualInformation(Entropy):
    def initial(self, first, second):  # type: ignore[override]
        # type: (List[Any], List[Any]) -> Tally
        return Entropy.initial(self, first, second)

    def final(self, state):
        # type: (Tally) -> Any
        pairs, size = state[0].items(), sum(state[0].values())
        firsts = {}  # type: Dict[Any, int]
        seconds = {}  # type: Dict[Any, int]
        for (first, second), count in pairs:
            firsts[first] = firsts.get(first, 0) + count
            seconds[second] = seconds.get(second, 0) + count
        terms = [count * log(count * size / (firsts[a] * seconds[b])) for (a, b), count in pairs]
        return max(fsum(terms), 0.0) / size / self.unit
