"""The Python side of a loader, with no JVM."""

import bz2
import gzip
import io
import itertools
import lzma
import random
import tarfile
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from pigkit import loader, storer
from pigkit.failures import explain
from pigkit.streams import BadRecord, Lookup, StreamError, WrongFormat, inputs, source
from pigkit.streams.errors import LoaderCrashed


@loader("path:chararray, line:bytearray")
def lines(source):
    for line in source:
        yield source.path, line


@loader("n:int")
def by_line(source):
    return source.parse_lines(lambda line: (int(line),), header=b"N")


@loader("n:int")
def by_block(source):
    return source.parse_blocks(lambda lines: {"n": list(map(int, lines))}, header=b"N")


@loader("n:int")
def by_lookup(source):
    return source.parse_blocks(lambda lines: {"n": Lookup(lines, int)}, header=(b"N", b"M"))


each_form = pytest.mark.parametrize("load", [by_line, by_block, by_lookup], ids=["line", "block", "lookup"])


def numbers(load, data, **options):
    return [row["n"] for row in load.rows(data, **options)]


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def test_lines_do_not_depend_on_where_chunks_end(monkeypatch):
    chance = random.Random(1)
    for _ in range(300):
        data = b"".join(chance.choices([b"a", b"bc", b"\n", b"\r\n", b"\r", b"\x0c"], k=chance.randrange(20)))
        monkeypatch.setattr(inputs, "CHUNK", chance.randint(1, 8))
        bom = chance.choice([b"", source.BOM]) if data else b""
        assert [row["line"] for row in lines.rows(bom + data)] == data.splitlines()


@each_form
def test_headers_and_blank_lines_are_no_records(load):
    assert numbers(load, b"N\r\n1\r\n\r\n  \r\nN\r\n2") == [1, 2]
    assert numbers(load, (b"N\n\n\t\n 2\n" + b"1\n" * 99) * 3) == ([2] + [1] * 99) * 3


@each_form
@pytest.mark.parametrize(
    ("bad", "cause"), [(b"x", "invalid literal"), (b"3000000000", "n:int cannot hold 3000000000")]
)
def test_a_bad_record_is_located_or_skipped(load, bad, cause, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK", 1000)
    data = b"N\n\n" + b"7\n" * 3000 + bad + b"\n8\n" + bad
    with pytest.raises(BadRecord, match=f"^in.txt, line 3003: {cause}"):
        numbers(load, data, path="in.txt")
    assert numbers(load, data, bad_records="skip") == [7] * 3000 + [8]


@each_form
@pytest.mark.parametrize(
    ("good", "bad", "percent", "passes"),
    [
        (0, 0, None, True),
        (0, 1, None, False),
        (1, 100, None, True),
        (100, 101, None, False),
        (101, 101, None, True),
        (0, 101, 100, True),
        (99, 1, 1, True),
        (98, 1, 1, False),
    ],
)
def test_skipping_has_a_ceiling(load, good, bad, percent, passes):
    options = {"bad_records": "skip", "max_bad_percent": percent}
    data = b"N\n" + b"x\n" * bad + b"1\n" * good
    if passes:
        assert numbers(load, data, **options) == [1] * good
    else:
        with pytest.raises(BadRecord, match=f"^{bad} of {bad + good} records are bad.* -, line 2: invalid"):
            numbers(load, data, **options)


@pytest.mark.parametrize("bad_records", ["fail", "skip"])
def test_a_typo_in_a_loader_shows_its_line(bad_records):
    load = loader("n:int")(lambda source: source.parse_lines(lambda line: ({"n": 1}["m"],)))
    with pytest.raises(BadRecord, match=r"""(?s)KeyError: 'm'\n.*test_loader_api.py.*\{"n": 1\}\["m"\]"""):
        numbers(load, b"1", bad_records=bad_records)


def test_a_line_that_the_loader_leaves_out_counts_as_good():
    large = loader("n:int")(lambda source: source.parse_lines(lambda line: (9,) if int(line) > 8 else None))
    assert numbers(large, b"1\nx", bad_records="skip") == []


def test_a_lookup_converts_each_key_once():
    calls = []

    def convert(key):
        calls.append(key)
        return int(key)

    load = loader("n:int")(lambda source: source.parse_blocks(lambda lines: {"n": Lookup(lines, convert)}))
    assert numbers(load, b"1\n2\n" * 200_000) == [1, 2] * 200_000
    assert calls == [b"1", b"2"]


def test_a_column_that_only_looks_constant():
    assert numbers(by_lookup, b"1\n2\n1\n1\n1") == [1, 2, 1, 1, 1]


def test_maps_in_a_column_are_checked():
    def parse(lines):
        return {"m": [{"k": line.decode()} for line in lines]}

    load = loader("m:[int]")(lambda source: source.parse_blocks(parse))
    assert list(load.rows(b"1\na\n2", bad_records="skip")) == [{"m": {"k": 1}}, {"m": {"k": 2}}]


def test_the_wrong_format_is_never_skipped():
    @loader("n:int")
    def picky(source):
        raise WrongFormat(f"it starts with {source.first_line}")

    with pytest.raises(WrongFormat, match=r"^a\.txt: it starts with b' two'"):
        numbers(picky, source.BOM + b"\r\n \n two\r\nthree", path="a.txt", bad_records="skip")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("1\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(b"1\n", mtime=0), "must end in .gz"),
        (bz2.compress(b"1\n"), "must end in .bz2"),
        (lzma.compress(b"1\n"), "xz data"),
        (b"PK\x03\x04\x14\0", "zip archive"),
    ],
)
def test_bytes_that_are_not_lines_of_text_say_so(data, cause):
    with pytest.raises(WrongFormat, match=cause):
        numbers(by_block, data)


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(source, "MAX_LINE", 1 << 20)
    with pytest.raises(WrongFormat, match="longer than 1 MB"):
        numbers(by_block, b"1" * (2 << 20))


def test_a_crash_shows_the_line_and_only_the_authors_code():
    @loader("n:int")
    def fragile(source):
        for line in source:
            yield (10 // int(line),)

    with pytest.raises(LoaderCrashed) as caught:
        numbers(fragile, b"1\n0\n", path="a.txt", bad_records="skip")
    text = explain(caught.value)
    assert text.startswith("a.txt, line 2: ZeroDivisionError")
    assert "10 // int(line)" in text
    assert "reading.py" not in text


@pytest.mark.parametrize("name", ["a.tar", "a.tar.gz", "a.tgz", "a.tar.bz2"])
def test_the_members_of_an_archive_are_files(name):
    files = {"./d/1.txt": b"one\n", "2.gz": gzip.compress(b"two"), "d/._1.txt": b"x", "_d/3": b"x"}
    pack = bytes if name == "a.tar" else bz2.compress if name.endswith("bz2") else gzip.compress
    assert [tuple(row.values()) for row in lines.rows(pack(tar_of(files)), path=name)] == [
        (f"{name}/d/1.txt", b"one"),
        (f"{name}/2.gz", b"two"),
    ]


@pytest.mark.parametrize("size", [0, 100, 512, 514, 1024, 1100, 1540, 2048])
def test_an_archive_cut_anywhere_is_a_bad_record(size):
    data = tar_of({"1": b"1\n22\n", "2": b"3\n44\n"})[:size]
    with pytest.raises(BadRecord, match=r"^a\.tar\S*, byte \d+: truncated or damaged"):
        numbers(by_block, data, path="a.tar")
    assert numbers(by_block, data, path="a.tar", bad_records="skip", max_bad_percent=100) in (
        [],
        [1, 22],
        [1, 22, 3, 44],
    )


def test_archives_that_were_joined_are_all_read():
    assert numbers(by_block, tar_of({"../1": b"1"}) + tar_of({"/2": b"2"}), path="a.tar") == [1, 2]


def test_a_link_in_an_archive_is_not_lost_in_silence():
    link = tarfile.TarInfo("copy")
    link.type, link.linkname = tarfile.LNKTYPE, "1"
    with pytest.raises(BadRecord, match=r"a\.tar/copy: a link"):
        numbers(by_block, link.tobuf() + tar_of({"1": b"1"}), path="a.tar")


def test_a_damaged_member_costs_only_itself():
    data = tar_of({"1.gz": gzip.compress(b"1\n")[:-9], "2": b"2\n"})
    assert numbers(by_block, data, path="a.tar", bad_records="skip")[-1:] == [2]


def test_damage_counts_where_the_loader_stops_early():
    first = loader("n:int")(lambda source: [(1,)])
    with pytest.raises(BadRecord, match="truncated"):
        numbers(first, gzip.compress(b"1\n" * 99)[:-4], path="a.gz")


def test_folders_are_read_in_order_without_hidden_files(tmp_path):
    for n, name in enumerate(["a/1", "b", "_SUCCESS", ".b.crc", ".Sent/1", "_temporary/1"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(str(n))
    assert numbers(by_line, tmp_path) == [0, 1]
    assert numbers(loader("n:int", dot_folders=True)(by_line.function), tmp_path) == [4, 0, 1]


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        ("double", 1, 1.0),
        ("long", 2.0, 2),
        ("bytearray", "é", b"\xc3\xa9"),
        ("bigdecimal", 0.1, Decimal("0.1")),
        ("datetime", -1, datetime(1969, 12, 31, 23, 59, 59, 999000, UTC)),
        ("datetime", date(2012, 1, 2), datetime(2012, 1, 2, tzinfo=UTC)),
        ("{(w:chararray)}", {"a"}, [("a",)]),
        ("(a:int, b:double)", {"b": 1}, (None, 1.0)),
        ("[]", {"k": [1, (2, 3)]}, {"k": [(1,), (2, 3)]}),
    ],
)
def test_values_are_brought_to_the_declared_type(declared, given, expected):
    [row] = loader(f"v:{declared}")(lambda source: [(given,)]).rows(b"")
    assert (row["v"], type(row["v"])) == (expected, type(expected))


def test_a_value_that_does_not_fit_is_a_bad_record():
    with pytest.raises(BadRecord, match=r"v\b.*1\.5"):
        list(loader("v:int")(lambda source: [(1.5,)]).rows(b""))


@pytest.mark.parametrize(("row", "message"), [((1,), "a tuple of .a, b."), ({"c": 1}, "'c', which is not")])
def test_a_row_of_the_wrong_shape_is_never_skipped(row, message):
    with pytest.raises(StreamError, match=message):
        list(loader("a:int, b:int")(lambda source: [row]).rows(b"", bad_records="skip"))


def test_a_bag_is_taken_when_it_is_yielded():
    @loader("key:bytearray, found:{(line:bytearray)}")
    def grouped(source):
        return itertools.groupby(source, key=lambda line: line[:1])

    assert [row["found"] for row in grouped.rows(b"a1\na2\nb1")] == [[(b"a1",), (b"a2",)], [(b"b1",)]]


def test_options_are_typed_and_may_shape_the_schema():
    @loader(lambda options: f"n:{'long' if options['wide'] else 'int'}")
    def scaled(source, by=1, wide=False):
        return [(by * 2,)]

    assert numbers(scaled, b"", by="2000000000", wide="true") == [4_000_000_000]
    with pytest.raises(StreamError, match=r"bye.*by, wide"):
        numbers(scaled, b"", bye=1)
    with pytest.raises(StreamError, match="'fail' or 'skip'"):
        numbers(scaled, b"", bad_records="ignore")


def test_a_storer_runs_without_pig():
    @storer()
    def joined(rows, separator="|"):
        yield separator.join(field.name for field in rows.fields).encode()
        for row in rows:
            yield "\n" + separator.join(map(str, row))

    assert joined.dumps("a:int, b:chararray", [(1, "é")], separator=";") == "a;b\n1;é".encode()


@pytest.mark.parametrize("chunk", [1, 10, 1000, 1 << 18])
@pytest.mark.parametrize(
    ("name", "pack"), [("a.bz2", bz2.compress), ("a.gz", gzip.compress), ("a.deflate", zlib.compress)]
)
def test_joined_and_padded_streams_are_all_read_or_the_damage_is_told(monkeypatch, chunk, name, pack):
    monkeypatch.setattr(inputs, "CHUNK", chunk)
    whole = loader("data:bytearray")(lambda source: [(source.read(),)])
    texts = [b"a" * 3000, b"", random.Random(1).randbytes(2000)]
    for padding in (b"", bytes(20)):
        packed = padding.join(map(pack, texts))
        assert list(whole.rows(packed + padding, path=name)) == [{"data": b"".join(texts)}]
    for damaged in (packed[:-900] + b"damage" + packed[-894:], packed[:-1], packed + b"\0more", b""):
        with pytest.raises(BadRecord, match="truncated or damaged"):
            list(whole.rows(damaged, path=name))
