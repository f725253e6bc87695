import signal
import subprocess
import sys
import time

import psutil
import pytest

from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job, PigError, RunError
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
        ("import operator; operator.neg = abs", "__import__('operator').neg(n)", "-7"),
        ("import itertools; itertools.extra = 1", "hasattr(__import__('itertools'), 'extra')", "False"),
        ("import math; math.pi = 3.0", "__import__('math').pi > 3", "True"),
        ("import csv; csv.register_dialect('x')", "'x' in __import__('csv').list_dialects()", "False"),
        (
            "import StringIO; StringIO.StringIO.x = 1",
            "hasattr(__import__('StringIO').StringIO, 'x')",
            "False",
        ),
        (
            "from java.util import Locale; Locale.setDefault(Locale.Category.FORMAT, Locale.GERMANY)",
            "__import__('java.text').text.DecimalFormat('0.0').format(0.5)",
            "0.5",
        ),
        (
            "from java.util import TimeZone; TimeZone.setDefault(TimeZone.getTimeZone('GMT+01:23'))",
            "__import__('java.util').util.TimeZone.getDefault().getID() == 'GMT+01:23'",
            "False",
        ),
        (
            "from org.apache.hadoop.conf import Configuration as C; C.addDefaultResource('mine.xml')",
            "'mine.xml' in str(__import__('org.apache.hadoop.conf').apache.hadoop.conf.Configuration())",
            "False",
        ),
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
def test_state_is_put_back_in_the_same_jvm(engine, call, leak, probe, fresh):
    assert call(probe, leak) != fresh
    jvm = engine.start()
    assert call(probe) == fresh
    assert engine.start() is jvm


def test_what_cannot_be_put_back_ends_the_jvm(call):
    setup = """from java.lang import System
from java.util import Timer, TimerTask
from org.joda.time import DateTime
class Leak(TimerTask):
    def run(self):
        System.setProperty('leak', '1')
"""
    call("Timer().schedule(Leak(), 0, 1)", setup)
    assert call("System.getProperty('leak')", setup + "DateTime.leak = lambda: 1") == "None"
    assert call("hasattr(DateTime, 'leak')", setup) == "False"


def test_no_process_outlives_its_test(engine, run, call):
    run("sh sleep 9872 >/dev/null 2>&1 &", allow=["sh"])  # an orphan
    jvm = engine.start()
    call("ProcessBuilder(['sleep', '9872']).start()", "from java.lang import ProcessBuilder")
    assert call("n") == "7"
    assert not commands("sleep", "9872")
    assert engine.start() is jvm


def test_results_are_right_where_java_denies_unsafe(monkeypatch, tmp_path):
    pig = launcher.choose(docker=False)
    if pig.java_version() < 23:
        pytest.skip("this Java cannot deny Unsafe")
    monkeypatch.setenv("PIGKIT_JAVA_OPTIONS", "--sun-misc-unsafe-memory-access=deny")
    job = Job(script=CALL, folders=[tmp_path], aliases=["b"], given={"a": lambda schema: (schema, [(7,)])})
    with Engine(pig) as engine:
        for first_line, half in [("from __future__ import division", 3.5), ("", 3.0)]:
            (tmp_path / "udfs.py").write_text(
                f"{first_line}\n@outputSchema('d:double')\ndef f(n): return n / 2 * 1.0"
            )
            assert engine.run(job).relations["b"].rows == [(half,)]


def commands(*words):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == list(words)]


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
    script = "DESCRIBE a;\nb = STREAM a THROUGH `sleep 9871`;"
    run("a = LOAD 'x';", "a", given={"a": []})  # a cold JVM might time out before the job starts
    with pytest.raises(RunError, match=r"timed out after 3 seconds, .* b \(line 2\)") as raised:
        run("a = LOAD 'x' AS (n:int);" + script, "b", given=ONE_ROW, timeout=3)
    assert (raised.value.printed, raised.value.log.exists()) == ("a: {n: int}\n", True)
    with pytest.raises(PigkitError, match="JVM died"):
        call("Runtime.getRuntime().halt(3)", "from java.lang import Runtime")
    assert call("n") == "7"
    assert not commands("sleep", "9871")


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
