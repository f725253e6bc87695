import datetime
import decimal
from collections import Counter, defaultdict, deque

from java.lang import Throwable

from pigkit import accumulator, algebraic, count
from pigkit.schema import Field


def _count_batch():
    count("batches")
    calls = Throwable().stackTrace
    from_pig = [call.className.endswith("POUserFunc") for call in calls].index(True)
    if calls[from_pig - 1].methodName != "exec":
        count("in parts")


@algebraic("double")
class weighted_sum(object):
    def __init__(self, scale=1.0):
        if scale <= 0:
            raise ValueError("scale must be above 0")
        self.scale = scale

    def initial(self, values, weights):
        _count_batch()
        return sum(value * weight for value, weight in zip(values, weights))

    def intermediate(self, states):
        return sum(states)

    def final(self, state):
        return self.scale * state


@algebraic("{(value:chararray, n:long)}", empty=[])
class tally(object):
    def initial(self, values):
        return Counter(values)

    def intermediate(self, states):
        return sum(states, Counter())

    def final(self, state):
        return state.items()


class _Latest(object):
    def initial(self, rows):
        return max(rows)

    intermediate = initial

    def final(self, state):
        return state


@algebraic(lambda inputs: Field(None, "tuple", inputs[0].fields), rows=True)
class latest(_Latest):
    def final(self, state):
        assert isinstance(state[1], datetime.datetime)
        return state


@algebraic(lambda inputs: Field(None, "tuple", inputs[0].fields), rows=True, joda=True)
class latest_joda(_Latest):
    def final(self, state):
        assert state[1].getMillis()
        return state


@accumulator("long")
class visits(object):
    def __init__(self, gap=10):
        self.gap, self.last, self.visits = gap, None, 0

    def accumulate(self, times):
        _count_batch()
        for time in times:
            assert self.last is None or time >= self.last
            self.visits += self.last is None or time - self.last > self.gap
            self.last = time

    def final(self):
        return self.visits


AWKWARD = [float("inf"), 0.1 + 0.2, -(2**63), 2**70, 2**40 // 2**40, 1, True, None, b"\xff\n", {"k": {1}}]
AWKWARD += [b"\xc3\xa9\xf0\x9f\x98\x80".decode("utf-8"), decimal.Decimal("0.10"), float("nan")]


@algebraic("boolean")
class state_is_intact(object):
    def initial(self, values):
        return list(AWKWARD), deque("abc", 2)

    def intermediate(self, states):
        return states[0]

    def final(self, state):
        values, recent = state
        recent.append("d")
        return values[-2] is not AWKWARD[-2] and repr(values) == repr(AWKWARD) and list(recent) == ["c", "d"]


@algebraic("long")
class holds_a_lambda(object):
    def initial(self, values):
        return defaultdict(lambda: 0)

    def intermediate(self, states):
        return states[0]

    def final(self, state):
        return len(state)
