"""Where calls are batched, and that they stay right where Pig or a function is awkward."""

import pytest

from pigunit_py import PigError

BATCH_SIZE = """
@outputSchema("int", batch=True)
def seen(values):
    return [len(values)] * len(values)
"""
TEN = {"a": [(n,) for n in range(10)]}
LOAD = "a = LOAD 'a' AS (n:int);"


@pytest.mark.parametrize(
    ("script", "sizes"),
    [
        ("b = FOREACH a GENERATE py.seen(n);", [10] * 10),
        ("SET pigkit.python.batch 4; b = FOREACH a GENERATE py.seen(n);", [4] * 8 + [2] * 2),
        ("SET pigkit.python.batch 0; b = FOREACH a GENERATE py.seen(n);", [1] * 10),
        ("b = FOREACH a GENERATE (n < 3 ? py.seen(n) : py.seen(py.seen(n)));", [3] * 3 + [7] * 7),
        ("b = FILTER a BY n > 5 AND py.seen(n) == 4;", [6, 7, 8, 9]),
        ("b = FOREACH (GROUP a BY py.seen(n)) GENERATE group;", [10]),
        ("b = FOREACH (GROUP a BY py.seen(n)) GENERATE group + COUNT(a);", [20]),
        ("b = FOREACH (GROUP a BY n % 5) GENERATE py.seen(a);", [5] * 5),
        ("b = FOREACH (GROUP a BY n % 2) { c = FILTER a BY py.seen(n) == 10; GENERATE COUNT(c); };", [5, 5]),
        ("b = FOREACH (GROUP a ALL) { c = FOREACH a GENERATE py.seen(n); GENERATE FLATTEN(c); };", [10] * 10),
        ("b = FOREACH (GROUP a BY n % 2) { c = ORDER a BY n; GENERATE py.seen(c); };", [2, 2]),
        ("b = LIMIT (FILTER a BY py.seen(n) == 2) 5;", [8, 9]),  # batches grow from one row
        ("b = STREAM (FILTER a BY py.seen(n) == 2) THROUGH `cat` AS (n:int);", [8, 9]),
        (
            "b = FOREACH (GROUP a BY n % 5) GENERATE py.seen(a);"
            " c = FOREACH (GROUP a BY n % 2) GENERATE py.seen(a); STORE c INTO '$OUTPUT/../c';",
            [5] * 5,
        ),
    ],
)
def test_how_many_rows_a_call_gets(python3, script, sizes):
    assert python3(BATCH_SIZE, f"{LOAD} {script} STORE b INTO '$OUTPUT';", given=TEN).stored() == sizes


def test_a_dump_that_pig_fetches_is_batched_from_its_second_row(python3, tmp_path):
    (tmp_path / "a").write_text("1\n2\n3\n4\n")
    script = f"{LOAD} b = FOREACH (LIMIT a 3) GENERATE n, py.seen(n); DUMP b;"
    assert python3(BATCH_SIZE, script).stdout == "(1,1)\n(2,2)\n(3,2)\n"


def test_a_call_that_pig_would_not_make_neither_fails_nor_counts(python3):
    source = """
        @outputSchema("int")
        def tenth(n):
            count("calls")
            return 10 // n
    """
    script = f"""{LOAD}
        b = FOREACH (FILTER a BY n == 0 OR py.tenth(n) > 2)
            GENERATE (n == 0 ? null : n) + py.tenth(n), (n != 0 ? py.tenth(n) : -1);
        STORE b INTO '$OUTPUT';"""
    run = python3(source, script, given=TEN)
    assert run["b"] == [(None, -1), (11, 10), (7, 5), (6, 3)]
    assert run.counters["pigkit"]["calls"] == 9 + 3 + 3


def test_a_random_condition_is_drawn_once(python3):
    source = "same = outputSchema('int')(lambda n: count('calls') or n)"
    run = python3(
        source,
        f"{LOAD} b = FOREACH a GENERATE (RANDOM() < 0.5 ? py.same(n) : -1); STORE b INTO '$OUTPUT';",
        given={"a": list(range(200))},
    )
    assert 50 < run.counters["pigkit"]["calls"] == sum(n >= 0 for (n,) in run["b"]) < 150


def test_a_function_may_fill_the_same_list_again(python3):
    source = """
        kept = []

        @outputSchema("{(n:int)}")
        def so_far(n):
            kept.append((n,))
            return kept

        row = [0]

        @outputSchema("{(n:int)}")
        def latest(n):
            row[0] = n
            return [row]
    """
    run = python3(source, f"{LOAD} b = FOREACH a GENERATE SIZE(py.so_far(n)), py.latest(n);", given=TEN)
    assert run["b"] == [(n + 1, [(n,)]) for n in range(10)]


def test_large_arguments_and_results_go_in_small_batches(python3):
    source = (
        BATCH_SIZE
        + """
@outputSchema("chararray")
def repeated(n):
    return str(n % 10) * 400_000

@outputSchema("chararray")
def reversed_text(text):
    return text[::-1]
"""
    )
    script = f"""{LOAD}
        texts = FOREACH a GENERATE n, py.repeated(n) AS text;
        b = FOREACH (FILTER texts BY text IS NOT NULL)
            GENERATE n, SUBSTRING(py.reversed_text(text), 399999, 400000), py.seen(text) AS seen;"""
    rows = python3(source, script, given={"a": list(range(50))})["b"]
    assert [row[:2] for row in rows] == [(n, str(n % 10)) for n in range(50)]
    assert max(row[2] for row in rows) <= 3


def test_a_batch_size_that_is_no_number_is_refused(python3):
    with pytest.raises(PigError, match=r"pigkit\.python\.batch is a number of rows"):
        python3(
            BATCH_SIZE, f"SET pigkit.python.batch off; {LOAD} b = FOREACH a GENERATE py.seen(n);", given=TEN
        )["b"]
