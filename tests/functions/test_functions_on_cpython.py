"""The decorators outside Pig, as authors' unit tests meet them."""

import abc
import math
import random
import runpy
import statistics
from pathlib import Path

import pytest

from pigkit import algebraic, outputSchema, warn
from pigkit.options import Signature, split_options, typed_options
from pigkit.testing import check_algebraic

geometric_mean = runpy.run_path(str(Path(__file__).parents[2] / "udfs/algebraic.py"))["geometric_mean"]


def returning(schema, value):
    @outputSchema(schema)
    def function():
        return value

    return function()


def test_a_result_is_brought_to_the_declared_type_or_refused():
    assert repr(returning("a:double, b:chararray", [1, 2])) == "(1.0, '2')"
    with pytest.raises(ValueError, match=r"^function: .* must be int.*more than 32 bits"):
        returning("int", 2**31)


def test_a_bad_declaration_is_an_error_at_once():
    with pytest.raises(ValueError, match="bad schema"):
        returning("n:integer", 1)
    with pytest.raises(TypeError, match="methods initial, intermediate, final"):
        algebraic("int")(dict)


def test_a_warning_is_pythons_own():
    with pytest.warns(UserWarning, match="odd"):
        warn("odd")


def test_options_take_the_type_of_their_default():
    def target(source, size=1, rate=0.5, *, strict=True, name=None):
        pass

    def parse_options(texts):
        return typed_options(Signature(target, skip=1), split_options(texts))

    texts = ["size=2", "rate=1", " strict = False", "name=a=b "]
    assert repr(parse_options(texts)) == repr({"size": 2, "rate": 1.0, "strict": False, "name": "a=b "})
    for bad, why in [(["source=x"], "no option"), (["size"], "name=value"), (["size=1"] * 2, "twice")]:
        with pytest.raises(ValueError, match=why):
            parse_options(bad)


@pytest.mark.parametrize(
    ("initial", "intermediate"),
    [
        (statistics.fmean, statistics.fmean),  # a mean of means
        (lambda values: values[0], lambda states: states[0]),  # depends on order
        (lambda values: len(values), len),  # counts the states
    ],
)
def test_the_check_catches_an_answer_that_depends_on_the_split(initial, intermediate):
    stages = {"initial": initial, "intermediate": intermediate, "final": lambda state: state}
    wrong = algebraic("double")(type("wrong", (), {name: staticmethod(f) for name, f in stages.items()}))
    with pytest.raises(AssertionError, match=r"wrong gives .* for all the rows at once, but .* batches"):
        check_algebraic(wrong, [1, 2, 4, 8, 16])


@pytest.mark.parametrize("seed", range(5))
def test_geometric_mean_agrees_with_the_standard_library(seed):
    chance = random.Random(seed)
    values = [10 ** chance.uniform(-300, 300) for _ in range(chance.randint(1, 50))]
    found = check_algebraic(geometric_mean, [*values, None])
    assert found == pytest.approx(statistics.geometric_mean(values), rel=1e-10, abs=0)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([], None),
        ([None], None),
        ([5], 5),
        ([3, 0, math.inf], 0),
        ([1.7976931348623157e308] * 7, 1.7976931348623157e308),
    ],
)
def test_geometric_mean_at_the_edges(values, expected):
    assert check_algebraic(geometric_mean, values) == expected


def test_a_decorated_class_is_still_a_class():
    class Sum(abc.ABC):
        def initial(self, values):
            return sum(values)

        intermediate = initial

        @abc.abstractmethod
        def final(self, state): ...

    @algebraic("long")
    class capped(Sum):
        __slots__ = ("unused",)
        LIMIT = 10

        def initial(self, values):
            return super().initial([min(value, capped.LIMIT) for value in values])

        def final(self, state):
            return state

    class plain(capped):
        def final(self, state):
            return super().final(state) / 4

    quartered = algebraic("double")(type("quartered", (plain,), {}))
    as_text = algebraic("chararray")(capped)
    assert [check_algebraic(each, [1, 50]) for each in (capped, quartered, as_text)] == [11, 2.75, "11"]
    assert isinstance(plain(), capped)
    with pytest.raises(TypeError, match="plain has no @algebraic"):
        check_algebraic(plain, [1])
    with pytest.raises(TypeError, match="capped takes no options"):
        capped([1], scale=2)
