"""Text in zstd, LZ4, LZO and Snappy, against what other tools write and read."""

import os
import shutil
import struct
import subprocess

import pyarrow
import pytest

from pigkit.streams import StreamError
from pigunit_py import PigError, PigkitError
from pigunit_py.rows.parts import open_part
from pigunit_py.runtime.codecs import BY_SUFFIX

ROWS = [(number, f"row {number * 7919}," * 90) for number in range(300)]  # several blocks
TEXT = "".join(f"{number}\t{name}\n" for number, name in ROWS).encode()
AS = "AS (n:int, name:chararray)"
LOADERS = ["PigStorage()", "org.pigkit.Loader('lines.py')"]
LINES = "@loader('n:int, name:chararray')\ndef load(source): return (it.split(b'\\t') for it in source)"
ARROW_NAMES = {".lz4": "lz4_raw", ".snappy": "snappy"}


def tool(name, *options, data=TEXT):
    if not shutil.which(name) and os.environ.get("CI") != "true":
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, "-c", *options], input=data, capture_output=True, check=True).stdout


def hadoop_blocks(suffix):
    """As Hadoop's BlockCompressorStream frames them: the plain length, the packed length, the packed data."""
    pieces = [TEXT[at : at + 200_000] for at in range(0, len(TEXT), 200_000)]
    packed = [pyarrow.compress(piece, ARROW_NAMES[suffix], asbytes=True) for piece in pieces]
    return b"".join(struct.pack(">II", len(a), len(b)) + b for a, b in zip(pieces, packed))


def from_hadoop_blocks(data, suffix):
    while data:
        plain, packed = struct.unpack_from(">II", data)
        yield pyarrow.decompress(data[8 : 8 + packed], plain, ARROW_NAMES[suffix], asbytes=True)
        data = data[8 + packed :]


def written_by_others():
    return {
        "a.zst": tool("zstd", "-19"),
        "joined.zst": tool("zstd", data=TEXT[:999]) + tool("zstd", data=TEXT[999:]),
        "a.lzo": tool("lzop"),
        "a.lz4": hadoop_blocks(".lz4"),
        "a.snappy": hadoop_blocks(".snappy"),
    }


@pytest.mark.parametrize("loader", LOADERS)
def test_files_of_other_tools_load(run_in, loader):
    files = {f"in/{name}": data for name, data in written_by_others().items()}
    result = run_in(f"a = LOAD 'in' USING {loader} {AS};", files | {"lines.py": LINES}, "a")
    assert sorted(result["a"]) == sorted(ROWS * len(files))


@pytest.mark.parametrize("suffix", BY_SUFFIX)
def test_what_is_stored_is_read_by_other_tools_and_by_tests(pig, tmp_path, suffix):
    (tmp_path / "in").write_bytes(TEXT)
    shuffle = BY_SUFFIX[suffix].replace("Lzop", "Lzo")  # lzop's format is for whole files
    script = f"""REGISTER '$PIGKIT/pigkit.jar';
        SET output.compression.enabled true; SET output.compression.codec {BY_SUFFIX[suffix]};
        SET mapreduce.map.output.compress true; SET mapreduce.map.output.compress.codec {shuffle};
        a = LOAD 'in' {AS}; a = DISTINCT a;
        STORE a INTO '$OUTPUT/text';
        STORE a INTO '$OUTPUT/csv' USING org.pigkit.Storer('loaders/csv_file.py');
        exec;
        again = LOAD '$OUTPUT/csv' USING org.pigkit.Loader('loaders/csv_file.py') {AS};"""
    result = pig.run(script, folder=tmp_path, aliases=["again"])
    assert sorted(result["again"]) == ROWS
    assert len([*result.output.glob(f"csv/part-*.csv{suffix}")]) == 1
    (part,) = result.output.glob(f"text/part-*{suffix}")
    with open_part(part) as content:
        text = content.read()
    assert sorted(text.splitlines()) == sorted(TEXT.splitlines())
    if suffix in ARROW_NAMES:
        assert b"".join(from_hadoop_blocks(part.read_bytes(), suffix)) == text
    elif name := {".zst": "zstd", ".lzo": "lzop"}.get(suffix):
        assert tool(name, "-d", data=part.read_bytes()) == text


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize(
    ("name", "command", "cause"),
    [
        ("a.lz4", "lz4", "not Hadoop's lz4 format. If the lz4 command wrote it"),
        ("a.snappy", "lz4", "not Hadoop's snappy format"),
        ("a", "lz4", "/a: this is lz4"),
        ("a.zstd", "zstd", r"a\.zstd: this is zstd data.* \.zst"),
        ("a.txt", "lzop", r"a\.txt: this is lzop data.* \.lzo"),
        ("000000_0", "gzip", r"000000_0: this is gzip data.* \.gz"),
    ],
)
def test_compressed_data_never_loads_as_text(run_in, loader, name, command, cause):
    with pytest.raises(PigError, match=cause):
        run_in(f"a = LOAD '{name}' USING {loader} {AS};", {name: tool(command), "lines.py": LINES}, "a")


def test_an_lzo_index_never_loads_as_text(run_in, csv_file, tmp_path):
    files = {"in/a.lzo": tool("lzop"), "in/a.lzo.index": struct.pack(">q", 42), "lines.py": LINES}
    assert run_in(f"a = LOAD 'in' USING {LOADERS[1]} {AS};", files, "a")["a"] == ROWS
    with pytest.raises(PigError, match=r"a\.lzo\.index: this is an LZO index"):
        run_in(f"a = LOAD 'in' {AS};", {}, "a")
    assert run_in(f"a = LOAD 'in/*.lzo' {AS};", {}, "a")["a"] == ROWS
    (tmp_path / "in" / "a.lzo").unlink()
    assert not list(csv_file.load.rows(tmp_path / "in", schema="n:int", header=False))


@pytest.mark.parametrize("name", ["a.zst", "a.lzo", "a.lz4", "a.snappy"])
def test_a_file_that_is_cut_short_fails(run_in, tmp_path, name):
    with pytest.raises(PigError, match=r"(?i)EOF|not enough input|end of"):
        run_in(f"a = LOAD '{name}' {AS};", {name: written_by_others()[name][:-1000]}, "a")
    with (
        pytest.raises(PigkitError, match=f"{name} is truncated or damaged"),
        open_part(tmp_path / name) as it,
    ):
        it.read()


def test_a_loader_with_no_pig_refuses_hadoops_codecs(csv_file, tmp_path):
    (tmp_path / "a.snappy").write_bytes(hadoop_blocks(".snappy"))
    with pytest.raises(StreamError, match=r"a\.snappy: this compression is read only under Pig"):
        list(csv_file.load.rows(tmp_path / "a.snappy"))


def test_output_is_compared(inner_pytest):
    script = f"""SET output.compression.enabled true; SET output.compression.codec {BY_SUFFIX[".zst"]};
        a = LOAD '$INPUT'; STORE a INTO '$OUTPUT';"""
    files = {f"{name}/script.pig": script for name in "ab"}
    files |= {f"{name}/input/x.lzo": tool("lzop", data=b"1\n") for name in "ab"}
    run = inner_pytest(files=files | {"a/output": "1\n", "b/output": "2\n"})
    run.assert_outcomes(passed=1, failed=1)
    run.stdout.fnmatch_lines(["FAILED b*"])
