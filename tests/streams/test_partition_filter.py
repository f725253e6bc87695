"""Leaving out partitions never changes a FILTER's result. Pig with no such pruning is the reference."""

import operator
import random
from itertools import combinations_with_replacement

import pytest

from pigkit.streams.predicates import may_pass

LOADER = """
    @loader("id:int")
    def load(source):
        return source.parse_lines(lambda line: (int(line),))
"""
NUMBERS = [-3, 0, 1, 7, 12, 2012, 16777216, 16777217, None]
TEXTS = ["1", "01", "1.0", "1.5", "12", "007", "x", "TRUE", "true", "2012-01-05", None]
# The loader's own columns are (id, year, month, code).
AS_CLAUSES = [
    ("", "year", "month", "code"),
    ("AS (id:int, y:int, m:int, c:chararray)", "y", "m", "c"),
    ("AS (id:int, month:int, year:int, code:chararray)", "month", "year", "code"),
    ("AS (year:int, code:int, id:long, month:chararray)", "code", "id", "month"),
]


def random_filter(chance, numbers, text, depth=2):
    def inner():
        return random_filter(chance, numbers, text, depth - 1)

    kind = chance.choice(["compare"] * 3 + ["null", "match"] + ["NOT", "NOT", "AND", "OR"] * depth)
    if kind == "NOT":
        return f"NOT ({inner()})"
    if kind in ("AND", "OR"):
        return f"({inner()}) {kind} ({inner()})"

    def side(is_text):
        is_kept = chance.random() < 0.8
        column = text if is_text == is_kept else chance.choice(numbers)
        casts = chance.choice(["", "", "(int)", "(float)", "(long)(double)", "(chararray)"])
        return column if is_kept and not casts else f"({'chararray' if is_text else 'int'}) {casts} {column}"

    is_text = kind == "match" or chance.random() < 0.5
    if kind == "null":
        return f"{side(is_text)} IS {chance.choice(['', 'NOT '])}NULL"
    if kind == "match":
        return (
            f"{side(True)} MATCHES '{chance.choice(['1', '0.*', '[a-z]+', '.*[.]0', '1[0-2]|x', '2012-.*'])}'"
        )
    constant = repr(chance.choice((TEXTS if is_text else NUMBERS)[:-1]))
    sides = [side(is_text), constant if chance.random() < 0.85 else side(is_text)]
    chance.shuffle(sides)
    return chance.choice([" == ", " != ", " < ", " <= ", " > ", " >= "]).join(sides)


@pytest.mark.parametrize("seed", range(len(AS_CLAUSES)))
def test_pruning_never_changes_the_result(run_in, seed):
    chance = random.Random(seed)
    as_clause, year, month, code = AS_CLAUSES[seed]
    files = {"f.py": LOADER}
    for number, text in enumerate(TEXTS * 2):
        values = {"year": NUMBERS[number % len(NUMBERS)], "month": chance.choice(NUMBERS), "code": text}
        folders = "/".join(f"{name}={'' if value is None else value}" for name, value in values.items())
        files[f"in/{folders}/{number}"] = str(number)
    filters = [f"{year} IS NOT NULL", f"NOT ({year} == 7)"]
    filters += [random_filter(chance, [year, month], code) for _ in range(10)]

    # A filter on an alias that has several uses is not handed to the loader, so `whole` is never pruned.
    load = f"LOAD 'in' USING org.pigkit.Loader('f.py') {as_clause};\n"
    script = f"whole = {load}"
    for n, test in enumerate(filters):
        script += f"a{n} = {load} p{n} = FOREACH (FILTER a{n} BY {test}) GENERATE {n} AS n, $0 AS id;\n"
        script += f"w{n} = FOREACH (FILTER whole BY {test}) GENERATE {n} AS n, $0 AS id;\n"
    for union in ("pruned", "wanted"):
        script += f"{union} = UNION {', '.join(f'{union[0]}{n}' for n in range(len(filters)))};\n"
    run = run_in(script, files, "pruned", "wanted")
    pruned, wanted = (sorted((filters[n], id) for n, id in run[name]) for name in ("pruned", "wanted"))
    assert pruned == wanted
    assert len(wanted) > len(filters)


def test_renamed_columns_still_leave_files_unopened(run_in):
    files = {"f.py": LOADER, "in/year=2012/month=1/a": "1", "in/year=1/month=2012/a": "never opened"}
    script = "a = LOAD 'in' USING org.pigkit.Loader('f.py') AS (id:int, month:int, year:int);"
    assert run_in(script + "b = FILTER a BY NOT (month == 1);", files, "b")["b"] == [(1, 2012, 1)]


def test_a_pattern_means_what_it_does_to_pig(run_in):
    files = {"f.py": LOADER, "in/code=a%0Ab/a": "1", "in/code=ab/a": "never opened"}
    script = "a = LOAD 'in' USING org.pigkit.Loader('f.py'); b = FILTER a BY code MATCHES 'a.b';"
    assert run_in(script, files, "b")["b"] == [(1, "a\nb")]


def test_dates_codes_and_long_lists_leave_files_unopened(run_in):
    files = {"f.py": LOADER, "in/day=2012-01-05/code=007/n=1/a": "1"}
    files["in/day=2012-01-04/code=123456789012/n=201201041/a"] = "never opened"
    filters = [
        "day >= '2012-01-05'",
        "code == '007' AND day MATCHES '2012-0[1-3]-05.*'",
        "n < 201201010",
        f"n IN {tuple(range(100))}",
        "n IS NULL OR n < 1.5",
    ]
    load = "LOAD 'in' USING org.pigkit.Loader('f.py');"
    script = "".join(f"a{n} = {load} b{n} = FILTER a{n} BY {test};" for n, test in enumerate(filters))
    run = run_in(script + "c = UNION b0, b1, b2, b3, b4;", files, "c")
    assert run["c"] == [(1, "2012-01-05", "007", 1)] * 5


COMPARISONS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "GreaterThanEqual": operator.ge,
    "GreaterThan": operator.gt,
}


@pytest.mark.parametrize("name", COMPARISONS)
def test_a_least_and_a_greatest_value_decide_as_the_values_between_them_do(name):
    holds = COMPARISONS[name]
    column, constant = ("Column", "int", "x"), ("Constant", "int", 2)
    for low, high in combinations_with_replacement(range(5), 2):
        steps, spans_of = [column, constant, (name, "boolean", None)], {"x": [(low, high)]}.get
        results = [holds(x, 2) for x in range(low, high + 1)]
        assert may_pass(steps, spans_of) == any(results)
        assert may_pass([*steps, ("Not", "boolean", None)], spans_of) == (not all(results))
        assert may_pass([constant, column, steps[2]], spans_of) == any(
            holds(2, x) for x in range(low, high + 1)
        )
        assert may_pass(steps, {}.get) and not may_pass(steps, {"x": [None]}.get)


@pytest.mark.parametrize(
    ("pattern", "passes"),
    [("2012-02.*", False), ("2011.*|2013.*", False), ("2012-01.*", True), ("(x)", True), ("[z-a]", True)],
)
def test_a_pattern_decides_only_where_its_meaning_is_certain(pattern, passes):
    steps = [("Column", "chararray", "day"), ("Constant", "chararray", pattern), ("Regex", "boolean", None)]
    assert may_pass(steps, {"day": [("2012-01-05",) * 2]}.get) == passes
