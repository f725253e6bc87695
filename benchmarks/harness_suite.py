"""Made-up tests of ten kinds, written alike for triples, the `pig` fixture and PigUnit."""

import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = tuple[Any, ...]

_LOAD = "sales = LOAD '$INPUT' AS (shop:chararray, item:chararray, sold:int);\n"
_UDFS = """\
@outputSchema('letters:chararray')
def sort_letters(word):
    return ''.join(sorted(word))

@outputSchema('big:boolean')
def is_big(sold):
    return sold > 40

@outputSchema('spread:int')
def spread(bag):
    return max(bag)[0] - min(bag)[0]
"""
_REGISTER = "REGISTER 'udfs.py' USING jython AS u;\n"


def _by_shop(sales: list[Row]) -> dict[str, list[int]]:
    return {shop: [row[2] for row in sales if row[0] == shop] for shop, _, _ in sales}


def _shared_letters(sales: list[Row]) -> list[Row]:
    shops = Counter(letters for letters, _ in {("".join(sorted(item)), shop) for shop, item, _ in sales})
    return [(letters,) for letters, count in shops.items() if count > 1]


# What follows the LOAD, and the rows of `result` worked out in Python.
KINDS: dict[str, tuple[str, Callable[[list[Row]], list[Row]]]] = {
    "filter": (
        "big = FILTER sales BY sold > 40; result = FOREACH big GENERATE UPPER(item), sold * 2;",
        lambda sales: [(item.upper(), sold * 2) for _, item, sold in sales if sold > 40],
    ),
    "udf": (
        _REGISTER + "result = FOREACH sales GENERATE shop, u.sort_letters(item);",
        lambda sales: [(shop, "".join(sorted(item))) for shop, item, _ in sales],
    ),
    "group": (
        "shops = GROUP sales BY shop; result = FOREACH shops GENERATE group, SUM(sales.sold);",
        lambda sales: [(shop, sum(sold)) for shop, sold in _by_shop(sales).items()],
    ),
    "udf_two_jobs": (
        _REGISTER + "keyed = FOREACH sales GENERATE u.sort_letters(item) AS letters, shop;\n"
        "unique = DISTINCT keyed; grouped = GROUP unique BY letters;\n"
        "shared = FILTER grouped BY COUNT(unique) > 1; result = FOREACH shared GENERATE group;",
        _shared_letters,
    ),
    "join": (
        "other = FOREACH sales GENERATE shop, sold; joined = JOIN sales BY shop, other BY shop;\n"
        "less = FILTER joined BY sales::sold < other::sold;\n"
        "result = FOREACH less GENERATE item, other::sold;",
        lambda sales: [(a[1], b[2]) for a in sales for b in sales if a[0] == b[0] and a[2] < b[2]],
    ),
    "top": (
        "ranked = ORDER sales BY sold DESC; result = LIMIT ranked 3;",
        lambda sales: sorted(sales, key=lambda row: -row[2])[:3],
    ),
    "udf_bag": (
        _REGISTER
        + "shops = GROUP sales BY shop; result = FOREACH shops GENERATE group, u.spread(sales.sold);",
        lambda sales: [(shop, max(sold) - min(sold)) for shop, sold in _by_shop(sales).items()],
    ),
    "nested": (
        "shops = GROUP sales BY shop;\n"
        "result = FOREACH shops { a = ORDER sales BY sold; b = LIMIT a 1; "
        "GENERATE group, FLATTEN(b.sold); };",
        lambda sales: [(shop, min(sold)) for shop, sold in _by_shop(sales).items()],
    ),
    "split": (
        "SPLIT sales INTO big IF sold > 40, small IF sold <= 40;\n"
        "a = FOREACH big GENERATE item, 1; b = FOREACH small GENERATE item, 0; result = UNION a, b;",
        lambda sales: [(item, int(sold > 40)) for _, item, sold in sales],
    ),
    "udf_filter": (
        _REGISTER + "big = FILTER sales BY u.is_big(sold); items = GROUP big BY item;\n"
        "result = FOREACH items GENERATE group, COUNT(big);",
        lambda sales: list(Counter(item for _, item, sold in sales if sold > 40).items()),
    ),
}


@dataclass(frozen=True)
class Test:
    name: str
    script: str
    sales: list[Row]
    result: list[Row]


def tests(count: int) -> list[Test]:
    """The kinds in turn. No two tests have the same script or rows."""
    made = []
    for number in range(count):
        kind, (body, work_out) = list(KINDS.items())[number % len(KINDS)]
        chance = random.Random(number)
        items = ["lemon", "melon", "lemon", "pear", "reap", "fig"]
        amounts = [100, *chance.sample(range(100), len(items) - 1)]
        sales: list[Row] = [(f"shop{index % 2}", *sale) for index, sale in enumerate(zip(items, amounts))]
        script = f"-- test {number}\n{_LOAD}{body}\nSTORE result INTO '$OUTPUT';\n".replace("; ", ";\n")
        made.append(Test(f"t{number:03}_{kind}", script, sales, work_out(sales)))
    return made


def lines(rows: list[Row]) -> list[str]:
    return ["\t".join(map(str, row)) for row in rows]


def write_triples(project: Path, count: int) -> list[Path]:
    (project / "udfs.py").write_text(_UDFS)
    for test in tests(count):
        (project / test.name / "input").mkdir(parents=True)
        (project / test.name / "script.pig").write_text(test.script)
        (project / test.name / "input" / "sales.tsv").write_text("\n".join([*lines(test.sales), ""]))
        (project / test.name / "output").write_text("\n".join([*lines(test.result), ""]))
    return [project / test.name for test in tests(count)]


def write_scripts(project: Path, count: int) -> None:
    """For the fixture, in test_suite.py; for PigUnit, in suite.json."""
    (project / "udfs.py").write_text(_UDFS)
    functions, entries = [], []
    for test in tests(count):
        (project / f"{test.name}.pig").write_text(test.script)
        functions.append(
            f"def test_{test.name}(pig):\n"
            f"    run = pig.run('{test.name}.pig', given={{'sales': {test.sales}}})\n"
            f"    assert run['result'] == {test.result}\n"
        )
        expected = [f"({','.join(map(str, row))})" for row in test.result]
        entries.append([f"{test.name}.pig", lines(test.sales), expected])
    (project / "test_suite.py").write_text("\n\n".join(functions))
    (project / "suite.json").write_text(json.dumps(entries))
