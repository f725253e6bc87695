"""What each kind of storer wrote, against expected text. One script stores everything."""

import pytest

from pigunit_py import PigkitError, plugin
from pigunit_py.model import Job
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Rules
from pigunit_py.rows.parts import data_sets
from pigunit_py.rows.stored import Stored
from pigunit_py.runtime import jars

SCRIPT = r"""
REGISTER '$PIGKIT/pigkit.jar'; REGISTER '$PIGGYBANK';
a = LOAD 'a' AS (name:chararray, x:double);
nested = LOAD 'nested' AS (n:int, bag:{(k:chararray, x:double)});
odd = LOAD 'odd' AS (id:int, text:chararray);
STORE a INTO '$OUTPUT/control' USING PigStorage('\u0001');
STORE a INTO '$OUTPUT/hex' USING PigStorage('\\x7c', '-schema');
STORE a INTO '$OUTPUT/zipped.gz';
STORE a INTO '$OUTPUT/zipped.bz2';
STORE a INTO '$OUTPUT/json' USING JsonStorage();
STORE a INTO '$OUTPUT/jsonl' USING org.pigkit.Storer('loaders/jsonl.py');
STORE a INTO '$OUTPUT/binary' USING BinStorage();
STORE a INTO '$OUTPUT/multi' USING org.apache.pig.piggybank.storage.MultiStorage('$OUTPUT/multi', '0');
STORE nested INTO '$OUTPUT/nested' USING PigStorage(',');
STORE odd INTO '$OUTPUT/odd';
STORE odd INTO '$OUTPUT/csv' USING org.pigkit.Storer('loaders/csv_file.py');
none = FILTER a BY x > 9;
STORE none INTO '$OUTPUT/none';
up = ORDER a BY name PARALLEL 2;
STORE up INTO '$OUTPUT/up';
STORE up INTO '$OUTPUT/sheet' USING org.pigkit.Storer('loaders/spreadsheet.py');
"""
GIVEN = {
    "a": [("b", 0.1 + 0.2), ("a", 1.0)],
    "nested": [(1, [("p", 0.1 + 0.2), ("q", 2.0)])],
    "odd": [(0, "\ufeff\0\r"), (1, "a\tb"), (2, "c\nd"), (3, "e\nf"), (4, "")],
}


@pytest.fixture(scope="module")
def stored(pig, pytestconfig):
    given = {alias: tables.from_python(alias, rows).given for alias, rows in GIVEN.items()}
    job = Job(script=SCRIPT, params={"PIGGYBANK": str(jars.fetch("piggybank")[0])}, given=given)
    result = plugin.session_of(pytestconfig).run(job)
    found = data_sets(result.output, [store.path for store in result.stores])
    return lambda name: Stored(result.output / name, found[name], result, Rules(), name)


ODD = "0\t\ufeff\0\r\n1\ta\tb\n2\tc\n{}\n3\te\n{}\n4\t\n"
CSV = 'id,text\n4,{}\n3,"e\nf"\n2,"c\nd"\n"1",a\tb\n0,"\ufeff\0\r"\n'


@pytest.mark.parametrize(
    ("name", "same", "different"),
    [
        ("control", "a\x011\nb\x010.3\n", "a\x011\nb\x010.31\n"),
        ("hex", "a|1\nb|0.3\n", "a|1\na|1\nb|0.3\n"),
        ("zipped.gz", "a\t1\nb\t0.3", "a\t1\n"),
        ("zipped.bz2", "a\t1\nb\t0.3", ""),
        ("json", '{"name":"a","x":1}\n{"x": 0.3, "name": "b"}', '{"name":"a","x":1}\n{"name":"b","x":null}'),
        ("jsonl", '{"name":"a","x":1}\n{"name":"b","x":0.3}', '{"name":"a","x":1}'),
        ("multi/b", "b\t0.3\n", "a\t1.0\n"),
        ("nested", "1,{(q,2),(p,0.3)}\n", "1,{(p,2),(q,0.3)}\n"),
        ("odd", ODD.format("d", "f"), ODD.format("f", "d")),
        ("csv", CSV.format('""'), CSV.format("")),
        ("csv", CSV.format('""'), CSV.format('""').removeprefix("id,text\n")),
        ("none", "", "a\t1\n"),
        ("up", "a\t1\nb\t0.3\n", "b\t0.3\na\t1\n"),
        ("sheet", "name,x\na,1\nb,0.3\n", "name,x\nb,0.3\na,1\n"),
    ],
)
def test_verdicts(stored, name, same, different, tmp_path):
    assert stored(name).difference([same], name) is None
    assert stored(name).difference([different], name)
    (tmp_path / "updated").write_bytes(stored(name).stable_bytes())
    assert stored(name).difference([tables.read_text(tmp_path / "updated", name)], name) is None


def test_the_wrong_delimiter_is_named(stored):
    with pytest.raises(PigkitError, match=r"hex, line 1: expected 2 cells parted by '\|', found 1"):
        stored("hex").difference(["a\t1\n"], "hex")


def test_binary_output_is_refused(stored):
    with pytest.raises(PigkitError, match="is not text"):
        stored("binary")
