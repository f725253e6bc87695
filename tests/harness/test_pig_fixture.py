import datetime
import decimal

import pytest

from pigunit_py import PigError, PigkitError, assert_rows

TOTALS = """
sales = LOAD '/no/such/path' AS (fruit:chararray, sold:int);
big = FILTER sales BY sold >= $LEAST;
totals = FOREACH (GROUP big BY fruit) GENERATE group AS fruit, SUM(big.sold) AS sold;
best = ORDER totals BY sold DESC;
STORE totals INTO '$OUTPUT/totals' USING PigStorage(',');
STORE big INTO '/production/big';
"""
SALES = [("apple", 3), ("pear", 9), ("apple", 4), ("fig", 1)]


@pytest.fixture(scope="module")
def run(pig):
    return pig.run(TOTALS, params={"LEAST": 2}, given={"sales": SALES}, aliases=["best"])


def test_rows_are_python_values_under_the_schema(run):
    assert sorted(run["totals"]) == [("apple", 7), ("pear", 9)]
    assert [str(field) for field in run.schema("totals")] == ["fruit:chararray", "sold:long"]
    assert run["totals"].columns == ["fruit", "sold"]
    assert "best" in run and "worst" not in run


def test_order_counts_only_after_order_by(run):
    assert run["totals"] == [("pear", 9), ("apple", 7)] == run["best"]
    assert run["totals"] == [("apple", 7), ("pear", 9)] != run["best"]
    assert_rows(run["best"], [("apple", 7), ("pear", 9)], ordered=False)
    with pytest.raises(AssertionError, match="wrong order, first at row 1"):
        assert_rows(run["best"], [("apple", 7), ("pear", 9)])


@pytest.mark.parametrize(
    "wrong",
    [
        [],
        [("apple", 7)],
        [("apple", 7), ("pear", 9), ("pear", 9)],
        [("apple", "7"), ("pear", 9)],
        [("apple", 7.5), ("pear", 9)],
        [("apple",), ("pear",)],
        [{"fruit": "apple"}, {"fruit": "pear"}],
        [("apple", pytest.approx(8)), ("pear", 9)],
        None,
    ],
)
def test_wrong_rows_are_unequal(run, wrong):
    assert not run["totals"] == wrong  # noqa: SIM201
    assert run["totals"] != wrong


def test_other_ways_to_write_rows(run, tmp_path):
    assert run["totals"] == [{"fruit": "apple", "sold": 7}, {"sold": 9, "fruit": "pear"}]
    assert run["best"].select("fruit") == ["pear", "apple"]
    assert run["best"].select("fruit") != ["apple", "pear"]
    assert run["best"] == [("pear", pytest.approx(9.1, abs=0.2)), ("apple", 7)]
    (tmp_path / "totals.csv").write_text("sold\n9\n7\n")
    assert_rows(run["totals"], tmp_path / "totals.csv")


def test_what_was_stored(run):
    assert run.stored("totals") == [("pear", 9), ("apple", 7)]
    assert sorted(run.stored_text("totals").splitlines()) == ["apple,7", "pear,9"]
    assert run.stored("/production/big") == SALES[:3]
    assert [store.alias for store in run.stores] == ["totals", "big"]
    with pytest.raises(PigkitError, match="Did you mean 'totals'"):
        run.stored("total")


def test_only_an_alias_not_yet_fetched_runs_the_script_again(pig, tmp_path):
    script = (
        f"a = LOAD 'x' AS (n:int); b = LIMIT a 9; c = LIMIT a 9; sh touch {tmp_path}/ran\nSTORE b INTO 'b';"
    )
    run = pig.run(script, given={"a": [1]}, allow=["sh"])
    (tmp_path / "ran").unlink()
    assert run["b"] == [(1,)] and not (tmp_path / "ran").exists()
    assert run["c"] == [(1,)] and (tmp_path / "ran").exists()


def test_mistyped_names_get_a_suggestion(pig, run):
    with pytest.raises(PigkitError, match="Did you mean 'totals'"):
        run["totls"]
    with pytest.raises(PigkitError, match="Did you mean 'sales'"):
        pig.run(TOTALS, params={"LEAST": 2}, given={"sale": SALES})
    with pytest.raises(PigkitError, match="Did you mean 'sold'"):
        run["totals"].select("solt")


def test_a_given_value_must_fit_its_column(pig):
    with pytest.raises(PigkitError, match=r"given\['sales'\], row 2: column sold: int cannot hold 'many'"):
        pig.run(TOTALS, params={"LEAST": 2}, given={"sales": [("a", 1), ("b", "many")]})


def test_every_type_goes_in_and_comes_out(pig):
    schema = (
        "b:boolean, i:int, l:long, f:float, d:double, bi:biginteger, bd:bigdecimal, t:datetime, "
        "c:chararray, u:bytearray, tu:(x:int, y:chararray), ba:{(x:double)}, m:map[int]"
    )
    noon = datetime.datetime(2013, 1, 5, 12, tzinfo=datetime.UTC)
    scalars = (True, -1, 2**62, 0.5, 0.1, 10**30, decimal.Decimal("1.10"), noon, "a\tb\né", b"\xff")
    rows = [(*scalars, (1, ""), [(1.5,), (None,)], {"k": 1}), (None,) * 13]
    assert list(pig.run(f"a = LOAD 'x' AS ({schema});", given={"a": rows})["a"]) == rows


def test_an_alias_is_replaced_by_a_statement_a_file_or_rows_with_a_schema(pig, tmp_path):
    (tmp_path / "a.txt").write_text("1|one\n")
    (tmp_path / "b.csv").write_text("n:int,name\n1,uno\n")
    (tmp_path / "least.params").write_text("LEAST = 1\n")
    script = """
    a = LOAD '/prod/a' AS (n:int, name:chararray); b = LOAD '/prod/b'; c = LOAD '/prod/c';
    joined = JOIN a BY n, b BY n, c BY n;
    names = FOREACH (FILTER joined BY a::n >= $LEAST) GENERATE a::name, b::name, c::name;
    """
    given = {
        "a": "a = LOAD 'a.txt' USING PigStorage('|') AS (n:int, name:chararray);",
        "b": tmp_path / "b.csv",
        "c": [(1, "eins")],
    }
    schemas = {"c": "n:int, name:chararray"}
    run = pig.run(script, given=given, schemas=schemas, folder=tmp_path, param_files=["least.params"])
    assert list(run["names"]) == [("one", b"uno", "eins")]


def test_untyped_fields_take_text_and_numbers(pig):
    script = "a = LOAD 'x'; b = FOREACH a GENERATE $0, (int)$1 + 1, $1;"
    assert pig.run(script, given={"a": [("x", 1), ("y", "2")]})["b"] == [("x", 2, 1), ("y", 3, "2")]


def test_warnings_and_input(pig, tmp_path):
    (tmp_path / "numbers").write_text("1\nx\n")
    run = pig.run("a = LOAD '$INPUT' AS (n:int);", input=tmp_path / "numbers")
    assert run["a"] == [(1,), (None,)]
    assert any("FIELD_DISCARDED_TYPE_CONVERSION_FAILED" in warning for warning in run.warnings)


def test_an_error_has_its_cause_and_a_log_that_lasts(pig, tmp_path_factory):
    with pytest.raises(PigError, match="nowhere") as caught:
        pig.run("a = LOAD 'x' AS (n:int); b = FOREACH a GENERATE nowhere; DUMP b;")
    assert caught.value.log.is_file() and caught.value.log.is_relative_to(tmp_path_factory.getbasetemp())


def test_call_runs_a_function_in_jython(pig, tmp_path):
    udfs = tmp_path / "my udfs" / "udfs.py"
    udfs.parent.mkdir()
    udfs.write_text(
        "import sys\n"
        "@outputSchema('p:chararray')\n"
        "def platform(): return sys.platform[:4]\n"
        "@outputSchema('t:(total:long, words:{(word:chararray)})')\n"
        "def summary(bag, options, extra):\n"
        "    return sum(n for n, _ in bag) + options['add'], [(w + options['end'],) for _, w in bag]\n"
        "@outputSchema('n:int')\n"
        "def broken(n): return 1 // n\n"
    )
    assert pig.call(udfs, "platform") == "java"
    bag = [(1, "a"), (2**40, "é")]
    assert pig.call(udfs, "summary", bag, {"add": 1, "end": "!"}, None) == (2**40 + 2, [("a!",), ("é!",)])
    with pytest.raises(PigError, match="ZeroDivisionError"):
        pig.call(udfs, "broken", 0)
    with pytest.raises(PigError, match=r"^udfs.py: .*absent"):
        pig.call(udfs, "absent")


def test_in_and_count_compare_as_equality_does(pig):
    script = "a = LOAD 'x' AS (name, x:double); b = FOREACH a GENERATE name, x + 0.2 AS x;"
    rows = pig.run(script, given={"a": [("bo", 0.1), ("bo", 0.1), ("al", None)]})["b"]
    assert ("bo", 0.3) in rows and {"name": "al"} in rows and "al" in rows.select("name")
    assert ("bo", 0.4) not in rows and (b"bo", pytest.approx(0.3)) in rows
    assert rows.count(("bo", 0.3)) == 2 and {"name": "cy"} not in rows
    with pytest.raises(PigkitError, match=r"other columns are not null.*select\('name'\)"):
        assert {"name": "bo"} not in rows
    with pytest.raises(PigkitError, match="cannot hold 'bo'"):
        assert "bo" not in rows


def test_a_store_is_found_only_where_it_still_is(pig):
    script = (
        "a = LOAD 'x' AS (n:int); STORE a INTO 'kept'; STORE a INTO 'file:///prod/abs';"
        "STORE a INTO 'draft';\nmv draft final\n"
    )
    run = pig.run(script, given={"a": [1]})
    for location in ("kept", "./kept", "/prod/abs", "file:///prod/abs"):
        assert run.stored(location) == [1]
    with pytest.raises(PigkitError, match="moved or removed what it stored in 'draft'"):
        run.stored("draft")
    with pytest.raises(PigkitError, match="no STORE"):
        run.stored("$OUTPUT/kept")
    with pytest.raises(PigkitError, match=r"Known names: \./draft, \./kept, /prod/abs\.$"):
        run.stored("zzz")


def test_whole_numbers_among_fractions_are_numbers(pig, tmp_path):
    (tmp_path / "day=1").mkdir()
    (tmp_path / "day=1" / "a.jsonl").write_text('{"x": 10}\n{"x": 2.5}\n')
    run = pig.run("a = LOAD 'x'; b = ORDER a BY x;", given={"a": "day=1/a.jsonl"}, folder=tmp_path)
    assert list(run["b"]) == [(2.5,), (10.0,)]
    (tmp_path / "total.py").write_text(
        "@outputSchema('x:double')\ndef total(bag): return sum(x for x, in bag)"
    )
    assert pig.call(tmp_path / "total.py", "total", [(10,), (2.5,)]) == 12.5


@pytest.mark.parametrize("key", ["first name", 1])
def test_a_key_that_is_to_name_a_column_must_be_able_to(pig, key):
    with pytest.raises(PigkitError, match=f"row 1: Pig cannot call a column {key!r}"):
        pig.run("a = LOAD 'x';", given={"a": [{key: 1}]})


def test_an_unusable_script_or_parameter_file_is_named(pig, tmp_path):
    (tmp_path / "bad.params").write_text("N 2\n")
    with pytest.raises(PigkitError, match=r"bad\.params: .*line 1"):
        pig.run("a = LOAD 'x';", param_files=tmp_path / "bad.params")
    with pytest.raises(PigkitError, match="is a folder"):
        pig.run(tmp_path, given={"a": []})
    with pytest.raises(PigkitError, match="line 2 holds half of a surrogate pair"):
        pig.run("\n-- \ud800")
