"""`pigkit mutate` and --pig-mutate. Which bugs each test catches follows from its few rows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """a = LOAD 'a' AS (n:int);
b = FILTER a BY n > 5; -- <b>
STORE b INTO '$OUTPUT';
"""
# With the rows 1 and 9, `n <= 5` and no filter give other rows, but `n >= 5` and `n > 6` do not.
TRIPLE = {"t/script.pig": SCRIPT, "t/given/a.tsv": "1\n9\n", "t/expected/b.tsv": "9\n"}
SURVIVORS = """\
t/script.pig:2:19: no test catches this change (bound)
  - b = FILTER a BY n > 5; -- <b>
  + b = FILTER a BY n >= 5; -- <b>

t/script.pig:2:21: no test catches this change (constant)
  - b = FILTER a BY n > 5; -- <b>
  + b = FILTER a BY n > 6; -- <b>

Score: 2 of 4 bugs caught (50%)
"""
ONE_BUG = "a = LOAD 'a' AS (n:int);\nb = DISTINCT a;\nSTORE b INTO '$OUTPUT';\n"


def statuses(folder):
    report = json.loads((folder / "r.json").read_text())
    return {
        (name, each["mutatorName"]): each["status"]
        for name, file in report["files"].items()
        for each in file["mutants"]
    }


def test_each_survivor_is_printed_at_its_line_and_no_file_changes(inner_pytest):
    result = inner_pytest("--pig-mutate-under=51", files=TRIPLE)
    assert SURVIVORS + "The score is 50%, which is under 51%." in result.stdout.str()
    assert result.ret == 1
    result.assert_outcomes(passed=1)
    files = {str(each.relative_to(inner_pytest.path)): each for each in inner_pytest.path.glob("t/**/*.*")}
    assert {name: path.read_text() for name, path in files.items()} == TRIPLE


def test_fixture_tests_catch_bugs_in_macros_through_a_shared_fixture(inner_pytest):
    tests = """
import pytest

@pytest.fixture(scope="module")
def run(pig):
    script = "IMPORT 'lib.pig'; a = LOAD 'a' AS (n:int); b = big(a); c = LIMIT b 5;"
    return pig.run(script, given={"a": [(5,), (6,)]}, aliases=["c"])

def test_weak(run):
    assert "c" in run

def test_strong(run):
    assert run["c"] == [(6,)]
"""
    macros = """DEFINE big(rows) RETURNS kept { $kept = FILTER $rows BY n > 5; };
DEFINE uncalled(rows) RETURNS kept { $kept = DISTINCT $rows; };"""
    result = inner_pytest(
        "--pig-mutate-under=100", "--pig-mutate-json=r.json", files={"test_it.py": tests, "lib.pig": macros}
    )
    assert (result.ret, "Score: 4 of 4 bugs caught (100%)" in result.outlines) == (0, True)
    (file,) = json.loads((inner_pytest.path / "r.json").read_text())["files"].values()
    assert [each["killedBy"] for each in file["mutants"]] == [["test_it.py::test_strong"]] * 4


def test_a_swapped_column_is_tried_on_callers_whose_columns_differ_in_type(inner_pytest):
    tests = """
def known(pig, kind, row):
    script = f"IMPORT 'lib.pig'; a = LOAD 'a' AS (m:int, n:{kind}); b = known(a);"
    return pig.run(script, given={"a": [row]}, aliases=["b"])["b"]

def test_alike(pig):
    assert known(pig, "int", (1, 2)) == [(1, 2)]

def test_unlike(pig):
    assert known(pig, "long", (None, 2)) == []
"""
    macros = "DEFINE known(rows) RETURNS kept { $kept = FILTER $rows BY m IS NOT NULL; };"
    result = inner_pytest("--pig-mutate", files={"test_it.py": tests, "lib.pig": macros})
    assert "Score: 3 of 3 bugs caught (100%)" in result.outlines


def test_refused_bugs_count_for_nothing_and_replaced_statements_are_missed(inner_pytest):
    script = """a = LOAD 'a' AS (n:int);
b = DISTINCT a;
c = LOAD 'c' AS (n:int);
j = JOIN b BY n, c BY n USING 'replicated';
"""
    files = {
        "t/script.pig": script,
        "t/given/b.tsv": "1\n2\n",
        "t/given/c.tsv": "1\n",
        "t/expected/j.tsv": "1\t1\n",
    }
    result = inner_pytest("--pig-mutate-json=r.json", files=files)
    # Pig has no replicated RIGHT join.
    assert "Not counted, as Pig refuses them: 1\nScore: 1 of 2 bugs caught (50%)" in result.stdout.str()
    assert "t/script.pig:2:5: no test reaches this change (DISTINCT)" in result.outlines


def test_only_the_tests_that_reach_a_bug_run_and_only_until_one_fails(inner_pytest):
    tests = """
import pytest

@pytest.mark.parametrize(("alias", "expected"), [("a", [(1,), (1,)]), ("b", [(1,)]), ("b", [(1,)])])
def test_it(pig, alias, expected):
    rows = pig.run("s.pig", given={"a": [(1,), (1,)]}, aliases=[alias])[alias]
    if rows != expected:
        with open("failures", "a") as file:
            file.write(alias)
    assert rows == expected
"""
    files = {"test_it.py": tests, "s.pig": ONE_BUG.partition("STORE")[0]}
    assert inner_pytest("--pig-mutate-json=r.json", files=files).ret == 0
    (mutant,) = json.loads((inner_pytest.path / "r.json").read_text())["files"]["s.pig"]["mutants"]
    assert mutant["coveredBy"] == ["test_it.py::test_it[b-expected1]", "test_it.py::test_it[b-expected2]"]
    assert (inner_pytest.path / "failures").read_text() == "b"


def test_a_bug_that_never_ends_is_caught_by_the_time_limit(inner_pytest, monkeypatch):
    monkeypatch.setattr("pigunit_py.mutation.trials._SPARE_SECONDS", 1)
    tests = """
def test_it(pig):
    while len(pig.run("s.pig", given={"a": [(1,), (1,)]})["b"]) > 1:
        pass
"""
    inner_pytest("--pig-mutate-json=r.json", files={"test_it.py": tests, "s.pig": ONE_BUG})
    assert statuses(inner_pytest.path) == {("s.pig", "DISTINCT"): "Timeout"}


def test_a_failing_test_gives_no_score(inner_pytest):
    result = inner_pytest("--pig-mutate", files=TRIPLE | {"t/expected/b.tsv": "8\n"})
    assert "There is no score until every test passes with no bug planted." in result.outlines
    assert "Score:" not in result.stdout.str()


@pytest.mark.parametrize("passes", [1, 2])
def test_a_test_that_varies_gives_no_score(inner_pytest, passes):
    tests = f"""
runs = []

def test_it(pig):
    runs.append(pig.run("s.pig", given={{"a": [(1,)]}}))
    assert len(runs) <= {passes}
"""
    result = inner_pytest("--pig-mutate", files={"test_it.py": tests, "s.pig": ONE_BUG})
    result.stdout.fnmatch_lines(["There is no score. test_it.py::test_it varies from run to run*"])
    assert result.ret == 1 and "Score:" not in result.stdout.str()


def test_a_test_with_allow_is_left_out(inner_pytest):
    script = f"sh true\n{SCRIPT}"
    files = TRIPLE | {"t/script.pig": script, "t/case.toml": 'allow = ["sh"]'}
    result = inner_pytest("--pig-mutate-under=1", files=files)
    result.stdout.fnmatch_lines(["t/*::t is left out: with `allow`*", "The score is 0%*"])


@pytest.mark.parametrize(
    ("option", "words"),
    [("--pig-update", "would be recorded as right"), ("--pig-mutate-under=101", "from 0 to 100")],
)
def test_options_that_make_no_sense_are_refused(inner_pytest, option, words):
    result = inner_pytest("--pig-mutate", option, files=TRIPLE)
    assert result.ret == pytest.ExitCode.USAGE_ERROR and words in result.stderr.str()


def test_the_json_follows_strykers_schema(inner_pytest):
    if not (schema := os.environ.get("PIGKIT_TEST_STRYKER_SCHEMA")):
        assert os.environ.get("CI") != "true", "CI needs Stryker's schema"
        pytest.skip(
            "PIGKIT_TEST_STRYKER_SCHEMA does not name the file in npm's mutation-testing-report-schema"
        )
    import jsonschema

    inner_pytest("--pig-mutate-json=r.json", files=TRIPLE)
    report = json.loads((inner_pytest.path / "r.json").read_text())
    jsonschema.validate(report, json.loads(Path(schema).read_text()))
    file = report["files"]["t/script.pig"]
    (bound,) = (each for each in file["mutants"] if each["mutatorName"] == "bound")
    assert bound["location"] == {"start": {"line": 2, "column": 19}, "end": {"line": 2, "column": 20}}
    assert (file["source"], bound["replacement"], bound["status"]) == (SCRIPT, ">=", "Survived")


def test_the_page_marks_each_survivor_under_its_line(browser, inner_pytest):
    inner_pytest("--pig-mutate-html=out", files=TRIPLE)

    def texts(selector):
        return [each.text for each in browser.find_elements("css selector", selector)]

    browser.get((inner_pytest.path / "out/index.html").as_uri())
    assert texts("tbody td:last-child, tfoot td:last-child") == ["2 of 4 bugs caught (50%)"] * 2
    browser.find_element("css selector", "tbody a").click()
    assert texts("header strong") == ["2 of 4 bugs caught (50%)"]
    assert texts("#L2 .survivor") == texts(".survivor")
    assert texts(".survivor samp") == ["b = FILTER a BY n >= 5; -- <b>", "b = FILTER a BY n > 6; -- <b>"]
    assert texts("#L2 .rows") == ["1"]  # the runs with bugs add nothing to the coverage
    assert not texts("b")


def test_the_command_shares_the_bugs_among_processes(tmp_path):
    # Each of these columns has two bugs, and the row 2 shows both: 2 + i is neither 2 - i nor 3 + i.
    script = (
        f"a = LOAD 'a' AS (n:int);\nb = FOREACH a GENERATE {', '.join(f'n + {i}' for i in range(1, 26))};\n"
    )
    files = {"script.pig": script, "given/a.tsv": "2\n", "expected/b.tsv": "\t".join(map(str, range(3, 28)))}
    for name, text in files.items():
        (tmp_path / "t" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "t" / name).write_text(text)
    command = [sys.executable, "-m", "pigunit_py", "mutate", "--under=100", "--json=r.json", "--processes=2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Score: 50 of 50 bugs caught (100%)") == 1
    assert set(statuses(tmp_path).values()) == {"Killed"}
