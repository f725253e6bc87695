"""What `pig.triple` hands over, and what its `check` takes."""

from datetime import date
from decimal import Decimal

import pandas
import polars
import pyarrow
import pytest

from pigunit_py.errors import PigkitError

SCRIPT = "a = LOAD 'a' AS (day:chararray, n:long, x:double, note:chararray); STORE a INTO '$OUTPUT';"
GIVEN = '{"day": "2024-01-02", "n": 1, "x": 0.3, "note": ""}\n' * 2
ROW = {"day": "2024-01-02", "n": 1, "x": 0.3, "note": ""}
EXPECTATIONS = {"output": "2024-01-02\t1\t0.3\t\n" * 2, "expected/a.jsonl": GIVEN}


def written(folder, files):
    for name, text in ({"script.pig": SCRIPT, "given/a.jsonl": GIVEN} | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module", params=EXPECTATIONS)
def triple(pig, tmp_path_factory, request):
    return pig.triple(
        written(tmp_path_factory.mktemp("triple"), {request.param: EXPECTATIONS[request.param]})
    )


def test_given_rows_have_the_scripts_types(triple):
    given = triple.given["a"]
    assert given == [("2024-01-02", 1, 0.3, "")] * 2
    assert list(map(str, given.to_arrow().schema.types)) == ["string", "int64", "double", "string"]
    for table in (given, given.to_pandas(), given.to_arrow()):
        triple.check({"a": table})


@pytest.mark.parametrize("table", [list, pandas.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist])
def test_a_ports_types_are_read_as_the_scripts(triple, table):
    row = {"NOTE": "", "x": 0.1 + 0.2, "n": Decimal("1.0"), "day": date(2024, 1, 2)}
    triple.check({"a": table([row, row])})
    with pytest.raises(AssertionError, match="day is chararray in the script and datetime in the port"):
        triple.check({"a": table([row, row | {"day": date(2024, 1, 3)}])})


@pytest.mark.parametrize(
    ("results", "words"),
    [
        ({"a": [ROW]}, "1 missing"),
        ({"a": []}, "2 missing"),
        ({"a": [ROW, ROW | {"note": None}]}, "1 changed"),
        ({"a": [ROW, ROW | {"n": 1.4}]}, "1 changed"),
        ({"a": [ROW | {"more": None}] * 2}, "extra column: more"),
        ({"a": pandas.DataFrame([ROW] * 2).drop(columns="note")}, "missing column: note"),
        ({"a": [("2024-01-02", 1, 0.3)] * 2}, "missing column: note"),
        ({}, "the port gave no 'a'"),
        ({"a": [ROW] * 2, "b": []}, "the triple expects no 'b'"),
    ],
)
def test_no_false_pass(triple, results, words):
    with pytest.raises(AssertionError, match=words):
        triple.check(results)


def test_columns_that_the_triple_leaves_out_are_not_compared(pig, tmp_path):
    triple = pig.triple(written(tmp_path, {"expected/a.csv": "x,n\n0.3,1\n0.3,1\n"}))
    triple.check({"a": [ROW | {"note": "other"}] * 2})
    with pytest.raises(AssertionError, match="2 changed"):
        triple.check({"a": [ROW | {"n": 2}] * 2})


@pytest.mark.parametrize("files", [{}, {"output": "2024-01-02\t7\t0.3\t\n"}])
def test_the_triple_must_pass(pig, tmp_path, files):
    with pytest.raises(PigkitError, match="must pass first"):
        pig.triple(written(tmp_path, files))
