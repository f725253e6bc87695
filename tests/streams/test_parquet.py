"""Parquet against DuckDB, pandas and pyarrow's own reader and writer."""

import gzip
import io
import random
import subprocess
import sys
import tarfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from operator import length_hint
from pathlib import Path

import duckdb
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from pigkit.schema import parse_schema, schema_text
from pigkit.streams import BadRecord, Rows, StreamError, WrongFormat, standalone
from pigkit.streams.inputs import FileInput
from pigunit_py import PigError
from pigunit_py.errors import PigkitError

LOAD = "LOAD '{}' USING org.pigkit.Loader('loaders/parquet.py')"
STORER = "org.pigkit.Storer('loaders/parquet.py')"
NOON = datetime(2021, 3, 14, 12, 0, 0, 123_000, UTC)
SCHEMA = (
    "ok:boolean, userId:int, n:long, f:float, d:double, at:datetime, s:chararray, raw:bytearray,"
    " price:bigdecimal, huge:biginteger, pair:(x:int, when_:datetime),"
    " rows:{(tag:chararray, inner_:{(v:bigdecimal)})}, m:[double], open:[]"
)
ROWS = [
    (True, 1, 2**40, 0.5, -1e300, NOON, "é\t\n😀", b"\xff\0", Decimal("1.10"), 10**50,
     (1, NOON), [("a", [(Decimal("2.5"),), (None,)]), (None, None)],
     {"k": 1.5, "none": None}, {"k": "v", "n": 1}),
    (None,) * 14,
    (False, 0, 0, 0.0, 0.0, NOON, "", b"", Decimal(0), 0, (None, None), [], {}, {}),
]  # fmt: skip


def written(table, **options):
    sink = io.BytesIO()
    pq.write_table(pa.table(table), sink, **options)
    return sink.getvalue()


@pytest.fixture
def read(parquet):
    return lambda data, **options: [tuple(row.values()) for row in parquet.load.rows(data, **options)]


def test_what_is_stored_loads_back_and_others_read_it(run_in, parquet, tmp_path):
    files = {"in/a.parquet": parquet.store.dumps(SCHEMA, ROWS)}
    out = tmp_path / "copy.parquet"
    script = f"a = {LOAD.format('in')}; STORE a INTO 'mid' USING {STORER}; exec; b = {LOAD.format('mid')};"
    run = run_in(f"{script} STORE b INTO 'out' USING {STORER};", files, "b")
    assert schema_text(run.schema("b")).startswith(schema_text(parse_schema(SCHEMA)[:-1]))
    assert [tuple(row) for row in run["b"]][1:] == ROWS[1:]
    assert tuple(run["b"][0]) == ROWS[0]

    out.write_bytes(files["in/a.parquet"])
    query = f"SELECT userId, epoch_ms(t.at), s, price, pair.x, rows[1].tag, m['k'], len(rows) FROM '{out}' t"
    assert duckdb.execute(query).fetchall() == [
        (1, 1615723200123, "é\t\n😀", "1.10", 1, "a", 1.5, 2),
        (None,) * 8,
        (0, 1615723200123, "", "0", None, None, None, 0),
    ]
    frame = pandas.read_parquet(out)
    assert (frame["at"][0], frame["raw"][0], frame["n"].isna().tolist()) == (
        NOON,
        b"\xff\0",
        [False, True, False],
    )


def test_what_is_stored_serves_as_a_fixture(pig, parquet, tmp_path):
    (tmp_path / "a.parquet").write_bytes(parquet.store.dumps(SCHEMA, ROWS))
    (tmp_path / "cut.parquet").write_bytes(b"PAR1")
    script = f"a = LOAD 'nowhere' AS ({SCHEMA}); b = FOREACH a GENERATE *;"
    run = pig.run(script, folder=tmp_path, given={"a": tmp_path / "a.parquet"}, aliases=["b"])
    assert run["b"] == ROWS
    assert run["b"].explain(tmp_path / "a.parquet") is None
    with pytest.raises(PigkitError, match=r"cut\.parquet: truncated or damaged"):
        pig.run(script, folder=tmp_path, given={"a": tmp_path / "cut.parquet"}, aliases=["b"])


def test_what_duckdb_wrote(read, tmp_path):
    columns = {
        "255::utinyint": 255,
        "18446744073709551615::ubigint": 2**64 - 1,
        "12.50::decimal(9, 2)": Decimal("12.50"),
        "date '1969-12-31'": datetime(1969, 12, 31, tzinfo=UTC),
        "timestamp '1969-12-31 23:59:59.9995'": datetime(1969, 12, 31, 23, 59, 59, 999_000, UTC),
        "timestamptz '2021-03-14 13:00:00.123+01'": NOON,
        "time '01:02:03'": "01:02:03.000000",
        "'00000000-0000-0000-0000-00000000002a'::uuid": "00000000-0000-0000-0000-00000000002a",
        "'{\"a\": 1}'::json": '{"a": 1}',
        "[1, null]": [(1,), (None,)],
        "[[1], null, []]": [([(1,)],), (None,), ([],)],
        "[{'a': 1, 'B c': 'x'}, null]": [(1, "x"), (None, None)],
        "[{'a': [1]}]": [([(1,)],)],
        "map {'k': {'a': 1}}": {"k": (1,)},
        "map {7: 'x'}": [(7, "x")],
    }
    first = ", ".join(f"{value} AS c{at}" for at, value in enumerate(columns))
    duckdb.sql(f"SELECT {first} UNION ALL SELECT {', '.join(['null'] * len(columns))}").write_parquet(
        str(tmp_path / "a")
    )
    assert read(tmp_path) == [tuple(columns.values()), (None,) * len(columns)]


def test_what_pandas_and_spark_write(parquet, read):
    frame = pandas.DataFrame(
        {
            "Unit Price": pandas.Categorical(["a", None]),
            "order": [timedelta(seconds=1.5), None],
            "Day": [date(2021, 3, 14), None],
            "t": [time(1, 2), None],
            "empty": [None, None],
        }
    )
    row = {
        "unit_price": "a",
        "order_": 1500,
        "Day": datetime(2021, 3, 14, tzinfo=UTC),
        "t": "01:02:00.000000",
        "empty": None,
    }
    assert list(parquet.load.rows(frame.to_parquet())) == [row, dict.fromkeys(row)]
    old = datetime(1500, 1, 1, tzinfo=UTC)  # too early for nanoseconds
    assert read(written({"at": [old]}, use_deprecated_int96_timestamps=True)) == [(old,)]


@pytest.mark.parametrize("seed", range(10))
def test_nested_values_survive_any_cutting_into_groups_and_batches(read, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr("pigkit.library.parquet.reading._BATCH_BYTES", chance.randint(1, 600))

    def maybe(make):
        return make() if chance.random() < 0.8 else None

    def bag(make):
        return maybe(lambda: [make() for _ in range(chance.randrange(3))])

    def entries():
        return {
            key: bag(lambda: (maybe(chance.random),)) for key in chance.sample("abc", chance.randrange(3))
        }

    rows = [(n, bag(lambda: (maybe(entries), maybe(lambda: (chance.randrange(9),))))) for n in range(40)]
    inner = [
        ("m", pa.map_(pa.string(), pa.list_(pa.struct([("x", pa.float64())])))),
        ("t", pa.struct([("y", pa.int8())])),
    ]
    columns = {"n": range(40), "b": pa.array([row[1] for row in rows], pa.large_list(pa.struct(inner)))}
    assert read(written(columns, row_group_size=chance.randint(1, 40))) == rows


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_numbers_and_text_reach_pig_from_any_part_of_a_batch(run_in, kind):
    """Long texts cut each batch into pieces, which start in the middle of a byte of Arrow's null bits."""
    chance = random.Random(1)
    pools = {
        "i": [0, -(2**31), 2**31 - 1, None],
        "wide": [-1, 7, None],
        "l": [-(2**63), 2**63 - 1, 5],
        "d": [-0.5, 5e-324, float("inf"), None],
        "s": ["", "a\0b", "é😀", None, "x" * 9001],
        "blank": [""],
        "absent": [None],
    }
    columns = {name: chance.choices(pool, k=1500) for name, pool in pools.items()}
    types = [pa.int32(), pa.int32(), pa.int64(), pa.float64(), *[pa.string()] * 3]
    write = pq.write_table if kind == "parquet" else orc.write_table
    write(pa.table(columns, pa.schema(zip(pools, types))), sink := io.BytesIO())
    declared = "i:int, wide:long, l:long, d:double, s:chararray, blank:chararray, absent:chararray"
    script = f"a = LOAD 'in' USING org.pigkit.Loader('loaders/{kind}.py') AS ({declared});"
    loaded = run_in(script, {"in": sink.getvalue()}, "a")["a"]
    assert list(map(tuple, loaded)) == list(zip(*columns.values()))


def test_text_that_is_not_utf8_names_its_row(read):
    data = written({"s": pa.array([b"fine", b"caf\xe9"]).view(pa.string())})
    with pytest.raises(BadRecord, match=r"^f, row 2: s: 'utf-8' codec"):
        read(data, path="f")


def test_declared_columns_go_by_name(read):
    data = written({"Zip Code": [501, 2**40], "p": [{"a": 1, "b": "2"}, None], "x": [0.5, 1.0]})
    assert read(data, schema="p:(b:int), zip_code:chararray") == [((2,), "501"), (None, str(2**40))]
    with pytest.raises(BadRecord, match=r"^f, row 2: zip_code:int cannot hold 1099511627776"):
        read(data, schema="zip_code:int", path="f")
    assert read(data, schema="x:int", bad_records="skip") == [(1,)]
    with pytest.raises(BadRecord, match="p: the file has no field 'c'"):
        read(data, schema="p:(a:int, c:int)")
    with pytest.raises(BadRecord, match="zip_code: a time cannot be a number"):
        read(data, schema="zip_code:datetime")
    with pytest.raises(WrongFormat, match=r"no column 'zipp' .'missing_columns=null' makes it null"):
        read(data, schema="zipp:int")
    assert read(data, schema="zipp:int", missing_columns="null") == [(None,)] * 2


def test_a_folder_of_differing_packed_and_empty_files(read, tmp_path):
    (tmp_path / "0").write_bytes(b"")
    (tmp_path / "1").write_bytes(written({"a": [1], "b": ["x"]}))
    (tmp_path / "2.gz").write_bytes(gzip.compress(written({"b": ["y"], "a": [2]})))
    with tarfile.open(tmp_path / "3.tar", "w") as archive:
        archive.add(tmp_path / "1", "inside.parquet")
    assert read(tmp_path) == [(1, "x"), (2, "y"), (1, "x")]
    (tmp_path / "4").write_bytes(written({"a": [1], "b": ["x"], "c": [1]}))
    with pytest.raises(WrongFormat, match="4: it has a column 'c' that the first file lacks"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ([{"x": 1}], [{"x": 1, "y": 2}]),
        (pa.array([0.5], pa.float32()), [0.1]),
        ([NOON], [1615723200]),
        ([b"x"], [7]),
    ],
)
def test_the_first_files_schema_never_loses_part_of_a_later_one(read, tmp_path, first, later):
    (tmp_path / "1").write_bytes(written({"a": first}))
    (tmp_path / "2").write_bytes(written({"a": later}))
    with pytest.raises(WrongFormat, match=r"2: it has a:.*, where another file has a:.*declare the type"):
        read(tmp_path)


def test_awkward_names(parquet):
    data = written({"a.b": [1], "a": [{"b": 2}], "group": [3], "Größe": [4], "input": [5], "": [6]})
    row = {"a_b": 1, "a": (2,), "group": 3, "gr_e": 4, "input_": 5, "column_6": 6}
    assert list(parquet.load.rows(data)) == [row]
    for name, value in row.items():
        assert list(parquet.load.rows(data, columns=name)) == [{name: value}]


def test_names_that_pig_spells_alike_stay_apart(read, run_in):
    row = {"a b": 1, "a_b": 2, "price $": 3, "price %": 4}
    assert read(written({"s": [row]} | {name: [value] for name, value in row.items()})) == [
        ((1, 2, 3, 4), 1, 2, 3, 4)
    ]
    files = {
        "in/1": written({"s": [{"名前": 1, "住所": 2}]}),
        "in/2": written({"s": [{"住所": 2, "名前": 1}]}),
    }
    with pytest.raises(
        PigError, match=r"its column '住所' and the first file's '名前' would both be s\.column_1"
    ):
        run_in(f"SET pig.splitCombination false;\na = {LOAD.format('in')};", files, "a")


def test_the_storer_writes_a_row_group_before_it_reads_on(parquet, monkeypatch):
    monkeypatch.setattr("pigkit.library.parquet.writing._GROUP_ROWS", 2)
    batches = iter([(1, [[n]]) for n in range(5)])
    chunks = parquet.store.chunks(Rows(parse_schema("n:int"), batches), {})
    first = next(chunks)
    assert length_hint(batches) == 3
    file = pq.ParquetFile(io.BytesIO(first + b"".join(chunks)))
    assert (file.num_row_groups, file.read()["n"].to_pylist()) == (3, [0, 1, 2, 3, 4])


def test_damage(parquet, read, tmp_path):
    with pytest.raises(WrongFormat, match="this is not Parquet"):
        read(b"a,b\n", bad_records="skip")
    data = parquet.store.dumps("s:chararray", [("some words",)], compression="none")
    with pytest.raises(BadRecord, match="row group 1 is damaged"):
        read(data.replace(b"some", b"same", 1))
    (tmp_path / "a").write_bytes(data[:-20])
    (tmp_path / "b").write_bytes(data)
    with pytest.raises(BadRecord, match="a: truncated or damaged"):
        read(tmp_path)
    assert read(tmp_path, bad_records="skip") == [("some words",)]


def test_only_wanted_columns_are_read_a_row_group_at_a_time(parquet, monkeypatch):
    class Watched(io.BytesIO):
        size_read = 0

        def read(self, size=-1):
            data = super().read(size)
            self.size_read += len(data)
            return data

    columns = {name: range(100_000) for name in "abcdefghij"}
    file = Watched(written(columns, row_group_size=10_000, compression="none", use_dictionary=False))
    monkeypatch.setattr(standalone, "local_inputs", lambda *_: [FileInput("f", file)])
    rows, footer = parquet.load.rows("f", columns="c"), 2 * (64 << 10) + 100
    assert next(rows) == {"c": 0} and file.size_read < footer + 10_000 * 8 * 1.1
    assert sum(1 for _ in rows) == 99_999 and file.size_read < footer + 100_000 * 8 * 1.1


def test_splits_partitions_and_counting_in_pig(run_in):
    files = {
        "in/year=2020/a.parquet": written({"n": range(30_000), "s": ["x"] * 30_000}, row_group_size=1000),
        "in/year=2021/b.parquet.gz": gzip.compress(written({"n": [5], "s": ["y"]})),
        "in/_SUCCESS": "",
    }
    script = f"""
        SET mapreduce.input.fileinputformat.split.maxsize 70000; SET pig.splitCombination false;
        a = {LOAD.format("in")}; b = {LOAD.format("in")};
        sums = FOREACH (GROUP (FOREACH a GENERATE year, n) BY year) GENERATE group, COUNT($1), SUM($1.n);
        years = FOREACH (FILTER b BY year > 2020) GENERATE year;
    """
    run = run_in(script, files, "sums", "years")
    assert sorted(run["sums"]) == [(2020, 30_000, sum(range(30_000))), (2021, 1, 5)]
    assert run["years"] == [(2021,)]
    with pytest.raises(PigError, match="cut: truncated or damaged"):
        run_in(f"a = {LOAD.format('cut')};", {"cut": files["in/year=2020/a.parquet"][:999]}, "a")


def test_the_storers_choices(parquet, read, monkeypatch):
    def table(schema, rows, **options):
        return pq.read_table(io.BytesIO(parquet.store.dumps(schema, rows, **options)))

    assert table("a::x:int, b::x:int, b::y:int", []).column_names == ["a::x", "b::x", "y"]
    assert table("u:bytearray", [(7,), ("é",)])["u"].to_pylist() == [b"7", "é".encode()]
    assert table("p:bigdecimal", [(Decimal("1.5"),)], scale=2)["p"].type == pa.decimal128(38, 2)
    with pytest.raises(StreamError, match="a value of p does not fit decimal128"):
        table("p:bigdecimal", [(Decimal("1.555"),)], scale=2)
    with pytest.raises(StreamError, match=r"n is declared int, but holds 1\.5"):
        table("n:int", [(1.5,)])
    with pytest.raises(StreamError, match="compression is one of"):
        table("n:int", [], compression="zip")
    nested = [({"k": Decimal("1.5")}, [("x", 1)], ({"a": "b"}, 1))]
    assert read(parquet.store.dumps("m:[bigdecimal], b:{}, t:(m:[], n:int)", nested)) == nested


def test_without_pyarrow_the_message_says_what_to_install():
    root = Path(__file__).parents[2]
    command = [sys.executable, "-S", root / "loaders/parquet.py"]
    done = subprocess.run(
        command, input="PAR1", capture_output=True, text=True, env={"PYTHONPATH": str(root)}
    )
    assert "pip install pyarrow" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("columns", "loaded"),
    [
        ([[None], [None], [40]], [None, None, 40]),
        ([[[]], [None], [[1.5]]], [[], None, [(1.5,)]]),
        ([[{"x": None, "y": 1}], [{"x": NOON, "y": None}]], [(None, 1), (NOON, None)]),
        ([[None], [{"x": None}], [{"x": True}]], [None, (None,), (True,)]),
        ([[None], [None]], [None, None]),
        ([[[]], [[{"x": 1, "y": "a"}]], [[]]], [[], [(1, "a")], []]),
    ],
)
def test_a_file_of_nulls_decides_no_type(read, tmp_path, columns, loaded):
    for number, column in enumerate(columns):
        (tmp_path / str(number)).write_bytes(written({"a": column}))
    assert read(tmp_path) == [(value,) for value in loaded]


def test_a_type_beyond_the_files_that_planning_opens_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr("pigkit.streams.reading.MAX_DRAFTS", 1)
    (tmp_path / "1").write_bytes(written({"a": [None]}))
    (tmp_path / "2").write_bytes(written({"a": [40]}))
    with pytest.raises(WrongFormat, match=r"it has a:long.*declare the type with AS"):
        read(tmp_path)


def test_later_files_give_pig_the_type_and_hadoop_does_not_compress_the_result(run_in):
    files = {"in/1": written({"x": [None]}), "in/2": written({"x": [5, 40]})}
    script = f"""
        SET output.compression.enabled true;
        SET output.compression.codec org.apache.hadoop.io.compress.GzipCodec;
        a = {LOAD.format("in")}; STORE a INTO 'out' USING {STORER}; exec;
        b = {LOAD.format("out/*.parquet")};
    """
    run = run_in(script, files, "b")
    assert (schema_text(run.schema("b")), run["b"]) == ("x:long", [(None,), (5,), (40,)])


def julian_day(year, month, day):
    """Days since 1970, by the usual formula for the Julian day number of a date in the Julian calendar."""
    year, month = year + 4800 - (month < 3), (month + 9) % 12
    return day + (153 * month + 2) // 5 + 365 * year + year // 4 - 32083 - 2440588


SPARK = "org.apache.spark."
LEGACY = {SPARK + "version": "3.5.1", SPARK + "legacyDateTime": ""}


@pytest.mark.parametrize(
    "marks",
    [
        LEGACY,
        {SPARK + "version": "2.4.8"},
        {SPARK + "sql.parquet.row.metadata": "{}"},
        {"writer.date.proleptic": "false"},
    ],
)
def test_julian_dates_keep_their_year_month_and_day(read, marks):
    dates = [(year, *day) for year in range(1, 1583) for day in ((2, 28), (3, 1), (10, 4))]
    days = pa.array([*(julian_day(*each) for each in dates), -141427, 0, None], pa.date32())
    table = pa.table({"d": pa.StructArray.from_arrays([days], ["inner"])})
    meant = [datetime(*each, tzinfo=UTC) for each in [*dates, (1582, 10, 15), (1970, 1, 1)]]
    assert [row[0][0] for row in read(written(table.replace_schema_metadata(marks)))] == [*meant, None]


def test_an_early_julian_timestamp_needs_its_writers_zone(read):
    def loaded(marks, **options):
        times = pa.array([julian_day(1000, 1, 1) * 86_400_000 + 5], pa.timestamp("ms", "UTC"))
        file = io.BytesIO()
        with pq.ParquetWriter(file, pa.schema({"t": times.type}), store_schema=False, **options) as writer:
            writer.write_table(pa.table({"t": times}))
            writer.add_key_value_metadata(marks)
        return read(file.getvalue())[0][0].isoformat()[:23]

    assert loaded(LEGACY | {SPARK + "timeZone": "UTC"}) == "1000-01-01T00:00:00.005"
    assert loaded({SPARK + "version": "3.5.1"}) == "1000-01-06T00:00:00.005"
    assert loaded(LEGACY, use_deprecated_int96_timestamps=True) == "1000-01-06T00:00:00.005"
    for marks, is_int96 in [(LEGACY, False), ({SPARK + "version": "3.0.3"}, True)]:
        with pytest.raises(BadRecord, match="row 1: t: a timestamp before 1900 is in the legacy Julian"):
            loaded(marks, use_deprecated_int96_timestamps=is_int96)


def test_a_whole_file_that_pyarrow_refuses_is_not_skipped_as_damaged(read):
    data = written({"m": pa.array([{"k": "v"}], pa.map_(pa.string(), pa.string()))}, store_schema=False)
    with pytest.raises(WrongFormat, match="pyarrow cannot read a file with this schema: Map keys"):
        read(data.replace(b"\x25\x00\x18\x03key", b"\x25\x02\x18\x03key"), bad_records="skip")
    for damaged in (b"PAR1", data[:4] + data[-30:], data[:-60] + b"\xff" * 52 + data[-8:]):
        with pytest.raises(BadRecord, match="truncated or damaged"):
            read(damaged)
