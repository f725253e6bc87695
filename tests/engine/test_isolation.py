import signal
import subprocess
import sys
import time

import psutil
import pytest

from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job, PigError
from pigunit_py.runtime import launcher

CALL = "REGISTER 'udfs.py' USING jython AS u; a = LOAD 'x' AS (n:int); b = FOREACH a GENERATE u.f(n);"
ONE_ROW = {"a": [(7,)]}


@pytest.fixture
def call(rows):
    """What f(7) returns, as text, after the other lines of its file."""

    def call(expression, setup="", before="", **files):
        udf = f"{setup}\n@outputSchema('s:chararray')\ndef f(n):\n    return str({expression})\n"
        return rows(before + CALL, "b", given=ONE_ROW, files={"udfs.py": udf} | files)[0][0]

    return call


def test_each_test_has_its_own_files_of_one_name(call):
    for word in ("first", "other"):  # of one length and time, which is all that Jython would check
        assert call("helper.WORD", "import helper", **{"helper.py": f"WORD = '{word}'"}) == word


@pytest.mark.parametrize(
    ("leak", "probe", "fresh"),
    [
        ("leaked = 1", "'leaked' in globals()", "False"),
        ("from __future__ import division", "n / 2", "3"),
        ("import __builtin__; __builtin__.abs = lambda n: 0", "abs(-n)", "7"),
        ("import json; json.JSONEncoder.item_separator = '!'", "__import__('json').dumps([1, 2])", "[1, 2]"),
        ("import os; os.environ['LEAK'] = '1'", "'LEAK' in __import__('os').environ", "False"),
        ("import os; os.path.sep = '!'", "__import__('os').path.sep", "/"),
        ("import time; time.time = float", "__import__('time').time() > 0", "True"),
        ("import sys; sys.path.append('/leak')", "'/leak' in __import__('sys').path", "False"),
        (
            "import sys; reload(sys); sys.setdefaultencoding('utf8')",
            "__import__('sys').getdefaultencoding()",
            "ascii",
        ),
        (
            "import java.lang; java.lang.System.setProperty('leak', '1')",
            "__import__('java.lang').lang.System.getProperty('leak')",
            "None",
        ),
    ],
)
def test_python_state_does_not_leak(call, leak, probe, fresh):
    assert call(probe, leak) != fresh
    assert call(probe) == fresh


def test_aliases_macros_definitions_and_parameters_do_not_leak(run):
    files = {"m.pig": "DEFINE m(r) RETURNS s { $s = DISTINCT $r; };"}
    run("%declare P 1\nIMPORT 'm.pig'; DEFINE up UPPER(); old = LOAD 'x'; b = m(old);", files=files)
    for use in ("b = DISTINCT old;", "b = m(a);", "b = FOREACH a GENERATE up($0);", "b = LIMIT a $P;"):
        with pytest.raises(PigError):
            run("a = LOAD 'x'; " + use)


def test_macro_files_of_one_name(rows, tmp_path):
    for step in (1, 2):
        files = {f"{step}/m.pig": f"DEFINE m(r) RETURNS s {{ $s = FOREACH $r GENERATE n + {step}; }};"}
        options = {"files": files, "folders": [tmp_path / str(step)], "given": ONE_ROW}
        assert rows("IMPORT 'm.pig'; a = LOAD 'x' AS (n:int); b = m(a);", "b", **options) == [(7 + step,)]


def test_settings_and_the_folder_do_not_leak(rows):
    script = "a = LOAD 'x' AS (n:int); b = FOREACH a GENERATE ToString(ToDate(0L), 'Z');"
    files = {"x": "1\n", "d/x": "1\n2\n"}
    fresh = rows(script, "b", files=files)
    assert rows(f"SET pig.datetime.default.tz '+11:45';\ncd d\n{script}", "b") == [("+1145",)] * 2
    assert rows(script, "b") == fresh


def test_jars_do_not_leak(run, call, java_jar):
    for word in ("first", "other"):
        jar = java_jar(
            "Word",
            "package words; public class Word extends org.apache.pig.EvalFunc<String> {"
            f'public String exec(org.apache.pig.data.Tuple row) {{ return "{word}"; }} }}',
        )
        script = f"REGISTER {jar}; a = LOAD 'x'; b = FOREACH a GENERATE words.Word();"
        assert run(script, "b", given={"a": [(b"",)]}).relations["b"].rows == [(word,)]
        assert call("Word().exec(None)", "from words import Word", f"REGISTER {jar};") == word
    with pytest.raises(PigError, match=r"words.Word"):
        run("a = LOAD 'x'; b = FOREACH a GENERATE words.Word();")
    with pytest.raises(PigError, match="ImportError"):
        call("1", "from words import Word")


def test_a_hung_script_and_a_killed_jvm_each_fail_one_test(run, call):
    with pytest.raises(PigkitError, match=r"timed out after 0.5 seconds"):
        run("a = LOAD 'x'; b = STREAM a THROUGH `sleep 9871`;", "b", given={"a": [(b"",)]}, timeout=0.5)
    with pytest.raises(PigkitError, match="JVM died"):
        call("Runtime.getRuntime().halt(3)", "from java.lang import Runtime")
    assert call("n") == "7"
    assert not [
        each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", "9871"]
    ]


def test_nothing_outlives_a_killed_parent(tmp_path):
    program = """
from pigunit_py.engine.engine import Engine
from pigunit_py.model import Job
from pigunit_py.runtime import launcher
script = "a = LOAD 'x'; b = STREAM a THROUGH `sleep 600`;"
Engine(launcher.choose(False)).run(Job(script=script, aliases=["b"], given={"a": lambda _: (None, [(b"",)])}))
"""
    parent = subprocess.Popen([sys.executable, "-c", program])
    while not any(each.info["name"] == "sleep" for each in descendants(parent)):
        assert parent.poll() is None
        time.sleep(0.1)
    family = descendants(parent)
    parent.send_signal(signal.SIGKILL)
    parent.wait()
    deadline = time.monotonic() + 30
    while running(family) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert running(family) == []


def descendants(process):
    return running(psutil.Process(process.pid).children(recursive=True))


def running(processes):
    pids = {each.pid for each in processes}
    everyone = psutil.process_iter(["status", "name"])
    return [each for each in everyone if each.pid in pids and each.info["status"] != "zombie"]


def test_a_jvm_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setenv("PIGKIT_JAVA_OPTIONS", "-Xmx1m")
    with Engine(launcher.choose(docker=False)) as engine, pytest.raises(PigkitError, match="heap"):
        engine.run(Job(script="a = LOAD 'x';"))
