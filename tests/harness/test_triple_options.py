"""Triples under an inner pytest, which borrows the warm JVM."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from triple_files import INPUT, LOAD, OUTPUT, STORE, triple, verdicts

from pigunit_py.errors import PigkitError
from pigunit_py.harness import case


def test_what_is_collected(inner_pytest):
    files = triple("plain") | triple("deep/both", case_toml="timeout = 30")
    files |= {
        "named/case.toml": "script = '../plain/script.pig'",
        "plain/input/test_data.py": "def test_no(): pass",
        "plain/input/script.pig": "",
        "plain/test_udfs.py": "@outputSchema('n:int')\ndef one(): return 1",
        "plain/test_notes.txt": ">>> 1\n2",
        "plain/test_real.py": "def test_yes(pig): pass\ndef test_other(): pass",
    }

    def collected(*arguments):
        return [line for line in inner_pytest("--co", "-q", *arguments, files=files).outlines if "::" in line]

    both, named, plain = "deep/both/script.pig::both", "named/case.toml::named", "plain/script.pig::plain"
    real = "plain/test_real.py::test_yes"
    assert collected("-m", "pig") == [both, named, plain, real]
    assert collected("-m", "not pig") == ["plain/test_real.py::test_other"]
    assert collected("deep/both") == collected(both) == collected("-k", "both") == [both]
    assert collected("deep/both/case.toml") == ["deep/both/case.toml::both"]


def test_a_failure_shows_the_cell_and_keeps_the_output(inner_pytest):
    result = inner_pytest("--junit-xml=report.xml", files=triple("good") | triple(output="ann\t1\nbo\t3\n"))
    result.assert_outcomes(passed=1, failed=1)
    lines = [
        "output: 1 changed (expected 2 rows, got 2)",
        "* name  n",
        "  expected  'bo'  3.0",
        "  actual    'bo'  2.0",
    ]
    result.stdout.fnmatch_lines([*lines, "                  ^^^", "Actual output: *"], consecutive=True)
    kept = dict(
        line.split(": ") for line in result.outlines if line.startswith(("Actual output", "Full log"))
    )
    assert Path(kept["Actual output"]).read_text() == OUTPUT and Path(kept["Full log"]).is_file()
    report = (inner_pytest.path / "report.xml").read_text()
    assert 'name="good"' in report and 'failure message="output: 1 changed' in report


TWO_STORES = LOAD + "STORE a INTO '$OUTPUT/first'; STORE a INTO '$OUTPUT/_more/second';"
FAILURES = {
    "expects nothing*--update": {"output": None},
    "case.toml: there is no key 'orderd'. Did you mean 'ordered'?": {"case_toml": "orderd = true"},
    "case.toml: 'ordered' must be true or false, not 'no'": {"case_toml": "ordered = 'no'"},
    "case.toml: 'tolerance' is relative": {"case_toml": "tolerance = 5"},
    "case.toml: 'timeout' must be a number": {"case_toml": "timeout = '1m'"},
    "case.toml: 'allow' has no choice 'storer'. Did you mean 'storers'?": {"case_toml": "allow = ['storer']"},
    "case.toml: 'error' stands below": {"case_toml": "[params]\nX = 1\nerror = 'x'"},
    "case.toml: 'error' must be some text": {"case_toml": "error = ''", "output": None},
    "case.toml: with 'error' the script must fail": {"case_toml": "error = 'x'"},
    "case.toml: there is no file 'job.pig'": {"case_toml": "script = 'job.pig'"},
    "case.toml: *line 2": {"case_toml": "timeout = 5\nordered = yes"},
    "expected/a.txt: a file here is named after an alias": {"expected__a_txt": ""},
    "given/a.tsv: a.csv is for the same alias": {"given__a_csv": "", "given__a_tsv": ""},
    "no alias 'aa'. Did you mean 'a'?": {"expected__aa_tsv": ""},
    "no alias 'A'. Did you mean 'a'?": {"given__A_tsv": ""},
    "given/a.csv, line 3: column n: double cannot hold 'two'": {"given__a_csv": "n\n1\ntwo\n"},
    "output, line 1: column n: double cannot hold 'one'": {"output": "ann\tone\nbo\t2\n"},
    "expected/a.tsv: 2 extra (expected 0 rows, got 2)": {"expected__a_tsv": ""},
    "output: the script stored nothing in $OUTPUT.": {"script_pig": LOAD, "output": ""},
    "nothing in $OUTPUT. It stores into /prod/a, ./b; check": {
        "script_pig": f"%declare OUTPUT /prod/a\n{LOAD}{STORE}rmf b\nSTORE a INTO 'b';"
    },
    "output: 1 missing (expected 3 rows": {
        "script_pig": "a = LOAD '$INPUT';" + STORE,
        "input__rows": "a\nb\n",
        "output": "a\n\nb\n",
    },
    "wrong order, first at row 1": {"case_toml": "ordered = true"},
    "output/_more/second: there is no such file, but the script stored 2 rows": {
        "script_pig": TWO_STORES,
        "output": None,
        "output__first": OUTPUT,
    },
    "output/_rejects: the script stored nothing in $OUTPUT/_rejects": {
        "script_pig": LOAD + "STORE a INTO '$OUTPUT/first';",
        "output": None,
        "output__first": OUTPUT,
        "output___rejects": OUTPUT,
    },
    "$OUTPUT: what is stored there is not text": {
        "script_pig": LOAD + "STORE a INTO '$OUTPUT' USING BinStorage();"
    },
    "was to fail with 'boom', but it succeeded": {"case_toml": "error = 'boom'", "output": None},
    "failed, but not with 'boom'": {"case_toml": "error = 'boom'", "output": None, "script_pig": STORE},
    "case.toml: nothing uses the parameter 'LIMT'*Did you mean 'LIMIT'?": {
        "case_toml": "[params]\nLIMT = 1",
        "script_pig": f"%default LIMIT 9\n{LOAD}a = LIMIT a $LIMIT;{STORE}",
    },
    "'output.tsv' would be ignored*'output'": {"output": None, "output_tsv": "", "expected__a_tsv": INPUT},
    "'exepcted' would be ignored*'expected'": {"exepcted__a_tsv": ""},
    "'outputs' would be ignored*'output'": {"output": None, "outputs": "", "expected__a_tsv": INPUT},
    "'expected.csv' would be ignored*'expected/ALIAS.tsv'": {"expected_csv": ""},
    "case.toml: there is no file 'a?x00'": {"case_toml": 'script = "a\\u0000"'},
    "case.toml: there is no file 'aaa": {"case_toml": f"param_files = ['{'a' * 300}']"},
    "case.toml: *5000 digits": {"case_toml": f"timeout = {'1' * 5000}"},
    "given/a.jsonl, line 1: column name: chararray cannot hold": {"given__a_jsonl": '{"name": "\\ud800"}'},
    "case.toml: 'sorted' must be a list of entries": {"case_toml": "sorted = true"},
    "needs a file named exactly script.pig": {"script_pig": None, "script_pig_txt": LOAD + STORE},
    "1 changed*expected * 'GET /a 404' *actual * 'GET /a 200' ": {
        "script_pig": "a = LOAD '$INPUT' AS (line:chararray); STORE a INTO '$OUTPUT' USING PigStorage(' ');",
        "input__rows": "GET /a 200\n",
        "output": "GET /a 404\n",
    },
    "expected  2.0E9 *actual    2.000000001E9": {
        "script_pig": "a = FOREACH (GROUP (LOAD '$INPUT' AS (x)) ALL) GENERATE SUM($1.x);" + STORE,
        "input__rows": "2000000000\n1\n",
        "output": "2000000000\n",
    },
    "output, line 1: column zip: *leading zero": {
        "script_pig": "a = LOAD '$INPUT' AS (zip:int);" + STORE,
        "input__rows": "00501\n",
        "output": "00501\n",
    },
    "allow = *sh": {"script_pig": LOAD + "sh true\n" + STORE},
    "embedded Python script has no aliases": {"case_toml": "script = 'x.py'", "x_py": "", "given__a_tsv": ""},
}
PASSES = {
    "params": {
        "case_toml": "param_files = ['more.params']\n[params]\nNAME = \"it's me\"\nN = 2",
        "more_params": "M = 3",
        "script_pig": LOAD + "a = FOREACH a GENERATE '$NAME', n * $N * $M;" + STORE,
        "output": "it's me\t6\nit's me\t12\n",
    },
    "tolerance": {"case_toml": "\ufefftolerance = 0.01\r\n", "output": "ann\t1.001\r\nbo\t2\r\n\r\n"},
    "error": {
        "case_toml": "error = 'does not exist'",
        "output": None,
        "script_pig": LOAD.replace("$INPUT", "no") + STORE,
    },
    "allow": {"case_toml": "allow = ['sh']", "script_pig": LOAD + "sh true\n" + STORE},
    "statement": {"given__a_pig": "a = LOAD 'input' AS (x:chararray, y:int);", "output": INPUT},
    "own_path": {"script_pig": LOAD.replace("$INPUT", "output.tsv") + STORE, "output_tsv": INPUT},
    "no_input": {"input__rows": None, "given__a_tsv": INPUT},
    "moved": {"script_pig": LOAD + "STORE a INTO 'draft';\nmv draft $OUTPUT\n", "output": INPUT},
    "litter": {"expected__a_tsv": INPUT, "expected__~$a_csv": "", "expected__a_tsv~": ""},
    "copied_parts": {"output": None, "output__part-m-00000": "bo\t2\n", "output__part-m-00001": "ann\t1\n"},
    "marks": {"output": None, "output__part-0": OUTPUT, "output___SUCCESS": "", "output___started": "1"},
    "named_like_parts": {
        "script_pig": LOAD + "STORE a INTO '$OUTPUT/part-a'; STORE a INTO '$OUTPUT/part-b';",
        "output": None,
        "output__part-a": OUTPUT,
        "output__part-b": OUTPUT,
    },
    "embedded": {
        "case_toml": "script = 'job.py'",
        "job_py": "from org.apache.pig.scripting import Pig\nif __name__ == '__main__':\n"
        f"    Pig.compile({LOAD + STORE!r}).bind().runSingle()\n",
    },
}


def test_each_mistake_fails_in_its_own_words(inner_pytest):
    said = verdicts(inner_pytest, {f"t{number}": changes for number, changes in enumerate(FAILURES.values())})
    for number, words in enumerate(FAILURES):
        pytest.LineMatcher([said[f"t{number}"].replace("\n", " ")]).fnmatch_lines([f"*{words}*"])
        assert "Traceback" not in said[f"t{number}"] and "pigunit_py/" not in said[f"t{number}"]
        assert " null " not in said[f"t{number}"]


def test_each_option_can_make_a_triple_pass(inner_pytest):
    assert verdicts(inner_pytest, PASSES) == dict.fromkeys(PASSES, "")


def test_update_writes_what_differs_and_nothing_else(inner_pytest):
    script = LOAD + "down = ORDER a BY n DESC; blank = FOREACH a GENERATE name, '' AS s, TOBAG(2, 1) AS b;"
    files = triple("right", output="bo\t2\r\nann\t1\r\n") | triple("wrong", output="ann\t5\nbo\t2\n")
    files |= triple("new", output=None) | triple("new_folder", script_pig=TWO_STORES, output="stale\n")
    files |= triple("new_alias", script_pig=LOAD + "STORE a INTO '/prod/a';", output=None)
    aliases = {"expected__a_csv": "name\nzed\n", "expected__down_tsv": "", "expected__blank_tsv": ""}
    files |= triple("aliases", script_pig=script, output=None, **aliases)
    result = inner_pytest("--pig-update", files=files)
    result.assert_outcomes(passed=6)
    result.stdout.fnmatch_lines(
        [
            "removed aliases/expected/blank.tsv: its rows are now in aliases/expected/blank.jsonl",
            "removed new_folder/output: the script no longer stores it; a copy is *",
            "updated wrong/output: 1 changed*",
            "  expected  'ann'  5.0",
            "wrote new/output",
        ]
    )
    result.stdout.no_fnmatch_line("* right/output*")
    written = {
        str(path.relative_to(inner_pytest.path)): path.read_bytes().decode()
        for pattern in ("*/output", "*/output/**/*", "*/expected/*")
        for path in inner_pytest.path.glob(pattern)
        if path.is_file()
    }
    assert written == {
        "right/output": "bo\t2\r\nann\t1\r\n",
        "aliases/expected/a.csv": "name\nann\nbo\n",
        "aliases/expected/down.tsv": "bo\t2.0\nann\t1.0\n",
        "aliases/expected/blank.jsonl": "".join(
            f'{{"name": "{name}", "s": "", "b": [[1], [2]]}}\n' for name in ("ann", "bo")
        ),
    } | dict.fromkeys(["wrong/output", "new/output", "new_alias/expected/a.tsv"], OUTPUT) | dict.fromkeys(
        ["new_folder/output/first", "new_folder/output/_more/second"], OUTPUT
    )
    again = inner_pytest("--pig-update")
    again.assert_outcomes(passed=6)
    again.stdout.fnmatch_lines(["No file was changed."])


def test_update_keeps_the_last_expectation_of_a_script_that_stores_nothing(inner_pytest):
    inner_pytest("--pig-update", files=triple(script_pig=LOAD)).assert_outcomes(failed=1)
    assert (inner_pytest.path / "t" / "output").read_text() == OUTPUT


def test_a_failed_assert_shows_the_whole_diff(inner_pytest, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # or pytest would never shorten it
    test = (
        "def test_it(pig):\n"
        "    run = pig.run('a = LOAD \\'x\\' AS (id:int, n:int);', given={'a': [(i, 0) for i in range(9)]})\n"
        "    assert run['a'] == [(i, 1) for i in range(9)]\n"
    )
    result = inner_pytest(files={"test_diff.py": test})
    result.stdout.fnmatch_lines(
        ["E *a: 9 changed*", "E *expected  4   1", "E *4 more changed", "E *Actual rows: *"]
    )


def test_a_run_with_no_pig_test_imports_almost_nothing_of_ours(tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import sys\ndef test_it():\n"
        "    assert sorted(name for name in sys.modules if name.startswith('pig')) == "
        "['pigunit_py', 'pigunit_py.plugin']\n"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_no_jvm_starts_when_the_pig_tests_are_deselected(pytester, monkeypatch):
    monkeypatch.setattr("pigunit_py.engine.engine.Engine.start", lambda _: pytest.exit("started", 9))
    pytester.makepyfile("def test_with(pig): pass\ndef test_plain(): pass")
    assert pytester.runpytest_inprocess("-k", "plain").ret == 0
    assert pytester.runpytest_inprocess("--collect-only").ret == 0
    assert pytester.runpytest_inprocess("-k", "test_with").ret == 9


def test_the_commands_run_only_triples_also_under_xdist(tmp_path):
    def pigkit(*arguments):
        command = [sys.executable, "-m", "pigunit_py", *arguments]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option\ntestpaths = unit\n")
    (tmp_path / "unit").mkdir()
    for name in ("conftest.py", "unit/test_other.py", "test_notes.txt"):
        (tmp_path / name).write_text(">>> 1\n2")
    nothing = pigkit("test")
    assert nothing.returncode == 5 and "No triple was run" in nothing.stderr

    assert pigkit("new", "my tést").returncode == pigkit("new", "second").returncode == 0
    assert "is not empty" in pigkit("new", "second").stderr
    (tmp_path / "second" / "output").unlink()
    done = pigkit("test", "--update", "-n", "1")
    assert done.returncode == 0 and "2 passed in" in done.stdout, done.stdout
    assert "wrote second/output" in done.stdout and "tést/output" not in done.stdout
    assert (tmp_path / "second" / "output").read_text() == "apple\t7\npear\t5\n"
    assert not list(tmp_path.rglob(".*"))


def test_updated_files_outlast_the_names_that_pig_makes_up(inner_pytest):
    script = LOAD + "b = FOREACH a GENERATE ToDate((long) n), TOTUPLE(name), FLATTEN(TOTUPLE(n, name));\n"
    files = triple("csv", script_pig=script, output=None, expected__b_csv="")
    files |= triple("jsonl", script_pig=script, output=None, expected__b_jsonl="")
    stores = (
        f"STORE b INTO '$OUTPUT/{name}' USING org.pigkit.Storer('loaders/{name}.py');"
        for name in ("csv_file", "jsonl")
    )
    files |= triple(
        "stored", script_pig=f"REGISTER '$PIGKIT/pigkit.jar';{script}{''.join(stores)}", output=None
    )
    inner_pytest("--pig-update", files=files).assert_outcomes(passed=3)
    assert (inner_pytest.path / "csv/expected/b.csv").read_text().startswith("$0,$1,$2,$3\n")
    earlier = "org.apache.pig.builtin.totuple_name_0,n\n(ann),1\n(bo),2\n"
    files = triple("earlier", script_pig=script, output=None, expected__b_csv=earlier)
    inner_pytest(files=files).assert_outcomes(passed=4)


def test_an_error_is_not_found_in_the_name_of_its_triple(inner_pytest):
    broken = {"output": None, "script_pig": "a = LAOD 'x';"}
    texts = {"negative": "negative", "place": "place/script.pig, line 1"}
    said = verdicts(inner_pytest, {n: broken | {"case_toml": f"error = '{t}'"} for n, t in texts.items()})
    assert "failed, but not with 'negative'" in said["negative"] and said["place"] == ""


def test_a_triple_may_have_a_name_that_pytest_passes_over(inner_pytest):
    files = triple("build") | triple("dist") | triple("java/build", output=None) | triple(".hidden")
    collected = inner_pytest("--co", "-q", files=files).outlines
    assert [line for line in collected if "::" in line] == [
        "build/script.pig::build",
        "dist/script.pig::dist",
    ]
    inner_pytest("--co", "-q", "--ignore=dist").stdout.no_fnmatch_line("dist/*")


@pytest.mark.parametrize("name", ["Expected/a.tsv", "GIVEN/a.tsv", "Input/rows", "OUTPUT", "Case.toml"])
def test_a_name_in_other_letters_is_not_passed_over(tmp_path, name):
    (tmp_path / "script.pig").write_text("%default OUTPUT out\n" + LOAD + "STORE a INTO '${OUTPUT}';")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    if (tmp_path / name.lower()).exists():
        pytest.skip("this file system ignores letter case")
    with pytest.raises(PigkitError, match=f"'{Path(name).parts[0]}' would be ignored"):
        case.load(tmp_path, tmp_path)


def test_a_first_update_records_only_rows_that_were_stored(inner_pytest):
    again = LOAD + "STORE a INTO 'first'; a = FILTER a BY n > 1;"
    files = triple("only", script_pig=again, output=None)
    files |= triple("some", script_pig=again + "b = LIMIT a 9; STORE b INTO 'b';", output=None)
    files |= triple("twice", script_pig=again + "STORE a INTO 'second';", output=None)
    inner_pytest("--pig-update", files=files).assert_outcomes(passed=3)
    inner_pytest().assert_outcomes(passed=3)
    written = {
        f"{path.parts[-3]}/{path.name}": path.read_text() for path in inner_pytest.path.glob("*/expected/*")
    }
    first = {f"{name}/a@1.tsv": "ann\t1.0\nbo\t2.0\n" for name in ("only", "some", "twice")}
    assert written == first | {"some/b.tsv": "bo\t2.0\n", "twice/a.tsv": "bo\t2.0\n"}


def test_a_result_in_the_root_is_a_leftover_and_one_in_the_triple_is_not(inner_pytest):
    script = LOAD + STORE + "STORE a INTO 'old';"
    files = triple("clean", script_pig=script) | {"old/part-0": "x", "pytest.ini": ""}
    error = "error = './old/own already exists'"
    files |= triple("own", script_pig=LOAD + "STORE a INTO 'old/own';", output=None, case_toml=error)
    inner_pytest(files=files | {"own/old/own/part-0": "x"}).assert_outcomes(passed=2)


MISTYPED = """
@outputSchema("x:double")
def check(x):
    print "checking", x
    raise %s("must be positive")
"""
CHECKED = f"REGISTER 'u.py' USING jython AS u;{LOAD}a = FOREACH a GENERATE u.check(n);{STORE}"


def test_an_error_is_not_found_in_quoted_code(inner_pytest):
    common = {"output": None, "case_toml": "error = 'must be positive'"}
    triples = {
        "raised": common | {"script_pig": CHECKED, "u_py": MISTYPED % "ValueError"},
        "typo": common | {"script_pig": CHECKED, "u_py": MISTYPED % "ValueErorr"},
        "no_comma": common | {"script_pig": f"{LOAD}ASSERT a BY n > 0 'must be positive';\n{STORE}"},
    }
    said = verdicts(inner_pytest, triples)
    assert said["raised"] == "" and "NameError" in said["typo"]
    assert all("quoted code" in said[name] for name in ("typo", "no_comma"))


def test_a_failure_shows_what_functions_printed_and_match_does_not_see_it(inner_pytest):
    files = triple("fails", script_pig=CHECKED, u_py=MISTYPED % "ValueErorr")
    files |= triple("differs", script_pig=CHECKED, u_py=MISTYPED.replace("raise %s", "return len"), output="")
    files["fails/test_it.py"] = (
        "import pytest\nfrom pigunit_py import PigError\n"
        "def test_it(pig):\n"
        "    with pytest.raises(PigError, match='must be positive|checking'):\n"
        "        pig.run('script.pig', input='input')\n"
        "def test_uncaught(pig): pig.run('script.pig', input='input')\n"
    )
    failures = inner_pytest(files=files).reprec.getfailures()
    assert len(failures) == 4 and all("checking 2.0" in each.capstdout for each in failures)
    assert 'raise ValueErorr("must be positive")' in failures[-1].longreprtext
