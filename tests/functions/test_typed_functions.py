"""Scalar functions, under USING jython and through org.pigkit.Udf."""

import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from pigunit_py import PigError
from pigunit_py.runtime import library

FILE = "authored/typed.py"
JAR = "REGISTER '$PIGKIT/pigkit.jar';"
NOON = datetime(2013, 1, 5, 12, 0, 0, 4000, UTC)


def generate(pig, definitions, expressions, schema="x:int", rows=((1,),)):
    script = f"{definitions} a = LOAD 'a' AS ({schema}); b = FOREACH a GENERATE {expressions};"
    return pig.run(script, given={"a": list(rows)}, aliases=["b"])["b"]


def test_a_declared_long_joins_deduplicates_and_adds(pig, define):
    script = """
        a = LOAD 'a' AS (x:int);
        names = LOAD 'names' AS (n:long, name:chararray);
        ones = FOREACH a GENERATE one(x);
        unique = DISTINCT ones;
        joined = JOIN ones BY n, names BY n USING 'replicated';
        sums = FOREACH joined GENERATE name, ones::n + 1L;"""
    given = {"a": [(1,), (2,)], "names": [(1, "one")]}
    run = pig.run(define(FILE, "one") + script, given=given, aliases=["unique", "sums"])
    assert run["unique"] == [(1,)]
    assert run["sums"] == [("one", 2), ("one", 2)]


def test_floats_and_datetimes_come_back_at_every_depth(pig, define):
    script = """
        a = LOAD 'a' AS (x:int);
        b = FOREACH a GENERATE half(x) AS h, noon(x) AS top, FLATTEN(deep(x));
        c = FOREACH b GENERATE h + 1f, GetHour(top), l + 1L, f + 1f, d, t.m#'k' + 1L, SUM(t.$1);"""
    run = pig.run(define(FILE, "half", "noon", "deep") + script, given={"a": [(1,)]}, aliases=["c"])
    assert run["c"] == [(1.5, 12, 2, 2.0, NOON, 2, 1.0), (1.5, 12, 3, 3.0, NOON, 3, 2.0)]


def test_the_rarer_types_come_back(pig, define):
    [row] = generate(pig, define(FILE, "rare"), "FLATTEN(rare(x))")
    midnight = datetime(2013, 1, 5, tzinfo=UTC)
    assert row == (5, Decimal("0.10"), b"\xff\x00", True, midnight, {"long": 2**40, "time": NOON, "n": 1})


def test_one_value_of_the_wrong_type_among_fitting_ones_is_converted(pig, define):
    [(row,)] = generate(pig, define(FILE, "nearly", "kinds"), "kinds(nearly(x))", "x:chararray", [("k",)])
    pair = "tuple(tuple(long) list(tuple(float)))"
    assert row == f"tuple(list(tuple(long) tuple(long)) list({pair} {pair}) dict(long) dict(unicode))"


def test_text_survives_in_any_script(pig, define):
    words = ["café", "Привет", "日本語", "😀"]
    rows = generate(pig, define(FILE, "texts"), "FLATTEN(texts(x))", "x:chararray", [(w,) for w in words])
    assert rows == [(word, "café", word) for word in words]


def test_arguments_are_pythons_own_values(pig, define):
    schema = (
        "u, i:int, l:long, f:float, b:boolean, d:datetime, bi:biginteger, bd:bigdecimal, "
        "g:{(d:datetime, u)}, t:(bd:bigdecimal), m:map[datetime], n:int"
    )
    time = datetime(2013, 1, 5, 23, 30, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    row = (b"x", 1, 1, 1.5, True, time, 10**30, Decimal(1), [(time, b"x")], (Decimal(1),), {"k": time}, None)
    definitions = define(FILE, "kinds", "next_day", "answer")
    [found] = generate(pig, definitions, "kinds(*), next_day(d), answer()", schema, [row])
    assert found == (
        "unicode int long float bool datetime long Decimal list(tuple(datetime unicode)) "
        "tuple(Decimal) dict(datetime) NoneType",
        time + timedelta(days=1),
        42,
    )
    assert found[1].utcoffset() == time.utcoffset()


def test_a_function_that_calls_another_gets_python_values(pig, define):
    assert generate(pig, define(FILE, "year_of_noon", "noon"), "year_of_noon(x), noon(x)") == [(2013, NOON)]


def test_a_schema_may_depend_on_the_input(pig, define):
    script = """
        a = LOAD 'a' AS (g:{(f:float, d:datetime, raw)}, l:long, text:chararray, n:int);
        b = FOREACH a GENERATE FLATTEN(numbered(g)), zero(l + n) AS z,
            same(text) AS t, same(UPPER(text)) AS u;
        unused = FOREACH a GENERATE same(l);
        c = FOREACH b GENERATE f + 1f, d, raw, i + 1L, z + 1L, t, u;"""
    given = {"a": [([(0.5, NOON, b"\xff")], 7, "é", 3)]}
    run = pig.run(define(FILE, "numbered", "zero", "same") + script, given=given, aliases=["c"])
    assert run["c"] == [(1.5, NOON, b"\xff", 1, 1, "é", "É")]


def test_a_schema_function_refuses_its_input_while_the_plan_is_built(pig, define):
    with pytest.raises(PigError, match=r"(?s)numbered.*expected a bag, found int"):
        generate(pig, define(FILE, "numbered"), "numbered(x)", rows=[])


def test_plans_that_run_one_after_another_may_call_for_different_types(pig, define):
    script = """a = LOAD 'a' AS (f:float, l:long);
        b = FOREACH a GENERATE same(f) + 1f; STORE b INTO '$OUTPUT/b'; exec;
        c = FOREACH a GENERATE same(l) + 1L; STORE c INTO '$OUTPUT/c';"""
    run = pig.run(define(FILE, "same") + script, given={"a": [(0.5, 7)]})
    assert (run["b"], run["c"]) == ([(1.5,)], [(8,)])


def test_uses_that_jython_cannot_tell_apart_name_the_adapter_that_can(pig):
    call = ("same(f) + 1f, same(d) + 1.0", "f:float, d:double", [(0.5, 0.25)])
    with pytest.raises(PigError, match=r"same: .*double or float.* DEFINE it with org\.pigkit\.Udf"):
        generate(pig, f"REGISTER '{FILE}' USING jython;", *call)
    assert generate(pig, f"{JAR} DEFINE same org.pigkit.Udf('{FILE}', 'same');", *call) == [(1.5, 1.25)]


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("int", "unfit: field 't.a' must be int, but is 2147483648"),
        ("long", "unfit: field 't.b.n' must be long, but is 9223372036854775808"),
        ("fields", r"unfit: field 't' must be .* but is \(1,\): it has 1 fields, not 2"),
        ("raise", r'(?s)typed.py", line \d+, in unfit.*ZeroDivisionError'),
    ],
)
def test_a_failure_names_the_function_and_the_cause(pig, define, case, message):
    with pytest.raises(PigError, match=message):
        generate(pig, define(FILE, "unfit"), "unfit(x)", "x:chararray", [(case,)])


def test_warnings_and_counters(pig, define):
    script = "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE noisy(n); STORE b INTO '$OUTPUT';"
    run = pig.run(define(FILE, "noisy") + script, given={"a": [(2,), (3,)]})
    assert run.counters["pigkit"] == {"seen": 5}
    assert any("café is closed" in warning for warning in run.warnings)
    assert any("UDF_WARNING_1 2 time" in warning for warning in run.warnings)


def test_options_come_from_define_and_a_call_may_have_no_arguments(pig):
    definitions = f"""{JAR}
        DEFINE two org.pigkit.Udf('{FILE}', 'shorten', 'width=2', 'dots=TRUE');
        DEFINE plain org.pigkit.Udf('{FILE}', 'shorten');
        DEFINE kinds org.pigkit.Udf('{FILE}', 'kinds');"""
    calls = "two(x) AS a, plain(x) AS b, plain(x, 1) AS c, kinds()"
    assert generate(pig, definitions, calls, "x:chararray", [("piglet",)]) == [("pi...", "pig", "p", "")]


@pytest.mark.parametrize(
    ("arguments", "call", "message"),
    [
        (f"'{FILE}', 'shorten', 'wide=2'", "f(x)", "there is no option 'wide'; the options are text, width"),
        (f"'{FILE}', 'shorten', 'width=é'", "f(x)", "option 'width' must be a whole number, not 'é'"),
        (f"'{FILE}', 'shorten', 'width=2'", "f(x, 3)", "'width' is given both as an option and in the call"),
        (f"'{FILE}', 'one'", "f(x, x)", r"expected the arguments \(x\), found 2"),
        (f"'{FILE}', 'on'", "f(x)", "no such function; it has: answer, deep"),
        (f"'{FILE}', '_numbered'", "f(x)", "it needs pigkit's @outputSchema"),
        ("'authored/folds.py', 'tally'", "f(x)", "it has @algebraic, so use org.pigkit.Aggregate"),
        ("'absent.py', 'one'", "f(x)", "There is no file 'absent.py'"),
        (f"'{FILE}'", "f(x)", r"Expected DEFINE name org.pigkit.Udf\('file.py', 'function'\)"),
    ],
)
def test_a_bad_define_fails_while_the_plan_is_built(pig, arguments, call, message):
    with pytest.raises(PigError, match=message):
        generate(pig, f"{JAR} DEFINE f org.pigkit.Udf({arguments});", call, rows=[])


def test_the_jar_alone_serves_a_cold_pig_in_a_folder_with_a_space_and_an_accent(tmp_path):
    folder = tmp_path / "my café"
    folder.mkdir()
    shutil.copy(library.build() / "pigkit.jar", tmp_path)
    # As Windows saves it.
    source = (
        "from pigkit import outputSchema\n@outputSchema('n:long')\ndef size(x):\n    return len(x + u'é')\n"
    )
    (folder / "größe.py").write_text(source, encoding="utf-8-sig", newline="\r\n")
    (folder / "in").write_text("a\nbcdefgh\n")
    (folder / "s.pig").write_text(
        f"""REGISTER '{tmp_path}/pigkit.jar'; REGISTER 'größe.py' USING jython AS u;
        DEFINE letters org.pigkit.Udf('größe.py', 'size');
        DEFINE mean org.pigkit.Aggregate('udfs/algebraic.py', 'geometric_mean');
        a = LOAD 'in'; b = FOREACH a GENERATE u.size($0), letters($0) AS m;
        c = FOREACH (GROUP b ALL) GENERATE ROUND(mean(b.n)), SUM(b.m); DUMP c;""",
        encoding="utf-8",
    )
    command = [sys.executable, "-m", "pigunit_py", "pig", "-x", "local", "s.pig"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stdout == "(4,10)\n", done.stderr


def test_a_byte_that_is_not_utf_8_takes_no_neighbour_with_it(pig, define):
    cells = [b"caf\xe9 au lait", b"\xc3a", b"\xf0\x9f\x98x\xf0\x9f\x98\x80", b"\xff\xc3\xa9", b"end\xe2\x82"]
    found = generate(pig, define(FILE, "unchanged"), "unchanged(x), (chararray) x", "x", cells)
    assert found == [(cell.decode("utf-8", "replace"),) * 2 for cell in cells]


def test_an_encoded_surrogate_is_replaced(pig, define):
    [(text,)] = generate(pig, define(FILE, "unchanged"), "unchanged(x)", "x", [b"a\xed\xa0\x80b"])
    assert text.replace("\ufffd", "") == "ab"


def test_half_a_character_arrives_as_pig_would_store_it(pig):
    definition = f"{JAR} DEFINE unchanged org.pigkit.Udf('{FILE}', 'unchanged');"
    assert generate(pig, definition, "unchanged(SUBSTRING(x, 0, 4))", "x:chararray", ["😀a😀"]) == [("😀a?",)]
