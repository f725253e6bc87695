import pytest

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


def test_a_byte_order_mark_alone_is_no_row(tmp_path):
    assert grown(tmp_path / "a.tsv", "\ufeff", "k:chararray", [("b",)]) == "\ufeffb\n"
