"""org.pigkit.Loader, through real Pig."""

import bz2
import gzip
import io
import os
import random
import struct
import sys
import tarfile
import zlib
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow
import pytest

from pigkit.schema import schema_text
from pigunit_py.model import PigError

LINES = """
    import os

    @loader("name:chararray, line:chararray, worker:int")
    def lines(source):
        for line in source:
            yield source.name, line.decode(), os.getpid()
"""
NUMBERS = """
    @loader("n:int")
    def numbers(source):
        return source.parse_blocks(lambda lines: {"n": list(map(int, lines))})
"""
# The child stays until the JVM closes the worker's stderr.
OUTLIVED_BY_A_CHILD = (
    "os._exit(3) if os.fork() else [os.write(2, b' ') and time.sleep(0.2) for _ in range(600)]"
)
TINY_SPLITS = "SET mapreduce.input.fileinputformat.split.maxsize {};\n"


def load(alias, path, *arguments):
    quoted = ", ".join(f"'{each}'" for each in arguments)
    return f"{alias} = LOAD '{path}' USING org.pigkit.Loader({quoted});\n"


def test_every_value_crosses_intact(run_in):
    schema = (
        "s:chararray, raw:bytearray, i:int, l:long, f:float, d:double, ok:boolean, t:datetime, n:biginteger, "
        "x:bigdecimal, pair:tuple(a:long, b:chararray), bags:bag{(inner:bag{(f:float)})}, "
        "m:map[long], open:map[]"
    )
    india = datetime(1969, 7, 21, 8, 26, 15, 123000, timezone(timedelta(hours=5, minutes=30)))
    utc = datetime(2012, 1, 5, tzinfo=UTC)
    text, x, nested = "a\tb\r\n\0😀", Decimal("-1.50"), [([(0.5,)],), ([],)]
    rows = [
        (text, b"\xff\n\0", -(2**31), -(2**63), 0.5, 1e300, True, india, -(10**30), x),
        ("", b"", 2**31 - 1, 2**63 - 1, -2.0, 0.0, False, utc, 1, Decimal(0)),
        (None,) * 14,
    ]
    rows[0] += (1, ""), nested, {"k": 1}, {"k": "v"}
    rows[1] += (None, None), [], {}, {"k": 2**40}
    file = f"""
        import datetime, os, sys
        from decimal import Decimal
        print("at import")

        @loader({schema!r})
        def load(source):
            print("stray", input.__name__)
            os.write(1, b"stray")
            assert sys.stdin.read() == ""
            yield from {rows!r}
    """
    script = load("a", "in", "all.py") + load("b", "in", "all.py") + "ones = FOREACH b GENERATE 1L AS l;"
    script += "joined = JOIN a BY pair.a, ones BY l USING 'replicated';"
    run = run_in(script, {"all.py": file, "in": ""}, "a", "joined")
    assert list(run["a"]) == rows
    assert run["a"][0][7].utcoffset() == india.utcoffset()
    assert schema_text(run.schema("a")) == schema
    assert len(run["joined"]) == 3  # a long that was an Integer would find no match


def test_columns_with_no_nulls_cross_packed(run_in):
    rows = [
        ("", "a\0", -(2**31), -(2**63), 1, -1),
        ("é😀", "", 2**31 - 1, 2**63 - 1, 0.1, 0),
        ("", "b", 0, 0, 0, 1),
    ]
    schema = "s:chararray, z:chararray, i:int, l:long, d:double, t:datetime"
    file = f"load = loader({schema!r})(lambda source: {rows!r})"
    script = load("a", "in", "f.py") + "b = FOREACH a GENERATE s, z, i, l, d, ToMilliSeconds(t);"
    assert list(run_in(script, {"f.py": file, "in": ""}, "b")["b"]) == rows


@pytest.mark.parametrize("size", [1, 7, 64])
def test_splits_lose_and_double_nothing(run_in, size):
    chance = random.Random(size)
    lines = ["head"] + [chance.choice(["", "x", "é" * 9, "y" * 70]) + str(n) for n in range(40)] + ["", "end"]
    data = "\ufeff" + "".join(line + chance.choice(["\n", "\r\n"]) for line in lines).rstrip()
    file = """
        @loader("first:chararray, start:long, line:chararray")
        def load(source):
            assert source.head.endswith(b"end")
            first = source.first_line.decode()
            return ((first, source.start, line.decode()) for line in source)
    """
    rows = run_in(TINY_SPLITS.format(size) + load("a", "in", "f.py"), {"f.py": file, "in": data}, "a")["a"]
    assert [line for _, _, line in rows] == lines
    assert {first for first, _, _ in rows} == {"head"}
    assert len({start for _, start, _ in rows}) > 10


def test_a_large_file_is_shared_between_tasks_unless_whole_files_are_asked_for(run_in):
    script = TINY_SPLITS.format(400_000) + "SET pig.maxCombinedSplitSize 400000;"
    script += load("cut", "in", "split.py") + load("whole", "in", "whole.py")
    for alias in ("cut", "whole"):
        script += f"{alias}_counts = FOREACH (GROUP {alias} BY worker) GENERATE COUNT({alias}.line);"
    files = {
        "split.py": LINES,
        "whole.py": LINES.replace('int")', 'int", split=False)'),
        "in": "x" * 99 + "\n",
    }
    run = run_in(script, files | {"in": files["in"] * 12_000}, "cut_counts", "whole_counts")
    assert run["cut_counts"] == [(4000,)] * 3
    assert run["whole_counts"] == [(12_000,)]


def test_small_files_share_a_worker_however_they_are_packed(run_in):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        member = tarfile.TarInfo("member")
        member.size = 3
        tar.addfile(member, io.BytesIO(b"tar"))
    files = {f"in/{n % 7}/{n}": "plain" for n in range(300)}
    files |= {
        "in/a.gz": gzip.compress(b"gz\n") * 2,
        "in/B.GZ": gzip.compress(b"GZ"),
        "in/c.bz2": bz2.compress(b"bz2"),
    }
    files |= {"in/d.tar": packed.getvalue(), "in/e.tgz": gzip.compress(packed.getvalue())}
    files |= {
        "in/f.tar.gz": gzip.compress(packed.getvalue()),
        "in/cur/1.host:2,S": "colon",
        "in/é x%20": "odd",
    }
    files |= {"in/_SUCCESS": "hidden", "in/.git/x": "hidden", "in/empty": "", "f.py": LINES}
    run = run_in(load("a", "in", "f.py") + load("b", "in/{a,c}.*,in/0/7", "f.py"), files, "a", "b")
    others = ["GZ", "bz2", "colon", "gz", "gz", "odd", "tar", "tar", "tar"]
    assert sorted(line for _, line, _ in run["a"]) == sorted(["plain"] * 300 + others)
    assert len({worker for _, _, worker in run["a"]}) == 1
    assert run["b"].select("name") == [("a.gz",), ("a.gz",), ("c.bz2",), ("7",)]


def test_the_loader_is_told_which_columns_are_needed(run_in):
    file = """
        @loader("a:chararray, b:chararray, c:chararray")
        def load(source):
            yield dict.fromkeys(source.wanted, "".join(sorted(source.wanted)))
    """
    script = load("x", "in", "f.py") + load("y", "in", "f.py") + load("z", "in", "f.py")
    script += "some = FOREACH x GENERATE c, a; none = FOREACH z GENERATE 1;"
    run = run_in(script, {"f.py": file, "in": ""}, "some", "y", "none")
    assert (run["some"], run["y"], run["none"]) == ([("ac", "ac")], [("abc",) * 3], [(1,)])


def test_lookups_outgrow_their_table(run_in):
    file = """
        from pigkit.streams import Lookup

        @loader("n:long, small:chararray")
        def load(source):
            def parse(lines):
                return {"n": Lookup(lines, int), "small": Lookup([line[-1:] for line in lines], bytes.decode)}
            return source.parse_blocks(parse)
    """
    script = load("a", "in", "f.py") + "b = FILTER a BY (chararray) (n % 10) == small;"
    script += "c = FOREACH (GROUP b ALL) GENERATE COUNT(b), SUM(b.n);"
    run = run_in(script, {"f.py": file, "in": "\n".join(map(str, range(200_000)))}, "c")
    assert run["c"] == [(200_000, sum(range(200_000)))]


def test_partition_folders_are_columns_and_a_filter_leaves_files_unopened(run_in):
    files = {
        "in/year=2011/month=01/site=007/a.gz": "never opened",
        "in/year=2012/month=01/site=007/a": "1",
        "in/year=2012/month=12/site=a%3Ab/a": "2",
        "in/year=2013/month=__HIVE_DEFAULT_PARTITION__/site=x/a": "3",
        "f.py": NUMBERS,
    }
    filters = {
        "year >= 2012": [1, 2, 3],
        "year == 2012 AND n > 1": [2],
        "NOT (year < 2012 OR month == 12)": [1],
        "year > 2012 AND month IS NULL OR site MATCHES 'a.*'": [2, 3],
        "year IN (2012, 2014) AND year + month == 2013": [1],
        "year > 2011 AND (chararray) month != '1' AND year < 2012.5": [2],
        "year == 1999": [],
    }
    script = "".join(
        load(f"a{n}", "in", "f.py") + f"b{n} = FILTER a{n} BY {f};" for n, f in enumerate(filters)
    )
    script += load("matched", "in/year=201[23]/*", "f.py", "partitions=year:chararray")
    script += load("inside", "in/year=2012", "f.py") + load("listed", "in/year=2012,in/year=2013", "f.py")
    run = run_in(script, files, *(f"b{n}" for n in range(len(filters))), "matched", "inside", "listed")
    assert {f: sorted(row[0] for row in run[f"b{n}"]) for n, f in enumerate(filters)} == filters
    assert schema_text(run.schema("b0")) == "n:int, year:int, month:int, site:chararray"
    assert run["b0"] == run["listed"] == [(1, 2012, 1, "007"), (2, 2012, 12, "a:b"), (3, 2013, None, "x")]
    assert run["matched"] == [(1, "2012"), (2, "2012"), (3, "2013")]
    assert run["inside"].columns == ["n", "month", "site"]


def test_a_filter_that_casts_a_partition_column_loses_no_row(run_in):
    files = {"in/code=01/a": "1", "in/code=1/a": "2", "in/code=x/a": "3", "f.py": NUMBERS}
    script = load("a", "in", "f.py") + "words = FILTER a BY (int) code IS NULL;"
    script += load("b", "in", "f.py") + "ones = FILTER b BY (chararray) (int) code == '1';"
    run = run_in(script, files, "words", "ones")
    assert (run["words"], run["ones"]) == ([(3, "x")], [(1, "01"), (2, "1")])


def test_a_filter_for_one_use_of_an_alias_does_not_shorten_another(run_in):
    files = {"in/year=2011/a": "1", "in/year=2012/a": "2", "f.py": NUMBERS}
    script = load("a", "in", "f.py") + "b = FOREACH (FILTER a BY year == 2012) GENERATE n; "
    dumps = run_in(script + "DUMP b; DUMP a; first = LIMIT a 1; DUMP first;", files)
    assert dumps.stdout.split() == ["(2)", "(1,2011)", "(2,2012)", "(1,2011)"]
    run = run_in(script + "c = ORDER a BY n DESC;", files, "b", "c")
    assert (run["b"], list(run["c"])) == ([(2,)], [(2, 2012), (1, 2011)])


def test_an_as_clause_renames_and_casts(run_in):
    script = load("a", "in", "f.py").replace(";", " AS (text:chararray);")
    assert run_in(script, {"in/year=2011/a": "1", "f.py": NUMBERS}, "a")["a"] == [("1",)]


def test_a_loader_is_chosen_by_name_and_brings_its_modules(run_in):
    file = """
        from helpers.scale import FACTOR

        one = loader("n:int")(lambda source: [(1,)])
        other = loader("n:int")(lambda source, times=1: [(FACTOR * times,)])
    """
    files = {"my/f.py": file, "my/helpers/scale.py": "FACTOR = 10", "in": ""}
    assert run_in(load("a", "in", "my/f.py", "other", "times=3"), files, "a")["a"] == [(30,)]


def test_bad_records_are_located_or_counted(run_in):
    files = {"f.py": NUMBERS, "in/a": "1\n22\nx\n4\ny\n"}
    with pytest.raises(PigError, match=r"f\.py: \S*/in/a, line 3: invalid literal for int"):
        run_in(load("a", "in", "f.py"), files, "a")
    with pytest.raises(PigError, match=r"/in/a, byte 5: invalid literal for int"):
        run_in(TINY_SPLITS.format(2) + load("a", "in", "f.py"), files, "a")
    files["in/b.gz"] = gzip.compress(b"5\n6\n7")[:-8]
    run = run_in(load("a", "in", "f.py", "bad_records=skip"), files, "a")
    assert run["a"] == [(1,), (22,), (4,), (5,), (6,)]  # the last line may have been cut short
    assert run.counters["pigkit"] == {"bad records skipped": 3}
    assert any("UDF_WARNING_2 3 time(s)" in warning for warning in run.warnings)


def test_skipping_has_a_ceiling_however_the_input_is_cut(run_in):
    script = TINY_SPLITS.format(2) + "SET pig.splitCombination false;"
    script += load("a", "in", "f.py", "bad_records=skip")
    files = {"f.py": NUMBERS, "in/a": "x\n1\n", "in/b.gz": "damaged", "in/c": "y\nz\n"}
    assert run_in(script, files, "a")["a"] == [(1,)]
    with pytest.raises(PigError, match=r'(?s)5 of 5 records are bad.*in/a, line 1.*f\.py", line 5'):
        run_in(script, files | {"in/a": "x\nx\n"}, "a")


def test_hadoop_decompresses_what_python_does_not(run_in):
    def block(text):  # Hadoop's framing of Snappy
        packed = pyarrow.compress(text, "snappy", asbytes=True)
        return struct.pack(">II", len(text), len(packed)) + packed

    files = {
        "f.py": NUMBERS,
        "a.snappy": block(b"1\n2") + block(b"3\n"),
        "b.snappy": block(b"1\n")[:8] + b"\xff" * 4,
    }
    assert run_in(load("a", "a.snappy", "f.py"), files, "a")["a"] == [(1,), (23,)]
    with pytest.raises(PigError, match=r"cannot read .*b\.snappy"):
        run_in(load("b", "b.snappy", "f.py", "bad_records=skip"), files, "b")


def test_zeros_may_pad_compressed_data(run_in):
    packers = {"gz": gzip.compress, "GZ": gzip.compress, "bz2": bz2.compress, "deflate": zlib.compress}
    files = {
        f"in/{ending.isupper()}{padding}.{ending}": (pack(b"1\n") + bytes(padding)) * 2
        for ending, pack in packers.items()
        for padding in (0, 1, 70_000)
    }
    assert run_in(load("a", "in", "f.py"), files | {"f.py": NUMBERS}, "a")["a"] == [(1,)] * 24
    with pytest.raises(PigError, match=r"a\.gz, byte \d+: truncated or damaged"):
        run_in(load("a", "a.gz", "f.py"), {"a.gz": gzip.compress(b"1\n") + bytes(9) + b"more"}, "a")


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("a.gz", -1),
        ("a.gz", 500),
        ("a.gz", 4),
        ("a.gz", 0),
        ("a.bz2", 0),
        ("a.bz2", -3),
        ("a.bz2", 500),
        ("a.tgz", 500),
    ],
)
def test_a_truncated_archive_fails_the_job(run_in, name, kept):
    data = (bz2 if name.endswith("bz2") else gzip).compress("\n".join(map(str, range(9999))).encode())
    with pytest.raises(PigError, match=rf"{name}, byte \d+: truncated or damaged"):
        run_in(load("a", name, "f.py"), {"f.py": NUMBERS, name: data[:kept]}, "a")


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ("1 / 0", r"(?s)in, line 5001: ZeroDivisionError.*f\.py\", line 8"),
        ("sys.exit(0)", "SystemExit"),
        (
            "print('last words', flush=True); os._exit(0)",
            r"before its work was done \(exit status 0\): last words",
        ),
        ("os.kill(os.getpid(), 9)", "exit status 137"),
        (OUTLIVED_BY_A_CHILD, "exit status 3"),
    ],
)
def test_a_worker_that_fails_fails_the_job(run_in, failure, reason):
    file = f"""
        import os, sys, time
        @loader("n:int")
        def load(source):
            for number, line in enumerate(source):
                if number == 5000:
                    {failure}
                yield (number,)
    """
    with pytest.raises(PigError, match=reason):
        run_in(load("a", "in", "f.py"), {"f.py": file, "in": "1\n" * 3_000_000}, "a")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (load("a", "in", "absent.py"), "no file 'absent.py'"),
        (load("a", "in"), "name the loader's Python file"),
        (load("a", "in", "broken.py"), r"(?s)SyntaxError.*line 2"),
        (load("a", "in", "loaders/spreadsheet.py"), "no function marked with @loader"),
        (load("a", "in", "f.py", "number"), r"names a loader \(numbers\)"),
        (load("a", "in", "f.py", "fast=true"), "no option 'fast'"),
        (load("a", "in", "loaders/csv_file.py", "null=NA", "null=N/A"), "option 'null' is given twice"),
        (load("a", "in", "loaders/jsonl.py"), "add AS"),
        (load("a", "absent", "f.py"), "absent"),
        (
            "SET pigkit.python 'no-python';" + load("a", "in", "f.py"),
            "cannot start 'no-python'.*pigkit.python",
        ),
        (
            f"SET pigkit.python 'no-python'; SET pigkit.python.launcher '{sys.executable}';"
            + load("a", "in", "f.py"),
            "cannot start 'no-python'",
        ),
    ],
    ids=range(11),
)
def test_mistakes_are_explained(run_in, script, reason):
    with pytest.raises(PigError, match=reason):
        run_in(script, {"f.py": NUMBERS, "broken.py": "def (", "in": "1"}, "a")


def test_a_python_that_prints_as_it_starts(run_in, tmp_path):
    wrapper = tmp_path / "python"
    wrapper.write_text(f'#!/bin/sh\necho activated\nexec "{sys.executable}" "$@"\n')
    wrapper.chmod(0o755)
    script = f"SET pigkit.python '{wrapper}';" + load("a", "in", "f.py")
    assert run_in(script, {"f.py": NUMBERS, "in": "1"}, "a")["a"] == [(1,)]


def test_a_limit_leaves_no_worker_behind(run_in):
    run = run_in(load("a", "in", "f.py") + "b = LIMIT a 1;", {"f.py": LINES, "in": "x\n" * 3_000_000}, "b")
    with pytest.raises(ProcessLookupError):
        os.kill(run["b"][0][2], 0)
