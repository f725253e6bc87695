"""Which bugs are planted, and where. Each expected change is worked out from the test's own text."""

import pytest

from pigunit_py import plugin
from pigunit_py.engine import describing
from pigunit_py.model import STORED, Job
from pigunit_py.mutation import planting
from pigunit_py.mutation.mutants import Mutant, mutants
from pigunit_py.mutation.planting import Score, Verdict

LOAD = "a = LOAD 'a' AS (k:chararray, n:int, x:double);\n"


@pytest.fixture
def engine(pig, pytestconfig):
    return plugin.session_of(pytestconfig).engine


@pytest.fixture
def job_of(tmp_path):
    def job_of(text, files=(), **options):
        for name, content in {"s.pig": text, **dict(files)}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode())
        return Job(script=tmp_path / "s.pig", folders=[tmp_path], aliases=[STORED], **options)

    return job_of


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (
            "b = FILTER a BY NOT (n >= 5 OR x IS NOT NULL);",
            {
                "bound": ["b = FILTER a BY NOT (n > 5 OR x IS NOT NULL);"],
                "comparison": ["b = FILTER a BY NOT (n < 5 OR x IS NOT NULL);"],
                "constant": ["b = FILTER a BY NOT (n >= 6 OR x IS NOT NULL);"],
                "null test": ["b = FILTER a BY NOT (n >= 5 OR x IS NULL);"],
                "term of OR": ["b = FILTER a BY NOT (n >= 5);", "b = FILTER a BY NOT (x IS NOT NULL);"],
                "NOT": ["b = FILTER a BY (n >= 5 OR x IS NOT NULL);"],
                "FILTER": ["b = FILTER a BY true;"],
            },
        ),
        (
            "b = FOREACH a GENERATE (k IS NULL ? x * 1.5f : -x), 'a > b';",
            {
                "arithmetic": [
                    "b = FOREACH a GENERATE (k IS NULL ? x / 1.5f : -x), 'a > b';",
                    "b = FOREACH a GENERATE (k IS NULL ? x * 1.5f : x), 'a > b';",
                ],
                "constant": [
                    "b = FOREACH a GENERATE (k IS NULL ? x * 2.5f : -x), 'a > b';",
                    "b = FOREACH a GENERATE (k IS NULL ? x * 1.5f : -x), 'a > bx';",
                ],
                "null test": ["b = FOREACH a GENERATE (k IS NOT NULL ? x * 1.5f : -x), 'a > b';"],
                "branch of ?:": [
                    "b = FOREACH a GENERATE (false ? x * 1.5f : -x), 'a > b';",
                    "b = FOREACH a GENERATE (true ? x * 1.5f : -x), 'a > b';",
                ],
            },
        ),
        (
            "b = FOREACH (GROUP a ALL) GENERATE COUNT(a), MIN(a.x);",
            {
                "aggregate": [
                    "b = FOREACH (GROUP a ALL) GENERATE COUNT_STAR(a), MIN(a.x);",
                    "b = FOREACH (GROUP a ALL) GENERATE COUNT(a), MAX(a.x);",
                ]
            },
        ),
        (
            "c = LOAD 'c' AS (k, n); b = JOIN a BY (k, n) LEFT OUTER, c BY (k, n);",
            {
                "join kind": [
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (k, n) FULL OUTER, c BY (k, n);",
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (k, n) , c BY (k, n);",
                ],
                "join key": [
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (k) LEFT OUTER, c BY (k);",
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (n) LEFT OUTER, c BY (n);",
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (k, n) LEFT OUTER, c BY (n, n);",
                    "c = LOAD 'c' AS (k, n); b = JOIN a BY (k, n) LEFT OUTER, c BY (k, k);",
                ],
            },
        ),
        ("b = GROUP a BY (k, n);", {"group key": ["b = GROUP a BY (k);", "b = GROUP a BY (n);"]}),
        (
            "c = LOAD 'c' AS (p:int, q:int); b = FOREACH c GENERATE p, q AS r;",
            {
                "column": [
                    "c = LOAD 'c' AS (p:int, q:int); b = FOREACH c GENERATE q AS p, q AS r;",
                    "c = LOAD 'c' AS (p:int, q:int); b = FOREACH c GENERATE p, p AS r;",
                ]
            },
        ),
        (
            "b = LIMIT (ORDER a BY k, n DESC) $TOP;",
            {
                "sort direction": [
                    "b = LIMIT (ORDER a BY k DESC, n DESC) $TOP;",
                    "b = LIMIT (ORDER a BY k, n ASC) $TOP;",
                ],
                "LIMIT": ["b = LIMIT (ORDER a BY k, n DESC) ($TOP + 1);"],
            },
        ),
        (
            "c = DISTINCT a; b = UNION a, c;",
            {
                "DISTINCT": ["c = FILTER a BY true; b = UNION a, c;"],
                "side of UNION": [
                    "c = DISTINCT a; b = UNION (FILTER a BY false), c;",
                    "c = DISTINCT a; b = UNION a, (FILTER c BY false);",
                ],
            },
        ),
        (
            "b = FOREACH a GENERATE (CASE x WHEN n THEN k ELSE UPPER(k) END);",
            {"branch of CASE": ["b = FOREACH a GENERATE (CASE x WHEN n THEN UPPER(k) ELSE UPPER(k) END);"]},
        ),
        ("b = FOREACH a GENERATE n * 1.0;", {"constant": ["b = FOREACH a GENERATE n * 2.0;"]}),
        ("b = FILTER a BY $RULE;", {"FILTER": ["b = FILTER a BY true;"]}),
        ("b = LIMIT a 3; -- pragma: no mutate", {}),
        ("unused = LIMIT a 3; ASSERT a BY n > 0; b = SAMPLE a 0.5;", {}),
    ],
)
def test_the_bugs_of_a_statement(engine, job_of, statement, expected):
    job = job_of(f"{LOAD}{statement}\nSTORE b INTO 'b';", params={"TOP": "3", "RULE": "n > 1"})
    model = describing.describe(engine, job)
    assert model.problems == []
    found = {}
    for mutant in mutants(model):
        found.setdefault(mutant.kind, []).append(" ".join(mutant.script_text.splitlines()[1].split()))
    assert found == expected


FILES = {
    "a": "p\t1\t0.5\nq\t2\t0.5\nq\t2\t0.5\n",
    "lib/big.pig": "-- é\r\nDEFINE big(rows) RETURNS kept { $kept = FILTER $rows BY n > 1; };\r\n",
    "once.pig": "c = DISTINCT b;",
    "outer.pig": "run inner.pig\n",
    "inner.pig": "d = LIMIT c 5;",
}
SCRIPT = f"""SET pig.import.search.path 'lib';
IMPORT 'big.pig';
{LOAD}b = big(a);
run once.pig
run outer.pig
e = ORDER d BY k;
STORE e INTO 'e';
"""


def test_a_bug_is_planted_in_any_of_a_scripts_files_and_none_of_them_changes(engine, job_of, tmp_path):
    job = job_of(SCRIPT, FILES)
    right = engine.run(job)
    found = {(each.path.name, each.kind): each for each in mutants(describing.describe(engine, job))}
    found["s.pig", "typo"] = Mutant(found["s.pig", "sort direction"].span, "nobody", "typo", [])
    expected = {
        ("big.pig", "bound"): Verdict.KILLED,
        ("once.pig", "DISTINCT"): Verdict.KILLED,
        ("s.pig", "sort direction"): Verdict.KILLED,  # one row has no order, but a triple records its sorts
        ("s.pig", "typo"): Verdict.REFUSED,
        ("inner.pig", "LIMIT"): Verdict.UNREAD,
    }
    assert {key: planting.verdict(engine, job, found[key], right) for key in expected} == expected
    assert engine.run(job).relations["e"].rows == right.relations["e"].rows == [("q", 2, 0.5)]
    assert {name: (tmp_path / name).read_bytes().decode() for name in FILES} == FILES


def test_a_score_is_of_the_bugs_that_ran_and_is_rounded_down():
    verdicts = [Verdict.KILLED, Verdict.TIMEOUT, Verdict.SURVIVED, Verdict.REFUSED, Verdict.UNREAD]
    assert str(Score.of(verdicts)) == "2 of 3 bugs caught (66%)"


def test_a_column_that_pig_renames_in_a_macro_is_named_by_its_position(engine, job_of):
    macro = """DEFINE m(rows) RETURNS out {
        mine = FOREACH $rows GENERATE 1 + n AS other;
        both = CROSS $rows, mine; $out = FOREACH both GENERATE n;
    };"""
    model = describing.describe(engine, job_of(f"{macro}\n{LOAD}b = m(a); STORE b INTO 'b';"))
    assert [each.replacement for each in mutants(model) if each.kind == "column"] == ["$3 AS n"]
