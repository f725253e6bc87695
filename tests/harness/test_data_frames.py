"""Rows from pandas and numpy, and other things that do not iterate as rows."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pigkit.schema import schema_text
from pigunit_py import PigkitError, assert_rows
from pigunit_py.rows import tables

BIG = 2**53 + 1
SCRIPT = "a = LOAD 'x' AS (name:chararray, id:long, n:int, x:double, t:datetime);"
ROWS = [("ann", BIG, 1, 0.5, datetime(2013, 1, 5, 11, tzinfo=UTC)), (None,) * 5]


def frame():
    columns = {
        "t": pd.to_datetime(["2013-01-05 12:00", None]).tz_localize("Europe/Paris"),
        "x": [0.5, np.nan],
        "n": [1, None],  # pandas makes these floats
        "id": pd.array([BIG, None], dtype="Int64"),
        "name": ["ann", None],
    }
    return pd.DataFrame(columns)


def test_a_data_frame_is_its_rows_by_column_name(pig):
    rows = pig.run(SCRIPT, given={"a": frame()})["a"]
    assert list(rows) == ROWS and rows[0][4].isoformat() == "2013-01-05T12:00:00+01:00"
    assert rows == frame() and rows != frame().assign(x=0.25)
    assert_rows(rows, frame())
    with pytest.raises(AssertionError, match="1 extra"):
        assert_rows(rows, frame().head(1))


def test_a_data_frame_names_and_types_an_alias_with_no_schema(pig):
    given = {"a": pd.DataFrame({"id": [BIG], "x": [2.5]})}
    assert list(pig.run("a = LOAD 'x'; b = FOREACH a GENERATE id + 2, x * 2;", given=given)["b"]) == [
        (BIG + 2, 5.0)
    ]


@pytest.mark.parametrize("rows", [np.array([BIG, 2]), np.array([[BIG], [2]]), pd.Series([BIG, 2], name="id")])
def test_an_array_or_a_series_is_its_rows(pig, rows):
    assert list(pig.run("a = LOAD 'x' AS (id:long);", given={"a": rows})["a"]) == [(BIG,), (2,)]


@pytest.mark.parametrize("rows", [{"name": ["ann"]}, "ann", b"ann", 7])
def test_what_is_not_rows_is_refused(pig, rows):
    with pytest.raises(PigkitError):
        pig.run("a = LOAD 'x' AS (name);", given={"a": rows})


def test_a_long_among_fractions_is_not_rounded(pig):
    run = pig.run(
        "a = LOAD 'x'; b = FOREACH a GENERATE (bigdecimal) x;", given={"a": [{"x": 2.5}, {"x": BIG}]}
    )
    assert [number for (number,) in run["b"]] == [2.5, BIG]


def test_a_data_frames_dtypes_hold_even_for_small_or_absent_values(pig):
    table = frame().assign(id=[100_000, 1], n=pd.array([None, None], dtype="Int32"))
    for rows in (table, table.head(0)):
        run = pig.run("a = LOAD 'x'; b = FOREACH a GENERATE id * id;", given={"a": rows}, aliases=["a", "b"])
        assert schema_text(run["a"].schema) == "t:datetime, x:double, n:int, id:long, name:chararray"
        assert run["b"] == [10**10, 1][: len(rows)]


def test_rows_become_a_data_frame(pig):
    table = pig.run(SCRIPT, given={"a": frame()})["a"].to_pandas()
    assert table["id"].tolist() == [BIG, pd.NA] and table.iloc[1].isna().all()
    assert table["t"][0].isoformat() == "2013-01-05T12:00:00+01:00"


def test_arrow_and_polars_go_in_with_their_types_and_arrow_comes_out(pig):
    table = pa.table(
        {
            "id": pa.array([BIG, None]),
            "n": pa.array([None, None], pa.int32()),
            "t": pa.array([ROWS[0][4], None], pa.timestamp("ms", "UTC")),
            "p": [{"x": 0.5, "tags": [{"tag": "a"}]}, None],
        }
    )
    run = pig.run("a = LOAD 'x'; b = LOAD 'y';", given={"a": table, "b": pl.DataFrame(table)})
    for rows in (run["a"], run["b"]):
        assert list(rows) == [(BIG, None, ROWS[0][4], (0.5, [("a",)])), (None,) * 4]
        assert rows.to_arrow().equals(table) and rows == table and rows != pl.DataFrame(table).head(1)


def test_awkward_tables_of_real_data_keep_their_values():
    def given(table):
        schema, rows = tables.from_python("t", table, as_loaded=True).given(None)
        return schema_text(schema), rows

    sales = pd.DataFrame({"k": ["a", "a"], "v": [1, 2]})
    assert given(sales.groupby("k").v.sum()) == ("k:chararray, v:long", [("a", 3)])
    assert given(sales.set_index("k", drop=False))[0] == "k:chararray, k_2:chararray, v:long"
    assert given(pd.DataFrame([[10, 9.5]])) == ("long, double", [(10, 9.5)])
    spans = pd.DataFrame({"bin": pd.cut([1], [0, 2]), "month": [pd.Period("2024-01")]})
    assert given(spans)[1] == [("(0, 2]", "2024-01")]
    nested = {
        "rows": [[{"order id": 1, "end": 2}, None]],
        "by_id": pa.array([[(1, "a")]], pa.map_(pa.int32(), pa.string())),
        "runs": pa.RunEndEncodedArray.from_arrays([1], [7]),
    }
    assert given(pa.table(nested)) == (
        "rows:bag{(order_id:long, end_:long)}, by_id:bag{(key:int, value:chararray)}, runs:long",
        [([(1, 2), (None, None)], [(1, "a")], 7)],
    )
    with pytest.raises(PigkitError, match=r"t: a value of Arrow's timestamp.* cannot be read"):
        given(pa.table({"at": pa.array([2**50], pa.timestamp("ms"))}))
