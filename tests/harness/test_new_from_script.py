"""`pigkit new --from`, on the warm engine. The page on production scripts runs the command itself."""

import shutil
import tomllib
from pathlib import Path

import pytest

from pigunit_py import PigkitError, plugin
from pigunit_py.draft.scoring import score
from pigunit_py.draft.writing import report, write_triple

HCAT = "org.apache.hive.hcatalog.pig"


@pytest.fixture
def new(inner_pytest, pytestconfig):
    def new(script, files=(), params=(), **options):
        for name, text in {"pigkit.toml": "", "jobs/job.pig": script, **dict(files)}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        engine = plugin.session_of(pytestconfig).engine
        draft = write_triple(engine, Path("tests/job"), Path("jobs/job.pig"), dict(params), **options)
        return report(draft, Path("tests/job"))

    return new


def written(folder):
    return {path.name: path.read_text() for path in sorted(Path("tests/job", folder).iterdir())}


def headers():
    return {name: text.partition("\n")[0] for name, text in written("given").items()}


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
    assert headers() == {"a.csv": "n,x,t,b,m,day", "people.raw.csv": "id"}
    assert set(written("expected")) == {"a@2.csv", "a.csv"}
    assert all(len(text.splitlines()) > 1 for text in written("expected").values())
    assert "Replace the placeholders in tests/job/case.toml: CONDITION.\n" in said
    inner_pytest().assert_outcomes(passed=1)
    assert not Path("ran").exists()


def test_columns_that_no_schema_declares_come_from_their_use(new, inner_pytest):
    new(f"""orders = LOAD 'db.orders' USING {HCAT}.HCatLoader();
        users = LOAD 'db.users' USING {HCAT}.HCatLoader();
        j = JOIN orders BY buyer, users BY id; raw = LOAD 'raw'; third = FOREACH raw GENERATE $2;
        o = FOREACH j GENERATE users::home.city, FLATTEN(orders::items.price);
        STORE o INTO '$OUTPUT/o'; STORE third INTO '$OUTPUT/t'; again = LOAD '$OUTPUT/t'; DUMP again;""")
    assert headers() == {
        "orders.csv": "buyer,items:bag{(price)}",
        "raw.csv": "$0,$1,$2",
        "users.csv": "id,home:tuple(city)",
    }
    inner_pytest().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("script", "a", "b"),
    [
        ("c = FOREACH a GENERATE $0; d = FOREACH b GENERATE $2; DUMP c;", "$0", "$0,$1,$2"),
        ("g = GROUP a BY $1; c = FOREACH g GENERATE $1.$2; DUMP c; d = DISTINCT b;", "$0,$1,$2", "$0"),
        ("g = COGROUP a BY k, b BY j; d = FOREACH g GENERATE SUM(a.n), COUNT(b.m);", "k,n", "j,m"),
        (
            """c = ORDER b BY k, j; DUMP c; g = GROUP a ALL;
            d = FOREACH g { f = FILTER a BY n > 1; m = f.m; GENERATE COUNT(m); };""",
            "n,m",
            "k,j",
        ),
        (
            "c = FILTER @ BY k > 1; DUMP c; x = a; x = GROUP x BY j; d = FOREACH x GENERATE SUM(a.n);",
            "j,n",
            "k",
        ),
        ("c = FOREACH b GENERATE k; j = JOIN c BY k, a BY id; d = FOREACH j GENERATE n;", "id,n", "k"),
        (
            "c = FILTER a BY n > b.most; d = FOREACH c GENERATE FLATTEN(t) AS (x, y);",
            'n,"t:bag{(x, y)}"',
            "most",
        ),
    ],
    ids=["positions", "positions-in-a-bag", "cogroup", "nested", "other-names", "join", "scalar"],
)
def test_each_load_gets_only_the_columns_that_are_taken_from_it(new, script, a, b):
    assert "Mend" not in new(f"a = LOAD 'a'; b = LOAD 'b'; {script} DUMP d;")
    assert headers() == {"a.csv": a, "b.csv": b}


@pytest.mark.parametrize("kind", ["parquet", "orc", "avro"])
def test_a_real_file_gives_the_schema_without_its_loader(new, pig, inner_pytest, kind):
    Path("data").mkdir()
    if kind == "avro":
        stored = pig.run(
            "a = LOAD 'a' AS (n:long, s:chararray); STORE a INTO '$OUTPUT' USING AvroStorage();",
            given={"a": [(1, "x")]},
        )
        shutil.copy(next(stored.output.glob("part*")), "data/part-0")
    else:
        table = pytest.importorskip("pyarrow").table({"n": [1], "s": ["x"]})
        pytest.importorskip(f"pyarrow.{kind}").write_table(table, "data/part-0")
    Path("data/_SUCCESS").touch()
    said = new("a = LOAD 'da*' USING com.acme.Loader(); b = FOREACH a GENERATE n / 2; DUMP b;")
    assert headers() == {"a.csv": "n:long,s:chararray"}
    assert "guessed" not in said
    inner_pytest().assert_outcomes(passed=1)


def test_a_macros_result_goes_by_its_name_in_the_caller(new, inner_pytest):
    new("""DEFINE read(p) RETURNS o { $o = LOAD '$p' AS (n:int); };
        DEFINE twice(p) RETURNS o, r { x = read('$p'); $o = DISTINCT x; SPLIT x INTO $r IF n > 0, s IF n < 0;
            STORE s INTO 's$p'; };
        a = read('a'); b, c = twice('b'); a = read('c'); DUMP a; DUMP c;""")
    assert set(headers()) == {"a.csv", "a@2.csv", "twice.x.csv"}
    assert set(written("expected")) == {"a.csv", "c.csv", "twice.s.csv"}
    inner_pytest().assert_outcomes(passed=1)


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
        """SET output.compression.enabled true; a = LOAD 'a' AS (n:int);
        SET output.compression.codec org.apache.hadoop.io.compress.ZStandardCodec; STORE a INTO 'a2';""",
        """SET mapreduce.map.output.compress true; a = LOAD 'a' AS (n:int); b = DISTINCT a;
        SET mapreduce.map.output.compress.codec org.apache.hadoop.io.compress.Lz4Codec; STORE b INTO 'b';""",
    ],
    ids=["union", "assert", "inline", "code", "settings", "zstd", "lz4"],
)
def test_awkward_scripts_pass_at_once(new, inner_pytest, script):
    assert "Mend" not in new(script)
    update_and_test(inner_pytest)


def test_the_new_test_fails_for_the_bugs_that_its_score_counts(inner_pytest, pytestconfig):
    script, engine = Path("job.pig"), plugin.session_of(pytestconfig).engine
    script.write_text("a = LOAD 'a' AS (n:int); b = FILTER a BY n >= 30; STORE b INTO 'b';")
    draft = write_triple(engine, Path("tests/job"), script, {})
    # The bound, the comparison, the constant, and the FILTER as a whole.
    assert score(engine, draft, print, seconds=600) == "Score: 4 of 4 bugs caught (100%)."
    assert score(engine, draft, print, seconds=0) == "Score: 1 of 1 bugs caught (100%), in a sample from 4."
    script.write_text(script.read_text().replace(">=", ">"))
    inner_pytest().assert_outcomes(failed=1)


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
    texts = len(written("given")["a.csv"].splitlines()) - 1
    assert texts and written("expected") == {"d.csv": "split::word\n" + "w\n" * texts}


def test_real_rows_are_copied_on_request(new, inner_pytest):
    script = (
        "a = LOAD '$IN' USING PigStorage('|') AS (s:chararray, n:int); b = LOAD '/no' AS (n:int); DUMP a;"
    )
    said = new(script, {"data/a": "x, y|1\nz|2\nlate|3\n"}, {"IN": "data/a"}, real_rows=2)
    assert written("given")["a.csv"].startswith('s,n\n"x, y",1\nz,2\n')
    assert "late" not in written("given")["a.csv"]
    assert "The rows of b are made up" in said


def test_a_schema_that_only_the_real_input_has_goes_into_the_header(new, inner_pytest):
    schema = '{"fields": [{"name": "n", "type": 10}, {"name": "s", "type": 55}]}'
    files = {"data/part-0": "7\tx\n", "data/.pig_schema": schema}
    new("a = LOAD 'data'; b = FOREACH a GENERATE n / 2 AS half; DUMP b;", files, real_rows=5)
    assert written("given")["a.csv"].startswith("n:int,s:chararray\n7,x\n")
    shutil.rmtree("data")
    update_and_test(inner_pytest)
    assert "3" in written("expected")["b.csv"].splitlines()


def test_update_says_when_an_expectation_has_no_rows(new, inner_pytest):
    new("a = LOAD 'a' AS (n:int); b = FILTER a BY n > 5; STORE b INTO 'b';")
    Path("tests/job/given/a.csv").write_text("n\n1\n")
    update_and_test(inner_pytest).stdout.fnmatch_lines(["tests/job/expected/b.csv has no rows*"])
    files = {"other/script.pig": "a = LOAD '$INPUT'; STORE a INTO '$OUTPUT';", "other/input/x": ""}
    inner_pytest("other", "--pig-update", files=files).stdout.fnmatch_lines(["other/output has no rows*"])


def test_a_column_that_changes_with_each_run_is_not_expected(new, inner_pytest):
    new(
        "%default PART 0.01\na = LOAD 'a' AS (n:int); s = SAMPLE a $PART; b = FOREACH s GENERATE n, RANDOM();"
    )
    inner_pytest().assert_outcomes(passed=1)
    assert written("expected")["b.csv"].startswith("n\n")


def test_changing_columns_are_known_without_a_run(new):
    said = new("""a = LOAD 'a' AS (k:chararray, n:int);
        b = FOREACH a GENERATE com.acme.Clean(k) AS k, n, RANDOM() AS r, CurrentTime() AS now;
        j = JOIN a BY k, b BY k; g = GROUP b BY k; DUMP j;
        c = FOREACH g { f = FILTER b BY n > 1; GENERATE group, COUNT(b) AS all_, SUM(f.n) AS n, MAX(f.r); };
        d = FOREACH g GENERATE FLATTEN(b); DUMP c; DUMP d;""")
    assert written("expected") == {
        "j.csv": "a::k,a::n,b::k,b::n\n",
        "c.csv": "group,all_,n\n",
        "d.csv": "b::k,b::n\n",
    }
    assert "can differ" not in said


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
