"""An alias into pandas, and back."""

import random
import sys
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

from pigunit_py import PigkitError

BIG = 2**53 + 1
INDIA = timezone(timedelta(hours=5, minutes=30))
SCHEMA = (
    "name:chararray, id:long, x:double, yes:boolean, price:bigdecimal, t:datetime, tags:{(tag:chararray)}"
)
ROWS = [
    ("NA", BIG, 0.1, True, Decimal("0.10"), datetime(2013, 1, 5, 11, tzinfo=INDIA), [("a",)]),
    ("", -BIG, -1.5, False, Decimal("1e-30"), datetime(1, 1, 2, tzinfo=INDIA), []),
    (None,) * 7,
]


def test_names_nulls_longs_decimals_and_zones_survive_both_ways(real):
    table = real.run(f"a = LOAD 'x' AS ({SCHEMA});", given={"a": ROWS})["a"]
    frame = table.to_pandas()
    expected = pd.DataFrame(
        {
            "name": pd.array(["NA", "", None], dtype="string"),
            "id": pd.array([BIG, -BIG, None], dtype="Int64"),
            "x": [0.1, -1.5, None],
            "yes": pd.array([True, False, None], dtype="boolean"),
            "price": [Decimal("0.10"), Decimal("1e-30"), None],
            "t": pd.to_datetime(["2013-01-05T11:00+05:30", "0001-01-02T00:00+05:30", None]).as_unit("ms"),
            "tags": [[("a",)], [], None],
        }
    )
    pd.testing.assert_frame_equal(frame, expected)
    pd.testing.assert_frame_equal(table.select(*table.columns).to_pandas(), expected)  # by way of tuples
    assert table.to_arrow().equals(table.select(*table.columns).to_arrow())
    assert table.to_arrow()["id"].to_pylist() == [BIG, -BIG, None]
    back = real.run("a = LOAD 'x';", given={"a": frame})["a"]
    assert list(back) == ROWS and back[0][5].utcoffset() == INDIA.utcoffset(None) and back == table


def test_a_column_of_several_zones_keeps_each(real):
    times = [datetime(2013, 1, 5, tzinfo=INDIA), datetime(2013, 1, 5, tzinfo=UTC)]
    frame = real.run("a = LOAD 'x' AS (t:datetime);", given={"a": times})["a"].to_pandas()
    assert [each.isoformat() for each in frame["t"]] == [each.isoformat() for each in times]


def test_many_batches_of_which_some_have_nulls(real):
    choose = random.Random(1)
    numbers = [choose.randrange(-(2**63), 2**63) for _ in range(30_000)]
    lines = [f"{number}\t{number % 7}\t{'word' * 9}{number}" for number in numbers] + ["\t1\t"]
    Path("many.tsv").write_text("\n".join(lines))
    frame = real.run("a = LOAD 'many.tsv' AS (id:long, n:int, text:chararray);")["a"].to_pandas()
    types = {"id": "Int64", "n": "Int64", "text": "string"}
    pd.testing.assert_frame_equal(frame, pd.read_csv("many.tsv", sep="\t", names=list(types), dtype=types))


def test_no_rows_keep_their_columns_and_rows_with_no_schema_are_padded(real):
    Path("ragged").write_text("a\nb\tc\n")
    run = real.run("a = LOAD 'ragged'; b = LOAD 'ragged' AS (n:long, t:datetime); c = FILTER b BY n > 0;")
    assert run["a"].to_pandas().to_dict("list") == {0: [b"a", b"b"], 1: [None, b"c"]}
    assert run["c"].to_pandas().dtypes.astype(str).to_dict() == {"n": "Int64", "t": "datetime64[ms, UTC]"}


def test_pandas_is_optional(real, monkeypatch):
    for name in ("pandas", "numpy"):
        monkeypatch.setitem(sys.modules, name, None)
    table = real.run("a = LOAD 'sales.tsv' AS (fruit:chararray, sold:int);")["a"]
    assert table[0] == ("pear", 9) and "(3 rows)" in repr(table)
    with pytest.raises(PigkitError, match="pip install pandas"):
        table.to_pandas()
