"""Hints, where no Pig is needed to see what they do, and in the model of a script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TypedDict

import attrs
import pandas as pd
import polars as pl
import pytest

from pigkit import algebraic, loader, outputSchema
from pigkit.schema import parse_schema
from pigkit.streams import StreamError
from pigkit.values import Misfit
from pigunit_py.engine import describing
from pigunit_py.model import Job


@dataclass
class Visit:
    page: str
    seconds: int | None


Order = TypedDict("Order", {"order id": int, "end": str})


@pytest.mark.parametrize(
    ("hint", "given", "said"),
    [
        (float, "n:long", None),
        (int | str, "n:double", None),
        (Sequence[str], "n:chararray", None),
        (list[float], "n:(int, double)", None),
        (list[Visit], "n:{(a::seconds:int, other:double, a::page:chararray)}", None),
        (list[Visit], "n:{(visit:(chararray, int))}", None),
        (Order, "n:map[]", None),
        (pd.Series | float, "n:double", None),
        (str, "n:int", "'x' is hinted str, but is given n:int"),
        (list[str], "n:chararray", "'x' is hinted list, but is given n:chararray"),
        (list[str], "n:{(a, b)}", "'x' is hinted a bag of one column"),
        (dict[str, int], "n:map[double]", "'x' is hinted int, but is given double"),
        (dict[int, str], "n:map[]", "'x' is hinted to have other keys than str"),
        (tuple[int, int], "n:(int, int, int)", "'x' is hinted tuple(int, int), but"),
        (list[Visit], "n:{(page:chararray, seconds:double)}", "'x.seconds' is hinted int, but"),
        (Visit, "n:(seconds:int, url:chararray)", "'x' is hinted Visit(page, seconds), but"),
        (pd.DataFrame, "n:int", "'x' is hinted DataFrame, but"),
    ],
)
def test_which_arguments_a_hint_allows(hint, given, said):
    @outputSchema("int")
    def f(x: hint): ...

    found = f.pigkit.mismatch(parse_schema(given))
    assert found.startswith(said) if said else found is None


class Size(Enum):
    BIG = "big"


@dataclass(frozen=True, slots=True)
class Cart:
    units: int
    total: float = field(init=False, default=0)


@attrs.define
class Private:
    _units: int


def arriving(hint, schema, value):
    @outputSchema("int")
    def f(x: hint): ...

    return next(iter(f.pigkit.arranged([[value]], parse_schema(schema))[0]))


def test_an_argument_is_what_its_hint_says():
    assert arriving(list[Size | None], "{(size)}", [("big",), (None,)]) == [Size.BIG, None]
    assert arriving(dict[Size, int], "map[int]", {"big": 1}) == {Size.BIG: 1}
    assert arriving(list[int | str], "{(int)}", [(1,)]) == [1]
    assert arriving(list[int], "(int, int)", (1, 1)) == [1, 1]
    assert arriving(set[int], "(int, int)", (1, 1)) == {1}
    assert next(arriving(Iterator[int], "{(int)}", [(1,)])) == 1
    assert repr(arriving(Cart, "(total:double, units:int)", (2.5, 1))) == "Cart(units=1, total=2.5)"
    assert arriving(Private, "(units:int)", (1,)) == Private(1)
    assert arriving(pl.LazyFrame, "{(n:int)}", [(1,)]).collect().rows() == [(1,)]
    assert arriving(Sequence[str], "bytearray", "ab") == "ab"
    with pytest.raises(Misfit, match="'x' is hinted Size, which has no 'small'"):
        arriving(Size, "chararray", "small")


@pytest.mark.parametrize("hint", [list, list[int], dict[str, int], Visit, pd.DataFrame])
def test_untyped_text_does_not_pass_for_a_nested_value(hint):
    with pytest.raises(Misfit, match="it is text, not a"):
        arriving(hint, "bytearray", "{(1)}")


def test_a_choice_of_a_series_or_a_number_declares_no_bag():
    @outputSchema()
    def f() -> tuple[pd.Series | float]:
        return (1.5,)

    assert f() == (1.5,)


def test_a_decorator_with_no_schema_needs_a_hint_that_names_a_type():
    @outputSchema(batch=True)
    def f(x: pd.Series) -> pd.Series:
        return x

    with pytest.raises(ValueError, match=r"needs a schema, or a hint .* list\[float\]"):
        f([1])


def test_a_decorator_needs_its_brackets():
    with pytest.raises(TypeError, match=r"total: write @algebraic\(\)"):
        algebraic(type("total", (), {"final": sum}))


def test_a_dataclass_returns_wherever_a_tuple_does():
    for schema in ("bytearray", "()", "{}", "[]", "[()]", "(inner:())", "{(inner:(page, seconds:int))}"):
        wrap = {"{": lambda row: [row], "[": lambda row: {"k": row}}.get(schema[0], lambda row: row)
        wrap = (lambda row: (row,)) if schema.startswith("(inner") else wrap
        call = outputSchema(schema)(wrap)
        assert call(Visit("a", 1)) == call((("a", 1),) if schema.startswith("{(") else ("a", 1))


def test_a_loaders_hint_declares_its_columns():
    @loader()
    def visits(source) -> Iterator[Visit]:
        yield Visit("home", "30")

    @loader()
    def orders(source) -> Iterator[Order]:
        yield {"end": 5, "order id": 1}

    @loader()
    def lines(source) -> Iterator[tuple[str, int]]: ...

    assert list(visits.rows(b"x")) == [{"page": "home", "seconds": 30}]
    assert list(visits.rows(b"x", schema="seconds:double")) == [{"seconds": 30.0}]
    assert list(orders.rows(b"x")) == [{"order_id": 1, "end_": "5"}]
    with pytest.raises(StreamError, match="columns that you declare"):
        list(lines.rows(b"x"))


def test_the_model_has_each_mismatch_at_its_call(pig, tmp_path):
    (tmp_path / "f.py").write_text(
        "from typing import Iterator, NamedTuple\nfrom pigkit import loader\n"
        "class Row(NamedTuple):\n    name: str\n    n: int\n"
        "@loader()\ndef load(source) -> Iterator[Row]: pass\n"
        "def is_even(n: int) -> bool: pass\n"
    )
    (tmp_path / "s.pig").write_text(
        "REGISTER 'f.py' USING python3 AS f;\n"
        "a = LOAD 'a' USING org.pigkit.Loader('f.py');\n"
        "b = FILTER a BY f.is_even(name);\n"
        "c = FOREACH a GENERATE f.is_even(n);\n"
        "d = FOREACH a GENERATE n, f.is_even(n / 2.0);\n"
    )
    model = describing.describe(pig.session.engine, Job(script=tmp_path / "s.pig", folders=[tmp_path]))
    found = [(each.span.line, each.span.text[:9], each.message) for each in model.batches[-1].problems]
    said = "is_even in f.py: 'n' is hinted int, but is given {}. Cast the argument, or change the hint"
    assert sorted(found) == [
        (3, "f.is_even", said.format("name:chararray")),
        (5, "f.is_even", said.format("double")),
    ]
