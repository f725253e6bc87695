"""A file for Pig's own USING jython gives the same rows USING python3."""

SOURCE = """
@outputSchema("rec:{(day:chararray, level:chararray)}")
def one_row(line):
    return tuple(line.split(" ")) if " " in line else (None, None)

@outputSchema("words:{(word:chararray)}")
def one_value(line):
    return line.upper()

@outputSchema("t:(size:int)")
def one_field(line, more=0):
    return len(line) + more

@outputSchema("pairs:{(at:int, word:chararray)}")
def rows(line):
    return list(enumerate(line.split(" ")))
"""


def test_a_result_may_be_one_row_in_place_of_a_bag_or_a_tuple(pig, tmp_path):
    (tmp_path / "f.py").write_text(SOURCE)
    for using in ("jython", "python3"):
        script = f"""REGISTER 'f.py' USING {using} AS u; a = LOAD 'a' AS (line:chararray);
            b = FOREACH a GENERATE FLATTEN(u.one_row(line)), FLATTEN(u.one_value(line)),
                FLATTEN(u.one_field(line, 1)), FLATTEN(u.rows(line));"""
        assert pig.run(script, given={"a": ["mon info", "x"]}, aliases=["b"], folder=tmp_path)["b"] == [
            ("mon", "info", "MON INFO", 9, 0, "mon"),
            ("mon", "info", "MON INFO", 9, 1, "info"),
            (None, None, "X", 2, 0, "x"),
        ]
