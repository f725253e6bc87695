"""The JSON loader, with no JVM. Python's own `json` is the judge."""

import json
import random
import runpy
import tracemalloc
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from pigkit.library import json_columns
from pigkit.streams import BadRecord, StreamError, WrongFormat
from pigkit.values.json_reading import array_items
from pigkit.values.scalars import SCALARS

load = runpy.run_path(str(Path(__file__).parents[2] / "loaders/jsonl.py"))["load"]


def read(data, schema="name:chararray, age:int", **options):
    data = data.encode() if isinstance(data, str) else data
    return [tuple(row.values()) for row in load.rows(data, schema=schema, path="f", **options)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"age": 1', "not JSON at character 10"),
        ('{"age": 1},{"age": 1}', "not JSON at character 11"),
        ("[1]", "not a JSON object"),
        ('{"age": true}', "age:int cannot hold True"),
        ('{"age": 2147483648}', "age:int cannot hold 2147483648"),
        ('{"age":' + "[" * 100_000, "the JSON is nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_json_record_names_its_line(line, cause):
    data = f'{{"name": "a", "more": 1}}\r\n\n{line}\n{{"age": "2"}}'
    with pytest.raises(BadRecord, match=f"^f, line 3: {cause}"):
        read(data)
    assert read(data, bad_records="skip") == [("a", None), (None, 2)]


def test_lines_are_numbered_across_blocks_read_at_once():
    good = '{"name": "%s", "age": 1}\r\n' % ("x" * 999)
    for bad in ('{"age": "x"}', '{"age": 1},{"age": 2}', '{"name": "a\nb"}'):
        with pytest.raises(BadRecord, match=r"^f, line 601: "):
            read(f"{good * 600}{bad}\n{good}")


def test_json_as_other_programs_write_it():
    schema = "zip:chararray, price:bigdecimal, x:double, tags:{(tag:chararray)}, at:datetime, extra:[]"
    line = """{"zip": 501, "price": 0.10000000000000000001, "x": 0.5, "tags": ["a", "b"],
        "at": "2012-01-05 10:00:00.1+0100", "extra": {"k": [1.5]}}""".replace("\n", "")
    at = datetime(2012, 1, 5, 9, 0, 0, 100_000, UTC)
    price = Decimal("0.10000000000000000001")
    assert read(line, schema) == [("501", price, 0.5, [("a",), ("b",)], at, {"k": [(1.5,)]})]


@pytest.mark.parametrize(
    ("type", "written", "value"),
    [
        ("chararray", "1.10", "1.10"),
        ("chararray", "NaN", None),
        ("chararray", "-Infinity", "-Infinity"),
        (
            "chararray",
            '{"a":12345678901234567.89,"p":[1.10,1e400]}',
            '{"a": 12345678901234567.89, "p": [1.10, 1e400]}',
        ),
        ("bigdecimal", "1e400", Decimal("1e400")),
        ("int", "7.0", 7),
        ("long", '"7L"', 7),
        ("[chararray]", '{"k": 1.50}', {"k": "1.50"}),
        ("bytearray", "12345678901234567890.123", b"12345678901234567890.123"),
        ("long", "9007199254740993.0", 2**53 + 1),
        ("{(version:chararray, x:double)}", "[[3.10, 3.10]]", [("3.10", 3.1)]),
    ],
)
def test_a_json_number_keeps_its_digits(type, written, value):
    assert read(f'{{"x": 0.5, "a": {written}}}\n' * 2, f"x:double, a:{type}") == [(0.5, value)] * 2


@pytest.mark.parametrize(
    ("type", "written", "value"),
    [
        ("{(line:{(x:int)})}", "[[1, 2], [3], []]", [([(1,), (2,)],), ([(3,)],), ([],)]),
        ("{(line:{(x:int)})}", '[[[1, 2]], {"line": [3]}]', [([(1,), (2,)],), ([(3,)],)]),
        ("{(at:(x:int, y:int))}", '[[1, 2], {"x": 3}, {"at": [5, 6]}]', [((1, 2),), ((3, None),), ((5, 6),)]),
    ],
)
def test_a_bag_of_one_field_loads_from_bare_values_of_any_type(type, written, value):
    assert read(f'{{"a": {written}}}', f"a:{type}") == [(value,)]


def test_json_keys_that_pig_cannot_spell():
    lines = '{"userId": 1, "@at": {"Lat": 5}}\n{"user-id": 2, "user_id": 3}\n{}'
    assert read(lines, "user_id:int, at:(lat:int)") == [(1, (5,)), (3, None), (None, None)]
    assert read('{"A": 1}', "a:int, A:int", columns="a") == [(None,)]
    with pytest.raises(BadRecord, match="user_id could be any of the keys"):
        read('{"userId": 1, "user-id": 2}', "user_id:int")


@pytest.mark.parametrize("text", ["1325757600", '"01/02/2012"', '"2012-02-30"'])
def test_a_time_is_never_guessed(text):
    with pytest.raises(BadRecord, match="at:datetime cannot hold"):
        read(f'{{"at": {text}}}', "at:datetime")


def test_a_key_with_a_symbol_is_another_key():
    lines = '{"price%": 20, "t": {"c++": 1}}\n{"price": 5, "price%": 1, "t": {"C": 2}}'
    assert read(lines, "price:int, t:(c:int)") == [(None, (None,)), (5, (2,))]
    assert read(lines, "price:int, share:int", keys="share:price%") == [(None, 20), (5, 1)]
    with pytest.raises(StreamError, match="keys takes COLUMN:KEY"):
        read(lines, "price:int", keys="shrae:price%")


def test_the_order_of_day_and_month_is_an_option():
    line = '{"at": "03/04/2021", "all": ["03/04/2021"]}'
    april = datetime(2021, 4, 3, tzinfo=UTC)
    assert read(line, "at:datetime, all:{(at:datetime)}", date_order="dmy") == [(april, [(april,)])]
    with pytest.raises(BadRecord, match="date_order=dmy or date_order=mdy"):
        read(line, "at:datetime")


PEOPLE = [{"name": "Zoë ],[", "age": 7}, {"Name": "Li"}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(PEOPLE),
        "\ufeff\n" + json.dumps(PEOPLE, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        f"[]\n{json.dumps(PEOPLE[:1])}\n{json.dumps(PEOPLE[1:])}\n",
    ],
)
def test_an_array_of_objects_loads(text):
    assert read(text) == [("Zoë ],[", 7), ("Li", None)]


def test_a_bad_item_of_an_array_can_be_skipped():
    text = '[\n{"age": 1},\n{"age": "x"},\n7,\n{"age": 2}]'
    with pytest.raises(BadRecord, match=r"^f, line 3: age:int cannot hold 'x'"):
        read(text)
    assert read(text, bad_records="skip") == [(None, 1), (None, 2)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[{"age": 1},\n{"age": 2}', "line 2: not JSON: expected , or ] but found the end of the file"),
        (b'[{"age": 1},\n]', "line 2: not JSON: Expecting value"),
        (b'[{"age": 1}]\n{"age": 2}', r"line 2: not JSON: expected \[ but found '{'"),
        (b'[{"age": 1},\n\n{"name": "Zo\xeb"}]', "line 3: the text is not UTF-8"),
        (b'[{"a":' + b"[" * 100_000, "line 1: the JSON is nested too deeply"),
        (b'{\n  "people": []\n}', "one JSON object"),
    ],
    ids=range(6),
)
def test_a_broken_array_is_never_skipped(data, cause):
    with pytest.raises(WrongFormat, match=cause):
        read(data, bad_records="skip")


@pytest.mark.parametrize("seed", range(20))
def test_an_array_reads_alike_however_its_bytes_arrive(seed):
    chance = random.Random(seed)
    words = [None, True, -12345, 1.5e-7, -float("inf"), 'é😀"\\]', "x" * 40, [], {"a": [{"b": 1}]}]
    items = chance.choices(words, k=12)
    data = json.dumps(items, indent=chance.choice([None, 1]), ensure_ascii=seed % 2).encode()
    size = chance.randint(1, 9)
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    assert [item for _, _, item in array_items(chunks)] == items


def test_an_array_is_never_held_whole():
    chunk = json.dumps({"text": "x" * 10_000}).encode() + b","
    tracemalloc.start()
    count = sum(1 for _ in array_items([b"[", *[chunk] * 1000, b"{}]"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1001 and peak < 200_000


@pytest.mark.parametrize(
    "wrapped", ['{"n": 1, "data": [{"Name": "a"}]}', '{"columns": ["name", "age"], "data": [["a", 1]]}']
)
def test_rows_inside_another_object_do_not_load_as_nulls(wrapped):
    with pytest.raises(BadRecord, match=r"lie inside its '(data|columns)'"):
        read(wrapped)
    assert read('{"tags": [{"tag": "a"}]}') == [(None, None)]
    assert read('{"age": 1, "children": [{"name": "a"}]}') == [(None, 1)]


@pytest.mark.parametrize("kind", [*SCALARS, "map[]", "{(n)}"])
def test_a_node_without_msgspec_loads_the_same_rows(kind, monkeypatch):
    chance = random.Random(kind)
    written = [str(sign * 2**bits + more) for sign in (1, -1) for bits in (53, 63, 64) for more in (-1, 0, 1)]
    written += [f"{chance.randrange(10**25)}e{chance.randrange(-340, 300)}" for _ in range(20)]
    written += ["-0", "-0.0", "1.10", "1e400", "NaN", "true", "null", r'"\ud83d"', r'"é\u0000"', '1,"v":2']
    written += ['{"k":%d}' % 2**70, "[%d]" % 2**70, "01", '"\t"']
    written += ['"\udcff"', "2147483648", "-2147483649", "1.0", '"7"', "[1,]", '"\\x"', "1."]
    written += [f'null,"unwanted":{value}' for value in written]

    def loaded(value):
        try:
            return repr(read(f'{{"v":{value}}}\n'.encode("utf-8", "surrogateescape") * 3, f"v:{kind}"))
        except BadRecord as error:
            return str(error)

    monkeypatch.setattr(json_columns, "_WORTH_AN_IMPORT", 0)
    assert json_columns.if_installed("msgspec")
    quickly = list(map(loaded, written))
    monkeypatch.setattr(json_columns, "if_installed", lambda _: None)
    assert quickly == list(map(loaded, written))
