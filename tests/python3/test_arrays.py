"""batch=True, and bags as numpy's and pandas' objects."""

import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from pigkit import algebraic, outputSchema
from pigkit.failures import PlainError
from pigkit.schema import Field, parse_schema
from pigkit.testing import check_algebraic
from pigkit.values import Misfit
from pigkit.values.batch_results import results_of
from pigkit.values.coercion import Converter
from pigkit.values.frames import CONTAINERS, TABLES, column_as, value_as
from pigkit.values.policies import RESULT
from pigkit.worker.wire import WireConverter
from pigunit_py import PigError

IMPORTS = "import numpy as np, pandas as pd\n"
COLUMNS = "a = LOAD 'a' AS (i:int, n:long, x:double, b:boolean, s:chararray, t:datetime);"
ROW = (3, 9007199254740993, 0.5, True, "é", datetime(2024, 2, 29, 12, tzinfo=UTC))


def test_columns_have_exact_types_and_come_back_whole(python3):
    source = (
        IMPORTS
        + """
def same(inputs):
    return inputs[0]

@outputSchema(same, batch=True)
def array(column: np.ndarray):
    count(f"array {column.dtype}")
    return column

@outputSchema(same, batch=True)
def series(column: "pd.Series"):
    count(f"series {column.dtype}")
    return column
"""
    )
    arrays, series = (", ".join(f"py.{how}({name})" for name in "inxbst") for how in ("array", "series"))
    script = f"""SET pigkit.python.batch 2; {COLUMNS}
        arrays = FOREACH a GENERATE {arrays}; STORE arrays INTO '$OUTPUT/a';
        series = FOREACH a GENERATE {series}; STORE series INTO '$OUTPUT/s';"""
    rows = [ROW, ROW, ROW, (None,) * 6]
    run = python3(source, script, given={"a": rows})
    assert list(run["arrays"]) == list(run["series"]) == rows
    assert run.counters["pigkit"] == {
        **{
            "array int64": 2,
            "array float64": 2,
            "array bool": 1,
            "array object": 5,
            "array datetime64[ms]": 2,
        },
        **{"series Int64": 4, "series float64": 2, "series boolean": 2, "series string": 2},
        "series datetime64[ms, UTC]": 2,
    }


def test_tuples_and_bags_as_arrays_and_frames(python3):
    source = (
        IMPORTS
        + """
@outputSchema("(length:double, first:double)", batch=True)
def measured(points: np.ndarray):
    return np.column_stack([np.linalg.norm(points, axis=1), points[:, 0]])

@outputSchema("(low:double, high:double)", batch=True)
def spread(*columns: pd.Series):
    table = pd.concat(columns, axis=1)
    return pd.DataFrame({"high": table.max(axis=1), "low": table.min(axis=1)})

@outputSchema("{(y:double, mean:double)}")
def smoothed(rows: pd.DataFrame):
    rows = rows.sort_values("x")
    return pd.DataFrame({"mean": rows.x.rolling(2).mean(), "y": rows.y})

@outputSchema("long")
def cells(rows: np.ndarray):
    return np.int64(rows.shape[0] * 10 + rows.shape[1])
"""
    )
    script = """a = LOAD 'a' AS (x:double, y:double);
        b = FOREACH a GENERATE FLATTEN(py.measured((x, y))), FLATTEN(py.spread(x, y));
        c = FOREACH (GROUP a ALL) GENERATE py.smoothed(a), py.cells(a);"""
    run = python3(source, script, given={"a": [(3.0, 4.0), (12.0, 5.0), (0.0, None)]}, aliases=["b", "c"])
    assert run["b"] == [(5.0, 3.0, 3.0, 4.0), (13.0, 12.0, 5.0, 12.0), (None, 0.0, 0.0, 0.0)]
    assert run["c"] == [([(None, None), (4.0, 1.5), (5.0, 7.5)], 32)]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return [1 // (n - 37) for n in ns]", "The arguments were (37)"),
        ("return [0.5 if n == 37 else n for n in ns]", "The arguments were (37)"),
        ("return ns[1:]", "a result for each of 50 rows, not 49 results"),
        ("return sum(ns)", "a result for each of 50 rows, not 1225"),
        ("return set(ns)", "a result for each of 50 rows, not {0, 1,"),
    ],
)
def test_a_failing_batch_names_its_row(python3, body, said):
    source = f"@outputSchema('int', batch=True)\ndef f(ns):\n    {body}"
    with pytest.raises(PigError) as raised:
        python3(source, "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE py.f(n);", given={"a": range(50)})[
            "b"
        ]
    assert said in raised.value.cause


def test_functions_need_neither_package(python3):
    source = """
        import sys
        loaded = outputSchema("boolean", batch=True)(lambda _: [bool({"numpy", "pandas"} & {*sys.modules})])
    """
    assert python3(source, "a = LOAD 'a' AS (n:int); b = FOREACH a GENERATE py.loaded(n);", given={"a": [1]})[
        "b"
    ] == [False]


def test_annotations_hold_outside_pig():
    @algebraic("double")
    class mean:
        def initial(self, values: np.ndarray):
            return np.array([values.sum(), values.size])

        def intermediate(self, states):
            return sum(states)

        def final(self, state):
            return state[0] / state[1]

    @outputSchema("int", batch=True)
    def doubled(values: np.ndarray):
        return values * 2

    assert check_algebraic(mean, [1, 2, None]) == 1.5
    assert doubled(np.array([1.0, np.nan])) == [2, None]


@pytest.mark.parametrize("size", [1, 2])
def test_a_value_does_not_depend_on_the_other_rows_of_its_batch(python3, size):
    source = (
        IMPORTS
        + """
@outputSchema("int", batch=True)
def hour(times: pd.Series):
    return times.dt.hour

@outputSchema("double", batch=True)
def length(points: np.ndarray):
    return np.sqrt((points**2).sum(axis=1))
"""
    )
    script = f"""SET pigkit.python.batch {size}; a = LOAD 'a' AS (t:datetime, i:int, x:double);
        b = FOREACH a GENERATE py.hour(t), py.length((i, x));"""
    east, west = map(datetime.fromisoformat, ["2024-01-01T12:00+02:00", "2024-01-01T12:00-05:00"])
    rows = [(east, 3, 4.0), (west, None, 1.0)]
    assert python3(source, script, given={"a": rows})["b"] == [(10, 5.0), (17, None)]


BIG = 2**53 + 1


@pytest.mark.parametrize(
    ("schema", "result"),
    [
        ("{(n:long)}", np.array([BIG, np.nan])),
        ("{(n:long)}", pd.Series([BIG, None])),
        ("{(n:long)}", pd.Series([-BIG, None], dtype="Float64")),
        ("{(n:long, x:double)}", np.column_stack([[BIG], [0.5]])),
        ("{(n:long)}", pd.DataFrame({"n": [BIG, None]})),
        ("(n:long, x:double)", pd.DataFrame({"n": [BIG], "x": [0.5]}).iloc[0]),
        ("biginteger", np.float64(BIG)),
    ],
)
def test_a_long_that_passed_through_a_float_is_refused(schema, result):
    with pytest.raises(Misfit, match="may have been rounded"):
        outputSchema(schema)(lambda: result)()


def test_large_floats_are_fine_as_doubles():
    doubles = outputSchema("{(x:double)}")(lambda: pd.Series([1e300, None, np.inf]))()
    assert repr(doubles) == "[(1e+300,), (None,), (inf,)]"
    assert results_of(np.ma.masked_equal([1e300, 1.0], 1.0), parse_schema("double")[0]) == [1e300, None]
    assert outputSchema("{(n:long)}")(lambda: np.array([2.0**53 - 1, np.nan]))() == [(2**53 - 1,), (None,)]


@pytest.mark.parametrize(
    ("schema", "returned", "results"),
    [
        ("int", np.array([[1], [2]]), [1, 2]),
        ("int", pd.DataFrame({"n": [1, 2]}), [1, 2]),
        ("(a:int, b:int)", (np.array([1, 2]), [3, 4]), [(1, 3), (2, 4)]),
        ("(a:int, b:int)", ((1, 2), (3, 4)), [(1, 2), (3, 4)]),
    ],
)
def test_the_shapes_of_a_batchs_results(schema, returned, results):
    assert results_of(returned, parse_schema(schema)[0], 2) == results


@pytest.mark.parametrize("returned", [pd.Series([2, 1]).sort_values(), pd.DataFrame({"n": [1, 2]}, [7, 8])])
def test_results_that_may_be_in_another_order_are_refused(returned):
    with pytest.raises(PlainError, match=r"add \.sort_index"):
        results_of(returned, parse_schema("int")[0], 2)


def test_a_batchs_results_are_checked_in_pig(python3):
    source = (
        IMPORTS
        + """
@outputSchema(lambda inputs: "(low:double, high:double)", batch=True)
def named(n: pd.Series):
    return pd.DataFrame({"high": n * 1e300, "low": n * 0.0})

@outputSchema("long", batch=True)
def rounded(n: pd.Series):
    return n.astype("float64")
"""
    )
    script = "a = LOAD 'a' AS (n:long); b = FOREACH a GENERATE FLATTEN(py.{}(n));"
    assert python3(source, script.format("named"), given={"a": [1, None]})["b"] == [
        (0.0, 1e300),
        (None, None),
    ]
    with pytest.raises(PigError, match=rf"may have been rounded(?s:.*)arguments were \({BIG}\)"):
        python3(source, script.format("rounded"), given={"a": [1, None, BIG]})["b"]


def test_a_tuple_as_a_series_keeps_each_value():
    (field,) = parse_schema("(n:long, s:chararray)")
    assert value_as("pandas.Series", (None, "x"), field).to_dict() == {"n": None, "s": "x"}
    assert value_as("pandas.Series", (BIG, None), field).to_dict() == {"n": BIG, "s": None}


def test_empty_and_null_bags_and_missing_scalars(python3):
    source = (
        IMPORTS
        + """
@outputSchema("chararray")
def columns(rows: pd.DataFrame):
    return None if rows is None else f"{len(rows)} {' '.join(rows.columns)}"

@outputSchema("{(n:long, t:datetime)}")
def same(rows: pd.DataFrame):
    return rows

@outputSchema("(t:datetime, u:datetime, n:long, s:chararray, b:boolean)")
def missing():
    return pd.NaT, np.datetime64("NaT"), np.float64("nan"), pd.NA, np.ma.masked
"""
    )
    script = """a = LOAD 'a' AS (id:int, rows:{(n:long, t:datetime)});
        b = FOREACH a GENERATE py.columns(rows), py.same(rows), py.missing();"""
    bags = [None, [], [(BIG, None), (None, ROW[-1])]]
    run = python3(source, script, given={"a": list(enumerate(bags))})
    assert run["b"] == list(zip([None, "0 n t", "2 n t"], bags, [(None,) * 5] * 3))


def test_only_real_numbers_are_packed_as_doubles():
    column = WireConverter(parse_schema("double")[0], RESULT).column
    assert column([np.ma.masked, np.float32(0.5)]) == [None, 0.5]
    for value in np.complex128(1 + 2j), np.datetime64(5, "ns"):
        with pytest.raises(Misfit, match="must be double"):
            column([value])


@pytest.mark.parametrize("times", [[True], [True, None], [5, True]])
def test_true_is_no_time_whatever_else_is_in_the_batch(times):
    with pytest.raises(ValueError, match="True"):
        WireConverter(parse_schema("datetime")[0], RESULT).column(times)


TYPES = "i:int, n:long, x:double, b:boolean, s:chararray, t:datetime, p:(a:long, tags:{(tag:chararray)})"


@pytest.mark.parametrize("container", [each for each in CONTAINERS if each.startswith(("polars", "pyarrow"))])
def test_arrow_and_polars_give_back_what_they_were_given(container):
    fields = parse_schema(TYPES + ", price:bigdecimal, m:[long]")
    rows = [(*ROW, (BIG, [("a",)]), Decimal("0.10"), {"k": BIG}), (None,) * 9]
    bag = Field("rows", "bag", fields)
    if container in TABLES:
        for some in (rows, []):
            assert Converter(bag).convert(value_as(container, some, bag)) == some
    for field, values in zip(fields, zip(*rows)):
        if not (container in TABLES and field.fields):
            column = column_as(container, values, field)
            assert type(column).__module__.partition(".")[0] == container.partition(".")[0]
            assert Converter(field).column(results_of(column, field, 2)) == list(values)


def test_arrow_and_polars_in_pig(python3):
    source = """
import polars as pl, pyarrow as pa, pyarrow.compute as pc

@outputSchema("{(page:chararray, total:long)}")
def totals(rows: pl.DataFrame):
    return rows.group_by("page").agg(total=pl.col("n").sum()).select("total", "page")

@outputSchema("chararray", batch=True)
def shout(pages: pa.Array):
    return pc.utf8_upper(pages)

@algebraic("long")
class total:
    def initial(self, numbers: pa.ChunkedArray): return pc.sum(numbers)
    def intermediate(self, states): return pc.sum(pa.array(states))
    def final(self, state): return state
"""
    script = """a = LOAD 'a' AS (page, n:long); b = FOREACH a GENERATE py.shout(page) AS page, n;
        c = FOREACH (GROUP b ALL) GENERATE py.totals(b), py.total(b.n);"""
    run = python3(source, script, given={"a": [("é", BIG), ("é", 2), (None, 1)]}, aliases=["c"])
    assert run["c"] == [([("É", BIG + 2), (None, 1)], BIG + 3)]


def test_pandas_needs_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = sys.modules["polars"] = None
from pigkit.schema import Field, parse_schema
from pigkit.values import coercion, frames
(bag,) = parse_schema("{(n:long, s:chararray)}")
print(coercion.Converter(bag).convert(frames.value_as(frames.FRAME, [(1, "a"), (None, None)], bag)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[(1, 'a'), (None, None)]\n"
