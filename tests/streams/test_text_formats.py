"""JSON Lines, CSV and spreadsheets, with no JVM. Python's csv and json, and pandas, are the judges."""

import csv
import io
import json
import math
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pigkit.streams import BadRecord, StreamError, WrongFormat, inputs, source

PEOPLE = "name:chararray, age:int"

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
@given(tables())
def test_what_is_stored_loads_back_equal(csv_file, jsonl, table):
    schema, rows = table
    for module in (csv_file, jsonl):
        part = module.store.dumps(schema, rows)
        assert read(module, part, schema) == rows
        options = {"repeated_headers": "drop"} if module is csv_file else {}
        assert read(module, part * 2, schema, **options) == rows * 2  # as `hadoop fs -getmerge` joins them


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(awkward, awkward), max_size=4))
def test_other_readers_agree(csv_file, jsonl, rows):
    schema = "a:chararray, b:chararray"
    text = csv_file.store.dumps(schema, rows).decode()
    assert list(map(tuple, csv.reader(io.StringIO(text, newline=""), strict=True))) == [("a", "b"), *rows]
    objects = map(json.loads, jsonl.store.dumps(schema, rows).splitlines())
    assert [(each["a"], each["b"]) for each in objects] == rows
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows([("a", "b"), *rows])
    assert read(csv_file, written.getvalue(), schema) == [row for row in rows if row != ("a", "b")]


def test_pandas_opens_what_is_stored(csv_file, jsonl):
    schema = "name:chararray, n:long, x:double, seen_at:datetime"
    noon = datetime(2012, 1, 5, 12, tzinfo=UTC)
    rows = [('Zoë, "Z"\nB', 2**53 + 1, math.inf, noon), ("=1", -1, 0.1, noon)]
    for frame in (
        pandas.read_csv(io.BytesIO(csv_file.store.dumps(schema, rows)), parse_dates=["seen_at"]),
        pandas.read_json(io.BytesIO(jsonl.store.dumps(schema, rows)), lines=True),
    ):
        assert list(frame.columns) == ["name", "n", "x", "seen_at"]
        assert list(frame.itertuples(index=False)) == rows


def test_what_pandas_writes_loads(csv_file, jsonl):
    frame = pandas.DataFrame({"name": ["a\nb", "c"], "age": [7, None]})
    assert read(csv_file, frame.to_csv()) == [("a\nb", 7), ("c", None)]
    assert read(jsonl, frame.to_json(orient="records", lines=True)) == [("a\nb", 7), ("c", None)]


def test_a_row_that_looks_like_the_header_is_kept(csv_file):
    rows = [("a", "b"), ("x\na,b\ny", "")]
    assert (
        read(csv_file, csv_file.store.dumps("a:chararray, b:chararray", rows), "a:chararray, b:chararray")
        == rows
    )


@pytest.mark.parametrize("chunk", [1, inputs.CHUNK])
@pytest.mark.parametrize("names", [["name", "age"], ["", "name", 'a "b", c', "age"]])
@pytest.mark.parametrize("first", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("second", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
def test_joined_files_may_quote_their_headers_differently(csv_file, monkeypatch, chunk, names, first, second):
    monkeypatch.setattr(inputs, "CHUNK", chunk)
    monkeypatch.setattr(source, "HEAD_SIZE", len(",".join(names)) + 12)
    joined = io.StringIO()
    for quoting, name in [(first, "Zoë" * 9), (second, "Li")]:
        writer = csv.DictWriter(joined, names, quoting=quoting)
        writer.writeheader()
        writer.writerow({"name": name, "age": 7})
    assert read(csv_file, joined.getvalue(), "name:chararray") == [("Zoë" * 9,), ("Li",)]


def test_a_stored_row_that_equals_the_header_is_kept_wherever_it_lies(csv_file):
    schema, rows = "a:chararray, b:chararray", [("a", "b"), ("a", "b"), ("", 'x,"y",z'), ("a", "b")]
    assert read(csv_file, csv_file.store.dumps(schema, rows) * 2, schema) == rows * 2


def test_in_one_column_the_headers_word_is_not_guessed_at(csv_file):
    words = (csv_file, b"word\npig\nword\n", "word:chararray")
    with pytest.raises(BadRecord, match="line 3: 'word' may be a value, or the header again"):
        read(*words)
    assert read(*words, repeated_headers="keep") == [("pig",), ("word",)]
    assert read(*words, repeated_headers="drop") == [("pig",)]
    assert read(csv_file, b"n\n1\nn\n2\n", "n:int") == [(1,), (2,)]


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
        ("名前,2012\nZoë,7\n名前,2012\n", {"by_position": True}),
    ],
)
def test_csv_as_people_save_it(csv_file, data, options):
    assert read(csv_file, data, **options) == [("Zoë", 7)]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        ("name;age\n", "separator=;"),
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


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"age": 1', "not JSON at character 10"),
        ('{"age": 1},{"age": 1}', "not JSON at character 11"),
        ("[1]", "not a JSON object"),
        ('{"age": true}', "age:int cannot hold True"),
        ('{"age": 2147483648}', "age:int cannot hold 2147483648"),
        ('{"age":' + "[" * 100_000, "RecursionError"),
    ],
    ids=range(6),
)
def test_a_bad_json_record_names_its_line(jsonl, line, cause):
    data = f'{{"name": "a", "more": 1}}\r\n\n{line}\n{{"age": "2"}}'
    with pytest.raises(BadRecord, match=f"^f, line 3: {cause}"):
        read(jsonl, data)
    assert read(jsonl, data, bad_records="skip") == [("a", None), (None, 2)]


@pytest.mark.parametrize("text", [json.dumps([{"age": 1}], indent=2), '[ {"age": 1},\n{"age": 2}\n]'])
def test_a_json_document_is_the_wrong_format(jsonl, text):
    with pytest.raises(WrongFormat, match="one JSON document"):
        read(jsonl, text, bad_records="skip")


def test_json_as_other_programs_write_it(jsonl):
    schema = "zip:chararray, price:bigdecimal, x:double, tags:{(tag:chararray)}, at:datetime, extra:[]"
    line = """{"zip": 501, "price": 0.10000000000000000001, "x": 0.5, "tags": ["a", "b"],
        "at": "2012-01-05 10:00:00.1+0100", "extra": {"k": [1.5]}}""".replace("\n", "")
    at = datetime(2012, 1, 5, 9, 0, 0, 100_000, UTC)
    price = Decimal("0.10000000000000000001")
    assert read(jsonl, line, schema) == [("501", price, 0.5, [("a",), ("b",)], at, {"k": [(1.5,)]})]


@pytest.mark.parametrize(
    ("type", "written", "value"),
    [
        ("chararray", "1.10", "1.10"),
        ("chararray", "NaN", "NaN"),
        ("bytearray", "12345678901234567890.123", b"12345678901234567890.123"),
        ("long", "9007199254740993.0", 2**53 + 1),
        ("{(version:chararray, x:double)}", "[[3.10, 3.10]]", [("3.10", 3.1)]),
    ],
)
def test_a_json_number_keeps_its_digits(jsonl, type, written, value):
    assert read(jsonl, f'{{"x": 0.5, "a": {written}}}\n' * 2, f"x:double, a:{type}") == [(0.5, value)] * 2


@pytest.mark.parametrize(
    ("type", "written", "value"),
    [
        ("{(line:{(x:int)})}", "[[1, 2], [3], []]", [([(1,), (2,)],), ([(3,)],), ([],)]),
        ("{(line:{(x:int)})}", '[[[1, 2]], {"line": [3]}]', [([(1,), (2,)],), ([(3,)],)]),
        ("{(at:(x:int, y:int))}", '[[1, 2], {"x": 3}, {"at": [5, 6]}]', [((1, 2),), ((3, None),), ((5, 6),)]),
    ],
)
def test_a_bag_of_one_field_loads_from_bare_values_of_any_type(jsonl, type, written, value):
    assert read(jsonl, f'{{"a": {written}}}', f"a:{type}") == [(value,)]


def test_json_keys_that_pig_cannot_spell(jsonl):
    lines = '{"userId": 1, "@at": {"Lat": 5}}\n{"user-id": 2, "user_id": 3}\n{}'
    assert read(jsonl, lines, "user_id:int, at:(lat:int)") == [(1, (5,)), (3, None), (None, None)]
    assert read(jsonl, '{"A": 1}', "a:int, A:int", columns="a") == [(None,)]
    with pytest.raises(BadRecord, match="user_id could be any of the keys"):
        read(jsonl, '{"userId": 1, "user-id": 2}', "user_id:int")


@pytest.mark.parametrize("text", ["1325757600", '"01/02/2012"', '"2012-02-30"'])
def test_a_time_is_never_guessed(jsonl, text):
    with pytest.raises(BadRecord, match="at:datetime cannot hold"):
        read(jsonl, f'{{"at": {text}}}', "at:datetime")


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
