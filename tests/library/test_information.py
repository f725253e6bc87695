"""Entropy and mutual information, against SciPy and scikit-learn."""

import math
import random
import runpy
from collections import Counter
from pathlib import Path

import pytest

from pigkit.testing import check_algebraic

AGGREGATES = runpy.run_path(str(Path(__file__).parents[2] / "udfs/algebraic.py"))
entropy, mutual_information = AGGREGATES["entropy"], AGGREGATES["mutual_information"]


@pytest.mark.parametrize("python", ["python3", "jython"])
def test_gives_what_scipy_and_scikit_learn_do(pig, python):
    from scipy import stats
    from sklearn.metrics import mutual_info_score

    draw = random.Random(0)
    rows = [
        (draw.randrange(4), x, draw.choice(["a", "é", "xyz"[(x or 0) % 3], None]))
        for x in draw.choices([None, 1, 2, 3, 2**40], k=2000)
    ]
    script = f"""REGISTER 'udfs/algebraic.py' USING {python} AS agg;
        rows = LOAD 'rows' AS (key:int, x:long, y:chararray);
        found = FOREACH (GROUP rows BY key) GENERATE
            group, agg.entropy(rows.x), agg.entropy(rows.(x, y), 2), agg.mutual_information(rows.(x, y));"""
    found = pig.run(script, given={"rows": [*rows, (4, None, "a")]}, aliases=["found"])["found"]

    expected = []
    for key in range(4):
        known = [(x, y) for each, x, y in rows if each == key and x]
        pairs = [pair for pair in known if pair[1]]
        single = stats.entropy(list(Counter(x for x, _ in known).values()))
        joint = stats.entropy(list(Counter(pairs).values()), base=2)
        expected.append(pytest.approx((key, single, joint, mutual_info_score(*zip(*pairs))), rel=1e-12))
    assert sorted(map(tuple, found)) == [*expected, (4, None, None, None)]


def test_any_split_gives_one_answer_and_nans_are_one_value():
    rows = [(float("nan"), 0.0), (float("nan"), -0.0), (1.0, 5.0), (1.0, 5.0), (None, 7.0)]
    assert check_algebraic(entropy, rows, base=2) == 1
    assert check_algebraic(mutual_information, rows) == pytest.approx(math.log(2))


def test_no_information_is_exactly_zero():
    assert repr(entropy(["a"] * 3)) == "0.0"
    assert mutual_information([(x, y) for x in "aab" for y in range(7)]) == 0


@pytest.mark.parametrize("base", [1, 0, None, math.nan])
def test_refuses_a_base_that_has_no_logarithms(base):
    with pytest.raises(ValueError, match="the base must be above 1"):
        entropy(["a"], base)
