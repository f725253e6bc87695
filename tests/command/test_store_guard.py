"""The guard's decisions, with no JVM: each test reports a plan, and writes the job's files itself."""

import os
import stat
from pathlib import Path

import pytest

from pigunit_py.real_run.stores.guard import Guard
from pigunit_py.real_run.stores.output import Refusal

RESULT = {"part-m-00000.csv": "new\n", "a/a-0,000": "new\n", "_SUCCESS": ""}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    for name in ("records", "scratch", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def everything():
    return {str(path): path.is_file() and path.read_text() for path in Path().rglob("*")}


def access(name, order):
    path = os.path.abspath(name)
    return {"location": f"file://{path}", "paths": [path], "function": "F()", "order": order, "schema": None}


def run(files=RESULT, loads=(), reloads=False, succeeds=True, meanwhile=lambda: None):
    """Stores into `out` under --overwrite. `succeeds=None` ends the run in the middle of the job."""
    guard = Guard("../records", "../scratch", overwrite=True)
    store = access("out", 1)
    try:
        moved = guard.prepare(1, [store], [access(name, 0) for name in loads] + [access("out", 2)] * reloads)
        guard.started(1)
        write(moved.get(store["location"], "out").removeprefix("file://"), files)
        meanwhile()
        if succeeds is not None:
            guard.finished(1, succeeds)
    finally:
        guard.end()


def is_refused(words, **options):
    before = everything()
    with pytest.raises(Refusal, match=words):
        run(**options)
    return everything() == before


@pytest.mark.parametrize("reloads", [False, True])
def test_a_recorded_result_is_replaced_whatever_its_names_and_keeps_its_permissions(reloads):
    run()
    os.chmod("out", 0o2750)
    run({"b/b-0,000": "newer\n"}, reloads=reloads)
    assert everything() == {"out": False, "out/b": False, "out/b/b-0,000": "newer\n"}
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o2750
    run(reloads=reloads)
    assert Path("out/a/a-0,000").exists()


@pytest.mark.parametrize(
    "name", ["part-m-00000.xlsx", "part-m-00001", "march/part-m-00000.csv", "a/notes", ".hidden"]
)
def test_a_file_that_was_added_is_kept(name):
    run()
    write("out", {name: "mine"})
    assert is_refused("was added after it was stored")


def test_a_file_that_was_edited_is_kept_even_if_its_size_is_the_same():
    run({"part-m-00000": "1\n", "_SUCCESS": ""})
    write("out", {"part-m-00000": "2\n"})
    os.utime("out/part-m-00000", (0, 0))  # the clock may not have moved
    assert is_refused("holds part-m-00000, which was changed")


@pytest.mark.parametrize(
    "name", ["part-m-00000.csv", "invoice-r-20240", "part-m-000001", "day/part-m-00000", ".mine.crc"]
)
def test_with_no_record_only_hadoops_exact_names_are_replaced(name):
    hadoops = ["part-00000", "part-r-00001.gz", "part-v001-o000-r-00000", "._SUCCESS.crc", ".pig_schema"]
    write("out", dict.fromkeys(hadoops, "old"))
    run()
    os.rename("out", "moved")  # which leaves a record of a folder that is gone
    write("out", dict.fromkeys(hadoops, "old"))
    run()
    os.rename("out", "moved too")
    write("out", dict.fromkeys([*hadoops, name], "old"))
    assert is_refused("no record")


@pytest.mark.parametrize(
    "links",
    [
        {"week/monday": "../out/part-m-00000.csv"},
        {"week/deep/down": "../../out"},
        {"week/other": "../other", "other/loop": "../week", "other/a": "../out/a"},
        {"week/all": ".."},
    ],
)
def test_an_input_is_not_replaced_through_a_link(links):
    run()
    for link, target in links.items():
        Path(link).parent.mkdir(parents=True, exist_ok=True)
        os.symlink(target, link)
    with pytest.raises(Refusal, match="never replaces an input"):
        run(loads=["week"])


@pytest.mark.parametrize("reloads", [False, True])
@pytest.mark.parametrize("succeeds", [False, None])
def test_the_old_result_outlasts_a_failure_and_an_interrupt(reloads, succeeds):
    run()
    before = everything()
    run({"part-m-00000": "half"}, reloads=reloads, succeeds=succeeds)
    assert everything() == before


def test_a_file_that_is_saved_during_the_job_is_kept():
    run()
    before = everything()
    with pytest.raises(Refusal, match="during this run"):
        run(meanwhile=lambda: write("out", {"notes": "mine"}))
    assert everything() == before | {"out/notes": "mine"}


def test_after_a_power_failure_neither_of_two_results_is_deleted():
    write(".", {".pigkit-out/old/part-m-00000": "old", "out/part-m-00000": "new"})
    assert is_refused("Remove one of the two")
