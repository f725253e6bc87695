"""The default tolerance allows for rounding, so it does not apply between exact whole numbers."""

import itertools

import pytest

from pigkit.schema import parse_schema
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.equality import Equality


@pytest.mark.parametrize(
    ("kind", "one", "other", "is_equal"),
    [
        ("double", 2e9, 2e9 + 1, False),
        ("double", -(2**53), 1 - 2**53, False),
        ("double", 2e9, 2e9 + 1e-6, True),
        ("double", 2**60, 2**60 + 256, True),
        ("float", 2**24 - 1, 2**24, False),
        ("float", 2**25, 2**25 + 4, True),
    ],
)
def test_whole_numbers(kind, one, other, is_equal):
    def actual(number, **rules):
        rows = [(number, [(number,), (0.5,)])]
        return Actual.of(parse_schema(f"x:{kind}, b:{{(y:{kind})}}"), rows, None, Rules(**rules))

    assert (actual(one).difference(actual(other).rows) is None) == is_equal
    assert actual(one, tolerance=1e-6).difference(actual(other).rows) is None


def test_many_large_whole_numbers_are_not_each_tried_against_each(monkeypatch):
    calls, same = itertools.count(), Equality.same
    monkeypatch.setattr(Equality, "same", lambda *arguments: next(calls) < 0 or same(*arguments))
    even, odd = ([(1e15 + n,) for n in range(start, 2000, 2)] for start in (0, 1))
    assert list(map(len, Equality().unmatched(even, odd))) == [1000, 1000]
    assert next(calls) < 20_000
