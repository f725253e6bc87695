"""Each rule finds its wrong example and passes its right one, and real Pig shows the difference."""

import re

import pytest
import rules_page

from pigunit_py.check.checking import RULES
from pigunit_py.errors import PigkitError

LOADS = """sales = LOAD 'sales' AS (shop:chararray, sold:int, days:int, price);
shops = LOAD 'shops' AS (name:chararray); -- pragma: allow unused-alias
"""
DATA = {"sales": "a\t7\t2\t9\na\t9\t1\t10\nb\t3\t2\t0.1\nc\t\t2\t4\n", "shops": "a\nz\n"}
RATES = '@outputSchema("rate:double")\ndef rate(sold, days):\n    return float(sold or 0) / days\n'
CALLS_RATE = """REGISTER 'rates.py' USING jython AS rates;
out = FOREACH (FILTER sales BY sold == 7) GENERATE rates.rate(sold, days);"""
# The columns of `out` to look at, and what they hold with the wrong example and with the right one.
# A list is in order, and text is a part of Pig's error.
HARM = {
    "pig-error": (1, "slod", {7, 9}),
    "wrong-call": (0, "rate() takes exactly 2 arguments", {3.5, 9.0, 1.5, 0.0}),
    "null-comparison": (0, set(), {"c"}),
    "integer-division": (0, {3.0, 9.0, 1.0, None}, {3.5, 9.0, 1.5, None}),
    "untyped-order": (-1, [b"10", b"9"], [9, 10]),
    "undone-outer-join": (-1, {"a"}, {"a", "z"}),
    "count-skips-nulls": (0, {2}, {3}),
    "mismatched-types": (0, {4.0, 9.0, 10.0}, {0.1, 4.0, 9.0, 10.0}),
    "lost-order": (1, [7, 9, 3, None], [9, 7, 3, None]),
    "unused-alias": (1, {3, 7, 9, None}, {7, 9}),
    "redefined-alias": (1, {3, 7, None}, {7}),
    "store-over-input": (1, "Input path does not exist", {3, 7, 9, None}),
    "jython-division": (0, {3.0}, {3.5}),
}


def example(rule, left_out):
    """The script, and the files beside it."""
    text = "".join(line[1:] + "\n" for line in rule.example.splitlines() if line[0] != left_out)
    is_python = text.startswith("@")
    script = LOADS + (CALLS_RATE if is_python else text) + "\nSTORE out INTO '$OUTPUT';"
    return script, {"rates.py": text if is_python else RATES, **DATA}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_the_examples_are_told_apart_and_pig_shows_the_harm(rule, check, pig, tmp_path):
    column, *results = HARM[rule.name]
    for left_out, names, expected in zip("+-", ([rule.name], []), results, strict=True):
        assert [each.rule for each in check(*example(rule, left_out))] == names
        if isinstance(expected, str):
            with pytest.raises(PigkitError, match=re.escape(expected)):
                pig.run(tmp_path / "s.pig", folder=tmp_path)
        else:
            values = [
                row[column] for row in pig.run(tmp_path / "s.pig", folder=tmp_path, aliases=["out"])["out"]
            ]
            rounded = (round(each, 6) if isinstance(each, float) else each for each in values)
            assert type(expected)(rounded) == expected


def test_the_reference_is_current():
    assert rules_page.PAGE.read_text() == rules_page.current(), "run tests/check/rules_page.py"


# A line that a rule must find ends with its name. Every other line must give no finding.
CASES = {
    "nulls and division": """
a = LOAD 'a' AS (n:int, m:long, x:double, raw);
b = FILTER a BY null != x; -- null-comparison
b = FILTER b BY n IN (1, null); -- null-comparison
b = FILTER b BY n IS NULL OR (n > 1 ? null : 2) == 2;
b = FILTER b BY n == null; -- pragma: allow lost-order, null-comparison here
c = FOREACH b GENERATE n / m AS share:double; -- integer-division
d = FOREACH b GENERATE n / m * 100.0; -- integer-division
e = FOREACH b GENERATE (float)(100 * (n / m)); -- integer-division
f = FOREACH b GENERATE CEIL(n / 7); -- integer-division
g = FOREACH b GENERATE x * (1 / 2); -- integer-division
h = FOREACH b GENERATE n / m, x / n, FLOOR(n / 7), (double)(n / 10 * 10), x * (6 / 2), (double)(n / m * m);
i = FOREACH h GENERATE (double)$0;
j = FOREACH b GENERATE (double)(n / $RATE);
k = FOREACH b GENERATE (double)(acme.Size(raw) / 2);
l = FOREACH b GENERATE n / 12 * 9.5 + n % 12;
m = FOREACH b GENERATE n / 10 * 10.0;
n = FOREACH b GENERATE FLATTEN(TOTUPLE(n, m)), n / m AS share:double; -- integer-division
""",
    "untyped columns": """
a = LOAD 'a' AS (name, price, cost, day);
total = FOREACH (GROUP a BY name) GENERATE SUM(a.price);
b = ORDER a BY name, day;
c = FILTER a BY price > cost; -- untyped-order
d = FILTER a BY name > day OR price == cost OR (int)price > cost;
e = FOREACH (GROUP a BY name) { s = ORDER a BY price; GENERATE s; } -- untyped-order
f = FOREACH a GENERATE day, price AS p;
g = RANK f BY p; -- untyped-order
h = LOAD 'h';
i = FILTER h BY $2 > 0;
j = ORDER i BY $2; -- untyped-order
k = LOAD 'k' USING acme.Table() AS (n);
l = FILTER k BY n > 0;
m = ORDER l BY n;
n = LOAD 'n' USING PigStorage(',') AS (n); o = FILTER n BY n > 0;
p = ORDER o BY n; -- untyped-order
""",
    "outer joins": """
a = LOAD 'a' AS (k:int, x:int); b = LOAD 'b' AS (k:int, y:int);
j = JOIN a BY k LEFT, b BY k; p = FOREACH j GENERATE y AS z, x;
f = FILTER p BY x > 0 AND z IN (1, 2); -- undone-outer-join
j = JOIN a BY k LEFT, b BY k; f = FILTER j BY x > 0 OR y > 0;
j = JOIN a BY k LEFT, b BY k; f = FILTER j BY y IS NULL;
j = JOIN a BY k LEFT, b BY k; f = FILTER j BY NOT (y + 1 > 0); -- undone-outer-join
j = JOIN a BY k LEFT, b BY k; f = FILTER j BY NOT (y IS NOT NULL AND y > 0);
j = JOIN a BY k, b BY k; f = FILTER j BY y > 0;
j = JOIN a BY k LEFT, b BY k; f = FILTER j BY y > 0; g = FILTER j BY y IS NULL;
j = JOIN a BY k LEFT, b BY k; p = FOREACH j GENERATE y, x, a::k AS k; g = GROUP p BY x;
c = FOREACH g GENERATE COUNT(p); -- count-skips-nulls
c = FOREACH g GENERATE COUNT(p.y), COUNT_STAR(p);
c = FOREACH (GROUP j BY x) GENERATE COUNT(j);
c = FOREACH g GENERATE COUNT(p), COUNT_STAR(p);
c = FOREACH (GROUP p BY k) GENERATE COUNT(p);
i = JOIN p BY y, a BY x; c = FOREACH (GROUP i ALL) GENERATE COUNT(i);
q = FILTER p BY y IS NOT NULL; c = FOREACH (GROUP q BY x) GENERATE COUNT(q);
""",
    "unions and orders": """
a = LOAD 'a' AS (k:int, x:long); b = FOREACH a GENERATE x, k; c = FOREACH a GENERATE k;
u = UNION a, b;
u = UNION a, c; -- mismatched-types
u = UNION ONSCHEMA a, c;
j = JOIN a BY k, b BY x;
s = ORDER a BY k; f = FILTER s BY x > 0; g = GROUP f BY x; -- lost-order
s = ORDER a BY k; t = LIMIT s 3; g = GROUP t BY x; h = DISTINCT s;
s = ORDER a BY k; j = JOIN s BY k, b BY k USING 'merge';
s = ORDER a BY k; j = JOIN s BY k, b BY k USING 'replicated';
s = ORDER a BY k; r = RANK s; g = GROUP r BY x;
s = ORDER a BY k; f = FOREACH s GENERATE acme.Number(k); g = DISTINCT f;
""",
    "dead ends": """
DEFINE halves(rows) RETURNS low, high { SPLIT $rows INTO $low IF n < 5, $high OTHERWISE; };
DEFINE keep(rows) RETURNS void { STORE $rows INTO 'kept'; };
a = LOAD 'a' AS (n:int);
spare = LOAD 'b' AS (n:int); -- unused-alias
low, high = halves(a);
keep(low);
x, y = halves(a); -- unused-alias
top = FOREACH (GROUP a ALL) GENERATE MAX(a.n) AS n;
b = FOREACH a GENERATE n AS n:long; -- redefined-alias
b = FILTER a BY n == top.n;
c = b;
DUMP c;
shown = DISTINCT a;
DESCRIBE shown;
for_the_caller = DISTINCT a;
""",
    "paths": """
%declare ONE `true`
%declare TWO `false`
a = LOAD 'logs/2020-*,old'; b = LOAD '$ONE'; c = LOAD '$IN/x'; u = UNION a, b, c;
STORE u INTO 'logs'; -- store-over-input
STORE u INTO 'old/'; -- store-over-input
STORE u INTO '$IN/x'; -- store-over-input
STORE u INTO 'logs/total'; STORE u INTO 'older'; STORE u INTO '$TWO'; STORE u INTO '$OUT/x';
STORE u INTO 'step'; d = LOAD 'step'; DUMP d;
""",
}


@pytest.mark.parametrize("script", CASES.values(), ids=CASES)
def test_a_rule_finds_its_kind_and_no_more(check, script):
    marks = (re.search(r"-- ([\w-]+)$", line) for line in script.splitlines())
    expected = [(line, mark[1]) for line, mark in enumerate(marks, 1) if mark]
    assert [(each.line, each.rule) for each in check(script)] == expected


def test_calls_of_python_functions(check):
    old = """print "Python 2"
@outputSchema("n:double")
def share(n, total=1):
    return 100 * n / total
@outputSchema("n:double")
def middle(rows):
    return rows[len(rows) / 2][0]
def anything(*values): return 1
"""
    new = "import pigkit\n@pigkit.outputSchema('n:int')\ndef double(n): return 2 * n"
    found = check(
        """REGISTER 'old.py' USING jython AS old; REGISTER 'new.py' USING python3 AS new;
a = LOAD 'a' AS (n:int, x:double, g:{(n:int)});
b = FOREACH a GENERATE old.share(n, n) AS p, old.middle(g) AS q, old.anything(n, n), new.double(n) AS r;
b = FOREACH a GENERATE old.share(n, n, n);
b = FOREACH a GENERATE old.shaer(x);
b = FOREACH a GENERATE new.double(n, n);
b = FOREACH a GENERATE count(g), acme.Count(g);""".replace("double(", "twice("),
        {"old.py": old, "new.py": new.replace("double", "twice")},
    )
    assert [(each.file, each.line, each.column, each.rule) for each in found] == [
        ("old.py", 4, 12, "jython-division"),
        ("s.pig", 4, 24, "wrong-call"),
        ("s.pig", 5, 24, "wrong-call"),
        ("s.pig", 6, 1, "pig-error"),
        ("s.pig", 7, 24, "wrong-call"),
    ]
    words = ["Python 2", "at most 2 arguments, and gets 3", "mean 'share'?", "(n), found 2", "mean 'COUNT'?"]
    assert [part for part, each in zip(words, found, strict=True) if part not in each.message] == []


def test_mistyped_functions_and_python_that_does_not_parse(check):
    script = """REGISTER 'new.py' USING python3 AS new;
REGISTER 'new.py' USING python3 AS part; REGISTER 'absent.py' USING jython AS part;
a = LOAD 'a' USING pigstorage(',') AS (n:int);
b = FOREACH a GENERATE new.raet(n);
c = FOREACH a GENERATE new.other(n);
d = FOREACH a GENERATE part.rates(n);
STORE b INTO 'b' USING PigStorge(); STORE c INTO 'c' USING acme.PigStorge(); STORE d INTO 'd';"""
    files = {"new.py": "def rate(n: int) -> int: return n", "bad.py": "def rate(n)\n"}
    assert [(each.line, each.message) for each in check(script, files)] == [
        (3, "There is no function 'pigstorage'. Did you mean 'PigStorage'?"),
        (4, "There is no function 'new.raet'. Did you mean 'rate'?"),
        (5, "There is no function 'new.other'."),
        (7, "There is no function 'PigStorge'. Did you mean 'PigStorage'?"),
    ]
    for language in ("jython", "python3"):
        (found,) = check(f"\nREGISTER 'bad.py' USING {language} AS bad;", files)
        assert found.line == 2 and found.message.startswith("bad.py: Python cannot read it. SyntaxError")


@pytest.mark.parametrize(
    ("start", "count"),
    [("", 1), ("from __future__ import division\n", 0), ("from pigkit import outputSchema\n", 1)],
)
def test_jython_says_which_division_a_file_has(check, start, count):
    rates = start + RATES.replace("float(sold or 0)", "sold")
    assert len(check(LOADS + CALLS_RATE, {"rates.py": rates})) == count
