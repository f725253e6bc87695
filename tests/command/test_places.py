from pigunit_py.execution import places
from pigunit_py.script.locations import without_file_scheme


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
