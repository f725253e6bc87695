"""Local jobs run several map tasks at a time, where that cannot change a result."""

import json
import random
import re
from collections import Counter

TASKS, ROWS = 24, 500
JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ActiveProcessorCount=16"
FILES = {
    "modern.py": """
import os, time
from pigkit import outputSchema
calls = 0

@outputSchema('n:int')
def count(_):
    global calls
    calls += 1
    if calls == 1:  # no task goes on until four have begun
        open('begun/%d' % os.getpid(), 'w').close()
        deadline = time.time() + 30
        while len(os.listdir('begun')) < 4:
            assert time.time() < deadline, 'the tasks run one at a time'
            time.sleep(0.01)
    return calls
""",
    "old.py": "@outputSchema('n:int')\ndef same(n):\n    return n\n",
    "job.pig": """
SET pig.splitCombination false;
SET stop.on.failure true;
SET mapreduce.task.io.sort.mb 16;
REGISTER 'modern.py' USING python3 AS modern;
REGISTER 'old.py' USING jython AS old;
rows = LOAD 'in' AS (key:int, n:int);
counted = FOREACH rows GENERATE modern.count(key) AS call, n;
summed = FOREACH (GROUP counted BY call) GENERATE group, COUNT(counted), SUM(counted.n);
STORE summed INTO 'summed';
exec;
few = LOAD 'in/0,in/1,in/2' AS (key:int, n:int);
others = LOAD 'in/3,in/4,in/5' AS (key:int, n:int);
joined = JOIN few BY key, others BY key;
STORE joined INTO 'joined';
exec;
REGISTER '$PIGKIT/pigkit.jar';
records = LOAD 'json' USING org.pigkit.Loader('loaders/jsonl.py') AS (file:int, line:int);
STORE records INTO 'copied' USING org.pigkit.Storer('loaders/jsonl.py');
exec;
one = LOAD 'in/0' AS (key:int, n:int);
by_jython = FOREACH one GENERATE old.same(n);
STORE by_jython INTO 'by_jython';
exec;
ranked = RANK one;
STORE ranked INTO 'ranked';
exec;
SET mapreduce.task.io.sort.mb 100;
large_buffer = DISTINCT one;
STORE large_buffer INTO 'large_buffer';
""",
}


def stored(folder):
    lines = [line for part in folder.glob("part-*") for line in part.read_text().splitlines()]
    return Counter(tuple(map(int, line.split("\t"))) for line in lines)


def test_many_more_tasks_than_cores_give_the_same_rows_and_warnings(project):
    chance = random.Random(1)
    # One key in ten is no number, which Pig makes null and warns of.
    files = [
        [(chance.randrange(2000) if line % 10 else "x", chance.randrange(100)) for line in range(ROWS)]
        for _ in range(TASKS)
    ]
    project.write({f"in/{n}": "".join(f"{key}\t{n}\n" for key, n in rows) for n, rows in enumerate(files)})
    records = [[{"file": n, "line": line} for line in range(ROWS)] for n in range(12)]
    project.write({f"json/{n}": "\n".join(map(json.dumps, each)) for n, each in enumerate(records)})
    project.write(FILES)
    (project.folder / "begun").mkdir()

    done = project.pigkit("run", "job.pig", "-v", PIGKIT_JAVA_OPTIONS=f"{JAVA} -Xmx1g")
    assert done.returncode == 0, done.stderr[-3000:]

    by_call = [(line + 1, TASKS, sum(rows[line][1] for rows in files)) for line in range(ROWS)]
    assert stored(project.folder / "summed") == Counter(by_call)
    few, others = (
        [row for rows in part for row in rows if row[0] != "x"] for part in (files[:3], files[3:6])
    )
    assert stored(project.folder / "joined") == Counter(a + b for a in few for b in others if a[0] == b[0])
    parts = (project.folder / "copied").glob("part-*")
    copied = [[json.loads(line) for line in part.read_text().splitlines()] for part in parts]
    assert sorted(copied, key=lambda each: each[0]["file"]) == records
    discarded = re.findall(r"Warning FIELD_DISCARDED_TYPE_CONVERSION_FAILED (\d+) time", done.stderr)
    assert discarded[:2] == [str(TASKS * ROWS // 10), str(6 * ROWS // 10)]

    jobs = re.findall(r"Map tasks at a time for (\S*): (\d+)", done.stderr)
    assert [int(tasks) for _, tasks in jobs] == [8, 8, 8, 1, 1, 1, 2], jobs  # the last is limited by the heap
