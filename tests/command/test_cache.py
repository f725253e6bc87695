"""A damaged entry is made again, and one that has gone unused is deleted."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from pigunit_py.errors import PigkitError
from pigunit_py.runtime import cache, pruning, records, relocation, tools

OLD, OTHER, NEW = (digit * 16 for digit in "abc")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("PIGKIT_CACHE", str(tmp_path / "cache"))
    return cache.root()


def write_folder(folder):
    (folder / "inner").mkdir(parents=True)
    (folder / "inner/file").write_text("whole")


def never(path):
    pytest.fail(f"{path} was made again")


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda file: os.truncate(file, 2), id="cut short"),
        pytest.param(lambda file: (file.write_text("wh0le"), os.utime(file, (1, 1))), id="same size"),
        pytest.param(os.unlink, id="deleted"),
    ],
)
@pytest.mark.parametrize(
    ("make", "file"), [(write_folder, "inner/file"), (lambda path: path.write_text("whole"), "")]
)
def test_a_damaged_entry_is_made_again(root, make, file, damage):
    damage(cache.entry(f"library/{OLD}", make) / file)
    assert (cache.entry(f"library/{OLD}", make) / file).read_text() == "whole"
    cache.entry(f"library/{OLD}", never)


@pytest.mark.parametrize("record", ["", "[1]", '{"": 1}', "\0\0"])
def test_so_is_one_whose_record_is_damaged(root, record, capsys):
    entry = cache.entry(f"library/{OLD}", write_folder)
    entry.with_suffix(records.SUFFIX).write_text(record)
    assert cache.find(f"library/{OLD}") is None
    assert (cache.entry(f"library/{OLD}", write_folder) / "inner/file").read_text() == "whole"
    assert f"{entry} in the cache is damaged" in capsys.readouterr().err


def test_a_copy_of_the_cache_is_read_through_only_once(root, tmp_path, monkeypatch):
    (cache.entry(f"library/{OLD}", write_folder) / "added.pyc").touch()
    os.utime(shutil.copytree(root, tmp_path / "copy") / f"library/{OLD}/inner/file", (1, 1))
    monkeypatch.setenv("PIGKIT_CACHE", str(tmp_path / "copy"))
    cache.entry(f"library/{OLD}", never)
    monkeypatch.setattr(records, "_checksum", lambda file: pytest.fail(f"{file} was read"))
    cache.entry(f"library/{OLD}", never)


def in_another_process(*names):
    """It makes or finds the entries, and lives until its stdin closes."""
    code = (
        f"from pigunit_py.runtime import cache\nfor name in {names}: cache.entry(name, lambda p: p.mkdir())"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", f"{code}\nprint(flush=True); open(0).read()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    assert process.stdout.readline() == b"\n"
    return process


def let_pass(root, days):
    for path in root.glob("*/*"):
        os.utime(path, (time.time() - days * 24 * 3600,) * 2)


def names_in(folder):
    return {path.name.partition(".")[0] for path in folder.iterdir()}


def test_only_what_has_long_gone_unused_is_pruned(root):
    with in_another_process(f"library/{OLD}", f"library/{OTHER}", f"archives/{OLD}.jsa", f"jars/{OLD}"):
        (root / "library/notes").touch()
    let_pass(root, pruning.DAYS_KEPT - 1)
    pruning.prune(root)
    assert names_in(root / "library") == {OLD, OTHER, "notes"}

    let_pass(root, pruning.DAYS_KEPT + 1)
    with in_another_process(f"library/{OTHER}"):
        pass
    cache.entry(f"library/{NEW}", write_folder)
    assert names_in(root / "library") == {OTHER, NEW, "notes"}
    assert (names_in(root / "archives"), names_in(root / "jars")) == (set(), {OLD})


def test_a_job_that_runs_for_weeks_keeps_its_library(root):
    with in_another_process(f"library/{OLD}"):
        let_pass(root, pruning.DAYS_KEPT + 1)
        pruning.prune(root)
        assert records.matches(root / "library" / OLD)
    pruning.prune(root)
    assert names_in(root / "library") == set()


def test_a_renaming_that_writes_no_jar_says_so(root, tmp_path, monkeypatch):
    monkeypatch.setattr(relocation.jars, "fetch", lambda group: [])
    monkeypatch.setattr(tools, "run", lambda *arguments: "Syntax error")
    with pytest.raises(PigkitError, match=r"packages of x\.jar: jarjar wrote no jar\.\nSyntax error"):
        relocation.renamed(tmp_path / "x.jar", "rule")
