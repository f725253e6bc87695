"""Annotations are read as types, and untyped fields are cast to them."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from pigunit_py import PigError

LAZY = "from __future__ import annotations\n"
HINTS = {
    "int": "biginteger",
    "int | None": "biginteger",
    "Optional['float']": "double",
    "int | float": "double",
    "int | str": "scalar",
    "Annotated[str, 'Series']": "chararray",
    "UserId": "biginteger",
    "list[tuple[int | None, bytes]]": "list",
    "Column": "pandas.Series",
    "Optional[Column]": "pandas.Series",
    "pd.Series[float]": "pandas.Series",
    "Checked": "pandas.DataFrame",
    "Frame | None": "pandas.DataFrame",
    "Series": "any",
    "Literal['DataFrame']": "chararray",
    "Absent[int]": "any",
    "'not a type'": "any",
    "Tree": "list",
}
NAMES = """
from typing import *
import sys, types
# Only the two classes are needed, so this also runs on a Python that lacks pandas.
pd = sys.modules["pandas"] = types.ModuleType("pandas")
pd.Series, pd.DataFrame = type("Series", (), {}), type("DataFrame", (), {})
Column, UserId, Tree = pd.Series, NewType("UserId", int), list["Tree"]
class Series: pass
if TYPE_CHECKING:
    from no_such_package import Absent
    from pandas import DataFrame as Frame
    Checked = Frame
"""


def test_an_annotation_means_what_its_names_stand_for(python3):
    parameters = ", ".join(f"p{at}: {annotation}" for at, annotation in enumerate(HINTS))
    source = f"""{LAZY}{NAMES}
from pigkit.function.hints import hints_of
def _hinted({parameters}): pass
def types(): return " ".join(hint.type for hint in hints_of(_hinted).values())"""
    script = "REGISTER 'g.py' USING python3 AS g; b = FOREACH (LOAD 'a') GENERATE (chararray) g.types();"
    run = python3("", script, {"g.py": source, "a": "1"})
    assert run["b"] == [" ".join(HINTS.values())]


def test_a_name_for_type_checkers_needs_no_quotes_from_python_3_14_on(python3):
    source = """
import sys, typing
if typing.TYPE_CHECKING:
    from decimal import Decimal
if sys.version_info >= (3, 14):
    def tenth(x: Decimal): return repr(x / 10)
else:
    def tenth(x: "Decimal"): return repr(x / 10)"""
    assert python3(source, "b = FOREACH (LOAD 'a') GENERATE (chararray) py.tenth($0);", {"a": "3"})["b"] == [
        "Decimal('0.3')"
    ]


def test_untyped_fields_are_cast_at_any_depth(python3):
    source = """
        from datetime import datetime
        from decimal import Decimal
        from typing import Optional

        @outputSchema("chararray")
        def scalars(a: int, b: float, c: Decimal, d: bytes, e, yes: bool, at: datetime, *more: Optional[int]):
            return repr((a, b, c, d, e, yes, at, more))

        @outputSchema("chararray")
        def nested(rows: list[tuple[int, str]], entries: dict[str, float], typed: str):
            return repr((rows, entries, typed))

        @outputSchema("long", batch=True)
        def doubled(values: list[int]):
            return [value * 2 for value in values]

        @algebraic("long")
        class total:
            def initial(self, values: list[int]): return sum(values)
            def intermediate(self, states): return sum(states)
            def final(self, state): return state

        def undecorated(text: str): return text.upper() + "!"
    """
    script = """a = LOAD 'a' AS (n, yes, at, none, m:[], typed:chararray);
        b = FOREACH a GENERATE py.scalars(n, n, n, n, n, yes, at, n, none),
            py.nested(TOBAG((n, n)), m, typed), py.doubled(n), (chararray) py.undecorated(yes);
        c = FOREACH (GROUP a ALL) GENERATE py.total(a.n);"""
    run = python3(source, script, {"a": "10\tfalse\t2024-02-29\t\t[k#1.5]\t7\n" * 2}, aliases=["b", "c"])
    scalars = (10, 10.0, Decimal(10), b"10", "10", False, datetime(2024, 2, 29, tzinfo=UTC), (10, None))
    assert run["b"] == [(repr(scalars), repr(([(10, "10")], {"k": 1.5}, "7")), 20, "FALSE!")] * 2
    assert run["c"] == [20]


@pytest.mark.parametrize("batch", [False, True])
def test_a_field_that_cannot_be_cast_is_named(python3, batch):
    source = f"@outputSchema('int', batch={batch})\ndef f(n: {'list[int]' if batch else 'int'}): return n"
    with pytest.raises(PigError, match=r"f in f.py: 'n' cannot take the untyped 'ten'(?s:.*)were \('ten'\)"):
        python3(source, "b = FOREACH (LOAD 'a') GENERATE py.f($0);", {"a": "1\n2\nten\n4\n"})["b"]


RECORDS = """
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any, Iterator, Literal, NamedTuple, Optional, TypedDict
from pigkit import algebraic, outputSchema

@dataclass
class Visit:
    page: str
    seconds: int | None

@dataclass
class Timed(Visit):
    on: date

class Size(Enum):
    BIG = "big"

class Point(NamedTuple):
    x: float
    y: float

class Span(TypedDict):
    start: int
    end: int

@dataclass
class Tree:
    children: list[Tree]
"""
VISIT = "page:chararray, seconds:long"
# Each hint, a value for it, the type that it declares, and the value in Pig.
RESULTS = [
    ("int", "2**40", "long", 2**40),
    ("str | None", "None", "chararray", None),
    ("bool", "True", "boolean", True),
    ("float", "1", "double", 1.0),
    ("bytes", "b'x'", "bytearray", b"x"),
    ("Decimal", "Decimal('0.10')", "bigdecimal", Decimal("0.10")),
    ("date", "date(2024, 2, 29)", "datetime", datetime(2024, 2, 29, tzinfo=UTC)),
    ("Literal['a', 'b', None]", "'a'", "chararray", "a"),
    ("Size", "Size.BIG", "chararray", "big"),
    ("date | datetime", "None", "datetime", None),
    ("list[str]", "['ab']", "bag{(item:chararray)}", [("ab",)]),
    ("set[int]", "{1}", "bag{(item:long)}", [(1,)]),
    ("list[list[int]]", "[[1]]", "bag{(item:bag{(item:long)})}", [([(1,)],)]),
    ("Iterator[tuple[str, int]]", "iter([('a', 1)])", "bag{(chararray, long)}", [("a", 1)]),
    ("dict[str, float]", "{'k': 1}", "map[double]", {"k": 1.0}),
    ("dict[str, Any]", "{'k': Visit('a', 1)}", "map[]", {"k": ("a", 1)}),
    ("tuple[int, ...]", "(1, 2)", "tuple()", (1, 2)),
    ("list[Visit]", "[Visit('a', None)]", f"bag{{({VISIT})}}", [("a", None)]),
    ("Timed", "Timed('a', 1, None)", f"tuple({VISIT}, on:datetime)", ("a", 1, None)),
    ("Optional[Point]", "Point(1, 2)", "tuple(x:double, y:double)", (1.0, 2.0)),
    ("Span", "{'end': 2, 'start': 1}", "tuple(start:long, end_:long)", (1, 2)),
    ("Tree", "Tree([Tree([])])", "tuple(children:bag{})", ([([],)],)),
]


def test_a_hint_declares_the_result(python3):
    source = "".join(f"def f{at}() -> {it[0]}: return {it[1]}\n" for at, it in enumerate(RESULTS))
    source += "def helper(file: Path) -> Path | Absent: pass\ndef untyped() -> int | str: return 'x'\n"
    calls = ", ".join(f"g.f{at}()" for at in range(len(RESULTS)))
    script = f"REGISTER 'g.py' USING python3 AS g; b = FOREACH (LOAD 'a') GENERATE {calls}, g.untyped();"
    rows = python3("", script, {"g.py": LAZY + RECORDS + source, "a": "1"}, aliases=["b"])["b"]
    assert list(map(str, rows.schema)) == [*(f"f{at}:{it[2]}" for at, it in enumerate(RESULTS)), "bytearray"]
    assert rows[0][:-1] == tuple(each[3] for each in RESULTS)


def test_arguments_arrive_as_hinted_and_are_judged_by_their_final_types(python3):
    source = """
def records(visits: list[Visit], point: Point, span: Span, day: date, kind: Literal[1, 2]) -> str:
    return repr((visits, point, span, day, kind))

def totals(seconds: list[int], total: int, last: str, price: Decimal, day: date) -> str:
    return repr((seconds, total, last, price, day))

@outputSchema(batch=True)
def doubled(points: list[Point]) -> list[float]:
    return [point.y * 2 for point in points]

@algebraic()
class longest:
    def initial(self, seconds: list[int]): return max(seconds)
    def intermediate(self, states): return max(states)
    def final(self, state) -> int: return state
"""
    script = """REGISTER 'g.py' USING python3 AS g;
        a = LOAD 'a' AS (seconds, page, other, day);
        b = FOREACH a GENERATE g.records(TOBAG(TOTUPLE(seconds, other, page)), (seconds, other),
            (other, seconds), day, other), g.doubled((seconds, other));
        typed = FOREACH a GENERATE (int) seconds, (chararray) page, (datetime) day;
        sums = FOREACH (GROUP typed ALL) GENERATE typed, SUM(typed.seconds) AS total,
            g.longest(typed.seconds);
        c = FOREACH sums GENERATE g.totals(typed.seconds, total, MAX(typed.page), total, MIN(typed.day)),
            longest + 1;"""
    files = {"g.py": LAZY + RECORDS + source, "a": "30\thome\t2\t2024-02-29"}
    run = python3("", script, files, aliases=["b", "c"])
    day = "datetime.date(2024, 2, 29)"
    records = f"([Visit(page='home', seconds=30)], Point(x=30.0, y=2.0), {{'start': 2, 'end': 30}}, {day}, 2)"
    assert list(run["b"]) == [(records, 4.0)]
    assert list(run["c"]) == [(f"([30], 30, 'home', Decimal('30'), {day})", 31)]


@pytest.mark.parametrize("end", ["DESCRIBE b;", "STORE b INTO 'out';"])
def test_a_wrong_argument_stops_the_script_before_any_job(python3, end):
    script = "a = LOAD 'none' AS (n:int); b = FILTER a BY py.is_even(n) OR\npy.is_even(n * 1.5);\n" + end
    with pytest.raises(PigError) as raised:
        python3("def is_even(n: int) -> bool: pass", script)
    said = "is_even in f.py: 'n' is hinted int, but is given double. Cast the argument, or change the hint"
    assert raised.value.cause.endswith("line 3: " + said)
