import os
import sys

import pytest

from pigunit_py.model import PigError
from pigunit_py.runtime import jars

NUMBERS = {"n.tsv": "a\t1\nb\t2\na\t3\n"}
LOAD = "a = LOAD 'n.tsv' AS (k:chararray, n:int);\n"


def stored(store):
    return sorted("".join(part.read_text() for part in store.path.glob("part-*")).splitlines())


def test_macros_imports_and_parameters(rows):
    macro = "DEFINE above(r, least) RETURNS kept { $kept = FILTER $r BY n >= $least; };"
    script = f"%default LOW 1\n%declare HIGH '$LOW'\nIMPORT 'm.pig';\n{LOAD}b = above(a, $HIGH);"
    files = NUMBERS | {"m.pig": macro}
    assert rows(script, "b", files=files, params={"LOW": "2"}) == [("a", 3), ("b", 2)]


def test_parameter_files_yield_to_parameters(rows, tmp_path):
    files = NUMBERS | {"p.params": "KEY = a\n# note\nLOW = 1\n"}
    script = LOAD + "b = FILTER a BY k == '$KEY' AND n > $LOW;"
    options = {"params": {"LOW": "0"}, "param_files": [tmp_path / "p.params"]}
    assert rows(script, "b", files=files, **options) == [("a", 1), ("a", 3)]


def test_set_nested_foreach_comments_and_semicolons_in_strings(rows):
    script = f"""SET default_parallel 2; /* a = LOAD 'no'; */ {LOAD}
        top = FOREACH (GROUP a BY k) {{ -- it's nested; so
            sorted = ORDER a BY n DESC; first = LIMIT sorted 1;
            GENERATE CONCAT(group, ';--'), FLATTEN(first.n);
        }}"""
    assert rows(script, "top", files=NUMBERS) == [("a;--", 3), ("b;--", 2)]


def test_dump_several_stores_and_a_load_of_what_was_stored(run):
    script = f"""{LOAD} SPLIT a INTO low IF n < 2, high OTHERWISE;
        DUMP low; DESCRIBE high; rmf high
        STORE low INTO '$OUTPUT/low'; STORE high INTO 'high' USING PigStorage(',');
        again = LOAD 'high' USING PigStorage(',') AS (k:chararray, n:int);
        total = FOREACH (GROUP again ALL) GENERATE SUM(again.n);"""
    result = run(script, "total", files=NUMBERS)
    assert result.stdout == "(a,1)\nhigh: {k: chararray,n: int}\n"
    assert {store.alias: stored(store) for store in result.stores} == {
        "low": ["a\t1"],
        "high": ["a,3", "b,2"],
    }
    assert result.relations["total"].rows == [(5,)]


def test_nested_scripts(run):
    files = NUMBERS | {"define.pig": LOAD, "store.pig": LOAD + "STORE a INTO '$TO';"}
    result = run("run define.pig\nexec -param TO=out store.pig\nb = FILTER a BY n == 2;", "b", files=files)
    assert result.relations["b"].rows == [("b", 2)]
    assert stored(result.stores[0]) == ["a\t1", "a\t3", "b\t2"]


def test_an_alias_that_an_executed_script_does_not_store(rows):
    files = NUMBERS | {"inner.pig": LOAD + "b = FILTER a BY n == 2;"}
    assert rows("exec inner.pig", "b", files=files) == [("b", 2)]


def test_parameters_and_paths_that_only_an_imported_file_uses(rows, tmp_path):
    macro = "DEFINE m() RETURNS b { a = LOAD '../n.tsv' AS (k:chararray); $b = FILTER a BY k == $KEY; };"
    options = {"files": NUMBERS | {"d/m.pig": macro}, "folders": [tmp_path / "d"], "params": {"KEY": "'b'"}}
    assert rows("IMPORT 'm.pig'; b = m();", "b", **options) == [("b",)]


def test_piggybank(rows):
    (piggybank,) = jars.fetch("piggybank")
    script = f"""REGISTER '$JAR';
        a = LOAD 'q.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage() AS (s:chararray);
        b = FOREACH a GENERATE org.apache.pig.piggybank.evaluation.string.Reverse(s);"""  # noqa: F541
    assert rows(script, "b", files={"q.csv": '"x,y"\n'}, params={"JAR": str(piggybank)}) == [("y,x",)]


def test_stream_with_ship(rows):
    files = NUMBERS | {"up.py": "import sys\nsys.stdout.write(sys.stdin.read().upper())"}
    script = (
        f"DEFINE up `{sys.executable} up.py` SHIP('up.py'); {LOAD} b = STREAM a THROUGH up AS (k:chararray);"
    )
    assert rows(script, "b", files=files) == [("A",), ("A",), ("B",)]


def test_stream_through_the_projects_own_python(rows, tmp_path):
    (tmp_path / "env/bin").mkdir(parents=True)
    (tmp_path / "env/bin/python").symlink_to(sys.executable)
    files = NUMBERS | {"real.py": "import os, sys\nsys.stdin.read()\nprint(os.path.realpath(sys.executable))"}
    script = f"{LOAD} b = STREAM a THROUGH `env/bin/python real.py` AS (path:chararray);"
    assert rows(script, "b", files=files) == [(os.path.realpath(sys.executable),)]


def test_streaming_python(rows):
    udf = "from pig_util import outputSchema\n@outputSchema('n:int')\ndef double(n):\n    return 2 * n\n"
    script = f"""SET pig.streaming.udf.python.command 'python3';
        REGISTER 'c.py' USING streaming_python AS c; {LOAD} b = FOREACH a GENERATE c.double(n);"""
    assert rows(script, "b", files=NUMBERS | {"c.py": udf}) == [(2,), (4,), (6,)]


def test_embedded_python(run, tmp_path):
    program = """from org.apache.pig.scripting import *
if __name__ == '__main__':
    stats = Pig.compile("a = LOAD 'n.tsv'; STORE a INTO '$to';").bind({'to': 'copy'}).runSingle()
    print stats.result('a').getNumberRecords()
"""
    result = run(tmp_path / "loop.py", files=NUMBERS | {"loop.py": program})
    assert result.stdout == "3\n"
    assert stored(result.stores[0]) == ["a\t1", "a\t3", "b\t2"]


def test_relative_paths_try_each_folder_and_may_climb(rows, tmp_path):
    files = {"case/d/x": "case\n", "d/x": "root\n", "d/y": "root only\n", "beside/z": "beside\n"}
    script = "a = LOAD 'd/x,d/y,../beside/z' AS (s:chararray);"
    found = rows(script, "a", files=files, folders=[tmp_path / "case", tmp_path])
    assert found == [("beside",), ("case",), ("root only",)]


def test_hidden_entries_cannot_be_loaded(run, tmp_path):
    with pytest.raises(PigError, match=r"n.tsv"):
        run(LOAD, "a", files=NUMBERS, hidden=[tmp_path / "n.tsv"])


def test_warnings_and_counters_count_the_script_once(run):
    udf = """from org.apache.pig.tools.pigstats import PigStatusReporter
@outputSchema('n:int')
def seen(n):
    PigStatusReporter.getInstance().incrCounter('mine', 'rows', 1)
    return n
"""
    script = f"""REGISTER 'u.py' USING jython AS u; {LOAD}
        b = FOREACH a GENERATE u.seen(n) / 0; c = DISTINCT b; STORE c INTO 'out';"""
    result = run(script, "b", files=NUMBERS | {"u.py": udf})
    assert result.counters["mine"] == {"rows": 3}
    assert any("DIVIDE_BY_ZERO 3" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (LOAD + "\nb = FILTER a BY nope > 1; DUMP b;", ["line 3", "nope"]),
        (LOAD + "b = FILTR a;", ["line 2"]),
        ("a = LOAD 'absent'; STORE a INTO 'out';", ["absent", "does not exist"]),
        ("a = LOAD '$NOWHERE';", ["NOWHERE"]),
        ("a = LOAD 'x' USING org.pigkit.Loader('l.py');", ["line 1", "REGISTER '$PIGKIT/pigkit.jar'"]),
        (LOAD + "ASSERT a BY n < 3, 'too big'; STORE a INTO 'out';", ["too big"]),
        (LOAD + "STORE a INTO 'n.tsv';", ["already exists"]),
        (
            f"REGISTER 'u.py' USING jython AS u; {LOAD} b = FOREACH a GENERATE u.f(n); DUMP b;",
            ["u.py", "line 2", "ZeroDivisionError"],
        ),
    ],
)
def test_a_failure_names_its_cause(run, script, words):
    with pytest.raises(PigError) as raised:
        run(script, files=NUMBERS | {"u.py": "def f(n):\n    return n / 0\n"})
    assert [word for word in words if word not in raised.value.cause] == []
    assert "pigkit_engine" not in raised.value.cause


def test_a_dump_that_needs_no_job(run):
    result = run(LOAD + "first = LIMIT a 1; DUMP first; b = ORDER a BY n;", "b", files=NUMBERS)
    assert (result.stdout, len(result.relations["b"].rows)) == ("(a,1)\n", 3)


def test_what_functions_and_commands_print_is_kept_apart_from_the_log(run):
    # Each line is one write, since the command prints at the same time.
    udf = "import sys\ndef f(n):\n    print 'out %d\\n' % n,\n    sys.stderr.write('err\\n')\n"
    udf += "    return str(6 / n)\n"
    script = """REGISTER 'u.py' USING jython AS u; a = LOAD 'x' AS (n:int);
        b = STREAM a THROUGH `sh say.sh` AS (n:int); c = FOREACH b GENERATE u.f(n);"""
    files = {"u.py": udf, "say.sh": "echo streaming >&2; cat"}
    result = run(script, "c", files=files, given={"a": [(2,)]})
    assert sorted(result.printed.splitlines()) == ["err", "out 2", "streaming"]
    assert result.stdout == "out 2\n"
    with pytest.raises(PigError) as raised:
        run(script, "c", given={"a": [(0,)]})
    assert "out 0\n" in raised.value.printed


def test_a_long_in_list_runs(rows):
    script = f"a = LOAD 'a' AS (n:int); b = FILTER a BY n IN ({', '.join(map(str, range(400)))});"
    assert rows(script, "b", given={"a": [(399,), (400,)]}) == [(399,)]
