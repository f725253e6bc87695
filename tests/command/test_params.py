import random
from pathlib import Path

import pytest

from pigunit_py import PigkitError
from pigunit_py.model import Job
from pigunit_py.script.parameters import in_param_files, pig_parameters, resolve

PIECES = [*"'\"`\\$ \n\t\r;{}#=,)au0é😀", "$P1", "${P2}", "\\u0041", "--", "/*", " as ", "%declare "]
LOAD = "rows = LOAD 'unused' AS (n:int, text:chararray);\n"
ROWS = {"rows": [(1, "it's"), (2, "a$b"), (3, "c")]}


@pytest.mark.parametrize(
    ("template", "reference"),
    [
        ("out = FOREACH rows GENERATE {};", "'$P{}'"),
        ("out = FOREACH rows GENERATE {};", "'${{P{}}}'"),
        ("DEFINE m(r) RETURNS o {{ $o = FOREACH $r GENERATE {}; }};\nout = m(rows);", "'$P{}'"),
    ],
)
def test_any_text_arrives_in_a_string_literal_as_typed(pig, template, reference):
    chance = random.Random(template + reference)
    values = ["", "\\", "C:\\", "'", "a b", "`touch x`", "\\$HOME"]
    values += ["".join(chance.choices(PIECES, k=chance.randint(1, 5))) for _ in range(120)]
    script = LOAD + template.format(", ".join(reference.format(index) for index in range(len(values))))
    params = {f"P{index}": value for index, value in enumerate(values)}
    run = pig.run(script, params=params, given={"rows": [(1, "a")]}, aliases=["out"])
    assert list(run["out"]) == [tuple(values)]


def test_outside_quotes_a_value_is_pig_latin(pig):
    script = LOAD + "-- it's '$COND'\nkept = FILTER rows BY $COND; out = LIMIT kept $N;"
    condition = r"$0 < 3 AND (text == 'it\'s' OR text MATCHES 'a\\$b$')"
    run = pig.run(script, params={"COND": condition, "N": "5"}, given=ROWS, aliases=["out"])
    assert run["out"] == [(1, "it's"), (2, "a$b")]


def test_a_value_follows_declarations_to_where_it_lands(pig):
    script = (
        "%declare LABEL '<$NAME>'\n%declare TEST '$COND'\n"
        + LOAD
        + "out = FOREACH (FILTER rows BY $TEST) GENERATE '$LABEL';"
    )
    run = pig.run(script, params={"NAME": "o'$x", "COND": "text == 'c'"}, given=ROWS, aliases=["out"])
    assert run["out"] == [("<o'$x>",)]


@pytest.mark.parametrize(
    ("script", "value", "complaint"),
    [
        ("rmf $X\nSTORE a INTO '$X';", "my results", "as a path"),  # would remove `my` and `results`
        ("a = LOAD 'x'; rmf $X", "a;b", "as a path"),
        ("REGISTER '$X/u.py' USING jython;", "my udfs", "as a path"),
        ("b = STREAM a THROUGH `grep $X`;", "`id`", "between backticks"),
        ("SET job.name '$X';", "it's", "in SET"),
        ("%declare Y `echo $X`", "$HOME", "shell command"),
        ("b = FILTER a BY $X; c = FOREACH b GENERATE '$X';", "t == 'a'", "inside quotes and outside quotes"),
        ("a = LOAD '$X';", "caf\udce9", "not valid UTF-8"),
    ],
)
def test_what_pig_cannot_take_is_refused(script, value, complaint):
    with pytest.raises(PigkitError, match=complaint):
        pig_parameters({"X": value}, script)


@pytest.mark.parametrize("name", ["", "1a", "a b", "a-b", "_", "é"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(PigkitError, match="cannot name a parameter"):
        pig_parameters({name: "1"}, "")


def test_an_alias_named_like_a_command_is_no_command():
    assert pig_parameters({"X": "a b"}, "set = LOAD '$X';\nls  = LOAD '$X';") == ["X='a b'"]


@pytest.mark.parametrize(("in_test", "output"), [(True, "/scratch"), (False, "/warehouse")])
def test_which_value_a_parameter_gets(tmp_path, in_test, output):
    (tmp_path / "file").write_text("OUTPUT = /warehouse\nINPUT = /logs\nA = file\nB = file\n")
    job = Job(script="", input=Path("/rows"), params={"A": "own"}, param_files=[tmp_path / "file"])
    values = resolve(job, Path("/scratch"), in_test).values
    assert [values[name] for name in ("OUTPUT", "INPUT", "A", "B")] == [output, "/rows", "own", "file"]


def test_a_parameter_file_is_read_as_pig_reads_it(pig, tmp_path):
    file = tmp_path / "file"
    file.write_text("# X = no\nA = 'a b' # why\nB=\"$A/c\"\r\nC = word # why\nD = /path # kept\nE = 7\n")
    values = in_param_files([file])
    columns = ", ".join(f"'${name}'" for name in "ABCDE")
    run = pig.run(f"{LOAD}out = FOREACH rows GENERATE {columns};", param_files=[file], given=ROWS)
    assert tuple(values.values()) == run["out"][0] == ("a b", "a b/c", "word", "/path # kept", "7")
