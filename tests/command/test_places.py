import pytest

from pigunit_py.real_run import places
from pigunit_py.script import sources
from pigunit_py.script.locations import without_file_scheme
from pigunit_py.script.scan import Script


def test_a_container_gets_the_paths_of_declarations_and_imports(tmp_path, monkeypatch):
    for name in ("work", "data", "results", "unknown"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work/m.pig").write_text("DEFINE m() RETURNS a { $a = LOAD '../data/*.tsv'; };")
    script = tmp_path / "work/job.pig"
    script.write_text(
        "%default DAY mon\n%declare TO '../results/$DAY'\nIMPORT 'm.pig'; -- LOAD '../unknown'\n"
        "a = m(); STORE a INTO '$TO';"
    )
    assert places.of_script(script, {}) == ([script.parent, tmp_path / "data"], [tmp_path / "results"])


def test_the_file_scheme_is_taken_off_each_path_of_a_location():
    assert without_file_scheme("file:/a,file:///b,{file:c,d}") == "/a,/b,{c,d}"
    assert without_file_scheme("hdfs:/profile:/file:x") == "hdfs:/profile:/file:x"


def test_a_list_of_paths_may_have_spaces(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.touch()
    assert places.named_by([f"{paths[0]}, {paths[1]}"]) == paths


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("%default X own", "given"),
        ("%declare X own", "own"),
        ("%declare X '$X/below'", "given/below"),
        ("%declare X `date`", "$X"),
        ("a = LOAD '$X';\n%declare X own", "$X"),
    ],
)
def test_what_a_declaration_makes_of_a_given_parameter(text, value):
    assert sources.with_declared(Script(text), {"X": "given"}) == {"X": value}
