"""Aggregates and accumulators, in each of the ways that Pig can run them."""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from pigunit_py import PigError

FILE = "authored/folds.py"
JAR = "REGISTER '$PIGKIT/pigkit.jar';"


def aggregate(name, *options):
    return f"DEFINE {name} org.pigkit.Aggregate({', '.join(map(repr, (FILE, name, *options)))});"


def readings():
    """Groups on each side of the sizes at which the adapter changes its ways, and one of nulls alone."""
    chance = random.Random(0)
    rows = [
        (size, chance.choice([None, *range(9)]), chance.randint(1, 5))
        for size in (1, 2, 16, 17, 1024, 2500)
        for _ in range(size)
    ] + [(0, None, 1)] * 20
    chance.shuffle(rows)
    return rows


@pytest.mark.parametrize(
    ("setting", "beside", "combines", "accumulates"),
    [
        ("", "0", True, False),
        ("SET pig.exec.mapPartAgg true;", "0", True, False),
        ("SET pig.exec.nocombiner true; SET pig.accumulative.batchsize 700;", "0", False, True),
        ("", "SIZE(a) * 0", False, False),
    ],
)
def test_an_aggregate_gives_one_answer_however_pig_runs_it(pig, setting, beside, combines, accumulates):
    script = f"""{setting} {JAR} {aggregate("weighted_sum", "scale=0.5")} {aggregate("tally")}
        a = LOAD 'a' AS (key:int, value:int, weight:int);
        b = FOREACH (GROUP a BY key) GENERATE
            group, weighted_sum(a.(value, weight)), tally(a.value), {beside};
        EXPLAIN b;"""
    rows = readings()
    run = pig.run(script, given={"a": rows}, aliases=["b"])

    expected = []
    for key in {row[0] for row in rows}:
        known = [(value, weight) for group, value, weight in rows if group == key and value is not None]
        total = sum(value * weight for value, weight in known) / 2 if known else None
        expected.append((key, total, list(Counter(str(value) for value, _ in known).items()), 0))
    assert run["b"] == expected
    assert bool(re.search(r"(?s)Combine Plan.*Aggregate\$Intermediate", run.stdout)) == combines
    assert ("in parts" in run.counters["pigkit"]) == accumulates


def test_states_from_many_tasks_merge_and_python_is_called_once_a_batch(pig, tmp_path):
    for part in range(3):
        (tmp_path / f"part-{part}").write_text("1\t2\n" * 12_000)
    script = f"""SET pig.splitCombination false; {JAR} {aggregate("weighted_sum")}
        a = LOAD '$INPUT' AS (value:int, weight:int);
        b = FOREACH (GROUP a ALL) GENERATE weighted_sum(a);
        STORE b INTO '$OUTPUT';"""
    run = pig.run(script, input=tmp_path)
    assert run["b"] == [(72_000.0,)]
    assert 36 <= run.counters["pigkit"]["batches"] < 100


def test_a_state_may_hold_whole_rows(pig, define):
    start = datetime(2013, 1, 5, tzinfo=UTC)
    rows = [(n, start + timedelta(hours=n), n / 4, b"\xff", {"k": n}) for n in range(40)]
    script = """a = LOAD 'a' AS (n:long, time:datetime, f:float, raw, m:map[long]);
        b = FOREACH (GROUP a ALL) GENERATE latest(a), latest_joda(a);"""
    definitions = define(FILE, "latest", "latest_joda", adapter="Aggregate")
    assert pig.run(definitions + script, given={"a": rows}, aliases=["b"])["b"] == [(rows[-1], rows[-1])]


def test_null_and_empty_bags(pig, define):
    both = {define(FILE, "tally", adapter="Aggregate"), define(FILE, "visits", adapter="Accumulate")}
    definitions = "".join(both)
    script = "a = LOAD 'a' AS (g:{(n:int)}); b = FOREACH a GENERATE tally(g) AS t, visits(g) AS v;"
    run = pig.run(definitions + script, given={"a": [(None,), ([],), ([(None,)],), ([(5,)],)]}, aliases=["b"])
    assert run["b"] == [(None, None), ([], 0), ([], 0), ([("5", 1)], 1)]


def test_under_jython_options_follow_the_bag(pig):
    assert pig.call(FILE, "weighted_sum", [(1, 2), (None, 9), (3, 4)], 0.5) == 7.0
    assert pig.call(FILE, "visits", [(0,), (2,), (3,)], 1) == 2


def test_an_accumulator_gets_each_group_in_order_and_in_parts(pig):
    times = [(user, time) for user, step in (("slow", 3), ("fast", 1)) for time in range(0, 4500, step)]
    random.Random(0).shuffle(times)
    script = f"""SET pig.accumulative.batchsize 700; {JAR}
        DEFINE visits org.pigkit.Accumulate('{FILE}', 'visits', 'gap=2');
        a = LOAD 'a' AS (user:chararray, time:long);
        b = FOREACH (GROUP a BY user) {{
            ordered = ORDER a BY time;
            GENERATE group, visits(ordered.time);
        }}"""
    run = pig.run(script, given={"a": times}, aliases=["b"])
    assert run["b"] == [("slow", 1500), ("fast", 1)]
    assert "in parts" in run.counters["pigkit"]


@pytest.mark.parametrize(
    ("options", "call", "message"),
    [
        (["scale=-1"], "a", "scale must be above 0"),
        ([], "a.x", r"expected a bag with the columns \(values, weights\), found 1"),
        ([], "a.x, a.y", r"expected one bag, such as rows.x or rows.\(x, y\), found \(bag, bag\)"),
    ],
)
def test_a_bad_use_fails_while_the_plan_is_built(pig, options, call, message):
    script = f"""{JAR} {aggregate("weighted_sum", *options)}
        a = LOAD 'a' AS (x:int, y:int); b = FOREACH (GROUP a ALL) GENERATE weighted_sum({call});"""
    with pytest.raises(PigError, match=message):
        pig.run(script, given={"a": []}, aliases=["b"])


def test_an_error_in_the_combiner_fails_the_job_with_its_cause(pig):
    script = f"""{JAR} DEFINE mean org.pigkit.Aggregate('udfs/algebraic.py', 'geometric_mean');
        a = LOAD 'a' AS (x:int); b = FOREACH (GROUP a ALL) GENERATE mean(a);"""
    with pytest.raises(PigError, match=r"geometric_mean takes no negative values, but found -3\.0"):
        pig.run(script, given={"a": [(x,) for x in range(-3, 50) if x not in (-2, -1)]}, aliases=["b"])


def test_a_state_crosses_between_tasks_unchanged(pig):
    script = f"""{JAR} {aggregate("state_is_intact")}
        a = LOAD 'a' AS (x:int); b = FOREACH (GROUP a ALL) GENERATE state_is_intact(a);"""
    assert pig.run(script, given={"a": [(1,)] * 20}, aliases=["b"])["b"] == [(True,)]


def test_a_state_that_does_not_pickle_is_named_as_the_cause(pig):
    script = f"""{JAR} {aggregate("holds_a_lambda")}
        a = LOAD 'a' AS (x:int); b = FOREACH (GROUP a ALL) GENERATE holds_a_lambda(a);"""
    with pytest.raises(PigError, match=r"holds_a_lambda .*its state must pickle.*<lambda>"):
        pig.run(script, given={"a": [(1,)] * 20}, aliases=["b"])


def test_an_aggregate_of_a_nested_distinct_and_of_rows_with_no_schema(pig, tmp_path):
    (tmp_path / "rows").write_text("k\t2\n" * 20 + "k\t8\n")
    script = f"""{JAR} DEFINE mean org.pigkit.Aggregate('udfs/algebraic.py', 'geometric_mean');
        a = LOAD '$INPUT';
        b = FOREACH (GROUP a BY $0) {{ once = DISTINCT a.$1; GENERATE mean(once); }}
        c = FOREACH (GROUP a ALL) GENERATE mean(a.$1);"""
    run = pig.run(script, input=tmp_path, aliases=["b", "c"])
    assert run["b"] == [(4.0,)]
    assert run["c"] == [(2 ** (23 / 21),)]


def test_a_decorated_class_can_use_its_name_and_have_subclasses(pig, define):
    file = "authored/heirs.py"
    both = {
        define(file, "capped", "halved", adapter="Aggregate"),
        define(file, "above", "not_above", adapter="Accumulate"),
    }
    script = """a = LOAD 'a' AS (x:int);
        b = FOREACH (GROUP a ALL) GENERATE capped(a) AS c, halved(a) AS h;
        c = FOREACH (GROUP a ALL) GENERATE above(a) AS y, not_above(a) AS n;"""
    run = pig.run("".join(both) + script, given={"a": range(40)}, aliases=["b", "c"])
    total = 2 * (45 + 30 * 10)
    assert run["b"] == [(total, (total + 1) / 2)]
    assert run["c"] == [(139, 99)]


def test_a_registered_file_may_use_its_classes_and_hand_on_imported_ones(pig, tmp_path):
    assert pig.call("authored/heirs.py", "limit") == 16
    (tmp_path / "lineage.py").write_text(
        "from pigkit import algebraic\n@algebraic('long')\n"
        "class capped(object):\n    initial = intermediate = lambda self, xs: sum(xs)\n    final = int\n"
    )
    (tmp_path / "front.py").write_text("from lineage import capped")
    script = """REGISTER 'front.py' USING jython;
        a = LOAD 'a' AS (x:int); b = FOREACH (GROUP a ALL) GENERATE capped(a);"""
    assert pig.run(script, given={"a": [1, 2]}, aliases=["b"], folder=tmp_path)["b"] == [(3,)]


def test_text_that_follows_the_bag_takes_the_type_of_the_default(pig):
    assert pig.call(FILE, "visits", [(0,), (2,), (3,)], "1") == 2


def test_a_large_group_that_is_skipped_leaves_nothing_for_the_next(pig):
    script = f"""{JAR} {aggregate("tally")} DEFINE visits org.pigkit.Accumulate('{FILE}', 'visits');
        a = LOAD 'a' AS (user:chararray, time:long);
        b = FOREACH (GROUP a BY user) GENERATE
            (group == 'bot' ? null : tally(a.user)), (group == 'bot' ? -1L : visits(a.time));"""
    run = pig.run(script, given={"a": [("bot", 9)] * 1500 + [("zoe", 1)] * 3}, aliases=["b"])
    assert run["b"] == [(None, -1), ([("zoe", 3)], 1)]
