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


SEEN = """import os
@outputSchema('s:chararray')
def seen(n):
    walk = os.walk('prod', followlinks=True)
    found = [os.path.join(folder, name) for folder, _, names in walk for name in names]
    return ' '.join(sorted(open(path).read().strip() for path in found if '_SUCCESS' not in path))
"""


@pytest.mark.parametrize(
    ("commands", "seen"),
    [
        ("", "7 8"),
        ("rmf prod/old\nSTORE a INTO 'prod/old';", "1 8"),
        ("STORE a INTO 'prod/old';", "1 8"),
        ("STORE a INTO '$ROOT/prod/new/deep';", "1 7 8"),
        ("rm prod/file", "7"),
        ("mv prod/old gone\ncp in prod/empty", "1 8"),
        ("rmf $ROOT/prod", ""),
    ],
)
def test_functions_and_commands_see_the_scripts_changes(run, production, tmp_path_factory, commands, seen):
    code = tmp_path_factory.mktemp("code")
    (code / "u.py").write_text(SEEN)
    (code / "seen.sh").write_text("cat >/dev/null; echo = $(find -L prod -type f -exec cat {} + | sort)")
    script = f"""REGISTER 'u.py' USING jython AS u; {LOAD}{commands}\nexec
        again = LOAD 'in'; b = STREAM again THROUGH `sh seen.sh` AS (s:chararray);
        c = FOREACH b GENERATE TRIM(SUBSTRING(CONCAT(s, ' '), 1, 99)), u.seen(0);"""
    result = run(script, "c", folders=[code, production.parent], params={"ROOT": str(production.parent)})
    assert result.relations["c"].rows == [(seen, seen)]


def test_functions_and_commands_change_only_copies(rows, production, tmp_path_factory):
    code = tmp_path_factory.mktemp("code")
    files = {
        "u.py": "import helper\n@outputSchema('n:int')\ndef f(n, path):\n    return helper.spoil(path)\n",
        "helper.py": "def spoil(path):\n    for name in (path, 'notes' + '.txt', 'cache/%d' % 1):\n"
        "        with open(name, 'w') as file: file.write('5')\n    return 1\n",
        "spoil.sh": "#!/bin/sh\nrm prod/old/*; cat",
        "notes.txt": "mine",
        "cache/1": "mine",
    }
    (code / "cache").mkdir()
    for name, text in files.items():
        (code / name).write_text(text)
    before = snapshot(code)
    script = f"""REGISTER 'u.py' USING jython AS u; {LOAD}
        b = STREAM a THROUGH `./spoil.sh` AS (n:int); c = FOREACH b GENERATE u.f(n, '$FILE');
        STORE c INTO 'c';
        sh echo 6 >> in
        seen = LOAD 'prod,in' AS (n:int);"""
    options = {"folders": [code, production.parent], "params": {"FILE": "prod/file"}, "allow": ["sh"]}
    assert rows(script, "seen", **options) == [(1,), (5,), (6,)]
    assert snapshot(code) == before


def test_a_command_may_not_read_an_absolute_path_that_only_pig_sees_changed(run, production):
    script = f"{LOAD}rmf $P\nSTORE a INTO '$P'; exec; b = STREAM a THROUGH `cat - $P/part-0`;"
    with pytest.raises(PigkitError, match="would read its old content"):
        run(script, "b", params={"P": str(production / "old")})


FOLDER_SETTINGS = (
    "mapreduce.cluster.local.dir mapred.local.dir hadoop.tmp.dir pig.temp.dir pig.logfile java.io.tmpdir "
    "mapreduce.jobtracker.staging.root.dir mapreduce.jobtracker.system.dir mapreduce.cluster.temp.dir "
    "pig.schematuple.local.dir pig.user.cache.location tez.staging-dir yarn.app.mapreduce.am.staging-dir"
)


@pytest.mark.parametrize("is_embedded", [False, True])
def test_no_setting_leaves_the_scratch_folder(run, production, tmp_path_factory, is_embedded):
    settings = dict.fromkeys(FOLDER_SETTINGS.split(), str(production / "new"))
    settings |= {"fs.file.impl": "org.apache.hadoop.fs.LocalFileSystem", "mapreduce.framework.name": "absent"}
    script = "a = LOAD 'in' AS (n:int); b = ORDER a BY n; STORE b INTO 'prod/out';"
    if is_embedded:
        calls = "".join(f"    Pig.set{each}\n" for each in settings.items())
        program = tmp_path_factory.mktemp("code") / "main.py"
        program.write_text(
            f"from org.apache.pig.scripting import Pig\nif __name__ == '__main__':\n{calls}"
            f"    Pig.compile({script!r}).bind().runSingle()\n"
        )
    else:
        settings["fs.defaultFS"] = "lake://store"
        program = "".join(f"SET {key} '{value}';\n" for key, value in settings.items()) + script
    (store,) = run(program).stores
    assert next(store.path.glob("part-*")).read_text() == "1\n"
