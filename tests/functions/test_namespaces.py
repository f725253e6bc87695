"""Pig runs every registered file in one namespace. Neither the library nor its users may feel that."""

import ast
from pathlib import Path

import pytest

from pigunit_py import PigError

LIBRARY = "REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;"
USERS = "REGISTER 'users.py' USING jython AS u;"
# Reuses the names of a library function, of what the library file imports, and of builtins that it calls.
USERS_FILE = """
from __future__ import division, unicode_literals

def email_local(address):
    return "mine"

as_text = split_address = warn = "mine too"

def sorted(items):
    return items

@outputSchema("mine:chararray")
def sort_chars(text):
    return " ".join([email_local(text), as_text, split_address, warn, sorted(text)])
"""
HELPED = """
from pigkit import outputSchema, own_namespace
{preamble}
print("running {name}")

def helper():
    return "{name}"

@outputSchema("chararray")
def {name}(x):
    return helper()
"""


def run_in(pig, folder, files, script):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    script = script.replace("LOAD;", "a = LOAD 'a' AS (x:chararray);")
    return pig.run(script, folder=folder, given={"a": [("cb@a",)]}, aliases=["b"])


@pytest.mark.parametrize("registers", [LIBRARY + USERS, USERS + LIBRARY])
@pytest.mark.parametrize("order", [1, -1])
def test_the_library_and_a_users_file_leave_each_other_alone(pig, tmp_path, registers, order):
    calls = ["ev.sort_chars(x)", "ev.email_local(x)", "u.sort_chars(x)"][::order]
    script = f"{registers} LOAD; b = FOREACH a GENERATE {', '.join(calls)};"
    expected = ("@abc", "cb", "mine mine too mine too mine too cb@a")[::order]
    assert run_in(pig, tmp_path, {"users.py": USERS_FILE}, script)["b"] == [expected]


def test_registering_the_library_claims_no_other_files_functions(pig, tmp_path):
    # Were one claimed, it would work here and fail on a cluster, whose tasks run only the file that has it.
    files = {"users.py": "def mine(x):\n    return x\n"}
    with pytest.raises(PigError, match=r"Could not resolve ev\.mine"):
        run_in(pig, tmp_path, files, f"{USERS} {LIBRARY} LOAD; b = FOREACH a GENERATE ev.mine(x);")


def test_a_file_registered_after_the_librarys_first_use_cannot_replace_its_function(pig, tmp_path):
    script = f"""{LIBRARY} LOAD;
        first = FOREACH a GENERATE ev.sort_chars(x) AS x; DESCRIBE first; {USERS}
        b = FOREACH first GENERATE u.sort_chars(x), ev.sort_chars(x);"""
    rows = run_in(pig, tmp_path, {"users.py": USERS_FILE}, script)["b"]
    assert rows == [("mine mine too mine too mine too @abc", "@abc")]


@pytest.mark.parametrize(
    ("preamble", "definitions"),
    [
        ("own_namespace()", "REGISTER 'ann.py' USING jython; REGISTER 'bob.py' USING jython;"),
        (
            "",
            "REGISTER '$PIGKIT/pigkit.jar';"
            "DEFINE ann org.pigkit.Udf('ann.py', 'ann'); DEFINE bob org.pigkit.Udf('bob.py', 'bob');",
        ),
    ],
)
def test_each_file_keeps_its_helpers_and_runs_once(pig, tmp_path, preamble, definitions):
    files = {f"{name}.py": HELPED.format(name=name, preamble=preamble) for name in ("ann", "bob")}
    run = run_in(pig, tmp_path, files, f"{definitions} LOAD; b = FOREACH a GENERATE ann(x), bob(x), ann('');")
    assert run["b"] == [("ann", "bob", "ann")]  # and a second call needed no AS
    assert run.stdout.splitlines() == ["running ann", "running bob"]


def test_the_adapter_runs_a_file_written_for_pig_alone_with_the_modules_beside_it(pig, tmp_path):
    files = {
        "lib/old.py": "from near import WORD\n@outputSchema('w:chararray')\ndef word(x):\n    return WORD\n",
        "lib/near.py": "WORD = 'near'\n",
    }
    script = """REGISTER '$PIGKIT/pigkit.jar'; DEFINE word org.pigkit.Udf('lib/old.py', 'word');
        LOAD; b = FOREACH a GENERATE word(x);"""
    assert run_in(pig, tmp_path, files, script)["b"] == [("near",)]


@pytest.mark.parametrize("file", sorted(Path(__file__).parents[2].glob("udfs/*.py")), ids=lambda p: p.name)
def test_library_files_take_their_own_namespace_and_change_no_compiler_flags(file):
    statements = ast.parse(file.read_text(encoding="utf-8")).body
    preamble = ast.unparse(statements[1])
    assert f"rpartition('{file.name}')" in preamble
    assert preamble.endswith("pigkit.own_namespace()")
    assert not any(isinstance(each, ast.ImportFrom) and each.module == "__future__" for each in statements)


def test_a_registered_file_may_import_its_functions_and_use_pigs_own_decorators(pig, tmp_path):
    files = {
        "shared.py": "from pigkit import outputSchema\n"
        "@outputSchema(lambda inputs: 'n:float')\ndef size(x):\n    return len(x)\n",
        "users.py": "from shared import size\nfrom pigkit import outputSchema\n"
        "@outputSchemaFunction('text')\ndef echo(x):\n    return x\n"
        "@schemaFunction('text')\ndef text(schema):\n    return 't:chararray'\n",
    }
    script = f"{USERS} {LIBRARY} LOAD; b = FOREACH a GENERATE u.size(x) + 0.5f, u.echo(x), ev.email_local(x);"
    assert run_in(pig, tmp_path, files, script)["b"] == [(4.5, "cb@a", "cb")]


def test_what_pigkit_assumes_of_private_parts_holds_and_a_broken_assumption_is_named(pig, tmp_path):
    (tmp_path / "probe.py").write_text(
        "from pigkit.jython import private\n"
        "@outputSchema('found:chararray')\ndef probe(name):\n"
        "    return str(private.static('org.apache.pig.data.DataType', name))\n"
    )
    assert pig.call("authored/assumptions.py", "check") is True
    assert pig.call(tmp_path / "probe.py", "probe", "CHARARRAY") == "55"
    with pytest.raises(PigError, match=r"assumes that org\.apache\.pig\.data\.DataType has the field GONE"):
        pig.call(tmp_path / "probe.py", "probe", "GONE")
