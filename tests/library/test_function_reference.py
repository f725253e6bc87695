import builtins
import re

import function_reference as reference
import pytest

ENTRIES = reference.entries()
# The macros and the sketches choose their own Python.
USES = [
    pytest.param(entry, python, id=f"{entry.name}-{python}")
    for entry in ENTRIES
    for python in ("python3", "jython")
    if python == "python3" or not (entry.file == reference.MACROS or "only on Jython" in entry.prose)
]


def as_stored(row):
    """A row that DUMP printed, as a line for PigStorage."""
    depth, line = 0, ""
    for character in row[1:-1]:
        depth += (character in "({[") - (character in ")}]")
        line += "\t" if character == "," and not depth else character
    return line + "\n"


@pytest.mark.parametrize(("entry", "python"), USES)
def test_example_gives_the_rows_that_it_shows(pig, tmp_path, entry, python):
    statements = re.findall(r"(?m)^(\w+) = (\w+).*(?:\n[ }].*)*\n?((?:-- .*\n?)*)", entry.example)
    rows = {alias: re.findall("-- (.*)", comments) for alias, _, comments in statements}
    for alias, operator, _ in statements:
        if operator == "LOAD":
            (tmp_path / alias).write_text("".join(map(as_stored, rows[alias])), encoding="utf-8")
    last = statements[-1][0]

    prelude = reference.PRELUDES[entry.file].replace("python3", python)
    run = pig.run(f"{prelude}\n{entry.example}\nDUMP {last};", folder=tmp_path)

    assert rows[last] and f"{entry.name}(" in entry.example
    assert sorted(run.stdout.splitlines()) == sorted(rows[last])


def test_every_entry_states_its_rule_for_null_and_empty_input():
    assert [entry.name for entry in ENTRIES if "Null and empty: " not in entry.prose] == []


def test_no_name_is_taken_twice_or_shadows_a_builtin():
    names = [entry.name for entry in ENTRIES]
    assert len(set(names)) == len(names)
    assert not set(names) & {*dir(builtins), "reduce", "cmp", "long", "unicode", "file", "apply", "coerce"}


def test_the_page_is_up_to_date():
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.page(), "run: python tests/library/function_reference.py"
