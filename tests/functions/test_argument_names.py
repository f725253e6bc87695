"""A function sees the names that the script gave its arguments, wherever Pig's optimizer moves the call."""

import pytest

SOURCE = """
from pigkit import outputSchema

def names_of(inputs):
    return [field.name for field in inputs[0].fields or inputs]

def check(inputs):
    if names_of(inputs) != ["src", "dst"]:
        raise ValueError("found %s" % names_of(inputs))

@outputSchema("boolean", check=check)
def from_oslo(*trip):
    return (trip[0][0] if len(trip) == 1 else trip[0]) == "Oslo"
"""
LOAD = "trips = LOAD 'trips' AS (src:chararray, dst:chararray);"
BACK = "back = FOREACH trips GENERATE dst AS src, src AS dst;"
TRIPS = {"trips": [("Oslo", "Rome"), ("Bern", "Oslo")]}


@pytest.mark.parametrize(
    "definition",
    [
        "REGISTER 'f.py' USING python3;",
        "REGISTER 'f.py' USING jython;",
        "REGISTER '$PIGKIT/pigkit.jar'; DEFINE from_oslo org.pigkit.Udf('f.py', 'from_oslo');",
    ],
)
def test_a_check_sees_them(pig, tmp_path, definition):
    (tmp_path / "f.py").write_text(SOURCE)
    script = f"""{definition} {LOAD} {BACK}
        moved_up = FILTER back BY from_oslo(src, dst) AND from_oslo(TOTUPLE(*));
        again = FOREACH trips GENERATE dst AS src, src AS dst;
        merged = FOREACH again GENERATE from_oslo(src, dst);
        joined = JOIN back BY src, (FOREACH trips GENERATE src AS town) BY town;
        renamed = FOREACH joined GENERATE back::src AS src, back::dst AS dst;
        above_join = FILTER renamed BY from_oslo(src, dst);"""
    run = pig.run(script, given=TRIPS, aliases=["moved_up", "merged", "above_join"], folder=tmp_path)
    assert run["moved_up"] == run["above_join"] == [("Oslo", "Bern")]
    assert run["merged"] == [(False,), (True,)]


def test_a_data_frame_has_them_in_the_task(pig, tmp_path):
    (tmp_path / "f.py").write_text(
        "import pandas as pd\nfrom pigkit import outputSchema\n"
        "@outputSchema('boolean', batch=True)\n"
        "def from_oslo(trip: pd.DataFrame):\n    return trip.src == 'Oslo'\n"
    )
    script = f"REGISTER 'f.py' USING python3; {LOAD} {BACK} b = FILTER back BY from_oslo(TOTUPLE(src, dst));"
    assert pig.run(script, given=TRIPS, aliases=["b"], folder=tmp_path)["b"] == [("Oslo", "Bern")]
