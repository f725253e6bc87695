"""Verdicts and diffs for files of rows, against results that are made up here."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from pigkit.schema import parse_schema
from pigunit_py.errors import PigkitError
from pigunit_py.harness.expectations import table_difference
from pigunit_py.model import Order
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.equality import Equality

NOON = datetime.datetime(2013, 1, 5, 12, tzinfo=datetime.UTC)


def difference(schema, rows, content, suffix=".tsv", order=None, **rules):
    table = tables.from_bytes(content.encode() if isinstance(content, str) else content, suffix, "f")
    return table_difference(table, Actual.of(schema and parse_schema(schema), rows, order, Rules(**rules)))


@pytest.mark.parametrize(
    ("schema", "value", "same", "different"),
    [
        ("double", 0.1 + 0.2, "0.3", "0.300000001"),
        ("double", 0.0, "-0", "1e-300"),
        ("double", float("nan"), "NaN", "Infinity"),
        ("float", 0.30000001192092896, "0.30000003", "0.3000001"),
        ("long", 10**18, "1000000000000000000", "1000000000000000001"),
        ("bigdecimal", Decimal("1.50"), "1.5", "1.5000000000000000001"),
        ("boolean", True, "TRUE", "false"),
        ("datetime", NOON, "2013-01-05T13:00+01:00", "2013-01-05T12:00:00.001Z"),
        ("chararray", "1.0", "1.0", "1.00"),
        ("chararray", "a", "a", "a "),
        ("bytearray", b"7", "7", "07"),
        ("bytearray", 0.1 + 0.2, "0.3", "0.4"),
        ("int", None, "", "0"),
        ("{(n:int)}", [(1,), (2,), (2,)], "{(2), (1), (2)}", "{(1),(1),(2)}"),
        ("{(n:int)}", [], "{}", ""),
        ("{(n:int)}", [(None,)], "{()}", "{}"),
        ("{}", [(b"a", 1.0), (b"b", 2.0)], "{(b,2),(a,1)}", "{(b,1),(a,2)}"),
        ("(a:int, b:chararray)", (1, "f(x,y)"), "(1,f(x,y))", "(1,)"),
        ("[]", {"a": b"x", "b": 0.1 + 0.2}, "[b#0.3,a#x]", "[a#x]"),
    ],
)
def test_a_cell_is_compared_by_its_type(schema, value, same, different):
    assert difference(f"id:int, x:{schema}", [(1, value)], f"1\t{same}\n") is None
    assert "1 changed" in difference(f"id:int, x:{schema}", [(1, value)], f"1\t{different}\n")


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".jsonl"])
@pytest.mark.parametrize(
    ("kind", "value", "same", "different"),
    [
        ("double", 12345678.92, "12345678.92", "12345678.91"),
        ("double", 12345678.901, "12345678.9", "12345678.900"),
        ("double", 12345678.001, "12345678", "12345678.000"),
        ("double", 12345678.91, "12345678.91", "12345678.9"),  # --update drops the last zero of the cents
        ("double", 12345678.92 - 1e-8, "1.234567892E7", "1.234567891E7"),
        ("double", 1700000001.5, "1700000001.5", "1700000000.5"),
        ("double", 2 / 3, "0.6666666667", "0.66666666668"),
        ("double", 2 / 3, "0.66666666666699", "0.666666666668"),
        ("float", 12345.67, "12345.67", "12345.68"),
        ("float", 1234.601, "1234.6", "1234.600"),
    ],
)
def test_a_number_agrees_in_each_digit_that_is_spelled_out(suffix, kind, value, same, different):
    def verdict(cell, **rules):
        text = {".tsv": "{}\n7\n", ".csv": "x\n{}\n7\n", ".jsonl": "[{}]\n[7]\n"}[suffix].format(cell)
        return difference(f"x:{kind}", [(7.0,), (value,)], text, suffix, **rules)

    assert verdict(same) is None
    assert "1 changed" in verdict(different)
    assert verdict(different, tolerance=1e-6) is None


@pytest.mark.parametrize("above", ["cy", "cy,5", "cy,5\n", "cy,5,", "cy,5,z", "cy,,", "Cy Lee", "Cy Lee,,"])
def test_a_row_above_the_header_is_not_taken_for_a_title(above):
    with pytest.raises(PigkitError, match="f, line 1"):
        difference(
            "name:chararray, age:int, town:chararray",
            [("bo", 3, "x")],
            f"{above}\nname,age,town\nbo,3,x\n",
            ".csv",
        )


@pytest.mark.parametrize(
    ("schema", "rows", "text", "cause"),
    [
        ("a:int, b:int", [(1, None)], "a,b\n1\n", "line 2: expected 2 cells, but found 1"),
        ("a:int", [(1,)], "a,b\n1,\n", "no column 'b'"),
        ("a:int", [], "a:int,b:int\n", "no column 'b'"),
        ("a:chararray", [("x",)], "a,b\na\nx\n", "no column 'b'"),
    ],
)
def test_a_lost_column_does_not_pass(schema, rows, text, cause):
    with pytest.raises(PigkitError, match=cause):
        difference(schema, rows, text, ".csv")


def test_null_is_not_the_empty_string():
    assert difference("id:int, s:chararray", [(1, "")], "1\t\n") == (
        "1 changed (expected 1 row, got 1)\n"
        "            id  s\n"
        "  expected  1   null\n"
        "  actual    1   ''\n"
        "                ^^^^"
    )
    assert difference("id:int, s:chararray", [(1, "")], "id,s\n1,\n", ".csv")
    assert difference("id:int, s:chararray", [(1, "")], 'id,s\n1,""\n', ".csv") is None
    assert difference("id:int, s:chararray", [(1, None)], '"id","s"\n"1",""\n', ".csv") is None
    assert difference("s:chararray", [(None,)], 's\n""\n', ".csv") is None
    assert difference("id:int, s:chararray", [(1, "")], '{"id": 1}\n', ".jsonl")
    assert difference("id:int, s:chararray", [(1, "")], '{"id": 1, "s": ""}\n', ".jsonl") is None


def test_rows_with_no_schema_keep_their_lengths():
    assert difference(None, [(b"a",), (b"a", None)], "a\t\na\n") is None
    assert difference(None, [(b"a",), (b"a", None)], "a\na\n")


def test_the_nearest_partner_is_not_always_the_right_one():
    assert difference("x:double", [(100.0,), (101.0,)], "100\n99\n", tolerance=0.011) is None


def test_order():
    schema, rows = (
        "key:int, word:chararray, bag:{(n:int)}",
        [(1, "a", [(1,), (2,)]), (1, "b", []), (2, "c", [])],
    )
    a, b, c, a_turned = "1\ta\t{(1),(2)}\n", "1\tb\t{}\n", "2\tc\t{}\n", "1\ta\t{(2),(1)}\n"
    assert difference(schema, rows, c + b + a_turned) is None
    assert difference(schema, rows, b + a_turned + c, order=Order((0,))) is None
    assert difference(schema, rows, "word\nb\na\nc\n", ".csv", order=Order((0,))) is None
    assert difference(schema, rows, c + b + a, order=Order((0,)), ordered=False) is None
    assert "wrong order, first at row 2" in difference(schema, rows, a + c + b, order=Order((0,)))
    assert "wrong order" in difference(schema, rows, b + a + c, order=Order(None))
    assert "wrong order" in difference(schema, rows, b + a + c, ordered=True)
    assert "1 changed" in difference(schema, rows, a_turned + b + c, ordered=True)


SCHEMA = "people::name:chararray, height:double, adult:boolean"
ROWS = [("Zoë, M", 1.5, True), ("Al", None, False)]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".tsv", "\ufeffZoë, M\t1.5\ttrue\r\nAl\t\tfalse\r\n\r\n"),
        (".tsv", "Zoë, M\t1.5\tTRUE\r\nAl\t\tFALSE".encode("utf-16")),
        (".tsv", "Zoë, M\t1.5\ttrue\t\rAl\t\tfalse\t\r"),
        (".csv", '\ufeffName,Height,Adult,,\r\n"Zoë, M",1.5,TRUE,,\r\n\r\nAl,,FALSE,,\r\n'),
        (".csv", "name;height;adult\nZoë, M;1,5;TRUE\nAl;;FALSE\n"),
        (".csv", "sep=;\r\nadult;name\r\nTRUE;Zoë, M\r\nFALSE;Al\r\n"),
        (".csv", '\n$1, people::name\n1.50,"Zoë, M"\n,Al'),
        (".csv", "People of note\n\nName\tHeight\nZoë, M\t1.5\nAl\t\n"),
        (".csv", "# exported today\r\nname;height;\r\nZoë, M;1,5;\r\nAl;;\r\n"),
        (".json", '[{"name": "Zoë, M", "height": 1.5, "adult": true}, {"name": "Al", "adult": false}]'),
        (".jsonl", '[\r\n{"name": "Zoë, M", "height": 1.5, "adult": true},\r\n["Al", null, false]]'),
        (".jsonl", '\ufeff{"name": "Zoë, M", "height": 1.5, "adult": true}\r\n\r\n["Al", null, false]\r\n'),
    ],
)
def test_files_from_excel_and_windows_give_the_same_verdict(suffix, content):
    assert difference(SCHEMA, ROWS, content, suffix) is None
    assert difference(SCHEMA, [("Zoe, M", 1.5, True), ROWS[1]], content, suffix)


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".tsv", "a\t1\nb\t3000000000\n", "line 2: column n: int cannot hold '3000000000'"),
        (
            ".tsv",
            "Name\tn\tbag\na\t1\n",
            "line 1: column n: int cannot hold 'n' (it is not a number). A .tsv has no header",
        ),
        (".tsv", "a\t1.5\n", "int cannot hold '1.5'"),
        (".tsv", "a\t1_0\n", "int cannot hold '1_0'"),
        (".tsv", "a\t1\t\tx\n", "found 4 cells, but the columns are name, n, bag"),
        (".tsv", "a\t1\nb 2\n", "line 2: found no tabs between the columns name, n, bag"),
        (".tsv", "a\t1\t{(1),(2}\n", "column bag: bag{(day:datetime)} cannot hold"),
        (".tsv", "é\t1\n".encode("cp1252"), "save the file as UTF-8"),
        (".csv", "name\r\né\r\n".encode("cp1252"), "line 2: the text is not UTF-8"),
        (".csv", "name\né\n".encode("cp1252"), "save the file as UTF-8"),
        (".tsv", "a\t00501\n", "Pig writes no leading zeros"),
        (".json", '[\n{"n": 1},\n{"n": "x"}]', "line 3: column n: int cannot hold 'x'"),
        (".json", '[\n{"n": 1}', "line 2: not JSON"),
        (".csv", "nmae\na\n", "no column 'nmae'. Did you mean 'name'?"),
        (".csv", "n,N\n1,2\n", "'n' is named twice"),
        (".csv", 'name,n\n"a\nb",1\n"c,2\n', "line 4: bad quoting"),
        (".csv", "bag\n{(1/5/2013)}\n", "write it as 2013-01-31"),
        (".jsonl", '{"n": "1"}', "column n: int cannot hold '1'"),
        (".jsonl", '{"n": 1.00000000000000000001}', "int cannot hold"),
        (".jsonl", '{"n": true}', "int cannot hold True"),
        (".jsonl", '{"name": 5}', "chararray cannot hold 5"),
        (".jsonl", '{"n": 1, "n": 2}', "the same key twice"),
        (".jsonl", '\n{"n": 1', "line 2: not JSON"),
        pytest.param(".jsonl", "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_an_error_that_says_where_and_why(suffix, content, message):
    with pytest.raises(PigkitError) as caught:
        difference("name:chararray, n:int, bag:{(day:datetime)}", [], content, suffix)
    assert message in str(caught.value)


def test_a_number_that_may_have_a_thousands_separator_is_refused():
    schema, rows = "id:int, x:double", [(1, 1.234), (2, 2.5)]
    for plain in ("id;x\n1;1.234\n2;2.5\n", "id;x\n1;1,234\n2;2,5\n"):
        assert difference(schema, rows, plain, ".csv") is None
    for mixed in ("id;x\n1;1.234\n2;2,5\n", "id;x\n1;1,234\n2;2.5\n"):
        with pytest.raises(PigkitError, match=r"line 2: 1[.,]234 could have a thousands separator"):
            difference(schema, rows, mixed, ".csv")


def test_excels_quotes_in_a_tsv_go_only_where_they_cannot_be_data():
    assert difference("b:{(s:chararray)}", [([('5" nail',), ("b",)],)], '"{(5"" nail),(b)}"\n') is None
    assert difference("s:chararray", [('"a, b"',)], '"a, b"\n') is None
    assert "Excel adds such quotes" in difference("s:chararray", [("a, b",)], '"a, b"\n')


def test_a_diff_tells_changed_from_missing_and_extra():
    rows = [("ann", 30, "x"), ("bo", 32, "y"), ("dee", 7, "w"), ("ann", 30, "x")]
    assert difference("name:chararray, age:int, cl:chararray", rows, "ann\t30\tx\nbo\t31\ty\ncy\t5\tz\n") == (
        "1 changed, 1 missing, 2 extra (expected 3 rows, got 4)\n"
        "            name   age  cl\n"
        "  expected  'bo'   31   'y'\n"
        "  actual    'bo'   32   'y'\n"
        "                   ^^\n"
        "  missing   'cy'   5    'z'\n"
        "  extra     'dee'  7    'w'\n"
        "  extra     'ann'  30   'x'"
    )


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("a\u00a0b", r"'a\xa0b'"),
        ("a b\r", r"'a b\r'"),
        ("a\u200b b", r"'a\u200b b'"),
        ("\u0430 b", "U+0430 CYRILLIC SMALL LETTER A"),
        ("a\u0301 b", "U+0301 COMBINING ACUTE ACCENT"),
    ],
)
def test_a_diff_shows_what_cannot_be_seen(value, shown):
    assert shown in difference("s:chararray", [(value,)], "a b\n")


def test_a_diff_stays_short_and_keeps_the_difference_in_view():
    schema = ", ".join(f"column{n}:chararray" for n in range(30))
    filler = ["some text"] * 28
    rows = [(str(n), *filler, "x" * 500 + "NEW" + "x" * 500) for n in range(2000)]
    text = "".join("\t".join(row).replace("NEW", "OLD") + "\n" for row in rows)
    lines = difference(schema, rows, text).splitlines()
    assert lines[0] == "2,000 changed (expected 2,000 rows, got 2,000)"
    assert "column29" in lines[1] and "xOLDx" in lines[2] and "xNEWx" in lines[3]
    assert len(lines) < 25 and max(map(len, lines)) < 125 and "1,995 more changed" in lines[-1]


def test_a_diff_of_long_bags_shows_only_the_tuples_that_differ():
    bag = ",".join(f"({n})" for n in range(1, 1001))
    diff = difference("bag:{(n:int)}", [([(n,) for n in range(1000)],)], f"{{{bag}}}\n")
    assert "expected  {(1000),...}" in diff and "actual    {(0),...}" in diff


def given(schema, text, suffix=".tsv"):
    return tables.from_bytes(text.encode(), suffix, "f").given(schema and parse_schema(schema))


def test_a_given_tsv_that_a_spreadsheet_seems_to_have_quoted_is_refused():
    schema = "s:chararray, t:(a:int, b:int)"
    assert given(schema, '"a, b"\t(1,2)')[1] == [('"a, b"', (1, 2))]
    assert given(schema, 'a\t"(1,2)"\r\n')[1] == [("a", (1, 2))]
    assert given(schema, '"a, b"\t\r\n5" nail\t\r\n')[1] == [('"a, b"', None), ('5" nail', None)]
    for text in ('a\t"(1,2)"\n"a, b"\t', 'a\t\r\n"a, b"\t\r\n', 'a\t\n"5"" nail"\t\n'):
        with pytest.raises(PigkitError, match=r'line 2: the quotes of ".*" would be data'):
            given(schema, text)
    with pytest.raises(PigkitError, match="would be data"):
        given(None, '"a, b"\t1\r\n')


def test_a_given_csv_is_read_as_the_loader_reads_it():
    text = "Order ID;Placed\n007;2013/01/05 12:00\n7.0;5 Jan 2013 12:00\n"
    assert given("order_id:long, placed:datetime", text, ".csv")[1] == [(7, NOON)] * 2


def test_a_forgotten_header_is_noticed_where_there_is_no_schema():
    with pytest.raises(PigkitError, match="no column 'a'"):
        difference(None, [], "a,1\n", ".csv")


@pytest.mark.parametrize(
    ("other", "kind"), [("2.5", "bigdecimal"), ("1e400", "bytearray"), ('"x"', "bytearray"), ("1", "long")]
)
def test_an_inferred_type_rounds_no_whole_number(other, kind):
    schema, rows = given(None, f'{{"n": 9007199254740993}}\n{{"n": {other}}}', ".jsonl")
    assert (schema[0].type, int(rows[0][0])) == (kind, 9007199254740993)


def test_a_dataframe_or_an_array_gives_its_rows():
    big = 2**53 + 1
    frame = pd.DataFrame({"x": [0.5, None], "n": pd.array([big, None], "Int64"), "at": [NOON, None]})
    schema, rows = tables.from_python("t", frame).given(None)
    assert schema == parse_schema("x:double, n:long, at:datetime")
    assert rows == [(0.5, big, NOON), (None, None, None)]
    schema = parse_schema("n:long, x:double")
    for table in (
        pd.DataFrame({"x": [0.5], "n": [big]}).set_index("n"),
        pd.DataFrame([(big, 0.5)]),
        np.array([(0.5, big)], [("x", "f8"), ("n", "i8")]),
        [(np.int64(big), np.float32(0.5))],
    ):
        assert tables.from_python("t", table).given(schema)[1] == [(big, 0.5)]


@pytest.mark.parametrize("kind", ["biginteger", "bigdecimal", "bytearray"])
@pytest.mark.parametrize("suffix", [".tsv", ".jsonl"])
def test_a_number_may_have_thousands_of_digits(kind, suffix):
    digits = "1" + "0" * 5000
    rows = [({"biginteger": 10**5000, "bigdecimal": Decimal(digits), "bytearray": digits.encode()}[kind],)]
    assert difference(f"n:{kind}", rows, digits, suffix) is None
    assert difference(f"n:{kind}", rows, digits + "0", suffix)


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        *[(kind, "9" * 5000) for kind in ("long", "double", "chararray")],
        *[("bigdecimal", cell) for cell in ("1e" + "9" * 30, '"1e2147483648"', "1e-2147483648")],
        ("int", "1e-" + "9" * 30),
        ("map[]", '{"\\ud800": 1}'),
        ("chararray", '"\\udc80"'),
    ],
    ids=lambda text: text[:14],
)
def test_json_that_pig_cannot_hold_is_refused(kind, cell):
    with pytest.raises(PigkitError, match=r"f, line 1: column n: .* cannot hold"):
        difference(f"n:{kind}", [], f'{{"n": {cell}}}', ".jsonl")


def test_a_cent_counts_where_its_zero_was_dropped():
    assert difference("x:double", [(12345678.90 + 1e-8,)], "1.23456789E7\n", ".tsv") is None
    assert "1 changed" in difference("x:double", [(12345678.91,)], "1.23456789E7\n", ".tsv")
    assert not Equality().same(12345678.90, 12345678.91)
