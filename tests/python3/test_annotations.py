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
    "int | str": "any",
    "Annotated[str, 'Series']": "chararray",
    "UserId": "biginteger",
    "list[tuple[int | None, bytes]]": "list",
    "Column": "Series",
    "Optional[Column]": "Series",
    "pd.Series[float]": "Series",
    "Checked": "DataFrame",
    "Frame | None": "DataFrame",
    "Series": "any",
    "Literal['DataFrame']": "any",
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
        def nested(rows: list[tuple[int, str]], entries: dict[str, float], typed: int):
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
