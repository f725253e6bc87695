"""org.pigkit.Storer and the shipped formats, through real Pig."""

import gzip
import json
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from pigunit_py.model import PigError

SCHEMA = (
    "s:chararray, raw:bytearray, i:int, l:long, f:float, d:double, ok:boolean, t:datetime, n:biginteger, "
    "x:bigdecimal, pair:(a:long, b:chararray), times:{(t:datetime)}, m:[long]"
)
INDIA = datetime(1969, 7, 21, 8, 26, 15, 123000, timezone(timedelta(hours=5, minutes=30)))
NOON = datetime(2012, 1, 5, 12, tzinfo=UTC)
SCALARS = [
    ('a,"b"\r\n\t😀', b"\xff\n", -(2**31), -(2**63), 0.1, 1e300, True, INDIA, -(10**30), Decimal("-1.50")),
    ("", b"", 0, 2**53 + 1, -2.0, 0.1, False, NOON, 255, Decimal("1E+3")),
]
ROWS = [(*SCALARS[0], (1, ""), [(NOON,)], {"k": 1}), (*SCALARS[1], (None, None), [], {}), (None,) * 13]
GIVEN = f"REGISTER '$PIGKIT/pigkit.jar'; a = LOAD 'given' AS ({SCHEMA});"


def test_a_storer_gets_the_schema_and_pythons_own_values(pig, tmp_path):
    (tmp_path / "f.py").write_text(
        "from pigkit import storer\n"
        "@storer(suffix='.txt')\n"
        "def store(rows):\n"
        "    print('stray')\n"
        "    yield repr([field.name for field in rows.fields][:2] + list(rows))\n"
    )
    script = GIVEN + "STORE a INTO '$OUTPUT' USING org.pigkit.Storer('f.py');"
    run = pig.run(script, folder=tmp_path, given={"a": ROWS})
    assert (run.output / "part-m-00000.txt").read_text() == repr(["s", "raw", *ROWS])


@pytest.mark.parametrize("name", ["jsonl", "csv_file"])
def test_what_is_stored_loads_back_equal(pig, name):
    script = f"""{GIVEN}
        STORE a INTO '$OUTPUT/a' USING org.pigkit.Storer('loaders/{name}.py');
        b = LOAD '$OUTPUT/a' USING org.pigkit.Loader('loaders/{name}.py') AS ({SCHEMA});
    """
    assert pig.run(script, given={"a": ROWS}, aliases=["b"], tolerance=0)["b"] == ROWS


def test_each_part_has_a_header_and_may_be_compressed(run_in):
    script = """
        a = LOAD 'in' AS (n:int);
        b = FOREACH (GROUP a BY n PARALLEL 2) GENERATE group, COUNT(a);
        STORE b INTO '$OUTPUT/b.gz' USING org.pigkit.Storer('loaders/csv_file.py', 'separator=;');
        STORE a INTO '$OUTPUT/a' USING org.pigkit.Storer('loaders/spreadsheet.py');
    """
    output = run_in(script, {"in": "1\n2\n2\n"}).output
    parts = [gzip.decompress(part.read_bytes()) for part in (output / "b.gz").glob("part-*.csv.gz")]
    assert sorted(parts) == [b"group;$1\n1;1\n", b"group;$1\n2;2\n"]
    assert (output / "a/part-m-00000.csv").read_bytes() == b'\xef\xbb\xbf"n"\r\n1\r\n2\r\n2\r\n'


def test_many_rows_in_split_files_with_a_partition_column(run_in):
    script = """
        SET mapreduce.input.fileinputformat.split.maxsize 100000;
        a = LOAD 'in' USING org.pigkit.Loader('loaders/csv_file.py', 'split=true') AS (day:datetime, n:int);
        STORE a INTO '$OUTPUT' USING org.pigkit.Storer('loaders/jsonl.py');
    """
    data = "x,n\n" + "".join(f"text,{n}\n" for n in range(50_000))
    stored = run_in(script, {"in/day=2012-01-05/a.csv": data}).stored_text()
    day = "2012-01-05T00:00:00.000Z"
    assert list(map(json.loads, stored.splitlines())) == [{"day": day, "n": n} for n in range(50_000)]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("yield 'x' * 200_000; next(iter(rows)); 1 / 0", "ZeroDivisionError"),
        ("list(rows); yield 'x' * 200_000; import os; os._exit(0)", "before its work was done"),
        ("yield 'x'", "before it had read all the rows"),
        ("yield from rows", "yields bytes or str, not tuple"),
    ],
)
def test_a_storer_that_fails_leaves_no_output(run_in, body, reason):
    script = "a = LOAD 'in'; STORE a INTO '$OUTPUT' USING org.pigkit.Storer('f.py');"
    files = {"f.py": f"@storer()\ndef store(rows): {body}", "in": ("x" * 99 + "\n") * 30_000}
    with pytest.raises(PigError, match=reason) as caught:
        run_in(script, files)
    assert not [
        path for path in caught.value.log.parent.rglob("*") if path.name.startswith(("part-", "_SUCCESS"))
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [("'loaders/csv_file.py', 'header=no'", "true or false"), ("'loaders/jsonl.py'", "has no schema")],
)
def test_mistakes_are_explained(run_in, arguments, reason):
    with pytest.raises(PigError, match=reason):
        run_in(f"a = LOAD 'in'; STORE a INTO '$OUTPUT' USING org.pigkit.Storer({arguments});", {"in": "1"})


def test_fields_of_one_name_are_all_stored(run_in):
    script = """
        trips = LOAD 'in' AS (start:(x:int), stop:(x:int));
        spans = FOREACH trips GENERATE TOTUPLE(start.x, stop.x) AS span;
        STORE spans INTO '$OUTPUT' USING org.pigkit.Storer('loaders/jsonl.py');
    """
    assert run_in(script, {"in": "(1)\t(2)"}).stored_text() == '{"span":[1,2]}\n'


def test_a_time_that_python_cannot_hold_is_named(run_in):
    script = """
        times = FOREACH (LOAD 'in' AS (micros:long)) GENERATE ToDate(micros);
        STORE times INTO '$OUTPUT' USING org.pigkit.Storer('loaders/jsonl.py');
    """
    with pytest.raises(PigError, match="1325757600000000 ms from 1970 is not in the years 1 to 9999"):
        run_in(script, {"in": "1325757600000000"})
