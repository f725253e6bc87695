"""The CSV loader and storers. Python's csv module and pandas are the judges."""

import csv
import io
import math
from datetime import UTC, datetime, timedelta, timezone

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pigkit.schema import parse_schema
from pigkit.streams import BadRecord, StreamError, WrongFormat, inputs
from pigunit_py.rows.tables import from_bytes

PEOPLE = "name:chararray, age:int"
TEXTS = "a:chararray, b:chararray"

awkward = st.lists(st.sampled_from([*'ab,;"\r\n\t\0 \\é😀\ufeff\u2028%', '""', "s", "null"])).map("".join)
times = st.builds(
    lambda millis, minutes: (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=millis)).astimezone(
        timezone(timedelta(minutes=minutes))
    ),
    st.integers(-(10**13), 10**13),
    st.sampled_from([0, 330, -480]),
)
VALUES = {
    "s:chararray": awkward,
    "b:bytearray": st.binary(max_size=4),
    "i:int": st.integers(-(2**31), 2**31 - 1),
    "l:long": st.integers(-(2**63), 2**63 - 1),
    "d:double": st.floats(allow_nan=False),
    "t:datetime": times,
    "f:boolean": st.booleans(),
    "n:biginteger": st.integers(),
    "x:bigdecimal": st.decimals(allow_nan=False, allow_infinity=False),
    "g:{(s:chararray, t:datetime)}": st.lists(st.tuples(st.none() | awkward, times), max_size=2),
    "r:(b:bytearray)": st.tuples(st.binary(max_size=2)),
    "h:{(m:[int])}": st.lists(st.tuples(st.dictionaries(st.sampled_from("mk"), st.just(1))), max_size=2),
    "m:[(d:double)]": st.dictionaries(awkward, st.tuples(st.floats(allow_nan=False)), max_size=2),
}


@st.composite
def tables(draw):
    columns = draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3, unique=True))
    rows = st.tuples(*(st.none() | VALUES[column] for column in columns))
    return ", ".join(columns), draw(st.lists(rows, max_size=4))


def read(module, data, schema=PEOPLE, **options):
    data = data.encode() if isinstance(data, str) else data
    return [tuple(row.values()) for row in module.load.rows(data, schema=schema, path="f", **options)]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(tables(), st.sampled_from([",", ";", "tab"]))
def test_what_is_stored_loads_back_equal(csv_file, table, separator):
    schema, rows = table
    part = csv_file.store.dumps(schema, rows, separator=separator)
    assert read(csv_file, part, schema) == rows
    untyped = [list(row) for row in csv_file.load.rows(part)]
    assert untyped == [[field.name for field in parse_schema(schema)]] * len(rows)
    assert read(csv_file, part * 2, schema, repeated_headers="drop") == rows * 2  # as `hadoop fs -getmerge`


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(awkward, awkward), max_size=4))
def test_other_readers_agree(csv_file, rows):
    text = csv_file.store.dumps(TEXTS, rows).decode()
    assert list(map(tuple, csv.reader(io.StringIO(text, newline=""), strict=True))) == [("a", "b"), *rows]
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows([("a", "b"), *rows])
    assert read(csv_file, written.getvalue(), TEXTS, repeated_headers="keep") == rows


def test_pandas_opens_what_is_stored_and_the_other_way_round(csv_file):
    schema = "name:chararray, n:long, x:double, seen_at:datetime"
    noon = datetime(2012, 1, 5, 12, tzinfo=UTC)
    rows = [('Zoë, "Z"\nB', 2**53 + 1, math.inf, noon), ("=1", -1, 0.1, noon)]
    frame = pandas.read_csv(io.BytesIO(csv_file.store.dumps(schema, rows)), parse_dates=["seen_at"])
    assert list(frame.columns) == ["name", "n", "x", "seen_at"]
    assert list(frame.itertuples(index=False)) == rows
    frame = pandas.DataFrame({"name": ["a\nb", "c"], "age": [7, None]})
    assert read(csv_file, frame.to_csv()) == [("a\nb", 7), ("c", None)]


def test_a_stored_row_that_looks_like_the_header_is_kept(csv_file, spreadsheet):
    rows = [("a", "b"), ("b", "a"), ("A", "B"), ("x\na,b\ny", ""), ("a", "b")]
    assert read(csv_file, csv_file.store.dumps(TEXTS, rows), TEXTS) == rows
    assert read(csv_file, spreadsheet.store.dumps(TEXTS, rows) * 2, TEXTS) == rows * 2
    # The first release did not quote such rows.
    earlier = csv_file.load.rows(b"a,b\nb,a\n", schema=TEXTS, path="out/part-m-00000.csv")
    assert list(earlier) == [{"a": "b", "b": "a"}]


@pytest.mark.parametrize("chunk", [1, inputs.CHUNK])
@pytest.mark.parametrize("names", [["name", "age"], ["", "name", 'a "b", c', "age"]])
@pytest.mark.parametrize("first", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("second", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_header_that_fits_no_row_is_dropped(csv_file, monkeypatch, chunk, names, first, second):
    monkeypatch.setattr(inputs, "CHUNK", chunk)
    joined = io.StringIO()
    for quoting, name in [(first, "Zoë"), (second, "Li")]:
        writer = csv.DictWriter(joined, names, quoting=quoting)
        writer.writeheader()
        writer.writerow({"name": name, "age": 7})
    assert read(csv_file, joined.getvalue()) == [("Zoë", 7), ("Li", 7)]


@pytest.mark.parametrize("header", ["a", "a,b", '"a","b"'])
def test_a_line_that_may_be_a_row_or_the_header_is_not_guessed_at(csv_file, header):
    words = (csv_file, f"{header}\n{header.replace('a', 'x')}\n{header}\n", "a:chararray")
    with pytest.raises(BadRecord, match=r"line 3: .* may be a row, or the header again"):
        read(*words)
    assert read(*words, repeated_headers="keep") == [("x",), ("a",)]
    assert read(*words, repeated_headers="drop") == [("x",)]


@pytest.mark.parametrize("schema", [TEXTS, "a:int, b:int"])
def test_a_later_header_in_another_order_is_refused(csv_file, schema):
    with pytest.raises(WrongFormat, match="line 3 is a header with the columns in another order"):
        read(csv_file, "a,b\n1,2\nB,A\n4,3\n", schema, bad_records="skip")


def test_joined_and_unnamed_columns_get_names(csv_file):
    assert (
        csv_file.store.dumps("a::id:int, b::id:int, b::name:chararray, int", []) == b"a::id,b::id,name,$3\n"
    )
    with pytest.raises(StreamError, match="no schema"):
        csv_file.store.dumps("", [(1,)])


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("\ufeffname,age\r\nZoë,7\r\n\r\n", {}),
        ("\n \nname,age\rZoë,7\r", {}),
        ('"AGE",x," Name "\n" 7 ",,"Zoë"', {}),
        ("\ufeffname,age\n\ufeffname,age\nZoë,7.0\n", {}),
        ("name\tage\nZoë\t7\n", {"separator": "tab"}),
        ("name;age\nZoë;7\n".encode("cp1252"), {"separator": ";", "encoding": "cp1252"}),
        ("Zoë,7\n", {"header": False}),
        ("Zoë\t7\n", {"header": False}),
        ("People\nname,age\nZoë,7\n", {"header": False, "skip_lines": 2}),
        ("名前,年齢\nZoë,7\n名前,年齢\n", {"by_position": True}),
    ],
)
def test_csv_as_people_save_it(csv_file, data, options):
    assert read(csv_file, data, **options) == [("Zoë", 7)]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        ("Zoë,7\n", "no column 'name'.*header=false"),
        ("name,NAME ,Name,Age,AGE\n", "more than one column 'age'"),
        ('{"name": "Zoë", "age": 7}\n', "the header"),
        ("名前,2012\n", "by_position=true"),
    ],
)
def test_csv_with_the_wrong_header_says_why(csv_file, data, advice):
    with pytest.raises(WrongFormat, match=advice):
        read(csv_file, data, bad_records="skip")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"c,old", "age:int cannot hold 'old'"),
        (b"c,1_0", "age:int cannot hold '1_0'"),
        (b"c,1.5", "age:int cannot hold '1.5'"),
        (b"c,1,2", "expected 2 cells, but found 3"),
        (b"c", "expected 2 cells, but found 1"),
        (b'"c"d,1', "bad quoting"),
        (b"Zo\xeb,1", "name is not in the encoding utf-8"),
    ],
)
def test_a_bad_csv_record_names_its_line(csv_file, line, cause, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK", 7)
    data = b'name,age\n"a\r\nb",1\n\n' + line + b"\nd,2\n"
    with pytest.raises(BadRecord, match=f"^f, line 5: {cause}"):
        read(csv_file, data)
    assert read(csv_file, data, bad_records="skip") == [("a\r\nb", 1), ("d", 2)]


def test_going_by_position_needs_every_column(csv_file):
    with pytest.raises(WrongFormat, match="2 columns are declared, but the header names"):
        read(csv_file, "a,b,c\n", by_position=True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "cp500", "hex"])
def test_an_encoding_that_cannot_be_cut_into_lines(csv_file, encoding):
    with pytest.raises(StreamError, match=f"encoding '{encoding}'"):
        read(csv_file, "name,age\n".encode("utf-16-le"), encoding=encoding)


def test_a_quote_that_is_never_closed(csv_file):
    with pytest.raises(BadRecord, match=r"line 2: bad quoting.*runs to line 3"):
        read(csv_file, 'name,age\n"a,1\nb,2\n')


ORDERS = "item:chararray, price:double, day:datetime"
CLEAN = [("fig", 1.234, datetime(2021, 3, 14, tzinfo=UTC)), ("kiwi", 2.5, datetime(2021, 4, 3, tzinfo=UTC))]
SAVED = [
    "item;price;day\nfig;1,234;2021/03/14\nkiwi;2,5;2021/04/03\n",
    "\ufeffsep=;\r\nITEM;Price;Day\r\n\r\nfig;1.234;14 Mar 2021\r\nkiwi;2.5;3 Apr 2021\r\n",
    "# Exported, today\nitem\tprice\tday\rfig\t1,234\t2021-03-14\rkiwi\t2,5\t2021-04-03",
    "Price list,,\n,,\nitem,price,day\nfig,1.234,20210314\nkiwi,2.5,20210403\n",
    "Price list\n\nitem, price, day\nfig, 1.234, 2021-03-14\nkiwi, 2.5, 2021-04-03\n",
]


@pytest.mark.parametrize("text", SAVED)
def test_a_saved_file_needs_no_option_whole_or_in_splits(csv_file, read_split, text):
    assert read(csv_file, text, ORDERS) == CLEAN
    assert [list(row) for row in csv_file.load.rows(text.encode())] == [["item", "price", "day"]] * 2
    for rows in read_split("csv_file", text.encode(), schema=ORDERS, split=True):
        assert rows == CLEAN


def test_every_split_refuses_what_the_whole_file_makes_ambiguous(read_split):
    data = b"x;y\n2,5;a\n" + b"7;%b\n" % (b"a" * 40_000) * 2 + b"1.234;a\n"
    for rows in read_split("csv_file", data, schema="x:double", split=True, bad_records="skip"):
        assert rows == [(2.5,), (7,), (7,)]


@pytest.mark.parametrize(
    ("text", "schema", "cause", "option", "rows"),
    [
        ("x\n03/04/2021\n", "x:datetime", "date_order=dmy", {"date_order": "dmy"}, [CLEAN[1][2:]]),
        ("x;y\n1.234;2,5\n", "x:double", "line 2: x: 1.234 .*'decimal=,'", {"decimal": ","}, [(1234,)]),
        ("x;y\n1.000;a\n", "x:int", "1.000 could have a thousands", {"decimal": ","}, [(1000,)]),
        ('x\n"1,234"\n', "x:double", "1,234 could have a thousands", {"decimal": "."}, [(1234,)]),
        ("a,b\nx,y\n1,2\n", "x:int", "line 1 or line 2.*'skip_lines=1'", {"skip_lines": 1}, [(1,)]),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(
    csv_file, text, schema, cause, option, rows
):
    with pytest.raises(StreamError, match=cause):
        read(csv_file, text, schema)
    assert read(csv_file, text, schema, **option) == rows


def test_with_no_header_the_separator_is_not_guessed_at(csv_file):
    with pytest.raises(WrongFormat, match="more than one separator fits"):
        read(csv_file, "Zoë;7,0\n", header=False)
    assert read(csv_file, "Zoë;7,0\n", header=False, separator=";") == [("Zoë", 7)]


def test_the_header_names_the_columns(pig, tmp_path):
    header = "Zip Code,Order,2012,,name,Name,name_2,Größe,Price (€)"
    names = "zip_code, order_, column_2012, column_4, name, name_3, name_2, gr_e, price"
    (tmp_path / "in").write_text(f'{header}\n00501,1,2,3,4,5,6,,""\n')
    script = f"""REGISTER '$PIGKIT/pigkit.jar';
        a = LOAD 'in' USING org.pigkit.Loader('loaders/csv_file.py');
        b = FOREACH a GENERATE {names};"""
    run = pig.run(script, folder=tmp_path, aliases=["b"])
    assert run["b"] == [(b"00501", b"1", b"2", b"3", b"4", b"5", b"6", None, b"")]


def test_the_lines_inside_a_cell_do_not_choose_the_separator(csv_file):
    note = "x;y\n" * 9
    assert list(csv_file.load.rows(f'Order ID,Note\n1,"{note}"\n'.encode())) == [
        {"order_id": b"1", "note": note.encode()}
    ]


def test_later_files_follow_the_first_header_or_are_refused(csv_file, tmp_path):
    for name, text in {"0": "", "1": "a,b\n1,2\n", "2": "B;A\n4;3\n"}.items():
        (tmp_path / name).write_text(text)
    assert list(csv_file.load.rows(tmp_path)) == [{"a": b"1", "b": b"2"}, {"a": b"3", "b": b"4"}]
    (tmp_path / "3").write_text("a,b,c\n")
    with pytest.raises(WrongFormat, match="a column 'c' that the first file lacks"):
        list(csv_file.load.rows(tmp_path))


def test_a_header_longer_than_the_head_of_the_file(csv_file):
    part = ",".join(f"measurement_{n:04}" for n in range(4000)) + "\n" + ",".join("1" * 4000) + "\n"
    assert read(csv_file, part * 2, "measurement_3999:int") == [(1,), (1,)]


def sheet(spreadsheet, schema, rows, **options):
    data = spreadsheet.store.dumps(schema, rows, **options)
    assert data.startswith(b"\xef\xbb\xbf")
    text = io.StringIO(data.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=options.get("separator", ",")))[1:]


@pytest.mark.parametrize("kind", ["chararray", "bytearray"])
def test_text_stays_text_in_a_spreadsheet(spreadsheet, kind):
    at_risk = ["=1+1", "+A1", "-A1", "@SUM(1)", " =1", "\t=1", "\r=1", "＝1", "007", "1e5", "1-2", "3/4"]
    at_risk += ["MARCH1", "1 Sep", "10:30 pm", "50%", "$5", "(12)", "TRUE", "#N/A", "1234567890123456"]
    safe = [
        "Zoë",
        "a=b",
        "May",
        "3 apples",
        'say "hi"\nagain',
        "B52",
        "A1",
        "O'Hara",
        "4e",
        " " * 100_000 + "x",
    ]
    rows = [(text if kind == "chararray" else text.encode(),) for text in at_risk + safe]
    assert sheet(spreadsheet, f"t:{kind}", rows) == [["'" + t] for t in at_risk] + [[t] for t in safe]


def test_numbers_and_times_stay_what_they_are_in_a_spreadsheet(spreadsheet):
    schema = "i:int, d:double, l:long, raw:bytearray, t:datetime, f:boolean"
    noon = datetime(2012, 1, 5, 12, tzinfo=timezone(timedelta(hours=1)))
    rows = [(-5, -1.5, 10**15, b"-2.5", noon, True), (None, -math.inf, 7, None, None, None)]
    assert sheet(spreadsheet, schema, rows) == [
        ["-5", "-1.5", "'1000000000000000", "-2.5", "2012-01-05 11:00:00", "TRUE"],
        ["", "'-Infinity", "7", "", "", ""],
    ]
    assert sheet(spreadsheet, "d:double, i:int", [(1.5, 2)], separator=";", decimal_comma=True) == [
        ["1,5", "2"]
    ]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(tables(), st.sampled_from([{}, {"separator": ";", "decimal_comma": True}]))
def test_a_spreadsheet_loads_back_and_serves_as_a_fixture(csv_file, spreadsheet, table, options):
    def as_shown(value):
        """In a fixture with every cell quoted, "" is null."""
        if isinstance(value, bytes):
            value = value.decode().replace(",", ".")  # an untyped number is a number
        return value or None if isinstance(value, str) else value

    schema, rows = table
    raw = [value for row in rows for value in row if isinstance(value, bytes)]
    if any(value.decode("utf-8", "ignore").encode() != value for value in raw):
        with pytest.raises(StreamError, match=r"the column 'b' holds .*, which is not UTF-8"):
            spreadsheet.store.dumps(schema, rows, **options)
        return
    part = spreadsheet.store.dumps(schema, rows, **options)
    _, given_rows = from_bytes(part, ".csv", "f").given(parse_schema(schema))
    for loaded in (read(csv_file, part, schema), given_rows):
        assert [list(map(as_shown, row)) for row in loaded] == [list(map(as_shown, row)) for row in rows]
