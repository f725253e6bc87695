"""Functions, aggregates and accumulators under USING python3 and its adapters."""

import contextlib
import random
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import psutil
import pytest

from pigunit_py import PigError

NUMBERS = "a = LOAD 'a' AS (n:int);"
VALUES = {
    "boolean": [True, False],
    "int": [0, -(2**31), 2**31 - 1],
    "long": [1, -(2**63), 2**63 - 1, 2**31, 9007199254740993],
    "biginteger": [0, -(10**40), 2**64],
    "float": [0.5, -3.25],
    "double": [0.1, -0.0, float("inf"), 1e308],
    "bigdecimal": [Decimal("1.10"), Decimal("-1E+30")],
    "chararray": ["", "café 😀", "a\0b", "\t\n"],
    "bytearray": [b"\xff\0", b"x"],
    "datetime": [
        datetime(1, 1, 2, tzinfo=UTC),
        datetime(2024, 2, 29, 1, 2, 3, 4000, timezone(timedelta(hours=5, minutes=30))),
    ],
}


@pytest.mark.parametrize("with_nulls", [False, True])
def test_every_type_arrives_as_pythons_own_and_comes_back(python3, with_nulls):
    chance = random.Random(1)
    choices = [values + [None] * with_nulls for values in VALUES.values()]
    rows = [tuple(map(chance.choice, choices)) for _ in range(40)]
    columns = ", ".join(f"c{at}:{kind}" for at, kind in enumerate(VALUES))
    source = """
        same = outputSchema(lambda inputs: inputs[0])(lambda value: value)
        shown = outputSchema("chararray", untyped="bytes")(lambda *values: repr(values))
    """
    each = ", ".join(f"py.same(c{at})" for at in range(len(VALUES)))
    script = f"""
        a = LOAD 'a' AS ({columns});
        flat = FOREACH a GENERATE {each};
        shown = FOREACH a GENERATE py.shown(*);
        nested = FOREACH a GENERATE FLATTEN(py.same(TOBAG(TOTUPLE(*)))), py.same(TOMAP('k', c9))#'k';"""
    run = python3(source, script, given={"a": rows}, aliases=["flat", "shown", "nested"])
    assert repr(list(run["flat"])) == repr(rows)
    assert run["shown"] == list(map(repr, rows))
    assert repr(list(run["nested"])) == repr([(*row, row[-1]) for row in rows])


def test_the_adapters_take_options_and_need_only_the_jar(pig, tmp_path):
    (tmp_path / "helper.py").write_text("def scale(x: float, by: float) -> float:\n    return x * by\n")
    (tmp_path / "f.py").write_text("""
import functools
from helper import scale
from pigkit import accumulator, algebraic, outputSchema, warn

@outputSchema("x:double")
@functools.cache
def scaled(x, *, by=1.0):
    warn(f"saw {x}")
    return scale(x, by)

@algebraic("double")
class mean:
    def __init__(self, plus=0):
        self.plus = plus
    def initial(self, values):
        return sum(values), len(values)
    def intermediate(self, states):
        return tuple(map(sum, zip(*states)))
    def final(self, state):
        return state[0] / state[1] + self.plus

@accumulator("chararray", rows=True)
class joined:
    def __init__(self, between):
        self.between, self.parts = between, []
    def accumulate(self, rows):
        self.parts += [str(n) for n, in rows]
    def final(self):
        return self.between.join(self.parts)
""")
    script = f"""
        REGISTER '$PIGKIT/pigkit.jar';
        DEFINE scaled org.pigkit.python3.Udf('f.py', 'scaled', 'by=0.5');
        DEFINE mean org.pigkit.python3.Aggregate('f.py', 'mean', 'plus=10');
        DEFINE joined org.pigkit.python3.Accumulate('f.py', 'joined', 'between=-');
        {NUMBERS}
        halves = FOREACH (FILTER a BY n > 0) GENERATE scaled(n);
        STORE halves INTO '$OUTPUT';
        means = FOREACH (GROUP a ALL) GENERATE mean(a.n);
        texts = FOREACH (GROUP a ALL) {{ sorted = ORDER a BY n DESC; GENERATE joined(sorted); }};"""
    run = pig.run(script, given={"a": [1, 2, None]}, folder=tmp_path)
    assert (run["halves"], run["means"], run["texts"]) == ([0.5, 1.0], [11.5], ["2-1-None"])
    assert any("saw 2" in warning for warning in run.warnings)
    assert run.counters["org.apache.pig.PigWarning"]["UDF_WARNING_1"] == 2


SUMS = """
@algebraic("long")
class total:
    def __init__(self, times=1):
        self.times = times
    def initial(self, values):
        return Sum(sum(values))
    def intermediate(self, states):
        return Sum(sum(states))
    def final(self, state):
        return state * self.times

class Sum(int):
    def __reduce__(self):
        count("states that the combiner sent")
        return Sum, (int(self),)
"""


@pytest.mark.parametrize("setting", ["", "SET pig.exec.nocombiner true;", "SET pig.exec.mapPartAgg true;"])
def test_an_aggregate_of_groups_of_any_size(python3, setting):
    sizes = {0: 1, 1: 16, 2: 17, 3: 9000}
    rows = [(key, n or None) for key, size in sizes.items() for n in range(size)]
    script = f"""{setting} a = LOAD 'a' AS (key:int, n:int);
        b = FOREACH (GROUP a BY key) GENERATE group, py.total(a.n), py.total(a.n, 2);
        STORE b INTO '$OUTPUT';"""
    run = python3(SUMS, script, given={"a": rows})
    sums = {key: sum(range(size)) or None for key, size in sizes.items()}
    assert run["b"] == [(key, total, total and 2 * total) for key, total in sums.items()]
    assert ("pigkit" in run.counters) == ("nocombiner" not in setting)


def test_too_many_options_in_a_call_need_no_traceback(python3):
    with pytest.raises(PigError) as raised:
        python3(SUMS, f"{NUMBERS} b = FOREACH (GROUP a ALL) GENERATE py.total(a.n, 2, 3);", given={"a": [1]})[
            "b"
        ]
    assert "total in f.py: expected one bag and the options (times), found 2" in raised.value.cause
    assert "Traceback" not in raised.value.cause


def test_files_for_pigs_own_engines_run_unchanged(python3):
    files = {
        "streaming.py": """
            from pig_util import outputSchema

            @outputSchema("t:tuple(word:chararray, n:int)")
            def sized(raw):
                return raw.decode(), len(raw)
        """,
        "pig_util.py": "raise ImportError('the copy beside the file is not used')",
        "jython.py": """
            @outputSchemaFunction("same")
            def square(n):
                return n * n

            @schemaFunction("same")
            def same(input):
                return input

            def undecorated(n):
                return str(n) * 2
        """,
    }
    script = """REGISTER 'streaming.py' USING python3 AS s; REGISTER 'jython.py' USING python3;
        a = LOAD 'a' AS (raw, n:long);
        b = FOREACH a GENERATE FLATTEN(s.sized(raw)), square(n) + 1, undecorated(n);"""
    assert python3("", script, files, given={"a": [("ab", 3)]})["b"] == [("ab", 2, 10, "33")]


def test_modules_of_one_name_in_two_folders_stay_apart(python3):
    files = {f"{side}/util.py": f"SIDE = '{side}'" for side in "lr"}
    files |= {
        f"{side}/g.py": "import util\nside = outputSchema('chararray')(lambda: util.SIDE)" for side in "lr"
    }
    script = f"""REGISTER 'l/g.py' USING python3 AS l; REGISTER 'r/g.py' USING python3 AS r;
        {NUMBERS} b = FOREACH a GENERATE l.side(), r.side();"""
    assert python3("", script, files, given={"a": [1, 2]})["b"] == [("l", "r")] * 2


def test_a_data_file_is_found_beside_the_file(python3):
    files = {
        "lib/g.py": "from pigkit import *\nWORD = open(data_file('word.txt')).read()\ndef word(): return WORD"
    }
    script = f"REGISTER 'lib/g.py' USING python3 AS g; {NUMBERS} b = FOREACH (GROUP a ALL) GENERATE g.word();"
    assert python3("", script, files | {"lib/word.txt": "near", "word.txt": "far"}, given={"a": [1]})[
        "b"
    ] == ["near"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (
            "return 10 // (n - 700)",
            ["f in f.py: ZeroDivisionError", 'f.py", line 4, in f', "arguments were (700)"],
        ),
        ("return 'x' if n == 700 else n", ["must be int, but is 'x'", "arguments were (700)"]),
        ("return next(iter([n] * (n != 700)))", ["raised StopIteration", "arguments were (700)"]),
        ("import sys; sys.exit(0)", ["SystemExit", "arguments were (0)"]),
        ("breakpoint()", ["has no terminal inside Pig", "arguments were (0)"]),
        ("import pdb; pdb.set_trace(); pass", ["has no terminal inside Pig"]),
        ("import ctypes; ctypes.string_at(0)", ["it crashed", 'f.py", line 4 in f']),
        ("data_file('f.py')", ["Call it at the top level"]),
        ("import os; print('last words'); os._exit(0)", ["ended before its work was done", "last words"]),
        ("import os; n == 700 and os.kill(os.getpid(), 9)", ["it was killed"]),
    ],
)
def test_a_failure_says_why(python3, body, said):
    source = f"@outputSchema('int')\ndef f(n):\n    {body}"
    with pytest.raises(PigError) as raised:
        python3(
            source, f"{NUMBERS} b = FOREACH a GENERATE py.f(n); STORE b INTO 'b';", given={"a": range(900)}
        )
    assert [words for words in said if words not in raised.value.cause] == [], raised.value.cause


@pytest.mark.parametrize(
    ("source", "call", "said"),
    [
        ("def f(:", "py.f(n)", "SyntaxError"),
        ("import no_such_package", "py.f(n)", "No module named 'no_such_package'(?s:.*)--requirements"),
        ("from java.lang import System", "py.f(n)", "USING jython"),
        ("print 'old'", "py.f(n)", "USING jython"),
        ("data_file('absent')", "py.f(n)", r"data_file\('absent'\): there is no "),
        ("def f(a, b): pass", "py.f(n)", r"f in f.py: expected the arguments \(a, b\), found 1"),
        (SUMS, "py.total(n)", "expected one bag"),
    ],
)
def test_a_mistake_stops_the_script_before_any_job(python3, source, call, said):
    with pytest.raises(PigError, match=said) as raised:
        python3(source, f"{NUMBERS} b = FOREACH a GENERATE {call}; DESCRIBE b;")
    assert raised.value.cause.count("Traceback") <= 1


@pytest.mark.parametrize("fails", [False, True])
def test_no_worker_outlives_its_test(python3, fails, capsys):
    source = (
        SUMS
        + f"""
import os, time
print("worker", os.getpid())

@outputSchema("int")
def stuck(n):
    time.sleep(600 * {fails})
    return n

@outputSchema("int")
def broken(n):
    return n // (not {fails})
"""
    )
    script = f"""SET pigkit.python.batch 20; {NUMBERS}
        b = FOREACH a GENERATE py.broken(n) AS n, py.stuck(n) AS m;
        c = FOREACH (GROUP b ALL) GENERATE py.total(b.n), py.total(b.m); STORE c INTO '$OUTPUT';"""
    with pytest.raises(PigError, match="ZeroDivisionError") if fails else contextlib.nullcontext():
        python3(source, script, given={"a": range(50)})
    printed = capsys.readouterr().out
    workers = [int(line.split()[1]) for line in printed.splitlines() if line.startswith("worker")]
    assert workers
    alive = [psutil.Process(pid) for pid in workers if psutil.pid_exists(pid)]
    assert psutil.wait_procs(alive, timeout=10)[1] == []
