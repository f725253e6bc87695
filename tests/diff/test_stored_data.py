"""`pigkit diff` on stored data, which needs no JVM."""

import gzip
import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from pigunit_py.diff import matching, sources
from pigunit_py.rows.equality import Equality

PEOPLE = {"id": [1, 2, 2], "name": ["ann", None, None], "score": [0.3, 1e10, 1e10]}


def as_orc(columns):
    orc.write_table(pa.table(columns), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def typed(kind, *values):
    """Two files, each with one of the values."""
    return {f"{at}.parquet": {"x": pa.array([each], kind)} for at, each in enumerate(values)}


SAME_PEOPLE = {
    "b.parquet": {"SCORE": [1e10, 0.1 + 0.2, 1e10], "id": [2, 1, 2], "name": [None, "ann", None]},
    "b.orc": as_orc(PEOPLE),
    "000000_0": as_orc(PEOPLE),
    "b.tsv": "2\t\t1.0E10\n1\tann\t0.3\n2\t\t1.0E10\n",
    "b.gz": gzip.compress(b"2\t\t1.0E10\n1\tann\t0.3\n2\t\t1.0E10"),
    "b.csv": '\ufeffId;Name;Score\r\n1;"ann";0.3\r\n\r\n2;;1e10\r\n2.0;;10000000000\r\n',
    "b.jsonl": '{"id":2,"score":1e10}\n{"id":1,"name":"ann","score":0.3}\n\n{"score":1e10,"id":2}\n',
}


@pytest.mark.parametrize("name", SAME_PEOPLE)
def test_the_same_rows_in_any_format(diff, name):
    status, said = diff({"a.parquet": PEOPLE, name: SAME_PEOPLE[name]})
    assert (status, said.splitlines()[0]) == (0, "3 rows equal")
    assert diff({}, name, "a.parquet")[0] == 0


def test_folders_of_parts(diff):
    files = {
        "a/part-0": "1\n2\n",
        "a/part-1": "",
        "a/part-2": "3\n",
        "a/_SUCCESS": "",
        "a/.part-0.crc": b"\0",
    }
    files |= {"b/000000_0": {"n": [3]}, "b/000001_0": {"n": pa.array([2, 1], pa.int32())}}
    assert diff(files, "a", "b") == (0, "3 rows equal\n")


def test_the_report(diff):
    old = {"id": [1, 2, 3, 4], "city": ["Oslo", "Rome", "Bern", "Riga"], "total": [1.5, 2.25, 3.0, 4.0]}
    new = {"id": [1, 2, 3, 5], "city": ["Oslo", "Rome", "", "Kyiv"], "total": [1.5, 2.26, 3.5, 5.0]}
    assert diff({"a.parquet": old, "b.parquet": new}, "--key", "id") == (
        1,
        """\
1 row equal, 2 changed, 1 missing, 1 extra
  changes by column: total 2, city 1
            id  city    total
  old       2   'Rome'  2.25
  new       2   'Rome'  2.26
                        ^^^^
  old       3   'Bern'  3.0
  new       3   ''      3.5
                ^^^^^^  ^^^
  missing   4   'Riga'  4.0
  extra     5   'Kyiv'  5.0
""",
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.csv": "x,y\n1,2\n", "b.csv": "x\n1\n"}, "missing column: y"),
        ({"a.csv": "x\n1\n", "b.parquet": {"x": [1], "y": [None]}}, "extra column: y"),
        ({"a.csv": "x,y\n", "b.csv": "x\n"}, "missing column: y"),
        ({"a": "1\t\n", "b": "1\n"}, "missing column: $1"),
        ({"a": "1\t\n1\t\n2\t\n", "b": "1\t\n1\t\n2\n"}, "2 rows equal"),
        ({"a": "1\t2\n1\t2\n1\t2\t3\n", "b.csv": "x,y\n1,2\n1,2\n1,2\n"}, "1 missing, 1 extra"),
        ({"a.jsonl": '{"x": 1}\n{"x": 1, "y": 2}\n', "b.jsonl": '{"x": 1}\n{"x": 1}\n'}, "missing column: y"),
        ({"a.csv": "x,y\n1,2\n", "b.csv": "y,x\n1,2\n"}, "0 rows equal"),
        ({"a.csv": "x\n1\n", "b.csv": "y\n1\n2\n"}, "no column in common"),
        ({"a.parquet": {"x": range(99)}, "b.parquet": {"x": [*range(60), *range(61, 99)]}}, "missing   60"),
        ({"a": "x\nx\nx\n", "b": "x\n"}, "1 row equal, 2 missing"),
        ({"a": "x\nx\ny\n", "b": "x\ny\ny\n"}, "2 rows equal, 1 changed"),
        ({"a": "x\n\n", "b": "x\n"}, "1 missing"),
        ({"a": "", "b": "x\n"}, "1 extra"),
        ({"a.csv": "x,y\n1,\n", "b.csv": 'x,y\n1,""\n'}, "1 changed"),
        ({"a.parquet": {"x": [None, "a"]}, "b.parquet": {"x": ["", "a"]}}, "1 changed"),
        ({"a.parquet": {"x": [None, 1]}, "b.parquet": {"x": ["", "1"]}}, "1 changed"),
        ({"a.parquet": {"x": [None, 1]}, "b.parquet": {"x": [float("nan"), 1]}}, "1 changed"),
        ({"a.jsonl": '{"x": null}', "b.jsonl": '{"x": ""}'}, "1 changed"),
        ({"a.parquet": {"x": [2]}, "b.parquet": {"x": [1.5]}}, "1 changed"),
        ({"a.parquet": {"x": [2**53 + 1]}, "b.parquet": {"x": [float(2**53)]}}, "1 changed"),
        ({"a.parquet": {"x": [1]}, "b.parquet": {"x": [True]}}, "1 changed"),
        ({"a": "00501\n", "b.parquet": {"zip": [501]}}, "1 changed"),
        ({"a": b"caf\xe9\n", "b": b"caf\xe8\n"}, "1 changed"),
        ({"a.parquet": {"x": [[1, 1, 2]]}, "b.parquet": {"x": [[1, 2, 2]]}}, "1 changed"),
        (
            {f"{n}.parquet": {"at": [datetime(2024, 1, 1, microsecond=n)]} for n in (1, 2)},
            "1 changed",
        ),
        (typed(pa.timestamp("ns"), 1, 2), "00.000000002Z"),
        (typed(pa.timestamp("ns", "Asia/Tokyo"), 1, 2), "00.000000002Z"),
        (typed(pa.list_(pa.timestamp("ns", "UTC")), [1], [2]), "1 changed"),
        (typed(pa.timestamp("ms"), 2**63 - 1, 2**63 - 2), "1 changed"),
        (typed(pa.date32(), 3_000_000, 3_000_001), "1 changed"),
        (typed(pa.time64("ns"), 1, 10), "1 changed"),
        (typed(pa.duration("ns"), 1, 2), "1 changed"),
        (typed(pa.decimal256(50, 2), 1, 2), "1 changed"),
        (typed(pa.float16(), 1.0, 2.0), "1 changed"),
        (typed(pa.timestamp("ms"), 0) | {"b": "1970-01-01T00:00:00.000000001Z"}, "1 changed"),
        (typed(pa.list_(pa.int64()), [None]) | {"b.parquet": {"x": [[float("nan")]]}}, "1 changed"),
        ({"a.jsonl": r'{"x": "\ud83d"}', "b.jsonl": r'{"x": "\ud83e"}'}, "1 changed"),
        ({"a.csv": "ann,-1.5\nbo,2\n", "b.csv": "ann,15\nbo,2\n"}, "missing column: -1.5"),
        ({"a.csv": "ann,1\nbo,2\n", "b.csv": "ANN,1\nbo,2\n"}, "missing column: ann"),
        ({"a.csv": "to.x,to.y\n1,2\n", "b.csv": "to.y,to.x\n1,2\n"}, "0 rows equal"),
        ({"a.csv": "n,$ paid\n1,2\n", "b.csv": "n,due\n1,2\n"}, "missing column: $ paid"),
    ],
)
def test_no_false_pass(diff, files, words):
    status, said = diff(files)
    assert status == 1 and words in said
    assert diff({}, *reversed(files))[0] == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (pa.array([1], pa.timestamp("us")), pa.array([1000], pa.timestamp("ns", "Asia/Tokyo"))),
        (pa.array([1], pa.timestamp("us", "UTC")), ["1970-01-01T01:00:00.000001+01:00"]),
        (pa.array([1], pa.timestamp("ns")), ["1970-01-01T01:00:00.000000001+01:00"]),
        (pa.array([1], pa.duration("s")), pa.array([1000], pa.duration("ms"))),
        (pa.array([10], pa.time32("s")), ["00:00:10"]),
        (pa.array([1], pa.decimal256(50, 2)), pa.array([1], pa.decimal128(9, 4))),
        ([{"Zip Code": 1, "order": 0.3}], [{"Zip Code": 1, "order": 0.1 + 0.2}]),
        [pa.array([it], pa.map_(pa.int8(), pa.int8())) for it in ({1: 1, 2: 2}, {2: 2, 1: 1})],
    ],
)
def test_one_value_in_two_forms(diff, old, new):
    assert diff({"a.parquet": {"x": old}, "b.parquet": {"x": new}})[0] == 0
    assert diff({}, "b.parquet", "a.parquet")[0] == 0


def test_beside_stored_text_the_empty_string_is_null(diff):
    port = {"n": [1, 2], "text": ["", None], "pair": [{"a": "", "b": "x"}, None]}
    assert diff({"a": "1\t\t(,x)\n2\t\t\n", "b.parquet": port})[0] == 0


def test_a_header_with_no_line_end(diff):
    assert diff({"a.csv": "x,y", "b.csv": "x,y\n"}) == (0, "0 rows equal\n")


@pytest.mark.parametrize(
    ("path", "arguments"),
    [
        ("_day={}/part-0", []),
        ("day={}/union_1/part-0", []),
        ("{}/part-0", []),
        ("day={}/part-0", ["--schema", "n,day"]),
    ],
)
def test_a_row_in_another_folder_differs(diff, path, arguments):
    files = {f"{n}/{name}": text for n in "12" for name, text in ((path.format(n), "7\n"), ("_SUCCESS", ""))}
    assert diff(files, "1", "2", *arguments)[0] == 1


def test_nothing_equals_nothing(diff):
    assert diff({"a/_SUCCESS": "", "b/part-0": ""}, "a", "b") == (0, "0 rows equal\n")


def test_a_folder_with_no_partner(diff):
    status, said = diff({"a/x/part-0": "1\n", "a/y/part-0": "1\n", "b/x/part-0": "1\n"}, "a", "b")
    assert (status, said) == (1, "$OUTPUT/x: 1 row equal\n$OUTPUT/y: the new side stores nothing there\n")


def test_a_ports_types_are_read_as_the_old_sides(diff):
    old = {"day": ["2024-02-29"], "at": ["2024-02-29 10:00:00"], "n": [3], "sum": [1.5], "tags": [["a", "b"]]}
    new = {
        "day": [date(2024, 2, 29)],
        "at": [datetime(2024, 2, 29, 10)],
        "n": [3.0],
        "sum": [Decimal("1.50")],
    }
    status, said = diff({"a.parquet": old, "b.parquet": new | {"tags": [["b", "a"]]}})
    assert status == 0
    assert "day is chararray in old and datetime in new" in said and "n is long in old and double in" in said


def test_a_schema_types_text(diff):
    files = {"a": "x|0.3|{(1),(2)}\n", "b": "x|0.30000000000000004|{(2),(1)}\n"}
    assert diff(files, "--delimiter", "|")[0] == 1
    assert diff(files, "--delimiter", "|", "--schema", "k:chararray, v:double, b:{(n:int)}")[0] == 0


def test_tolerance_and_order(diff):
    files = {"a.parquet": {"x": [1.0, 2.0]}, "b.parquet": {"x": [2.001, 1.0]}}
    assert diff(files)[0] == 1
    assert diff(files, "--tolerance", "0.01")[0] == 0
    assert "wrong order, first at row 1" in diff(files, "--tolerance", "0.01", "--ordered")[1]


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({"a": "1\n"}, ["a", "b"], "no file or folder b"),
        ({"a": "1\n"}, ["a", "hdfs:///b"], "add -x mapreduce"),
        ({"a/.keep": "", "b/.keep": ""}, ["a", "b"], "holds no data"),
        ({"a": "1\n", "b.zst": "1\n"}, [], "b.zst is truncated or damaged"),
        ({"a": "1\n", "b.gz": "1\n"}, [], "b.gz: Not a gzipped file"),
        ({"a": "1\n", "b.deflate": "1\n"}, [], "b.deflate: "),
        ({"a": "1\n", "b": "1\n"}, ["--schema", "n:dubble"], "'--schema': bad schema"),
        ({"a": "1\n", "b": "1\n"}, ["--delimiter", "||"], "it is one character"),
        ({"a/0": {"x": [1]}, "a/1": {"x": ["a"]}}, ["a", "a"], "a/0, ...: Unable to merge"),
        ({"a.jsonl": "{}", "b": "1\n"}, [], "a.jsonl has no columns"),
        ({"a": "1\n", "b": b"SEQ\6\0\0"}, [], "b is neither"),
        (
            {"a.csv": "x,y\n1,2\n", "b.csv": "x,y\n" + "1,2\n" * 200 + "3\n"},
            [],
            "b.csv: CSV parse error: Row #202",
        ),
        ({"a": "1\n", "b.jsonl": '{"x": 1}\n[\n'}, [], "b.jsonl: line 2"),
        ({"a": "1\n", "b.parquet": "PAR1\x15"}, [], "b.parquet"),
        ({"a/1.csv": "x\n1\n", "a/2.csv": "y\n1\n"}, ["a", "a"], "2.csv has the columns ['y']"),
        ({"a/1.csv": "x\n1\n", "a/2.tsv": "1\n"}, ["a", "a"], "several formats"),
        ({"a.csv": "x\n1\n", "b.csv": "x\n1\n"}, ["--key", "id"], "No result has the key id"),
        ({"a.pig": "%declare DAY `touch ran`", "b": ""}, [], "sets $DAY by a shell command"),
        ({"a.pig": "", "b": "", "p": "DAY=`touch ran`"}, ["-m", "p"], "sets $DAY by a shell command"),
    ],
)
def test_errors(diff, files, arguments, words):
    status, said = diff(files, *arguments)
    assert status == 2 and words in said


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(matching, "AT_ONCE", 16)
    monkeypatch.setattr(sources, "PIECE_ROWS", 7)


@pytest.mark.parametrize("seed", range(12))
def test_counts_are_those_of_the_tests_rules_in_memory(diff, small_pieces, seed):
    chance = random.Random(seed)
    old = [
        (chance.randrange(3), chance.randrange(5) / 7, chance.choice([0.1, -0.1, None])) for _ in range(150)
    ]
    errors = [0, 1e-15, -1e-14, 1e-14] + [1e-3] * (seed % 2)
    new = [(n, x * (1 + chance.choice(errors)), y) for n, x, y in chance.sample(old, len(old) - seed % 3)]
    missing, _ = Equality().unmatched(old, new)
    files = {name: dict(zip("nxy", zip(*rows))) for name, rows in (("a.parquet", old), ("b.parquet", new))}
    status, said = diff(files, *["--key", "n"] * (seed > 5))
    assert (status, int(said.split()[0])) == (bool(missing), len(old) - len(missing))


def test_every_row_differs_slightly_and_few_are_held(diff, small_pieces, monkeypatch):
    sizes, unmatched = [], Equality.unmatched
    monkeypatch.setattr(Equality, "unmatched", lambda *it: sizes.append(len(it[1] + it[2])) or unmatched(*it))
    old = [1.7e9 + 0.001 * n + 0.0005 for n in range(1000)]  # each is within 1e-9 of the next
    new = [each * (1 + 1e-15) for each in reversed(old)]
    assert not set(old) & set(new)
    assert diff({"a.parquet": {"at": old}, "b.parquet": {"at": new}}) == (0, "1,000 rows equal\n")
    assert 0 < max(sizes) <= 32


def test_partition_folders_are_columns(diff, tmp_path):
    rows = {"n": [1, 2, 3, 4], "year": [2011, 2011, 2012, None], "city": ["a:b", "c", "c", "c"]}
    parquet.write_to_dataset(pa.table(rows), tmp_path / "b", partition_cols=["year", "city"])
    assert diff({"a.parquet": rows}, "a.parquet", "b")[1].startswith("4 rows equal\n")
    assert diff({}, "b", "a.parquet")[0] == 0
    (tmp_path / "b/year=2012").rename(tmp_path / "b/year=2013")
    status, said = diff({}, "a.parquet", "b", "--key", "n")
    assert (status, said.splitlines()[:2]) == (1, ["3 rows equal, 1 changed", "  changes by column: year 1"])


def test_a_row_in_another_partition_differs_whatever_its_width(diff):
    files = {"a/day=1/part-0": "1\n2\n3\t4\n", "b/day=1/part-0": "1\n2\n", "b/day=2/part-0": "3\t4\n"}
    status, said = diff(files, "a", "b")
    assert (status, said.split(",")[0]) == (1, "2 rows equal")


def test_sparks_times_far_ahead(diff, tmp_path):
    table = pa.table({"until": [datetime(9999, 12, 31, microsecond=1)]})
    sparks = table.replace_schema_metadata({"org.apache.spark.version": "3.5.1"})
    parquet.write_table(sparks, tmp_path / "b.parquet", use_deprecated_int96_timestamps=True)
    assert diff({"a.parquet": table.to_pydict()}, "a.parquet", "b.parquet") == (0, "1 row equal\n")
    assert diff({"c.parquet": {"until": [datetime(9999, 12, 31)]}}, "c.parquet", "b.parquet")[0] == 1


def test_a_delta_table_is_refused(diff):
    status, said = diff(
        {"a.parquet": PEOPLE, "b/part-0": PEOPLE, "b/_delta_log/0.json": "{}"}, "a.parquet", "b"
    )
    assert (status, "old versions" in said) == (2, True)
