"""Bag functions where DataFu's refuse or differ: unsorted input, nulls, and every Pig type."""

import math
import random
import runpy
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy
import pytest

from pigunit_py import PigError

FILE = "udfs/bags.py"
FUNCTIONS = {
    name: value
    for name, value in runpy.run_path(str(Path(__file__).parents[2] / FILE)).items()
    if hasattr(value, "pigkit")
}
WAYS = {
    "jython": f"REGISTER '{FILE}' USING jython;",
    "python3": f"REGISTER '{FILE}' USING python3;",
    "Udf": "REGISTER '$PIGKIT/pigkit.jar';"
    + "".join(f"DEFINE {name} org.pigkit.Udf('{FILE}', '{name}');" for name in FUNCTIONS),
}
NOON = datetime(2024, 1, 1, 12, tzinfo=UTC)


def call(pig, expressions, schema, *rows, way="jython"):
    script = f"{WAYS[way]} rows = LOAD 'rows' AS ({schema}); found = FOREACH rows GENERATE {expressions};"
    return pig.run(script, given={"rows": rows}, aliases=["found"])["found"]


@pytest.mark.parametrize("way", WAYS)
def test_names_and_types_of_every_kind_are_kept(pig, way):
    fields = (
        "t:datetime, f:float, l:long, b:boolean, s:chararray, raw:bytearray, big:biginteger, d:bigdecimal"
    )
    fields += ", m:map[long], inner_bag:bag{(x:float)}"
    one = (NOON, 1.5, 1, True, "é😀", b"\xff\x00", 10**30, Decimal("1.10"), {"k": 1}, [(0.5,), (2.5,)])
    nulls = (None,) * len(one)
    alike = {
        "bag_concat(a, b)": [one, nulls, one, nulls],
        "bag_append(b, bag_nth(a, 0))": [nulls, one],
        "bag_prepend(b, bag_nth(a, -1))": [one, nulls],
        "bag_distinct_by(a, 8, 9)": [one, nulls],
        "bag_union(a, b)": [one, nulls],
        "bag_intersection(a, b)": [nulls],
        "bag_difference(a, b)": [one],
    }
    wider = "bag_enumerate(a), sessionize(a), bag_split(a, 2), bag_pairs(a), bag_zip(b, b)"
    found = call(
        pig,
        f"{', '.join(alike)}, {wider}",
        f"a:{{({fields})}}, b:{{({fields})}}",
        ([one, nulls, one], [nulls]),
        way=way,
    )

    *same, numbered, sessions, parts, pairs, zipped = found[0]
    assert same == list(alike.values())
    assert numbered == [(*one, 0), (*nulls, 1), (*one, 2)]
    assert [row[:-1] for row in sessions] == [one, one, nulls]
    assert parts == [([one, nulls], 0), ([one], 1)]
    assert pairs == [(one, nulls), (one, one), (nulls, one)]
    assert zipped == [nulls * 2]
    insides = [", ".join(map(str, field.fields)) for field in found.schema]
    assert insides[:7] == [fields] * 7
    assert insides[7:9] == [f"{fields}, i:long", f"{fields}, session_id:chararray"]
    assert insides[9:11] == [
        f"part:bag{{({fields})}}, i:long",
        f"first:tuple({fields}), second:tuple({fields})",
    ]
    assert insides[11].startswith("bag1::t:datetime, ") and "bag2::t:datetime" in insides[11]


def test_numbers_widen_and_a_new_field_takes_a_free_name(pig):
    found = call(
        pig, "bag_union(a, b), bag_enumerate(a)", "a:{(i:int)}, b:{(j:long)}", ([(1,)], [(1,), (2**40,)])
    )
    assert found == [([(1,), (2**40,)], [(1, 0)])]
    assert list(map(str, found.schema)) == ["bag{(i:long)}", "bag{(i:int, i_:long)}"]


def test_null_and_empty_bags(pig):
    kept = [
        "bag_concat(a, a)",
        "bag_zip(a, a)",
        "bag_enumerate(a)",
        "bag_split(a, 2)",
        "bag_pairs(a)",
        "sessionize(a)",
    ]
    kept += ["bag_distinct_by(a, 0)", "bag_union(a, a)", "bag_intersection(a, a)", "bag_difference(a, a)"]
    nothing = ["bag_nth(a, 0)", "median(a)", "quantiles(a, 0.5)"]
    found = call(pig, ", ".join([*kept, *nothing, "bag_append(a, 1L)"]), "a:{(n:long)}", (None,), ([],))
    assert found == [(*[bag] * len(kept), None, None, None, [(1,)]) for bag in (None, [])]


def test_set_operations_agree_with_python_sets():
    draw = random.Random(1)
    for _ in range(300):
        bags = [
            [(draw.choice([None, 1, 2]), draw.choice("ab")) for _ in range(draw.randrange(9))]
            for _ in range(3)
        ]
        in_order = list(dict.fromkeys(row for bag in bags for row in bag))
        for name in ("union", "intersection", "difference"):
            expected = getattr(set(bags[0]), name)(*bags[1:])
            assert FUNCTIONS[f"bag_{name}"](*bags) == [row for row in in_order if row in expected]


def test_rows_are_equal_as_for_distinct():
    rows = [(float("nan"), [(1,), (2,)]), (float("nan"), [(2,), (1,)]), (float("nan"), [(1,), (1,), (2,)])]
    assert [bag for _, bag in FUNCTIONS["bag_union"](rows)] == [rows[0][1], rows[2][1]]


def test_quantiles_agree_with_numpy():
    draw = random.Random(2)
    fractions = [n / 16 for n in range(17)]
    for size in range(1, 70):
        values = [draw.uniform(-9, 9) for _ in range(size)]
        bag = list(zip([None, *values]))
        expected = numpy.quantile(values, fractions, method="averaged_inverted_cdf")
        assert FUNCTIONS["quantiles"](bag, *fractions) == pytest.approx(tuple(expected))
        assert FUNCTIONS["median"](bag) == pytest.approx(numpy.median(values))
    assert FUNCTIONS["quantiles"](list(zip(range(1, 101))), 0.07, 0.29) == (7.5, 29.5)
    assert [FUNCTIONS["median"]([(x,), (x,)]) for x in (5e-324, 1.7e308)] == [5e-324, 1.7e308]
    assert math.isnan(FUNCTIONS["median"]([(1,), (math.nan,), (2,)]))


def test_session_ids_depend_on_neither_order_nor_later_rows(pig):
    minutes = [0, 0, 90, 181, 500]
    views = [("u1", NOON + timedelta(minutes=minute), n) for n, minute in enumerate(minutes)]
    others = [("u2", *view[1:]) for view in views]
    schema = "views:{(user:chararray, time:datetime, n:int)}"
    found = call(
        pig, "sessionize(views, '1h30m', 1)", schema, (views,), (views[::-1],), (views[:2],), (others,)
    )
    ids, turned, early, other = ([row[-1] for row in bag] for (bag,) in found)
    assert [ids.index(id) for id in ids] == [0, 0, 0, 3, 4]
    assert (turned, early) == (ids, ids[:2])
    assert not set(other) & set(ids)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("bag_concat(a, words)", "expected matching types, found n:long and word:chararray"),
        ("bag_pairs(n)", "expected a bag, found n:int"),
        ("median(words)", "expected a number, found word:chararray"),
        ("quantiles(a, 50)", "from 0 to 1, found 50"),
        ("bag_zip(a, words)", "bags of one size, found 2 and 1"),
        ("bag_split(a, 0)", "at least 1, not 0"),
        ("bag_distinct_by(a, 'n')", "positions of fields, counted from 0, found the text 'n'"),
        ("sessionize(a, '30')", "expected a gap such as '90s'"),
    ],
)
def test_misuse_is_an_error_that_says_why(pig, expression, cause):
    with pytest.raises(PigError, match=cause):
        call(pig, expression, "a:{(n:long)}, words:{(word:chararray)}, n:int", ([(1,), (2,)], [("a",)], 1))


def test_too_many_pairs_are_refused():
    with pytest.raises(ValueError, match="the limit is 10000"):
        FUNCTIONS["bag_pairs"]([(1,)] * 10001)


def test_a_part_may_be_larger_than_any_bag(pig):
    found = call(pig, "bag_split(a, 5000000000L)", "a:{(x:int)}", ([(1,), (2,)],), ([],))
    assert found == [([([(1,), (2,)], 0)],), ([],)]


def test_a_time_that_is_not_utf_8_is_unreadable_like_any_other(pig):
    assert call(pig, "sessionize(a)", "a:{(time)}", ([(b"f\xe9v",)],)) == [([(b"f\xe9v", None)],)]
