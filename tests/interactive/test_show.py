"""`pigkit run --show`. docs/guide/running.md runs the command itself."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from pigkit.schema import parse_schema
from pigunit_py import PigkitError
from pigunit_py.cli import main
from pigunit_py.interactive.display import Preview
from pigunit_py.model import RealJob

LOAD = "sales = LOAD 'sales.tsv' AS (fruit:chararray, sold:int);\n"


@pytest.fixture
def show(real):
    def preview(script, alias, most=20):
        job = RealJob(script=script, folders=[Path.cwd()])
        return real.session.preview(job, alias, has_run=False, most=most)

    return preview


def test_no_statement_changes_a_file(show, files):
    Path("old").mkdir()
    Path("old/part-m-00000").write_text("kept\n")
    before = files()
    script = (
        "%declare LEAST `echo 3`\nrmf old;\nmkdir made;\nsh touch touched;\n"
        "DEFINE save(rows) RETURNS void { STORE $rows INTO 'by_macro'; };\n"
        f"{LOAD}many = FILTER sales BY sold > $LEAST; STORE many INTO 'old'; save(many); DUMP many;\n"
        "explain -out plan.txt many;\nfs -chmod 000 old;"
    )
    assert show(script, "many").rows == [("pear", 9), ("apple", 4)]
    assert files() == before


def test_a_load_of_what_the_script_stores_reads_the_new_rows(show, files):
    Path("step").mkdir()
    Path("step/part-m-00000").write_text("stale\t0\n")
    Path("nested.pig").write_text("rmf sales.tsv;\n")
    before = files()
    script = f"rmf step;\n{LOAD}STORE sales INTO 'step'; exec;\nexec nested.pig;\n"
    script += "back = LOAD 'step' AS (fruit:chararray);"
    assert show(script, "back").rows == [("pear",), ("apple",), ("apple",)]
    assert files() == before


def test_a_shell_command_in_a_nested_script_is_refused(show):
    Path("nested.pig").write_text("sh touch touched;\n")
    with pytest.raises(PigkitError, match="starts another script"):
        show("run nested.pig;\n" + LOAD, "sales")
    assert not Path("touched").exists()


def test_the_first_rows_are_the_first(show):
    Path("numbers").write_text("".join(f"{number}\n" for number in [*range(500, 0, -1), 0]))
    Path("u.py").write_text("@outputSchema('n:int')\ndef check(n):\n    return n + 0 / n\n")
    load = "a = LOAD 'numbers' AS (n:int);"
    # The last row would fail, so the loader must stop early.
    first = show(load + "REGISTER 'u.py' USING jython AS u; b = FOREACH a GENERATE u.check(n);", "b", 3)
    assert (first.rows, first.total) == ([(500,), (499,), (498,)], None)
    ordered = show(load + "b = ORDER a BY n DESC PARALLEL 3; c = FILTER b BY n % 100 == 0;", "c", 4)
    assert ordered.rows == [(500,), (400,), (300,), (200,)]


def test_an_earlier_definition_and_an_alias_in_a_macro(show):
    script = "DEFINE m(a) RETURNS b { big = FILTER $a BY sold > 4; STORE big INTO 'x'; $b = LIMIT big 0; };"
    script += LOAD + "sales = m(sales);"
    assert (show(script, "sales@1").total, show(script, "m.big").rows) == (3, [("pear", 9)])


def test_an_unknown_alias_gets_a_suggestion(show):
    with pytest.raises(PigkitError, match="Did you mean 'sales'"):
        show(LOAD, "sale")


def test_a_cluster_is_refused_before_anything_starts(monkeypatch):
    monkeypatch.setattr("pigunit_py.runtime.launcher.choose", None)
    done = CliRunner().invoke(main, ["run", "weather_summary", "--show", "days", "-x", "mapreduce"])
    assert done.exit_code == 2 and "--show works in local and tez_local" in done.output


def test_the_table_tells_text_from_null_and_keeps_it_text():
    rows = [("null", 1), (None, None), ("", 10), ("a\tb\x1b", 2), ("<b>日本", 3)]
    preview = Preview("a", parse_schema("word:chararray, n:int"), rows, 1000)
    assert repr(preview).splitlines() == [
        "a: word:chararray, n:int",
        "",
        "word           n",
        "----------  ----",
        "'null'         1",
        "null        null",
        "''            10",
        r"'a\tb\x1b'     2",
        "<b>日本        3",
        "(the first 5 of 1,000 rows)",
    ]
    assert "&lt;b&gt;日本" in preview._repr_html_() and "<b>" not in preview._repr_html_()


def show_triple(folder, files, *arguments):
    for name, text in {"pigkit.toml": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return CliRunner().invoke(main, ["run", str(folder / "daily"), "--show", *arguments])


def test_a_triple_lends_its_rows_and_stand_ins(tmp_path):
    files = {
        "job.pig": "REGISTER /opt/geo.jar;\nvisits = LOAD '/warehouse/visits' AS (ip:chararray, n:int);\n"
        "many = FILTER visits BY n > $LEAST; named = FOREACH many GENERATE acme.Name(ip) AS name, n;\n"
        "DUMP many; STORE named INTO 'named';",
        "pigkit.toml": '[paths]\n"/opt/geo.jar" = ""',
        "daily/case.toml": 'script = "../job.pig"\n[params]\nLEAST = 9\n[classes]\n"acme.Name" = "UPPER()"',
        "daily/given/visits.tsv": "a\t1\nb\t2\nc\t3\n",
    }
    done = show_triple(tmp_path, files, "named", "-p", "LEAST=1", "--rows", "1")
    table = ["named: name:chararray, n:int", "", "name  n", "----  -", "B     2", "(the first 1 of 2 rows)"]
    assert done.stdout.splitlines() == table, done.output
    assert not list(tmp_path.rglob("named"))


def test_a_triple_that_may_change_things_is_not_run(tmp_path):
    files = {"daily/script.pig": f"sh touch {tmp_path}/ran\n{LOAD}", "daily/case.toml": 'allow = ["sh"]'}
    assert "case.toml has 'allow'" in show_triple(tmp_path, files, "sales").output
    assert not (tmp_path / "ran").exists()
