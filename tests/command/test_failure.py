import pytest

from pigunit_py import PigError
from pigunit_py.runtime.launcher import Launcher
from pigunit_py.script.failure import MAX_LINES, cause, says

LOAD = "a = LOAD 'rows.tsv' AS (n:int, t:chararray);\n"
STORE = "\nSTORE b INTO '$OUTPUT';"
FILES = {
    "rows.tsv": "1\ta\n",
    "raises.py": "@outputSchema('x:int')\ndef f(x):\n    raise ValueError('bad %d' % x)\n",
    "calls_java.py": "from java.lang import Integer\n@outputSchema('x:int')\n"
    "def f(x):\n    return Integer.parseInt('seven')\n",
    "recurses.py": "@outputSchema('x:int')\ndef f(x):\n    return f(x + 1) if x < 60 else 1 // 0\n",
    "broken.py": "def f(:\n",
    "modern.py": "def f(x: int):\n    return x\n",
    "imports.py": "import numpy\n",
    "accents.py": "# café\n",
    "newer.py": "from pigkit import data_file\n",
    "dies.py": "raise KeyError('nope')\n",
}


def calling(file):
    return f"REGISTER '{file}' USING jython AS u;\n{LOAD}b = FOREACH a GENERATE u.f(n);{STORE}"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (f"{LOAD}b = FILTR a BY n > 1;{STORE}", ["script.pig, line 2: Syntax error"]),
        (f"{LOAD}\nb = FOREACH a GENERATE zz;{STORE}", ["script.pig, line 3: ", "[zz] does not exist"]),
        (f"{LOAD}b = FOREACH a GENERATE NOPE(n);{STORE}", ["script.pig, line 2: Could not resolve NOPE"]),
        (f"{LOAD}b = FOREACH a GENERATE n + t;{STORE}", ["script.pig, line 2: incompatible types"]),
        (f"{LOAD}b = LIMIT a $N;{STORE}", ["Undefined parameter : N"]),
        (f"b = LOAD 'absent.tsv';{STORE}", ["Input path does not exist", "absent.tsv"]),
        (f"{LOAD}b = FOREACH a GENERATE ToDate(t);{STORE}", ["In ToDate", 'Invalid format: "a"']),
        (f"{LOAD}b = STREAM a THROUGH `python3 dies.py`;{STORE}", ["exit status 1", "KeyError: 'nope'"]),
        (f"{LOAD}STORE a INTO '$OUTPUT'", ["lacks its ';'"]),
        (calling("raises.py"), ['raises.py", line 3, in f', "ValueError: bad 1"]),
        (calling("calls_java.py"), ['calls_java.py", line 4, in f', 'For input string: "seven"']),
        (calling("recurses.py"), ["Traceback", "more lines", "ZeroDivisionError"]),
        (calling("broken.py"), ['broken.py", line 1', "SyntaxError"]),
        (calling("modern.py"), ["SyntaxError", "USING python3"]),
        (calling("imports.py"), ["No module named numpy", "USING python3"]),
        (calling("accents.py"), ["Non-ASCII", "USING python3"]),
        (calling("newer.py"), ["cannot import name data_file", "USING python3"]),
        (
            f"REGISTER '$PIGKIT/pigkit.jar'; DEFINE f org.pigkit.Udf('modern.py', 'f'); {LOAD}"
            f"b = FOREACH a GENERATE f(n);{STORE}",
            ["SyntaxError", "USING python3"],
        ),
        (calling("absent.py"), ["absent.py does not exist"]),
    ],
)
def test_the_cause_is_a_few_lines_that_name_the_fault(pig, tmp_path, script, words):
    for name, text in {**FILES, "script.pig": script}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(PigError) as raised:
        pig.run(tmp_path / "script.pig", folder=tmp_path)
    found = raised.value.cause
    assert [each for each in words if each not in found] == [], found
    assert len(found.splitlines()) <= MAX_LINES
    assert "\tat " not in found and "org.apache.pig" not in found


def test_a_jvm_that_never_logged_is_quoted():
    said = "Unrecognized option: -bogus\nError: Could not create the Java Virtual Machine."
    assert cause(said + "\n") == said
    assert cause("") == "Pig failed and gave no reason."


@pytest.mark.parametrize(
    ("script", "real_cause"),
    [
        (calling("typo.py"), "NameError"),
        (f"{LOAD}ASSERT a BY n > 0 'too small';", "line 2"),
        (f"{LOAD}b = FILTER a 'too small';{STORE}", "line 2"),
        (f"{LOAD}ASERT a BY n > 0, 'too small';", "Encountered"),
        (f"{LOAD}DUMP 'too small';", "Encountered"),
        (f"{LOAD}ASSERT a BY n > 0, 'too small", "Lexical error"),
        (f"{LOAD}DEFINE m(r) RETURNS void {{ ASSERT $r BY n > 0 'too small'; }};\nm(a);", "macro"),
        (f"{LOAD}b = STREAM a THROUGH `false 'too small'`;{STORE}", "exit status 1"),
    ],
)
def test_quoted_code_is_not_the_cause(pig, tmp_path, script, real_cause):
    typo = "@outputSchema('x:int')\ndef f(x):\n    raise ValueErorr('too small')\n"
    for name, text in {**FILES, "typo.py": typo, "script.pig": script}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(PigError) as raised:
        pig.run(tmp_path / "script.pig", folder=tmp_path)
    assert says(raised.value.cause, real_cause) and not says(raised.value.cause, "too small")


def test_a_message_counts_although_the_code_and_the_path_repeat_it():
    text = 'Traceback:\n  File "/t/bad value/u.py", line 3, in f\n    raise E("bad value")\nE: bad\n value'
    assert says(text, "bad value") and not says(text, "raise E")
    assert not says("/t/bad value/x does not exist", "bad value", ["/t/bad value"])


def test_native_on_a_java_with_no_security_manager_says_what_to_do(pig, tmp_path):
    if Launcher().java_version() < 24:
        pytest.skip("this Java still has a security manager")
    script = "a = LOAD 'a'; b = NATIVE 'x.jar' STORE a INTO 'in' LOAD 'out' `Main`; STORE b INTO 'b';"
    with pytest.raises(PigError, match=r"NATIVE.*Set PIGKIT_JAVA_HOME to a Java 17"):
        pig.run(script, given={"a": [("x",)]}, folder=tmp_path)
