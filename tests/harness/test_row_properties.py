"""Seeded properties of the matcher, and of the files that --update writes."""

import datetime
import itertools
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pigkit.schema import Field, parse_schema
from pigunit_py.errors import PigkitError
from pigunit_py.harness.expectations import lossless, table_difference
from pigunit_py.model import Order
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Actual, Rules
from pigunit_py.rows.equality import Equality

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

TEXT = st.text(max_size=4) | st.text('a,()[]{}#\t\r\n" \\\ufeff;', max_size=4)
ZONES = st.sampled_from([datetime.UTC, datetime.timezone(datetime.timedelta(hours=-3.5))])
SCALARS = {
    "boolean": st.booleans(),
    "int": st.integers(-(2**31), 2**31 - 1),
    "long": st.integers(-(2**63), 2**63 - 1),
    "biginteger": st.integers(),
    "float": st.floats(width=32),
    "double": st.floats(),
    "bigdecimal": st.decimals(allow_nan=False, allow_infinity=False),
    "datetime": st.datetimes(timezones=ZONES).map(
        lambda t: t.replace(microsecond=t.microsecond // 1000 * 1000)
    ),
    "chararray": TEXT,
    "bytearray": st.binary(max_size=3) | TEXT.map(str.encode),
}


def schemas(depth):
    kinds = st.sampled_from(list(SCALARS)).map(lambda name: (name, ()))
    if depth:
        inside = schemas(depth - 1)
        kinds |= st.tuples(st.sampled_from(["tuple", "bag"]), inside)
        kinds |= inside.map(lambda fields: ("map", [Field(None, fields[0].type, fields[0].fields)]))
    return st.lists(kinds, min_size=1, max_size=3).map(
        lambda chosen: tuple(Field(f"c{index}", *kind) for index, kind in enumerate(chosen))
    )


def rows_of(schema):
    return st.lists(st.tuples(*map(values_of, schema)), max_size=3)


def values_of(field):
    if field.type == "tuple":
        return st.none() | st.tuples(*map(values_of, field.fields))
    if field.type == "bag":
        return st.none() | rows_of(field.fields)
    if field.type == "map":
        return st.none() | st.dictionaries(TEXT, values_of(field.fields[0]), max_size=2)
    return st.none() | SCALARS[field.type]


@seeded
@given(st.data(), schemas(2), st.sampled_from(tables.SUFFIXES), st.booleans())
def test_an_updated_file_passes_and_tells_other_rows_apart(data, schema, suffix, is_declared):
    rows = data.draw(rows_of(schema))
    exact = Rules(tolerance=0)
    actual = Actual.of(schema if is_declared else None, rows, None, exact)
    written, content = lossless(actual, suffix)
    table = tables.from_bytes(content, written, "file")
    assert table_difference(table, actual) is None
    other = Actual.of(schema, data.draw(rows_of(schema)), None, exact)
    if is_declared and other.difference(actual.rows):
        assert table_difference(table, other)


@seeded
@given(schemas(2), st.sampled_from(tables.SUFFIXES), st.text('c01,()[]{}#\t\n":.e-', max_size=20))
def test_any_file_gives_rows_or_a_message(schema, suffix, text):
    try:
        rows = tables.from_bytes(text.encode(), suffix, "file").given(schema)[1]
    except PigkitError as error:
        starts = {".parquet": "file: this is not Parquet", ".orc": "file: this is not ORC"}
        assert str(error).startswith(starts.get(suffix, "file, line "))
    else:
        assert all(len(row) == len(schema) for row in rows)


def most_pairs(lefts, rights, same):
    """By trying every way."""
    if not lefts:
        return 0
    ways = (
        1 + most_pairs(lefts[1:], rights[:index] + rights[index + 1 :], same)
        for index, right in enumerate(rights)
        if same(lefts[0], right)
    )
    return max([most_pairs(lefts[1:], rights, same), *ways])


def plainly_same(one, other):
    if isinstance(one, list):
        return len(one) == len(other) == most_pairs(one, other, plainly_same)
    if isinstance(one, tuple):
        return all(map(plainly_same, one, other))
    return math.isclose(one, other, rel_tol=0.1) if isinstance(one, float) else one == other


@pytest.mark.parametrize("shape", ["f", "ff", "fff", "if", "fb", "b"])
def test_as_many_rows_are_paired_as_can_be(shape):
    chance = random.Random(shape)

    def cell(kind):
        if kind == "b":
            return [(cell("f"), cell("f")) for _ in range(2)]
        return (
            chance.randrange(2) if kind == "i" else chance.choice([1, 1, 1, 1, -1]) * chance.uniform(1, 1.25)
        )

    for _ in range(300):
        expected, actual = ([tuple(map(cell, shape)) for _ in range(chance.randrange(7))] for _ in range(2))
        missing, extra = Equality(0.1).unmatched(expected, actual)
        pairs = most_pairs(expected, actual, plainly_same)
        assert (len(missing), len(extra)) == (len(expected) - pairs, len(actual) - pairs)


COUNT = 4000
CROWDS = {
    "a chain in which each is close to the next": (
        [(1.7e9 + n + 0.5,) for n in range(COUNT)],
        lambda x: x + 1,
    ),
    "a grid": ([(float(n % 60), float(n // 60)) for n in range(COUNT)], lambda x: x * (1 + 1e-12)),
    "a grid of chains": ([(1.7e9 + n % 60, 1.7e9 + n // 60) for n in range(COUNT)], lambda x: x + 1e-6),
    "cents that are too far": ([(round(1e9 + n / 50 + 0.01, 2),) for n in range(COUNT)], lambda x: x + 0.008),
    "all the same": ([(1.0, 2.0)] * COUNT, lambda x: x * (1 + 1e-12)),
    "all just too far": ([(1 + n * 1e-14,) for n in range(COUNT)], lambda x: x + 1.5e-9),
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_the_work_grows_with_the_rows_and_not_their_square(crowd, monkeypatch):
    rows, nudge = CROWDS[crowd]
    actual = random.Random(0).sample([tuple(map(nudge, row)) for row in rows], COUNT - 1)
    calls, same = itertools.count(), Equality.same
    monkeypatch.setattr(Equality, "same", lambda *arguments: next(calls) < 0 or same(*arguments))
    missing, _ = Equality(1e-9 if "a chain" in crowd else None).unmatched(rows, actual)
    assert len(missing) == (COUNT if "too far" in crowd else 1)
    assert next(calls) < 20 * COUNT


@seeded
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=6), st.randoms())
def test_any_order_that_sorts_the_key_passes_and_no_other(rows, chance):
    rows.sort(key=lambda row: row[0])
    actual = Actual.of(parse_schema("key:int, value:int"), rows, Order((0,)), Rules())
    shuffled = chance.sample(rows, len(rows))
    is_sorted = [key for key, _ in shuffled] == [key for key, _ in rows]
    assert (actual.difference(shuffled) is None) == is_sorted
