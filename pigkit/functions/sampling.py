"""A random sample of fixed size, drawn by hashing so that it can be repeated.

Each copy of a row waits an exponentially distributed time, and the first to arrive are the sample. The
first of c copies waits 1/c as long as a lone one, so a reservoir need only hold each distinct row once,
with its count. It holds many more rows than it will give, so that few copies of a winner go uncounted.
"""

from __future__ import absolute_import, division

from heapq import heapify, heappop, heappush
from math import log1p
from operator import itemgetter

from pigkit.functions.encoding import fraction, to_bytes

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Sequence, Tuple  # noqa: F401

    Row = Tuple[Any, ...]
    Held = Dict[bytes, List[Any]]  # a row's spelling -> [its wait as a lone copy, its count, the row]


class Reservoir(object):
    def __init__(self, size=100, seed=0):
        # type: (int, int) -> None
        if size is None or size < 0:
            raise ValueError("the size must be 0 or more, not %s" % size)
        self.size = size
        self.room = 1000 + 10 * size
        self.salt = to_bytes(seed) + b":"

    def initial(self, rows):
        # type: (Sequence[Row]) -> Held
        held = {}  # type: Held
        salt = self.salt
        for row in rows:
            spelling = to_bytes(repr(row))
            if spelling in held:
                held[spelling][1] += 1
            else:
                held[spelling] = [-log1p(-fraction(salt + spelling)), 1, row]
        return self._earliest(held)

    def intermediate(self, states):
        # type: (List[Held]) -> Held
        states = sorted(states, key=len)
        held = states.pop()
        for state in states:
            for spelling, entry in state.items():
                if spelling in held:
                    held[spelling][1] += entry[1]
                else:
                    held[spelling] = entry
        return self._earliest(held)

    def final(self, held):
        # type: (Held) -> List[Row]
        queue = [(wait / count, spelling, count) for spelling, (wait, count, _) in held.items()]
        heapify(queue)
        sample = []  # type: List[Row]
        while queue and len(sample) < self.size:
            time, spelling, count = heappop(queue)
            sample.append(held[spelling][2])
            if count > 1:
                wait = -log1p(-fraction(self.salt + spelling + to_bytes(count)))
                heappush(queue, (time + wait / (count - 1), spelling, count - 1))
        return sample

    def _earliest(self, held):
        # type: (Held) -> Held
        if len(held) <= 2 * self.room:
            return held
        times = [(entry[0] / entry[1], spelling) for spelling, entry in held.items()]
        times.sort(key=itemgetter(0))
        return {spelling: held[spelling] for _, spelling in times[: self.room]}
