"""--update lists every file that it removes, and removes only results."""

import os
import re
from pathlib import Path

import pytest
from triple_files import INPUT, LOAD, OUTPUT, triple, verdicts

INTO_A = LOAD + "STORE a INTO '$OUTPUT/a';"


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_other_files_in_a_folder_of_parts_stay(inner_pytest):
    others = {"a/_why.txt": "why", "a/.why": "why", "a/_SUCCESS": "", "a/part-0~": "a backup"}
    parts = {"a/part-0": "old\t1\n", "a/part-1": "old\t2\n"}
    files = triple(script_pig=INTO_A, output=None)
    files |= {f"t/output/{name}": text for name, text in (others | parts).items()}
    result = inner_pytest("--pig-update", files=files)
    result.stdout.fnmatch_lines(["removed t/output/a/part-0: *", "removed t/output/a/part-1: *", "wrote t/*"])
    assert files_in(inner_pytest.path / "t/output") == others | {"a/part-00000": OUTPUT}
    inner_pytest().assert_outcomes(passed=1)


def test_a_result_that_is_no_longer_stored_goes_and_a_note_does_not(inner_pytest):
    notes = ["README", "CHANGES", "notes.csv", "why.md", "_why", "a/part-list.txt", "a/part-two"]
    for number, name in enumerate(["old.csv", *notes]):
        (inner_pytest.path / f"t{number}/output/a").mkdir(parents=True)
        (inner_pytest.path / f"t{number}/output" / name).write_text("words")
    triples = {f"t{number}": {"script_pig": INTO_A, "output": None} for number in range(8)}
    said = verdicts(inner_pytest, triples, "--pig-update")
    assert said["t0"] == "" and files_in(inner_pytest.path / "t0/output") == {"a": OUTPUT}
    for number, name in enumerate(notes, 1):
        assert f"output/{name}, and --update removes no file that may be a note" in said[f"t{number}"]
        assert files_in(inner_pytest.path / f"t{number}/output") == {name: "words"}


def test_a_csv_that_is_no_longer_stored_is_removed(inner_pytest):
    files = triple(script_pig=INTO_A, output=None) | {"t/output/a": OUTPUT, "t/output/dropped.csv": "1\n"}
    result = inner_pytest("--pig-update", files=files)
    result.assert_outcomes(passed=1)
    assert files_in(inner_pytest.path / "t/output") == {"a": OUTPUT}
    assert Path(re.search(r"a copy is (\S+)", result.stdout.str())[1]).read_text() == "1\n"


def test_a_link_is_followed_but_not_into_the_input(inner_pytest):
    root = inner_pytest.path
    (root / "shared.tsv").write_text("old\t1\n")
    for name, target in (("shared", "../shared.tsv"), ("same", "input/rows")):
        (root / name).mkdir()
        (root / name / "output").symlink_to(target)
    doubled = LOAD + "a = UNION a, (FILTER a BY n > 0); STORE a INTO '$OUTPUT';"
    triples = {"shared": {"output": None}, "same": {"output": None, "script_pig": doubled}}
    said = verdicts(inner_pytest, triples, "--pig-update")
    assert (root / "shared/output").is_symlink() and (root / "shared.tsv").read_text() == OUTPUT
    assert "is a link to this triple's input" in said["same"]
    assert (root / "same/input/rows").read_text() == INPUT


def test_a_folder_that_cannot_be_written_gives_a_message(inner_pytest):
    (inner_pytest.path / "t/expected").mkdir(parents=True)
    (inner_pytest.path / "t/expected/a.tsv").symlink_to("../script.pig/a.tsv")
    said = verdicts(inner_pytest, {"t": {}}, "--pig-update")
    assert said["t"].startswith("Cannot update t/expected/a.tsv: ") and "\n" not in said["t"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write to a read-only folder")
def test_a_read_only_triple_gives_a_message(inner_pytest):
    inner_pytest("--co", files=triple(output="old\t1\n"))
    (inner_pytest.path / "t").chmod(0o555)
    assert verdicts(inner_pytest, {}, "--pig-update") == {"t": "Cannot update t: Permission denied."}
