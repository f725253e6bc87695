"""What Python 3 functions need under `pigkit pig`, and on a Pig that knows nothing of pigkit."""

import os
import shutil
import subprocess

from pigunit_py.runtime import library

FUNCTIONS = """
from pigkit import outputSchema

@outputSchema("chararray", batch=True)
def halves(numbers: list[int]):
    return [f"{n / 2} of {len(numbers)}" for n in numbers]
"""
JOB = "a = LOAD 'rows.tsv' AS (n:int); STORE (FOREACH a GENERATE halves(n)) INTO 'out';"
STORED = "0.5 of 2\n1.0 of 2\n"


def test_pigkit_pig_needs_no_setup(project):
    project.write({"f.py": FUNCTIONS, "job.pig": f"REGISTER 'f.py' USING python3; {JOB}"})
    done = project.pigkit("pig", "-x", "local", "job.pig")
    assert done.returncode == 0, done.stderr
    assert (project.folder / "out/part-m-00000").read_text() == STORED


def test_a_wrong_argument_is_named_by_its_line(project):
    job = "REGISTER 'f.py' USING python3;\n" + JOB.replace("n:int", "n:double")
    project.write({"f.py": FUNCTIONS, "job.pig": job})
    assert (
        "job.pig, line 2: halves in f.py: 'numbers' is hinted int" in project.pigkit("run", "job.pig").stderr
    )


def test_a_stock_pig_needs_only_the_jar(docker, project):
    start = "REGISTER 'pigkit.jar'; DEFINE halves org.pigkit.python3.Udf('f.py', 'halves');"
    project.write({"f.py": FUNCTIONS, "job.pig": start + JOB})
    shutil.copy(library.build() / "pigkit.jar", project.folder)
    run = ["docker", "run", "--rm", f"--user={os.getuid()}", "--network=none", "--hostname=localhost"]
    run += ["-v", f"{project.folder}:/work", docker, "pig", "-x", "local", "job.pig"]
    done = subprocess.run(run, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (project.folder / "out/part-m-00000").read_text() == STORED
