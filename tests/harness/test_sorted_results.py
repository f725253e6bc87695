"""A test of sorted rows fails once the script stops sorting them, or sorts them in another way."""

import itertools
import random
import tomllib

import pytest
from triple_files import LOAD, triple, verdicts

from pigkit.schema import parse_schema
from pigunit_py.model import Order
from pigunit_py.rows.comparison import Actual, Rules

# These rows are in order already, so only the plan shows whether a script sorts them.
SORTED_INPUT = "ann\t3\nbo\t2\ncy\t2\n"
IN_A_BAG = "b = FOREACH (GROUP a ALL) {{ s = {}; GENERATE s AS items; }};"


def script(statement):
    return f"{LOAD}{statement}\nSTORE b INTO '$OUTPUT';"


def without_key(direction):
    return f"b = FOREACH (ORDER a BY n {direction}) GENERATE 1;"


def test_update_records_a_sort_and_the_script_must_then_keep_it(inner_pytest):
    by_both, in_bag = "b = ORDER a BY n DESC, name;", IN_A_BAG.format("ORDER a BY n DESC")
    changes = {
        "same": (by_both, "c = ORDER a BY n DESC, name; b = LIMIT c 9;", ""),
        "longer_key": ("b = ORDER a BY n DESC;", by_both, ""),
        "stops": (by_both, "b = FILTER a BY n > 0;", "must sort output by n DESC, name, but it does not"),
        "shorter_key": (by_both, "b = ORDER a BY n DESC;", "by n DESC, name, but it sorts by n DESC\n"),
        "turned": (by_both, "b = ORDER a BY n, name;", "but it sorts by n, name"),
        "unseen_turned": (without_key("DESC"), without_key("ASC"), "must sort output DESC, but it sorts ASC"),
        "bag_stops": (
            in_bag,
            IN_A_BAG.format("FILTER a BY n > 0"),
            "the bag 'items' in output by n DESC, but",
        ),
        "bag_turned": (in_bag, IN_A_BAG.format("ORDER a BY n"), "right tuples in the wrong order"),
    }
    first = {"output": None, "input__rows": SORTED_INPUT}
    before = {name: first | {"script_pig": script(each[0])} for name, each in changes.items()}
    assert verdicts(inner_pytest, before, "--pig-update") == dict.fromkeys(changes, "")
    said = verdicts(inner_pytest, {n: first | {"script_pig": script(each[1])} for n, each in changes.items()})
    for name, (_, _, words) in changes.items():
        assert words in said[name] and bool(words) == bool(said[name]), name
    result = inner_pytest("--pig-update", "stops")
    result.stdout.fnmatch_lines(
        ["updated stops/case.toml:", "  the script need no longer sort output by n DESC, name"]
    )
    inner_pytest("stops").assert_outcomes(passed=1)


def test_update_keeps_the_rest_of_case_toml(inner_pytest):
    own = "# Slow.\r\ntimeout  = 90 # seconds\r\n\r\n# Ours.\r\n[params]\r\nN = 1\r\n"
    path = inner_pytest.path / "t/case.toml"
    files = triple(case_toml=own, output=None, expected__b_csv="name\n")
    for key in ("n", "name"):
        files["t/script.pig"] = script(f"b = ORDER a BY {key};")
        inner_pytest("--pig-update", files=files).assert_outcomes(passed=1)
        assert tomllib.loads(path.read_text())["sorted"] == [
            {"result": "expected/b", "by": [key], "directions": ["asc"]}
        ]
        assert path.read_bytes().endswith(own.encode())
        files = {}
    inner_pytest("--pig-update").stdout.fnmatch_lines(["No file was changed."])
    inner_pytest("--pig-update", files={"t/script.pig": script("b = LIMIT a 9;")})
    assert path.read_bytes() == own.encode()


def test_rows_that_are_compared_as_text_keep_their_order(inner_pytest):
    files = {
        "script_pig": LOAD + "b = ORDER a BY n; STORE b INTO '$OUTPUT' USING PigStorage(' ');",
        "input__rows": "a a\t2\nb b\t1\n",
    }
    triples = {
        "right": files | {"output": "b b 1.0\na a 2.0\n"},
        "wrong": files | {"output": "a a 2.0\nb b 1.0\n"},
    }
    said = verdicts(inner_pytest, triples)
    assert said["right"] == "" and "wrong order" in said["wrong"]


def test_the_fixture_knows_what_is_sorted(pig):
    text = LOAD + "up = ORDER a BY n, name;" + IN_A_BAG.format("ORDER a BY n DESC")
    run = pig.run(text, given={"a": [("x", 1), ("y", 2), ("z", 2)]}, aliases=["a", "up", "b"])
    assert (run["a"].sorted_by, run["up"].sorted_by, run["up"].select("n").sorted_by) == (
        None,
        ["n", "name"],
        [],
    )
    x, y, z = ("x", 1), ("y", 2), ("z", 2)
    assert run["b"] == [([y, z, x],)] and run["b"] == [([z, y, x],)]
    assert run["b"] != [([x, y, z],)] and run["b"].select("items") != [([y, x, z],)]
    assert ([z, y, x],) in run["b"] and ([x, y, z],) not in run["b"]


@pytest.mark.parametrize("seed", range(3))
def test_in_a_sorted_bag_any_order_that_sorts_the_key_passes_and_no_other(seed):
    chance = random.Random(seed)
    schema = parse_schema("id:int, outer:{(free:{(n:int)}, top:{(value:double, key:int)})}")
    for _ in range(100):
        top = sorted(((chance.random(), chance.randrange(3)) for _ in range(4)), key=lambda row: -row[1])
        shuffled = [(value * (1 + 1e-15), key) for value, key in chance.sample(top, 4)]
        rows = [(1, [([(1,), (2,)], top), ([], [])])]
        expected = [(1, [([], []), ([(2,), (1,)], shuffled)])]
        actual = Actual.of(schema, rows, None, Rules(), {(1, 1): Order((1,))})
        is_sorted = [key for _, key in shuffled] == [key for _, key in top]
        assert (actual.difference(expected) is None) == is_sorted
        assert actual.difference([actual.canonical(rows[0])]) is None
        unordered = Actual.of(schema, rows, None, Rules(ordered=False), {(1, 1): Order((1,))})
        assert unordered.difference(expected) is None


def test_each_groups_rows_must_stay_sorted(inner_pytest):
    def files(statement):
        rows = "x\t1\ny\t5\nx\t2\ny\t3\n"
        return {"script_pig": script(statement), "output": None, "input__rows": rows}

    each = "b = FOREACH (GROUP a BY name) {{ s = {}; GENERATE FLATTEN(s); }};"
    falling = each.format("ORDER a BY n DESC")
    changes = {
        "same": (falling, falling, ""),
        "turned": (falling, each.format("ORDER a BY n"), "wrong order"),
        "stops": (
            falling,
            each.format("FILTER a BY n > 0"),
            "must sort output within each name by n DESC, but",
        ),
        "only_groups": ("b = ORDER a BY n DESC;", falling, "but it sorts output within each name by n DESC"),
    }
    verdicts(inner_pytest, {name: files(change[0]) for name, change in changes.items()}, "--pig-update")
    said = verdicts(inner_pytest, {name: files(change[1]) for name, change in changes.items()})
    for name, (_, _, words) in changes.items():
        assert words in said[name] and bool(words) == bool(said[name]), name


def test_groups_may_come_in_any_order_and_their_rows_may_not():
    rows = [("y", 5, "a"), ("y", 3, "b"), ("y", 3, "c"), (None, 2, "d"), (None, 1, "e")]
    schema = parse_schema("k:chararray, n:int, tag:chararray")
    actual = Actual.of(schema, rows, Order((1,), within=(0,)), Rules())
    for expected in map(list, itertools.permutations(rows)):
        is_sorted = all(
            [n for k, n, _ in expected if k == g] == ns for g, ns in (("y", [5, 3, 3]), (None, [2, 1]))
        )
        assert (actual.difference(expected) is None) == is_sorted
        assert (actual.only([2, 0]).difference([(tag, k) for k, _, tag in expected]) is None) == is_sorted
        assert actual.only([2]).difference([row[2:] for row in expected]) is None
    assert actual.stable_order() == [3, 4, 0, 1, 2]


def test_a_sort_that_is_not_recorded_gets_a_reminder(inner_pytest):
    files = triple(script_pig=script("b = ORDER a BY n;"))
    result = inner_pytest(files=files)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["Would still pass if the script stopped sorting: t. *--update*"])
    files["t/case.toml"] = 'sorted = [{result = "output", directions = ["asc"]}]'
    inner_pytest(files=files).stdout.no_fnmatch_line("Would still pass*")
