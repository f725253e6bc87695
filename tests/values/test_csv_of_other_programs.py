"""CSV as spreadsheets, pandas, R and databases write it, in the loader and in fixtures."""

import runpy
from pathlib import Path

import pytest

from pigkit.schema import parse_schema
from pigkit.streams import BadRecord
from pigunit_py.errors import PigkitError
from pigunit_py.rows import tables

LOADERS = Path(__file__).parents[2] / "loaders"
LOAD = runpy.run_path(str(LOADERS / "csv_file.py"))["load"]
SHEET = runpy.run_path(str(LOADERS / "spreadsheet.py"))["store"]


def loaded(data, schema, **options):
    return [tuple(row.values()) for row in LOAD.rows(data, schema=schema, **options)]


def given(data, schema):
    return list(tables.from_bytes(data, ".csv", "f").given(parse_schema(schema))[1])


both = pytest.mark.parametrize("read", [loaded, given])


@both
@pytest.mark.parametrize("options", [{}, {"separator": ";", "decimal_comma": True}])
def test_the_spreadsheet_storers_text_comes_back(read, options):
    texts = ["=1+1", "'=1+1", "''007", "007", "'tis", "'", "", None, "a\r\nb", "\r", "-", "TRUE", "3/4"]
    rows = [(text, None if text is None else text.encode(), 1.5) for text in texts]
    schema = "march1:chararray, raw:bytearray, x:double"
    assert read(SHEET.dumps(schema, rows, **options), schema) == rows


def test_the_spreadsheet_storers_decimal_commas_between_commas_need_the_option():
    schema, rows = "t:chararray, x:double", [("007", 1.5)]
    assert loaded(SHEET.dumps(schema, rows, decimal_comma=True), schema, decimal=",") == rows


@both
@pytest.mark.parametrize(
    "text", ['\ufeff"t","n"\r\n"\'90","1"\r\n', "\ufefft,n\r\n'90,1\r\n", '"t","n"\r\n"\'90",1\r\n']
)
def test_another_programs_apostrophe_is_data(read, text):
    assert read(text.encode(), "t:chararray, n:int") == [("'90", 1)]


@both
@pytest.mark.parametrize(
    "text", [",n,ok\n0,7,True\n1,,False\n", '"";"n";"ok"\n"1";7;TRUE\n"2";;FALSE\n', "n,ok\n7,t\n,f\n"]
)
def test_row_labels_and_truth_values(read, text):
    assert read(text.encode(), "n:int, ok:boolean") == [(7, True), (None, False)]


@both
@pytest.mark.parametrize("cell", ["1.23457E+11", "1,23457E+15", "4E+12"])
def test_a_whole_number_that_a_spreadsheet_rounded_is_refused(read, cell):
    with pytest.raises((BadRecord, PigkitError), match="has lost digits"):
        read(f"id;n\n{cell};1\n".encode(), "id:long, n:int")
    assert read(b"id,n\n1.0E11,1e+05\n", "id:long, n:int") == [(10**11, 10**5)]


@pytest.mark.parametrize(("word", "in_pig_latin"), [("NA", "NA"), ("NULL", "NULL"), ("\\N", "\\\\N")])
def test_a_word_for_null(word, in_pig_latin):
    data, schema = f"n,t,raw\n1,a,b\n{word},{word},{word}\n".encode(), "n:int, t:chararray, raw:bytearray"
    assert loaded(data, schema, null=word) == [(1, "a", b"b"), (None, None, None)]
    with pytest.raises(BadRecord) as raised:
        loaded(data, schema)
    assert f"give the option 'null={in_pig_latin}'" in str(raised.value)
