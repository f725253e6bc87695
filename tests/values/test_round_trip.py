"""What a storer of ours writes loads back, and serves as a file in given/ and expected/."""

import math
import random
import runpy
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest

from pigkit.schema import Field, schema_text
from pigunit_py.harness.expectations import table_difference
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Actual, Rules

LOADERS = Path(__file__).parents[2] / "loaders"
PIECES = [*'ab,;|"\r\n\t\0 \\é😀\ufeff\u2028%#(){}[]', "\r\n", '""', "null", "NaN", "007", "c0", "sep=;"]
WEST = timezone(timedelta(hours=-3.5))
SAMPLES = {
    "boolean": [True, False],
    "int": [0, 7, 1234, -(2**31)],
    "long": [7, 2**53 + 1, -(2**63)],
    "biginteger": [0, -(10**30)],
    "float": [7.0, -0.5, 1.125, math.inf],
    "double": [7.0, -0.0, 0.1 + 0.2, 1.234, 1e10, 5e-324, -math.inf, math.nan],
    "bigdecimal": list(map(Decimal, ["1.10", "-1E+30", "0.10000000000000000001"])),
    "datetime": [datetime(2013, 1, 5, 12, 0, 0, 250000, UTC), datetime(969, 12, 31, 23, 59, tzinfo=WEST)],
}


def random_fields(chance, depth, count=None):
    kinds = [*SAMPLES, "chararray", "bytearray"] + ["tuple", "bag", "map"] * (2 if depth else 0)
    fields = []
    for position, kind in enumerate(chance.choices(kinds, k=count or chance.randint(1, 3))):
        inside = random_fields(chance, depth - 1, kind == "map") if kind in ("tuple", "bag", "map") else ()
        is_named = depth == 3 or (not count and chance.random() < 0.8)
        fields.append(Field(f"c{position}" if is_named else None, kind, inside))
    return tuple(fields)


def random_row(chance, fields):
    return tuple(random_value(chance, field) for field in fields)


def random_value(chance, field):
    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(3)))

    if chance.random() < 0.15:
        return None
    match field.type:
        case "chararray":
            return text()
        case "bytearray":
            return text().encode() + chance.choice([b"", b"\xff", b"\xed\xa0\x80"])
        case "tuple":
            return random_row(chance, field.fields)
        case "bag":
            return [random_row(chance, field.fields) for _ in range(chance.randrange(3))]
        case "map":
            return {text(): random_value(chance, field.fields[0]) for _ in range(chance.randrange(3))}
    return chance.choice(SAMPLES[field.type])


@pytest.mark.parametrize(("name", "suffix"), [("jsonl", ".jsonl"), ("csv_file", ".csv")])
def test_random_rows_come_back(name, suffix):
    module = runpy.run_path(str(LOADERS / f"{name}.py"))
    for seed in range(600):
        chance = random.Random(seed)
        schema = random_fields(chance, 3)
        rows = [random_row(chance, schema) for _ in range(chance.randint(1, 4))]
        if len(schema) == 1:  # without a null beside it, "" in a single column is null to a fixture
            rows.append((None,))
        part = module["store"].dumps(schema_text(schema), rows)
        # In one column, only a part file's name tells a cell of several lines from two stray quotes.
        path = f"part-m-00000{suffix}" if len(schema) == 1 else "-"
        found = module["load"].rows(part, schema=schema_text(schema), path=path)
        loaded = [tuple(row.values()) for row in found]
        assert repr(loaded) == repr(rows), (schema, part)
        table = tables.from_bytes(part, suffix, "file")
        assert repr(table.given(schema)[1]) == repr(rows), (schema, part)
        assert table_difference(table, Actual.of(schema, rows, None, Rules(tolerance=0))) is None
