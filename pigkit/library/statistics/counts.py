"""How often each value occurs."""

from __future__ import absolute_import

from operator import itemgetter

from pigkit.library.comparing import (
    Row,
    counted,
    keys,
    order,
    pick,
)
from pigkit.type_names import Any, Dict, Sequence, Tuple  # noqa: F401

Tally = Tuple[Dict[Any, int], Dict[Any, Row]]


class Counts(object):
    """A state is two dicts: each key's count, and each key's row where the row cannot be its own key."""

    def initial(self, rows):
        # type: (Any) -> Tally
        row_keys = keys(rows)
        return counted(row_keys), {} if row_keys is rows else dict(zip(row_keys, rows))

    def intermediate(self, states):
        # type: (Sequence[Tally]) -> Tally
        smaller = sorted(states, key=lambda state: len(state[0]))
        totals, originals = smaller.pop()
        get = totals.get
        for counts, its_originals in smaller:
            originals.update(its_originals)
            for key, count in counts.items():
                totals[key] = get(key, 0) + count
        return totals, originals

    def final(self, state):
        # type: (Tally) -> Any
        counts, originals = state
        found = [(originals.get(key) or key) + (count,) for key, count in counts.items()]
        found.sort(key=order)
        found.sort(key=itemgetter(-1), reverse=True)
        return found


class Mode(Counts):
    def initial(self, values):
        # type: (Any) -> Tally
        return Counts.initial(self, list(zip(values)))

    def final(self, state):
        # type: (Tally) -> Any
        counts, originals = state
        most = max(counts.values())
        return pick(min, [originals.get(key) or key for key, count in counts.items() if count == most])[0]
