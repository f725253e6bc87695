"""`pigkit lineage`. Each expected answer is read off the test's own script."""

import contextlib
import json
import os
from pathlib import Path

import jsonschema
import pytest
import referencing
from click.testing import CliRunner

from pigunit_py import cli, plugin
from pigunit_py.commands import described
from pigunit_py.lineage import openlineage, page, text
from pigunit_py.lineage.summary import Summary, loaded_columns
from pigunit_py.plan.lineage import Place, rows_of

FILES = {
    "jobs/daily.pig": """REGISTER '/opt/acme-$VERSION.jar';
%default OUT '$BASE/totals'
IMPORT 'shared.macro';
DEFINE clean com.acme.Clean('en');
visits = LOAD '/warehouse/visits/$DAY' AS (who, page:chararray, seconds:int, agent, size:int);
long_visits = over(visits, seconds, $LEAST);
totals = FOREACH (GROUP long_visits BY clean(page)) GENERATE
    group AS page,
    SUM(long_visits.size) AS size,
    COUNT(long_visits) AS n;
same = totals;
STORE same INTO '$OUT/$DAY' USING com.acme.Table();
""",
    "jobs/shared.macro": """DEFINE over(rows, column, least) RETURNS kept {
    $kept = FILTER $rows BY $column > $least;
};""",
    "jobs/report <b>.pig": """-- </code><script>document.title = 1</script> {{ 7 * 7 }}
totals = LOAD '$BASE/totals/$DATE,hdfs:///old/<i>' AS (page:chararray, size:long);
marked = FOREACH totals GENERATE (size > 9 ? page : 'small') AS mark;
STORE marked INTO 'hdfs:///warehouse/visits/2020' USING PigStorage(',');
DUMP totals;
""",
}


@pytest.fixture
def lineage(pig, pytestconfig, tmp_path, monkeypatch):
    """Runs the command in a folder of files, on the JVM that is already warm."""
    engine = plugin.session_of(pytestconfig).engine
    monkeypatch.setattr(described, "Engine", lambda _: contextlib.nullcontext(engine))
    monkeypatch.setattr(described.launcher, "exit_on_termination", lambda: None)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, files=FILES):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(content)
        return CliRunner().invoke(cli.main, ["lineage", *arguments], catch_exceptions=False)

    def summary(script):
        Path("s.pig").write_text(script)
        return Summary(Path("s.pig"), described.model_of(engine, Path("s.pig"), {}, []))

    run.summary = summary
    return run


def test_what_each_script_reads_writes_and_needs(lineage):
    done = lineage("jobs")
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "jobs/daily.pig",
        "  parameter VERSION: no default",
        "  parameter BASE: no default",
        "  parameter DAY: no default",
        "  parameter LEAST: no default, so 1 stands in",
        "  parameter OUT: default '$BASE/totals'",
        "  reads /warehouse/visits/$DAY, at line 5",
        "    uses who, page, seconds, size",
        "    never uses agent",
        "  writes $BASE/totals/$DAY, at line 12",
        "    page:bytearray, size:long, n:long",
        "  needs jars",
        "    /opt/acme-$VERSION.jar",
        "  needs files",
        "    shared.macro",
        "  needs functions",
        "    com.acme.Clean('en')",
        "    com.acme.Table()",
        "",
        "jobs/report <b>.pig",
        "  parameter BASE: no default",
        "  parameter DATE: no default",
        "  reads $BASE/totals/$DATE,hdfs:///old/<i>, at line 2",
        "    uses page, size",
        "  writes hdfs:///warehouse/visits/2020, at line 4",
        "    mark:chararray",
        "  writes DUMP totals, at line 5",
        "    page:chararray, size:long",
        "",
        "jobs/daily.pig writes $BASE/totals/$DAY",
        "  jobs/report <b>.pig reads it, as $BASE/totals/$DATE,hdfs:///old/<i>",
        "jobs/report <b>.pig writes hdfs:///warehouse/visits/2020",
        "  jobs/daily.pig reads it, as /warehouse/visits/$DAY",
    ]
    assert "jobs/daily.pig reads" not in lineage("jobs", "-p", "DAY=2021").stdout


def test_a_column_has_the_lines_on_its_way(lineage):
    assert lineage("jobs", "--column", "same.size", "-p", "DAY=1").stdout.splitlines() == [
        "jobs/daily.pig: same.size",
        "  is computed from",
        "    size of /warehouse/visits/1: lines 5, 6, 7, 9 and shared.macro line 2",
        "  has its rows chosen by",
        "    page of /warehouse/visits/1 (GROUP): lines 5, 6, 7 and shared.macro line 2",
        "    seconds of /warehouse/visits/1 (FILTER): lines 5, 6 and shared.macro line 2",
    ]


# For the first column of each: what it is computed from, and what only chooses its rows.
LOADS = """a = LOAD 'a' AS (k:int, n:int, s:chararray, g:{(x:int)}); b = LOAD 'b' AS (n:int, z:int);
    r = LOAD 'r'; q = LOAD 'q';"""
CASES = {
    "FOREACH a GENERATE (k > 1 ? n : 0)": ("a.k a.n", ""),
    "FOREACH a GENERATE n .. s": ("a.n", ""),
    "FOREACH a GENERATE s, FLATTEN(g)": ("a.s", "a.g:FLATTEN"),
    "FOREACH a GENERATE SIZE(TOKENIZE(s))": ("a.s", ""),
    "FOREACH a GENERATE n + b.z": ("a.n b.z", ""),
    "FOREACH (GROUP a BY n) GENERATE COUNT(a)": ("", "a.k:COUNT a.n:GROUP"),
    "FOREACH (GROUP a ALL) GENERATE COUNT_STAR(a)": ("", ""),
    "FOREACH (COGROUP a BY k, b BY z) GENERATE MAX(b.n)": ("b.n", "a.k:GROUP b.z:GROUP"),
    "FOREACH (JOIN a BY k, b BY z) GENERATE b::n": ("b.n", "a.k:JOIN b.z:JOIN"),
    "FOREACH (UNION ONSCHEMA a, b) GENERATE n": ("a.n b.n", ""),
    "FOREACH (CUBE a BY CUBE(n, s)) GENERATE group.s": ("a.s", "a.n:GROUP"),
    "FOREACH (LIMIT (ORDER a BY n) 1) GENERATE s": ("a.s", "a.n:ORDER"),
    "FOREACH (GROUP a ALL) { f = FILTER a BY k > 0; GENERATE SUM(f.n); }": ("a.n", "a.k:FILTER"),
    "DISTINCT b": ("b.n", "b.z:DISTINCT"),
    "RANK a BY n": ("a.n", ""),
    "STREAM b THROUGH `cat`": ("b.n b.z", ""),
    "FOREACH r GENERATE $3 ..": ("r.$3", ""),
    "FOREACH (JOIN r BY $0, q BY $1) GENERATE $4": ("q.* r.$4", "q.$1:JOIN r.$0:JOIN"),
}


def test_each_statement_names_no_column_too_many(lineage):
    summary = lineage.summary(
        LOADS
        + "".join(f"x = {each}; STORE x INTO 'o{at}';\n".replace("};", "}") for at, each in enumerate(CASES))
    )
    assert summary.gaps == []
    found = {}
    for case, store in zip(CASES, summary.outputs, strict=True):
        roles = loaded_columns(summary.lineage.all_origins([Place(store, (0,)), rows_of(store)]))
        computing = [f"{load.alias}.{name}" for (load, name), it in roles.items() if not it[0].chooses]
        choosing = [
            f"{load.alias}.{name}:{it[0].name}" for (load, name), it in roles.items() if it[0].chooses
        ]
        found[case] = " ".join(sorted(computing)), " ".join(sorted(choosing))
    assert found == CASES


def test_rows_are_followed_through_a_file_that_the_script_stores_and_loads(lineage):
    summary = lineage.summary("a = LOAD 'a' AS (k, n); STORE a INTO 'm'; b = LOAD 'm' AS (x, y);")
    assert list(text.of_column([summary], "b.y"))[2:] == ["    n of a: line 1", "    y of m: line 1"]


def test_a_refused_statement_may_use_any_column_and_nothing_runs(lineage):
    script = """%declare X `touch ran`
        sh touch ran
        rmf s.pig
        a = LOAD 'a' AS (k, n); c = LOAD 'c' AS (k, n);
        b = FOREACH a GENERATE nope;
        d = LIMIT LIMIT;
        STORE b INTO 'b'; STORE d INTO 'd';"""
    done = lineage("s.pig", files={"s.pig": script})
    assert "s.pig:5: Invalid field projection" in done.stderr and "s.pig:6: Syntax error" in done.stderr
    assert "reads a, at line 4\n    uses k, n\n" in done.stdout and "never uses" not in done.stdout
    assert "unparsed" not in done.stdout and os.listdir() == ["s.pig"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--column totls.n", "There is no alias 'totls'. Did you mean 'totals'?"),
        ("--column totals.sise", "in totals, there is no column 'sise'. Did you mean 'size'?"),
        ("--column totals", "takes ALIAS.NAME"),
        ("--column totals.n --json", "takes no --column"),
        ("--html jobs/shared.macro", "would overwrite the script"),
    ],
)
def test_mistakes(lineage, arguments, message):
    done = lineage("jobs/daily.pig", *arguments.split())
    assert done.exit_code and message in done.stderr


def test_a_script_may_be_deeper_than_pythons_limit_on_recursion(lineage, tmp_path):
    steps = [f"a{at + 1} = FOREACH a{at} GENERATE k + 1 AS k, n;" for at in range(350)]
    summary = lineage.summary("\n".join(["a0 = LOAD 'a' AS (k:int, n:int);", *steps, "STORE a350 INTO 'o';"]))
    assert list(text.of_column([summary], "a350.k"))[2] == f"    k of a: lines {str([*range(1, 352)])[1:-1]}"
    assert list(openlineage.event(summary)["outputs"][0]["facets"]["columnLineage"]["fields"]) == ["k", "n"]
    page.write([summary], tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().count("<rect") == 352


def test_the_json_has_openlineages_meaning(lineage):
    daily, report = json.loads(lineage("jobs", "--json").stdout)

    def brief(fields):
        return {
            it["field"]: [f"{how['type']} {how['subtype']}" for how in it["transformations"]] for it in fields
        }

    facet = daily["outputs"][0]["facets"]["columnLineage"]
    assert brief(facet["dataset"]) == {"page": ["INDIRECT GROUP_BY"], "seconds": ["INDIRECT FILTER"]}
    assert brief(facet["fields"]["page"]["inputFields"]) == {"page": ["DIRECT TRANSFORMATION"]}
    assert brief(facet["fields"]["size"]["inputFields"]) == {"size": ["DIRECT AGGREGATION"]}
    [marked] = report["outputs"]
    fields = marked["facets"]["columnLineage"]["fields"]["mark"]["inputFields"]
    assert brief(fields) == {"page": ["DIRECT IDENTITY"], "size": ["INDIRECT CONDITIONAL"]}
    datasets = [("file", "$BASE/totals/$DATE"), ("hdfs://", "/old/<i>")]
    assert [(each["namespace"], each["name"]) for each in report["inputs"]] == datasets
    assert {(each["namespace"], each["name"]) for each in fields} == set(datasets)


def test_the_json_fits_openlineages_schemas(lineage):
    if not (folder := os.environ.get("PIGKIT_TEST_OPENLINEAGE_SPEC")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "set PIGKIT_TEST_OPENLINEAGE_SPEC to its folder"
        )
    schemas = [json.loads(each.read_text()) for each in Path(folder).rglob("*.json")]
    registry = [referencing.Resource.from_contents(each) for each in schemas] @ referencing.Registry()

    def errors(value, url):
        checker = jsonschema.Draft202012Validator({"$ref": url}, registry=registry)
        return [each.message for each in checker.iter_errors(value)]

    events = json.loads(lineage("jobs", "--json").stdout)
    facets = [
        it
        for event in events
        for each in event["inputs"] + event["outputs"]
        for it in each["facets"].values()
    ]
    assert [errors(each, each["schemaURL"]) for each in events] == [[], []]
    assert [errors(each, each["_schemaURL"]) for each in facets] == [[]] * 7
    del facets[-1]["fields"]["mark"]["inputFields"][0]["field"]
    assert errors(facets[-1], facets[-1]["_schemaURL"]) == ["'field' is a required property"]


def test_the_page_in_a_browser(lineage, browser, tmp_path):
    assert lineage("jobs", "--html", "page.html").exit_code == 0

    def find(selector, within=browser):
        return within.find_elements("css selector", selector)

    def boxes(within):
        return {find("text", box)[0].text: box for box in find("svg a", within)}

    browser.get((tmp_path / "page.html").as_uri())
    assert browser.title == "Pig lineage" and not find("script, img, i, link")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert [each.text for each in find("h1")] == ["jobs/daily.pig", "jobs/report <b>.pig"]
    daily, report = find("section")
    lines = [each.get_attribute("textContent") for each in find("code", report)]
    assert lines == FILES["jobs/report <b>.pig"].splitlines()
    assert [[cell.text for cell in find("td", row)] for row in find(".stored tr", daily)[2:4]] == [
        ["size long", "size of /warehouse/visits/$DAY", ""],
        ["n long", "", "who of /warehouse/visits/$DAY (COUNT)\nseconds of /warehouse/visits/$DAY (FILTER)"],
    ]

    flow = boxes(daily)
    assert sorted(flow, key=lambda name: flow[name].rect["y"]) == [
        "visits",
        "long_visits",
        "totals",
        "$BASE/totals/$DAY",
    ]
    flow["long_visits"].click()
    assert "over(visits" in find("tr:target")[0].text
    [between] = find("nav")
    assert len(boxes(between)) == len(find(".arrow", between)) == 4
    assert len({box.rect["y"] for box in find("svg a", between)}) == 5  # the circle's first box comes again
    boxes(between)["jobs/report <b>.pig"].click()
    assert find(":target")[0].text == "jobs/report <b>.pig"
