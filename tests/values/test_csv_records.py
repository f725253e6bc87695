"""The one CSV reader and writer. Python's csv module is the judge."""

import contextlib
import csv
import io
import random

import pytest

from pigkit.values.csv_header import Header, Opening
from pigkit.values.csv_numbers import DecimalMark
from pigkit.values.csv_records import Block, CsvError, Reader
from pigkit.values.csv_writing import Writer

PIECES = ["a", "b", ",", ";", '"', '""', "\n", "\r\n", "\r", " ", "%s", "é", "\0", "\1", '","']


def random_rows(chance, width):
    pieces = chance.sample(PIECES, chance.randint(1, 4))
    return [
        ["".join(chance.choices(pieces, k=chance.randrange(3))) for _ in range(width)]
        for _ in range(chance.randint(1, 4))
    ]


def read_csv(text, is_named=False):
    opening = Opening(text, quoting="double")
    header = opening.named(lambda cells: "name" in cells) if is_named else opening.by_shape()
    return header, list(header.rows(text))


def in_blocks(texts, width, watched):
    """Each record's line, cells and problem."""
    for item in Reader(",", 1, "double", width).blocks(texts, 0, watched):
        if isinstance(item, Block):
            for line, *texts in zip(item.lines, *map(item.texts, range(width))):
                yield line, texts, ""
        else:
            yield item.line, item.texts, item.problem


def test_blocks_agree_with_the_csv_module_and_with_single_records():
    chance = random.Random(1)
    for _ in range(6000):
        width, written = chance.randint(1, 3), io.StringIO()
        rows = random_rows(chance, width)
        csv.writer(written, quoting=chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(rows)
        text = written.getvalue()
        assert [record.cells for record in Reader(",").records(text)] == rows
        if chance.random() < 0.5:
            text = text.replace("\r\n", "\n")
        for _ in range(chance.randrange(3)):  # damage
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.randrange(2) :]
        records = [each for each in Reader(",").records(text) if width == 1 or not each.is_blank()]
        lines = list(io.StringIO(text, newline=""))
        cut = chance.randrange(len(lines) + 1)
        texts = ["".join(lines[:cut]), "".join(lines[cut:])]
        got = list(in_blocks(texts, width, frozenset(chance.choice(["", "a"]))))
        assert got == [(each.line, each.texts, each.problem) for each in records], text


def test_what_is_written_reads_back_with_null_apart_from_the_empty_string():
    chance = random.Random(2)
    for _ in range(1000):
        names = ["a", "b", "c"][: chance.randint(1, 3)]
        rows = [
            [chance.choice([cell, cell, None]) for cell in row] for row in random_rows(chance, len(names))
        ]
        writer = Writer(names, chance.choice(",;\t"))
        text = writer.header + writer.lines(map(writer.cells, zip(*rows)))
        header, records = read_csv(text)
        assert (header.names, [record.texts for record in records]) == (names, rows), text


@pytest.mark.parametrize(
    "text",
    [
        "name;price\nAnn;1,5\nBo;2,5\n",
        "name\tprice\r\n\r\nAnn\t1,5\r\nBo\t2,5",
        "sep=:\nname:price\nAnn:1,5\nBo:2,5\n",
        '"sep=;"\rname;price\rAnn;1,5\rBo;2,5\r',
        "Prices, March;\n;\nname;price\nAnn;1,5\nBo;2,5\n",
        'Prices\nname,price\nAnn,"1,5"\nBo,"2,5"\n',
        '# From: the shop, Oslo\n# "March"\nname,price\nAnn,"1,5"\nBo,"2,5"\n',
        'name, price\nAnn, "1,5"\nBo, "2,5"\n',
    ],
)
def test_the_separator_and_the_header_are_found(text):
    header, records = read_csv(text, is_named="shop" in text or ', "' in text)
    assert [name.strip() for name in header.names] == ["name", "price"]
    assert [record.cells for record in records] == [["Ann", "1,5"], ["Bo", "2,5"]]


@pytest.mark.parametrize("first", ["tags", "a,b", "# x;y", "#id;x", "name;"])
def test_a_first_line_that_may_be_the_header_is_not_taken_for_a_title(first):
    with contextlib.suppress(CsvError):
        header, records = read_csv(f"{first}\n1;2\n3;4\n")
        assert (header.line, len(records)) == (1, 2)


def test_bad_quoting_names_its_line():
    last = read_csv('a,b\n"x\ny",1\n"z,2\nw,3\n')[1][-1]
    assert last.line == 4 and last.problem.startswith("bad quoting") and "runs to line 5" in last.problem


@pytest.mark.parametrize(
    ("separator", "given", "cells", "numbers"),
    [
        (";", "", "1,234 2,5 7", [1.234, 2.5, 7]),
        (";", "", "1.234 2.5", [1.234, 2.5]),
        ("\t", "", "1,234 -2,5e3", [1.234, -2500]),
        (",", ",", "1.234 1.234,5 2,5", [1234, 1234.5, 2.5]),
        (",", ".", "1,234 1,234,567.5 1.234", [1234, 1234567.5, 1.234]),
        (";", "", "1.234 2,5", None),
        (";", "", "1,234 2.5", None),
        (";", "", "1.234,5 1.250", [1234.5, 1250]),
        (",", "", "1,234.75 1,250 2.5", [1234.75, 1250, 2.5]),
        (",", "", "1,234,567 0.125", [1234567, 0.125]),
        (";", "", "1,250 980", None),
        (";", "", "1,234.5 1.234,5 1,250", None),
        ("\t", "", "1,234", None),
        (",", "", "2,5", [2.5]),
    ],
)
def test_decimal_marks(separator, given, cells, numbers):
    head = "".join(f'"{cell}"\n' for cell in cells.split())
    mark = DecimalMark(Header.absent(separator, ["x"], 0), head, [0], given=given)
    if numbers:
        assert list(map(float, mark.plain(cells.split()))) == numbers
    else:
        with pytest.raises(ValueError, match="thousands separator"):
            mark.plain(cells.split())
