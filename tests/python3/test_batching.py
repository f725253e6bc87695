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


PICKY = """
@outputSchema("int")
def each(n):
    count("calls")
    if n == 55:
        warn("it got to 55")
    return {56: "no int"}.get(n, 1 // (57 - n))

@outputSchema("int", batch=True)
def together(ns):
    count("calls", len(ns))
    return [1 // (57 - n) for n in ns]
"""
HUNDRED = {"a": list(range(100))}


@pytest.mark.parametrize(
    "condition",
    [
        "py.each(n) >= 0",
        "py.together(n) >= 0",
        "ToDate((n < 56 ? '2020' : 'no date')) IS NOT NULL AND py.each(n) >= 0",
    ],
)
def test_a_row_past_a_limit_neither_fails_nor_counts(python3, condition):
    script = f"{LOAD} b = LIMIT (FILTER a BY {condition} AND 1 / (n < 55 ? 1 : 0) == 1) 55;"
    run = python3(PICKY, f"{script} STORE b INTO '$OUTPUT';", given=HUNDRED)
    assert run.stored() == list(range(55))
    assert run.counters["pigkit"] == {"calls": 55}
    assert not run.counters.get("org.apache.pig.PigWarning")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("each", r"(?s)each in f\.py.*no int.*The arguments were \(56\)"),
        ("together", r"(?s)ZeroDivisionError.*\(57\)"),
    ],
)
def test_a_row_before_a_limit_fails(python3, call, cause):
    with pytest.raises(PigError, match=cause):
        python3(PICKY, f"{LOAD} b = LIMIT (FILTER a BY py.{call}(n) >= 0) 58;", given=HUNDRED)["b"]


def test_small_groups_of_an_accumulator_go_together(python3):
    source = """
        @accumulator("int")
        class finished:
            so_far = []
            def accumulate(self, ns):
                pass
            def final(self):
                self.so_far.append(None)
                return len(self.so_far)

        @outputSchema("int")
        def latest(n):
            return len(finished.so_far)
    """
    # One at a time, it would have finished two groups when `latest` gets its first batch.
    script = f"""{LOAD} b = FOREACH (GROUP a BY n) GENERATE py.finished(a.n) AS n, COUNT(a);
        SET pigkit.python.batch 2; c = FOREACH (FILTER b BY n > 0) GENERATE n, py.latest(n);"""
    assert python3(source, script, given=TEN)["c"][0] == (1, 4)


def test_a_bag_too_large_to_hold_is_streamed_through_a_nested_filter(python3):
    script = """a = LOAD 'a' AS (key:int, n:int);
        b = FOREACH (GROUP a BY key) { c = FILTER a BY py.seen(n) > 2; GENERATE group, COUNT(c); };"""
    rows = "".join(f"{key}\t{n}\n" for key, size in enumerate([3, 45_000, 2]) for n in range(size))
    assert python3(BATCH_SIZE, script, {"a": rows})["b"] == [(0, 3), (1, 45_000), (2, 0)]
