"""Window functions, against DuckDB and exact arithmetic."""

import math
import random
import runpy
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from pigunit_py import PigError

WINDOWS = runpy.run_path(str(Path(__file__).parents[2] / "udfs/windows.py"))
INF, NAN = math.inf, math.nan
AS_SQL = {
    "row_number(s)": "row_number() OVER by_id",
    "row_rank(s, s.score)": "rank() OVER by_score",
    "dense_rank(s, s.score)": "dense_rank() OVER by_score",
    "row_rank(s, s.(score, id))": "rank() OVER by_id",
    "lag(s, s.word)": "lag(word) OVER by_id",
    "lag(s, s.n, 3, 7)": "lag(n, 3, 7) OVER by_id",
    "lead(s, s.x, 2)": "lead(x, 2) OVER by_id",
    "lead(s, s.word, 0)": "word",
    "running_sum(s, s.n)": "sum(n) OVER by_id",
    "running_sum(s, s.x)": "sum(x) OVER by_id",
    "running_mean(s, s.n)": "avg(n) OVER by_id",
    "moving_sum(s, s.n, 2)": "sum(n) OVER (by_id ROWS 2 PRECEDING)",
    "moving_sum(s, s.x, 0, -1)": "sum(x) OVER (by_id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)",
    "moving_mean(s, s.x, 3, 1)": "avg(x) OVER (by_id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING)",
}


def nested(calls):
    """Each call adds its column to what the one before it gave."""
    bag = "s"
    for call in calls:
        bag = "w." + call.replace("(s", f"({bag}", 1)
    return bag


@pytest.mark.parametrize("python", ["python3", "jython"])
def test_gives_what_duckdb_does(pig, python):
    import duckdb

    draw = random.Random(0)
    rows = []
    for id in range(150):
        values = draw.randrange(4), draw.randrange(-(2**55), 2**55), draw.gauss(0, 9), draw.choice("abé")
        rows.append((int(draw.expovariate(0.2)), id, *[None if draw.random() < 0.3 else x for x in values]))
    script = f"""REGISTER 'udfs/windows.py' USING {python} AS w;
        rows = LOAD 'rows' AS (key:int, id:int, score:int, n:long, x:double, word:chararray);
        found = FOREACH (GROUP rows BY key) {{
            s = ORDER rows BY score, id;
            GENERATE FLATTEN({nested(AS_SQL)});
        }};"""
    found = sorted(map(tuple, pig.run(script, given={"rows": rows}, aliases=["found"])["found"]))

    database = duckdb.connect()
    database.execute("CREATE TABLE t (key INT, id INT, score INT, n BIGINT, x DOUBLE, word TEXT)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)
    expected = database.execute(
        f"""SELECT *, {", ".join(AS_SQL.values())} FROM t
        WINDOW by_score AS (PARTITION BY key ORDER BY score NULLS FIRST),
            by_id AS (PARTITION BY key ORDER BY score NULLS FIRST, id) ORDER BY key, id"""
    ).fetchall()
    assert found == [tuple(pytest.approx(x) if type(x) is float else x for x in row) for row in expected]


def exact_sum(values, divisor):
    if not all(map(math.isfinite, values)):
        return sum(value for value in values if not math.isfinite(value))
    total = sum(map(Fraction, values)) / divisor
    return float(total) if abs(total) < 2**1024 - 2**970 else INF if total > 0 else -INF


@pytest.mark.parametrize("seed", range(30))
def test_each_window_is_rounded_once_whatever_came_before(seed):
    draw = random.Random(seed)
    usual = [None, 0.1, -0.3, 1e17, -1e17, 5e-324, 1.7e308, -1.7e308, draw.random()]
    values = draw.choices(usual + [INF, -INF, NAN] * (seed % 2), k=draw.randint(1, 30))
    before, after, bag = draw.choice([0, 1, 3, 2**40]), draw.choice([0, 2, 99]), list(zip(values))
    windows = [values[max(0, at - before) : at + after + 1] for at in range(len(values))]
    windows = [[value for value in window if value is not None] for window in windows]
    for name, divisor in [("moving_sum", lambda _: 1), ("moving_mean", len)]:
        expected = [exact_sum(window, divisor(window)) if window else None for window in windows]
        assert repr([row[1] for row in WINDOWS[name](bag, bag, before, after)]) == repr(expected)


@pytest.mark.parametrize("python", ["python3", "jython"])
def test_awkward_values_in_pig(pig, python):
    noon = datetime(2024, 5, 1, 12, tzinfo=UTC)
    large = Decimal("1" + "0" * 40)
    bag = [
        (1e300, NAN, 2**31 - 1, large, b"1.5", noon, [(1,)]),
        (1.0, NAN, 2**31 - 1, Decimal("-0.25"), None, noon.astimezone(timezone(timedelta(hours=2))), None),
        (2.0, 1.0, None, None, b"2", None, []),
    ]
    expected = {
        "moving_sum(s, s.x, 1)": [1e300, 1e300, 3.0],
        "moving_mean(s, s.nan, 0)": [NAN, NAN, 1.0],
        "row_rank(s, s.nan)": [1, 1, 3],
        "running_sum(s, s.i)": [2**31 - 1, 2**32 - 2, 2**32 - 2],
        "running_sum(s, s.d)": [large, *[Decimal("9" * 40 + ".75")] * 2],
        "running_sum(s, s.raw)": [1.5, 1.5, 3.5],
        "dense_rank(s, s.t)": [1, 1, 2],
        "lag(s, s.t, 2)": [None, None, noon],
        "lead(s, s.g, -1)": [None, [(1,)], None],
    }
    script = f"""REGISTER 'udfs/windows.py' USING {python} AS w;
        rows = LOAD 'rows'
            AS (s:{{(x:double, nan:double, i:int, d:bigdecimal, raw, t:datetime, g:{{(n:int)}})}});
        found = FOREACH rows GENERATE {nested(expected)};"""
    run = pig.run(script, given={"rows": [(bag,), ([],), (None,)]}, aliases=["found"])
    (found,), empty, null = run["found"]
    columns = dict(zip(expected, map(list, list(zip(*found))[7:])))
    nan = "moving_mean(s, s.nan, 0)"
    assert repr(columns.pop(nan)) == repr(expected.pop(nan))
    assert (columns, empty[0], null[0]) == (expected, [], None)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("running_sum(s, s.n)", "9223372036854775808"),
        ("running_sum(s, s.word)", "expected a number, found word:chararray"),
        ("lag(s, s)", "expected a bag with one column"),
        ("row_rank(s, 0)", "expected a bag, found int"),
        ("lag(s, TOBAG(1))", "found 2 rows and 1"),
        ("moving_sum(s, s.n, -2)", "preceding must be at least -1, not -2"),
        ("lag(s, s.n, 1.5)", "offset must be a whole number, not 1.5"),
    ],
)
def test_names_the_cause(pig, call, cause):
    script = f"""REGISTER 'udfs/windows.py' USING python3 AS w;
        rows = LOAD 'rows' AS (s:{{(n:long, word:chararray)}});
        found = FOREACH rows GENERATE w.{call};"""
    with pytest.raises(PigError, match=cause):
        pig.run(script, given={"rows": [([(2**63 - 1, "a"), (1, "b")],)]}, aliases=["found"])
