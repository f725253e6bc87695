"""Where two readings of a CSV file fit, the loader names the option to give. Where one fits, it loads."""

import csv
import io
import random
from datetime import UTC, datetime

import pytest

from pigkit.streams import StreamError


@pytest.fixture
def load(read):
    def rows(text, schema=None, **options):
        found = read("csv_file", text.encode(), **options, **({"schema": schema} if schema else {}))
        return [tuple(row.values()) for row in found]

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "# x,y\n1.0e+00,2.0e+00\n3,4\n5,6\n",
        "# host\tday\nweb1\tmon\nweb2\ttue\nweb3\twed\n",
        "# host day\nweb1\t2021-03-14\nweb2\t2021-03-15\nweb3\t2021-03-16\n",
        "# word\nab\ncd\nef\n",
        "page title\nHome | Acme\nAbout | Acme\nShop | Acme\n",
        "tag list\nred;blue\nred;green\nblue;green\n",
        "name\nDoe, Jo\nRoe, Al\nPoe, Ed\n",
        "name,\nann,x\nbo,y\ncy,z\n",
        "a,b\nfirst,x,y\nsecond,x,y\nthird,x,y\n",
        "id;note\na;b, c\nd;e, f\ng;h, i;j\n",
    ],
)
def test_the_first_row_is_never_taken_for_the_header(load, text):
    try:
        assert len(load(text)) == 3
    except StreamError as error:
        assert "skip_lines=1" in str(error) or "cells" in str(error)


def test_declared_columns_can_rule_out_a_reading(load):
    text = "page title\nHome | Acme\nAbout | Acme\n"
    assert load(text, "page_title:chararray") == [("Home | Acme",), ("About | Acme",)]
    assert load(text, "t:chararray", by_position=True) == [("Home | Acme",), ("About | Acme",)]
    assert load("The list\na;b\n1;2\n", "x:int, y:int", by_position=True) == [(1, 2)]
    assert load("Price\nitem,price\nfig,2\n", "price:int") == [(2,)]


@pytest.mark.parametrize(
    ("text", "schema"),
    [
        ("tag\ntag;x\nb\n", "tag:chararray"),
        ("1,x,\nid,a,b\n2,y,z\n", "id:int"),
        ("1,x\n\nid,a\n2,y\n", "id:int"),
    ],
)
def test_a_row_above_a_line_with_the_declared_names_is_not_dropped(load, text, schema):
    with pytest.raises(StreamError, match="the header could be line 1 or line"):
        load(text, schema)


def test_two_separators_that_fit_are_refused(load):
    text = "a,b|c\n1,2|3\n"
    with pytest.raises(StreamError, match=r"more than one separator fits: ',' and '\|'.*separator="):
        load(text)
    assert load(text, separator="|") == [(b"1,2", b"3")]
    assert load(text, "c:int") == [(3,)]
    assert load("1,2|3\n4|5\n", "a:chararray, b:int", header=False) == [("1,2", 3), ("4", 5)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("separator", "\t|,;")
@pytest.mark.parametrize("between", [0, 1, 2])
def test_stray_quotes_swallow_no_rows(load, separator, between, line_end):
    rows = [(1, '"Gala apples', 10), *[(2, "pears", 20)] * between, (3, 'pipe 12"', 30), (4, "figs", 40)]
    text = "".join(separator.join(map(str, row)) + line_end for row in [("id", "item", "stock"), *rows])
    schema = "id:int, item:chararray, stock:int"
    with pytest.raises(StreamError, match=r"line 2: bad quoting: .* as well be rows.*'quoting=none'"):
        load(text, schema)
    assert load(text, schema, quoting="none") == rows
    assert [row[::2] for row in load(text, schema, quoting="double")] == [(1, 30), (4, 40)]
    assert len(load(text, schema, path="part-m-00000.csv")) == 2  # our storer quotes


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("between", [0, 2])
def test_stray_quotes_swallow_no_rows_of_one_column(load, between, line_end):
    rows = ['"Gala apples', *["pears"] * between, 'pipe 12"', "figs"]
    text = line_end.join(["item", *rows, ""])
    for data, header in ((text, True), (text.partition(line_end)[2], False)):
        with pytest.raises(StreamError, match=r"bad quoting: .* as well be rows.*'quoting=none'"):
            load(data, "item:chararray", header=header)
    assert load(text, "item:chararray", quoting="none") == list(zip(rows))
    assert len(load(text, "item:chararray", quoting="double")) == 2
    assert len(load(text, "item:chararray", path="part-m-00000.csv")) == 2
    assert load('item\n"a, b\nc"\n', "item:chararray") == [("a, b\nc",)]  # as a row, a, b would be too wide


@pytest.mark.parametrize(
    "headers",
    [("名前,住所", "住所,名前"), ("名前,住所", "年齢,住所"), ("price $,price %", "price %,price $")],
)
def test_names_that_pig_spells_alike_do_not_mix_columns(read, tmp_path, headers):
    for name, header in zip("12", headers):
        (tmp_path / name).write_text(f"{header}\n1,2\n", encoding="utf-8")
    with pytest.raises(StreamError, match=r"2: its column .* and the first file's .* would both be"):
        read("csv_file", tmp_path)


def test_a_dot_before_three_digits_is_not_guessed_at_between_semicolons(load, read, csv_file):
    with pytest.raises(StreamError, match=r"1\.250 could have a thousands separator"):
        load("id;x\n1;1.250\n2;980\n", "x:double")
    assert load("id;x\n1;1.250\n2;0.125\n", "x:double") == [(1.25,), (0.125,)]
    for size in (1, 70_000):
        data = csv_file.store.dumps(
            "t:chararray, x:double", [("x" * size, None), ("a", 1.125)], separator=";"
        )
        assert load(data.decode(), "x:double", path="part-m-00000.csv") == [(None,), (1.125,)]


def test_a_cell_of_several_lines_needs_no_option(load):
    assert load('a,b\n1,"hello\nworld, again"\n', "b:chararray") == [("hello\nworld, again",)]
    assert load('a,b\n1,"Dear Bo,\nthanks"\n', "b:chararray") == [("Dear Bo,\nthanks",)]
    assert load('a\tb\n1\t"hello\nworld"\n', "b:chararray") == [("hello\nworld",)]


def test_backslashes(load):
    text = 'id,note\n1,"the \\"blue\\" shed"\n2,C:\\data\n3,\\N\n'
    with pytest.raises(StreamError, match="'quoting=backslash'"):
        load(text, "note:chararray")
    rows = load(text, "note:chararray", quoting="backslash", null="\\N")
    assert rows == [('the "blue" shed',), ("C:\\data",), (None,)]


@pytest.mark.parametrize(
    ("quoting", "pieces", "dialect"),
    [
        ("none", 'ab"\\, ', {"quoting": csv.QUOTE_NONE, "quotechar": None}),
        ("backslash", 'ab"\\\t\n', {"quoting": csv.QUOTE_ALL, "escapechar": "\\", "doublequote": False}),
        ("backslash", 'ab"\\\t', {"quoting": csv.QUOTE_NONE, "escapechar": "\\"}),
        ("double", 'ab"\\\t\n', {}),
    ],
)
def test_each_quoting_reads_what_the_csv_module_writes(load, quoting, pieces, dialect):
    chance = random.Random(pieces)
    for _ in range(60):
        rows = [tuple("".join(chance.choices(pieces, k=chance.randint(1, 3))) for _ in "xy") for _ in "123"]
        text = io.StringIO()
        csv.writer(text, delimiter="\t", **dialect).writerows([("x", "y"), *rows])
        assert load(text.getvalue(), "x:chararray, y:chararray", quoting=quoting) == rows


@pytest.mark.parametrize(
    "text", ["id\tshelves\tx\n1\t3,7\t1,250\n2\t4\t980\n", "id;x\n1;1,250\n2;980\n", "x\n1,250\n980\n"]
)
def test_a_comma_before_three_digits_is_not_guessed_at(load, text):
    with pytest.raises(StreamError, match=r"1,250 could have a thousands separator.*'decimal=,'"):
        load(text, "x:double")
    assert load(text, "x:double", decimal=".") == [(1250,), (980,)]
    assert load(text, "x:double", decimal=",") == [(1.25,), (980,)]


@pytest.mark.parametrize(
    "text",
    ['x\n"1,234.75"\n2.5\n"1,250"\n', 'x\n"1.234,75"\n"2,5"\n1.250\n', "x;y\n1.234,75;\n2,5;\n1.250;\n"],
)
def test_a_number_with_both_marks_settles_the_file(load, text):
    assert load(text, "x:double") == [(1234.75,), (2.5,), (1250,)]


def test_a_date_with_dots_has_its_day_first(load):
    assert load("d\n01.04.2021\n", "d:datetime") == [(datetime(2021, 4, 1, tzinfo=UTC),)]
    assert load("d\n01.04.2021\n", "d:datetime", date_order="mdy") == [(datetime(2021, 1, 4, tzinfo=UTC),)]


@pytest.mark.parametrize("decimal_comma", [False, True])
def test_the_spreadsheet_storers_numbers_need_no_example_at_the_start(read, spreadsheet, decimal_comma):
    rows = [("x" * 40_000, None)] * 2 + [("a", 1.125), ("b", 2.5)]
    data = spreadsheet.store.dumps("t:chararray, x:double", rows, separator=";", decimal_comma=decimal_comma)
    assert [row["x"] for row in read("csv_file", data, schema="x:double")] == [None, None, 1.125, 2.5]
