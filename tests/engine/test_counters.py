COUNTS = """import time
from org.apache.pig.tools.pigstats import PigStatusReporter

@outputSchema('n:int')
def count(seconds):
    time.sleep(seconds)
    PigStatusReporter.getInstance().incrCounter('test', 'calls', 1)
    return 1
"""


def test_jobs_that_run_side_by_side_keep_their_counts(run):
    """Unpatched, Pig gives every count to the task that started last, even once that has ended."""
    files = {"u.py": COUNTS, "slow": "0.3\n" * 4, "quick": "0\n"}
    script = "REGISTER 'u.py' USING jython AS u;"
    for number, name in enumerate(["quick", "slow", "quick", "quick"]):
        script += f"a{number} = LOAD '{name}' AS (seconds:double);"
        script += (
            f"b{number} = FOREACH a{number} GENERATE u.count(seconds); STORE b{number} INTO 'o{number}';"
        )
    assert run(script, files=files).counters["test"] == {"calls": 7}
