"""The model of a script. Expected places are counted in each test's own text."""

import random

import pytest

from pigunit_py import plugin
from pigunit_py.engine import describing
from pigunit_py.model import Job, StandIn
from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.model import Command
from pigunit_py.script.scan import Script


@pytest.fixture
def engine(pig, pytestconfig):
    return plugin.session_of(pytestconfig).engine


@pytest.fixture
def describe(engine, tmp_path):
    def describe(text, files=(), **options):
        for name, content in {"s.pig": text, **dict(files)}.items():
            (tmp_path / name).write_bytes(content.encode())
        return describing.describe(engine, Job(script=tmp_path / "s.pig", folders=[tmp_path], **options))

    return describe


def named(model, alias):
    return [each for each in model.operators if each.alias == alias and each.node][-1]


def place(span):
    return span.path.name, span.line, span.column, span.text


def test_operators_have_types_and_expressions_even_if_they_reach_no_store(describe):
    model = describe(
        """a = LOAD '/nowhere' AS (k:chararray, n:int, m:map[], raw);
        total = FOREACH (GROUP a ALL) GENERATE SUM(a.n) AS n;
        b = FILTER a BY n * 2 > total.n AND k IN ('x', 'y');
        c = FOREACH (GROUP b BY (k, n)) { s = ORDER b BY n DESC; GENERATE FLATTEN(group), s.m, 1.5; }
        j = JOIN a BY k LEFT, c BY k USING 'replicated';"""
    )
    assert model.problems == []
    b, c, j = (named(model, each) for each in "bcj")
    assert [str(each) for each in c.schema] == [
        "group::k:chararray",
        "group::n:int",
        "bag{(m:map[])}",
        "double",
    ]
    assert (c.flattened, c.widths) == ([True, False, False], [2, 1, 1])
    assert [type(each) for each in c.nested] == [op.BagRows, op.Sort] and c.nested[1].descending == [True]
    assert (j.inputs, j.is_inner, j.method) == ([named(model, "a"), c], [True, False], "replicated")
    greater = b.condition.operands[0]
    assert (greater.sign, greater.node.span.text) == (">", "n * 2 > total.n")
    assert [each.value for each in b.walk() if isinstance(each, ex.Constant)] == [2, "x", "y"]
    assert b.sources == [named(model, "a"), named(model, "total")]


MACROS = """-- 😀
DEFINE over(rows, least) RETURNS kept {
    SPLIT $rows INTO $kept IF n >= $least, rest OTHERWISE;
};
DEFINE twice(rows) RETURNS out { mid = over($rows, 1); $out = over(mid, $MORE); };
"""


def test_places_are_in_the_users_files_through_parameters_imports_macros_and_run(describe):
    script = """%default PICK '(n > 0 ? 1 : 0)'
rmf old
IMPORT '$LIB.pig';
a = LOAD '😀' AS (n:int); b = twice(a);
run other.pig
d = FOREACH c GENERATE $PICK, UPPER('$LIB').x, n + $MORE + 1;""".replace("\n", "\r\n").replace(".x", "")
    files = {"lib.pig": MACROS, "other.pig": "c = DISTINCT b;"}
    model = describe(script, files, params={"LIB": "lib", "MORE": "22"})
    assert model.problems == []
    b = named(model, "b")
    assert place(b.condition.node.span) == ("lib.pig", 3, 31, "n >= $least")
    assert b.condition.node.source == "n >= 22"
    calls = [place(each.span)[:3] for each in b.statement.calls]
    assert calls == [("s.pig", 4, 26), ("lib.pig", 5, 56)]
    assert place(named(model, "c").node.token) == ("other.pig", 1, 5, "DISTINCT")
    choice, upper, plus = named(model, "d").items
    assert (choice.node.span.text, choice.node.span.is_whole) == ("$PICK", True)
    assert (choice.operands[0].node.span.text, choice.operands[0].node.span.is_whole) == ("$PICK", False)
    assert [each.node.span.text for each in (upper, plus, plus.operands[0])] == [
        "UPPER('$LIB')",
        "n + $MORE + 1",
        "n + $MORE",
    ]


def test_a_statement_with_a_unicode_escape_has_its_place(describe):
    model = describe("a = LOAD 'a' USING PigStorage('\\u0001') AS (s);\nb = FILTER a BY s != '\\u00e9';")
    assert named(model, "a").statement.span.line == 1
    assert named(model, "b").condition.node.span.text == "s != '\\u00e9'"


def test_a_crash_of_pigs_own_check_is_a_problem(describe):
    model = describe(
        """u = LOAD 'u'; a = LOAD 'a' AS (g:bag{});
        x = FOREACH a { s = ORDER g BY u DESC; GENERATE s; }; DUMP x;"""
    )
    assert [each.message[:22] for each in model.problems] == ["Pig cannot make a plan"]


def test_it_needs_no_jar_data_or_parameter_and_runs_no_command(describe, tmp_path):
    (tmp_path / "keep").write_text("kept")
    model = describe(
        f"""REGISTER '/opt/acme.jar';
        %declare NOW `touch {tmp_path}/ran`
        sh touch {tmp_path}/ran
        rmf keep
        DEFINE geo com.acme.Geo('db');
        DEFINE tool `tool.sh` SHIP('/opt/tool.sh');
        a = LOAD '$DAY' USING com.acme.Table() AS (ip:chararray, n:int);
        b = FILTER a BY com.acme.IsGood(ip) AND n > $LEAST;
        c = FOREACH b GENERATE FLATTEN(geo(ip)) AS (city, land), com.acme.Tags(ip)#'x';
        d = STREAM c THROUGH tool;
        STORE d INTO 'db.out' USING com.acme.Table();
        DUMP c;"""
    )
    assert (model.problems, model.placeholders) == ([], {"DAY": "UNSET-DAY-", "LEAST": "1"})
    assert sorted(each.name for each in tmp_path.iterdir()) == ["keep", "s.pig"]
    assert named(model, "a").is_guess and [each.name for each in named(model, "c").schema[:2]] == [
        "city",
        "land",
    ]
    stores = [each.statement.span.text for each in model.operators if isinstance(each, op.Store)]
    assert sorted(stores) == ["DUMP c", "STORE d INTO 'db.out' USING com.acme.Table();"]
    commands = [(each.name, each.arguments[-1]) for each in model.in_order() if isinstance(each, Command)]
    assert commands[:2] == [("Register", "/opt/acme.jar"), ("ShCommand", f"{tmp_path}/ran")]


def test_it_goes_on_after_each_error_and_tells_which_are_certain(describe):
    model = describe(
        """IMPORT 'absent.pig';
a = LOAD 'a' AS (n:int, s:chararray);
b = FILTER a BY m > 1;
c = FOREACH b GENERATE n;
d = FILTER nobody BY true;
e = FOREACH a GENERATE n +;
f = FILTER e BY n > 1;
g = FOREACH a GENERATE s * 2;
h = unknown(a);
STORE c INTO 'c';"""
    )
    found = {each.span.line: each.is_certain for each in model.problems}
    assert found == {1: True, 3: True, 4: False, 5: True, 6: True, 7: False, 8: True, 9: True}
    assert {each.span.text for each in model.problems} >= {"m", "nobody"}
    store = next(each for each in model.operators if isinstance(each, op.Store))
    assert [each.alias for each in op.upstream([store])] == ["a", "b", "c", "c"]


def test_stand_ins_and_given_rows_apply(describe):
    stub = "import pigkit\n@pigkit.outputSchema('km:double')\ndef far(x): return 1.0"
    model = describe(
        "a = LOAD 'a';\nb = FOREACH a GENERATE com.acme.Far(x);\nexec two.pig",
        {"stubs.py": stub, "two.pig": "a = LOAD 'other';"},
        stand_ins=[StandIn("classes", "com.acme.Far", "stubs.py:far", "case.toml")],
        given={"a": "a = LOAD 'b' AS (x:int);"},
    )
    assert [str(each) for each in named(model, "b").schema] == ["km:double"]
    statements = [(each.span.path.name, each.is_replaced) for each in model.statements()]
    assert statements == [("s.pig", True), ("s.pig", False), ("two.pig", False)]


def test_a_file_parses_as_written_with_no_call_of_its_macros(engine):
    script = Script(MACROS + "x = ORDER y BY n $WAY PARALLEL $N; what is this;")
    over, twice, order, unparsed = describing.parse(engine, script, {})
    assert [each.span.text for each in over.body[0].outputs + over.body[0].inputs] == [
        "$kept",
        "rest",
        "$rows",
    ]
    assert [each.name for each in twice.body] == ["over", "over"]
    assert (order.verb, unparsed.verb) == ("ORDER", "UNPARSED")


def test_every_span_holds_its_own_text_however_the_script_is_laid_out(describe):
    chance = random.Random(20)

    def value(depth):
        forms = ["( {} + {} )", "( {} > {} ? n : $N )", "ABS ( {} - {} )", "{} * {}", "( int ) {} % {}"]
        if not depth:
            return chance.choice(["n", "$N", "$1", "${N}", "t . x", "SIZE ( '😀;$N' )"])
        return chance.choice(forms).format(value(depth - 1), value(chance.randrange(depth)))

    words = " ".join(f"FOREACH a GENERATE {value(3)} ;" for _ in range(30)).split()
    words = ["b = FOREACH" if each == "FOREACH" else each for each in words]
    gaps = [" ", "\n", " /* ; */ ", " -- é\r\n "]
    text = "a = LOAD 'a' AS (n:int, m:int, t:(x:int));\n" + "".join(it + chance.choice(gaps) for it in words)
    model = describe(text, params={"N": "m"})
    nodes = [node for each in model.statements() for node in each.clause.walk() if node.source]
    assert model.problems == [] and len(nodes) > 500
    for node in nodes:
        assert (
            node.span.text.replace("${N}", "m").replace("$N", "m").split() == node.source.rstrip(";").split()
        )


def test_an_error_inside_a_foreach_is_not_blamed_on_later_statements(describe):
    model = describe(
        """a = LOAD 'a' AS (n:int, b:{(x:int)});
        b = FOREACH a { c = FOREACH b GENERATE a; GENERATE c; }
        c = FILTER a BY n > 1;
        d = FOREACH a GENERATE n;"""
    )
    assert [each.span.line for each in model.problems] == [2]


def test_problems_come_in_the_same_order_each_time(describe):
    model = describe("a = LOAD 'a' AS (n);\n" + "b = FILTER nobody BY true;\n" * 8)
    assert [each.span.line for each in model.problems] == list(range(2, 10))


def test_a_guess_at_a_missing_functions_type_makes_no_certain_problem(describe):
    model = describe(
        "a = LOAD 'a' AS (k);\nb = FOREACH a GENERATE acme.F(k) AS t:(x:int), FLATTEN(acme.F(k));"
    )
    assert not any(each.is_certain for each in model.problems)


def test_a_dump_has_its_place_however_it_is_spelled(describe):
    model = describe("a = LOAD 'a';\ndump a;\nDump a\n\\d a\n\\de a\nb = LIMIT a 1;\nDUMP a;")
    assert [each.span.line for each in model.statements()] == [1, 2, 3, 4, 6, 7]


def test_a_lone_parameter_holds_any_number_of_statements(describe):
    model = describe(
        "a = LOAD 'a';\n$TWO;\nb = DISTINCT a;\n$NONE;\n$ONE;\nc = LIMIT b 1;\n$NONE;\nd = LIMIT c 1;",
        params={"TWO": "x = LIMIT a 1; y = LIMIT x 2", "NONE": "DESCRIBE a", "ONE": "z = LIMIT a 3"},
    )
    lines = {each.outputs[0].text: each.span.line for each in model.statements()}
    assert [lines[alias] for alias in "axybcd"] == [1, 2, 2, 3, 6, 8]


def test_files_of_one_name_are_told_apart_by_their_folders(describe, tmp_path):
    texts = {"run.pig": "b = LIMIT a 1;", "exec.pig": "a = LOAD 'a';"}
    for folder in "xy":
        (tmp_path / folder).mkdir()
    model = describe(
        "a = LOAD 'a';\nrun y/run.pig\nrun x/run.pig\nexec x/exec.pig\nexec y/exec.pig\nb = LIMIT a 1;",
        {f"{folder}/{name}": text for folder in "xy" for name, text in texts.items()},
    )
    found = [each.span.path.relative_to(tmp_path).as_posix() for each in model.statements()]
    assert found == ["s.pig", "y/run.pig", "x/run.pig", "x/exec.pig", "y/exec.pig", "s.pig"]
