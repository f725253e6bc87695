"""A loader that names its columns from its first input."""

import gzip
import io
import runpy
import sys

import pytest

from pigkit.schema import schema_text
from pigunit_py.model import PigError

LOADER = """
from pigkit import loader
from pigkit.streams import WrongFormat

def header(source, type):
    if source.head.startswith(b"?"):
        raise WrongFormat("no header")
    return ", ".join(f"{name}:{type}" for name in next(iter(source), b"").decode().split())

@loader(infer_schema=header, split=False)
def load(source, type="chararray"):
    assert source.schema_is_inferred == (source.fields[0].name == "a")
    return source.parse_lines(lambda line: line.decode().split(), header=b"a")
"""
LOAD = "LOAD '{}' USING org.pigkit.Loader('f.py')"


def test_the_first_input_that_has_data_names_the_columns(run_in):
    files = {
        "f.py": LOADER,
        "in/y=1/0": "",
        "in/y=1/1.gz": gzip.compress(b"a b\n1 2"),
        "in/y=2/a": "a b\n3 4",
    }
    files["large"] = "a b\n" + ("5 " + "6" * 999 + "\n") * 3000  # more than a pipe holds
    script = f"x = {LOAD.format('in')}; named = {LOAD.format('in')} AS (c:chararray, d:chararray);"
    script += f"large = {LOAD.format('large')}; one = FOREACH (LIMIT large 1) GENERATE a;"
    run = run_in(script, files, "x", "named", "one")
    assert schema_text(run.schema("x")) == "a:chararray, b:chararray, y:int"
    assert run["x"] == [("1", "2", 1), ("3", "4", 2)]
    assert (run["named"].columns, run["one"]) == (["c", "d"], [("5",)])


def test_an_input_that_the_script_stores_needs_exec_or_as(run_in):
    files = {"f.py": LOADER, "in": "a b\n1 2", "odd": "?"}
    store, load = "t = LOAD 'in'; STORE t INTO 'mid';", f"x = {LOAD.format('mid')};"
    with pytest.raises(PigError, match=r"mid does not exist or holds no data.*add AS.*exec;"):
        run_in(store + load, files, "x")
    assert run_in(store + "exec;" + load, files, "x")["x"] == [("1", "2")]
    with pytest.raises(PigError, match="odd: no header"):
        run_in(f"x = {LOAD.format('odd')};", files, "x")


def test_with_no_pig_even_stdin_is_read_twice(tmp_path, monkeypatch, capfd):
    (tmp_path / "f.py").write_text(LOADER)
    load = runpy.run_path(str(tmp_path / "f.py"))["load"]
    assert list(load.rows(b"a b\n1 2", type="bytearray")) == [{"a": b"1", "b": b"2"}]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a b\n" + b"1 2\n" * 100_000)))
    load.main(["columns=b"])
    assert capfd.readouterr().out == "2\n" * 100_000


def test_a_damaged_first_file_is_still_counted(tmp_path, capfd):
    (tmp_path / "f.py").write_text(LOADER)
    (tmp_path / "1.gz").write_text("damaged")
    (tmp_path / "2").write_text("a b\n1 2")
    load = runpy.run_path(str(tmp_path / "f.py"))["load"]
    load.main(["bad_records=skip", str(tmp_path / "1.gz"), str(tmp_path / "2")])
    printed = capfd.readouterr()
    assert (printed.out, "bad records skipped: 1 in all" in printed.err) == ("1\t2\n", True)
