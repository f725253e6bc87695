"""What `pigkit check` prints, and how a project chooses its rules."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from pigunit_py.check import checking
from pigunit_py.check.checking import Finding
from pigunit_py.check.formats import FORMATS
from pigunit_py.errors import PigkitError

WRONG = "a = LOAD 'a' AS (n:int);\nb = FILTER a BY n == null;\n"
FINDINGS = [Finding("jobs/a b,é.pig", 2, 17, "pig-error", "Pig cannot read this at '%'.")]


def test_the_command_checks_a_folder_and_changes_nothing(tmp_path):
    (tmp_path / "jobs").mkdir()
    files = {
        "jobs/a.pig": "%declare NOW `touch ran`\nsh touch ran\nrmf jobs\n"
        + WRONG.replace("n ==", "$COLUMN =="),
        "jobs/b.pig": "a = LOAD 'a' AS (n:int); b = FILTER a BY $OTHER > 1; STORE b INTO 'out';",
        "jobs/c.pig": "from org.apache.pig.scripting import Pig",
        "params": "OTHER = nn\nNEVER = `touch ran`",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    before = sorted(tmp_path.rglob("*"))
    command = [sys.executable, "-m", "pigunit_py", "check", "-p", "COLUMN=n", "-m", "params"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "jobs/a.pig:5:17: null-comparison A comparison with null is never true. Use IS NULL.",
        "jobs/b.pig:1:42: pig-error There is no column 'nn' here. Did you mean 'n'?",
    ]
    assert done.returncode == 2 and "Error: jobs/c.pig: " in done.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_a_pragma_allows_one_rule_in_its_statement_or_call(check):
    script = """DEFINE m(r) RETURNS o { $o = FILTER $r BY n == null; };
a = LOAD 'a' AS (n:int);
b = FILTER a BY n == null -- pragma: allow lost-order
    AND true;
b = FILTER a BY n == null
    AND true; -- pragma: allow null-comparison
b = m(a); -- pragma: allow null-comparison
"""
    assert [each.line for each in check(script)] == [3]


def test_pigkit_toml_turns_a_rule_off_and_tests_still_run(check, inner_pytest):
    settings = '[check]\ndisable = ["null-comparison"]'
    assert check(WRONG, {"pigkit.toml": settings}) == []
    triple = {"t/script.pig": WRONG, "t/given/a.tsv": "1\n", "t/expected/a.tsv": "1\n"}
    inner_pytest(files={"pigkit.toml": settings, **triple}).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            '[check]\ndisable = ["lost-ordre"]',
            "pigkit.toml: there is no rule 'lost-ordre'. Did you mean 'lost-order'",
        ),
        ("[check]\ndisabled = []", "Did you mean 'disable'"),
        ("[check]\ndisable = 3", "'disable' must be a list"),
        ("check = 3", "'check' must be a table"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, words):
    (tmp_path / "pigkit.toml").write_text(settings)
    with pytest.raises(PigkitError, match=words):
        checking.chosen(tmp_path)


def test_a_wrong_setting_is_no_finding(tmp_path):
    (tmp_path / "pigkit.toml").write_text("check = 3")
    (tmp_path / "a.pig").write_text(WRONG)
    done = subprocess.run([sys.executable, "-m", "pigunit_py", "check"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"'check' must be a table" in done.stderr) == (2, True)


def printed(style, findings=FINDINGS):
    return "\n".join(FORMATS[style](findings))


def test_json_and_githubs_annotations():
    assert json.loads(printed("json")) == [vars(FINDINGS[0])] and json.loads(printed("json", [])) == []
    assert printed("github") == (
        "::error file=jobs/a b%2Cé.pig,line=2,col=17,title=pig-error::Pig cannot read this at '%25'."
    )


def test_sarif_follows_its_schema():
    if not (schema := os.environ.get("PIGKIT_TEST_SARIF_SCHEMA")):
        assert os.environ.get("CI") != "true", "CI needs SARIF's schema"
        pytest.skip("PIGKIT_TEST_SARIF_SCHEMA does not name the file in npm's @microsoft/jest-sarif")
    for findings in ([], FINDINGS):
        log = json.loads(printed("sarif", findings))
        jsonschema.validate(log, json.loads(Path(schema).read_text()))
    (result,) = log["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "jobs/a%20b%2C%C3%A9.pig"},
        "region": {"startLine": 2, "startColumn": 17},
    }
