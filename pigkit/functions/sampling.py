"""A random sample of fixed size, drawn by hashing so that it can be repeated.

Each copy of a row waits an exponentially distributed time, and the first to arrive are the sample. The
first of c copies waits 1/c as long as a lone one, so a reservoir need only hold each distinct row once,
with its count. It holds many more rows than it will give, so that few copies of a winner go uncounted.
"""

from __future__ import absolute_import, division

from heapq import heapify, heappop, heappush
from itertools import compress
from math import log1p
from operator import le

from pigkit.functions.encoding import fraction, to_bytes
from pigkit.functions.rows import counted
from pigkit.values import JYTHON

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Tuple  # noqa: F401

    from pigkit.functions.rows import Bag  # noqa: F401

    # By each row's spelling: the row, and its count if that is above 1.
    Held = Tuple[Dict[bytes, Any], Dict[bytes, int]]

_spell = repr if JYTHON else lambda row: to_bytes(repr(row))  # type: Any


class Reservoir(object):
    def __init__(self, size=100, seed=0):
        # type: (int, int) -> None
        if size is None or size < 0:
            raise ValueError("the size must be 0 or more, not %s" % size)
        self.size = size
        self.room = 1000 + 10 * size
        self.salt = to_bytes(seed) + b":"

    def initial(self, rows):
        # type: (Bag) -> Held
        spellings = list(map(_spell, rows))
        held = dict(zip(spellings, rows))
        counts = counted(spellings) if len(held) < len(rows) else {}
        return self._earliest(held, {spelling: count for spelling, count in counts.items() if count > 1})

    def intermediate(self, states):
        # type: (List[Held]) -> Held
        states = sorted(states, key=lambda state: len(state[0]))
        held, counts = states.pop()
        for its_rows, its_counts in states:
            for spelling in filter(held.__contains__, its_rows):
                its_counts[spelling] = its_counts.get(spelling, 1) + counts.get(spelling, 1)
            held.update(its_rows)
            counts.update(its_counts)
        return self._earliest(held, counts)

    def final(self, state):
        # type: (Held) -> Bag
        held, counts = state[0], dict(state[1])
        queue = list(zip(self._first_arrivals(list(held), counts), held))
        heapify(queue)
        sample = []  # type: Bag
        while queue and len(sample) < self.size:
            time, spelling = heappop(queue)
            sample.append(held[spelling])
            waiting = counts[spelling] = counts.get(spelling, 1) - 1
            if waiting:
                wait = -log1p(-fraction(self.salt + spelling + to_bytes(waiting)))
                heappush(queue, (time + wait / waiting, spelling))
        return sample

    def _first_arrivals(self, spellings, counts):
        # type: (List[bytes], Dict[bytes, int]) -> List[float]
        salt, count_of = self.salt, counts.get
        return [-log1p(-fraction(salt + spelling)) / count_of(spelling, 1) for spelling in spellings]

    def _earliest(self, held, counts):
        # type: (Dict[bytes, Any], Dict[bytes, int]) -> Held
        if len(held) <= 2 * self.room:
            return held, counts
        spellings = list(held)
        times = self._first_arrivals(spellings, counts)
        kept = list(compress(spellings, map(le, times, [sorted(times)[self.room]] * len(times))))
        return {key: held[key] for key in kept}, {key: counts[key] for key in kept if key in counts}
