"""Where awkward shapes meet, batched calls give the rows and counts of calls made one at a time."""

import pytest

FUNCTIONS = """
@outputSchema("int")
def inc(x):
    count("inc")
    return x + 1

@outputSchema("boolean")
def below(x: int, end):
    count("below")
    assert x < end
    return True

@accumulator("long")
class total:
    n = 0
    def accumulate(self, xs):
        self.n += sum(xs)
    def final(self):
        count("final")
        assert self.n != 90, "that is the total of x in group 30"
        return self.n
"""
FILES = {
    "many": "".join(f"{n // 3}\t{n * 5 % 7}\n" for n in range(120)),
    "few": "".join(f"{n}\t{n % 3}\n" for n in range(5, 26, 2)),
    "spoilt": "1\n" * 50 + "no number\n" * 30,
}
SCRIPTS = {
    "a LIMIT in one branch": "b = LIMIT (FILTER a BY py.below(x, 20)) 59; c = FOREACH a GENERATE py.inc(x);",
    "an argument past a LIMIT": "d = LOAD 'spoilt' AS (x); b = LIMIT (FILTER d BY py.below(x, 9)) 50;",
    "an accumulator before a LIMIT": """sums = FOREACH (GROUP a BY x) GENERATE py.total(a.x) AS n;
        b = LIMIT (FILTER sums BY py.inc(n) > 0) 30;""",
    "an accumulator not chosen": "b = FOREACH (GROUP a BY x) GENERATE (group == 30 ? -1L : py.total(a.x));",
    "a COGROUP": """d = LOAD 'few' AS (x:int, y:int);
        b = FOREACH (COGROUP a BY x / 2, d BY x) GENERATE py.total(a.y), py.total(d.y) + COUNT(a);""",
    "a shared reducer": """d = FOREACH (GROUP a BY x) { e = FILTER a BY py.inc(y) > 2; GENERATE FLATTEN(e); };
        b = FILTER d BY py.inc(x) > 3;
        c = FOREACH (GROUP a BY y) GENERATE py.inc(group), FLATTEN(a.x);""",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_batching_changes_nothing(python3, name):
    stored = [alias for alias in "bc" if f"{alias} = " in SCRIPTS[name]]

    def outcome(batch):
        script = f"""SET pigkit.python.batch {batch}; SET pig.accumulative.batchsize 7;
            a = LOAD 'many' AS (x:int, y:int); {SCRIPTS[name]}"""
        script += "".join(f"STORE {alias} INTO '$OUTPUT/{alias}';" for alias in stored)
        run = python3(FUNCTIONS, script, FILES)
        return [sorted(run.stored_text(alias).splitlines()) for alias in stored], run.counters["pigkit"]

    alone = outcome(0)
    assert all(alone[0])
    assert outcome(16) == alone


def test_only_a_call_that_stays_unbatched_is_warned_of_and_only_once(python3):
    script = """SET pigkit.python.patience 0;
        a = LOAD 'a' AS (x:int); other = LOAD 'a' AS (k:int);
        left_ = FILTER a BY py.inc(x) > 0; right_ = FILTER other BY py.below(k, 9000);
        b = JOIN left_ BY x, right_ BY k USING 'merge'; STORE b INTO '$OUTPUT';"""
    run = python3(FUNCTIONS, script, {"a": "".join(f"{n}\n" for n in range(2100))})
    (warning,) = (each for each in run.log.read_text().splitlines() if "not batched" in each)
    assert "below in" in warning and "first 1,000 calls" in warning
