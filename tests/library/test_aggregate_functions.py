"""Aggregates against NumPy, SciPy and the standard library: on the combiner, and for any split."""

import math
import random
import runpy
import statistics
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy
import pytest
import scipy.stats

from pigkit.testing import check_algebraic
from pigunit_py import PigError

FILE = "udfs/algebraic.py"
JAR = "REGISTER '$PIGKIT/pigkit.jar';"
FUNCTIONS = runpy.run_path(str(Path(__file__).parents[2] / FILE))


def defines(**options):
    lines = [JAR]
    for name in [name for name, value in FUNCTIONS.items() if hasattr(value, "pigkit")]:
        arguments = "".join(f", '{option}'" for option in options.get(name, ()))
        lines.append(f"DEFINE {name} org.pigkit.Aggregate('{FILE}', '{name}'{arguments});")
    return "\n".join(lines)


def column(rows, at):
    return [row[at] for row in rows if row[at] is not None]


def whole(rows):
    return [row[:2] for row in rows if None not in row[:2]]


def by_count(values):
    return sorted(Counter(values).items(), key=lambda item: (-item[1], item[0]))


# Of rows (x, weight, label): the columns that each takes, and the answer.
ORACLES = {
    "variance": ([0], lambda rows: numpy.var(column(rows, 0))),
    "stddev": ([0], lambda rows: numpy.std(column(rows, 0))),
    "sample_variance": ([0], lambda rows: statistics.variance(column(rows, 0))),
    "sample_stddev": ([0], lambda rows: statistics.stdev(column(rows, 0))),
    "harmonic_mean": ([0], lambda rows: scipy.stats.hmean(column(rows, 0))),
    "weighted_mean": ([0, 1], lambda rows: statistics.fmean(*zip(*whole(rows)))),
    "vector_mean": ([0, 1], lambda rows: tuple(numpy.mean(whole(rows), axis=0))),
    "max_row": ([0, 2], lambda rows: max((x, label) for x, _, label in rows if x is not None)),
    "min_row": ([0, 2], lambda rows: min((x, label) for x, _, label in rows if x is not None)),
    "value_counts": ([2], lambda rows: by_count(column(rows, 2))),
    "mode": ([1], lambda rows: by_count(column(rows, 1))[0][0]),
    "approx_distinct": ([1, 2], lambda rows: len({row[1:] for row in rows if row[1] is not None})),
}


def generated(count, seed):
    draw = random.Random(seed)
    return [
        (
            draw.choice([None, *[draw.randint(1, 500) / 8] * 9]),
            draw.choice([None, *range(9)]),
            draw.choice("abcé"),
        )
        for _ in range(count)
    ]


def agrees(found, expected):
    return found == expected or found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", ORACLES)
def test_any_split_and_order_gives_the_answer(name):
    positions, oracle = ORACLES[name]
    rows = generated(200, 1)
    assert agrees(
        check_algebraic(FUNCTIONS[name], [tuple(row[at] for at in positions) for row in rows]), oracle(rows)
    )


@pytest.mark.parametrize("way", ["Aggregate", "jython", "python3"])
def test_through_pig(pig, way):
    sketch = f"DEFINE approx_distinct org.pigkit.Aggregate('{FILE}', 'approx_distinct');"
    groups = {0: generated(12, 2), 1: generated(5000, 3)}
    calls = [
        f"{name}(rows.({', '.join(f'${at + 1}' for at in used)}))" for name, (used, _) in ORACLES.items()
    ]
    run = pig.run(
        f"""{defines() if way == "Aggregate" else f"{JAR} REGISTER '{FILE}' USING {way};"}
        {sketch if way == "python3" else ""}
        rows = LOAD 'rows' AS (key:int, x:float, weight:long, label:chararray);
        found = FOREACH (GROUP rows BY key) GENERATE group, {", ".join(calls)};""",
        given={"rows": [(key, *row) for key, rows in groups.items() for row in rows]},
        aliases=["found"],
    )
    assert len(run["found"]) == 2
    for key, *found in run["found"]:
        for value, (name, (_, oracle)) in zip(found, ORACLES.items(), strict=True):
            assert agrees(value, oracle(groups[key])), name


def test_all_run_on_the_combiner(pig):
    names = [name for name, value in FUNCTIONS.items() if hasattr(value, "pigkit")]
    of_pairs = ("weighted_mean", "mutual_information")
    calls = [f"{name}({'rows' if name in of_pairs else 'rows.x'})" for name in names]
    run = pig.run(
        f"""{defines()} rows = LOAD 'rows' AS (x:double, y:double);
        found = FOREACH (GROUP rows ALL) GENERATE {", ".join(calls)}; EXPLAIN found;""",
        given={"rows": [(None, None)]},
        aliases=["found"],
    )
    assert run.stdout.partition("Combine Plan")[2].count("Aggregate$Intermediate") == len(names)
    of_nulls = {"value_counts": [(None, 1)], "approx_distinct": 0, "reservoir_sample": [(None,)]}
    assert run["found"] == [tuple(of_nulls.get(name) for name in names)]


def test_variance_is_steady_at_a_billion():
    draw = random.Random(4)
    values = [1e9 + draw.uniform(-1, 1) for _ in range(500)]
    assert check_algebraic(FUNCTIONS["variance"], values) == pytest.approx(
        statistics.pvariance(values), rel=1e-12
    )
    assert check_algebraic(FUNCTIONS["variance"], [1e9 + 0.1] * 100) == 0


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("variance", [3], 0),
        ("sample_stddev", [3], None),
        ("harmonic_mean", [1, 0, 2], 0),
        ("weighted_mean", [(1, 0), (2, 0)], None),
        ("max_row", [(math.nan, 1), (None, 2), (1.0, None), (1.0, 0)], (1.0, 0)),
        ("min_row", [(1, [(2,)], {"a": 1}), (1, [(1,)], {"a": 2})], (1, [(1,)], {"a": 2})),
        ("value_counts", [({"a": 1},), (None,), ({"a": 1},)], [({"a": 1}, 2), (None, 1)]),
        ("max_row", [(b"9",), (b"10",), (b"-20",)], (b"10",)),
        ("max_row", [((b"2020-01-02",),), ((None,),), ((b"2020-01-10",),)], ((b"2020-01-10",),)),
        ("value_counts", [], []),
        ("mode", [3, 2, 3, 2, None, None, None], 2),
        ("vector_mean", [((1, 2),), ((3, None),), (None,), ((2, 4),)], (1.5, 3.0)),
        ("vector_mean", [((None,),)], None),
        ("reservoir_sample", [], []),
        ("harmonic_mean", [math.nan, 0], 0),
        ("harmonic_mean", [math.inf, 2], 4),
        ("max_row", [("\uff21",), ("😀",)], ("\uff21",)),  # Pig sorts by UTF-16
        ("value_counts", [({"a": 1},), ({"a": "x"},)], [({"a": 1}, 1), ({"a": "x"}, 1)]),
    ],
)
def test_edge(name, rows, expected):
    assert check_algebraic(FUNCTIONS[name], rows) == expected


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        ("harmonic_mean", [math.nan, 0, -1], "no negative values, found -1"),
        ("weighted_mean", [(1, -2)], "no negative weights, found -2"),
        ("vector_mean", [((1, 2),), ((1, 2, 3),)], "one length, found 2 and 3"),
        ("approx_quantiles", [1, math.inf], "finite numbers, found inf"),
    ],
)
def test_bad_values(name, rows, cause):
    with pytest.raises(ValueError, match=cause):
        FUNCTIONS[name](rows)


@pytest.mark.parametrize(
    ("call", "options", "cause"),
    [
        ("variance(rows.label)", {}, "expected a number, found label:chararray"),
        ("max_row(rows)", {"max_row": ["position=2"]}, "no field 2"),
        ("approx_quantiles(rows.x)", {"approx_quantiles": ["fractions=50"]}, "from 0 to 1, found 50"),
    ],
)
def test_misuse_is_refused_before_any_row_is_read(pig, call, options, cause):
    script = f"""{defines(**options)} rows = LOAD 'rows' AS (x:double, label:chararray);
        found = FOREACH (GROUP rows ALL) GENERATE {call};"""
    with pytest.raises(PigError, match=cause):
        pig.run(script, given={"rows": []}, aliases=["found"])


def extreme_groups():
    draw = random.Random(7)
    groups = [[1e308] * 3, [1.7e308, 1.1e308], [5e-324] * 2, [1e-300, 1e300, 1.0], [1e154, 3e154] * 10]
    return groups + [[draw.uniform(1, 9) * 10.0**power for _ in range(20)] for power in range(-310, 308, 44)]


def as_double(fraction):
    return float(fraction) if fraction < 2**1024 else math.inf


# The standard library works these out exactly, in fractions.
EXACT = {
    "variance": lambda values: as_double(statistics.pvariance(map(Fraction, values))),
    "sample_stddev": statistics.stdev,
    "harmonic_mean": lambda values: float(len(values) / sum(1 / Fraction(x) for x in values)),
    "geometric_mean": statistics.geometric_mean,
    "weighted_mean": lambda values: float(sum(Fraction(x) ** 2 for x in values) / sum(map(Fraction, values))),
    "vector_mean": lambda values: (statistics.mean(values),),
}


def test_nothing_overflows_or_underflows_on_the_way_to_a_result_that_fits(pig):
    groups = extreme_groups()
    calls = [f"{name}(rows.{'(x, y)' if name == 'weighted_mean' else 'x'})" for name in EXACT]
    run = pig.run(
        f"""{defines()} rows = LOAD 'rows' AS (key:int, x:double, y:double);
        found = FOREACH (GROUP rows BY key) GENERATE group, {", ".join(calls)};""",
        given={"rows": [(key, x, x) for key, values in enumerate(groups) for x in values]},
        aliases=["found"],
    )
    for values, (_, *found) in zip(groups, sorted(run["found"]), strict=True):
        for (name, oracle), on_jython in zip(EXACT.items(), found):
            expected = pytest.approx(oracle(values), rel=1e-12, abs=0)
            rows = list(zip(values, values)) if name == "weighted_mean" else values
            assert (on_jython, check_algebraic(FUNCTIONS[name], rows)) == (expected, expected), (name, values)


def test_longs_keep_the_digits_that_a_double_would_lose(pig):
    values = [2**62 + n for n in range(41)]
    assert check_algebraic(FUNCTIONS["variance"], values) == pytest.approx((41**2 - 1) / 12)
    script = "rows = LOAD 'rows' AS (x:long); found = FOREACH (GROUP rows ALL) GENERATE variance(rows);"
    assert pig.run(defines() + script, given={"rows": values}, aliases=["found"])["found"] == [(140.0,)]


def test_a_number_is_one_value_however_it_is_written(pig, tmp_path):
    (tmp_path / "rows").write_text("1.0\t0.0\n1.00\t-0.0\n1E+2\t0.0\n100\t-0.0\n0.00\t0.0\n0\t-0.0\n" * 5)
    script = """REGISTER '$PIGKIT/udfs/filters.py' USING jython AS f;
        rows = LOAD 'rows' AS (d:bigdecimal, x:double);
        counts = FOREACH (GROUP rows ALL) GENERATE approx_distinct(rows.d), approx_distinct(rows.x),
            approx_distinct(rows), SIZE(value_counts(rows.d)), SIZE(value_counts(rows));
        kept = FOREACH rows GENERATE """ + ", ".join(f"f.sample_by_key((d, x), 0.5, {n})" for n in range(12))
    run = pig.run(defines() + script + ";", folder=tmp_path, aliases=["counts", "kept"])
    assert run["counts"] == [(3, 1, 3, 3, 3)]
    assert list(run["kept"])[::2] == list(run["kept"])[1::2]


def test_one_instant_in_two_zones_is_one_value(pig):
    noon = datetime(2024, 1, 1, 12, tzinfo=UTC)
    later = noon + timedelta(hours=1)
    times = [noon.astimezone(timezone(timedelta(hours=5))), noon, later] * 20
    run = pig.run(
        f"""{defines()} rows = LOAD 'rows' AS (time:datetime);
        found = FOREACH (GROUP rows ALL) GENERATE
            value_counts(rows), mode(rows), max_row(rows), approx_distinct(rows);""",
        given={"rows": [(time,) for time in times]},
        aliases=["found"],
    )
    assert run["found"] == [([(noon, 40), (later, 20)], noon, (later,), 2)]


def test_sketches_keep_their_stated_error_and_ignore_order(pig):
    draw = random.Random(5)
    values = [draw.choice([-1, 1, 1]) * draw.lognormvariate(0, 3) for _ in range(15000)] + [0.0] * 2000
    fractions = [0, 0.01, 0.25, 0.35, 0.5, 0.99, 1]
    options = {
        "approx_quantiles": ["fractions=" + ",".join(map(str, fractions))],
        "reservoir_sample": ["size=1000"],
    }
    run = pig.run(
        f"""{defines(**options)} rows = LOAD 'rows' AS (key:int, x:double);
        found = FOREACH (GROUP rows BY key) GENERATE
            approx_distinct(rows.x), approx_quantiles(rows.x), reservoir_sample(rows.x);""",
        given={"rows": [(0, x) for x in values] + [(1, x) for x in sorted(values)]},
        aliases=["found"],
    )
    shuffled, in_order = run["found"]
    distinct, quantiles, sample = shuffled
    assert shuffled == in_order
    assert distinct == pytest.approx(15001, rel=0.025)
    assert quantiles == pytest.approx(tuple(numpy.quantile(values, fractions, method="lower")), rel=0.01)
    assert (quantiles[0], quantiles[-1]) == (min(values), max(values))
    assert Counter(sample) <= Counter(zip(values)) and len(sample) == 1000
    assert sample.count((0.0,)) == pytest.approx(1000 * 2 / 17, abs=40)


def test_a_reservoir_gives_every_copy_the_same_chance():
    rows = [0] * 6 + [1] * 3 + [2, 3, 4]
    drawn = Counter(
        n for seed in range(3000) for (n,) in FUNCTIONS["reservoir_sample"](rows, size=4, seed=seed)
    )
    assert (
        scipy.stats.chisquare([drawn[n] for n in range(5)], [1000 * rows.count(n) for n in range(5)]).pvalue
        > 0.01
    )


def test_a_reservoir_stays_small_and_fair_when_it_must_drop_rows():
    reservoir = FUNCTIONS["reservoir_sample"].pigkit.new((), {"size": 200})
    rows = [(-1,) if n % 4 == 0 else (n,) for n in range(40000)]
    state = reservoir.initial([])
    for start in range(0, len(rows), 1000):
        state = reservoir.intermediate([state, reservoir.initial(rows[start : start + 1000])])
        assert len(state[1]) <= 6000
    assert reservoir.final(state) == FUNCTIONS["reservoir_sample"](rows, size=200)
    assert reservoir.final(state).count((-1,)) == pytest.approx(50, abs=20)


def test_a_sketch_without_the_jar_says_so_even_on_one_row(pig):
    with pytest.raises(PigError, match="sketches need the jar"):
        pig.call(FILE, "approx_distinct", [(1,)])


@pytest.mark.parametrize(
    "texts",
    [
        ["5", "NaN", "10"],
        ["5", "-Infinity", "Infinity", "10"],
        ["-9007199254740993", "-9007199254740992"],
        ["9999999999999999", "10000000000000000"],
    ],
)
def test_untyped_extremes_are_those_of_the_numbers_that_pig_stored(pig, texts):
    script = (
        "rows = LOAD 'rows' AS (x); ends = FOREACH (GROUP rows ALL) GENERATE min_row(rows), max_row(rows);"
    )
    run = pig.run(defines() + script, given={"rows": texts * 20}, aliases=["ends"])
    numbers = sorted((text for text in texts if text != "NaN"), key=Decimal)
    assert run["ends"] == [((numbers[0],), (numbers[-1],))]


@pytest.mark.parametrize(
    ("schema", "rows"),
    [
        ("x:chararray, y:chararray", [("a\tb", "c"), ("a", "b\tc")]),
        ("x:int, y:(z:chararray)", [(1, ("",)), (1, (None,))]),
        ("x:int, y:{(z:chararray)}", [(1, []), (1, [("",)]), (1, [("a\nb",)]), (1, [("a",), ("b",)])]),
        ("x:chararray, y:double", [(f"😀{n}", n / 7) for n in range(1000)]),
    ],
)
def test_few_distinct_rows_are_counted_exactly(pig, schema, rows):
    script = f"rows = LOAD 'rows' AS ({schema}); n = FOREACH (GROUP rows ALL) GENERATE approx_distinct(rows);"
    assert pig.run(defines() + script, given={"rows": rows * 2}, aliases=["n"])["n"] == [(len(rows),)]


def test_fractions_follow_the_bag_as_they_do_for_quantiles(pig):
    run = pig.run(
        """REGISTER '$PIGKIT/pigkit.jar'; REGISTER '$PIGKIT/udfs/algebraic.py' USING jython;
        rows = LOAD 'rows' AS (x:int);
        found = FOREACH (GROUP rows ALL) GENERATE
            approx_quantiles(rows, 0.5, 0.9), approx_quantiles(rows, '0.5', '0.9'),
            approx_quantiles(rows, 0, 0.5, 1), approx_quantiles(rows, '0.5,0.9', 0.001);""",
        given={"rows": range(11)},
        aliases=["found"],
    )
    assert run["found"] == [((5.0, 9.0), (5.0, 9.0), (0.0, 5.0, 10.0), (5.0, 9.0))]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("variance", [1], "variance: expected one bag and no options"),
        ("max_row", [0, 1], r"the options \(position\), found 2"),
        ("reservoir_sample", [0.1], "a number of rows"),
        ("reservoir_sample", ["some"], "'size' must be a whole number"),
    ],
)
def test_a_call_with_options_that_mean_nothing_is_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        FUNCTIONS[name]([(1,), (2,)], *options)
