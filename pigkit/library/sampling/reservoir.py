"""A random sample of fixed size, drawn by hashing so that it can be repeated.

Each copy of a row gets a random waiting time, exponentially distributed, and the rows with the shortest
waits are the sample. The shortest wait among c copies is distributed as one wait divided by c, so the state
holds each distinct row once, with its count. It keeps about ten times as many rows as the sample needs, so
that a repeated row is seldom dropped before all its copies have been counted.
"""

from __future__ import absolute_import, division

from heapq import heapify, heappop, heappush
from itertools import compress
from math import expm1, log1p
from operator import add, le

from pigkit.library.comparing import Bag, counted  # noqa: F401
from pigkit.library.spelling import literals
from pigkit.library.text.encoding import md5_of_text
from pigkit.type_names import Any, Dict, List, Tuple  # noqa: F401

# The number of rows seen, the rows kept, and the counts of those that repeat. Keys are the rows as text.
State = Tuple[int, Dict[str, Any], Dict[str, int]]


class Reservoir(object):
    def __init__(self, size=100, seed=0):
        # type: (int, int) -> None
        if size is None or size < 0 or size != int(size):
            raise ValueError("the size must be a number of rows, 0 or more, not %s" % size)
        self.size = size
        self.room = 1000 + 10 * size
        self.salt = "%s:" % seed

    def initial(self, rows):
        # type: (Bag) -> State
        spellings = literals(rows)
        held = dict(zip(spellings, rows))
        counts = counted(spellings) if len(held) < len(rows) else {}
        return self._pruned(len(rows), held, _only(counts, [key for key in counts if counts[key] > 1]))

    def intermediate(self, states):
        # type: (List[State]) -> State
        states = sorted(states, key=lambda state: len(state[1]))
        seen, held, counts = states.pop()
        for its_seen, its_rows, its_counts in states:
            for spelling in filter(held.__contains__, its_rows):
                its_counts[spelling] = its_counts.get(spelling, 1) + counts.get(spelling, 1)
            seen += its_seen
            held.update(its_rows)
            counts.update(its_counts)
        return self._pruned(seen, held, counts)

    def final(self, state):
        # type: (State) -> Bag
        _, held, counts = state
        queue = [(self._wait(key) / counts.get(key, 1), key, counts.get(key, 1) - 1) for key in held]
        heapify(queue)
        sample = []  # type: Bag
        while queue and len(sample) < self.size:
            time, spelling, waiting = heappop(queue)
            sample.append(held[spelling])
            if waiting:
                heappush(queue, (time + self._wait(spelling + str(waiting)) / waiting, spelling, waiting - 1))
        return sample

    def _wait(self, spelling):
        # type: (str) -> float
        return -log1p(-float.fromhex("0." + md5_of_text(self.salt + spelling)[:13]))

    def _pruned(self, seen, held, counts):
        # type: (int, Dict[str, Any], Dict[str, int]) -> State
        if len(held) <= 2 * self.room:
            return seen, held, counts
        deadline = self.room / seen
        # Comparing digests is quicker than calling `_wait`, so turn the deadline into a digest.
        latest = "%013x" % int(-expm1(-deadline) * 16**13)
        spellings = list(held)
        digests = map(md5_of_text, map(add, [self.salt] * len(held), spellings))
        kept = list(compress(spellings, map(le, digests, [latest] * len(held))))
        repeated = [key for key, count in counts.items() if self._wait(key) / count <= deadline]
        return seen, _only(held, kept + repeated), _only(counts, repeated)


def _only(table, keys):
    # type: (Dict[str, Any], List[str]) -> Dict[str, Any]
    """The entries with these keys. In Jython, a dict comprehension would keep `table` in memory longer."""
    return dict(zip(keys, map(table.__getitem__, keys)))
