"""Pig does not move a call that has `deterministic=False`."""

import pytest

from pigunit_py import PigError

# Each says yes and no in turn. Moved above the FLATTEN, it would keep or drop a whole bag.
COINS = """
import itertools

flips = itertools.cycle([True, False])

@outputSchema("boolean", deterministic=False)
def coin(key):
    return next(flips)

@algebraic("boolean", deterministic=False)
class folded:
    initial = intermediate = staticmethod(lambda values: 0)
    final = staticmethod(coin)

@accumulator("boolean", deterministic=False)
class streamed:
    accumulate = final = staticmethod(lambda *values: values or coin(0))
"""
FLAT = """a = LOAD 'a' AS (key:int, tags:{(n:int)}, items:{(n:int)});
    flat = FOREACH a GENERATE key, tags, FLATTEN(items);"""
GIVEN = {"a": [(1, [(0,)], [(n,) for n in range(6)])]}


@pytest.mark.parametrize("call", ["py.coin(key)", "py.folded(tags)", "py.streamed(tags)", "defined(key)"])
def test_a_filter_stays_after_a_flatten(python3, call):
    script = f"""DEFINE defined org.pigkit.python3.NondeterministicUdf('f.py', 'coin');
        {FLAT} b = FILTER flat BY {call};"""
    assert [row[2] for row in python3(COINS, script, given=GIVEN)["b"]] == [0, 2, 4]


def test_an_aggregate_still_has_its_stages(python3):
    script = "a = LOAD 'a' AS (n:int); b = FOREACH (GROUP a BY n % 2) GENERATE group, py.folded(a.n);"
    assert python3(COINS, script, given={"a": list(range(80))})["b"] == [(0, True), (1, False)]


@pytest.mark.parametrize(
    ("adapter", "advice"),
    [
        ("python3.Udf", "so use org.pigkit.python3.NondeterministicUdf"),
        ("Udf", "coin: deterministic=False needs Python 3"),
    ],
)
def test_an_adapter_that_pig_could_move_is_refused(python3, adapter, advice):
    script = f"DEFINE coin org.pigkit.{adapter}('f.py', 'coin'); {FLAT} b = FILTER flat BY coin(key);"
    with pytest.raises(PigError, match=advice):
        python3(COINS, script, given=GIVEN)["b"]
