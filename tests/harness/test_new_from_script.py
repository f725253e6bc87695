"""`pigkit new --from`, on the warm engine. The page on production scripts runs the command itself."""

import shutil
import tomllib
from pathlib import Path

import pytest

from pigunit_py import PigkitError, plugin
from pigunit_py.draft.writing import write_triple

HCAT = "org.apache.hive.hcatalog.pig"


@pytest.fixture
def new(inner_pytest, pytestconfig):
    def new(script, files=(), params=(), **options):
        for name, text in {"pigkit.toml": "", "jobs/job.pig": script, **dict(files)}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        engine = plugin.session_of(pytestconfig).engine
        return write_triple(engine, Path("tests/job"), Path("jobs/job.pig"), dict(params), **options)

    return new


def written(folder):
    return {path.name: path.read_text() for path in sorted(Path("tests/job", folder).iterdir())}


def case():
    return tomllib.loads(Path("tests/job/case.toml").read_text())


def update_and_test(inner_pytest):
    updated = inner_pytest("--pig-update")
    updated.assert_outcomes(passed=1)
    inner_pytest().assert_outcomes(passed=1)
    return updated


def test_a_production_script_passes_at_once(new, inner_pytest):
    script = f"""%default TODAY `touch {inner_pytest.path}/ran`
        %default LEAST 0
        REGISTER $LIB/geo.jar
        IMPORT 'macros.pig';
        sh touch {inner_pytest.path}/ran
        a = LOAD '/w/$TODAY'
            AS (n:int, x:double, t:datetime, b:{{(s:chararray)}}, m:map[long], day:chararray);
        a = FILTER a BY n > $LEAST AND $CONDITION;
        STORE a INTO 'db.a' USING {HCAT}.HCatStorer();
        known = people();
        a = FOREACH (JOIN a BY n, known BY id) GENERATE m#'k' + n AS two,
            GetYear(ToDate(day, 'dd/MMM/yyyy')) AS y;
        DUMP a;"""
    macros = (
        "DEFINE people() RETURNS o { raw = LOAD 'p' USING OrcStorage() AS (id:int); $o = DISTINCT raw; };"
    )
    said = new(script, {"jobs/macros.pig": macros})
    assert case() == {
        "script": "../../jobs/job.pig",
        "params": {"TODAY": "today", "LIB": "lib", "CONDITION": "true"},
        "paths": {"$LIB/geo.jar": "", "macros.pig": "../../jobs/macros.pig", "touch": ""},
        "classes": {f"{HCAT}.HCatStorer": ""},
    }
    assert '# LEAST = "0"' in Path("tests/job/case.toml").read_text()
    assert written("given") == {
        "a.csv": "n,x,t,b,m,day\n1,1.0,2001-01-01T01:01:01.000Z,{(1)},[k#1],01/Jan/2001\n",
        "people.raw.csv": "id\n1\n",
    }
    assert written("expected") == {"a@2.csv": "", "a.csv": ""}
    assert "CONDITION, LIB, TODAY" in said
    assert "pigkit test tests/job --update" in said
    update_and_test(inner_pytest)
    assert written("expected")["a.csv"] == "two,y\n2,2001\n"
    assert not Path("ran").exists()


def test_columns_that_no_schema_declares_come_from_their_use(new, inner_pytest):
    new(f"""orders = LOAD 'db.orders' USING {HCAT}.HCatLoader();
        users = LOAD 'db.users' USING {HCAT}.HCatLoader();
        j = JOIN orders BY buyer, users BY id; raw = LOAD 'raw'; third = FOREACH raw GENERATE $2;
        o = FOREACH j GENERATE users::home.city, FLATTEN(orders::items.price);
        STORE o INTO '$OUTPUT/o'; STORE third INTO '$OUTPUT/t'; again = LOAD '$OUTPUT/t'; DUMP again;""")
    assert written("given") == {
        "orders.csv": "buyer,items:bag{(price)}\n1,{(1)}\n",
        "raw.csv": "$0,$1,$2\n1,1,1\n",
        "users.csv": "id,home:tuple(city)\n1,(1)\n",
    }
    update_and_test(inner_pytest)


@pytest.mark.parametrize(
    "script",
    [
        "a = LOAD 'a' USING x.L(); b = LOAD 'b' USING x.L(); c = UNION a, b; d = FOREACH c GENERATE id, a;",
        "a = LOAD 'a' AS (n:int); ASSERT a BY n > 5; illustrate a; STORE @ INTO 'unknown://host/a';",
        "b = FOREACH (LOAD '/a' USING x.L() AS (n:int)) GENERATE n; DUMP b;",
        """a = LOAD 'a' USING $LOADER AS (n:int); b = ORDER a BY $KEY $WAY PARALLEL $P;
        c = FILTER b BY GetYear(ToDate('$SINCE', 'yyyy-MM-dd')) > n;""",
        """SET mapred.cache.files '/geo.dat#geo,/asn.dat#asn'; SET pig.tmpfilecompression true;
        SET pig.tmpfilecompression.codec lzo; SET output.compression.enabled true;
        SET output.compression.codec com.hadoop.compression.lzo.LzopCodec;
        a = LOAD 'a' AS (n:int); b = DISTINCT a; c = GROUP b ALL; STORE c INTO 'c';""",
    ],
    ids=["union", "assert", "inline", "code", "settings"],
)
def test_awkward_scripts_pass_at_once(new, inner_pytest, script):
    assert "Mend" not in new(script)
    update_and_test(inner_pytest)


def test_a_stub_fails_until_it_is_filled_in(new, inner_pytest):
    said = new("""DEFINE words com.acme.Split('en'); a = LOAD 'a' AS (text:chararray);
        b = FILTER a BY NOT com.acme.IsSpam(text); c = FOREACH b GENERATE FLATTEN(words(text, 2));
        d = FOREACH c GENERATE word; STORE d INTO 'd';""")
    stubs = Path("tests/job/stubs.py")
    assert '@outputSchema("boolean")\ndef is_spam(text):' in stubs.read_text()
    assert '@outputSchema("split:bag{(word:chararray)}")\ndef split(text, argument_2):' in stubs.read_text()
    assert "Fill in is_spam, split in tests/job/stubs.py" in said
    inner_pytest("--pig-update").stdout.fnmatch_lines(["*NotImplementedError: Fill in is_spam in stubs.py*"])
    text = stubs.read_text().replace(
        'raise NotImplementedError("Fill in is_spam in stubs.py")', "return False"
    )
    stubs.write_text(
        text.replace('raise NotImplementedError("Fill in split in stubs.py")', "return [('w',)]")
    )
    update_and_test(inner_pytest)
    assert written("expected") == {"d.csv": "split::word\nw\n"}


def test_real_rows_are_copied_on_request(new, inner_pytest):
    script = (
        "a = LOAD '$IN' USING PigStorage('|') AS (s:chararray, n:int); b = LOAD '/no' AS (n:int); DUMP a;"
    )
    said = new(script, {"data/a": "x, y|1\nz|2\nlate|3\n"}, {"IN": "data/a"}, real_rows=2)
    assert written("given") == {"a.csv": 's,n\n"x, y",1\nz,2\n', "b.csv": "n\n1\n"}
    assert "The row of b is made up" in said


def test_a_schema_that_only_the_real_input_has_goes_into_the_header(new, inner_pytest):
    schema = '{"fields": [{"name": "n", "type": 10}, {"name": "s", "type": 55}]}'
    files = {"data/part-0": "7\tx\n", "data/.pig_schema": schema}
    new("a = LOAD 'data'; b = FOREACH a GENERATE n / 2 AS half; DUMP b;", files, real_rows=5)
    assert written("given") == {"a.csv": "n:int,s:chararray\n7,x\n"}
    shutil.rmtree("data")
    update_and_test(inner_pytest)
    assert written("expected") == {"b.csv": "half\n3\n"}


def test_update_says_when_an_expectation_has_no_rows(new, inner_pytest):
    new("a = LOAD 'a' AS (n:int); b = FILTER a BY n > 5; STORE b INTO 'b';")
    update_and_test(inner_pytest).stdout.fnmatch_lines(["tests/job/expected/b.csv has no rows*"])
    files = {"other/script.pig": "a = LOAD '$INPUT'; STORE a INTO '$OUTPUT';", "other/input/x": ""}
    inner_pytest("other", "--pig-update", files=files).stdout.fnmatch_lines(["other/output has no rows*"])


def test_a_column_that_changes_with_each_run_is_not_expected(new, inner_pytest):
    new(
        "%default PART 0.01\na = LOAD 'a' AS (n:int); s = SAMPLE a $PART; b = FOREACH s GENERATE n, RANDOM();"
    )
    update_and_test(inner_pytest)
    assert written("expected") == {"b.csv": "n\n1\n"}


def test_no_command_of_the_script_is_run(new, inner_pytest):
    ran = inner_pytest.path / "ran"
    said = new(f"%declare X `touch {ran}`\na = LOAD 'a'; b = STREAM a THROUGH `touch {ran}`; DUMP b;")
    assert not ran.exists()
    assert "allow" not in case()
    assert 'allow = ["sh"]' in said


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("a = LOAD 'a' AS (n:int);\nb = FOREACH a GENERATE com.acme.F(n) n n;", "line 2"),
        ("a = LOAD 'a' AS (n:int);\nb = FILTER a BY nope > 1; DUMP b;", "line 2.*nope"),
        ("IMPORT '/opt/absent.pig';", '(?s)pigkit.toml.*"/opt/absent.pig" = '),
    ],
)
def test_a_script_that_pig_refuses_leaves_nothing_behind(new, script, message):
    with pytest.raises(PigkitError, match=message):
        new(script)
    assert not Path("tests").exists()
