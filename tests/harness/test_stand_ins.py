"""Scripts that name a cluster's paths and classes go under test unchanged."""

import pytest

from pigunit_py import PigError, PigkitError

LOAD = "a = LOAD '/warehouse/visits' AS (ip:chararray, n:int);\n"
VISITS = {"/warehouse/visits": "visits"}
GIVEN = {"a": [("x", 1), ("y", 2)]}
HCAT = "org.apache.hive.hcatalog.pig.HCatStorer"
STUBS = """
from pigkit import algebraic, outputSchema

@outputSchema("country:chararray")
def country(ip):
    return ip.upper()

@outputSchema("country:chararray")
def twice(ip):
    return ip * 2

@algebraic("total:long")
class total:
    def initial(self, numbers):
        return sum(numbers)
    intermediate = initial
    def final(self, state):
        return state
"""
MACROS = """-- shared
DEFINE clean(place, least) RETURNS out {
    raw = LOAD '$place/visits'
        AS (ip:chararray, n:int);
    big = FILTER raw BY n >= $least;
    $out = FOREACH big GENERATE ip;
};
DEFINE shout() RETURNS out { mid = clean('/warehouse', 2); $out = FOREACH mid GENERATE UPPER(ip); };
"""


@pytest.fixture
def run(pig, tmp_path):
    def run(script, files=(), **options):
        usual = {"visits": "x\t1\ny\t2\n", "stubs.py": STUBS, "macros.pig": MACROS}
        for name, text in (usual | dict(files)).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return pig.run(script, folder=tmp_path, **options)

    return run


def test_paths_are_redirected_and_left_out_in_imports_macros_and_commands(run):
    script = """%default LIB /opt/prod
        REGISTER $LIB/geo.jar
        REGISTER 'hdfs://cluster/udfs/u.py' USING jython AS u;
        IMPORT '/opt/macros/all.pig';
        rm /warehouse/old
        a = clean('/warehouse', 2); b = FOREACH a GENERATE u.f(ip); STORE b INTO '/out/b';
        mv /out/b /out/c
    """
    files = {
        "my udfs/u.py": "@outputSchema('s:chararray')\ndef f(s): return s + '!'",
        "all.pig": "REGISTER '/opt/other.jar';\n" + MACROS,
    }
    paths = {"$LIB/geo.jar": "", "/opt/other.jar": "", "hdfs://cluster/udfs": "my udfs", "/opt/macros/": "."}
    paths |= VISITS | {"/warehouse/old": "", "/out": "$OUTPUT"}
    assert run(script, files, paths=paths).stored_text("c") == "y!\n"


def test_a_script_that_another_starts_is_stood_in_too(run):
    files = {"inner.pig": f"REGISTER /opt/geo.jar\nREGISTER '/opt/u.py' USING python3 AS u;\n{LOAD}"}
    paths = VISITS | {"/jobs": ".", "/opt/geo.jar": "", "/opt/u.py": "stubs.py"}
    script = "run /jobs/inner.pig\nb = FOREACH a GENERATE u.twice(ip); STORE b INTO 'b';"
    assert run(script, files, paths=paths)["b"] == ["xx", "yy"]


def test_commands_are_left_out_and_what_the_script_stores_is_still_read(run, tmp_path):
    script = f"""fs -rmr $OUTPUT/a
        sh touch {tmp_path}/ran
        sql drop table t;
        {LOAD} STORE a INTO '$OUTPUT/a'; b = LOAD '$OUTPUT/a' AS (ip:chararray, n:int); STORE b INTO 'b';"""
    paths = {}
    for expected in ("$OUTPUT/a", "touch", "sql"):
        with pytest.raises(PigkitError) as raised:
            run(script, given=GIVEN, paths=paths)
        assert f'pass paths={{"{expected}": ""}}' in str(raised.value)
        paths[expected] = ""
    assert run(script, given=GIVEN, paths=paths)["b"] == GIVEN["a"]
    assert not (tmp_path / "ran").exists()


def test_a_program_can_be_redirected(run, tmp_path):
    (tmp_path / "fake").write_text("#!/bin/sh\necho fake $1\n")
    (tmp_path / "fake").chmod(0o755)
    assert run("sh /opt/notify done\n", paths={"/opt/notify": "fake"}, allow=["sh"]).stdout == "fake done\n"


def test_a_command_in_a_macro_needs_its_allowance_too(run, tmp_path):
    macro = f"DEFINE m(r) RETURNS o {{\n%declare X `touch {tmp_path}/ran`\n$o = LIMIT $r 1; }};"
    with pytest.raises(PigkitError, match="runs a shell command"):
        run(f"{macro}\n{LOAD}b = m(a);", given=GIVEN)
    assert not (tmp_path / "ran").exists()


def test_each_path_of_a_list_counts_and_wildcards_stay(run):
    script = "a = LOAD '/logs/{1,2}/*,/more,/gone' AS (n:int); b = LOAD '/gone' AS (n:int);"
    files = {"logs/1/x": "1\n", "logs/2/x": "2\n", "logs/3/x": "3\n", "a,b [c]": "4\n"}
    result = run(script, files, paths={"/logs": "logs", "/more": "a,b [c]", "/gone": ""}, aliases=["a", "b"])
    assert (result["a"], result["b"]) == ([1, 2, 4], [])


def test_a_shipped_file_keeps_the_name_that_the_command_knows(run):
    define = "DEFINE c `sh up.sh` SHIP('/gone/1', '/prod/up.sh', '/gone/2') CACHE('/gone/3#three');"
    paths = VISITS | {"/prod/up.sh": "fake.sh", "/gone": ""}
    result = run(f"{define}{LOAD}b = STREAM a THROUGH c;", {"fake.sh": "tr a-z A-Z"}, paths=paths)
    assert result["b"] == [("X", "1"), ("Y", "2")]


@pytest.mark.parametrize("table", ["paths", "classes"])
def test_a_jar_comes_from_maven(run, table):
    name = "org.apache.pig.piggybank.evaluation.string.Reverse"
    register = "REGISTER /usr/lib/pig/piggybank.jar;" * (table == "paths")
    script = f"{register}{LOAD}b = FOREACH a GENERATE {name}(CONCAT(ip, 'z')); STORE b INTO 'b';"
    with pytest.raises(PigError) as raised:
        run(script, given=GIVEN)
    need = raised.value.need
    assert (need.table, need.value) == (table, "maven:org.apache.pig:piggybank:0.17.0")
    assert run(script, given=GIVEN, **{table: {need.key: need.value}})["b"] == ["zx", "zy"]


def test_python_takes_the_place_of_functions_and_aggregates(run):
    script = f"""DEFINE geo com.acme.Geo('/db'); DEFINE other com.acme.Geo('/db2'); {LOAD}
        DEFINE m(r) RETURNS o {{
            $o = FOREACH $r GENERATE com.acme.Geo(ip) AS x, geo(ip) AS y, other(ip) AS z; }};
        b = m(a); c = FOREACH (GROUP a ALL PARTITION BY com.acme.Parts) GENERATE com.acme.Sum(a.n);
        STORE b INTO 'b'; STORE c INTO 'c';"""
    classes = {
        "com.acme.Geo": "stubs.py:country",
        "other": "stubs.py:twice",
        "com.acme.Sum": "stubs.py:total",
    }
    result = run(script, given=GIVEN, classes=classes | {"com.acme.Parts": ""})
    assert result["b"] == [("X", "X", "xx"), ("Y", "Y", "yy")]
    assert result["c"] == [3]


def test_a_store_is_captured_without_its_class(run):
    script = f"""{LOAD} STORE a INTO 'db.visits' USING {HCAT}('day=1'); b = FILTER a BY n > 1;
        DEFINE Mongo com.mongodb.hadoop.pig.MongoStorage(); STORE b INTO 'mongodb://h/db.c' USING Mongo;
        STORE b INTO 'db.visits' USING OrcStorage();"""
    classes = {HCAT: "", "com.mongodb.hadoop.pig.MongoStorage": "", "org.apache.pig.builtin.OrcStorage": ""}
    result = run(script, given=GIVEN, classes=classes)
    assert result["a"] == GIVEN["a"]
    assert result.stored("mongodb://h/db.c") == [("y", 2)]


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("REGISTER /opt/prod/geo.jar", 'paths={"/opt/prod/geo.jar": ""}'),
        ("REGISTER 'hdfs://nn/lib/*.jar';", 'paths={"hdfs://nn/lib/*.jar": ""}'),
        ("IMPORT '/opt/m.pig';", 'paths={"/opt/m.pig": "m.pig"}'),
        (
            "b = LOAD '/w/b'; DUMP b;",
            'given={"b": [...]}.\nTo use a file of your own, pass paths={"/w/b": "input/b"}',
        ),
        ("b = LOAD 't' USING com.acme.Loader(); DUMP b;", 'given={"b": [...]}'),
        ("b = LOAD 't' USING TrevniStorage(); DUMP b;", 'given={"b": [...]}'),
        ("IMPORT 'macros.pig'; b = clean('/w', 1); DUMP b;", 'given={"clean.raw": [...]}'),
        ("b = FOREACH a GENERATE com.acme.URLHost(ip);", 'classes={"com.acme.URLHost": "stubs.py:url_host"}'),
        ("DEFINE f a.B('x'); b = FILTER a BY f(ip);", 'classes={"a.B": "stubs.py:b"}'),
        (f"STORE a INTO 't' USING {HCAT}();", f'classes={{"{HCAT}": ""}}'),
        ("STORE a INTO 't' USING TrevniStorage();", 'classes={"TrevniStorage": ""}'),
        ("b = LIMIT a $N;", 'params={"N": "..."}'),
    ],
)
def test_nothing_is_stood_in_silently_and_the_error_says_what_to_add(run, statement, advice):
    with pytest.raises(PigError) as raised:
        run(f"{LOAD}{statement}\n", given=GIVEN)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paths": {"/warehouse/visit": ""}}, "matches nothing.*Did you mean '/warehouse/visits'"),
        ({"classes": {"UPER": "stubs.py:twice"}}, "matches nothing.*Did you mean 'UPPER'"),
        ({"classes": {"UPPER": "stubs.py:twise"}}, "no such function; it has: country, total, twice"),
        ({"classes": {"UPPER": "stub.py:twice"}}, "needs stub.py, which is not in"),
        ({"classes": {"UPPER": ""}}, "is for a storer"),
        ({"classes": {"UPPER": "twice"}}, "FILE.py:FUNCTION"),
        ({"classes": {"com": {"acme": {"Geo": ""}}}}, 'needs quotes: "com.acme.Geo"'),
        ({"paths": {"x.jar": "maven:x"}}, "not a Maven coordinate"),
        ({"paths": {"x.jar": None}}, "must be a name and some text"),
        ({"aliases": ["a@2"]}, "defines 'a' only once"),
        ({"aliases": ["a@0"]}, "no alias 'a@0'"),
        ({"given": {"a": [], "a@1": []}}, "both given"),
    ],
)
def test_a_mistaken_entry_is_an_error(run, options, message):
    with pytest.raises(PigkitError, match=message):
        run(LOAD + "b = FOREACH a GENERATE UPPER(ip);", **{"given": GIVEN} | options)


@pytest.mark.parametrize(
    "loader", ["OrcStorage()", "org.apache.pig.backend.hadoop.hbase.HBaseStorage('c:ip c:n')", "no.Such()"]
)
def test_given_rows_replace_a_load_whatever_its_loader(run, loader):
    load = f"LOAD 'hbase://t' USING {loader} AS (ip:chararray, n:int);"
    script = f"DEFINE m() RETURNS o {{ $o = {load} }}; a = {load} b = m(); c = UNION a, b;"
    assert run(script, given={"a": [("x", 1)], "b": [("y", 2)]}, aliases=["c"])["c"] == GIVEN["a"]


def test_each_definition_can_be_given_and_expected(run):
    script = f"{LOAD} a = FILTER a BY n > 1; STORE a INTO 'o'; a = FOREACH a GENERATE n * 2; a = LIMIT a 9;"
    result = run(script, given=GIVEN, aliases=["a@1", "a@3", "a"])
    assert [result[name] for name in ("a@1", "a@2", "a@3", "a")] == [GIVEN["a"], [("y", 2)], [4], [4]]
    assert run(script, given={"a@2": [("z", 0)]}, aliases=["a"])["a"] == [0]


def test_aliases_in_macros_count_over_all_calls(run):
    script = "IMPORT 'macros.pig'; a = clean('/nowhere', 6); b = shout(); STORE a INTO 'a'; STORE b INTO 'b';"
    given = {
        "clean.raw": [("p", 5), ("q", 6)],
        "clean.raw@2": "raw = LOAD 'visits' AS (ip:chararray, n:int);",
    }
    result = run(script, given=given, aliases=["clean.big@1", "clean.big", "clean.out@1", "shout.mid"])
    assert result["clean.big@1"] == [("q", 6)]
    assert result["clean.big"] == [("y", 2)]
    assert [result[name] for name in ("a", "clean.out@1", "shout.mid", "b")] == [["q"], ["q"], ["y"], ["Y"]]
    with pytest.raises(PigkitError, match=r"Did you mean 'clean\.raw'"):
        run(script, given={"raw": []})


def test_a_store_inside_a_macro_is_fetched_in_the_same_pass(run):
    script = "DEFINE save(r) RETURNS void { s = FOREACH $r GENERATE RANDOM(); STORE s INTO 'o'; };"
    result = run(f"{script}{LOAD}save(a);", given=GIVEN)
    assert result["save.s"] == list(result.stored("o"))


def test_line_numbers_stay_true(run):
    macro = "DEFINE m() RETURNS o {\nr = LOAD '/w'\nAS (n:int);\n$o = FILTER r BY nope;\n};\nb = m();"
    with pytest.raises(PigError, match=r"line 4: .*nope"):
        run(macro, given={"m.r": []}, aliases=["b"])
    script = f"REGISTER /x.jar;\n{LOAD}b = FILTER a BY nope; DUMP b;"
    with pytest.raises(PigError, match=r"line 3: .*nope"):
        run(script, given={"a": "a = LOAD 'visits' -- mine\n\n AS (n:int); -- end"}, paths={"/x.jar": ""})


def test_a_set_parameter_does_not_run_its_default_command(run, tmp_path):
    script = f"%default N `touch {tmp_path}/ran`\nIMPORT 'i.pig';\n{LOAD}b = FILTER a BY n > $N;"
    files = {"i.pig": "%default M `false`\nDEFINE f UPPER();"}
    assert run(script, files, given=GIVEN, params={"N": 1, "M": 1}, aliases=["b"])["b"] == [("y", 2)]
    with pytest.raises(PigkitError, match="runs a shell command"):
        run(script, files, given=GIVEN, params={"M": 1})
    assert not (tmp_path / "ran").exists()


def test_triples_share_pigkit_toml_and_their_own_entries_win(inner_pytest):
    script = f"REGISTER /opt/geo.jar;\n{LOAD}b = FILTER a BY n > $N;\nSTORE b INTO 't' USING {HCAT}();"
    project = f"""[params]\nN = 1\n[classes]\n"{HCAT}" = ""\n"not.Used" = "absent.py:f"
        [paths]\n"/opt/geo.jar" = ""\n"/warehouse/visits" = "input/visits"\n"/not/used" = "absent"\n"""
    files = {"pigkit.toml": project, "job.pig": script}
    cases = {
        "shared": "",
        "own": '[params]\nN = 0\n[paths]\n"/warehouse" = "mine"',
        "typo": '[paths]\n"/x" = ""',
    }
    for name, text in cases.items():
        files[f"{name}/case.toml"] = f'script = "../job.pig"\n{text}'
        files[f"{name}/input/visits"] = "x\t1\ny\t2\n"
        files[f"{name}/expected/b.tsv"] = "y\t2\n"
    files |= {"own/mine/visits": "z\t1\n", "own/expected/b.tsv": "z\t1\n"}
    result = inner_pytest(files=files)
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["case.toml: '/x' in paths matches nothing in the script.*"])
    result = inner_pytest("shared", files={"pigkit.toml": "[params]\nN = 1"})
    result.stdout.fnmatch_lines(
        ["To leave it out, add this to case.toml*", "  [[]paths]", '  "/opt/geo.jar" = ""']
    )
    result = inner_pytest("shared", files={"pigkit.toml": "[path]"})
    result.stdout.fnmatch_lines(["pigkit.toml: there is no table 'path'. Did you mean 'paths'?"])
