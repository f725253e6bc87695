"""Python functions beside bare Jython and Pig's builtins."""

import random
import string
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, PigJob, generated, race, scaled, scratch
from pigunit_py.runtime import library

_GROUPS = 10

# What a careful author would write with Pig alone.
_BARE = """
import math

@outputSchema("mean:double")
def geometric_mean(bag):
    logs = [math.log(row[0]) for row in bag if row[0] is not None]
    return math.exp(sum(logs) / len(logs)) if logs else None
"""
_SCALARS = """
@outputSchema("letters:chararray")
def sort_chars(text):
    return None if text is None else u"".join(sorted(text))
"""
_ACCUMULATOR = """
from pigkit import accumulator

@accumulator("long")
class above(object):
    def __init__(self, limit=0.0):
        self.limit, self.count = limit, 0

    def accumulate(self, values):
        limit = self.limit
        self.count += len([value for value in values if value > limit])

    def final(self):
        return self.count
"""
_AGGREGATE = "DEFINE f org.pigkit.Aggregate('udfs/algebraic.py', 'geometric_mean');"


def measure() -> Iterator[Figure]:
    folder = scratch()
    (folder / "bare.py").write_text(_BARE)
    (folder / "bare_scalars.py").write_text(_SCALARS)
    (folder / "scalars.py").write_text("from pigkit import outputSchema\n" + _SCALARS)
    (folder / "accumulators.py").write_text(_ACCUMULATOR)
    yield from _scalars(folder, scaled(3_000_000))
    yield from _aggregates(folder, scaled(10_000_000))


def _scalars(folder: Path, rows: int) -> Iterator[Figure]:
    def write(path: Path) -> None:
        chance = random.Random(1)
        words = [
            "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 12))) for _ in range(50_000)
        ]
        path.write_text("\n".join(chance.choices(words, k=rows)) + "\n")

    words = generated(f"function-words-{rows}.txt", write)

    def job(definition: str, function: str) -> PigJob:
        script = f"""{definition}
            words = LOAD '$INPUT' AS (word:chararray);
            found = FILTER words BY {function}(word) < 'aab';
            STORE found INTO '$OUTPUT';"""
        return PigJob(
            script, {"INPUT": words}, java_options=[f"-Dpython.path={library.build()}/pigkit.jar"], cwd=folder
        )

    decorated, adapted, bare = race(
        job("REGISTER 'scalars.py' USING jython AS u;", "u.sort_chars"),
        job("REGISTER '$PIGKIT/pigkit.jar'; DEFINE f org.pigkit.Udf('scalars.py', 'sort_chars');", "f"),
        job("REGISTER 'bare_scalars.py' USING jython AS u;", "u.sort_chars"),
    )
    for way, timing in (("`outputSchema`", decorated), ("`Udf`", adapted)):
        measure = f"Sort the letters of {rows:,} words, through {way}"
        yield Figure(measure, timing.seconds, bare.seconds, "bare Jython", target=1 / 1.1, aim=1)


def _aggregates(folder: Path, rows: int) -> Iterator[Figure]:
    def write(path: Path) -> None:
        chance = random.Random(2)
        with path.open("w") as file:
            file.writelines(f"{row % _GROUPS}\t{chance.uniform(0.5, 100):.3f}\n" for row in range(rows))

    readings = generated(f"function-readings-{rows}.txt", write)

    def job(
        definition: str, result: str, key: str = "BY key", value: str = "value", heap: str = ""
    ) -> PigJob:
        script = f"""REGISTER '$PIGKIT/pigkit.jar'; {definition}
            loaded = LOAD '$INPUT' AS (key:int, value:double);
            readings = FOREACH loaded GENERATE key, {value} AS value;
            results = FOREACH (GROUP readings {key}) GENERATE group, {result};
            STORE results INTO '$OUTPUT';"""
        return PigJob(script, {"INPUT": readings}, java_options=[f"-Xmx{heap}"] if heap else [], cwd=folder)

    ours, builtins, bag = race(
        job(_AGGREGATE, "f(readings.value)"),
        job("", "EXP(AVG(readings.value))", value="LOG(value)"),
        job("REGISTER 'bare.py' USING jython AS u;", "u.geometric_mean(readings.value)"),
    )
    measure = f"`geometric_mean` of {rows:,} rows in {_GROUPS} groups"
    yield Figure(measure, ours.seconds, bag.seconds, "a Jython bag function", target=1.6, aim=2)
    yield Figure(measure, ours.seconds, builtins.seconds, "`EXP(AVG(LOG))`", target=1 / 1.2, aim=1)

    accumulate = "DEFINE f org.pigkit.Accumulate('accumulators.py', 'above', 'limit=50');"
    for name, definition in (("`geometric_mean`", _AGGREGATE), ("An accumulator", accumulate)):
        timing = job(definition, "f(readings.value)", key="ALL", heap="256m")()
        yield Figure(f"{name} over {rows:,} rows in one group, in a 256 MB heap", timing.seconds)
