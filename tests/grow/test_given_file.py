import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from pigkit.schema import parse_schema
from pigunit_py.grow.given import GivenFile


def grown(path, text, schema, rows):
    path.write_bytes(text.encode())
    file = GivenFile(path)
    file.read(parse_schema(schema))
    file.append(rows)
    return path.read_bytes().decode()


@pytest.mark.parametrize("separator", ",;\t|")
def test_new_rows_take_the_separator_of_the_csv(tmp_path, separator):
    old, new = (text.replace(",", separator) for text in ("k,n\r\na,1", "\r\nb,2\r\nc,\r\n"))
    assert grown(tmp_path / "a.csv", old, "k:chararray, n:int", [("b", 2), ("c", None)]) == old + new


def test_new_rows_leave_room_for_the_labels_that_pandas_wrote(tmp_path):
    old = ",k,n\n0,a,1\n"
    assert grown(tmp_path / "a.csv", old, "k:chararray, n:int", [("b", 2)]) == old + ",b,2\n"


@pytest.mark.parametrize("old", ["", "\n", "\ufeff"])
def test_an_empty_csv_gets_a_header(tmp_path, old):
    assert grown(tmp_path / "a.csv", old, "k:chararray, n:int", [("b", 2)]) == old + "k,n\nb,2\n"


@pytest.mark.parametrize(("name", "module"), [("a.parquet", parquet), ("a.orc", orc)])
def test_a_columnar_file_keeps_its_rows_columns_and_types(tmp_path, name, module):
    old = pa.table({"n": pa.array([1], pa.int8()), "k": ["a"]})
    module.write_table(old, path := tmp_path / name)
    file = GivenFile(path)
    file.read(parse_schema("k:chararray, absent:int, n:int"))
    assert file.columns == [2, 0] and not file.can_hold([("b", None, 300)])
    file.append([("b", None, 2)])
    assert module.read_table(path) == pa.table({"n": [1, 2], "k": ["a", "b"]}, old.schema)
    assert list(tmp_path.iterdir()) == [path]


def test_a_byte_order_mark_alone_is_no_row(tmp_path):
    assert grown(tmp_path / "a.tsv", "\ufeff", "k:chararray", [("b",)]) == "\ufeffb\n"
