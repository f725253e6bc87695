"""A loader with no jar: in a shell pipe, as a Hadoop Streaming mapper, and under STREAM."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from pigunit_py.runtime import library
from pigunit_py.runtime.own_files import DATA

PROGRAM = """
from pigkit import loader

@loader("path:chararray, n:int, text:chararray, tags:{(tag:chararray)}")
def load(source, text="-"):
    print("stray")
    return source.parse_lines(lambda line: (source.path, int(line), text, "ab"[: int(line)].split()))

if __name__ == "__main__":
    load.main()
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "f.py").write_text(PROGRAM)

    def run(*arguments, stdin="", **environment):
        # With -S, the only pigkit to be had is the one in the jar.
        environment = os.environ | {"PYTHONPATH": str(library.build() / "pigkit.jar")} | environment
        command = [sys.executable, "-S", "f.py", *arguments]
        return subprocess.run(
            command, input=stdin, text=True, capture_output=True, cwd=tmp_path, env=environment
        )

    return run


def test_a_pipe_gives_one_line_a_row(program):
    done = program("text=a\tb\nc\\", stdin="0\n1\n")
    assert (done.returncode, done.stdout) == (0, "-\t0\ta\\tb\\nc\\\\\t{}\n-\t1\ta\\tb\\nc\\\\\t{(a)}\n")


def test_files_are_named_or_listed(program, tmp_path):
    (tmp_path / "year=2012").mkdir()
    (tmp_path / "year=2012/a.gz").write_bytes(gzip.compress(b"2"))
    for done in (
        program("format=jsonl", "columns=tags,path", "year=2012"),
        program("format=jsonl", "columns=tags,path", "listed=true", stdin="year=2012/a.gz\n"),
    ):
        assert json.loads(done.stdout) == {"tags": [{"tag": "ab"}], "path": str(tmp_path / "year=2012/a.gz")}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [([], "-, line 2: invalid literal"), (["absent"], "No such file"), (["columns=m"], "no column 'm'")],
)
def test_a_failure_exits_with_its_reason(program, arguments, reason):
    done = program(*arguments, stdin="1\nx\n")
    assert (done.returncode, reason in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_mapper_knows_its_file_and_counts_what_it_skips(program):
    done = program(
        "columns=path,n", "bad_records=skip", stdin="x\n1\n", mapreduce_map_input_file="hdfs://nn/a"
    )
    assert done.stdout == "hdfs://nn/a\t1\n"
    assert "reporter:counter:pigkit,bad records skipped,1\n" in done.stderr


LATER_PART = {"mapreduce_map_input_file": "hdfs://nn/a", "mapreduce_map_input_start": "4096"}
CSV = ["csv_file.py", "schema=a:chararray"]


def shipped_mapper(name, *arguments, stdin, **job):
    command = [sys.executable, DATA / "loaders" / name, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | job)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["mail.py"], b"To: be continued\n"),
        (CSV, b"a\nb\n"),
        ([*CSV, "split=true"], b"a\nb\n"),
        (
            ["gsod.py"],
            (DATA / "scripts/samples/gsod/90002099999.csv").read_bytes().partition(b"\n")[2],
        ),
    ],
    ids=["mbox", "csv", "csv-header", "gsod-header"],
)
def test_a_mapper_refuses_a_later_part_that_needs_the_start(arguments, stdin):
    done = shipped_mapper(*arguments, stdin=stdin, **LATER_PART)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"hdfs://nn/a" in done.stderr
    assert b"split.minsize=9223372036854775807" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "rows"),
    [
        (["jsonl.py", "schema=a:int"], b'{"a":1}\n', b"1\n"),
        ([*CSV, "split=true", "header=false"], b"a\nb\n", b"a\nb\n"),
        (["ghcn.py", "columns=station,value"], b"XX000000001,20120101,TMAX,15,,,S,\n", b"XX000000001\t1.5\n"),
    ],
    ids=["jsonl", "csv", "ghcn"],
)
def test_a_mapper_reads_a_later_part_that_stands_alone(arguments, stdin, rows):
    assert shipped_mapper(*arguments, stdin=stdin, **LATER_PART).stdout == rows


def test_a_mapper_refuses_an_archive_whose_line_ends_hadoop_changes(program):
    done = program(mapreduce_map_input_file="hdfs://nn/a.tar")
    assert (done.returncode, "-D textinputformat.record.delimiter=$'\\n'" in done.stderr) == (1, True)


def test_under_stream(pig, tmp_path):
    (tmp_path / "f.py").write_text(PROGRAM)
    script = f"""
        DEFINE parse `{sys.executable} f.py columns=n,tags` SHIP('f.py');
        lines = LOAD 'given' AS (line:chararray);
        rows = STREAM lines THROUGH parse AS (n:int, tags:{{(tag:chararray)}});
    """
    run = pig.run(script, folder=tmp_path, given={"lines": [("1",), ("2",)]}, aliases=["rows"])
    assert run["rows"] == [(1, [("a",)]), (2, [("ab",)])]
