"""What each type accepts from functions and loaders, on Python 3 and on Jython."""

import math
import random
import struct
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from pigkit.schema import parse_schema
from pigkit.values import Misfit, as_text
from pigkit.values.coercion import Converter
from pigkit.values.policies import LOADED, RESULT

NOON = datetime(2013, 1, 5, 12, tzinfo=UTC)
BIG = 2**53 + 1
both = pytest.mark.parametrize("policy", [RESULT, LOADED], ids=["result", "loaded"])


def converter(declared, policy=RESULT, **settings):
    return Converter(parse_schema(f"v:{declared}")[0], policy, "f", **settings)


@both
@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("int", -(2.0**31), -(2**31)),
        ("int", True, 1),
        *[("long", text, 7) for text in ("7", " 7L", "7.0", "0.7e1", b"+7")],
        ("long", "9007199254740993.0", BIG),
        ("double", 1, 1.0),
        ("double", "1.5f", 1.5),
        ("double", "-inf", -math.inf),
        ("float", math.inf, math.inf),
        ("float", math.nan, math.nan),
        ("boolean", "False", False),
        ("boolean", 1, True),
        ("chararray", 0.1 + 0.2, "0.30000000000000004"),
        ("chararray", 1e10, "1.0E10"),
        ("chararray", "é".encode(), "é"),
        ("bytearray", "é\udcff", b"\xc3\xa9\xff"),
        ("bytearray", memoryview(b"a"), b"a"),
        ("bigdecimal", 0.1, Decimal("0.1")),
        ("datetime", "2013-01-05 12:00", NOON),
        ("datetime", -1, datetime(1969, 12, 31, 23, 59, 59, 999000, UTC)),
        ("(a:int, b:chararray)", [1, 2], (1, "2")),
        ("(a:int, b:double)", {"b": 1}, (None, 1.0)),
        ("{(n:double)}", [1, None, (2,), [3], {"n": 4}], [(1.0,), (None,), (2.0,), (3.0,), (4.0,)]),
        ("{(n:int)}", [(1,)] * 5 + [None], [(1,)] * 5 + [(None,)]),
        ("{(inner:{(n:int)})}", [[1, 2], [None]], [([(1,), (2,)],), ([(None,)],)]),
        ("{(m:[int])}", [{"m": 1}], [({"m": 1},)]),
        ("{(t:(a:int))}", [{"a": 1}, {"t": [2]}], [((1,),), ((2,),)]),
        ("bag{}", {"a"}, [("a",)]),
        ("map[double]", {1: 2}, {"1": 2.0}),
        ("map[]", {"a": range(1), "b": [1, (2, 3)]}, {"a": [(0,)], "b": [(1,), (2, 3)]}),
        # numpy and pandas
        ("long", np.int64(BIG), BIG),
        ("biginteger", np.uint64(2**64 - 1), 2**64 - 1),
        ("double", np.float32(0.5), 0.5),
        ("double", np.float64(0.1), 0.1),
        ("boolean", np.bool_(True), True),
        ("chararray", np.str_("a"), "a"),
        ("bigdecimal", np.float64(0.1), Decimal("0.1")),
        ("int", np.array(3), 3),
        ("datetime", pd.Timestamp("2013-01-05 12:00:00.000000001", tz=UTC), NOON),
        ("(a:int, b:int)", np.array([1, 2]), (1, 2)),
        ("(a:int, b:int)", pd.Series({"b": 2, "a": 1}), (1, 2)),
        ("{(n:long)}", pd.Series([BIG, None], dtype="Int64"), [(BIG,), (None,)]),
        ("{(n:long)}", np.ma.array([1, 2], mask=[False, True]), [(1,), (None,)]),
        ("{(a:int, b:int)}", np.array([[1, 2]]), [(1, 2)]),
        ("{(a:int, b:int)}", [np.array([1, 2])], [(1, 2)]),
        ("{(a:long, b:double)}", np.array([(BIG, 0.5)], "i8,f8"), [(BIG, 0.5)]),
        ("{(a:long, b:double)}", pd.DataFrame({"b": [0.5], "a": [BIG], "c": ["x"]}), [(BIG, 0.5)]),
        ("{(a:long, b:double)}", pd.DataFrame({"x": [BIG], "y": [0.5]}), [(BIG, 0.5)]),
        ("{(a:double, b:float)}", np.array([[np.nan, 0.5]]), [(None, 0.5)]),
        (
            "{(a:double, b)}",
            pd.DataFrame({"a": [np.nan, 1], "b": ["x", np.nan]}),
            [(None, b"x"), (1.0, None)],
        ),
        ("{(x:double)}", np.ma.array([np.nan, 1, 2], mask=[0, 1, 0]), [(None,), (None,), (2.0,)]),
        ("map[double]", pd.Series({"a": np.nan}), {"a": None}),
        ("map[int]", pd.Series([1], index=[np.int64(7)]), {"7": 1}),
        ("map[]", {"a": np.int32(1), "b": np.array([0.5]), "c": pd.NA}, {"a": 1, "b": [(0.5,)], "c": None}),
    ],
)
def test_a_value_is_brought_to_its_type(policy, declared, given, expected):
    convert = converter(declared, policy)
    assert repr(convert.convert(given)) == repr(expected)
    assert repr(convert.column([given, None, expected])) == repr([expected, None, expected])


@both
@pytest.mark.parametrize(
    ("declared", "given", "why"),
    [
        ("int", 2**31, "more than 32 bits"),
        ("long", -(2**63) - 1, "more than 64 bits"),
        ("long", np.uint64(2**63), "more than 64 bits"),
        ("long", 2.5, "not a whole number"),
        ("long", "1_0", "not a number"),
        ("long", np.timedelta64(1, "D"), "timedelta"),
        ("biginteger", "1e999999999", "more than 10000 digits"),
        ("float", 1e39, "too large"),
        ("double", "twelve", "not a number"),
        ("double", np.array([1.0]), "list"),
        ("boolean", "no", "neither true nor false"),
        ("chararray", b"\xff", "not UTF-8"),
        ("chararray", ["a"], "found a list"),
        ("bigdecimal", math.inf, "not finite"),
        ("datetime", 1357387200.5, "not a datetime"),
        ("datetime", "03/04/2021", "the day or the month could come first"),
        ("{(c:chararray)}", "text", "not a tuple, list, set or generator"),
        ("{(a:int, b:int)}", [1], "it has 1 fields, not 2"),
        (
            "{(a:int, b:int)}",
            pd.DataFrame({"b": [1], "x": [2]}),
            "neither the fields' names nor in their order",
        ),
        ("(a:int, b:int)", {"a": 1, "c": 2}, "no field 'c'"),
        ("map[int]", {1: 1, "1": 2}, "keys must be distinct"),
        ("map[]", {"a": object()}, "Pig has no such type"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_with_its_row(policy, declared, given, why):
    with pytest.raises(Misfit, match=why) as caught:
        converter(declared, policy).column([None, None, given, None])
    assert caught.value.row == 2


def test_a_message_names_the_place_and_the_value():
    for policy, message in [
        (RESULT, "f: field 'v.w' must be int, but is 'a': it is not a number"),
        (LOADED, "v.w:int cannot hold 'a' (it is not a number)"),
    ]:
        with pytest.raises(Misfit) as caught:
            converter("{(w:int)}", policy).convert(["a"])
        assert str(caught.value) == message


@pytest.mark.parametrize(
    "declared",
    ["boolean", "int", "long", "biginteger", "bigdecimal", "chararray", "bytearray", "datetime"]
    + ["(a:int)", "{(a:int)}", "map[]", "float", "double"],
)
def test_every_missing_value_is_null(declared):
    missing = [None, pd.NA, pd.NaT, np.datetime64("NaT"), np.timedelta64("NaT"), np.ma.masked]
    nans = [math.nan, np.float32("nan"), np.float64("nan")]
    assert converter(declared).column(missing) == [None] * len(missing)
    assert repr(converter(declared).column(nans)) == repr(
        [math.nan if declared in ("float", "double") else None] * 3
    )


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_a_column_of_times_keeps_its_unit(unit):
    times = np.array(["2013-01-05T12:00", "NaT"], f"datetime64[{unit}]")
    for column in (
        times,
        pd.Series(times),
        pd.DatetimeIndex(times, tz=UTC).tz_convert(timezone(timedelta(hours=2))),
    ):
        assert converter("datetime", LOADED).column(column) == [NOON, None]


def test_only_a_loaders_values_are_copied_and_made_aware():
    assert converter("datetime").convert(date(2013, 1, 5)) == datetime(2013, 1, 5)
    assert converter("datetime", LOADED).convert(date(2013, 1, 5)) == datetime(2013, 1, 5, tzinfo=UTC)
    entries = {"k": "v"}
    bag = [(entries,)] * 9
    copy = converter("{(m:[chararray])}", LOADED).convert(bag)
    entries.clear()
    bag.clear()
    assert copy == [({"k": "v"},)] * 9


def test_wrappers_are_the_last_step_at_every_depth():
    wrappers = {"datetime": datetime.timestamp, "double": str}
    convert = converter("({(t:datetime, d:double)}, m:[])", wrappers=wrappers)
    assert convert.column([([(NOON, 0.5)] * 9, {"k": NOON})]) == [
        ([(1357387200.0, "0.5")] * 9, {"k": 1357387200.0})
    ]


def test_neither_numpy_nor_pandas_is_imported():
    code = "import sys, pigkit.values.cells; assert not {'numpy', 'pandas', 'decimal'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_doubles_are_written_as_java_specifies():
    numbers = [100.0, 1e7, 9999999.0, 0.001, 0.00012, -1.5e300, -0.0, -math.inf, math.nan, 12345678.5]
    texts = "100.0 1.0E7 9999999.0 0.001 1.2E-4 -1.5E300 -0.0 -Infinity NaN 1.23456785E7"
    assert list(map(as_text, numbers)) == texts.split()
    chance = random.Random(0)
    for (number,) in struct.iter_unpack("d", chance.randbytes(8 * 2000)):
        assert repr(float(as_text(number))) == repr(number)


def test_jython_has_the_same_rules(pig, tmp_path):
    (tmp_path / "f.py").write_text(
        "from pigkit import outputSchema\n"
        "@outputSchema('t:(a:long, b:int, c:chararray, d:chararray, e:datetime, f:datetime,'\n"
        "    'g:(x:int, y:int))')\n"
        "def f(x):\n"
        "    return '7.0', float('nan'), x, x / 1e14, '5 Jan 2013 14:00+02', 1357387200000, {'y': '2'}\n"
    )
    script = """REGISTER 'f.py' USING jython AS f; a = LOAD 'a' AS (x:double);
        b = FOREACH a GENERATE FLATTEN(f.f(x)), (chararray) x; c = FOREACH b GENERATE *, GetHour(e);"""
    run = pig.run(script, folder=tmp_path, given={"a": [1e10]}, aliases=["c"])
    assert list(run["c"]) == [(7, None, "1.0E10", "1.0E-4", NOON, NOON, (None, 2), "1.0E10", 14)]
