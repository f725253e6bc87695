"""A Python 3 call in each shape of script, beside the builtin that does the same."""

import itertools
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks import PIGKIT, Case, Command, Figure, PigJob, compare, jar_of, scaled, scratch
from benchmarks.inputs import WORD, Table, joined, one_of

_ROWS, _GROUP_ROWS = 600_000, 5
_FUNCTIONS = """
from pigkit import accumulator, outputSchema

@outputSchema("chararray")
def upper(text):
    return text.upper()

@accumulator("long")
class total:
    so_far = 0

    def accumulate(self, numbers):
        self.so_far += sum(numbers)

    def final(self):
        return self.so_far
"""
_SCHEMA = "key:int, word:chararray, n:int"
_ROW = joined(
    "%s\t%s\t%s", lambda _, count: (n // _GROUP_ROWS for n in range(count)), WORD, one_of(range(100_000))
)
_SORTED = Table("sorted-words", _SCHEMA, _ROW)
_KEYS = Table("keys", "key:int", lambda _, count: itertools.islice(itertools.count(0, 3), count))
_LOUD = "loud = FOREACH rows GENERATE key, upper(word) AS word;"
_STORE = "STORE result INTO '$OUTPUT';"
# For each: where the call is, and the statements that follow the LOAD.
_SHAPES = {
    "limit": (
        "before a LIMIT that few rows reach",
        f"result = LIMIT (FILTER rows BY upper(word) < 'AD') $ROWS; {_STORE}",
    ),
    "nested_filter": (
        f"in a nested FILTER, on groups of {_GROUP_ROWS}",
        f"""result = FOREACH (GROUP rows BY key) {{
            early = FILTER rows BY upper(word) < 'L'; GENERATE group, COUNT(early); }}; {_STORE}""",
    ),
    "nested_foreach": (
        "in a nested FOREACH, on 10 groups",
        f"""result = FOREACH (GROUP rows BY key % 10) {{
            loud = FOREACH rows GENERATE upper(word); GENERATE FLATTEN(loud); }}; {_STORE}""",
    ),
    "shared_reducer": (
        "in a reducer that two GROUPs share",
        """keys = FOREACH (GROUP rows BY key) GENERATE FLATTEN(rows.word) AS word;
        numbers = FOREACH (GROUP rows BY n) GENERATE FLATTEN(rows.word) AS word;
        STORE (FOREACH (FILTER keys BY word < 'm') GENERATE upper(word)) INTO '$OUTPUT/keys';
        STORE (FOREACH (FILTER numbers BY word >= 'm') GENERATE upper(word)) INTO '$OUTPUT/numbers';""",
    ),
    "stream": (
        "before STREAM",
        f"{_LOUD} result = STREAM (FILTER loud BY word < 'E') THROUGH `cat`; {_STORE}",
    ),
    "merge_join": (
        "before a merge join",
        f"""{_LOUD} keys = LOAD '$KEYS' AS (key:int);
        result = JOIN loud BY key, keys BY key USING 'merge'; {_STORE}""",
    ),
    "collected": (
        "before a collected GROUP",
        f"""rows = LOAD '$INPUT' USING Collected() AS ({_SCHEMA});
        {_LOUD} result = GROUP loud BY key USING 'collected'; {_STORE}""",
    ),
    "accumulator": (
        f"of an accumulator beside COUNT, on groups of {_GROUP_ROWS}",
        f"""SET pig.exec.nocombiner true;
        result = FOREACH (GROUP rows BY key) GENERATE group, total(rows.n), COUNT(rows); {_STORE}""",
    ),
    "dump": (
        "in a DUMP that needs no job",
        """loud = FOREACH (LIMIT rows $ROWS) GENERATE key, upper(word) AS word;
        result = FILTER loud BY word < 'AD'; DUMP result;""",
    ),
}


@cache
def _folder() -> Path:
    folder = scratch()
    (folder / "shapes.py").write_text(_FUNCTIONS)
    return folder


def shape(place: str, statements: str) -> Iterator[Figure]:
    rows = scaled(_ROWS)

    def job(definitions: str) -> PigJob | Command:
        script = f"""REGISTER '{jar_of("Collected")}'; {definitions}
            rows = LOAD '$INPUT' AS ({_SCHEMA});
            {statements}"""
        params = {"INPUT": _SORTED.file(rows), "KEYS": _KEYS.file(rows // _GROUP_ROWS // 3 + 1), "ROWS": rows}
        if "STORE" in statements:
            return PigJob(script, params, cwd=_folder())
        file = scratch() / "dump.pig"
        file.write_text(script)
        options = [f"--param={name}={params[name]}" for name in ("INPUT", "ROWS")]
        return Command([*PIGKIT, "run", file, *options], _folder())

    ours = job("REGISTER 'shapes.py' USING python3;")
    peer = job("DEFINE upper UPPER; DEFINE total SUM;")
    yield compare(f"a call {place}, {rows:,} rows", ours, peer, "the builtin", target=1 / 1.4, aim=1)


CASES: dict[str, Case] = {name: partial(shape, *each) for name, each in _SHAPES.items()}
