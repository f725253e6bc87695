"""Checks what docs/guide/upgrading.md says of Jython, and of Pig 0.17 on Java 17."""

import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).resolve().parents[2] / "docs/guide/upgrading.md"
EVALUATE = """
import re
from pigkit import outputSchema

@outputSchema("result:chararray")
def evaluate(code):
    try:
        return u"%s" % (eval(code),)
    except TypeError:
        return "TypeError"
"""


def test_each_difference_between_the_pythons(pig, tmp_path):
    table = re.findall(r"^\| `(.+)` \| `(.+)` \| `(.+)` \|$", GUIDE.read_text(encoding="utf-8"), re.MULTILINE)
    assert len(table) >= 7 and all(old != new for _, old, new in table)
    (tmp_path / "both.py").write_text(EVALUATE)
    script = """
        REGISTER '$PIGKIT/pigkit.jar';
        REGISTER 'both.py' USING jython AS two;
        REGISTER 'both.py' USING python3 AS three;
        a = LOAD 'a' AS (code:chararray);
        b = FOREACH a GENERATE code, two.evaluate(code) AS old, three.evaluate(code) AS new;
    """
    assert pig.run(script, given={"a": [row[:1] for row in table]}, folder=tmp_path)["b"] == table


def test_pig_0_17_cannot_join_and_sort_on_tez_and_java_17(tmp_path, java_home):
    (tmp_path / "a").write_text("1\n")
    loads = "a = LOAD 'a' AS (n:int); b = LOAD 'a' AS (n:int);"
    steps = "c = JOIN a BY n, b BY n; d = ORDER c BY a::n; STORE d INTO '$OUTPUT';"
    (tmp_path / "job.pig").write_text(loads + steps)
    command = [sys.executable, "-m", "pigunit_py", "diff", "job.pig", "job.pig", "-x", "tez_local"]
    command += ["--java", java_home(17), "--old-pig", "0.18", "--new-pig", "0.17"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "mKey" in done.stderr
    assert "job.pig failed on the new side" in done.stderr  # so the old side, which runs first, did not
