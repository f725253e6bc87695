"""The quick ways through CSV give what Python's csv module gives."""

import csv
import io
import itertools
import random
import re

import pytest
from noaa_lines import file_of, isd, isd_as_csv

from pigkit.streams import BadRecord
from pigkit.streams.batches import Digits
from pigkit.values.csv_records import Block, Reader

CELLS = ["", "7", "a b", "é", "\udcff", "\0"]
QUOTED = ['""', '"7"', '"a,b;|"', '"say ""x"""', '""""']
AWKWARD = ['"two\nlines"', '"cr\rcr"', 'a"b', '"a"b', '"open', "a\rb", "{0}", "\n"]


@pytest.mark.parametrize("seed", range(150))
def test_cutting_out_some_cells_agrees_with_reading_each_record(seed):
    chance = random.Random(seed)
    separator, width = chance.choice(",;|\t^]"), chance.randint(2, 12)
    pool = CELLS + QUOTED * chance.randrange(3)
    rows = [chance.choices(pool, k=width) for _ in range(8)]
    if seed % 3 == 0:
        chance.choice(rows)[chance.randrange(width)] = chance.choice(AWKWARD).format(separator)
    text = "".join(separator.join(row) + chance.choice(["\n", "\r\n"]) for row in rows)
    used = chance.sample(range(width), chance.randint(1, 2))

    def summary(record):
        is_good = not record.problem and len(record.cells) == width
        return record.line, tuple(record.texts[at] for at in used) if is_good else None

    found = []
    for each in Reader(separator, 1, "double", width).blocks([text], 0, frozenset(["7"]), used):
        found += zip(each.lines, zip(*map(each.texts, used))) if isinstance(each, Block) else [summary(each)]
    assert found == [summary(record) for record in Reader(separator).records(text) if not record.is_blank()]
    if seed % 3:
        theirs = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        assert [[cell or "" for cell in cells] for _, cells in found] == [
            [row[at] for at in used] for row in theirs
        ]


def test_whole_numbers_reach_pig_at_every_length(pig, tmp_path):
    columns = {
        "a": ["", "007", "999999999", ""],
        "b": ["2147483647", "-1", " 2", ""],
        "c": ["0", "9" * 18, "", "5"],
        "d": [str(2**63 - 1), "1", "2", "3"],
    }
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, [columns, *zip(*columns.values())])))
    script = """REGISTER '$PIGKIT/pigkit.jar';
        n = LOAD 'in.csv' USING org.pigkit.Loader('loaders/csv_file.py') AS (a:int, b:int, c:long, d:long);
        sums = FOREACH n GENERATE a + 0, b + 0, c + 0L, d + 0L;"""
    numbers = ([int(cell) if cell else None for cell in cells] for cells in columns.values())
    assert pig.run(script, folder=tmp_path, aliases=["sums"])["sums"] == list(zip(*numbers))


def test_signs_and_decimals_reach_pig_as_python_reads_them(pig, tmp_path):
    chance = random.Random(5)
    numbers = [chance.randrange(-(10**14), 10**14) // 10 ** chance.randrange(14) for _ in range(500)]
    rows = [(str(n), f"{n / 10**places:.{places}f}") for n in numbers for places in [chance.randrange(15)]]
    rows += [("-0", "-0.0"), ("0", "-0"), ("1", ".5"), ("2", "")]
    assert Digits([cell for _, cell in rows], "double").is_plain()
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, [("n", "d"), *rows])))
    script = """REGISTER '$PIGKIT/pigkit.jar';
        a = LOAD 'in.csv' USING org.pigkit.Loader('loaders/csv_file.py') AS (n:long, d:double);"""
    loaded = pig.run(script, folder=tmp_path, aliases=["a"])["a"]
    assert list(map(repr, loaded)) == [repr((int(n), float(d) if d else None)) for n, d in rows]


def test_only_plain_numbers_are_left_to_java():
    for cell in map("".join, itertools.product(["", "1", "0", ".", "-", "\0", "x", "9" * 8], repeat=4)):
        digits = len(re.findall("[0-9]", cell))
        is_whole = not cell or re.fullmatch("-?[0-9]+", cell)
        is_decimal = is_whole or re.fullmatch(r"(-?[0-9]+)?\.[0-9]+", cell)
        assert Digits(["1", cell, "2"], "int").is_plain() == bool(is_whole and digits <= 9), cell
        assert Digits([cell, "2.5"], "double").is_plain() == bool(is_decimal and digits <= 15), cell


@pytest.mark.parametrize("cell", ["2147483648", "1\0002", "1x"])
def test_what_only_looks_like_a_whole_number_is_refused(read, cell):
    with pytest.raises(BadRecord, match="line 3: a:int cannot hold"):
        read("csv_file", f"a,b\n1,x\n{cell},x\n".encode(), schema="a:int")


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
def test_latin_1_in_the_remarks_of_isd(read, quoting):
    remark = "MET00912\xb0C \x85\xe9\xef."
    data = "\n".join(isd_as_csv(isd(), {"REM": remark}, quoting)).encode("latin-1")
    assert read("isd", data)[0]["groups"] == {"REM": remark}
    assert read("isd", data, columns="temperature_c") == read("isd", file_of(isd()), columns="temperature_c")
