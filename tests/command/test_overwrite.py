import os
import re

import psutil

ROWS = "1\ta\n2\tb\n"
COPY = "a = LOAD 'rows.tsv'; STORE a INTO '$OUTPUT';"


def results(*folders):
    return {
        f"{each}/{name}": text
        for each in folders
        for name, text in [("part-r-00007", "old\n"), ("_SUCCESS", "")]
    }


def rows(project, folder):
    return "".join(path.read_text() for path in sorted((project.folder / folder).glob("part-*")))


def test_exactly_what_the_script_stores_is_replaced_and_only_when_asked(project):
    project.write(
        {
            **results("out/mon", "out/tue", "out/again", "elsewhere"),
            "macros.pig": "DEFINE save(rows, place) RETURNS void { STORE $rows INTO '$place'; };",
            "params.txt": "OUTPUT = out\n",
            "job.pig": """
                IMPORT 'macros.pig';
                a = LOAD 'rows.tsv'; STORE a INTO '$OUTPUT/tue';
                stored = LOAD '$OUTPUT/tue'; save(stored, 'elsewhere');
                cat elsewhere
                later = LOAD 'else*,$OUTPUT/mon'; STORE later INTO '$OUTPUT/again'; STORE a INTO 'new/deep';
            """,
        }
    )
    refused = project.pigkit("run", "job.pig", "-m", "params.txt")
    assert re.search(r"job.pig, line 3: Output directory .*tue already exists\n.*--overwrite", refused.stderr)
    assert rows(project, "out/tue") == "old\n"

    done = project.pigkit("run", "job.pig", "-m", "params.txt", "--overwrite")
    assert (done.returncode, done.stdout) == (0, ROWS), done.stderr
    assert f"Stored 2 rows in {project.folder}/out/tue\n" in done.stderr
    assert [rows(project, each) for each in ("out/mon", "out/tue", "elsewhere", "new/deep")] == [
        "old\n",
        *[ROWS] * 3,
    ]
    assert sorted(rows(project, "out/again").splitlines()) == ["1\ta", "2\tb", "old"]
    assert not [name for name in project.files() if "pigkit" in name]


def test_what_is_not_one_stored_result_or_is_an_input_is_refused(project):
    into = "a = LOAD 'rows.tsv'; STORE a INTO '{}';".format
    refusals = {
        into("notes"): "holds diary.txt",
        into("notes/diary.txt"): "is a file or a link",
        into("stock"): "holds part-numbers.csv",
        into("bills"): "holds bill-r-20210314.pdf",
        into("copied"): "holds part-r-00007.bak",
        into("link"): "is a file or a link",
        into("days"): "holds mon",
        into("busy"): "holds _temporary",
        into("kept") + "STORE a INTO 'kept/inside';": "another STORE writes into",
        into("typed") + "b = LOAD 'typed'; STORE b INTO 'x';": "Put `exec;` between",
        "a = LOAD 'days/{mon,tue}/part*'; STORE a INTO 'days/mon';": "never replaces an input",
        "a = LOAD 'link'; STORE a INTO 'kept';": "never replaces an input",
        "b = LOAD 'other'; STORE b INTO 'backup';" + into("other"): "never replaces an input",
    }
    project.write(
        {
            **results("notes", "days/mon", "kept", "other", "typed", "copied", "replaced"),
            "notes/diary.txt": "dear",
            **dict.fromkeys(["stock/part-numbers.csv", "bills/bill-r-20210314.pdf"], "mine"),
            "copied/part-r-00007.bak": "old\n",
            "busy/_temporary/part-m-00000": "",
            "typed/.pig_schema": '{"fields": [{"name": "old", "type": 55}], "version": 0}',
            "tries.py": f"""
from java.lang import Throwable
from org.apache.pig.scripting import Pig
for script in {list(refusals)!r}:
    try:
        print(Pig.compile(script).bind({{}}).runSingle())
    except Throwable as error:
        while error.getCause():
            error = error.getCause()
        print(error.getMessage().encode('utf-8'))
result = Pig.compile({into("replaced")!r}).bind({{}}).runSingle().result('a')
print(', '.join(map(str, result.iterator())) + ' in ' + result.getLocation().rpartition('/')[2])
""",
        }
    )
    (project.folder / "link").symlink_to("kept")
    before = project.files()
    done = project.pigkit("run", "tries.py", "--overwrite")
    *said, last = done.stdout.splitlines() or [""]
    assert last == "(1,a), (2,b) in replaced", done.stderr
    assert [
        (words, line) for line, words in zip(said, refusals.values(), strict=True) if words not in line
    ] == []
    assert {name for name in project.files() ^ before if not name.startswith("replaced/")} == set()


def test_the_old_result_stays_through_a_second_run_and_a_kill(project):
    project.write({**results("out"), "job.pig": COPY})
    process, children = project.start_endless_job("--overwrite")
    second = project.pigkit("run", "job.pig", "-p", "OUTPUT=out", "--overwrite")
    process.kill()
    process.communicate(timeout=60)
    assert children and psutil.wait_procs(children, timeout=30)[1] == []
    assert second.returncode == 1 and "Another run stores into" in second.stderr
    assert rows(project, "out") == "old\n"
    assert not [name for name in project.files() if "pigkit" in name] and not os.listdir(project.temporary)


def test_a_result_left_between_the_two_renames_is_put_back(project):
    project.write({**results(".pigkit-out/old", ".pigkit-out/new/out"), "job.pig": COPY})
    assert "already exists" in project.pigkit("run", "job.pig", "-p", "OUTPUT=out").stderr
    assert rows(project, "out") == "old\n" and not (project.folder / ".pigkit-out").exists()
