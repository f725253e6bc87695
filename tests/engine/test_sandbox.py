import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.model import PigError

LOAD = "a = LOAD 'in' AS (n:int);\n"


def snapshot(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


@pytest.fixture
def production(tmp_path):
    """A folder that the script names, and that must end as it began."""
    for name, text in {"in": "1\n", "prod/old/part-0": "7\n", "prod/file": "8\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "prod/empty").mkdir()
    before = snapshot(tmp_path)
    yield tmp_path / "prod"
    assert snapshot(tmp_path) == before


@pytest.fixture
def storer_jar(java_jar):
    return java_jar(
        "Nowhere",
        """public class Nowhere extends org.apache.pig.builtin.PigStorage {
            public org.apache.hadoop.mapreduce.OutputFormat getOutputFormat() {
                return new org.apache.hadoop.mapreduce.lib.output.NullOutputFormat();
            }
        }""",
    )


@pytest.mark.parametrize("absolute", [True, False])
@pytest.mark.parametrize(
    ("commands", "path", "numbers"),
    [
        ("STORE a INTO '$P/new/deep';", "$P/new/deep", [1]),
        ("rmf $P/old\nSTORE a INTO '$P/old';", "$P/old", [1]),
        ("STORE a INTO '$P/old';", "$P/old", [1]),
        ("STORE a INTO '$P/empty';", "$P/empty", [1]),
        ("rm $P/file\nSTORE a INTO '$P/new';", "$P", [1, 7]),
        ("mv $P/old $P/moved", "$P/{old,moved}", [7]),
        ("cp in $P/copy\nmkdir $P/made", "$P/copy", [1]),
        ("fs -rm -r $P\nfs -mkdir -p $P/x\nfs -put in $P/x", "$P", [1]),
        ("fs -mv $P/file $P/empty", "$P/empty", [8]),
        ("fs -chmod -R 700 $P\nfs -touch $P/file", "$P", [7, 8]),
        ("fs -getmerge $P/old $P/file", "$P/file", [7]),
        ("copyToLocal in $P/local\nexplain -out $P/file a", "$P/local", [1]),
    ],
)
def test_the_script_sees_its_changes_and_the_disk_does_not(
    rows, production, absolute, commands, path, numbers
):
    script = f"{LOAD}{commands}\nexec\nseen = LOAD '{path}' AS (n:int);"
    found = rows(script, "seen", params={"P": str(production) if absolute else "prod"})
    assert found == [(number,) for number in sorted(numbers)]


@pytest.mark.parametrize(
    ("commands", "path"),
    [
        ("", "prod"),
        ("", "prod/file"),
        ("STORE a INTO 'prod/old'; exec;", "prod/old"),
        ("cp in prod/old/more\n", "prod/old"),
        ("b = LOAD 'prod/old'; STORE b INTO 'copy'; exec;", "prod/old"),
    ],
)
def test_a_store_still_finds_what_is_no_leftover(run, production, commands, path):
    with pytest.raises(PigError, match=rf"Output directory \./{path} already exists"):
        run(f"{LOAD}{commands}STORE a INTO '{path}';")


def test_paths_are_shown_as_the_script_has_them(run, production):
    stores = run(f"{LOAD}STORE a INTO 'prod/new'; STORE a INTO 'b'; STORE a INTO '../c';").stores
    assert sorted(store.name for store in stores) == ["../c", "./b", "./prod/new"]
    with pytest.raises(PigError, match=r"does not exist: \./nowhere\n"):
        run("a = LOAD 'nowhere';", "a")


def test_changes_end_with_the_test(run, rows, production):
    run(f"rmf {production}")
    assert rows(f"a = LOAD '{production}/file' AS (n:int);", "a") == [(8,)]


def test_a_removed_path_is_gone_for_the_script(run, production):
    with pytest.raises(PigError, match="does not exist"):
        run(f"rmf {production}/file\na = LOAD '{production}/file';", "a")


@pytest.mark.parametrize("location", ["hdfs://cluster/data/out", "s3a://bucket/out", "lake://store/out"])
def test_other_file_systems_are_in_the_scratch_folder(run, production, location):
    script = f"SET fs.lake.impl 'com.example.Lake';\n{LOAD}rmf {location}\nSTORE a INTO '{location}';"
    result = run(script)
    (store,) = result.stores
    assert (store.location, store.path.is_relative_to(result.folder)) == (location, True)
    assert next(store.path.glob("part-*")).read_text() == "1\n"


@pytest.mark.parametrize(
    ("script", "allowance"),
    [
        ("sh touch {production}/made", "sh"),
        ("%declare X `touch {production}/made`\n", "sh"),
        ("SET pig.blacklist '';\nrun inner.pig", "sh"),
        ("SET pig.sql.type hcat; SET hcat.bin /bin/true;\nsql drop table t;", "sql"),
        (LOAD + "STORE a INTO 'x' USING Nowhere();", "storers"),
    ],
)
def test_what_the_sandbox_cannot_hold_is_refused(
    run, production, tmp_path_factory, storer_jar, script, allowance
):
    inner = tmp_path_factory.mktemp("inner")
    (inner / "inner.pig").write_text(f"sh touch {production}/made\n")
    with pytest.raises(PigkitError, match=rf'allow = \["{allowance}"\]') as raised:
        run(
            f"REGISTER {storer_jar};" + script.format(production=production),
            folders=[inner, production.parent],
        )
    assert not isinstance(raised.value, PigError)


def test_a_case_may_allow_them(run, production, storer_jar):
    script = f"""REGISTER {storer_jar};
%declare WORD `echo hello`\nsh echo $WORD\nSET hcat.bin /bin/echo;\nsql drop;
        {LOAD} STORE a INTO 'x' USING Nowhere();"""
    assert run(script, allow=["sh", "sql", "storers"]).stdout.split() == ["hello", "drop;"]
