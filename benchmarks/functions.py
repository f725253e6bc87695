"""Jython functions beside bare Jython and Pig's builtins."""

import itertools
import operator
import random
import string
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks import Case, Figure, PigJob, compare, generated, scaled, scratch, shared, timed
from pigunit_py.runtime import library

_GROUPS = 10
_READINGS = 10_000_000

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
_ACCUMULATE = "DEFINE f org.pigkit.Accumulate('accumulators.py', 'above', 'limit=50');"


@cache
def _folder() -> Path:
    folder = scratch()
    (folder / "bare.py").write_text(_BARE)
    (folder / "bare_scalars.py").write_text(_SCALARS)
    (folder / "scalars.py").write_text("from pigkit import outputSchema\n" + _SCALARS)
    (folder / "accumulators.py").write_text(_ACCUMULATOR)
    return folder


def scalar(way: str, definition: str, function: str) -> Iterator[Figure]:
    rows = scaled(3_000_000)

    def write(path: Path) -> None:
        chance = random.Random(1)
        words = [
            "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 12))) for _ in range(50_000)
        ]
        path.write_text("\n".join(chance.choices(words, k=rows)) + "\n")

    def job(definition: str, function: str) -> PigJob:
        script = f"""{definition}
            words = LOAD '$INPUT' AS (word:chararray);
            found = FILTER words BY {function}(word) < 'aab';
            STORE found INTO '$OUTPUT';"""
        params = {"INPUT": generated(f"function-words-{rows}.txt", write)}
        path = f"-Dpython.path={library.build()}/pigkit.jar"
        return PigJob(script, params, java_options=[path], cwd=_folder())

    bare = shared(job("REGISTER 'bare_scalars.py' USING jython AS u;", "u.sort_chars"))
    measure = f"Sort the letters of {rows:,} words, through {way}"
    yield compare(measure, job(definition, function), bare, "bare Jython", target=1 / 1.1, aim=1)


def readings(rows: int) -> Path:
    """Rows of `key, value`, with ten keys."""

    def write(path: Path) -> None:
        chance = random.Random(2)
        keys = itertools.cycle([f"{key}\t" for key in range(_GROUPS)])
        values = [f"{thousandths / 1000:.3f}\n" for thousandths in range(500, 100_000)]
        path.write_text("".join(map(operator.add, keys, chance.choices(values, k=rows))))

    return generated(f"function-readings-2-{rows}.txt", write)


def _grouping(
    definition: str, result: str, key: str = "BY key", value: str = "value", heap: str = ""
) -> PigJob:
    script = f"""REGISTER '$PIGKIT/pigkit.jar'; {definition}
        loaded = LOAD '$INPUT' AS (key:int, value:double);
        readings = FOREACH loaded GENERATE key, {value} AS value;
        results = FOREACH (GROUP readings {key}) GENERATE group, {result};
        STORE results INTO '$OUTPUT';"""
    params = {"INPUT": readings(scaled(_READINGS))}
    return PigJob(script, params, java_options=[f"-Xmx{heap}"] if heap else [], cwd=_folder())


def aggregate() -> Iterator[Figure]:
    ours = _grouping(_AGGREGATE, "f(readings.value)")
    builtins = _grouping("", "EXP(AVG(readings.value))", value="LOG(value)")
    bag = _grouping("REGISTER 'bare.py' USING jython AS u;", "u.geometric_mean(readings.value)")
    measure = f"`geometric_mean` of {scaled(_READINGS):,} rows in {_GROUPS} groups"
    yield compare(measure, shared(ours), builtins, "`EXP(AVG(LOG))`", target=1 / 1.2, aim=1)
    yield compare(measure, shared(ours), bag, "a Jython bag function", target=1.6, aim=2)


def one_group(name: str, definition: str) -> Iterator[Figure]:
    job = _grouping(definition, "f(readings.value)", key="ALL", heap="256m")
    yield timed(f"{name} over {scaled(_READINGS):,} rows in one group, in a 256 MB heap", job)


CASES: dict[str, Case] = {
    "registered": partial(
        scalar, "`outputSchema`", "REGISTER 'scalars.py' USING jython AS u;", "u.sort_chars"
    ),
    "udf": partial(
        scalar,
        "`Udf`",
        "REGISTER '$PIGKIT/pigkit.jar'; DEFINE f org.pigkit.Udf('scalars.py', 'sort_chars');",
        "f",
    ),
    "aggregate": aggregate,
    "aggregate_one_group": partial(one_group, "`geometric_mean`", _AGGREGATE),
    "accumulator_one_group": partial(one_group, "An accumulator", _ACCUMULATE),
}
