"""What has names lands by name."""

import dataclasses
import sqlite3
from collections import namedtuple

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pigkit import loader, outputSchema
from pigkit.values import Misfit

Point = namedtuple("Point", "lon lat")


def sqlite_row():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    row = connection.execute("SELECT 10 AS lon, 60 AS lat").fetchone()
    connection.close()
    return row


RECORDS = [
    Point(10, 60),
    namedtuple("Loud", "LON LAT")(10, 60),
    dataclasses.make_dataclass("Point", ["lon", "lat"])(10, 60),
    attrs.make_class("Point", ["lon", "lat"])(10, 60),
    np.array([(10, 60)], [("lon", "i8"), ("lat", "i8")])[0],
    next(pd.DataFrame({"lon": [10], "lat": [60]}).itertuples()),
    pd.Series({"lon": 10, "lat": 60}),
    sqlite_row(),
]


def result(schema, value, **options):
    return outputSchema(schema, **options)(lambda: value)()


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: type(record).__name__)
def test_a_record_lands_by_name(record):
    assert result("(lat:int, lon:int)", record) == (60, 10)
    assert result("{(lat:int, lon:int)}", [record] * 9) == [(60, 10)] * 9
    assert result("[(lat:int, lon:int)]", {"k": record}) == {"k": (60, 10)}
    assert result("(lat:int, lon:int)", [record, record], batch=True) == [(60, 10)] * 2


@pytest.mark.parametrize("record", [each for each in RECORDS if not isinstance(each, tuple | sqlite3.Row)])
def test_so_does_one_that_is_the_only_field_of_a_bags_row(record):
    assert result("{(p:(lat:int, lon:int))}", [record]) == [((60, 10),)]


def test_other_names_keep_their_order_unless_one_is_in_the_wrong_place():
    assert result("(x:int, y:int)", Point(10, 60)) == result("(int, int)", Point(10, 60)) == (10, 60)
    assert result("(a::lat:int, b::lon:int)", Point(10, 60)) == (60, 10)
    with pytest.raises(Misfit, match="neither the fields' names nor in their order"):
        result("(lat:int, longitude:int)", Point(10, 60))


def test_a_batchs_columns_are_never_taken_for_rows():
    rows = [(60, 10), (61, 11)]
    assert result("(lat:int, lon:int)", Point([10, 11], [60, 61]), batch=True) == rows
    assert result("(lat:int, lon:int)", (pl.Series([60, 61]), range(10, 12)), batch=True) == rows


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_a_tables_columns_land_by_name(make):
    table, rows = make({"b": [10, 30], "a": [1, 3]}), [(1, 10), (3, 30)]
    assert result("{(a:long, b:long)}", table) == result("(a:long, b:long)", table, batch=True) == rows
    assert result("long", make({"n": [1, 2]}), batch=True) == [1, 2]


def test_a_table_whose_values_cannot_be_had_is_refused():
    with pytest.raises(Misfit, match="Object column"):
        result("{(a)}", pl.DataFrame({"a": pl.Series([object()], dtype=pl.Object)}))
    assert result("{(a:long)}", pl.LazyFrame({"a": [1]})) == [(1,)]


def test_a_loaders_row_lands_by_name():
    load = loader("lat:int, lon:int")(lambda source: [Point(10, 60)])
    assert list(load.rows(b"x")) == [{"lat": 60, "lon": 10}]


@pytest.mark.parametrize("engine", ["jython", "python3"])
def test_a_namedtuple_lands_by_name_in_pig(pig, tmp_path, engine):
    (tmp_path / "f.py").write_text(
        "from collections import namedtuple\nfrom pigkit import outputSchema\n"
        "Point = namedtuple('Point', 'lon lat')\n"
        "@outputSchema('t:(p:(lat:int, lon:int), ps:{(lat:int, lon:int)})')\n"
        "def f(n):\n    return Point(n, 60), [Point(n, 60)] * 5\n"
    )
    script = f"REGISTER 'f.py' USING {engine} AS f;"
    script += " a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE FLATTEN(f.f(n));"
    assert pig.run(script, folder=tmp_path, given={"a": [10]})["b"] == [((60, 10), [(60, 10)] * 5)]
