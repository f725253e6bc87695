"""Pig() outside pytest: real files, under the rules of `pigkit run`."""

import fcntl
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from pigunit_py import PigError, PigkitError, assert_rows
from pigunit_py.interactive.session import RealSession
from pigunit_py.model import RealJob
from pigunit_py.plan.files import Overlaps
from pigunit_py.real_run import java_classes
from pigunit_py.real_run.progress import Progress
from pigunit_py.runtime.launcher import Launcher

LOAD = "sales = LOAD 'sales.tsv' AS (fruit:chararray, sold:int);\n"
TOTALS = LOAD + "totals = FOREACH (GROUP sales BY fruit) GENERATE group AS fruit, SUM(sales.sold) AS sold;\n"
STORE = "STORE sales INTO 'out';"


def stored(folder):
    return "".join(part.read_text() for part in sorted(Path(folder).glob("part-*")))


def test_a_store_is_real_and_is_replaced_only_on_request(real, files, capsys):
    run = real.run(TOTALS + "STORE totals INTO '$OUTPUT';", params={"OUTPUT": "out"})
    assert sorted(stored("out").splitlines()) == ["apple\t7", "pear\t9"]
    assert f"Stored 2 rows in {os.getcwd()}/out" in capsys.readouterr().err
    assert_rows(run.stored(), [("apple", 7), ("pear", 9)])
    before = files()
    with pytest.raises(PigError, match=r"^line 2: .* already exists\n.*overwrite=True") as refused:
        real.run(LOAD + STORE)
    assert files() == before and "already exists" in refused.value.log.read_text()
    run = real.run(LOAD + STORE, overwrite=True, aliases=["sales"])
    assert stored("out") == run.stored_text("out") == Path("sales.tsv").read_text()
    assert len(run["sales"]) == 3 and sorted(os.listdir()) == ["out", "sales.tsv"]


def test_overwrite_spares_foreign_files_inputs_and_the_result_before_a_failure(real, files):
    real.run(LOAD + STORE)
    before = files()
    with pytest.raises(PigError, match="never replaces an input"):
        real.run("sales = LOAD 'out';" + STORE, overwrite=True)
    with pytest.raises(PigError, match="too few"):
        real.run(LOAD + "ASSERT sales BY sold > 3, 'too few';" + STORE, overwrite=True)
    assert files() == before
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(PigError, match=r"holds notes\.txt"):
        real.run(LOAD + STORE, overwrite=True)
    assert files() == before | {"out/notes.txt": b"mine"}


def test_overwrite_gives_the_rows_of_a_first_run_and_replaces_any_storers_files(real):
    script = f"""REGISTER '$PIGKIT/pigkit.jar'; {LOAD}{STORE}
        paths = LOAD 'out' USING PigStorage('\\t', '-tagPath') AS (path, fruit, sold);
        STORE paths INTO 'paths' USING org.pigkit.Storer('$PIGKIT/loaders/csv_file.py');"""
    real.run(script)
    first = stored("paths")
    real.run(script, overwrite=True)
    assert stored("paths") == first and first.count(f"{os.getcwd()}/out/part-m-00000") == 3


def test_a_folder_is_locked_only_while_a_run_stores_into_it(real, monkeypatch, tmp_path):
    monkeypatch.setattr(java_classes, "records_folder", lambda _: tmp_path)
    real.run(LOAD + STORE)
    with open(tmp_path / "locks", "wb") as locks:
        fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB)  # every folder's byte, so the JVM must hold none
        with pytest.raises(PigError, match="Another run stores into"):
            real.run(LOAD + STORE, overwrite=True)


def test_asking_for_an_alias_afterwards_repeats_no_change(real, files):
    run = real.run(
        f"rmf out;\n{TOTALS}{STORE}\nsh echo once >> diary.txt;\nback = LOAD 'out' AS (fruit, n:int);"
    )
    Path("out/_notes.txt").write_text("mine")
    before = files()
    assert run["totals"] == [("apple", 7), ("pear", 9)] and ("pear", 9) in run["back"]
    assert [field.name for field in run.schema("sales")] == ["fruit", "sold"]
    assert files() == before and before["diary.txt"] == b"once\n"


def test_an_alias_is_not_computed_from_an_input_that_the_script_replaced(real):
    script = LOAD + "more = FOREACH sales GENERATE fruit, sold + 1; STORE more INTO 'next';\n"
    run = real.run(script + "rmf sales.tsv;\nmv next sales.tsv;", aliases=["more"])
    assert [sold for _, sold in run["more"]] == [10, 4, 5]
    with pytest.raises(PigkitError, match=r"changed sales\.tsv.*aliases=\['sales'\]"):
        run["sales"]


def test_an_input_that_given_rows_replace_names_none_of_the_users_files(real, files):
    Path("input").write_text("mine")
    before = files()
    run = real.run("a = LOAD '$INPUT' AS (n:int);\nrmf $INPUT", given={"a": [1]}, aliases=["a"])
    assert run["a"] == [1] and files() == before


def test_it_has_hadoops_own_settings_and_sees_an_edited_function(real, capsys):
    script = LOAD + "REGISTER 'u.py' USING jython AS u; seen = FOREACH (LIMIT sales 1) GENERATE u.setting();"
    for key, default in [("mapreduce.task.io.sort.mb", "100"), ("io.file.buffer.size", "4096")]:
        Path("u.py").write_text(
            "from org.apache.pig.impl.util import UDFContext\n@outputSchema('value:chararray')\n"
            "def setting():\n    print 'asked'\n"
            f"    return UDFContext.getUDFContext().getJobConf().get('{key}')\n"
        )
        assert real.run(script)["seen"] == [
            default
        ]  # as Hadoop's mapred-default.xml and core-default.xml say
    assert "asked" in capsys.readouterr().err and sorted(os.listdir()) == ["sales.tsv", "u.py"]


def test_an_embedded_script_may_go_on_after_a_failed_job(real, capsys):
    Path("rounds.py").write_text(
        "from org.apache.pig.scripting import Pig\n"
        "job = Pig.compile(\"a = LOAD 'absent'; STORE a INTO 'out';\").bind().runSingle()\n"
        "print 'succeeded:', job.isSuccessful()\n"
    )
    with pytest.raises(PigError, match="absent"):
        real.run("rounds.py")
    assert capsys.readouterr().out == "succeeded: False\n"


def test_an_interrupt_stops_the_job_and_leaves_pig_usable(real, files):
    Path("endless.py").write_text(
        "import time\n@outputSchema('n:int')\n"
        "def wait():\n    open('started', 'w').close()\n    time.sleep(300)\n"
    )
    before = files()

    def interrupt():
        deadline = time.monotonic() + 120
        while not os.path.exists("started") and time.monotonic() < deadline:
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            real.run(
                LOAD
                + "REGISTER 'endless.py' USING jython AS f; sales = FOREACH sales GENERATE f.wait();"
                + STORE
            )
    finally:
        signal.signal(signal.SIGINT, usual)
    assert files() == before | {"started": b""}
    real.run(LOAD + STORE)
    assert stored("out") == Path("sales.tsv").read_text()


def test_only_a_long_run_names_its_jobs():
    line = b"\x022026-01-02 10:43:15,000 [main] INFO  org.apache.pig.X - Processing aliases a,b\n"
    said = []
    progress = Progress(said.append, each_job=True, scratch="/scratch", quiet_seconds=0.05)
    progress.follow([line], [])
    progress.follow([b"\x03\n"], [])
    assert said == []
    time.sleep(0.06)
    progress.follow([], [])
    assert said == ["Job 1 of 1: a, b"]


@pytest.mark.parametrize(
    ("script", "may_load_own_changes", "changed_input"),
    [
        ("rmf out; a = LOAD 'in'; STORE a INTO 'out'; b = LOAD 'outer';", False, None),
        ("a = LOAD 'in'; STORE a INTO 'out/x'; b = LOAD './out';", True, None),
        ("a = LOAD 'in'; STORE a INTO 'out1'; b = LOAD 'x,ou*/part-*';", True, None),
        ("%default D 'in'\na = LOAD '$D/day'; fs -rm -r in;", True, "in/day"),
        ("a = LOAD '*.tsv'; STORE a INTO 'out';", False, None),
        ("a = LOAD 'in'; STORE a INTO 'x/b/c'; a = LOAD '{a,x/b}/c';", True, None),
        ("a = LOAD 'in'; cp in backup;", False, None),
        ("a = LOAD 'in'; STORE a INTO 'tmp'; b = LOAD 'tmp'; rmf tmp;", True, "tmp"),
        ("DEFINE m(p) RETURNS a { $a = LOAD '$p'; }; z = m('z'); STORE z INTO 'x'; b = m('x');", True, None),
        ("exec other.pig; a = LOAD 'in';", True, None),
    ],
)
def test_which_scripts_load_what_they_change(real, script, may_load_own_changes, changed_input):
    job = RealJob(script=script, folders=[Path.cwd()])
    assert real.session.overlaps(job) == Overlaps(may_load_own_changes, changed_input)


def test_an_alias_of_a_script_that_stores_is_refused_once_pig_is_closed(tmp_path):
    session = RealSession(Launcher())
    session.close()
    job = RealJob(script="a = LOAD 'rows'; STORE a INTO 'out';", folders=[tmp_path])
    with pytest.raises(PigkitError, match=r"This Pig\(\) is closed"):
        session.compute(job, "a", has_run=True)
