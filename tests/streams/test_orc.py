"""ORC, against Pig's own OrcStorage in both directions; and Pig's Hive functions."""

import io
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow.orc import ORCFile, write_table

from pigkit.streams import BadRecord, WrongFormat
from pigunit_py import PigError
from pigunit_py.model import Job, StandIn
from pigunit_py.script import hive
from pigunit_py.script.scan import Script

NOON = datetime(2021, 3, 14, 12, 0, 0, 123_000, UTC)
SCHEMA = (
    "ok:boolean, i:int, n:long, f:float, d:double, at:datetime, s:chararray, raw:bytearray,"
    " price:bigdecimal, pair:(x:int, when_:datetime), rows:{(tag:chararray, v:long)}, m:[double]"
)
ROWS = [
    (True, 1, 2**40, 0.5, -1e300, NOON, "é\t\n😀", b"\xff\0", Decimal("1.25"),
     (1, datetime(1950, 1, 2, tzinfo=UTC)), [("a", 2), ("b", None)], {"k": 1.5}),
    (None,) * 12,
    (False, 0, 0, 0.0, 0.0, NOON, "", b"x", Decimal(0), (None, None), [], {}),
]  # fmt: skip
LOADER = "org.pigkit.Loader('loaders/orc.py')"


def written(table, **options):
    sink = io.BytesIO()
    write_table(pa.table(table), sink, **options)
    return sink.getvalue()


def test_each_reads_what_the_other_stored(pig):
    script = f"""REGISTER '$PIGKIT/pigkit.jar'; a = LOAD 'a' AS ({SCHEMA});
        STORE a INTO 'pigs' USING OrcStorage('-c SNAPPY');
        STORE a INTO 'ours' USING org.pigkit.Storer('loaders/orc.py', 'scale=2');
        exec;
        by_us = LOAD 'pigs' USING {LOADER};
        by_pig = LOAD 'ours' USING OrcStorage();"""
    result = pig.run(script, given={"a": ROWS}, aliases=["by_us", "by_pig"])
    assert result["by_us"] == ROWS
    assert result["by_pig"] == ROWS


def test_hive_functions(pig):
    script = """DEFINE initcap HiveUDF('initcap'); DEFINE mean HiveUDAF('avg');
        DEFINE explode HiveUDTF('explode');
        a = LOAD 'a' AS (s:chararray, n:int, b:{(x:chararray)});
        names = FOREACH a GENERATE initcap(s);
        means = FOREACH (GROUP a ALL) GENERATE mean(a.n);
        items = FOREACH a GENERATE FLATTEN(explode(b));"""
    rows = [("ann lee", 1, [("p",), ("q",)]), ("bo", 2, [("r",)])]
    result = pig.run(script, given={"a": rows}, aliases=["names", "means", "items"])
    assert (result["names"], result["means"], result["items"]) == (["Ann Lee", "Bo"], [1.5], ["p", "q", "r"])


def test_splits_share_the_stripes(run_in):
    data = written({"n": range(30_000), "s": ["x"] * 30_000}, stripe_size=1024, batch_size=1000)
    assert ORCFile(io.BytesIO(data)).nstripes > 3
    script = f"""SET mapreduce.input.fileinputformat.split.maxsize {len(data) // 3};
        SET pig.noSplitCombination true; a = LOAD 'a.orc' USING {LOADER};
        total = FOREACH (GROUP (FOREACH a GENERATE n) ALL) GENERATE COUNT($1), SUM($1);"""
    assert run_in(script, {"a.orc": data}, "total")["total"] == [(30_000, 29_999 * 15_000)]


@pytest.mark.parametrize("compression", ["zlib", "snappy", "lz4", "zstd", "none"])
@pytest.mark.parametrize("rows", [[], [(10**50, {"k": "v"})]])
def test_types_that_orc_lacks_load_back(orc, compression, rows):
    data = orc.store.dumps("huge:biginteger, open:[]", rows, compression=compression)
    assert ORCFile(io.BytesIO(data)).schema.names == ["huge", "open"]
    assert [tuple(row.values()) for row in orc.load.rows(data)] == rows


def test_a_column_that_no_file_has_keeps_the_rows(run_in):
    script = "a = LOAD 'a' USING org.pigkit.Loader('loaders/orc.py', 'missing_columns=null') AS (other:int);"
    assert run_in(script, {"a": written({"n": [1, 2]})}, "a")["a"] == [None, None]


def test_bad_files_are_named(orc):
    with pytest.raises(WrongFormat, match="not ORC"):
        list(orc.load.rows(b"1\t2\n"))
    with pytest.raises(BadRecord, match="truncated or damaged"):
        list(orc.load.rows(written({"n": [1]})[:-9]))


@pytest.mark.parametrize(
    ("script", "options", "is_needed"),
    [
        ("a = LOAD 'a' USING org.apache.pig.builtin.OrcStorage();", {}, True),
        ("DEFINE m() RETURNS o { $o = LOAD 'a' USING OrcStorage(); };", {}, True),
        ("a = LOAD 'a' USING $L;", {"params": {"L": "OrcStorage()"}}, True),
        ("-- was OrcStorage\na = LOAD 'a';", {}, False),
        ("a = LOAD 'a' USING OrcStorage();", {"given": {"a": ""}}, False),
        (
            "STORE a INTO 'a' USING OrcStorage();",
            {"stand_ins": [StandIn(table="classes", key="OrcStorage", value="", origin="")]},
            False,
        ),
    ],
)
def test_only_a_script_that_runs_hive_fetches_it(script, options, is_needed):
    assert hive.is_needed([Script(script)], Job(script=script, **options)) == is_needed


@pytest.mark.parametrize(
    ("statement", "jar"),
    [
        ("a = LOAD 'a' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('c:a');", "hbase-shaded"),
        ("a = LOAD 'a' USING org.apache.pig.backend.hadoop.accumulo.AccumuloStorage();", "accumulo-core"),
        ("a = LOAD 'a' USING TrevniStorage();", "trevni-avro"),
        ("a = LOAD 'a' USING ParquetLoader();", "parquet-pig-bundle"),
        ("REGISTER 'a' USING groovy AS f;", "groovy-all"),
        ("REGISTER 'a' USING jruby AS f;", "jruby-complete"),
        ("REGISTER 'a' USING javascript AS f;", "rhino:js"),
    ],
)
def test_another_missing_class_of_pigs_names_its_jar(run_in, statement, jar):
    with pytest.raises(PigError, match=f"pigkit classpath --only .*{jar}"):
        run_in(f"{statement} DUMP a;", {"a": ""})
