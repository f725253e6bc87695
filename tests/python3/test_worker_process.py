"""A worker is an ordinary Python process, and gives one result in every task."""

import random
import subprocess
import sys

import pytest

from pigkit.imports import local_modules
from pigunit_py import PigError

CALL = "b = FOREACH (LOAD 'a' AS (n:int)) GENERATE py.f(n); STORE b INTO '$OUTPUT';"


def test_every_worker_hashes_text_alike(python3):
    source = "@outputSchema('long')\ndef f(n): return hash('red')"
    first, second = (list(python3(source, CALL, {"a": "1"})["b"]) for _ in range(2))
    assert first == second


AT_EXIT = """
import atexit, sys, threading, time
unclosed = open(1, "w", closefd=False)

def work(n):
    unclosed.write(f"flushed {n}\\n")
    atexit.register(lambda: print("handled", n) or count("handled"))
    return n

f = outputSchema("int")(work)
endless = loader("n:int")(lambda source: iter(lambda row=(work(7),): row, None))

@outputSchema("int")
def failing(n):
    return work(n) // 0

@outputSchema("int")
def leaving_a_thread(n):
    threading.Thread(target=time.sleep, args=[600]).start()
    return work(n)
"""


def test_files_are_flushed_and_atexit_runs(python3, capsys):
    assert python3(AT_EXIT, CALL, {"a": "7"}).counters["pigkit"] == {"handled": 1}
    assert {"flushed 7", "handled 7"} <= set(capsys.readouterr().out.splitlines())


def test_so_they_are_after_a_failure(python3, capsys):
    with pytest.raises(PigError, match="ZeroDivisionError") as raised:
        python3(AT_EXIT, CALL.replace("py.f", "py.failing"), {"a": "7"})
    printed = capsys.readouterr().out + str(raised.value)
    assert "flushed 7" in printed and "handled 7" in printed


def test_so_they_are_for_a_loader_that_limit_cuts_short(python3, capsys):
    script = "b = LIMIT (LOAD 'a' USING org.pigkit.Loader('f.py')) 1; STORE b INTO '$OUTPUT';"
    assert python3(AT_EXIT, script, {"a": "x"})["b"] == [7]
    assert {"flushed 7", "handled 7"} <= set(capsys.readouterr().out.splitlines())


def test_a_thread_that_never_ends_holds_up_nothing(python3):
    run = python3(AT_EXIT, CALL.replace("py.f", "py.leaving_a_thread"), {"a": "7"})
    assert (run["b"], run.counters["pigkit"]) == ([7], {"handled": 1})


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_child_process_can_run_the_files_functions(python3, method):
    source = f"""
import multiprocessing
from pigkit import data_file
from statistics import twice
START = int(open(data_file("start.txt")).read())

@outputSchema("int")
def in_child(n):
    return START + twice(n)

@outputSchema("int")
def f(n):
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        return pool.apply(in_child, [n])"""
    files = {"my-udfs/v1.2.py": source, "my-udfs/start.txt": "100", "a": "4"}
    files["my-udfs/statistics.py"] = "def twice(n): return 2 * n"
    script = "REGISTER 'my-udfs/v1.2.py' USING python3 AS mine;" + CALL.replace("py.f", "mine.f")
    assert python3("", script, files)["b"] == [108]


def test_no_file_beside_it_breaks_pigkits_imports(python3):
    names = [*sys.stdlib_module_names, "pigkit", "numpy", "msgspec"]
    files = {f"lib/{name}.py": "raise ImportError('the wrong module')" for name in names} | {"a": "1.5"}
    files["lib/g.py"] = """
        @outputSchema("(n:bigdecimal, t:datetime)")
        def good(x: "float | None"): return str(x), "14 Mar 2021"
        def bad(x): raise ValueError("bad row")
    """
    script = "REGISTER 'lib/g.py' USING python3 AS g; b = FOREACH (LOAD 'a') GENERATE (chararray) g.{};"
    assert python3("", script.format("good($0).n"), files)["b"] == ["1.5"]
    with pytest.raises(PigError, match="ValueError: bad row"):
        python3("", script.format("bad($0)"), files)["b"]


def test_the_users_code_still_gets_its_own_modules(python3):
    files = {
        "tokenize.py": "from calendar.names import WORD",
        "calendar/__init__.py": "",
        "calendar/names.py": "WORD = 'mine'",
        "udfs/text.py": "WORD = 'also mine'",  # the library has this file too
        "shlex.py": "import shlex\nquoted = shlex.quote('a b')",
        "a": "1",
    }
    source = """
        import shlex, udfs.text
        @outputSchema("chararray")
        def f(n):
            import tokenize, traceback
            traceback.format_stack()  # this uses Python's own tokenize
            return f"{tokenize.WORD}, {udfs.text.WORD}, {shlex.quoted}"
    """
    assert python3(source, CALL, files)["b"] == ["mine, also mine, 'a b'"]


IMPORTER = '''"""Do not import settings."""
from pigkit import outputSchema
# The important settings are below; import settings
import house.names as names

@outputSchema("n:chararray")
def f(n):
    try:
        from late import (
            WORD)
    except ImportError:
        import fallback
    return WORD + names.WORD

if __name__ == "__main__":
    import settings
'''
MODULES = {
    "late.py": "WORD = 'late'",
    "fallback.py": "def broken(:",
    "house/__init__.py": "",
    "house/names.py": "from .deep import WORD",
    "house/deep.py": "WORD = 'deep'",
}
OTHERS = {"g.py": IMPORTER, "settings.py": "PASSWORD = 'made-up'", "house/unused.py": "", "a": "1"}
PEEK = """
from org.apache.pig.impl.util import ObjectSerializer, UDFContext
@outputSchema("paths:chararray")
def shipped(_):
    paths, job = [], UDFContext.getUDFContext().getJobConf()
    for kept in ObjectSerializer.deserialize(job.get("pig.udf.context")).values():
        if kept.containsKey("location"):
            field = kept.get("location").getClass().getDeclaredField("sources")
            field.setAccessible(True)
            paths += field.get(kept.get("location")).keySet()
    return " ".join(paths)
"""


@pytest.mark.parametrize("adapter", ["org.pigkit.python3.Udf", "org.pigkit.Udf"])
def test_only_what_is_imported_travels_with_the_job(python3, adapter):
    script = f"""REGISTER 'peek.py' USING jython AS peek; DEFINE f {adapter}('g.py', 'f');
        b = FOREACH (LOAD 'a') GENERATE f($0), peek.shipped($0); STORE b INTO '$OUTPUT';"""
    ((word, paths),) = python3("", script, MODULES | OTHERS | {"peek.py": PEEK})["b"]
    sent = {name for name in MODULES | OTHERS if any(path.endswith("/" + name) for path in paths.split())}
    assert (word, sent) == ("latedeep", {"g.py", *MODULES})


def test_modules_that_import_each_other_are_each_found_once(tmp_path):
    chance = random.Random(0)
    edges = {n: chance.sample(range(30), 2) for n in range(30)}
    for n, others in edges.items():
        (tmp_path / f"m{n}.py").write_text("import os, m{}\ndef f():\n    from m{} import x".format(*others))
    (tmp_path / "main.py").write_text("import m0")
    reached = {0}
    for _ in edges:
        reached |= {other for n in reached for other in edges[n]}
    found = local_modules(str(tmp_path / "main.py"), [str(tmp_path)])
    assert found == {f"m{n}": str(tmp_path / f"m{n}.py") for n in reached}


@pytest.mark.parametrize("adapter", ["org.pigkit.python3.Udf", "org.pigkit.Udf"])
def test_a_task_that_cannot_see_the_files_runs_their_copies(tmp_path, adapter):
    """The map task removes the files, so the reduce task must use what the job's configuration holds."""
    spoiler = "import os\ndef spoil(n):\n    for name in 'g.py', 'late.py', 'house/deep.py':\n"
    spoiler += "        os.remove(name)\n    return n"
    for name, text in (MODULES | OTHERS | {"spoiler.py": spoiler}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "s.pig").write_text(f"""
        REGISTER 'spoiler.py' USING python3; DEFINE f {adapter}('g.py', 'f');
        b = FOREACH (GROUP (LOAD 'a') BY spoil($0)) GENERATE f(group); STORE b INTO '$OUTPUT';""")
    command = [sys.executable, "-m", "pigunit_py", "run", "s.pig"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "latedeep\n"
    assert not (tmp_path / "late.py").exists()
