from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest

from pigkit.schema import parse_schema
from pigunit_py.errors import PigkitError
from pigunit_py.model import STORED, PigError

LOAD = "a= LOAD '/no/such/path'\n  AS (k:chararray, n:int);"
ROWS = [("x", 3), ("y", 1), ("x", 2)]


def test_every_type_crosses_both_ways(run):
    schema = (
        "b:boolean, i:int, l:long, f:float, d:double, s:chararray, y:bytearray, t:datetime, bi:biginteger, "
        "bd:bigdecimal, u:(n:long), g:{(s:chararray)}, m:map[long]"
    )
    moment = datetime(1969, 12, 31, 23, 0, 0, 5000, timezone(timedelta(hours=-5)))
    row = (True, -1, 2, 0.5, 0.1, "a\tb\n😀", b"\xff", moment, -(10**30), Decimal("1.10"))
    row += ((1,), [("",), (None,)], {"k": 1})
    given = [row, (None,) * len(row)]
    script = f"a = LOAD 'x' AS ({schema}); b = FOREACH a GENERATE *, l + u.n + m#'k', SIZE(s), GetHour(t);"
    relation = run(script, "b", given={"a": given}).relations["b"]
    assert relation.rows == [(*row, 4, 6, 23), (None,) * (len(row) + 3)]
    assert relation.schema[: len(row)] == parse_schema(schema)


@pytest.mark.parametrize(
    "load",
    [
        "LOAD 'db.table' USING org.apache.hive.hcatalog.pig.HCatLoader() AS (k:chararray, n:int)",
        "LOAD 'absent' USING JsonLoader() AS (k:chararray, n:int)",
        "LOAD 'absent' USING JsonLoader('k:chararray, n:int')",
        "LOAD 'hdfs://cluster/logs/*' AS (k:chararray, n:int)",
    ],
)
def test_a_replaced_load_needs_no_path_or_loader(rows, load):
    script = f"a = {load}; b = FOREACH (GROUP a BY k) GENERATE group, SUM(a.n);"
    assert rows(script, "b", given={"a": ROWS}) == [("x", 5), ("y", 1)]


def test_untyped_fields_are_cast_as_text(rows):
    assert rows("a = LOAD 'x'; b = FOREACH a GENERATE (int)$0 + 1;", "b", given={"a": [(b"41",)]}) == [(42,)]


def test_the_source_may_supply_a_schema(rows):
    given = {"a": lambda _: (parse_schema("n:long"), [(1,)])}
    assert rows("a = LOAD 'x' USING Absent(); b = FOREACH a GENERATE n + 1;", "b", given=given) == [(2,)]


def test_aliases_further_on_keep_their_field_names(rows):
    script = f"""{LOAD} g = GROUP a BY k; c = FOREACH g GENERATE group, SUM(a.n) AS total;
        j = JOIN c BY group, a BY k; out = FOREACH j GENERATE c::group, total + a::n;"""
    assert rows(script, "c", given={"g": [("k", [("k", 4), ("k", 5)])]}) == [("k", 9)]
    assert rows(script, "out", given={"j": [("k", 10, "k", 1)]}) == [("k", 11)]


def test_a_split_branch_and_a_macro_result(rows):
    script = f"""DEFINE same(r) RETURNS s {{ $s = FILTER $r BY true; }};
        {LOAD} SPLIT a INTO low IF n < 2, high OTHERWISE; other = same(a); both = UNION high, other;"""
    assert rows(script, "both", given={"high": [("h", 1)], "other": [("o", 2)]}) == [("h", 1), ("o", 2)]


def test_rows_go_into_the_first_definition_and_come_from_the_last(rows):
    script = f"{LOAD} a = FILTER a BY n > 1; STORE a INTO 'out'; exec; a = FOREACH a GENERATE n;"
    assert rows(script, "a", given={"a": ROWS}) == [(2,), (3,)]


def test_a_statement_replaces_an_alias(rows):
    script = f"{LOAD} b = FILTER a BY n > 100;"
    given = {"a": ROWS, "b": "b = FILTER a BY n == $N"}
    assert rows(script, "b", given=given, params={"N": "1"}) == [("y", 1)]
    with pytest.raises(PigkitError, match="does not define it"):
        rows(script, "b", given={"b": "c = FILTER a BY true;"})


def test_no_rows(rows):
    assert rows(f"{LOAD} b = DISTINCT a;", "b", given={"a": []}) == []


@pytest.mark.parametrize("using", ["merge", "replicated", "skewed"])
def test_given_rows_suit_special_joins(rows, using):
    script = f"{LOAD} b = LOAD 'y' AS (k:chararray); j = JOIN a BY k, b BY k USING '{using}';"
    assert rows(script, "j", given={"a": [("x", 1), ("y", 2)], "b": [("y",)]}) == [("y", 2, "y")]


@pytest.mark.parametrize("ending", ["", "STORE people INTO 'out';", "DUMP people; b = DISTINCT people;"])
def test_a_mistyped_alias_is_not_a_failure_of_the_script(run, ending):
    with pytest.raises(PigkitError, match=r"no alias 'poeple'. Did you mean 'people'") as raised:
        run(f"people = LOAD 'absent'; {ending}", given={"poeple": []})
    assert not isinstance(raised.value, PigError)
    with pytest.raises(PigkitError, match="no alias 'poeple'"):
        run(f"people = LOAD 'absent'; {ending}", "poeple")


def test_a_syntax_error_is_not_taken_for_a_missing_alias(run):
    with pytest.raises(PigError, match="line 1"):
        run("a = LOAD AS;", given={"a": []})


def test_line_numbers_survive_replacement(run):
    with pytest.raises(PigError, match="line 4"):
        run(f"{LOAD}\nSTORE a INTO 'out';\nb = FILTER a BY nope;", "b", given={"a": ROWS})


def test_an_error_in_the_rows_reaches_the_caller(run):
    with pytest.raises(ZeroDivisionError):
        run(LOAD, "a", given={"a": lambda _: 1 / 0})


def test_an_alias_is_read_before_the_script_moves_its_input(rows):
    script = "a = LOAD 'x' AS (n:int); b = FOREACH a GENERATE n + 1; STORE b INTO 'y';\nrmf x\nmv y x\n"
    assert rows(script, "a", files={"x": "1\n"}) == [(1,)]


def test_asking_for_an_alias_does_not_change_what_is_stored(run):
    script = f"{LOAD} s = ORDER a BY n DESC; top = LIMIT s 2; STORE top INTO 'out';"
    result = run(script, "s", STORED, given={"a": [("a", 1), ("b", 2), ("c", 3)]})
    assert result.relations["top"].rows == [("c", 3), ("b", 2)]
    assert next(result.stores[0].path.glob("part-*")).read_text() == "c\t3\nb\t2\n"


@pytest.mark.parametrize(
    "statement",
    [
        "SPLIT a INTO low IF n < 2, high OTHERWISE;",
        "DEFINE two(r) RETURNS x, y { $y = FILTER $r BY n < 2; $x = FILTER $r BY n > 1; };"
        "high, low = two(a);",
    ],
)
@pytest.mark.parametrize(
    ("given", "last"),
    [({"low": [(7,)]}, 2), ({"low": "low = LIMIT a 9;"}, 2), ({"low": [], "high": [(8,)]}, 8)],
)
def test_a_replaced_alias_does_not_become_the_last_relation(rows, statement, given, last):
    script = f"a = LOAD 'in' AS (n:int); {statement} b = FILTER @ BY n > 0;"
    assert rows(script, "b", files={"in": "1\n2\n"}, given=given) == [(last,)]


@pytest.mark.parametrize("command", ["explain", "illustrate"])
def test_a_script_that_is_only_shown_takes_no_given_rows(rows, command):
    load = "a = LOAD 'in' AS (n:int);"
    files = {"in": "1\n", "other.pig": load + "STORE a INTO 'out';"}
    assert rows(f"{command} -script other.pig\n{load}", "a", files=files, given={"a": [(5,)]}) == [(5,)]


def test_rows_are_found_under_any_name_of_part_files(rows):
    script = "SET mapreduce.output.basename 'day'; a = LOAD 'in' AS (n:int); STORE a INTO 'out';"
    assert rows(script, "a", files={"in": "1\n"}) == [(1,)]
